#include "machine/racking.h"

#include <stdlib.h>

static int sign_of(int value) {
    return (value > 0) - (value < 0);
}

static void note_passing(ks_racking *racking, const ks_stack *front, const ks_stack *back,
                         int shift) {
    for (int n = 0; shift != 0 && n < front->count * back->count; n++) {
        const int32_t f = front->loops[n / back->count];
        const int32_t b = back->loops[n % back->count];
        const ks_passing passing = {f < b ? f : b, f < b ? b : f, (int16_t)(f < b ? shift : -shift),
                                    (int16_t)shift};
        KS_APPEND(&racking->pool, racking->passings, passing);
    }
}

static void carry_back_needle(ks_racking *racking, const ks_needles *needles, ks_needle back,
                              int rack) {
    const int from = ks_needle_x(back, racking->rack);
    const int to = ks_needle_x(back, rack);
    const int last = (from > to ? from : to) / KS_NEEDLE_PITCH;
    for (int number = (from < to ? from : to) / KS_NEEDLE_PITCH; number <= last; number++) {
        const int x = KS_NEEDLE_PITCH * number;
        for (int bed = KS_FRONT_BED; bed <= KS_FRONT_SLIDERS; bed++) {
            note_passing(racking, ks_stack_on(needles, (ks_needle){(int16_t)bed, (int16_t)number}),
                         ks_stack_on(needles, back), sign_of(x - to) - sign_of(x - from));
        }
    }
}

void ks_rack_to(ks_racking *racking, const ks_needles *needles, int rack) {
    for (int number = needles->lowest; rack != racking->rack && number <= needles->highest;
         number++) {
        for (int bed = KS_BACK_SLIDERS; bed <= KS_BACK_BED; bed++) {
            const ks_needle back = {(int16_t)bed, (int16_t)number};
            if (ks_stack_on(needles, back)->count > 0) {
                carry_back_needle(racking, needles, back, rack);
            }
        }
    }
    racking->rack = rack;
}

static int compare_pairs(const void *first, const void *second) {
    const ks_passing *a = first;
    const ks_passing *b = second;
    return a->older != b->older ? sign_of(a->older - b->older) : sign_of(a->newer - b->newer);
}

void ks_list_cables(ks_racking *racking, const ks_history *history, ks_diagram *diagram) {
    ks_passing *passings = racking->passings.items;
    const size_t count = racking->passings.count;
    if (count > 0) {
        qsort(passings, count, sizeof *passings, compare_pairs);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t shift = 0;
        int64_t shift_in_front = 0;
        for (; end < count && compare_pairs(&passings[first], &passings[end]) == 0; end++) {
            shift += passings[end].shift;
            shift_in_front += passings[end].shift_in_front;
        }
        const ks_passing pair = passings[first];
        if (abs((int)shift) >= 2 && !ks_is_chained(history, pair.older) &&
            !ks_is_chained(history, pair.newer)) {
            const ks_cable cable = shift * shift_in_front > 0 ? (ks_cable){pair.older, pair.newer}
                                                              : (ks_cable){pair.newer, pair.older};
            KS_APPEND(&diagram->pool, diagram->cables, cable);
        }
    }
}
