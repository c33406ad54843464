/* At half gauge a tube's purls are knitted on the other layer's bed and then turned back. At a fold
 * the bed that made a loop therefore does not say which layer is in front. */
#include "machine/arrangement.h"

/* +1 if its wale is on the front bed when yarn first passes it, else -1. A loop that no yarn
 * passes, such as a link of a chain, goes by the one below. */
static int resting_bed(const ks_arrangement *a, int32_t loop) {
    const ks_diagram *diagram = a->diagram;
    const int32_t wale[] = {ks_is_chained(a->history, loop) ? KS_NO_LOOP : loop,
                            ks_oldest_under(a->history, loop)};
    for (const int32_t *own = wale; own < wale + 2; own++) {
        if (*own == KS_NO_LOOP) {
            continue;
        }
        for (int32_t i = diagram->first_visit[*own]; i < diagram->first_visit[*own + 1]; i++) {
            if (!ks_is_yarn(&diagram->visits.items[i])) {
                return diagram->visits.items[i].tier == KS_IN_FRONT ? 1 : -1;
            }
        }
    }
    return ks_made_face(a->history, loop);
}

static bool is_on_odd_needle(const ks_history *history, int32_t loop) {
    return ks_making_of(history, loop)->needle.number & 1;
}

/* A loop that starts a wale may be made on the way out, and the yarn then turns after it. */
static bool turns_back(const ks_history *history, int32_t loop, int32_t next, int32_t after) {
    const int way = ks_way_of(history, loop);
    return ks_way_of(history, after) != way &&
           (ks_way_of(history, next) != way || history->loops.items[next].held_count == 0);
}

int ks_purled_fold(const ks_arrangement *a, int32_t loop) {
    const ks_history *history = a->history;
    const int32_t next = history->loops.items[loop].next;
    const int32_t after = history->loops.items[next].next;
    if (a->diagram->needles_a_wale != 2 || after == KS_NO_LOOP ||
        is_on_odd_needle(history, next) == is_on_odd_needle(history, loop) ||
        is_on_odd_needle(history, next) != is_on_odd_needle(history, after) ||
        !turns_back(history, loop, next, after)) {
        return 0;
    }
    /* Yarn may pass the outermost wale only while it is turned, so the one after it counts too. */
    const int side = resting_bed(a, loop);
    const bool changes_layer = resting_bed(a, next) != side || resting_bed(a, after) != side;
    const bool purls = ks_made_face(history, loop) != side || ks_made_face(history, next) == side;
    return changes_layer && purls ? side : 0;
}
