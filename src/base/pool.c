#include "base/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

/* Sits just before the bytes it describes. */
typedef struct ks_allocation {
    struct ks_allocation *older, *newer;
    void *block;
} allocation;

void *ks_pool_alloc(ks_pool *pool, size_t count, size_t size) {
    const size_t overhead = sizeof(allocation) + CACHE_LINE;
    bool overflows = size != 0 && count > (SIZE_MAX - overhead) / size;
    char *block = overflows ? NULL : calloc(count * size + overhead, 1);
    if (block == NULL) {
        pool->refused_bytes = overflows ? SIZE_MAX : count * size + overhead;
        return NULL;
    }
    char *items = block + overhead - (uintptr_t)(block + overhead) % CACHE_LINE;
    allocation *header = (allocation *)items - 1;
    *header = (allocation){.older = pool->newest, .block = block};
    if (pool->newest != NULL) {
        pool->newest->newer = header;
    }
    pool->newest = header;
    return items;
}

static void discard(ks_pool *pool, allocation *header) {
    if (header->older != NULL) {
        header->older->newer = header->newer;
    }
    if (header->newer != NULL) {
        header->newer->older = header->older;
    } else {
        pool->newest = header->older;
    }
    free(header->block);
}

void *ks_pool_reserve(ks_pool *pool, void *items, size_t *capacity, size_t count, size_t size) {
    if (items != NULL && count <= *capacity) {
        return items;
    }
    size_t room = count + count / 8 + 8;
    void *larger = ks_pool_alloc(pool, room, size);
    if (larger == NULL) {
        return NULL;
    }
    if (items != NULL) {
        memcpy(larger, items, *capacity * size);
        discard(pool, (allocation *)items - 1);
    }
    *capacity = room;
    return larger;
}

bool ks_pool_grow(ks_pool *pool, void *pointer, size_t *capacity, size_t count, size_t size) {
    void *items = NULL;
    memcpy(&items, pointer, sizeof items);
    items = ks_pool_reserve(pool, items, capacity, count, size);
    if (items != NULL) {
        memcpy(pointer, &items, sizeof items);
    }
    return items != NULL;
}

bool ks_pool_check(const ks_pool *pool, ks_error *error) {
    if (pool->refused_bytes != 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "out of memory when asking for %.1f MB more. Use more nodes or a smaller "
                       "fabric; `knitsim check` estimates the need",
                       (double)pool->refused_bytes / 1e6);
    }
    return true;
}

void ks_pool_release(ks_pool *pool) {
    allocation *header = pool->newest;
    *pool = (ks_pool){0}; /* first, since a pool may live inside one of its own allocations */
    while (header != NULL) {
        allocation *older = header->older;
        free(header->block);
        header = older;
    }
}
