/* What diagram.c and carrier_path.c share while a program is replayed. */
#ifndef KS_MACHINE_DIAGRAM_BUILDER_H
#define KS_MACHINE_DIAGRAM_BUILDER_H

#include "machine/diagram.h"
#include "machine/racking.h"

/* What a carrier's yarn has passed since its last loop. */
typedef struct passed {
    int32_t node, earlier; /* the latter in the same list, or -1 */
    int32_t x;
    int32_t what;   /* as bits, the beds that held loops there; or -1 - the loop of a parked yarn */
    bool by_itself; /* its own carrier moved, and not another's past it */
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

typedef struct diagram_builder {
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
} diagram_builder;

static inline float in_wales(const diagram_builder *d, int x) {
    return (float)x / (float)(KS_NEEDLE_PITCH * d->diagram->needles_a_wale);
}

static inline int x_of(const diagram_builder *d, ks_needle needle) {
    return ks_needle_x(needle, d->racking.rack);
}

static inline int32_t add_node(diagram_builder *d, float x, int32_t loop) {
    const ks_diagram_node node = {x, loop, false};
    KS_APPEND(&d->diagram->pool, d->diagram->nodes, node);
    return (int32_t)d->diagram->nodes.count - 1;
}

static inline void add_visit(diagram_builder *d, ks_visit visit) {
    KS_APPEND(&d->diagram->pool, d->diagram->visits, visit);
}

static inline const ks_stack *stack_at(const diagram_builder *d, int bed, int x) {
    static const ks_stack empty;
    const int along = x - x_of(d, (ks_needle){(int16_t)bed, 0});
    return along % KS_NEEDLE_PITCH != 0
               ? &empty
               : ks_stack_on(&d->needles,
                             (ks_needle){(int16_t)bed, (int16_t)(along / KS_NEEDLE_PITCH)});
}

static inline bool has_memory(const diagram_builder *d) {
    return d->pool.refused_bytes + d->diagram->pool.refused_bytes == 0;
}

/* Where a bind-off closes two layers, it makes two links at each needle, and they share its wale.
 */
static inline float neck_x(const diagram_builder *d, int32_t loop) {
    const ks_history *history = d->history;
    const int32_t previous = history->loops.items[loop].previous;
    const bool shares = previous != KS_NO_LOOP && history->loops.items[previous].holder == loop &&
                        ks_is_chained(history, previous) &&
                        ks_made_x(history, previous) == ks_made_x(history, loop);
    return in_wales(d, ks_made_x(history, loop)) +
           (shares ? 0.5F * (float)ks_making_of(history, loop)->direction : 0);
}

/* Notes the loops that yarn passes at `x`. `to` is the loop that it makes there, or next. */
void ks_pass_legs(diagram_builder *d, int32_t node, int x, int32_t to);

/* Each moves a carrier to the operation's needle, and notes what its yarn passes on the way. */
void ks_draw_miss(diagram_builder *d, const ks_operation *op);
void ks_bring_yarn(diagram_builder *d, int32_t loop, const ks_operation *op);

#endif
