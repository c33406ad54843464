/* Loops at one place are in separate surfaces, as in a tube, unless the yarn binds them into one
 * fabric with two faces, as in interlock. Each pass of a carrier lies in one surface. */
#include "machine/table_draft.h"

enum { MOST_SURFACES = 4, ALONE = MOST_SURFACES };

/* A pass binds the layers if this share of its steps goes from one to another. */
static const double BINDING_STEPS = 0.1;

typedef struct layering {
    uint8_t rank;  /* from the front, among the loops at its place; or ALONE */
    bool is_bound; /* its pass goes to and fro between the layers */
} layering;

static void rank_loops(const ks_table_draft *d, const int32_t *sorted, const int32_t *cells,
                       layering *layers) {
    for (size_t cell = 0; cell < (size_t)d->order->wales * (size_t)d->order->courses; cell++) {
        int count = 0;
        while (cells[cell] + count < cells[cell + 1] &&
               ks_forms_loop((ks_stitch_type)d->rows.items[sorted[cells[cell] + count]].type)) {
            count++;
        }
        for (int32_t i = 0; i < cells[cell + 1] - cells[cell]; i++) {
            layers[sorted[cells[cell] + i]].rank =
                (uint8_t)(count > 1 && i < count ? ks_min(i, MOST_SURFACES - 1) : ALONE);
        }
    }
}

static void find_binding(const ks_table_draft *d, int32_t first, int32_t end, layering *layers) {
    int steps = 0;
    int crossings = 0;
    for (int32_t loop = first, last = ALONE; loop < end; loop++) {
        if (d->rows.items[loop].type != KS_NONE && layers[loop].rank != ALONE) {
            steps++;
            crossings += last != ALONE && last != layers[loop].rank;
            last = layers[loop].rank;
        }
    }
    for (int32_t loop = first; loop < end; loop++) {
        layers[loop].is_bound = crossings > 1 && crossings >= BINDING_STEPS * steps;
    }
}

/* The tubular courses of Milano rib are held together by the rib on either side of them. */
static int surface_of_pass(const ks_table_draft *d, int32_t first, int32_t end,
                           const layering *layers) {
    int votes[MOST_SURFACES] = {0};
    for (int32_t loop = first; loop < end; loop++) {
        const ks_loop_row *row = &d->rows.items[loop];
        if (row->type == KS_NONE) {
            continue;
        }
        const int32_t below = ks_oldest_under(d->history, loop);
        const bool is_bound = layers[loop].is_bound ||
                              (row->holder != KS_NO_LOOP && layers[row->holder].is_bound) ||
                              (below != KS_NO_LOOP && layers[below].is_bound);
        const bool alone = layers[loop].rank == ALONE;
        votes[is_bound              ? 0
              : !alone              ? layers[loop].rank
              : below != KS_NO_LOOP ? d->rows.items[below].surface
                                    : 0]++;
    }
    int surface = 0;
    for (int other = 1; other < MOST_SURFACES; other++) {
        surface = votes[other] > votes[surface] ? other : surface;
    }
    return surface;
}

int ks_draft_surfaces(ks_table_draft *draft, const int32_t *sorted, const int32_t *cells) {
    const int32_t loops = (int32_t)draft->history->loops.count;
    ks_loop_row *rows = draft->rows.items;
    layering *layers = KS_NEW(&draft->pool, layering, draft->rows.count);
    if (layers == NULL) {
        return 0;
    }
    rank_loops(draft, sorted, cells, layers);
    for (int32_t first = ks_first_kept(draft->history), end; first < loops; first = end) {
        end = ks_end_of_pass(draft->history, first);
        find_binding(draft, first, end, layers);
    }
    int count = 1;
    for (int32_t first = ks_first_kept(draft->history), end; first < loops; first = end) {
        end = ks_end_of_pass(draft->history, first);
        const int surface = surface_of_pass(draft, first, end, layers);
        count = surface >= count ? surface + 1 : count;
        for (int32_t loop = first; loop < end; loop++) {
            rows[loop].surface = (uint8_t)surface;
        }
    }
    for (size_t row = (size_t)loops; row < draft->rows.count; row++) {
        rows[row].surface = rows[rows[row].previous].surface;
    }
    return count;
}
