/* Every rank knows who owns each block, so no message needs announcing. In a round each writer
 * gathers one stripe, which bounds the memory. */
#include "parallel/stripes.h"

#include "parallel/wire.h"

typedef struct dealer {
    const ks_striping *striping;
    const ks_block_array *array;
    ks_team *team;
    int next_owned; /* the first of this rank's blocks that has not been sent whole */
    size_t sent;    /* bytes of this rank's share */
    char *outgoing; /* of this round */
    char *stripe;
    MPI_Request *requests;
    int request_count;
} dealer;

/* Bytes of the file. */
typedef struct span {
    int64_t begin, end;
} span;

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static span overlap(span a, span b) {
    return (span){a.begin > b.begin ? a.begin : b.begin, lesser(a.end, b.end)};
}

static span span_of(const ks_block_array *array, int first_block, int end_block) {
    return (span){array->offset + array->row_size * array->first_row[first_block],
                  array->offset + array->row_size * array->first_row[end_block]};
}

static int rank_of_writer(const ks_striping *striping, const ks_team *team, int64_t writer) {
    return (int)(writer * team->size / striping->writers);
}

bool ks_is_writer(const ks_striping *striping, const ks_team *team) {
    const int64_t nearest = ((int64_t)team->rank * striping->writers + team->size - 1) / team->size;
    return rank_of_writer(striping, team, nearest) == team->rank;
}

static span stripe_from(const dealer *deal, int64_t begin, int64_t end) {
    const int64_t size = deal->striping->size;
    return (span){begin, lesser((begin / size + 1) * size, end)};
}

static int taker_of(const dealer *deal, span stripe) {
    const ks_striping *striping = deal->striping;
    const bool whole = stripe.end - stripe.begin == striping->size;
    return rank_of_writer(striping, deal->team,
                          whole ? stripe.begin / striping->size % striping->writers : 0);
}

static bool has_points(const ks_layout *layout, int block) {
    return layout->first_id[block + 1] > layout->first_id[block];
}

/* One message for each run of blocks that a rank owns, cut as ks_owned_run_end cuts them. */
static void post_receives(dealer *deal, span stripe) {
    const ks_block_array *array = deal->array;
    const ks_layout *layout = array->layout;
    int block = ks_block_of_row(array->first_row, layout->block_count,
                                (stripe.begin - array->offset) / array->row_size);
    for (int end; span_of(array, block, block).begin < stripe.end; block = end) {
        const int owner = layout->owner[block];
        end = block + 1;
        while (span_of(array, block, end).end < stripe.end && layout->owner[end] == owner &&
               has_points(layout, end)) {
            end++;
        }
        const span piece = overlap(span_of(array, block, end), stripe);
        if (piece.end > piece.begin && owner != deal->team->rank) {
            MPI_Irecv(deal->stripe + (piece.begin - stripe.begin), (int)(piece.end - piece.begin),
                      MPI_BYTE, owner, KS_STRIPE_TAG, deal->team->comm,
                      &deal->requests[deal->request_count++]);
        }
    }
}

/* Returns the room that is left for this round's messages. */
static char *send_pieces(dealer *deal, span stripe, char *room) {
    const ks_block_array *array = deal->array;
    const ks_layout *layout = array->layout;
    const int taker = taker_of(deal, stripe);
    while (deal->next_owned < layout->owned_count) {
        const int end = ks_owned_run_end(layout, deal->next_owned);
        const span run =
            span_of(array, layout->owned[deal->next_owned], layout->owned[end - 1] + 1);
        const span piece = overlap(run, stripe);
        const size_t size = piece.end > piece.begin ? (size_t)(piece.end - piece.begin) : 0;
        if (size > 0 && taker == deal->team->rank) {
            array->read(array->data, deal->sent, size, deal->stripe + (piece.begin - stripe.begin));
        } else if (size > 0) {
            array->read(array->data, deal->sent, size, room);
            MPI_Isend(room, (int)size, MPI_BYTE, taker, KS_STRIPE_TAG, deal->team->comm,
                      &deal->requests[deal->request_count++]);
            ks_count_message(deal->team, size);
            room += size;
        }
        deal->sent += size;
        if (run.end > stripe.end) {
            break;
        }
        deal->next_owned = end;
    }
    return room;
}

/* Returns the stripe that this rank has gathered, which may be empty. */
static span deal_round(dealer *deal, span round) {
    span taken = {0, 0};
    char *room = deal->outgoing;
    deal->request_count = 0;
    for (span stripe = {0, round.begin}; stripe.end < round.end;) {
        stripe = stripe_from(deal, stripe.end, round.end);
        if (taker_of(deal, stripe) == deal->team->rank) {
            taken = stripe;
            post_receives(deal, stripe);
        }
        room = send_pieces(deal, stripe, room);
    }
    ks_wait_for(deal->team, deal->requests, deal->request_count);
    return taken;
}

/* A part stripe has a round to itself. */
static span round_from(const dealer *deal, int64_t begin, int64_t end) {
    const int64_t size = deal->striping->size;
    const int64_t whole = lesser((end - begin) / size, deal->striping->writers);
    return begin % size == 0 && whole > 0 ? (span){begin, begin + whole * size}
                                          : stripe_from(deal, begin, end);
}

static void make_room(dealer *deal, span all, ks_pool *pool) {
    const ks_striping *striping = deal->striping;
    const ks_layout *layout = deal->array->layout;
    int64_t share = 0;
    for (int k = 0; deal->team->size > 1 && k < layout->owned_count; k++) {
        const span block = span_of(deal->array, layout->owned[k], layout->owned[k] + 1);
        share += block.end - block.begin;
    }
    const int64_t stripe = ks_is_writer(striping, deal->team) ? striping->size : 0;
    const int64_t received = lesser(layout->block_count, stripe / deal->array->row_size + 2);
    deal->outgoing = KS_NEW(pool, char, lesser(share, striping->size * striping->writers));
    deal->stripe = KS_NEW(pool, char, lesser(stripe, all.end - all.begin));
    deal->requests = KS_NEW(pool, MPI_Request, received + layout->owned_count + striping->writers);
}

bool ks_stripes_deal(const ks_striping *striping, const ks_block_array *array,
                     ks_stripe_taker *take, void *context, ks_error *error) {
    const span all = span_of(array, 0, array->layout->block_count);
    dealer deal = {.striping = striping, .array = array, .team = array->layout->team};
    ks_pool pool = {0};
    make_room(&deal, all, &pool);
    const bool ok = ks_team_agree(deal.team, ks_pool_check(&pool, error), error);
    for (span round = {0, all.begin}; ok && round.end < all.end;) {
        round = round_from(&deal, round.end, all.end);
        const span taken = deal_round(&deal, round);
        if (taken.end > taken.begin) {
            take(context, taken.begin, deal.stripe, (size_t)(taken.end - taken.begin));
        }
    }
    ks_pool_release(&pool);
    return ok;
}
