/* Follows a carrier's yarn from one loop to the next, past held loops and other carriers. */
#include "machine/diagram_builder.h"

/* A carrier works from just beside its needle, and is parked a little further out. */
enum { WORKING = 1, PARKED = 2 };
static const float PARKED_WALES = 0.55F;

/* Yarn that passes a loop further than this from both its ends is another layer's, or else the loop
 * is drawn out by its neighbours anyway. */
enum { NEAR_COURSES = 2 };

/* A bit for the front, and one for the back. */
static int beds_holding(const diagram_builder *d, int x) {
    int beds = 0;
    for (int bed = 0; bed < KS_BEDS; bed++) {
        beds |= (stack_at(d, bed, x)->count > 0) << (bed > KS_FRONT_SLIDERS);
    }
    return beds;
}

void ks_pass_legs(diagram_builder *d, int32_t node, int x, int32_t to) {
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
static const passed *latest_of(diagram_builder *d, strand *s) {
    while (s->latest >= 0 && d->diagram->nodes.items[d->passed.items[s->latest].node].undone) {
        s->latest = d->passed.items[s->latest].earlier;
    }
    return s->latest >= 0 ? &d->passed.items[s->latest] : NULL;
}

static float stride_to(diagram_builder *d, strand *s, float x) {
    const passed *latest = latest_of(d, s);
    return x - (latest != NULL && !s->was_moved ? d->diagram->nodes.items[latest->node].x
                                                : in_wales(d, x_of(d, s->home)));
}

static void lead_yarn(diagram_builder *d, strand *s, passed there, ks_tier tier) {
    const float stride = stride_to(d, s, d->diagram->nodes.items[there.node].x);
    add_visit(d, (ks_visit){s->loop, there.node, stride, (uint8_t)tier,
                            there.by_itself ? KS_LAID_YARN : KS_PARKED_YARN});
    there.earlier = s->latest;
    s->latest = (int32_t)d->passed.count;
    s->was_moved = false;
    KS_APPEND(&d->pool, d->passed, there);
}

/* Returns the new node, or -1 if the yarn only comes back the way that it went. */
static int32_t pass(diagram_builder *d, strand *s, int x, float wales, int32_t what) {
    const passed *latest = has_memory(d) ? latest_of(d, s) : NULL;
    if (latest != NULL && latest->by_itself && latest->x == x && latest->what == what) {
        d->diagram->nodes.items[latest->node].undone = true;
        return -1;
    }
    const int32_t node = add_node(d, wales, KS_NO_LOOP);
    if (!has_memory(d)) {
        return -1;
    }
    lead_yarn(d, s, (passed){.node = node, .x = x, .what = what, .by_itself = true}, KS_BETWEEN);
    return has_memory(d) ? node : -1;
}

static int parked_x(const diagram_builder *d, const strand *s) {
    return x_of(d, s->beside) + PARKED * s->side;
}

static int rail_of(const diagram_builder *d, const strand *s) {
    return d->history->names.feeds[ks_making_of(d->history, s->loop)->feed].carriers[0];
}

static void pass_parked_yarn(diagram_builder *d, strand *s, int x) {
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
static int starting_x(const diagram_builder *d, const strand *s) {
    bool outer = false;
    for (const strand *other = d->strands; other < d->strands + d->strand_count; other++) {
        outer = outer || (other->loop > s->loop && parked_x(d, other) == parked_x(d, s));
    }
    return parked_x(d, s) + (outer ? s->side : -s->side);
}

static void move_carrier(diagram_builder *d, strand *s, int from, int to) {
    const ks_made_loop *loops = d->history->loops.items;
    const int way = to > from ? 1 : -1;
    for (int x = from + way; (to - x) * way > 0; x += 2 * way) {
        const int beds = beds_holding(d, x);
        const int32_t node = beds != 0 ? pass(d, s, x, in_wales(d, x), beds) : -1;
        if (node >= 0) {
            passed *made = &d->passed.items[s->latest];
            made->way = (int8_t)way;
            made->first_visit = d->diagram->visits.count;
            ks_pass_legs(d, node, x, loops[s->loop].next);
            made->end_visit = d->diagram->visits.count;
        }
        pass_parked_yarn(d, s, x);
    }
}

static bool is_free_of(const diagram_builder *d, const passed *there) {
    bool is_free = there->end_visit > there->first_visit;
    for (size_t i = there->first_visit; is_free && i < there->end_visit; i++) {
        is_free = d->tiers[d->diagram->visits.items[i].loop] == d->diagram->visits.items[i].tier;
    }
    return is_free;
}

/* A carrier is often moved out of the way of transfers. Its yarn is drawn back past every loop that
 * is on the same bed again, wherever that has moved to. Returns where the yarn then goes on from.
 */
static int take_up_yarn(diagram_builder *d, strand *s) {
    const passed *latest = has_memory(d) ? latest_of(d, s) : NULL;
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
void ks_draw_miss(diagram_builder *d, const ks_operation *op) {
    const ks_feed *feeds = d->history->names.feeds;
    for (strand *s = d->strands; s < d->strands + d->strand_count; s++) {
        if (shares_carrier(&feeds[op->feed], &feeds[ks_making_of(d->history, s->loop)->feed])) {
            move_carrier(d, s, starting_x(d, s), x_of(d, op->needle) + WORKING * op->direction);
            const bool away = has_memory(d) && latest_of(d, s) != NULL;
            s->beside = away ? op->needle : s->home;
            s->side = away ? op->direction : ks_way_of(d->history, s->loop);
        }
    }
}

/* Yarn from a loop that has been lifted onto the needle goes straight to the new loop's foot. */
void ks_bring_yarn(diagram_builder *d, int32_t loop, const ks_operation *op) {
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
            chained && has_memory(d)
                ? neck_x(d, loop) - d->diagram->nodes.items[d->diagram->neck[previous]].x
                : 0;
    } else {
        move_carrier(d, s, take_up_yarn(d, s), x - WORKING * ks_way_of(history, loop));
        d->diagram->stride[loop] = has_memory(d) ? stride_to(d, s, in_wales(d, x)) : 0;
    }
    *s = d->strands[--d->strand_count];
}
