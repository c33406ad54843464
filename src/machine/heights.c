/* Each loop lies above its parents and all the yarn that has passed them, and courses stay level.
 */
#include <math.h>

#include "machine/arrangement.h"
#include "machine/springs.h"

/* In courses. Later yarn lies this far above earlier yarn that has passed the same legs. */
static const float STRAND = 0.3F, TURN_ROOM = 0.6F;

/* Legs that slant need more height for each wale that they cross, and more again to change depth.
 */
static const float UPRIGHT = 0.25F, SLANT = 0.4F, CABLE_ROOM = 0.6F;

static const float SLIDING = 0.002F; /* the stiffness between two layers, against a loop's */

enum { MOST_CLEARED = 6 };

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
            ks_add_spring(springs, (ks_spring){last, visit->node, rise, KS_SLACK, rise});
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
            ks_add_spring(springs, (ks_spring){last, head, STRAND, KS_SLACK, STRAND});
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
        ks_add_spring(springs,
                      (ks_spring){last, visit->node, climbs ? 0 : (float)rise,
                                  climbs ? KS_SLACK : 1 / fmaxf(fabsf(visit->stride), 0.5F),
                                  hangs || hung ? STRAND : -INFINITY});
        last = visit->node;
        hung = hangs;
    }
}

bool ks_arrange_heights(ks_arrangement *a, ks_error *error) {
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
