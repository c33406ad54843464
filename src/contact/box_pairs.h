/* Close pairs among boxes of like size, in linear time, through a spatial hash. */
#ifndef KS_CONTACT_BOX_PAIRS_H
#define KS_CONTACT_BOX_PAIRS_H

#include <stdint.h>

#include "base/pool.h"
#include "base/vec3.h"

typedef struct ks_pair {
    int32_t first, second;
} ks_pair;

/* Zeroed, it is ready. It keeps its memory from one search to the next. */
typedef struct ks_box_pairs {
    ks_pair *pairs; /* first < second; ascending in first, then in second */
    size_t count;
    size_t capacity;
    struct ks_box_hash *hash;
    ks_pool pool;
} ks_box_pairs;

/* A coordinate of `b` that is not a number is passed over. */
static inline ks_box ks_box_union(ks_box a, ks_box b) {
    return (ks_box){
        {ks_min(b.low.x, a.low.x), ks_min(b.low.y, a.low.y), ks_min(b.low.z, a.low.z)},
        {ks_max(b.high.x, a.high.x), ks_max(b.high.y, a.high.y), ks_max(b.high.z, a.high.z)}};
}

/* Whether two boxes are within `reach` along each axis. Rounding never makes it false for boxes
 * around two for which it is true, so culling by outer boxes loses nothing. */
static inline bool ks_boxes_close(const ks_box *a, const ks_box *b, double reach) {
    return a->low.x <= b->high.x + reach && b->low.x <= a->high.x + reach &&
           a->low.y <= b->high.y + reach && b->low.y <= a->high.y + reach &&
           a->low.z <= b->high.z + reach && b->low.z <= a->high.z + reach;
}

/* Finds every close pair whose first box is among the leading `leading`. A box that is empty or not
 * finite is close to none. */
bool ks_box_pairs_find(ks_box_pairs *found, const ks_box *boxes, int32_t count, int32_t leading,
                       double reach, ks_error *error);
void ks_box_pairs_release(ks_box_pairs *found);

#endif
