/* After a bind-off, a machine knits a tag on the last loop so that it cannot slip. The knitter
 * unravels the tag, and draws its yarn through that loop. */
#include "machine/history.h"

enum { LARGEST_TAG = 400 }; /* loops */

/* The end of a bind-off: the loop before it was lifted onto its needle. */
static bool ends_chain(const ks_history *history, int32_t loop) {
    const ks_made_loop *own = &history->loops.items[loop];
    return own->held_count > 1 && own->previous != KS_NO_LOOP &&
           history->loops.items[own->previous].holder == loop;
}

/* Returns the loop from which the last of a yarn's loops hang alone, or KS_NO_LOOP. */
static int32_t find_root(const ks_history *history, int32_t last) {
    const ks_made_loop *loops = history->loops.items;
    int32_t oldest = last;
    int32_t loop = last;
    for (int count = 0; count < LARGEST_TAG && loop != KS_NO_LOOP;
         count++, loop = loops[loop].previous) {
        if (loops[loop].holder > last || loops[loop].splitter > last) {
            return KS_NO_LOOP;
        }
        if (ends_chain(history, loop)) {
            return loop < last && oldest == loop ? loop : KS_NO_LOOP;
        }
        const int32_t under = ks_oldest_under(history, loop);
        oldest = under != KS_NO_LOOP && under < oldest ? under : oldest;
    }
    return KS_NO_LOOP;
}

void ks_take_out_tags(ks_history *history) {
    ks_made_loop *loops = history->loops.items;
    for (int32_t last = 0; last < (int32_t)history->loops.count; last++) {
        /* A tag ends in a row of live loops, and a bind-off in one. */
        const bool ends_open = loops[last].fate == KS_KEPT && loops[last].next == KS_NO_LOOP &&
                               loops[last].previous != KS_NO_LOOP &&
                               loops[loops[last].previous].holder == KS_NO_LOOP;
        const int32_t root = ends_open ? find_root(history, last) : KS_NO_LOOP;
        if (root == KS_NO_LOOP) {
            continue;
        }
        for (int32_t loop = last; loop != root; loop = loops[loop].previous) {
            loops[loop].fate = KS_WASTE;
        }
        loops[root].next = loops[root].holder = KS_NO_LOOP;
    }
}
