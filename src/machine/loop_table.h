/* The loops that a machine has knitted, each with its joins and its place at the start. The table
 * is one block of bytes with no pointer in it, so that ranks can share it. */
#ifndef KS_MACHINE_LOOP_TABLE_H
#define KS_MACHINE_LOOP_TABLE_H

#include "graph/graph.h"
#include "machine/history.h"

/* What a case says of a loop that its program makes. */
typedef struct ks_loop_origin {
    ks_place place;
    int zone;
    double stitch_length;
} ks_loop_origin;

/* A loop, or a wale's length of a float. Rows are in the order of their places, and a member that
 * names one may be KS_NO_LOOP. */
typedef struct ks_loop_row {
    int32_t number; /* in the program; KS_NO_LOOP for a float */
    int32_t previous, next, holder;
    int32_t first_parent, first_via;
    ks_place place, knitted_at;
    float neck[3], exit[3]; /* in the mesh, from the corner of the fabric */
    float tilt[2];          /* of its course, to the left and to the right */
    float stitch_length;
    float length, turn; /* in stitch lengths, and in wales */
    float robbed;       /* in mm */
    uint8_t type, zone, entry, exit_join, head, parent_count, held, rise, drawn_out;
    uint8_t via_count, surface, crossings;
    bool moved; /* against the rest of its course */
    int8_t direction, face, layer;
    bool wrapped, split, in_cable;
} ks_loop_row;

typedef struct ks_table_via {
    float at[3], half_width;
} ks_table_via;

typedef struct ks_loop_table {
    size_t size; /* of the whole block */
    uint64_t hash;
    int wales, courses;
    int32_t row_count, surface_count;
    int32_t reserved;      /* keeps the size, which is a part of the hash */
    double furthest_stray; /* of a loop from its place, at the start, in cells */
    bool moves_loops;      /* against the others of their course */
    bool is_whole_sheet;   /* one layer, with no opening in it */
    size_t rows, cells, parents, vias, directions; /* where each array starts in the block */
} ks_loop_table;

static inline const ks_loop_row *ks_table_rows(const ks_loop_table *table) {
    return (const void *)((const char *)table + table->rows);
}

/* The history's waste is out and its courses are numbered. `origins` has an entry for every loop,
 * and those of the kept loops lie within `wales` and `courses`. */
typedef struct ks_table_order {
    const ks_history *history;
    const ks_loop_origin *origins;
    int wales, courses;
    int needles_a_wale;
} ks_table_order;

/* table_build.c: the table is the only allocation that it makes in `pool`. */
bool ks_loop_table_build(ks_loop_table **table, const ks_table_order *order, ks_pool *pool,
                         ks_error *error);

/* table_graph.c: the graph of a chart that has `loops`, from the one that its pixels would give. */
ks_graph ks_table_graph(const ks_graph *of_chart);

#endif
