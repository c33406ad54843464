#include "parallel/deal.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"

static int by_destination(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void *joined(const ks_parcel *parcels, int count, ks_pool *pool, size_t *bytes) {
    for (int i = 0; i < count; i++) {
        *bytes += parcels[i].size;
    }
    char *all = ks_pool_alloc(pool, *bytes, 1);
    char *next = all;
    for (int i = 0; all != NULL && i < count; next += parcels[i++].size) {
        memcpy(next, parcels[i].bytes, parcels[i].size);
    }
    return all;
}

void *ks_deal(ks_team *team, void *items, size_t count, size_t size, ks_pool *pool,
              size_t *received, ks_error *error) {
    ks_pool scratch = {0};
    KS_LIST(ks_parcel) outgoing = {0};
    if (count > 1) {
        qsort(items, count, size, by_destination);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        char *item = (char *)items + first * size;
        while (end < count && by_destination(item, (char *)items + end * size) == 0) {
            end++;
        }
        const ks_parcel parcel = {*(int *)item, item, (end - first) * size};
        KS_APPEND(pool, outgoing, parcel);
    }
    ks_parcel *incoming = NULL;
    int senders = 0;
    size_t bytes = 0;
    void *all = NULL;
    if (ks_post_exchange(team, outgoing.items, (int)outgoing.count, &scratch, &incoming, &senders,
                         error)) {
        all = joined(incoming, senders, pool, &bytes);
        all = ks_team_agree(team, ks_pool_check(pool, error), error) ? all : NULL;
    }
    ks_pool_release(&scratch);
    *received = all != NULL ? bytes / size : 0;
    return all;
}
