/* What every source of a loop graph must keep to. */
#ifndef KS_TESTS_GRAPH_CHECK_H
#define KS_TESTS_GRAPH_CHECK_H

#include "graph/graph.h"

static inline bool find_loop(const ks_graph *graph, ks_loop_id id, ks_loop *loop) {
    bool exists = id.index >= 0 && id.index < ks_graph_count_at(graph, ks_place_of(id));
    *loop = exists ? ks_graph_loop(graph, id) : (ks_loop){0};
    return exists;
}

static inline bool is_joined_along_yarn(const ks_graph *graph, const ks_loop *loop) {
    ks_loop other;
    return (loop->exit == KS_TIED_END ||
            (find_loop(graph, loop->next, &other) && other.entry == loop->exit &&
             ks_same_loop(other.previous, loop->id))) &&
           (loop->entry == KS_TIED_END ||
            (find_loop(graph, loop->previous, &other) && other.exit == loop->entry &&
             ks_same_loop(other.next, loop->id)));
}

static inline bool holds_its_parents(const ks_graph *graph, const ks_loop *loop) {
    for (int i = 0; i < loop->parent_count; i++) {
        ks_loop parent;
        if (!find_loop(graph, loop->parents[i], &parent) || !ks_has_holder(&parent)) {
            return false;
        }
        /* A split lets its old loops go on to another holder, and transfers reorder a tuck's. */
        const bool is_its_stack =
            ks_forms_loop(loop->type) ? !parent.split : graph->source->lay == NULL;
        if (is_its_stack &&
            (parent.layer != i - loop->held ||
             !ks_same_loop(parent.holder, ks_forms_loop(loop->type) ? loop->id : loop->holder))) {
            return false;
        }
    }
    return loop->type != KS_TUCK || loop->parent_count > 0;
}

static inline bool is_held(const ks_graph *graph, const ks_loop *loop) {
    ks_loop holder;
    if (ks_is_loose_float(loop)) {
        return ks_same_loop(loop->holder, loop->id);
    }
    if (!find_loop(graph, loop->holder, &holder) || !ks_forms_loop(holder.type) ||
        (loop->head == KS_NO_HEAD) != (loop->type == KS_MISS)) {
        return false;
    }
    bool listed = false;
    for (int i = 0; i < holder.parent_count; i++) {
        listed = listed || ks_same_loop(holder.parents[i], loop->id);
    }
    return listed == ks_has_holder(loop) && loop->holder_face == holder.face;
}

/* Whether every join of the loops in `cells` is returned by the loop at its other end. */
static inline bool check_graph(const ks_graph *graph, ks_cell_range cells, ks_error *error) {
    for (ks_walk walk = ks_walk_over(graph, cells); ks_walk_on(&walk);) {
        ks_loop loop = ks_graph_loop(graph, walk.id);
        const char *fault = !is_joined_along_yarn(graph, &loop) ? "its yarn leads astray"
                            : !holds_its_parents(graph, &loop)  ? "it does not hold its parents"
                            : !is_held(graph, &loop)            ? "its holder does not hold it"
                                                                : NULL;
        if (fault != NULL) {
            return ks_fail(error, KS_NOT_CONVERGED,
                           "the loop graph is unsound at wale %d, course %d: %s", walk.id.wale + 1,
                           walk.id.course + 1, fault);
        }
    }
    return true;
}

#endif
