#include "machine/arrangement.h"

#include <math.h>

#include "machine/springs.h"

/* The share of its rest width to which a wale may be squeezed. */
static const float NARROWEST = 0.9F;

/* In courses. Later yarn lies this far above earlier yarn that has passed the same legs. */
static const float STRAND = 0.3F;

/* Legs that slant need more height for each wale that they cross, and more again to change depth.
 */
static const float SLANT = 0.4F, CABLE_ROOM = 0.7F;

/* Against a loop's: a turn or a carried yarn does little to place what it joins. */
static const float SLACK = 0.05F;

static void space_yarn(ks_springs *springs, int32_t from, int32_t to, float stride) {
    const float span = fabsf(stride);
    ks_add_spring(springs, (ks_spring){stride > 0 ? from : to, stride > 0 ? to : from, span,
                                       span > 0 ? 1 / fmaxf(span, 0.5F) : SLACK,
                                       span > 0 ? NARROWEST * span : -INFINITY});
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
            ks_add_spring(springs, (ks_spring){on_legs, visit->node, 0, 2, -INFINITY});
            on_legs = visit->node;
        }
    }
    if (own->holder != KS_NO_LOOP && !chained) {
        ks_add_spring(springs, (ks_spring){on_legs, diagram->neck[own->holder], 0,
                                           on_legs == diagram->neck[loop] ? 1 : 2, -INFINITY});
    }
    if (own->next != KS_NO_LOOP) {
        space_yarn(springs, on_yarn, diagram->neck[own->next], diagram->stride[own->next]);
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
    return ks_springs_ease(&springs, a->x, (int32_t)diagram->nodes.count, error);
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
        }
    }
    if (holder != KS_NO_LOOP) {
        const int32_t head = diagram->neck[holder];
        const float room = SLANT * fmaxf(fabsf(a->x[head] - a->x[foot]) - 1, 0) +
                           (a->is_in_cable[loop] ? CABLE_ROOM : 0);
        ks_add_spring(springs, (ks_spring){foot, head, 1, 1, KS_LOWEST_COURSE + room});
        if (last != foot) {
            ks_add_spring(springs, (ks_spring){last, head, STRAND, SLACK, STRAND});
        }
    }
}

static void level_yarn(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const ks_made_loop *own = &a->history->loops.items[loop];
    const bool turns = a->history->loops.items[own->next].course != own->course ||
                       ks_way_of(a->history, own->next) != ks_way_of(a->history, loop);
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
        const bool climbs = hangs || hung || (turns && last == diagram->neck[loop]);
        ks_add_spring(springs, (ks_spring){last, visit->node, 0,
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
        }
        if (own->next != KS_NO_LOOP) {
            level_yarn(a, loop, &springs);
        }
    }
    ks_springs_stack(&springs, a->y, nodes, &springs.pool);
    return ks_springs_ease(&springs, a->y, nodes, error);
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
