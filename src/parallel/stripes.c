/* Every rank knows who owns each block, so no message needs announcing. In a round each writer
 * gathers one stripe, which bounds the memory. The writers start at different places, or all would
 * wait for the few ranks that hold one part of the array. */
#include "parallel/stripes.h"

#include <stdlib.h>

#include "parallel/wire.h"

/* Bytes of the file. */
typedef struct span {
    int64_t begin, end;
} span;

/* What one run of this rank's blocks has in one stripe. */
typedef struct piece {
    span bytes;
    int64_t round;
    size_t place; /* in this rank's share */
    int taker;
} piece;

typedef struct dealer {
    ks_striping striping;
    const ks_block_array *array;
    ks_team *team;
    span all, whole; /* the array, and its whole stripes */
    int64_t rounds;  /* for the whole stripes. Two more follow, for the head and the tail */
    piece *pieces;
    size_t piece_count, piece_capacity, pieces_sent;
    char *outgoing, *stripe;
    MPI_Request *requests;
    int request_count;
    ks_pool pool;
} dealer;

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t size_of(span bytes) {
    return bytes.end - bytes.begin;
}

static span span_of(const ks_block_array *array, int first_block, int end_block) {
    return (span){array->offset + array->row_size * array->first_row[first_block],
                  array->offset + array->row_size * array->first_row[end_block]};
}

static int rank_of_writer(const ks_striping *striping, const ks_team *team, int64_t writer) {
    return (int)(writer * team->size / striping->writers);
}

/* This rank's number among the writers, if it is one. */
static int64_t nearest_writer(const ks_striping *striping, const ks_team *team) {
    return ((int64_t)team->rank * striping->writers + team->size - 1) / team->size;
}

bool ks_is_writer(const ks_striping *striping, const ks_team *team) {
    return rank_of_writer(striping, team, nearest_writer(striping, team)) == team->rank;
}

static int64_t head_start(const dealer *deal, int64_t writer) {
    return writer * deal->rounds / deal->striping.writers;
}

/* From `begin` to `end`, or to the end of its stripe. */
static piece piece_from(const dealer *deal, int64_t begin, int64_t end, size_t place) {
    const int64_t size = deal->striping.size;
    piece part = {{begin, lesser((begin / size + 1) * size, end)}, .place = place};
    if (begin < deal->whole.begin || begin >= deal->whole.end) {
        part.round = deal->rounds + (begin >= deal->whole.begin);
        return part;
    }
    const int64_t writer = begin / size % deal->striping.writers;
    const int64_t turn = (begin - deal->whole.begin) / size / deal->striping.writers;
    part.round = (turn + deal->rounds - head_start(deal, writer)) % deal->rounds;
    part.taker = rank_of_writer(&deal->striping, deal->team, writer);
    return part;
}

/* The stripe that this rank gathers in a round, which may be empty. */
static span stripe_in(const dealer *deal, int64_t round) {
    const int64_t size = deal->striping.size;
    const int64_t writers = deal->striping.writers;
    if (round >= deal->rounds) {
        const span ends[] = {{deal->all.begin, deal->whole.begin},
                             {deal->whole.end, deal->all.end}};
        return deal->team->rank == 0 ? ends[round - deal->rounds] : (span){0, 0};
    }
    const int64_t writer = nearest_writer(&deal->striping, deal->team);
    const int64_t first = (writer + writers - deal->whole.begin / size % writers) % writers;
    const int64_t turn = (round + head_start(deal, writer)) % deal->rounds;
    const int64_t begin = deal->whole.begin + (first + turn * writers) * size;
    const bool takes = ks_is_writer(&deal->striping, deal->team) && begin < deal->whole.end;
    return (span){begin, begin + (takes ? size : 0)};
}

static int by_round(const void *a, const void *b) {
    const piece *p = a;
    const piece *q = b;
    const int64_t order =
        p->round != q->round ? p->round - q->round : p->bytes.begin - q->bytes.begin;
    return (order > 0) - (order < 0);
}

/* A failure stays in the pool. */
static void cut_pieces(dealer *deal) {
    const ks_layout *layout = deal->array->layout;
    size_t place = 0;
    for (int k = 0, end; k < layout->owned_count; k = end) {
        end = ks_owned_run_end(layout, k);
        span run = span_of(deal->array, layout->owned[k], layout->owned[end - 1] + 1);
        while (size_of(run) > 0 &&
               KS_RESERVE(&deal->pool, deal->pieces, deal->piece_capacity, deal->piece_count + 1)) {
            const piece part = piece_from(deal, run.begin, run.end, place);
            deal->pieces[deal->piece_count++] = part;
            place += (size_t)size_of(part.bytes);
            run.begin = part.bytes.end;
        }
    }
    if (deal->piece_count > 0) {
        qsort(deal->pieces, deal->piece_count, sizeof *deal->pieces, by_round);
    }
}

static void make_room(dealer *deal) {
    int64_t most = 0;
    int64_t in_round = 0;
    for (size_t i = 0; i < deal->piece_count; i++) {
        const piece *part = &deal->pieces[i];
        in_round = i > 0 && part[-1].round == part->round ? in_round : 0;
        in_round += part->taker != deal->team->rank ? size_of(part->bytes) : 0;
        most = in_round > most ? in_round : most;
    }
    const int64_t stripe = ks_is_writer(&deal->striping, deal->team) ? deal->striping.size : 0;
    const int64_t received =
        lesser(deal->array->layout->block_count, stripe / deal->array->row_size + 2);
    deal->outgoing = KS_NEW(&deal->pool, char, most);
    deal->stripe = KS_NEW(&deal->pool, char, lesser(stripe, size_of(deal->all)));
    deal->requests = KS_NEW(&deal->pool, MPI_Request, (size_t)received + deal->piece_count);
}

/* One message for each run of blocks that a rank owns, cut as ks_owned_run_end cuts them. */
static void post_receives(dealer *deal, span stripe) {
    const ks_block_array *array = deal->array;
    const ks_layout *layout = array->layout;
    for (int64_t begin = stripe.begin, end; begin < stripe.end; begin = end) {
        int block = ks_block_of_row(array->first_row, layout->block_count,
                                    (begin - array->offset) / array->row_size);
        const int owner = layout->owner[block];
        do {
            end = lesser(span_of(array, block, block + 1).end, stripe.end);
            block++;
        } while (end < stripe.end && layout->owner[block] == owner &&
                 layout->first_id[block + 1] > layout->first_id[block]);
        if (owner != deal->team->rank) {
            MPI_Irecv(deal->stripe + (begin - stripe.begin), (int)(end - begin), MPI_BYTE, owner,
                      KS_STRIPE_TAG, deal->team->comm, &deal->requests[deal->request_count++]);
            deal->team->traffic.received_bytes += end - begin;
        }
    }
}

static void send_pieces(dealer *deal, int64_t round, span stripe) {
    const ks_block_array *array = deal->array;
    char *room = deal->outgoing;
    while (deal->pieces_sent < deal->piece_count &&
           deal->pieces[deal->pieces_sent].round == round) {
        const piece *part = &deal->pieces[deal->pieces_sent++];
        const size_t size = (size_t)size_of(part->bytes);
        if (part->taker == deal->team->rank) {
            array->read(array->data, part->place, size,
                        deal->stripe + (part->bytes.begin - stripe.begin));
        } else {
            array->read(array->data, part->place, size, room);
            MPI_Isend(room, (int)size, MPI_BYTE, part->taker, KS_STRIPE_TAG, deal->team->comm,
                      &deal->requests[deal->request_count++]);
            ks_count_message(deal->team, size);
            room += size;
        }
    }
}

bool ks_stripes_deal(const ks_striping *striping, const ks_block_array *array,
                     ks_stripe_taker *take, void *context, ks_error *error) {
    const int64_t size = striping->size;
    dealer deal = {*striping, array, array->layout->team,
                   .all = span_of(array, 0, array->layout->block_count)};
    deal.whole.begin = lesser((deal.all.begin + size - 1) / size * size, deal.all.end);
    const int64_t stripes = (deal.all.end - deal.whole.begin) / size;
    deal.whole.end = deal.whole.begin + stripes * size;
    deal.rounds = (stripes + striping->writers - 1) / striping->writers;
    cut_pieces(&deal);
    make_room(&deal);
    const bool ok = ks_team_agree(deal.team, ks_pool_check(&deal.pool, error), error);
    for (int64_t round = 0; ok && round < deal.rounds + 2; round++) {
        const span stripe = stripe_in(&deal, round);
        deal.request_count = 0;
        post_receives(&deal, stripe);
        send_pieces(&deal, round, stripe);
        ks_wait_for(deal.team, deal.requests, deal.request_count);
        if (size_of(stripe) > 0) {
            take(context, stripe.begin, deal.stripe, (size_t)size_of(stripe));
        }
    }
    ks_pool_release(&deal.pool);
    return ok;
}
