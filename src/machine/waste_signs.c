#include "machine/waste_signs.h"

/* Fewer loops than this make a tab or an anchor, and no course. */
enum { NARROWEST_COURSE = 4 };

enum { MOST_LEAD_IN_COURSES = 4 };

static bool is_other_yarn(const ks_history *history, int32_t loop, int32_t other) {
    return other != KS_NO_LOOP &&
           ks_making_of(history, other)->feed != ks_making_of(history, loop)->feed;
}

/* Stitches that are dropped between the course under a pass and the course over it. */
static int32_t count_dropped(const ks_history *history, int32_t first, int32_t end) {
    const ks_made_loop *loops = history->loops.items;
    const int32_t under = ks_oldest_under(history, first);
    const int32_t from = loops[under].operation;
    const int32_t to = loops[loops[first].holder].operation;
    /* Those of the other bed are at most a few courses old. */
    const int64_t oldest = first - 4 * (int64_t)(end - first);
    int32_t dropped = 0;
    for (int32_t loop = oldest > 0 ? (int32_t)oldest : 0; loop < first; loop++) {
        dropped += ks_is_drawn_through(history, loop) && loops[loop].dropped_by > from &&
                   loops[loop].dropped_by < to;
    }
    return dropped;
}

static bool is_draw_thread(const ks_history *history, int32_t first, int32_t end) {
    if (end - first < NARROWEST_COURSE || !ks_is_drawn_through(history, first) ||
        history->loops.items[first].holder == KS_NO_LOOP) {
        return false;
    }
    for (int32_t loop = first; loop < end; loop++) {
        const int32_t holder = history->loops.items[loop].holder;
        if (!is_other_yarn(history, loop, ks_oldest_under(history, loop)) ||
            (holder != KS_NO_LOOP && !is_other_yarn(history, loop, holder))) {
            return false;
        }
    }
    return 2 * count_dropped(history, first, end) >= end - first;
}

/* The last loop up to `thread` that is made on empty beds. An earlier piece is no waste. */
static int32_t last_fresh_start(const ks_history *history, int32_t thread) {
    const ks_made_loop *loops = history->loops.items;
    int32_t start = 0;
    int32_t held_until = 0; /* an operation */
    for (int32_t loop = 0; loop < thread; loop++) {
        start = held_until < loops[loop].operation ? loop : start;
        const int32_t holder = loops[loop].holder;
        const int32_t until =
            holder != KS_NO_LOOP ? loops[holder].operation : loops[loop].dropped_by;
        held_until = until > held_until ? until : held_until;
    }
    return start;
}

/* Besides their own yarn, they hold a few stitches of each yarn that is brought in on them. */
static ks_waste_rows rows_under(const ks_history *history, int32_t thread, int32_t end) {
    ks_waste_rows rows = {last_fresh_start(history, thread), thread, end, {false}};
    int32_t counts[KS_MAX_FEEDS] = {0};
    for (int32_t loop = rows.first; loop < thread; loop++) {
        counts[ks_making_of(history, loop)->feed]++;
    }
    for (int feed = 0; feed < history->names.feed_count; feed++) {
        rows.takes_feed[feed] = counts[feed] <= MOST_LEAD_IN_COURSES * (int64_t)(end - thread);
    }
    rows.takes_feed[ks_making_of(history, ks_oldest_under(history, thread))->feed] = true;
    rows.takes_feed[ks_making_of(history, thread)->feed] = true;
    return rows;
}

ks_waste_rows ks_find_waste_rows(const ks_history *history) {
    for (int32_t first = 0, end; first < (int32_t)history->loops.count; first = end) {
        end = ks_end_of_pass(history, first);
        if (is_draw_thread(history, first, end)) {
            return rows_under(history, first, end);
        }
    }
    return (ks_waste_rows){0};
}

/* It lies on a loop of another yarn's cast-on, which would hold the fabric without it. */
static bool is_anchored(const ks_history *history, int32_t loop) {
    const int32_t oldest = ks_oldest_under(history, loop);
    return ks_making_of(history, loop)->action == KS_DO_TUCK &&
           is_other_yarn(history, loop, oldest) && history->loops.items[oldest].held_count == 0;
}

void ks_find_waste_signs(const ks_history *history, ks_waste_sign signs[KS_MAX_CARRIERS]) {
    const ks_waste_rows rows = ks_find_waste_rows(history);
    bool works[KS_MAX_CARRIERS] = {false};
    memset(signs, 0, KS_MAX_CARRIERS * sizeof *signs);
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        const ks_feed *feed = &history->names.feeds[ks_making_of(history, loop)->feed];
        ks_waste_sign sign = is_anchored(history, loop) ? KS_ONLY_ANCHORED : KS_NO_SIGN;
        if (ks_is_in_waste_rows(history, &rows, loop)) {
            sign = loop < rows.thread ? KS_UNDER_DRAW_THREAD : KS_DRAW_THREAD;
        }
        for (int i = 0; i < feed->count; i++) {
            const int carrier = feed->carriers[i];
            works[carrier] |= sign == KS_NO_SIGN;
            signs[carrier] = works[carrier] ? KS_NO_SIGN : sign;
        }
    }
}
