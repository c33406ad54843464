#include "parallel/halo.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "parallel/post.h"
#include "parallel/wire.h"

enum { FLOATS_IN_DOUBLE = sizeof(double) / sizeof(float) };

/* Points of one block with consecutive ids. `place` is the first one's number among the ghosts on
 * the rank that wants them, and its index on their owner. */
typedef struct point_run {
    ks_id first_id;
    ks_index place, count;
    int owner;
    int padding; /* so that every byte that is sent has a value */
} point_run;

/* A rank at the other end, and its stretch of the ghosts or of the buffer, in points. */
typedef struct peer {
    int rank;
    size_t first, count;
    const point_run *runs; /* of a client only */
    size_t run_count;
} peer;

struct ks_halo {
    const ks_layout *layout;
    point_run *ghost_runs; /* ascending in id */
    size_t run_count;
    ks_index ghost_count;
    peer *sources, *clients; /* own this rank's ghosts; hold ghosts of this rank's points */
    int source_count, client_count;
    double *buffer; /* what the clients hold */
    MPI_Request *requests;
    int width; /* of the exchange under way, in floats, so that it may carry either kind of number
                */
    ks_pool pool;
};

static int by_value(const void *a, const void *b) {
    ks_id left = *(const ks_id *)a;
    ks_id right = *(const ks_id *)b;
    return (left > right) - (left < right);
}

static int by_owner_then_id(const void *a, const void *b) {
    const point_run *left = a;
    const point_run *right = b;
    return left->owner != right->owner ? left->owner - right->owner
                                       : by_value(&left->first_id, &right->first_id);
}

/* Tries `guess` first, since ids come in runs. */
static int block_of(const ks_layout *layout, ks_id id, int guess) {
    bool inside = layout->first_id[guess] <= id && id < layout->first_id[guess + 1];
    return inside ? guess : ks_layout_block_of(layout, id);
}

static bool sort_foreign(const ks_layout *layout, const ks_id *wanted, size_t count,
                         ks_pool *scratch, ks_id **foreign, size_t *foreign_count,
                         ks_error *error) {
    size_t capacity = 0;
    int block = 0;
    for (size_t i = 0; i < count; i++) {
        if (wanted[i] < 0 || wanted[i] >= layout->first_id[layout->block_count]) {
            return ks_fail(error, KS_NOT_CONVERGED, "internal error: there is no point %lld",
                           (long long)wanted[i]);
        }
        block = block_of(layout, wanted[i], block);
        if (layout->owner[block] != layout->team->rank) {
            *foreign =
                ks_pool_reserve(scratch, *foreign, &capacity, *foreign_count + 1, sizeof(ks_id));
            if (!ks_pool_check(scratch, error)) {
                return false;
            }
            (*foreign)[(*foreign_count)++] = wanted[i];
        }
    }
    if (*foreign_count > 1) {
        qsort(*foreign, *foreign_count, sizeof(ks_id), by_value);
    }
    return true;
}

/* Counts the runs in sorted `ids`, and writes them unless `runs` is NULL. */
static size_t find_runs(const ks_layout *layout, const ks_id *ids, size_t count, point_run *runs) {
    size_t run_count = 0;
    int block = 0;
    for (size_t i = 0; i < count; run_count++) {
        ks_id first = ids[i];
        block = block_of(layout, first, block);
        ks_id last = first;
        while (i < count && ids[i] <= last + 1 && ids[i] < layout->first_id[block + 1]) {
            last = ids[i++];
        }
        if (runs != NULL) {
            runs[run_count] = (point_run){.first_id = first,
                                          .count = (ks_index)(last - first + 1),
                                          .owner = layout->owner[block]};
        }
    }
    return run_count;
}

/* Numbers the ghosts owner by owner, so that each message lands in place, and writes each owner an
 * order for its runs. */
static bool write_orders(ks_halo *halo, const ks_id *wanted, size_t count, ks_pool *scratch,
                         ks_parcel **orders, ks_error *error) {
    const ks_layout *layout = halo->layout;
    ks_id *ids = NULL;
    size_t id_count = 0;
    if (!sort_foreign(layout, wanted, count, scratch, &ids, &id_count, error)) {
        return false;
    }
    size_t run_count = find_runs(layout, ids, id_count, NULL);
    size_t ranks = (size_t)layout->team->size;
    size_t most_sources = run_count < ranks ? run_count : ranks;
    point_run *runs = halo->ghost_runs = KS_NEW(&halo->pool, point_run, run_count);
    halo->sources = KS_NEW(&halo->pool, peer, most_sources);
    *orders = KS_NEW(scratch, ks_parcel, most_sources);
    if (!ks_pool_check(&halo->pool, error) || !ks_pool_check(scratch, error)) {
        return false;
    }
    halo->run_count = find_runs(layout, ids, id_count, runs);
    qsort(runs, run_count, sizeof *runs, by_owner_then_id);
    for (size_t i = 0; i < run_count; i++) {
        if (i == 0 || runs[i].owner != runs[i - 1].owner) {
            (*orders)[halo->source_count] = (ks_parcel){runs[i].owner, &runs[i], 0};
            halo->sources[halo->source_count++] =
                (peer){.rank = runs[i].owner, .first = (size_t)halo->ghost_count};
        }
        (*orders)[halo->source_count - 1].size += sizeof *runs;
        halo->sources[halo->source_count - 1].count += (size_t)runs[i].count;
        runs[i].place = halo->ghost_count;
        halo->ghost_count += runs[i].count;
    }
    return true;
}

static bool take_orders(ks_halo *halo, const ks_parcel *orders, int count, int max_width,
                        ks_error *error) {
    halo->clients = KS_NEW(&halo->pool, peer, count);
    if (!ks_pool_check(&halo->pool, error)) {
        return false;
    }
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        point_run *runs = orders[i].bytes;
        peer client = {orders[i].rank, total, 0, runs, orders[i].size / sizeof *runs};
        for (size_t k = 0; k < client.run_count; k++) {
            runs[k].place = ks_layout_index_of(halo->layout, runs[k].first_id);
            client.count += (size_t)runs[k].count;
        }
        if (client.count * (size_t)max_width > INT_MAX / FLOATS_IN_DOUBLE) {
            return ks_fail(error, KS_BAD_INPUT,
                           "two ranks share %zu points, too many for one message. Use more ranks",
                           client.count);
        }
        total += client.count;
        halo->clients[halo->client_count++] = client;
    }
    halo->buffer = KS_NEW(&halo->pool, double, total *(size_t)max_width);
    halo->requests = KS_NEW(&halo->pool, MPI_Request, halo->source_count + count);
    return ks_pool_check(&halo->pool, error);
}

bool ks_halo_create(ks_halo **halo, const ks_layout *layout, const ks_id *wanted, size_t count,
                    int max_width, ks_error *error) {
    ks_team *team = layout->team;
    ks_halo made = {.layout = layout};
    ks_halo *home = KS_NEW(&made.pool, ks_halo, 1);
    ks_pool scratch = {0};
    ks_parcel *outgoing = NULL;
    ks_parcel *incoming = NULL;
    int incoming_count = 0;
    bool ok = ks_pool_check(&made.pool, error) &&
              (team->size == 1 || write_orders(&made, wanted, count, &scratch, &outgoing, error));
    ok = ks_team_agree(team, ok, error) &&
         ks_post_exchange(team, outgoing, made.source_count, &made.pool, &incoming, &incoming_count,
                          error) &&
         ks_team_agree(team, take_orders(&made, incoming, incoming_count, max_width, error), error);
    ks_pool_release(&scratch);
    *halo = ok ? home : NULL;
    if (!ok) {
        ks_pool_release(&made.pool);
        return false;
    }
    if (made.run_count > 1) {
        qsort(made.ghost_runs, made.run_count, sizeof(point_run), by_value);
    }
    *home = made;
    return true;
}

void ks_halo_destroy(ks_halo *halo) {
    if (halo != NULL) {
        ks_pool_release(&halo->pool);
    }
}

ks_index ks_halo_ghost_count(const ks_halo *halo) {
    return halo->ghost_count;
}

ks_index ks_halo_index_of(const ks_halo *halo, ks_id id) {
    ks_index index = ks_layout_index_of(halo->layout, id);
    if (index >= 0 || halo->run_count == 0) {
        return index;
    }
    const point_run *run = halo->ghost_runs;
    for (size_t span = halo->run_count; span > 1; span -= span / 2) {
        run += run[span / 2].first_id <= id ? span / 2 : 0;
    }
    ks_id offset = id - run->first_id;
    bool inside = offset >= 0 && offset < run->count;
    return inside ? halo->layout->point_count + run->place + (ks_index)offset : -1;
}

static void receive_from(ks_halo *halo, const peer *peers, int count, void *values) {
    size_t width = (size_t)halo->width;
    for (int i = 0; i < count; i++) {
        MPI_Irecv((float *)values + peers[i].first * width, (int)(peers[i].count * width),
                  MPI_UINT32_T, peers[i].rank, KS_HALO_TAG, halo->layout->team->comm,
                  &halo->requests[i]);
        halo->layout->team->traffic.received_bytes +=
            (int64_t)(peers[i].count * width * sizeof(float));
    }
}

static void send_to(ks_halo *halo, const peer *peers, int count, const void *values) {
    ks_team *team = halo->layout->team;
    size_t width = (size_t)halo->width;
    int first_request = halo->source_count + halo->client_count - count;
    for (int i = 0; i < count; i++) {
        MPI_Isend((const float *)values + peers[i].first * width, (int)(peers[i].count * width),
                  MPI_UINT32_T, peers[i].rank, KS_HALO_TAG, team->comm,
                  &halo->requests[first_request + i]);
        ks_count_message(team, peers[i].count * width * sizeof(float));
    }
}

static void finish(ks_halo *halo) {
    ks_wait_for(halo->layout->team, halo->requests, halo->source_count + halo->client_count);
}

bool ks_halo_poll(ks_halo *halo) {
    int count = halo->source_count + halo->client_count;
    int done = true;
    if (count > 0) {
        MPI_Testall(count, halo->requests, &done, MPI_STATUSES_IGNORE);
    }
    return done;
}

static void begin_fetch(ks_halo *halo, const void *owned, void *ghosts, int width) {
    halo->width = width;
    receive_from(halo, halo->sources, halo->source_count, ghosts);
    float *next = (float *)halo->buffer;
    for (int i = 0; i < halo->client_count; i++) {
        for (size_t k = 0; k < halo->clients[i].run_count; k++) {
            const point_run *run = &halo->clients[i].runs[k];
            size_t values = (size_t)run->count * (size_t)width;
            memcpy(next, (const float *)owned + (size_t)run->place * (size_t)width,
                   values * sizeof *next);
            next += values;
        }
    }
    send_to(halo, halo->clients, halo->client_count, halo->buffer);
}

void ks_halo_fetch_begin(ks_halo *halo, const double *owned, double *ghosts, int width) {
    begin_fetch(halo, owned, ghosts, FLOATS_IN_DOUBLE * width);
}

void ks_halo_fetch(ks_halo *halo, const double *owned, double *ghosts, int width) {
    ks_halo_fetch_begin(halo, owned, ghosts, width);
    finish(halo);
}

void ks_halo_fetch_floats(ks_halo *halo, const float *owned, float *ghosts, int width) {
    begin_fetch(halo, owned, ghosts, width);
    finish(halo);
}

void ks_halo_fetch_end(ks_halo *halo) {
    finish(halo);
}

void ks_halo_return_begin(ks_halo *halo, const double *ghosts, int width) {
    halo->width = FLOATS_IN_DOUBLE * width;
    receive_from(halo, halo->clients, halo->client_count, halo->buffer);
    send_to(halo, halo->sources, halo->source_count, ghosts);
}

void ks_halo_return_end(ks_halo *halo, double *owned) {
    finish(halo);
    size_t width = (size_t)halo->width / FLOATS_IN_DOUBLE;
    const double *next = halo->buffer;
    for (int i = 0; i < halo->client_count; i++) {
        for (size_t k = 0; k < halo->clients[i].run_count; k++) {
            const point_run *run = &halo->clients[i].runs[k];
            double *target = owned + (size_t)run->place * width;
            for (size_t j = 0; j < (size_t)run->count * width; j++) {
                target[j] += *next++;
            }
        }
    }
}
