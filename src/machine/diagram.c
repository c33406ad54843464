/* Replays the program with only the loops that are kept, and notes what each carrier passes. */
#include "machine/diagram.h"

#include "machine/diagram_builder.h"

/* Needles beyond the end of a pass in which a loop is still its neighbour. */
enum { NEIGHBOURHOOD = 40 };

static void hang(diagram_builder *d, ks_needle needle, ks_stack stack) {
    (void)ks_add_stack(&d->needles, needle, stack);
    for (int i = 0; i < stack.count; i++) {
        d->tiers[stack.loops[i]] = ks_is_front(needle) ? KS_IN_FRONT : KS_BEHIND;
    }
}

static ks_stack release(diagram_builder *d, ks_needle needle) {
    const ks_stack stack = ks_take_stack(&d->needles, needle);
    for (int i = 0; i < stack.count; i++) {
        d->tiers[stack.loops[i]] = KS_BETWEEN;
    }
    return stack;
}

static bool is_same_needle(ks_needle a, ks_needle b) {
    return a.bed == b.bed && a.number == b.number;
}

static void transfer(diagram_builder *d, const ks_operation *op, ks_stack stack) {
    hang(d, op->target, stack);
    for (strand *s = d->strands; s < d->strands + d->strand_count && stack.count > 0; s++) {
        if (is_same_needle(s->beside, op->needle) && is_same_needle(s->home, op->needle)) {
            s->beside = op->target;
            s->was_moved = true;
        }
        s->home = is_same_needle(s->home, op->needle) ? op->target : s->home;
    }
}

/* At the end of a pass no yarn keeps a loop from the next piece of fabric. */
static void keep_apart(diagram_builder *d, int32_t node, int x, int side) {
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

static void draw_loop(diagram_builder *d, int32_t loop, const ks_operation *op,
                      ks_stack *released) {
    const ks_history *history = d->history;
    const ks_made_loop *own = &history->loops.items[loop];
    const int x = x_of(d, op->needle);
    const int way = ks_way_of(history, loop);
    if (own->previous != KS_NO_LOOP) {
        ks_bring_yarn(d, loop, op);
    }
    *released = op->action == KS_DO_TUCK ? (ks_stack){0} : release(d, op->needle);
    const int32_t neck = add_node(d, neck_x(d, loop), loop);
    d->diagram->neck[loop] = d->latest_node[loop] = neck;
    ks_pass_legs(d, neck, x, loop);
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

static void split(diagram_builder *d, int32_t loop, const ks_operation *op, ks_stack stack) {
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

static void replay(diagram_builder *d) {
    const ks_history *history = d->history;
    int32_t loop = 0;
    for (size_t i = 0; i < history->operations.count && has_memory(d); i++) {
        const ks_operation *op = &history->operations.items[i];
        ks_rack_to(&d->racking, &d->needles, op->rack);
        ks_stack released = {0};
        if (op->action <= KS_DO_SPLIT && history->loops.items[loop].fate == KS_KEPT) {
            draw_loop(d, loop, op, &released);
        } else if (op->action == KS_DO_MISS) {
            ks_draw_miss(d, op);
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
static void order_stacks(diagram_builder *d) {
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
            if (!ks_is_chained(history, pair.front) && !ks_is_chained(history, pair.back)) {
                KS_APPEND(&d->diagram->pool, d->diagram->cables, pair);
            }
        }
    }
}

static void sort_visits(diagram_builder *d) {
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
    diagram_builder d = {.diagram = diagram, .history = history};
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
