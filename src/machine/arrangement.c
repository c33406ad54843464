#include "machine/arrangement.h"

#include <math.h>
#include <stdlib.h>

#include "machine/springs.h"

/* The share of its rest width to which a wale may be squeezed. */
static const float NARROWEST = 0.9F;

/* In courses. Later yarn lies this far above earlier yarn that has passed the same legs. */
static const float STRAND = 0.3F, TURN_ROOM = 0.6F;

/* Legs that slant need more height for each wale that they cross, and more again to change depth.
 */
static const float UPRIGHT = 0.25F, SLANT = 0.4F, CABLE_ROOM = 0.6F;

/* Against a loop's: a turn or a carried yarn does little to place what it joins. */
static const float SLACK = 0.05F, SLIDING = 0.002F;

static const float LONGEST_LEAN = 2.5F; /* wales */

enum { MOST_LAYERS = 4, MOST_CLEARED = 6 };

static void space_yarn(ks_springs *springs, int32_t from, int32_t to, float stride) {
    const float span = fabsf(stride);
    ks_add_spring(springs, (ks_spring){stride > 0 ? from : to, stride > 0 ? to : from, span,
                                       span > 0 ? 1 / fmaxf(span, 0.5F) : SLACK,
                                       span > 0 ? NARROWEST * span : -INFINITY});
}

/* Loops that lie as they did on the needles cannot be in each other's way. But a long move, as when
 * a sleeve is brought to the body, is better shared with the fabric that hangs below. */
static void lead_legs(const ks_arrangement *a, int32_t loop, int32_t from, int32_t to,
                      ks_springs *springs) {
    const float move = a->diagram->nodes.items[to].x - a->diagram->nodes.items[from].x;
    const bool is_kept = fabsf(move) <= LONGEST_LEAN || a->is_in_cable[loop];
    ks_add_spring(springs, (ks_spring){from, to, is_kept ? move : 0, 1, -INFINITY});
}

static void join_across(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const ks_made_loop *own = &a->history->loops.items[loop];
    const bool chained = ks_is_chained(a->history, loop);
    int32_t on_legs = diagram->neck[loop];
    int32_t on_yarn = diagram->neck[loop];
    for (int32_t i = diagram->first_visit[loop]; i < diagram->first_visit[loop + 1]; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        if (ks_is_yarn(visit)) {
            space_yarn(springs, on_yarn, visit->node, visit->stride);
            on_yarn = visit->node;
        } else if (visit->role != KS_DISTANT_LEGS && !chained) {
            lead_legs(a, loop, on_legs, visit->node, springs);
            on_legs = visit->node;
        }
    }
    if (own->holder != KS_NO_LOOP && !chained) {
        lead_legs(a, loop, on_legs, diagram->neck[own->holder], springs);
    }
    if (own->next != KS_NO_LOOP) {
        /* At half gauge, loops on neighbouring needles of a bed still take a wale each. */
        const float stride = diagram->stride[own->next];
        const bool abreast =
            on_yarn == diagram->neck[loop] && stride != 0 &&
            ks_made_face(a->history, loop) == ks_made_face(a->history, own->next) &&
            ks_way_of(a->history, loop) == ks_way_of(a->history, own->next);
        space_yarn(springs, on_yarn, diagram->neck[own->next],
                   abreast ? copysignf(fmaxf(fabsf(stride), 1), stride) : stride);
    }
}

/* The first and last loops of a pass, from left to right. */
typedef struct pass {
    int32_t course, ends[2];
    int x[2];
} pass;

static int compare_passes(const void *first, const void *second) {
    const pass *a = first;
    const pass *b = second;
    return a->course != b->course ? a->course - b->course
           : a->x[0] != b->x[0]   ? a->x[0] - b->x[0]
                                  : a->ends[0] - b->ends[0];
}

static pass pass_between(const ks_history *history, int32_t first, int32_t end) {
    int32_t last = end - 1;
    while (history->loops.items[last].fate != KS_KEPT) {
        last--;
    }
    const bool rightwards = ks_made_x(history, first) <= ks_made_x(history, last);
    pass made = {history->loops.items[first].course,
                 .ends = {rightwards ? first : last, rightwards ? last : first}};
    made.x[0] = ks_made_x(history, made.ends[0]);
    made.x[1] = ks_made_x(history, made.ends[1]);
    return made;
}

/* Pieces that lie side by side in a course stay so, even if they are knitted one after the other.
 */
static void part_passes(const ks_arrangement *a, ks_springs *springs) {
    const ks_history *history = a->history;
    KS_LIST(pass) passes = {0};
    for (int32_t first = ks_first_kept(history), end; first < (int32_t)history->loops.count;
         first = end) {
        end = ks_end_of_pass(history, first);
        const pass made = pass_between(history, first, end);
        KS_APPEND(&springs->pool, passes, made);
    }
    if (passes.count > 0) {
        qsort(passes.items, passes.count, sizeof(pass), compare_passes);
    }
    const float wale = (float)(KS_NEEDLE_PITCH * a->diagram->needles_a_wale);
    for (size_t right = 1; right < passes.count; right++) {
        const pass *b = &passes.items[right];
        for (size_t back = 1; back <= right && back <= MOST_LAYERS; back++) {
            const float gap = (float)(b->x[0] - b[-back].x[1]) / wale;
            if (b[-back].course == b->course && gap >= 1) {
                ks_add_spring(springs, (ks_spring){a->diagram->neck[b[-back].ends[1]],
                                                   a->diagram->neck[b->ends[0]], 0, 0,
                                                   NARROWEST * fminf(gap, 3)});
            }
        }
    }
}

static bool arrange_across(ks_arrangement *a, ks_error *error) {
    const ks_diagram *diagram = a->diagram;
    ks_springs springs = {0};
    for (size_t node = 0; node < diagram->nodes.count; node++) {
        a->x[node] = diagram->nodes.items[node].x;
    }
    for (int32_t loop = 0; loop < (int32_t)a->history->loops.count; loop++) {
        if (a->history->loops.items[loop].fate == KS_KEPT) {
            join_across(a, loop, &springs);
        }
    }
    for (size_t i = 0; i < diagram->spacers.count; i++) {
        const ks_spacer *spacer = &diagram->spacers.items[i];
        if (!diagram->nodes.items[spacer->left].undone &&
            !diagram->nodes.items[spacer->right].undone) {
            ks_add_spring(&springs, (ks_spring){spacer->left, spacer->right, spacer->gap, SLACK,
                                                NARROWEST * fminf(spacer->gap, 2)});
        }
    }
    part_passes(a, &springs);
    const bool ok = ks_springs_ease(&springs, a->x, (int32_t)diagram->nodes.count, error);
    ks_pool_release(&springs.pool);
    return ok;
}

/* Leaning legs pass over the course that they leave, and under the one that they join. `far` is the
 * node at their other end from `loop`'s neck. */
static void clear_course(const ks_arrangement *a, int32_t loop, int32_t far, float room,
                         ks_springs *springs) {
    const ks_made_loop *loops = a->history->loops.items;
    const int32_t own = a->diagram->neck[loop];
    const float lean = a->x[far] - a->x[own];
    const bool onwards = lean * (float)ks_way_of(a->history, loop) > 0;
    int32_t other = loop;
    for (int step = 0; fabsf(lean) > 0.5F && step < MOST_CLEARED; step++) {
        other = onwards ? loops[other].next : loops[other].previous;
        if (other == KS_NO_LOOP || loops[other].course != loops[loop].course) {
            return;
        }
        const int32_t neck = a->diagram->neck[other];
        const float gone = (a->x[neck] - a->x[own]) / lean;
        if (gone <= 0 || (gone - 1) * fabsf(lean) > 0.5F || (neck < far) != (own < far)) {
            return;
        }
        ks_add_spring(springs, (ks_spring){neck < far ? neck : far, neck < far ? far : neck, 0, 0,
                                           KS_LOWEST_COURSE + room});
    }
}

static void stack_legs(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const int32_t holder = a->history->loops.items[loop].holder;
    const int32_t neck = diagram->neck[loop];
    int32_t last = neck;
    int32_t foot = neck;
    for (int32_t i = diagram->first_visit[loop]; i < diagram->first_visit[loop + 1]; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        if (visit->role == KS_LEGS || visit->role == KS_SPLIT_LEGS) {
            const float rise = visit->role == KS_LEGS ? STRAND : KS_LOWEST_COURSE;
            ks_add_spring(springs, (ks_spring){last, visit->node, rise, SLACK, rise});
            last = visit->node;
            foot = visit->role == KS_SPLIT_LEGS ? last : foot;
        } else if (visit->role == KS_OTHER_LAYER) {
            ks_add_spring(springs, (ks_spring){neck, visit->node, 0.5F, SLIDING, -INFINITY});
        }
    }
    if (holder != KS_NO_LOOP) {
        const int32_t head = diagram->neck[holder];
        const float room = SLANT * fmaxf(fabsf(a->x[head] - a->x[foot]) - UPRIGHT, 0) +
                           (a->is_in_cable[loop] ? CABLE_ROOM : 0);
        ks_add_spring(springs, (ks_spring){foot, head, 1, 1, KS_LOWEST_COURSE + room});
        clear_course(a, loop, head, room, springs);
        clear_course(a, holder, foot, room, springs);
        if (last != foot) {
            ks_add_spring(springs, (ks_spring){last, head, STRAND, SLACK, STRAND});
        }
    }
}

/* The loop beside another in its pass, towards higher wales if `side` is +1; or KS_NO_LOOP. */
static int32_t beside(const ks_history *history, int32_t loop, int side) {
    if (loop == KS_NO_LOOP) {
        return KS_NO_LOOP;
    }
    const ks_made_loop *loops = history->loops.items;
    const int way = ks_way_of(history, loop);
    const int32_t other = side == way ? loops[loop].next : loops[loop].previous;
    return other != KS_NO_LOOP && loops[other].course == loops[loop].course &&
                   ks_way_of(history, other) == way
               ? other
               : KS_NO_LOOP;
}

/* The yarn turns outside the end of a short row, between the longer courses below and above it. */
static void clear_ends(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_history *history = a->history;
    const int32_t *necks = a->diagram->neck;
    for (int side = -1; side <= 1; side += 2) {
        if (beside(history, loop, side) != KS_NO_LOOP) {
            continue;
        }
        const int32_t above = beside(history, history->loops.items[loop].holder, side);
        const int32_t below = beside(history, ks_oldest_under(history, loop), side);
        if (above > loop) {
            ks_add_spring(springs, (ks_spring){necks[loop], necks[above], 0, 0, TURN_ROOM});
        }
        if (below != KS_NO_LOOP && below < loop) {
            ks_add_spring(springs, (ks_spring){necks[below], necks[loop], 0, 0, TURN_ROOM});
        }
    }
}

static void level_yarn(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const ks_made_loop *own = &a->history->loops.items[loop];
    const int courses = a->history->loops.items[own->next].course - own->course;
    int32_t last = diagram->neck[loop];
    bool hung = false;
    for (int32_t i = diagram->first_visit[loop]; i <= diagram->first_visit[loop + 1]; i++) {
        const ks_visit end = {loop, diagram->neck[own->next], diagram->stride[own->next],
                              KS_BETWEEN, KS_LAID_YARN};
        const ks_visit *visit =
            i < diagram->first_visit[loop + 1] ? &diagram->visits.items[i] : &end;
        if (!ks_is_yarn(visit)) {
            continue;
        }
        const bool hangs = visit->role == KS_PARKED_YARN;
        const int rise = last == diagram->neck[loop] ? courses : 0;
        const bool climbs = hangs || hung || rise > 1 || rise < 0;
        ks_add_spring(springs, (ks_spring){last, visit->node, climbs ? 0 : (float)rise,
                                           climbs ? SLACK : 1 / fmaxf(fabsf(visit->stride), 0.5F),
                                           hangs || hung ? STRAND : -INFINITY});
        last = visit->node;
        hung = hangs;
    }
}

static bool arrange_up(ks_arrangement *a, ks_error *error) {
    const ks_history *history = a->history;
    const int32_t nodes = (int32_t)a->diagram->nodes.count;
    ks_springs springs = {0};
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        const ks_made_loop *own = &history->loops.items[loop];
        if (own->fate != KS_KEPT) {
            continue;
        }
        a->y[a->diagram->neck[loop]] = own->held_count == 0 ? (float)own->course : 0;
        if (!ks_is_chained(history, loop)) {
            stack_legs(a, loop, &springs);
            clear_ends(a, loop, &springs);
        }
        if (own->next != KS_NO_LOOP) {
            level_yarn(a, loop, &springs);
        }
    }
    ks_springs_stack(&springs, a->y, nodes, true, &springs.pool);
    bool ok = ks_springs_ease(&springs, a->y, nodes, error);
    ks_springs_stack(&springs, a->y, nodes, false, &springs.pool);
    ks_springs_smooth(&springs, a->y, nodes, &springs.pool);
    ok = ok && ks_pool_check(&springs.pool, error);
    ks_pool_release(&springs.pool);
    return ok;
}

bool ks_arrange(ks_arrangement *a, const ks_history *history, const ks_diagram *diagram,
                ks_error *error) {
    const size_t nodes = diagram->nodes.count;
    *a = (ks_arrangement){.history = history, .diagram = diagram};
    if (KS_TIERS * nodes + history->loops.count > INT32_MAX / 2) {
        return ks_fail(error, KS_BAD_INPUT, "%s has too many floats to lay out. Split the program",
                       history->file);
    }
    a->x = KS_NEW(&a->pool, float, nodes);
    a->y = KS_NEW(&a->pool, float, nodes);
    a->z = KS_NEW(&a->pool, float, KS_TIERS *nodes + history->loops.count);
    a->is_in_cable = KS_NEW(&a->pool, bool, history->loops.count);
    if (!ks_pool_check(&a->pool, error)) {
        return false;
    }
    for (size_t i = 0; i < diagram->cables.count; i++) {
        a->is_in_cable[diagram->cables.items[i].front] = true;
        a->is_in_cable[diagram->cables.items[i].back] = true;
    }
    return arrange_across(a, error) && arrange_up(a, error) && ks_arrange_depths(a, error);
}
