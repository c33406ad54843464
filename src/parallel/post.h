/* Messages to ranks that do not expect them, at a cost that does not grow with the team. */
#ifndef KS_PARALLEL_POST_H
#define KS_PARALLEL_POST_H

#include "base/pool.h"
#include "parallel/team.h"

typedef struct ks_parcel {
    int rank; /* the other end */
    void *bytes;
    size_t size;
} ks_parcel;

/* Collective. At most one parcel to a rank. What arrives is allocated in `pool` and sorted by
 * sender. A failure is agreed. */
bool ks_post_exchange(ks_team *team, const ks_parcel *outgoing, int outgoing_count, ks_pool *pool,
                      ks_parcel **incoming, int *incoming_count, ks_error *error);

#endif
