/* A fabric is flat but where its diagram puts one strand in front of another. So jersey and lace
 * have no depth, a tube has two layers, and only the loops of a cable leave the plane. */
#include <math.h>

#include "machine/arrangement.h"
#include "machine/springs.h"

/* In diameters: the room between strands, and how far each kind of part reaches from its plane. */
static const float CLEARANCE = 0.8F, INTERLOCK = 0.65F, LEGS = 0.35F;

/* Against a leg's stiffness. It keeps overlapping layers from tilting the whole, like shingles. */
static const float FLATTENING = 0.02F;

/* Depths that differ by less than this are no sign of an order. */
static const float PLAIN_ORDER = 0.4F;

/* What has a depth: which value that is, and how far it reaches forwards and backwards. */
typedef struct part {
    int32_t value;
    float front, back;
} part;

static const part NOTHING = {-1, 0, 0};

/* The other heads that a loop is drawn through lie before and behind the oldest. */
static part thickened(const ks_history *history, int32_t loop, int32_t value, float reach) {
    part made = {value, reach, reach};
    const int32_t oldest = ks_oldest_under(history, loop);
    bool behind = false;
    for (int i = 0; i < history->loops.items[loop].held_count; i++) {
        const bool is_oldest = ks_held_under(history, loop)[i] == oldest;
        *(behind ? &made.back : &made.front) += is_oldest ? 0 : CLEARANCE;
        behind = behind || is_oldest;
    }
    return made;
}

static part neck_of(const ks_arrangement *a, int32_t loop) {
    const int32_t value = ks_depth_at(a->diagram->neck[loop], KS_BETWEEN);
    return ks_is_drawn_through(a->history, loop) ? thickened(a->history, loop, value, INTERLOCK)
                                                 : (part){value, LEGS, LEGS};
}

static part legs_of(const ks_arrangement *a, int32_t loop, int32_t value) {
    const int32_t holder = a->history->loops.items[loop].holder;
    return holder != KS_NO_LOOP ? thickened(a->history, holder, value, LEGS)
                                : (part){value, LEGS, LEGS};
}

/* The loop whose interlock is met there, or KS_NO_LOOP. */
static int32_t interlock_at(const ks_arrangement *a, const ks_visit *visit) {
    const int32_t holder = a->history->loops.items[visit->loop].holder;
    if (visit->role == KS_DISTANT_LEGS || visit->role == KS_OTHER_LAYER || holder == KS_NO_LOOP ||
        ks_is_chained(a->history, visit->loop)) {
        return visit->loop;
    }
    const float above = a->y[visit->node] - a->y[a->diagram->neck[visit->loop]];
    const float below = a->y[a->diagram->neck[holder]] - a->y[visit->node];
    const bool is_in_stack =
        a->diagram->nodes.items[visit->node].loop != KS_NO_LOOP &&
        a->history->loops.items[a->diagram->nodes.items[visit->node].loop].holder == holder;
    if (below < above && !is_in_stack) {
        return below < KS_INTERLOCK_HEIGHT ? holder : KS_NO_LOOP;
    }
    return above < KS_INTERLOCK_HEIGHT ? visit->loop : KS_NO_LOOP;
}

bool ks_passes_legs_alone(const ks_arrangement *a, const ks_visit *visit) {
    return visit->role == KS_LEGS && !a->is_in_cable[visit->loop] &&
           interlock_at(a, visit) == KS_NO_LOOP;
}

static part part_of(const ks_arrangement *a, const ks_visit *visit) {
    const int32_t value = ks_depth_at(visit->node, (ks_tier)visit->tier);
    if (ks_is_yarn(visit)) {
        return (part){value, 0, 0};
    }
    const int32_t interlock = interlock_at(a, visit);
    if (interlock != KS_NO_LOOP) {
        return neck_of(a, interlock);
    }
    return legs_of(a, visit->loop,
                   a->is_in_cable[visit->loop] ? ks_cable_depth(a, visit->loop) : value);
}

static void order(ks_springs *springs, part front, part back) {
    ks_add_spring(springs,
                  (ks_spring){back.value, front.value, 0, 0, back.front + CLEARANCE + front.back});
}

static void tether(ks_springs *springs, int32_t from, int32_t to, float rest, float stiffness) {
    ks_add_spring(springs, (ks_spring){from, to, rest, stiffness, -INFINITY});
}

static float sinker_depth(const ks_history *history, int32_t loop) {
    return ks_is_drawn_through(history, loop) ? -INTERLOCK * (float)ks_made_face(history, loop) : 0;
}

static void tether_yarn(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const int32_t next = a->history->loops.items[loop].next;
    const part own = neck_of(a, loop);
    const part other = neck_of(a, next);
    int32_t last = own.value;
    for (int32_t i = diagram->first_visit[loop]; i < diagram->first_visit[loop + 1]; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        if (ks_is_yarn(visit)) {
            const int32_t value = ks_depth_at(visit->node, (ks_tier)visit->tier);
            tether(springs, last, value, last == own.value ? sinker_depth(a->history, loop) : 0,
                   0.3F);
            last = value;
        }
    }
    tether(springs, last, other.value, last == own.value ? 0 : -sinker_depth(a->history, next),
           0.3F);
    const int fold = ks_purled_fold(a, loop);
    const int side = fold != 0 ? fold : ks_made_face(a->history, loop);
    if ((fold != 0 || side != ks_made_face(a->history, next)) &&
        (a->history->loops.items[loop].holder != next || ks_is_chained(a->history, loop)) &&
        fabsf(diagram->nodes.items[diagram->neck[next]].x -
              diagram->nodes.items[diagram->neck[loop]].x) < KS_INTERLOCK_WIDTH &&
        fabsf(a->y[diagram->neck[next]] - a->y[diagram->neck[loop]]) < KS_INTERLOCK_HEIGHT) {
        order(springs, side > 0 ? own : other, side > 0 ? other : own);
    }
}

static void tether_legs(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const int32_t holder = a->history->loops.items[loop].holder;
    int32_t last = neck_of(a, loop).value;
    float bulge = 0;
    for (int32_t i = diagram->first_visit[loop]; i < diagram->first_visit[loop + 1]; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        if (visit->role == KS_SPLIT_LEGS || ks_passes_legs_alone(a, visit)) {
            tether(springs, last, ks_depth_at(visit->node, (ks_tier)visit->tier), 0, 1);
            last = ks_depth_at(visit->node, (ks_tier)visit->tier);
        }
    }
    if (a->is_in_cable[loop]) {
        bulge = LEGS * (float)ks_made_face(a->history, loop);
        tether(springs, last, ks_cable_depth(a, loop), bulge, 1);
        last = ks_cable_depth(a, loop);
    }
    if (holder != KS_NO_LOOP) {
        tether(springs, last, neck_of(a, holder).value, -bulge, 1);
    }
}

/* At half gauge, the loops at the ends of a sinker overlap the one that it passes. */
static void order_ends(const ks_arrangement *a, const ks_visit *laid, const ks_visit *passed,
                       ks_springs *springs) {
    const ks_made_loop *loops = a->history->loops.items;
    const int32_t ends[] = {laid->loop, loops[laid->loop].next};
    for (int i = 0; i < 2; i++) {
        const ks_diagram_node *nodes = a->diagram->nodes.items;
        const int32_t neck = a->diagram->neck[ends[i]];
        const float apart = fabsf(nodes[neck].x - nodes[laid->node].x);
        if (apart > 0 && apart < KS_INTERLOCK_WIDTH && ends[i] != passed->loop &&
            ends[i] != loops[passed->loop].holder &&
            fabsf(a->y[neck] - a->y[laid->node]) < KS_INTERLOCK_HEIGHT) {
            const part end = neck_of(a, ends[i]);
            const part legs = part_of(a, passed);
            order(springs, passed->tier == KS_IN_FRONT ? legs : end,
                  passed->tier == KS_IN_FRONT ? end : legs);
        }
    }
}

static void order_visit(const ks_arrangement *a, const ks_visit *visit, const ks_visit *laid,
                        ks_springs *springs) {
    const int32_t made = a->diagram->nodes.items[visit->node].loop;
    const part between = made != KS_NO_LOOP ? neck_of(a, made) : laid ? part_of(a, laid) : NOTHING;
    part own = part_of(a, visit);
    if (between.value < 0) {
        return;
    }
    const int32_t holder = a->history->loops.items[visit->loop].holder;
    if (made != KS_NO_LOOP && holder != KS_NO_LOOP &&
        a->history->loops.items[made].holder == holder) { /* a tuck is part of its own stack */
        own.front = own.back = fminf(own.front, LEGS);
    }
    order(springs, visit->tier == KS_IN_FRONT ? own : between,
          visit->tier == KS_IN_FRONT ? between : own);
    if (laid != NULL && !ks_is_yarn(visit)) {
        order_ends(a, laid, visit, springs);
    }
}

/* Two layers need not lie as they did on the needles, so loops meet that no carrier has passed
 * between. They keep the order that their layers already have. */
static void order_overlap(void *context, const ks_arrangement *a, int32_t one, int32_t other) {
    const part first = neck_of(a, one);
    const part second = neck_of(a, other);
    const float apart = a->z[first.value] - a->z[second.value];
    if (fabsf(apart) > PLAIN_ORDER) {
        order(context, apart > 0 ? first : second, apart > 0 ? second : first);
    }
}

bool ks_arrange_depths(ks_arrangement *a, ks_error *error) {
    const ks_diagram *diagram = a->diagram;
    const ks_history *history = a->history;
    const ks_visit *visits = diagram->visits.items;
    ks_springs springs = {.grounding = FLATTENING};
    int32_t *laid_at = KS_NEW(&springs.pool, int32_t, diagram->nodes.count); /* from 1 */
    for (size_t i = 0; laid_at != NULL && i < diagram->visits.count; i++) {
        laid_at[visits[i].node] += visits[i].role == KS_LAID_YARN ? (int32_t)i + 1 : 0;
    }
    for (size_t i = 0; laid_at != NULL && i < diagram->visits.count; i++) {
        const int32_t laid = laid_at[visits[i].node];
        if (visits[i].tier != KS_BETWEEN) {
            order_visit(a, &visits[i], laid > 0 ? &visits[laid - 1] : NULL, &springs);
        }
    }
    for (size_t i = 0; i < diagram->cables.count; i++) {
        const ks_cable cable = diagram->cables.items[i];
        order(&springs, legs_of(a, cable.front, ks_cable_depth(a, cable.front)),
              legs_of(a, cable.back, ks_cable_depth(a, cable.back)));
    }
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        if (history->loops.items[loop].fate == KS_KEPT) {
            tether_legs(a, loop, &springs);
            if (history->loops.items[loop].next != KS_NO_LOOP) {
                tether_yarn(a, loop, &springs);
            }
        }
    }
    const int32_t depths = ks_cable_depth(a, (int32_t)history->loops.count);
    bool ok = ks_springs_ease(&springs, a->z, depths, error);
    const size_t ordered = springs.list.count;
    ok = ok && ks_find_overlaps(a, order_overlap, &springs, error) &&
         (springs.list.count == ordered || ks_springs_ease(&springs, a->z, depths, error));
    ks_pool_release(&springs.pool);
    return ok;
}
