/* Sorts the necks into bins of about a stitch, and compares those of neighbouring bins. */
#include <math.h>

#include "machine/arrangement.h"

typedef struct bins {
    size_t count;
    int32_t *latest, *earlier; /* loops, from 1 */
} bins;

static int32_t *bin_at(const bins *b, int column, int row) {
    return &b->latest[((uint32_t)row * 7919U + (uint32_t)column) % b->count];
}

static bool overlap(const ks_arrangement *a, int32_t one, int32_t other) {
    const ks_made_loop *loops = a->history->loops.items;
    const int32_t first = a->diagram->neck[one];
    const int32_t second = a->diagram->neck[other];
    return fabsf(a->x[first] - a->x[second]) < KS_INTERLOCK_WIDTH &&
           fabsf(a->y[first] - a->y[second]) < KS_INTERLOCK_HEIGHT && loops[one].holder != other &&
           loops[other].holder != one &&
           (loops[one].holder != loops[other].holder || loops[one].holder == KS_NO_LOOP);
}

bool ks_find_overlaps(const ks_arrangement *a, ks_overlap_visitor *visit, void *context,
                      ks_error *error) {
    const int32_t count = (int32_t)a->history->loops.count;
    ks_pool pool = {0};
    const bins b = {(size_t)count, KS_NEW(&pool, int32_t, count), KS_NEW(&pool, int32_t, count)};
    const bool ok = ks_pool_check(&pool, error);
    for (int32_t loop = 0; ok && loop < count; loop++) {
        if (a->history->loops.items[loop].fate != KS_KEPT) {
            continue;
        }
        const int column = (int)floorf(a->x[a->diagram->neck[loop]]);
        const int row = (int)floorf(a->y[a->diagram->neck[loop]]);
        for (int near = 0; near < 9; near++) {
            for (int32_t other = *bin_at(&b, column + near % 3 - 1, row + near / 3 - 1); other > 0;
                 other = b.earlier[other - 1]) {
                if (overlap(a, loop, other - 1)) {
                    visit(context, a, loop, other - 1);
                }
            }
        }
        b.earlier[loop] = *bin_at(&b, column, row);
        *bin_at(&b, column, row) = loop + 1;
    }
    ks_pool_release(&pool);
    return ok;
}
