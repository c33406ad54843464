/* Sizes go first, by the non-blocking consensus of Hoefler, Siebert and Lumsdaine (NBX). Contents
 * follow only when every rank has found room for them, so a lack of memory strands no message. */
#include "parallel/post.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "parallel/wire.h"

typedef struct mailbox {
    ks_pool *pool;
    ks_parcel *parcels;
    size_t capacity;
    int count;
} mailbox;

/* A failure stays in the pool. */
static void expect(mailbox *box, int sender, size_t size) {
    ks_parcel *parcels = ks_pool_reserve(box->pool, box->parcels, &box->capacity,
                                         (size_t)box->count + 1, sizeof *parcels);
    if (parcels != NULL) {
        box->parcels = parcels;
        parcels[box->count++] = (ks_parcel){sender, ks_pool_alloc(box->pool, size, 1), size};
    }
}

static void take_notice(ks_team *team, mailbox *box) {
    int waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, KS_NOTICE_TAG, team->comm, &waiting, &status);
    if (waiting) {
        size_t size = 0;
        MPI_Recv(&size, sizeof size, MPI_BYTE, status.MPI_SOURCE, KS_NOTICE_TAG, team->comm,
                 MPI_STATUS_IGNORE);
        expect(box, status.MPI_SOURCE, size);
    }
}

/* A rank enters the barrier once its notices have been received, and listens until all have. */
static void swap_notices(ks_team *team, const ks_parcel *outgoing, int count, MPI_Request *requests,
                         mailbox *box) {
    double started = MPI_Wtime();
    for (int i = 0; i < count; i++) {
        MPI_Issend(&outgoing[i].size, sizeof(size_t), MPI_BYTE, outgoing[i].rank, KS_NOTICE_TAG,
                   team->comm, &requests[i]);
        ks_count_message(team, sizeof(size_t));
    }
    for (int received = count == 0; !received;) {
        take_notice(team, box);
        MPI_Testall(count, requests, &received, MPI_STATUSES_IGNORE);
    }
    MPI_Request barrier;
    MPI_Ibarrier(team->comm, &barrier);
    for (int passed = 0; !passed;) {
        take_notice(team, box);
        MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE);
    }
    team->traffic.exchanges += count > 0 ? 2 : 0; /* a notice and its receipt */
    team->traffic.reductions++;
    team->traffic.wait_seconds += MPI_Wtime() - started;
}

static void swap_contents(ks_team *team, const ks_parcel *outgoing, int count,
                          MPI_Request *requests, const mailbox *box) {
    for (int i = 0; i < box->count; i++) {
        const ks_parcel *parcel = &box->parcels[i];
        MPI_Irecv(parcel->bytes, (int)parcel->size, MPI_BYTE, parcel->rank, KS_PARCEL_TAG,
                  team->comm, &requests[count + i]);
        team->traffic.received_bytes += (int64_t)parcel->size;
    }
    for (int i = 0; i < count; i++) {
        MPI_Isend(outgoing[i].bytes, (int)outgoing[i].size, MPI_BYTE, outgoing[i].rank,
                  KS_PARCEL_TAG, team->comm, &requests[i]);
        ks_count_message(team, outgoing[i].size);
    }
    ks_wait_for(team, requests, count + box->count);
}

static bool check_sizes(const ks_parcel *outgoing, int count, ks_error *error) {
    for (int i = 0; i < count; i++) {
        if (outgoing[i].size > INT_MAX) {
            return ks_fail(error, KS_BAD_INPUT,
                           "a message of %.1f GB between two ranks is over MPI's limit of 2 GB. "
                           "Use more ranks",
                           (double)outgoing[i].size / 1e9);
        }
    }
    return true;
}

static bool deliver(ks_team *team, const ks_parcel *outgoing, int count, mailbox *box,
                    ks_error *error) {
    ks_pool scratch = {0};
    MPI_Request *notices = KS_NEW(&scratch, MPI_Request, count);
    swap_notices(team, outgoing, notices != NULL ? count : 0, notices, box);
    MPI_Request *requests = KS_NEW(&scratch, MPI_Request, count + box->count);
    bool ok = check_sizes(outgoing, count, error) && ks_pool_check(&scratch, error) &&
              ks_pool_check(box->pool, error);
    /* Agreeing also keeps the next exchange's notices from a rank that still listens for these. */
    ok = ks_team_agree(team, ok, error);
    if (ok) {
        swap_contents(team, outgoing, count, requests, box);
    }
    ks_pool_release(&scratch);
    return ok;
}

static bool deliver_alone(const ks_parcel *outgoing, int count, mailbox *box, ks_error *error) {
    if (count > 0) {
        expect(box, 0, outgoing->size);
    }
    if (!ks_pool_check(box->pool, error)) {
        return false;
    }
    if (box->count > 0 && outgoing->size > 0) {
        memcpy(box->parcels->bytes, outgoing->bytes, outgoing->size);
    }
    return true;
}

static int by_rank(const void *a, const void *b) {
    return ((const ks_parcel *)a)->rank - ((const ks_parcel *)b)->rank;
}

bool ks_post_exchange(ks_team *team, const ks_parcel *outgoing, int outgoing_count, ks_pool *pool,
                      ks_parcel **incoming, int *incoming_count, ks_error *error) {
    mailbox box = {.pool = pool};
    bool ok = team->size == 1 ? deliver_alone(outgoing, outgoing_count, &box, error)
                              : deliver(team, outgoing, outgoing_count, &box, error);
    if (box.count > 1) {
        qsort(box.parcels, (size_t)box.count, sizeof *box.parcels, by_rank);
    }
    *incoming = box.parcels;
    *incoming_count = ok ? box.count : 0;
    return ok;
}
