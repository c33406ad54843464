/* What is left of a program's loops once the piece is off the machine. */
#include "base/vec3.h"
#include "machine/waste_signs.h"

/* A scrap of at most this share of the loops, knitted into waste yarn, goes with that yarn. */
static const double LARGEST_SCRAP = 0.02;

/* In stitch lengths: the most that a loop takes from dropped tucks on one side of it. */
static const float MOST_GAINED = 0.5F;

static bool is_waste_feed(const ks_feed *feed, const bool is_waste[KS_MAX_CARRIERS]) {
    bool all = true;
    for (int i = 0; i < feed->count; i++) {
        all = all && is_waste[feed->carriers[i]];
    }
    return all;
}

/* Pulling a draw thread frees the waste rows under it too, whatever yarn they are of. */
static void mark_waste(ks_history *history, const bool is_waste[KS_MAX_CARRIERS]) {
    const ks_feed *feeds = history->names.feeds;
    const ks_waste_rows rows = ks_find_waste_rows(history);
    const bool pulled = is_waste_feed(&feeds[ks_making_of(history, rows.thread)->feed], is_waste);
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        ks_made_loop *own = &history->loops.items[loop];
        const bool waste = is_waste_feed(&feeds[ks_making_of(history, loop)->feed], is_waste) ||
                           (pulled && ks_is_in_waste_rows(history, &rows, loop));
        own->fate = waste ? KS_WASTE : KS_KEPT;
    }
}

/* The last loop that was made while it was on the needles. */
static int32_t last_while_held(const ks_history *history, int32_t loop) {
    const ks_made_loop *loops = history->loops.items;
    if (loops[loop].holder != KS_NO_LOOP) {
        return loops[loop].holder;
    }
    int32_t beyond = (int32_t)history->loops.count;
    for (int32_t last = loop; last + 1 < beyond;) {
        const int32_t middle = last + (beyond - last) / 2;
        *(loops[middle].operation < loops[loop].dropped_by ? &last : &beyond) = middle;
    }
    return beyond - 1;
}

typedef struct dropping {
    bool runs;
    bool is_stray; /* its own bed knits on. Letting a whole bed go only loosens the other */
} dropping;

/* A pass that is dropped whole is the top of a piece, and is held. A loop that is dropped while
 * others of its pass are knitted on is free to run. */
static void find_dropped(const ks_history *history, dropping *drops) {
    const ks_made_loop *loops = history->loops.items;
    for (int32_t first = 0, end; first < (int32_t)history->loops.count; first = end) {
        end = ks_end_of_pass(history, first);
        int32_t latest = 0;
        bool knits_on[2] = {false, false};
        for (int32_t loop = first; loop < end; loop++) {
            latest = (int32_t)ks_max(latest, last_while_held(history, loop));
            knits_on[ks_is_front(ks_making_of(history, loop)->needle)] |=
                loops[loop].holder != KS_NO_LOOP;
        }
        for (int32_t loop = first; loop < end; loop++) {
            drops[loop].is_stray = knits_on[ks_is_front(ks_making_of(history, loop)->needle)];
            drops[loop].runs =
                loops[loop].dropped_by != KS_NEVER && last_while_held(history, loop) < latest;
        }
    }
}

static bool is_kept(const ks_history *history, int32_t loop) {
    return loop != KS_NO_LOOP && history->loops.items[loop].fate == KS_KEPT;
}

static void unravel(ks_history *history, const dropping *drops) {
    ks_made_loop *loops = history->loops.items;
    for (int32_t loop = (int32_t)history->loops.count - 1; loop >= 0; loop--) {
        ks_made_loop *own = &loops[loop];
        const bool free = drops[loop].runs ||
                          (own->holder != KS_NO_LOOP && loops[own->holder].fate == KS_UNRAVELLED);
        own->splitter = is_kept(history, own->splitter) ? own->splitter : KS_NO_LOOP;
        if (!is_kept(history, own->holder) && own->splitter != KS_NO_LOOP) {
            own->holder = own->splitter;
            own->splitter = KS_NO_LOOP;
        } else if (free && own->fate == KS_KEPT) {
            own->fate = KS_UNRAVELLED;
        }
        for (int i = 0; ks_is_kept_split(history, loop) && i < own->held_count; i++) {
            int32_t *splitter = &loops[ks_held_under(history, loop)[i]].splitter;
            *splitter = is_kept(history, *splitter) ? *splitter : loop;
        }
    }
}

static int32_t root_of(int32_t *pieces, int32_t loop) {
    while (pieces[loop] != loop) {
        loop = pieces[loop] = pieces[pieces[loop]];
    }
    return loop;
}

static void unite(const ks_history *history, int32_t *pieces, int32_t a, int32_t b) {
    if (is_kept(history, a) && is_kept(history, b)) {
        pieces[root_of(pieces, a)] = root_of(pieces, b);
    }
}

/* A yarn is often brought in by knitting a few of its stitches into the waste. */
static void find_scraps(ks_history *history, int32_t *pieces, int32_t *sizes) {
    ks_made_loop *loops = history->loops.items;
    const int32_t count = (int32_t)history->loops.count;
    for (int32_t loop = 0; loop < count; loop++) {
        pieces[loop] = loop;
    }
    for (int32_t loop = 0; loop < count; loop++) {
        unite(history, pieces, loop, loops[loop].holder);
        if (loops[loop].next == loop + 1) {
            unite(history, pieces, loop, loop + 1);
        }
    }
    int32_t kept = 0;
    for (int32_t loop = 0; loop < count; loop++) {
        sizes[root_of(pieces, loop)] += is_kept(history, loop);
        kept += is_kept(history, loop);
    }
    for (int32_t loop = 0; loop < count; loop++) {
        const int32_t holder = loops[loop].holder;
        int32_t *size = &sizes[root_of(pieces, loop)];
        if (holder != KS_NO_LOOP && loops[holder].fate == KS_WASTE &&
            *size <= LARGEST_SCRAP * kept) {
            *size = 0;
        }
    }
    for (int32_t loop = 0; loop < count; loop++) {
        if (is_kept(history, loop) && sizes[root_of(pieces, loop)] == 0) {
            loops[loop].fate = KS_WASTE;
        }
    }
}

/* A loop that is drawn through nothing, and has nothing drawn through it, is only a bend. */
static void forget_the_rest(ks_history *history) {
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        ks_made_loop *own = &history->loops.items[loop];
        if (own->fate != KS_KEPT) {
            continue;
        }
        int32_t *held = history->held.items + own->first_held;
        int count = 0;
        for (int i = 0; i < own->held_count; i++) {
            held[count] = held[i];
            count += is_kept(history, held[i]);
        }
        own->held_count = (uint8_t)count;
        own->holder = is_kept(history, own->holder) ? own->holder : KS_NO_LOOP;
        if (own->holder == KS_NO_LOOP && !ks_is_drawn_through(history, loop)) {
            own->fate = KS_UNRAVELLED;
        }
    }
}

/* Where a loop's last split has become its holder, the split before that is its splitter. */
static void settle_splitters(ks_history *history) {
    ks_made_loop *loops = history->loops.items;
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        for (int i = 0; ks_is_kept_split(history, loop) && i < loops[loop].held_count; i++) {
            ks_made_loop *held = &loops[ks_held_under(history, loop)[i]];
            held->splitter = held->holder != loop ? loop : held->splitter;
        }
    }
}

/* A stitch with the fabric on both sides of it in its course. */
static bool leaves_ladder(const ks_history *history, int32_t before, int32_t loop, int32_t after) {
    const int x = ks_made_x(history, loop);
    return ks_is_drawn_through(history, loop) &&
           history->loops.items[loop].dropped_by != KS_NEVER &&
           (int64_t)(x - ks_made_x(history, before)) * (ks_made_x(history, after) - x) > 0;
}

/* Returns how many stitches are dropped between the two, and lowers `line` to the first's. */
static int join(ks_history *history, const dropping *drops, int32_t before, int32_t after,
                int32_t *line) {
    ks_made_loop *loops = history->loops.items;
    int ladders = 0;
    float tucked = 0;
    for (int32_t loop = loops[before].next; loop != after; loop = loops[loop].next) {
        *(ks_is_drawn_through(history, loop) ? &loops[before].slack : &tucked) += 1;
        if (drops[loop].is_stray && leaves_ladder(history, before, loop, after)) {
            ladders++;
            *line = (int32_t)ks_min(*line, history->operations.items[loops[loop].dropped_by].line);
        }
    }
    const float share = fminf(tucked / 2, MOST_GAINED);
    loops[before].gained += share;
    loops[after].gained += share;
    loops[before].slack += tucked - 2 * share;
    loops[before].next = after;
    loops[after].previous = before;
    return ladders;
}

static void rejoin_yarn(ks_history *history, const dropping *drops) {
    ks_made_loop *loops = history->loops.items;
    int ladders = 0;
    int32_t line = KS_NEVER;
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        if (loops[loop].fate != KS_KEPT) {
            continue;
        }
        loops[loop].previous =
            is_kept(history, loops[loop].previous) ? loops[loop].previous : KS_NO_LOOP;
        int32_t after = loops[loop].next;
        while (after != KS_NO_LOOP && loops[after].fate == KS_UNRAVELLED) {
            after = loops[after].next;
        }
        if (is_kept(history, after)) {
            ladders += join(history, drops, loop, after, &line);
        } else {
            loops[loop].next = KS_NO_LOOP;
        }
    }
    if (ladders > 0) {
        ks_knitout_warn(&history->names,
                        "%s:%d: a stitch is dropped inside the fabric (%d in all), and runs down "
                        "its wale as a ladder. If that is not meant, transfer it instead",
                        history->file, line, ladders);
    }
}

bool ks_take_out_waste(ks_history *history, const bool is_waste[KS_MAX_CARRIERS], ks_error *error) {
    const int32_t count = (int32_t)history->loops.count;
    ks_pool scratch = {0};
    dropping *drops = KS_NEW(&scratch, dropping, count);
    int32_t *pieces = KS_NEW(&scratch, int32_t, 2 * (size_t)count);
    bool ok = ks_pool_check(&scratch, error);
    bool any = false;
    if (ok) {
        find_dropped(history, drops);
        mark_waste(history, is_waste);
        unravel(history, drops);
        find_scraps(history, pieces, pieces + count);
        forget_the_rest(history);
        settle_splitters(history);
        rejoin_yarn(history, drops);
    }
    for (int32_t loop = 0; ok && loop < count; loop++) {
        any = any || is_kept(history, loop);
    }
    ks_pool_release(&scratch);
    return ok && (any || ks_fail(error, KS_BAD_INPUT,
                                 "%s leaves no fabric: every loop is waste, is dropped, or has "
                                 "nothing knitted through it. Knit at least two courses",
                                 history->file));
}
