/* The ranks that work on one job. Every call here is collective. */
#ifndef KS_PARALLEL_TEAM_H
#define KS_PARALLEL_TEAM_H

#include <mpi.h>
#include <stddef.h>

#include "base/error.h"
#include "base/sum.h"

/* What this rank has sent, counted by every module under parallel/. */
typedef struct ks_traffic {
    int64_t messages, bytes, reductions, reduced_bytes;
    int64_t received_bytes;
    int64_t exchanges; /* rounds of messages that it has waited for */
    double wait_seconds;
} ks_traffic;

typedef struct ks_team {
    MPI_Comm comm;
    int rank, size;
    ks_traffic traffic;
} ks_team;

/* Borrows the communicator. On a team of one, no other call here touches MPI. */
ks_team ks_team_of(MPI_Comm comm);

/* A team of one that needs no MPI_Init. */
ks_team ks_team_alone(void);

/* True if `ok` is true on all ranks. Otherwise all get the error of the lowest failed rank. */
bool ks_team_poll(ks_team *team, bool ok, ks_error *error);

/* ks_team_poll, written so that analysers see that a rank which failed gets false. */
static inline bool ks_team_agree(ks_team *team, bool ok, ks_error *error) {
    return ks_team_poll(team, ok, error) && ok;
}

/* In place, in one reduction: adds up `sums` and takes the greatest of each of `maxima`, where a
 * NaN wins. Either count may be 0. */
void ks_team_reduce(ks_team *team, ks_sum *sums, int sum_count, double *maxima, int max_count);

void ks_team_add_integers(ks_team *team, int64_t *values, size_t count);

/* From rank 0. */
void ks_team_broadcast(ks_team *team, void *bytes, size_t size);

/* In place: `shares` has a small share for each rank, and each rank has filled its own. */
void ks_team_gather(ks_team *team, void *shares, size_t share_size);

#endif
