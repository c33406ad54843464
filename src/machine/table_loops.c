#include "graph/piece.h"
#include "machine/table_draft.h"

/* In courses from a neck: where legs are clear of its interlock, and free to change their depth. */
static const double CLEAR = 0.58;

/* Legs lie this far apart, in wales, and this far towards the face from their plane. */
static const double HALF_WIDTH = 0.25, BULGE = 0.3;

/* In diameters. Legs that change their depth by more do so between the interlocks, not through
 * them. */
static const double STEEP = 1;

enum { DRAWN_OUT_IN_CABLE = 2 };

static ks_vec3 neck_of(const ks_table_draft *d, int32_t loop) {
    return ks_node_point(d->arrangement, d->arrangement->diagram->neck[loop], KS_BETWEEN);
}

/* From the loop's own face to the back. */
static int32_t parent_of(const ks_history *history, int32_t loop, int i) {
    const int count = history->loops.items[loop].held_count;
    return ks_held_under(history, loop)[ks_made_face(history, loop) > 0 ? i : count - 1 - i];
}

static int place_in_stack(const ks_history *history, int32_t loop, int32_t parent) {
    int place = 0;
    while (place < history->loops.items[loop].held_count &&
           parent_of(history, loop, place) != parent) {
        place++;
    }
    return place;
}

static int layer_in_stack(const ks_history *history, int32_t loop, int32_t parent) {
    return place_in_stack(history, loop, parent) -
           place_in_stack(history, loop, ks_oldest_under(history, loop));
}

/* The yarn is cut and drawn through a last loop, if the machine has narrowed the work to it. */
static ks_head head_of(const ks_history *history, int32_t loop) {
    const ks_made_loop *own = &history->loops.items[loop];
    if (own->holder != KS_NO_LOOP) {
        return ks_is_chained(history, loop) ? KS_PASSED_OVER : KS_KNITTED;
    }
    return own->next == KS_NO_LOOP && own->previous != KS_NO_LOOP &&
                   history->loops.items[own->previous].holder == loop
               ? KS_FASTENED
               : KS_LIVE;
}

/* The old loop of a split makes a ring round the new one's neck, and goes on behind its legs. */
static ks_vec3 pass_splitter(ks_table_draft *d, int32_t loop, int32_t splitter) {
    const int face = ks_made_face(d->history, splitter);
    const ks_vec3 neck = neck_of(d, splitter);
    const double depth = -KS_LAYER * layer_in_stack(d->history, splitter, loop);
    ks_draft_via(d, ks_add(neck, (ks_vec3){0, -0.31, face * (depth + 0.45)}), 0.33);
    ks_draft_via(d, ks_add(neck, (ks_vec3){0, 0, face * (depth - 0.1)}), 0.38);
    ks_draft_via(d, ks_add(neck, (ks_vec3){0, 0.3, face * (depth - 0.8)}), 0.3);
    return neck;
}

static void add_stop(ks_table_draft *d, ks_vec3 foot, ks_vec3 head, double y, double z) {
    const double share = (y - foot.y - KS_RING_HEIGHT) / (head.y - foot.y - 2 * KS_RING_HEIGHT);
    ks_draft_via(d, (ks_vec3){foot.x + share * (head.x - foot.x), y, z}, HALF_WIDTH);
}

/* Legs keep the depth at which other yarn has passed them. */
static void pass_yarn(ks_table_draft *d, int32_t loop, ks_vec3 foot, ks_vec3 head, double bulge) {
    const ks_arrangement *a = d->arrangement;
    const double highest = head.y - CLEAR;
    double last = -INFINITY;
    double depth = 0;
    for (int32_t i = a->diagram->first_visit[loop]; i < a->diagram->first_visit[loop + 1]; i++) {
        const ks_visit *visit = &a->diagram->visits.items[i];
        if (!ks_passes_legs_alone(a, visit)) {
            continue;
        }
        const ks_vec3 at = ks_node_point(a, visit->node, (ks_tier)visit->tier);
        const double y = at.y + KS_SINKER_HEIGHT;
        depth = at.z + bulge;
        if (last == -INFINITY) {
            add_stop(d, foot, head, last = foot.y + CLEAR, depth);
        }
        if (y > last + CLEAR / 2 && y < highest - CLEAR / 2) {
            add_stop(d, foot, head, last = y, depth);
        }
    }
    if (isfinite(last) && highest > last) {
        add_stop(d, foot, head, highest, depth);
    }
}

static void lead_legs(ks_table_draft *d, int32_t loop, ks_loop_row *row) {
    const ks_arrangement *a = d->arrangement;
    const ks_made_loop *own = &d->history->loops.items[loop];
    const ks_vec3 head = neck_of(d, own->holder);
    const int face = ks_made_face(d->history, own->holder);
    const double bulge = BULGE * face;
    const ks_vec3 foot =
        own->splitter != KS_NO_LOOP ? pass_splitter(d, loop, own->splitter) : neck_of(d, loop);
    if (row->in_cable) {
        const double depth = a->z[ks_cable_depth(a, loop)] + bulge;
        ks_draft_via(d, (ks_vec3){foot.x, foot.y + CLEAR, depth}, HALF_WIDTH);
        ks_draft_via(d, (ks_vec3){head.x, head.y - CLEAR, depth}, HALF_WIDTH);
    } else {
        /* Yarn passes a whole stack at once, but a tuck has been placed in it already. */
        pass_yarn(d, loop, foot, head,
                  bulge - (row->type != KS_TUCK) * face * KS_LAYER * row->layer);
    }
    if (d->vias.count == (size_t)row->first_via && fabs(head.z - foot.z) > STEEP) {
        const double clear = ks_min(CLEAR, 0.45 * (head.y - foot.y));
        add_stop(d, foot, head, foot.y + clear, foot.z + 2 * BULGE * row->face);
        add_stop(d, foot, head, head.y - clear,
                 head.z + face * (2 * BULGE - KS_LAYER * row->layer));
    }
    row->via_count = ks_thin_vias(d, (size_t)row->first_via);
}

/* A purl just past a tube's fold faces the link that came round, and may lead back across it. */
static bool doubles_back(const ks_table_draft *d, int32_t loop, const ks_loop_row *row) {
    const int32_t previous = d->history->loops.items[loop].previous;
    if (previous == KS_NO_LOOP || d->history->loops.items[previous].holder != loop ||
        ks_purled_fold(d->arrangement, previous) == 0) {
        return false;
    }
    const ks_vec3 back = ks_sub(neck_of(d, previous), neck_of(d, loop));
    return back.z * row->face > 0 && back.x * row->direction > 0;
}

/* A link of a bind-off that closes two layers goes over the top of its own. */
static void lead_link(ks_table_draft *d, int32_t loop, ks_loop_row *row) {
    const ks_vec3 neck = neck_of(d, loop);
    if ((neck.z - neck_of(d, row->holder).z) * row->face > 2 * KS_LAYER ||
        doubles_back(d, loop, row)) {
        const double stack = KS_LAYER * (row->parent_count - row->held - 1);
        ks_draft_via(d, ks_add(neck, (ks_vec3){0, 0.65, 0}), 0.17);
        ks_draft_via(d, ks_add(neck, (ks_vec3){0, 0.62, -row->face * (1.1 + stack)}), 0.17);
        row->via_count = 2;
        row->drawn_out = DRAWN_OUT_IN_CABLE;
    }
}

/* A needle that idles through short rows holds its loop for many courses, and does not stretch it.
 */
static void span_to_holder(const ks_table_draft *d, int32_t loop, ks_loop_row *row) {
    const ks_made_loop *loops = d->history->loops.items;
    const ks_vec3 span = ks_sub(neck_of(d, row->holder), neck_of(d, loop));
    const double courses = loops[row->holder].course - loops[loop].course;
    const double rise =
        ks_clamp(ks_min(courses, round(span.y / KS_LOWEST_COURSE)), 1, KS_MOST_DRAWN_OUT);
    const double laid =
        floor(KS_WALE_IN_COURSES * ks_span_in_wales(span) + (fabs(span.z) > STEEP) - 0.75);
    row->rise = (uint8_t)rise;
    row->drawn_out = (uint8_t)ks_clamp(ks_max(laid, rise - 1),
                                       row->in_cable ? DRAWN_OUT_IN_CABLE : 0, KS_MOST_DRAWN_OUT);
}

static void draft_loop(ks_table_draft *d, int32_t loop) {
    const ks_history *history = d->history;
    const ks_made_loop *own = &history->loops.items[loop];
    const ks_loop_origin *origin = &d->order->origins[loop];
    const ks_stitch_type type = ks_made_type(history, loop);
    ks_loop_row *row = &d->rows.items[loop];
    *row = (ks_loop_row){
        .number = loop,
        .previous = KS_NO_LOOP,
        .next = KS_NO_LOOP,
        .holder = own->holder,
        .first_parent = (int32_t)d->parents.count,
        .first_via = (int32_t)d->vias.count,
        .place = origin->place,
        .knitted_at = ks_made_place(history, loop, d->order->needles_a_wale),
        .stitch_length = (float)origin->stitch_length,
        .length = 1 + own->gained,
        .type = (uint8_t)type,
        .zone = (uint8_t)origin->zone,
        .entry = KS_TIED_END,
        .exit_join = KS_TIED_END,
        .head = (uint8_t)head_of(history, loop),
        .parent_count = own->held_count,
        .held = (uint8_t)place_in_stack(history, loop, ks_oldest_under(history, loop)),
        .rise = 1,
        .direction = (int8_t)ks_way_of(history, loop),
        .face = (int8_t)ks_made_face(history, type == KS_TUCK ? own->holder : loop),
        .split = own->splitter != KS_NO_LOOP,
        .wrapped = ks_is_wrapped(history, loop),
        .in_cable = d->arrangement->is_in_cable[loop] && head_of(history, loop) == KS_KNITTED};
    ks_pack(row->neck, neck_of(d, loop));
    for (int i = 0; i < own->held_count; i++) {
        const int32_t parent = parent_of(history, loop, i);
        KS_APPEND(&d->pool, d->parents, parent);
    }
    if (own->holder != KS_NO_LOOP) {
        row->layer = (int8_t)layer_in_stack(history, own->holder, loop);
    }
    if (row->head == KS_KNITTED) {
        span_to_holder(d, loop, row);
        lead_legs(d, loop, row);
    } else if (row->head == KS_PASSED_OVER) {
        lead_link(d, loop, row);
    }
}

/* Yarn only moves between loops of one yarn. */
static void rob_tuck(ks_table_draft *d, int32_t tuck) {
    const int32_t held = ks_oldest_under(d->history, tuck);
    ks_loop_row *rows = d->rows.items;
    if (ks_making_of(d->history, held)->feed == ks_making_of(d->history, tuck)->feed) {
        const float yarn = (float)KS_ROBBED_SHARE * rows[tuck].stitch_length;
        rows[tuck].robbed -= yarn;
        rows[held].robbed += yarn;
    }
}

static int move_of(const ks_table_draft *d, int32_t loop) {
    const ks_loop_row *rows = d->rows.items;
    return rows[rows[loop].holder].knitted_at.wale - rows[loop].knitted_at.wale;
}

static bool is_knitted(const ks_loop_row *row) {
    return row->type != KS_NONE && row->head == KS_KNITTED;
}

/* A move that a whole pass makes only swings the fabric, and stretches no loop. */
static void find_moves(ks_table_draft *d, int32_t first, int32_t end) {
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int32_t loop = first; loop < end; loop++) {
        if (is_knitted(&d->rows.items[loop])) {
            lowest = ks_min(lowest, move_of(d, loop));
            highest = ks_max(highest, move_of(d, loop));
        }
    }
    for (int32_t loop = first; loop < end; loop++) {
        if (is_knitted(&d->rows.items[loop])) {
            d->rows.items[loop].moved = move_of(d, loop) != (int)ks_clamp(0, lowest, highest);
        }
    }
}

void ks_draft_loops(ks_table_draft *draft) {
    const ks_history *history = draft->history;
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        if (history->loops.items[loop].fate != KS_KEPT) {
            draft->rows.items[loop].type = KS_NONE;
            continue;
        }
        draft_loop(draft, loop);
        if (draft->rows.items[loop].type == KS_TUCK) {
            rob_tuck(draft, loop);
        }
    }
    for (int32_t first = ks_first_kept(history), end; first < (int32_t)history->loops.count;
         first = end) {
        end = ks_end_of_pass(history, first);
        find_moves(draft, first, end);
    }
}
