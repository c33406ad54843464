/* Sends small items to the ranks that they name. */
#ifndef KS_PARALLEL_DEAL_H
#define KS_PARALLEL_DEAL_H

#include "parallel/post.h"

/* Collective. Each item begins with an int, its destination; `items` is left sorted by that. What
 * arrives is one array in `pool`, in no order to rely on. It fails on all ranks, giving NULL, if
 * `pool` has been refused memory on any, before or now. */
void *ks_deal(ks_team *team, void *items, size_t count, size_t size, ks_pool *pool,
              size_t *received, ks_error *error);

#endif
