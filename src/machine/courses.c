/* A program writes no courses. A pass lies one course above the highest loop that it is drawn
 * through, so the passes of two colours, or of a tube's two sides, share a course. */
#include "machine/diagram.h"

int32_t ks_end_of_pass(const ks_history *history, int32_t first) {
    const ks_made_loop *loops = history->loops.items;
    int32_t last = first;
    int32_t end = first + 1;
    for (int travel = 0; end < (int32_t)history->loops.count; end++) {
        if (loops[end].fate != KS_KEPT) {
            continue;
        }
        const int step = ks_made_x(history, end) - ks_made_x(history, last);
        if (loops[end].previous != last || step * travel < 0 ||
            ks_way_of(history, end) != ks_way_of(history, first) ||
            ks_oldest_under(history, end) >= first) {
            break;
        }
        travel = step != 0 ? (step > 0 ? 1 : -1) : travel;
        last = end;
    }
    return end;
}

enum { UNRELATED = -1 };

/* The fewest courses between a loop and one that its needle held. A loop that is lifted onto a
 * needle, as in a bind-off, says nothing of that needle's course. A tuck that joins two yarns is
 * no course of the other's. */
static int least_rise(const ks_history *history, int32_t loop, int32_t held) {
    const bool tucks = ks_making_of(history, loop)->action == KS_DO_TUCK;
    const bool tucked = ks_making_of(history, held)->action == KS_DO_TUCK;
    const bool oldest = held == ks_oldest_under(history, loop);
    if (!oldest && !tucked) {
        return UNRELATED;
    }
    return (oldest && !tucks) ||
           ks_making_of(history, loop)->feed == ks_making_of(history, held)->feed;
}

static int lowest_course(const ks_history *history, int32_t first, int32_t end) {
    const ks_made_loop *loops = history->loops.items;
    int course = -1;
    for (int32_t loop = first; loop < end; loop++) {
        for (int i = 0; loops[loop].fate == KS_KEPT && i < loops[loop].held_count; i++) {
            const int32_t held = ks_held_under(history, loop)[i];
            const int rise = least_rise(history, loop, held);
            if (held < first && rise != UNRELATED && loops[held].course + rise > course) {
                course = loops[held].course + rise;
            }
        }
    }
    const int32_t previous = loops[first].previous;
    return course >= 0 ? course : previous != KS_NO_LOOP ? loops[previous].course : 0;
}

/* Its own, if nothing is knitted on it. */
static int highest_course(const ks_history *history, int32_t first, int32_t end) {
    const ks_made_loop *loops = history->loops.items;
    int course = KS_NEVER;
    for (int32_t loop = first; loop < end; loop++) {
        const int32_t above[] = {loops[loop].holder, loops[loop].splitter};
        for (int i = 0; i < 2 && loops[loop].fate == KS_KEPT; i++) {
            const int rise = above[i] >= end ? least_rise(history, above[i], loop) : UNRELATED;
            if (rise != UNRELATED && loops[above[i]].course - rise < course) {
                course = loops[above[i]].course - rise;
            }
        }
    }
    return course != KS_NEVER && course > loops[first].course ? course : loops[first].course;
}

static void set_course(ks_history *history, int32_t first, int32_t end, int course) {
    for (int32_t loop = first; loop < end; loop++) {
        history->loops.items[loop].course = course;
    }
}

int ks_number_courses(ks_history *history) {
    const ks_made_loop *loops = history->loops.items;
    KS_LIST(int32_t) starts = {0};
    int32_t first = ks_first_kept(history);
    int count = 0;
    for (int32_t end; first < (int32_t)history->loops.count; first = end) {
        end = ks_end_of_pass(history, first);
        set_course(history, first, end, lowest_course(history, first, end));
        count = loops[first].course >= count ? loops[first].course + 1 : count;
        KS_APPEND(&history->pool, starts, first);
    }
    /* A short piece that joins a long one, as a sleeve does, starts late. */
    for (int32_t end = first; starts.count > 0; end = first) {
        first = starts.items[--starts.count];
        set_course(history, first, end, highest_course(history, first, end));
    }
    return count;
}
