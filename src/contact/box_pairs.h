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

/* Finds every pair within `reach` along each axis whose first box is among the leading `leading`.
 */
bool ks_box_pairs_find(ks_box_pairs *found, const ks_box *boxes, int32_t count, int32_t leading,
                       double reach, ks_error *error);
void ks_box_pairs_release(ks_box_pairs *found);

#endif
