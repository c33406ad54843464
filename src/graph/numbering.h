/* The fabric cut into blocks of wales and courses, and the ids of its control points. Within a
 * block the pieces follow the yarn: course by course, each in its own direction. */
#ifndef KS_GRAPH_NUMBERING_H
#define KS_GRAPH_NUMBERING_H

#include "graph/piece.h"
#include "parallel/layout.h"

/* `side` is in stitches, or 0 for one that suits the fabric. An endless fabric is one block. */
ks_grid ks_graph_grid(const ks_graph *graph, int side);

/* A ks_block_point_counter whose context is the graph. */
int64_t ks_graph_count_points(const void *graph, ks_cell_range cells);

/* Finds ids by counting through a block. It remembers a rank's blocks, and as many again. */
typedef struct ks_numbering {
    const ks_graph *graph;
    const ks_layout *layout;
    int slot_count, oldest;
    int *slot_of;     /* for each block: its slot plus one, or 0 */
    int *block_in;    /* for each slot: its block plus one, or 0 */
    int32_t *offsets; /* for each slot: of the first loop at each place */
} ks_numbering;

bool ks_numbering_create(ks_numbering *numbering, const ks_graph *graph, const ks_layout *layout,
                         ks_pool *pool, ks_error *error);

/* The loop at a place whose piece starts at that point, or whose home's does. */
ks_loop_id ks_numbering_loop(ks_numbering *numbering, ks_place place, ks_id first_point);

/* The id of the first point of a stitch's piece, or of its home's. */
ks_id ks_numbering_first_point(ks_numbering *numbering, ks_loop_id id);

#endif
