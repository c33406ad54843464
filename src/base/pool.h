/* A pool owns a group of allocations that end together. It remembers a failure, so that a run of
 * allocations needs one check. A zeroed pool is empty and ready. */
#ifndef KS_BASE_POOL_H
#define KS_BASE_POOL_H

#include <stddef.h>

#include "base/error.h"

typedef struct ks_pool {
    struct ks_allocation *newest;
    size_t refused_bytes;
} ks_pool;

/* Zeroed and aligned to a cache line. NULL only on failure, even for a count of 0. */
void *ks_pool_alloc(ks_pool *pool, size_t count, size_t size);
#define KS_NEW(pool, type, count) ((type *)ks_pool_alloc(pool, (size_t)(count), sizeof(type)))

/* Returns `items` (NULL at first) or a larger copy with room for `count`, and updates `capacity`.
 * NULL on failure, when `items` stays valid and in the pool. */
void *ks_pool_reserve(ks_pool *pool, void *items, size_t *capacity, size_t count, size_t size);

/* The same, in place, on a pointer and its capacity. False on failure. */
#define KS_RESERVE(pool, items, capacity, count)                                                   \
    (((items) != NULL && (count) <= (capacity)) ||                                                 \
     ks_pool_grow(pool, &(items), &(capacity), count, sizeof *(items)))
bool ks_pool_grow(ks_pool *pool, void *pointer, size_t *capacity, size_t count, size_t size);

/* False if any allocation since the last release failed. */
bool ks_pool_check(const ks_pool *pool, ks_error *error);

/* Frees everything; the pool can be used again. */
void ks_pool_release(ks_pool *pool);

#endif
