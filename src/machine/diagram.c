/* Replays the program with only the loops that are kept, and notes what each carrier passes. */
#include "machine/diagram.h"

#include <stdlib.h>

#include "machine/racking.h"

/* A carrier works from just beside its needle, and is parked a little further out. */
enum { WORKING = 1, PARKED = 2 };
static const float PARKED_WALES = 0.55F;

/* Needles beyond the end of a pass in which a loop is still its neighbour. */
enum { NEIGHBOURHOOD = 40 };

/* Yarn that passes a loop further than this from both its ends is another layer's, or else the loop
 * is drawn out by its neighbours anyway. */
enum { NEAR_COURSES = 2 };

/* What a carrier's yarn has passed since its last loop. */
typedef struct passed {
    int32_t node, earlier; /* the latter in the same list, or -1 */
    int32_t x, what;       /* the beds that held loops there; or minus 1 less another yarn's loop */
    bool by_itself;
    int8_t way;
    size_t first_visit, end_visit; /* of the legs there, until the visits are sorted */
} passed;

/* A yarn between two of its loops. */
typedef struct strand {
    int32_t loop, latest;   /* the latter among what has been passed, or -1 */
    ks_needle home, beside; /* the needle that holds the loop, and the one that it last passed */
    int side;
    bool was_moved;
} strand;

typedef struct draughtsman {
    ks_diagram *diagram;
    const ks_history *history;
    ks_needles needles;
    ks_racking racking;
    strand strands[KS_MAX_CARRIERS];
    int strand_count;
    KS_LIST(passed) passed;
    int32_t *latest_node; /* of each loop's legs */
    uint8_t *tiers;       /* of each loop while a needle holds it, and then KS_BETWEEN */
    ks_pool pool;
} draughtsman;

static float in_wales(const draughtsman *d, int x) {
    return (float)x / (float)(KS_NEEDLE_PITCH * d->diagram->needles_a_wale);
}

static int x_of(const draughtsman *d, ks_needle needle) {
    return ks_needle_x(needle, d->racking.rack);
}

static void hang(draughtsman *d, ks_needle needle, ks_stack stack) {
    (void)ks_add_stack(&d->needles, needle, stack);
    for (int i = 0; i < stack.count; i++) {
        d->tiers[stack.loops[i]] = ks_is_front(needle) ? KS_IN_FRONT : KS_BEHIND;
    }
}

static ks_stack release(draughtsman *d, ks_needle needle) {
    const ks_stack stack = ks_take_stack(&d->needles, needle);
    for (int i = 0; i < stack.count; i++) {
        d->tiers[stack.loops[i]] = KS_BETWEEN;
    }
    return stack;
}

static int32_t add_node(draughtsman *d, float x, int32_t loop) {
    const ks_diagram_node node = {x, loop, false};
    KS_APPEND(&d->diagram->pool, d->diagram->nodes, node);
    return (int32_t)d->diagram->nodes.count - 1;
}

static void add_visit(draughtsman *d, ks_visit visit) {
    KS_APPEND(&d->diagram->pool, d->diagram->visits, visit);
}

static const ks_stack *stack_at(const draughtsman *d, int bed, int x) {
    static const ks_stack empty;
    const int along = x - x_of(d, (ks_needle){(int16_t)bed, 0});
    return along % KS_NEEDLE_PITCH != 0
               ? &empty
               : ks_stack_on(&d->needles,
                             (ks_needle){(int16_t)bed, (int16_t)(along / KS_NEEDLE_PITCH)});
}

/* A bit for the front, and one for the back. */
static int beds_holding(const draughtsman *d, int x) {
    int beds = 0;
    for (int bed = 0; bed < KS_BEDS; bed++) {
        beds |= (stack_at(d, bed, x)->count > 0) << (bed > KS_FRONT_SLIDERS);
    }
    return beds;
}

/* `to` is the loop that the yarn makes there, or next. */
static void pass_legs(draughtsman *d, int32_t node, int x, int32_t to) {
    const ks_made_loop *loops = d->history->loops.items;
    const int course = loops[to].course;
    for (int bed = 0; bed < KS_BEDS; bed++) {
        const ks_stack *stack = stack_at(d, bed, x);
        for (int i = 0; i < stack->count; i++) {
            const ks_made_loop *held = &loops[stack->loops[i]];
            const int top = held->holder != KS_NO_LOOP ? loops[held->holder].course : held->course;
            const bool near =
                course >= held->course - 1 && course <= top + 1 &&
                (course <= held->course + NEAR_COURSES || course >= top - NEAR_COURSES);
            const bool apart =
                ks_lie_in_two_layers(d->history, d->diagram->needles_a_wale, to, stack->loops[i]);
            const ks_role role = !near ? KS_DISTANT_LEGS : apart ? KS_OTHER_LAYER : KS_LEGS;
            add_visit(d, (ks_visit){stack->loops[i], node, 0,
                                    bed <= KS_FRONT_SLIDERS ? KS_IN_FRONT : KS_BEHIND, role});
            d->latest_node[stack->loops[i]] =
                role == KS_LEGS ? node : d->latest_node[stack->loops[i]];
        }
    }
}

/* NULL if the yarn has passed nothing. */
static const passed *latest_of(draughtsman *d, strand *s) {
    while (s->latest >= 0 && d->diagram->nodes.items[d->passed.items[s->latest].node].undone) {
        s->latest = d->passed.items[s->latest].earlier;
    }
    return s->latest >= 0 ? &d->passed.items[s->latest] : NULL;
}

static float stride_to(draughtsman *d, strand *s, float x) {
    const passed *latest = latest_of(d, s);
    return x - (latest != NULL && !s->was_moved ? d->diagram->nodes.items[latest->node].x
                                                : in_wales(d, x_of(d, s->home)));
}

static void lead_yarn(draughtsman *d, strand *s, passed there, ks_tier tier) {
    const float stride = stride_to(d, s, d->diagram->nodes.items[there.node].x);
    add_visit(d, (ks_visit){s->loop, there.node, stride, (uint8_t)tier,
                            there.by_itself ? KS_LAID_YARN : KS_PARKED_YARN});
    there.earlier = s->latest;
    s->latest = (int32_t)d->passed.count;
    s->was_moved = false;
    KS_APPEND(&d->pool, d->passed, there);
}

static bool is_sound(const draughtsman *d) {
    return d->pool.refused_bytes + d->diagram->pool.refused_bytes == 0;
}

/* Returns the new node, or -1 if the yarn only comes back the way that it went. */
static int32_t pass(draughtsman *d, strand *s, int x, float wales, int32_t what) {
    const passed *latest = is_sound(d) ? latest_of(d, s) : NULL;
    if (latest != NULL && latest->by_itself && latest->x == x && latest->what == what) {
        d->diagram->nodes.items[latest->node].undone = true;
        return -1;
    }
    const int32_t node = add_node(d, wales, KS_NO_LOOP);
    if (!is_sound(d)) {
        return -1;
    }
    lead_yarn(d, s, (passed){.node = node, .x = x, .what = what, .by_itself = true}, KS_BETWEEN);
    return is_sound(d) ? node : -1;
}

static int parked_x(const draughtsman *d, const strand *s) {
    return x_of(d, s->beside) + PARKED * s->side;
}

static int rail_of(const draughtsman *d, const strand *s) {
    return d->history->names.feeds[ks_making_of(d->history, s->loop)->feed].carriers[0];
}

static void pass_parked_yarn(draughtsman *d, strand *s, int x) {
    for (strand *other = d->strands; other < d->strands + d->strand_count; other++) {
        if (other == s || parked_x(d, other) != x) {
            continue;
        }
        const float wales = in_wales(d, x_of(d, other->beside)) + PARKED_WALES * (float)other->side;
        const int32_t node = pass(d, s, x, wales, -1 - other->loop);
        if (node >= 0) {
            lead_yarn(d, other, (passed){.node = node, .x = x},
                      rail_of(d, other) < rail_of(d, s) ? KS_IN_FRONT : KS_BEHIND);
        }
    }
}

/* Of two carriers that are parked at one place, the first to come is further out. */
static int starting_x(const draughtsman *d, const strand *s) {
    bool outer = false;
    for (const strand *other = d->strands; other < d->strands + d->strand_count; other++) {
        outer = outer || (other->loop > s->loop && parked_x(d, other) == parked_x(d, s));
    }
    return parked_x(d, s) + (outer ? s->side : -s->side);
}

static void move_carrier(draughtsman *d, strand *s, int from, int to) {
    const ks_made_loop *loops = d->history->loops.items;
    const int way = to > from ? 1 : -1;
    for (int x = from + way; (to - x) * way > 0; x += 2 * way) {
        const int beds = beds_holding(d, x);
        const int32_t node = beds != 0 ? pass(d, s, x, in_wales(d, x), beds) : -1;
        if (node >= 0) {
            passed *made = &d->passed.items[s->latest];
            made->way = (int8_t)way;
            made->first_visit = d->diagram->visits.count;
            pass_legs(d, node, x, loops[s->loop].next);
            made->end_visit = d->diagram->visits.count;
        }
        pass_parked_yarn(d, s, x);
    }
}

static bool is_free_of(const draughtsman *d, const passed *there) {
    bool is_free = there->end_visit > there->first_visit;
    for (size_t i = there->first_visit; is_free && i < there->end_visit; i++) {
        is_free = d->tiers[d->diagram->visits.items[i].loop] == d->diagram->visits.items[i].tier;
    }
    return is_free;
}

/* A carrier is often moved out of the way of transfers. Its yarn is drawn back past every loop that
 * is on the same bed again, wherever that has moved to. Returns where the yarn then goes on from.
 */
static int take_up_yarn(draughtsman *d, strand *s) {
    const passed *latest = is_sound(d) ? latest_of(d, s) : NULL;
    if (latest == NULL || !is_free_of(d, latest)) {
        return starting_x(d, s);
    }
    for (; latest != NULL && is_free_of(d, latest); latest = latest_of(d, s)) {
        d->diagram->nodes.items[latest->node].undone = true;
    }
    if (latest != NULL) {
        return latest->x + (latest->way != 0 ? latest->way : s->side);
    }
    s->beside = s->home;
    s->side = ks_way_of(d->history, s->loop);
    return starting_x(d, s);
}

static bool shares_carrier(const ks_feed *a, const ks_feed *b) {
    bool shared = false;
    for (int i = 0; i < a->count; i++) {
        shared = shared || memchr(b->carriers, a->carriers[i], (size_t)b->count) != NULL;
    }
    return shared;
}

/* A carrier that has passed nothing might as well have stayed beside its loop. */
static void miss(draughtsman *d, const ks_operation *op) {
    const ks_feed *feeds = d->history->names.feeds;
    for (strand *s = d->strands; s < d->strands + d->strand_count; s++) {
        if (shares_carrier(&feeds[op->feed], &feeds[ks_making_of(d->history, s->loop)->feed])) {
            move_carrier(d, s, starting_x(d, s), x_of(d, op->needle) + WORKING * op->direction);
            const bool away = is_sound(d) && latest_of(d, s) != NULL;
            s->beside = away ? op->needle : s->home;
            s->side = away ? op->direction : ks_way_of(d->history, s->loop);
        }
    }
}

static bool is_same_needle(ks_needle a, ks_needle b) {
    return a.bed == b.bed && a.number == b.number;
}

static void transfer(draughtsman *d, const ks_operation *op, ks_stack stack) {
    hang(d, op->target, stack);
    for (strand *s = d->strands; s < d->strands + d->strand_count && stack.count > 0; s++) {
        if (is_same_needle(s->beside, op->needle) && is_same_needle(s->home, op->needle)) {
            s->beside = op->target;
            s->was_moved = true;
        }
        s->home = is_same_needle(s->home, op->needle) ? op->target : s->home;
    }
}

/* Where a bind-off closes two layers, it makes two links at each needle, and they share its wale.
 */
static float neck_x(const draughtsman *d, int32_t loop) {
    const ks_history *history = d->history;
    const int32_t previous = history->loops.items[loop].previous;
    const bool shares = previous != KS_NO_LOOP && history->loops.items[previous].holder == loop &&
                        ks_is_chained(history, previous) &&
                        ks_made_x(history, previous) == ks_made_x(history, loop);
    return in_wales(d, ks_made_x(history, loop)) +
           (shares ? 0.5F * (float)ks_making_of(history, loop)->direction : 0);
}

/* Yarn from a loop that has been lifted onto the needle goes straight to the new loop's foot. */
static void bring_yarn(draughtsman *d, int32_t loop, const ks_operation *op) {
    const ks_history *history = d->history;
    const int32_t previous = history->loops.items[loop].previous;
    strand *s = d->strands;
    while (s->loop != previous) {
        s++;
    }
    const int x = x_of(d, op->needle);
    const bool chained = ks_is_chained(history, previous);
    if (history->loops.items[previous].holder == loop &&
        (chained || ks_made_x(history, previous) != x)) {
        for (const passed *p; (p = latest_of(d, s)) != NULL && p->by_itself;) {
            d->diagram->nodes.items[p->node].undone = true;
        }
        d->diagram->stride[loop] =
            chained && is_sound(d)
                ? neck_x(d, loop) - d->diagram->nodes.items[d->diagram->neck[previous]].x
                : 0;
    } else {
        move_carrier(d, s, take_up_yarn(d, s), x - WORKING * ks_way_of(history, loop));
        d->diagram->stride[loop] = is_sound(d) ? stride_to(d, s, in_wales(d, x)) : 0;
    }
    *s = d->strands[--d->strand_count];
}

/* At the end of a pass no yarn keeps a loop from the next piece of fabric. */
static void keep_apart(draughtsman *d, int32_t node, int x, int side) {
    for (int gap = KS_NEEDLE_PITCH / 2; gap < NEIGHBOURHOOD * KS_NEEDLE_PITCH;
         gap += KS_NEEDLE_PITCH / 2) {
        for (int bed = 0; bed < KS_BEDS; bed++) {
            const ks_stack *stack = stack_at(d, bed, x + side * gap);
            if (stack->count > 0) {
                const int32_t other = d->latest_node[stack->loops[0]];
                const ks_spacer spacer = {side < 0 ? other : node, side < 0 ? node : other,
                                          in_wales(d, gap)};
                KS_APPEND(&d->diagram->pool, d->diagram->spacers, spacer);
                return;
            }
        }
    }
}

static void draw_loop(draughtsman *d, int32_t loop, const ks_operation *op, ks_stack *released) {
    const ks_history *history = d->history;
    const ks_made_loop *own = &history->loops.items[loop];
    const int x = x_of(d, op->needle);
    const int way = ks_way_of(history, loop);
    if (own->previous != KS_NO_LOOP) {
        bring_yarn(d, loop, op);
    }
    *released = op->action == KS_DO_TUCK ? (ks_stack){0} : release(d, op->needle);
    const int32_t neck = add_node(d, neck_x(d, loop), loop);
    d->diagram->neck[loop] = d->latest_node[loop] = neck;
    pass_legs(d, neck, x, loop);
    if (own->previous == KS_NO_LOOP || ks_way_of(history, own->previous) != way) {
        keep_apart(d, neck, x, -way);
    }
    if (own->next == KS_NO_LOOP || ks_way_of(history, own->next) != way) {
        keep_apart(d, neck, x, way);
    }
    hang(d, op->needle, (ks_stack){1, {loop}});
    if (own->next != KS_NO_LOOP) {
        d->strands[d->strand_count++] = (strand){loop, -1, op->needle, op->needle, way, false};
    }
}

static void split(draughtsman *d, int32_t loop, const ks_operation *op, ks_stack stack) {
    ks_stack moved = {0};
    for (int i = 0; i < stack.count; i++) {
        const int32_t held = stack.loops[i];
        if (d->history->loops.items[held].holder == loop) {
            continue; /* it is dropped later, and stays round the new loop */
        }
        moved.loops[moved.count++] = held;
        if (d->history->loops.items[loop].fate == KS_KEPT) {
            add_visit(d, (ks_visit){held, d->diagram->neck[loop], 0, KS_BETWEEN, KS_SPLIT_LEGS});
            const ks_cable cable =
                ks_is_front(op->needle) ? (ks_cable){loop, held} : (ks_cable){held, loop};
            KS_APPEND(&d->diagram->pool, d->diagram->cables, cable);
        }
    }
    hang(d, op->target, moved);
}

static void replay(draughtsman *d) {
    const ks_history *history = d->history;
    int32_t loop = 0;
    for (size_t i = 0; i < history->operations.count && is_sound(d); i++) {
        const ks_operation *op = &history->operations.items[i];
        ks_rack_to(&d->racking, &d->needles, op->rack);
        ks_stack released = {0};
        if (op->action <= KS_DO_SPLIT && history->loops.items[loop].fate == KS_KEPT) {
            draw_loop(d, loop, op, &released);
        } else if (op->action == KS_DO_MISS) {
            miss(d, op);
        } else if (op->action != KS_DO_TUCK && op->action != KS_DO_CUT) {
            released = release(d, op->needle);
        }
        if (op->action == KS_DO_SPLIT) {
            split(d, loop, op, released);
        } else if (op->action == KS_DO_TRANSFER) {
            transfer(d, op, released);
        }
        loop += op->action <= KS_DO_SPLIT;
    }
}

/* Legs that have a depth of their own must keep their order in the stack that they join. */
static void order_stacks(draughtsman *d) {
    const ks_history *history = d->history;
    bool *crosses = KS_NEW(&d->pool, bool, history->loops.count);
    for (size_t i = 0; crosses != NULL && i < d->diagram->cables.count; i++) {
        crosses[d->diagram->cables.items[i].front] = crosses[d->diagram->cables.items[i].back] =
            true;
    }
    for (int32_t loop = 0; crosses != NULL && loop < (int32_t)history->loops.count; loop++) {
        const int32_t *held = ks_held_under(history, loop);
        const int count =
            history->loops.items[loop].fate == KS_KEPT ? history->loops.items[loop].held_count : 0;
        bool any = false;
        for (int i = 0; i < count; i++) {
            any = any || (crosses[held[i]] && history->loops.items[held[i]].holder == loop);
        }
        for (int i = 1; any && i < count; i++) {
            const ks_cable pair = {held[i - 1], held[i]};
            KS_APPEND(&d->diagram->pool, d->diagram->cables, pair);
        }
    }
}

static void sort_visits(draughtsman *d) {
    ks_diagram *diagram = d->diagram;
    const ks_visit *visits = diagram->visits.items;
    int32_t *ends = diagram->first_visit + 1;
    for (size_t i = 0; i < diagram->visits.count; i++) {
        ends[visits[i].loop + 1] += !diagram->nodes.items[visits[i].node].undone;
    }
    for (size_t loop = 0; loop < d->history->loops.count; loop++) {
        ends[loop + 1] += ends[loop];
    }
    const size_t count = (size_t)ends[d->history->loops.count];
    ks_visit *sorted = KS_NEW(&diagram->pool, ks_visit, count);
    for (size_t i = 0; sorted != NULL && i < diagram->visits.count; i++) {
        if (!diagram->nodes.items[visits[i].node].undone) {
            sorted[ends[visits[i].loop]++] = visits[i];
        }
    }
    diagram->visits.items = sorted;
    diagram->visits.count = diagram->visits.capacity = count;
}

bool ks_diagram_draw(ks_diagram *diagram, const ks_history *history, int needles_a_wale,
                     ks_error *error) {
    const size_t count = history->loops.count;
    *diagram = (ks_diagram){.needles_a_wale = needles_a_wale};
    diagram->first_visit = KS_NEW(&diagram->pool, int32_t, count + 2);
    diagram->neck = KS_NEW(&diagram->pool, int32_t, count);
    diagram->stride = KS_NEW(&diagram->pool, float, count);
    draughtsman d = {.diagram = diagram, .history = history};
    d.latest_node = KS_NEW(&d.pool, int32_t, count);
    d.tiers = KS_NEW(&d.pool, uint8_t, count);
    bool ok = ks_pool_check(&diagram->pool, error) && ks_needles_create(&d.needles, &d.pool, error);
    if (ok) {
        replay(&d);
        ks_list_cables(&d.racking, history, diagram);
        order_stacks(&d);
        sort_visits(&d);
    }
    ok = ok && ks_pool_check(&d.pool, error) && ks_pool_check(&d.racking.pool, error) &&
         ks_pool_check(&diagram->pool, error);
    ks_pool_release(&d.racking.pool);
    ks_pool_release(&d.pool);
    return ok;
}
