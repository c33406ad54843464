/* The graph of the blocks that hold points, in METIS's form, and its division into parts. */
#ifndef KS_PARALLEL_BLOCK_GRAPH_H
#define KS_PARALLEL_BLOCK_GRAPH_H

#include <metis.h>

#include "base/pool.h"

typedef struct ks_block_graph {
    idx_t vertex_count;
    idx_t *weight, *part;      /* [vertex_count] */
    idx_t *first_edge;         /* [vertex_count + 1] */
    idx_t *neighbour, *border; /* of each edge; `border` is the cost of cutting it */
} ks_block_graph;

/* Moves vertices out of the heaviest part for as long as that lightens it. METIS leaves parts empty
 * or some per cent apart when each has few vertices, and all ranks wait for the heaviest. */
bool ks_block_graph_balance(ks_block_graph *graph, int parts, ks_pool *scratch, ks_error *error);

#endif
