#include "parallel/team.h"

#include <limits.h>
#include <math.h>

enum { TALLIES_AT_ONCE = 256, LARGEST_PIECE = INT_MAX / 16 };

/* A sum and a maximum travel side by side, so that one operation reduces both. */
typedef struct tally {
    ks_sum sum;
    double maximum;
} tally;

ks_team ks_team_of(MPI_Comm comm) {
    ks_team team = {.comm = comm};
    MPI_Comm_rank(comm, &team.rank);
    MPI_Comm_size(comm, &team.size);
    return team;
}

ks_team ks_team_alone(void) {
    return (ks_team){.comm = MPI_COMM_SELF, .size = 1};
}

static void count_reduction(ks_team *team, size_t bytes, double started) {
    team->traffic.reductions++;
    team->traffic.reduced_bytes += (int64_t)bytes;
    team->traffic.wait_seconds += MPI_Wtime() - started;
}

static int piece_of(size_t remaining) {
    return remaining < LARGEST_PIECE ? (int)remaining : LARGEST_PIECE;
}

static void broadcast_from(ks_team *team, int root, char *bytes, size_t size) {
    for (size_t done = 0; done < size; done += LARGEST_PIECE) {
        double started = MPI_Wtime();
        int piece = piece_of(size - done);
        MPI_Bcast(bytes + done, piece, MPI_BYTE, root, team->comm);
        count_reduction(team, (size_t)piece, started);
    }
}

bool ks_team_poll(ks_team *team, bool ok, ks_error *error) {
    if (team->size == 1) {
        return ok;
    }
    double started = MPI_Wtime();
    int first_failed = ok ? team->size : team->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, team->comm);
    count_reduction(team, sizeof first_failed, started);
    if (first_failed == team->size) {
        return true;
    }
    broadcast_from(team, first_failed, (char *)error, sizeof *error);
    return false;
}

/* MPI_User_function fixes the signature. NOLINTNEXTLINE(readability-non-const-parameter) */
static void merge_tallies(void *in, void *in_out, int *count, MPI_Datatype *type) {
    (void)type;
    const tally *from = in;
    tally *into = in_out;
    for (int i = 0; i < *count; i++) {
        for (int k = 0; k < KS_SUM_LIMBS; k++) {
            into[i].sum.limb[k] += from[i].sum.limb[k];
        }
        into[i].sum.unrepresentable += from[i].sum.unrepresentable;
        if (isnan(from[i].maximum) || from[i].maximum > into[i].maximum) {
            into[i].maximum = from[i].maximum;
        }
    }
}

static void reduce_tallies(ks_team *team, tally *tallies, int count) {
    double started = MPI_Wtime();
    MPI_Datatype type;
    MPI_Op merge;
    MPI_Type_contiguous((int)(sizeof(tally) / sizeof(int64_t)), MPI_INT64_T, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_tallies, true, &merge);
    MPI_Allreduce(MPI_IN_PLACE, tallies, count, type, merge, team->comm);
    MPI_Op_free(&merge);
    MPI_Type_free(&type);
    count_reduction(team, (size_t)count * sizeof(tally), started);
}

void ks_team_reduce(ks_team *team, ks_sum *sums, int sum_count, double *maxima, int max_count) {
    for (int i = 0; i < max_count; i++) {
        /* One NaN and one zero, or the bits would depend on who brought which. */
        maxima[i] = isnan(maxima[i]) ? NAN : maxima[i] + 0.0;
    }
    int total = sum_count > max_count ? sum_count : max_count;
    for (int first = 0; team->size > 1 && first < total; first += TALLIES_AT_ONCE) {
        int end = total - first < TALLIES_AT_ONCE ? total : first + TALLIES_AT_ONCE;
        tally tallies[TALLIES_AT_ONCE];
        for (int i = first; i < end; i++) {
            tallies[i - first].sum = i < sum_count ? sums[i] : (ks_sum){0};
            tallies[i - first].maximum = i < max_count ? maxima[i] : 0;
        }
        reduce_tallies(team, tallies, end - first);
        for (int i = first; i < end && i < sum_count; i++) {
            sums[i] = tallies[i - first].sum;
        }
        for (int i = first; i < end && i < max_count; i++) {
            maxima[i] = tallies[i - first].maximum;
        }
    }
}

void ks_team_add_integers(ks_team *team, int64_t *values, size_t count) {
    for (size_t done = 0; team->size > 1 && done < count; done += LARGEST_PIECE) {
        double started = MPI_Wtime();
        int piece = piece_of(count - done);
        MPI_Allreduce(MPI_IN_PLACE, values + done, piece, MPI_INT64_T, MPI_SUM, team->comm);
        count_reduction(team, (size_t)piece * sizeof *values, started);
    }
}

void ks_team_broadcast(ks_team *team, void *bytes, size_t size) {
    if (team->size > 1) {
        broadcast_from(team, 0, bytes, size);
    }
}

void ks_team_gather(ks_team *team, void *shares, size_t share_size) {
    if (team->size > 1) {
        double started = MPI_Wtime();
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, shares, (int)share_size, MPI_BYTE,
                      team->comm);
        count_reduction(team, share_size * (size_t)team->size, started);
    }
}
