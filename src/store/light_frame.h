/* A frame of yarn thinned to one point a stitch, which is a twelfth of the size. */
#ifndef KS_STORE_LIGHT_FRAME_H
#define KS_STORE_LIGHT_FRAME_H

#include "store/frame.h"

/* Collective, and agreed. The same blocks on the same ranks, with a point for each stitch. Its own
 * tables are in `pool`, and it borrows the rest: do not release it. */
bool ks_light_layout(ks_layout *layout, const ks_frame *yarn, ks_pool *pool, ks_error *error);

/* Collective, and agreed. Each stitch's centre and zone, and each field's mean over its nodes. */
bool ks_light_frame(ks_frame *light, const ks_layout *layout, const ks_frame *yarn, ks_pool *pool,
                    ks_error *error);

#endif
