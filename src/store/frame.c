#include "store/frame.h"

ks_frame ks_frame_of_knitting(const ks_knitting *knitting) {
    return (ks_frame){
        .layout = knitting->layout,
        .points = knitting->nodes,
        .stitches = knitting->stitches,
        .stitch_count = knitting->stitch_count,
        .fields = {{"tension", KS_FLOAT32, true, 1, (void *)knitting->tension},
                   {"curvature", KS_FLOAT32, true, 1, (void *)knitting->curvature},
                   {"contact_force", KS_FLOAT32, true, 1, (void *)knitting->contact_force}},
        .field_count = 3,
    };
}
