/* One rank's share of a picture of the fabric: yarn as lines, or a sheet as faces. */
#ifndef KS_STORE_FRAME_H
#define KS_STORE_FRAME_H

#include "graph/knitting.h"
#include "solve/solver.h"

typedef struct ks_faces {
    int corners;           /* 3 or 4; or 1, for bare points */
    const ks_id *ids;      /* `corners` for each face; they may be other ranks' points */
    const ks_index *first; /* [owned_count + 1]: the first face of each block of this rank */
} ks_faces;

enum { KS_MAX_FRAME_FIELDS = 12 };

/* The stitches or faces are the same in every frame of a run, and so are the kinds of field. */
typedef struct ks_frame {
    const ks_layout *layout;
    const ks_vec3 *points;

    const ks_stitch_record *stitches; /* of yarn; they also give the field `zone` */
    size_t stitch_count;
    ks_faces faces; /* of a sheet; `corners` is 0 for yarn */

    ks_field fields[KS_MAX_FRAME_FIELDS]; /* for each point, 1 or 3 wide; `rank` is added */
    int field_count;
} ks_frame;

/* Borrows the knitting's arrays. */
ks_frame ks_frame_of_knitting(const ks_knitting *knitting);

#endif
