/* The part of the neighbourhood search that crosses ranks. */
#ifndef KS_CONTACT_ITEM_SWAP_H
#define KS_CONTACT_ITEM_SWAP_H

#include "contact/neighbourhood.h"
#include "parallel/post.h"

/* Items of one block, and the box around them. */
typedef struct ks_item_group {
    ks_box box;
    const ks_item *items;
    int32_t count;
    int block;
} ks_item_group;

/* A growing array in a pool. */
typedef struct ks_item_list {
    ks_item *items;
    size_t count, capacity;
} ks_item_list;

bool ks_item_list_add(ks_item_list *list, ks_pool *pool, const ks_item *item, ks_error *error);

/* Collective. `own` has a group for each owned block. A parcel, allocated in `pool`, holds another
 * rank's items within `reach` of the box of a lower block here, ascending in first_point. */
bool ks_item_swap(const ks_layout *layout, const ks_item_group *own, double reach, ks_pool *pool,
                  ks_parcel **parcels, int *parcel_count, ks_error *error);

#endif
