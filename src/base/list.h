/* An array that grows in a pool. A zeroed list is empty. */
#ifndef KS_BASE_LIST_H
#define KS_BASE_LIST_H

#include <string.h>

#include "base/pool.h"

#define KS_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns the items, moved if they had to grow. A failure is left in the pool. */
static inline void *ks_list_append(ks_pool *pool, void *items, size_t *count, size_t *capacity,
                                   const void *item, size_t size) {
    char *room =
        *count < *capacity ? items : ks_pool_reserve(pool, items, capacity, 2 * *count + 64, size);
    if (room == NULL) {
        return items;
    }
    memcpy(room + (*count)++ * size, item, size);
    return room;
}

#define KS_APPEND(pool, list, item)                                                                \
    ((list).items = ks_list_append(pool, (list).items, &(list).count, &(list).capacity,            \
                                   (1 ? &(item) : (list).items), sizeof *(list).items))

#endif
