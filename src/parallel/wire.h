/* Point-to-point calls for the modules under parallel/, which keep the traffic counters. */
#ifndef KS_PARALLEL_WIRE_H
#define KS_PARALLEL_WIRE_H

#include "parallel/team.h"

/* Unusual values, since the communicator is the caller's. */
enum { KS_NOTICE_TAG = 27500, KS_PARCEL_TAG, KS_STRIPE_TAG, KS_HALO_TAG };

static inline void ks_count_message(ks_team *team, size_t bytes) {
    team->traffic.messages++;
    team->traffic.bytes += (int64_t)bytes;
}

static inline void ks_wait_for(ks_team *team, MPI_Request *requests, int count) {
    if (count > 0) {
        double started = MPI_Wtime();
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        team->traffic.exchanges++;
        team->traffic.wait_seconds += MPI_Wtime() - started;
    }
}

#endif
