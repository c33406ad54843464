#include "parallel/block_graph.h"

#include <stdint.h>

/* Below this excess over the mean, a ragged border costs more than better balance gains. */
static const double GOOD_BALANCE = 1.003;

/* A stray block stretches its rank's box over other ranks, which all then ask it for neighbours. In
 * a large team that is worth it only to mend this much imbalance. */
static const double POOR_BALANCE = 1.03;
enum { LARGE_TEAM = 64 };

/* Each part's load, and its vertices as a linked list that ends in -1. */
typedef struct part_lists {
    int64_t *load;
    idx_t *head, *next;
} part_lists;

typedef struct move {
    idx_t vertex, target;
    double gain; /* border saved for each unit of weight moved */
} move;

static void add_to_part(part_lists *lists, ks_block_graph *graph, idx_t vertex, idx_t part) {
    graph->part[vertex] = part;
    lists->load[part] += graph->weight[vertex];
    lists->next[vertex] = lists->head[part];
    lists->head[part] = vertex;
}

static void remove_from_part(part_lists *lists, const ks_block_graph *graph, idx_t vertex) {
    idx_t *link = &lists->head[graph->part[vertex]];
    while (*link != vertex) {
        link = &lists->next[*link];
    }
    *link = lists->next[vertex];
    lists->load[graph->part[vertex]] -= graph->weight[vertex];
}

static void consider(move *best, const part_lists *lists, const ks_block_graph *graph, idx_t vertex,
                     idx_t target) {
    idx_t source = graph->part[vertex];
    if (lists->load[target] + graph->weight[vertex] >= lists->load[source]) {
        return;
    }
    double saved = 0;
    for (idx_t edge = graph->first_edge[vertex]; edge < graph->first_edge[vertex + 1]; edge++) {
        idx_t beyond = graph->part[graph->neighbour[edge]];
        saved += ((beyond == target) - (beyond == source)) * (double)graph->border[edge];
    }
    double gain = saved / graph->weight[vertex];
    if (best->vertex < 0 || gain > best->gain) {
        *best = (move){vertex, target, gain};
    }
}

/* To an adjoining part or to `fallback`. The vertex is -1 if no move helps. */
static move best_move(const part_lists *lists, const ks_block_graph *graph, idx_t heaviest,
                      idx_t fallback) {
    move best = {.vertex = -1};
    for (idx_t vertex = lists->head[heaviest]; vertex >= 0; vertex = lists->next[vertex]) {
        for (idx_t edge = graph->first_edge[vertex]; edge < graph->first_edge[vertex + 1]; edge++) {
            consider(&best, lists, graph, vertex, graph->part[graph->neighbour[edge]]);
        }
        consider(&best, lists, graph, vertex, fallback);
    }
    return best;
}

bool ks_block_graph_balance(ks_block_graph *graph, int parts, ks_pool *scratch, ks_error *error) {
    part_lists lists = {KS_NEW(scratch, int64_t, parts), KS_NEW(scratch, idx_t, parts),
                        KS_NEW(scratch, idx_t, graph->vertex_count)};
    if (!ks_pool_check(scratch, error)) {
        return false;
    }
    for (int part = 0; part < parts; part++) {
        lists.head[part] = -1;
    }
    double mean = 0;
    for (idx_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        add_to_part(&lists, graph, vertex, graph->part[vertex]);
        mean += (double)graph->weight[vertex] / parts;
    }
    /* Each move lowers the sum of the squared loads, so this ends. */
    for (;;) {
        idx_t heaviest = 0;
        idx_t lightest = 0;
        for (int part = 1; part < parts; part++) {
            heaviest = lists.load[part] > lists.load[heaviest] ? part : heaviest;
            lightest = lists.load[part] < lists.load[lightest] ? part : lightest;
        }
        double balance = (double)lists.load[heaviest] / mean;
        bool may_stray = parts < LARGE_TEAM || balance > POOR_BALANCE;
        move best = best_move(&lists, graph, heaviest, may_stray ? lightest : heaviest);
        if (best.vertex < 0 || balance <= GOOD_BALANCE) {
            return true;
        }
        remove_from_part(&lists, graph, best.vertex);
        add_to_part(&lists, graph, best.vertex, best.target);
    }
}
