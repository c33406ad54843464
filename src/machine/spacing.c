/* What a program leaves unsaid of how it uses the needles. */
#include <stdlib.h>

#include "machine/diagram.h"

/* Of the steps from loop to loop, at half gauge. The rest are in cast-ons and bind-offs. */
static const double LEAST_EVEN_SHARE = 0.8;

/* Slip-stitch patterns also knit alternate needles, but soon knit those between from the same side.
 * Two layers each hide the other's floats. */
int ks_find_needles_a_wale(const ks_history *history) {
    double steps = 0;
    double even = 0;
    double beds[2][2] = {{0}};
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        const ks_made_loop *own = &history->loops.items[loop];
        if (own->fate != KS_KEPT || own->next == KS_NO_LOOP) {
            continue;
        }
        const ks_operation *op = ks_making_of(history, loop);
        const ks_operation *next = ks_making_of(history, own->next);
        if (next->direction == op->direction) {
            const int step = abs(next->needle.number - op->needle.number);
            steps++;
            even += step > 0 && step % 2 == 0;
            beds[op->needle.number & 1][ks_is_front(op->needle)]++;
        }
    }
    const double on_odd = beds[1][0] + beds[1][1];
    const double on_front = beds[0][1] + beds[1][1];
    const double few = (1 - LEAST_EVEN_SHARE) * steps;
    const bool one_layer = on_odd < few || steps - on_odd < few;
    const bool both_beds = on_front > few && steps - on_front > few;
    return even > LEAST_EVEN_SHARE * steps && (one_layer || both_beds) ? 2 : 1;
}

/* At half gauge a layer takes every other needle of both beds, and at full gauge one bed. */
static int layer_of(const ks_history *history, int needles_a_wale, int32_t loop) {
    const ks_needle needle = ks_making_of(history, loop)->needle;
    return needles_a_wale == 2 ? needle.number & 1 : ks_is_front(needle);
}

static bool stays_in_layer(const ks_history *history, int needles_a_wale, int32_t loop) {
    const ks_made_loop *own = &history->loops.items[loop];
    const int32_t others[] = {own->previous, own->next, own->holder,
                              ks_oldest_under(history, loop)};
    bool stays = true;
    for (int i = 0; stays && i < 4; i++) {
        stays = others[i] != KS_NO_LOOP && layer_of(history, needles_a_wale, others[i]) ==
                                               layer_of(history, needles_a_wale, loop);
    }
    return stays;
}

bool ks_lie_in_two_layers(const ks_history *history, int needles_a_wale, int32_t one,
                          int32_t other) {
    return layer_of(history, needles_a_wale, one) != layer_of(history, needles_a_wale, other) &&
           stays_in_layer(history, needles_a_wale, one) &&
           stays_in_layer(history, needles_a_wale, other);
}

bool ks_is_wrapped(const ks_history *history, int32_t loop) {
    const ks_made_loop *own = &history->loops.items[loop];
    if (own->held_count > 0) {
        return false;
    }
    const int x = ks_made_x(history, loop);
    const int direction = (int)ks_making_of(history, loop)->direction;
    const int before =
        own->previous != KS_NO_LOOP ? direction * (x - ks_made_x(history, own->previous)) : 0;
    const int after = own->next != KS_NO_LOOP ? direction * (ks_made_x(history, own->next) - x) : 0;
    const bool goes_on_wrapping = before < 0 &&
                                  history->loops.items[own->previous].held_count == 0 &&
                                  ks_making_of(history, own->previous)->direction == direction;
    return goes_on_wrapping || (before <= 0 && after <= 0 && before + after < 0);
}
