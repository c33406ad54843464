/* The coarse stage of contact search, for yarn and sheet alike: which items of other blocks, on any
 * rank, lie near each of this rank's blocks. It searches space, so it finds folds and curls. */
#ifndef KS_CONTACT_NEIGHBOURHOOD_H
#define KS_CONTACT_NEIGHBOURHOOD_H

#include "base/vec3.h"
#include "parallel/layout.h"

/* A stitch of yarn or a cell of a sheet. */
typedef struct ks_item {
    ks_box box;
    ks_id first_point; /* unique; it tells the item's block */
    int32_t column, row;
} ks_item;

typedef struct ks_neighbourhood {
    ks_item *items; /* each owned block's neighbours, ascending in first_point */
    size_t *first;  /* [owned_count + 1] into items */
    ks_pool pool;
} ks_neighbourhood;

/* Collective. `items` are this rank's, ascending in first_point. A block gets every item of a block
 * with a HIGHER number whose box is within `reach` (along each axis) of one of its own items'
 * boxes, so each close pair is seen by exactly one block. Releases what `found` held before. */
bool ks_neighbourhood_find(ks_neighbourhood *found, const ks_layout *layout, const ks_item *items,
                           size_t count, double reach, ks_error *error);
void ks_neighbourhood_release(ks_neighbourhood *found);

#endif
