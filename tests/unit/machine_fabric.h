/* Results with known answers, in which a place holds any number of loops and floats. */
#ifndef KS_TESTS_MACHINE_FABRIC_H
#define KS_TESTS_MACHINE_FABRIC_H

#include "machine/loop_table.h"
#include "made_up_fabric.h"

enum { MOST_AT_A_PLACE = 4 };
enum { FRONT_ZONE, BACK_ZONE, HEAVY_ZONE, MACHINE_ZONES };

#define TEX 100.0
#define HEAVY_TEX 300.0
#define FLOAT_LENGTH 5.0

typedef struct made_piece {
    ks_vec3 centre;
    int zone, surface;
    bool is_float, live;
} made_piece;

typedef struct machine_fabric {
    int wales, courses;
    int (*at)(int wale, int course, made_piece *pieces); /* returns how many */
    ks_support support;
    bool moves_loops;
    bool tube;
} machine_fabric;

/* Each piece has one node. */
static inline int64_t count_pieces(const void *context, ks_cell_range cells) {
    const machine_fabric *fabric = context;
    int64_t count = 0;
    for (int i = 0; i < cells.columns * cells.rows; i++) {
        made_piece pieces[MOST_AT_A_PLACE];
        count +=
            fabric->at(cells.column + i % cells.columns, cells.row + i / cells.columns, pieces);
    }
    return count;
}

/* Loops take the numbers of their nodes. The table gets rows for this rank's alone. */
static inline void list_pieces(const machine_fabric *fabric, const ks_layout *layout, int block,
                               ks_stitch_record *records, ks_loop_table *table) {
    const ks_cell_range cells = ks_grid_block_cells(&layout->grid, block);
    ks_loop_row *rows = (ks_loop_row *)(table + 1);
    ks_id node = layout->first_id[block];
    for (int i = 0; i < cells.columns * cells.rows; i++) {
        const ks_place place = {cells.column + i % cells.columns, cells.row + i / cells.columns};
        made_piece pieces[MOST_AT_A_PLACE];
        const int count = fabric->at(place.wale, place.course, pieces);
        for (const made_piece *piece = pieces; piece < pieces + count; piece++, node++) {
            const int32_t number = piece->is_float ? -1 : (int32_t)node;
            rows[table->row_count] =
                (ks_loop_row){number, .head = piece->live ? KS_LIVE : KS_KNITTED};
            records[table->row_count++] =
                (ks_stitch_record){node,
                                   -1,
                                   place.wale,
                                   place.course,
                                   piece->zone,
                                   number,
                                   piece->surface,
                                   .node_count = 1,
                                   .starts_yarn = 1,
                                   .yarn_length = piece->is_float ? FLOAT_LENGTH : LOOP_LENGTH,
                                   .centre = piece->centre};
        }
    }
}

static inline void write_machine_fabric(ks_team *team, machine_fabric fabric, const char *folder,
                                        char path[KS_PATH_SIZE]) {
    ks_zone zones[MACHINE_ZONES] = {{"front", 0xffffff, KS_KNIT, .length = LOOP_LENGTH},
                                    {"back", 0x000000, KS_PURL, .length = LOOP_LENGTH},
                                    {"heavy", 0xc03020, KS_KNIT, .length = LOOP_LENGTH, .yarn = 1}};
    ks_settings settings = {
        .yarn = {.diameter = DIAMETER, .linear_density = TEX * 1e-12},
        .further_yarn_count = 1,
        .further_yarns = {{"heavy",
                           {.diameter = 2 * DIAMETER, .linear_density = HEAVY_TEX * 1e-12}}},
        .support = fabric.support,
        .tube = fabric.tube};
    ks_grid grid = {fabric.wales, fabric.courses, BLOCK_SIDE, BLOCK_SIDE, fabric.tube};
    ks_error error;
    ks_layout layout;
    assert_true(ks_layout_create(&layout, team, grid, count_pieces, &fabric, &error));
    const size_t count = (size_t)layout.point_count;
    ks_stitch_record *records = KS_NEW(&layout.pool, ks_stitch_record, count);
    ks_vec3 *nodes = KS_NEW(&layout.pool, ks_vec3, count);
    float *zeros = KS_NEW(&layout.pool, float, count);
    ks_loop_table *table =
        ks_pool_alloc(&layout.pool, 1, sizeof *table + count * sizeof(ks_loop_row));
    assert_true(ks_pool_check(&layout.pool, &error));
    table->rows = sizeof *table;
    table->moves_loops = fabric.moves_loops;
    for (int i = 0; i < layout.owned_count; i++) {
        list_pieces(&fabric, &layout, layout.owned[i], records, table);
    }
    for (size_t i = 0; i < count; i++) {
        nodes[i] = records[i].centre;
    }
    ks_chart chart = {.zone_count = MACHINE_ZONES, .zones = zones, .loops = table};
    ks_knitting knitting = {&layout, records, count, nodes, nodes, zeros, zeros, zeros};
    assert_true(ks_path_join(path, folder, KS_RESULT_NAME, &error));
    assert_true(ks_result_write(path, &knitting, &chart, &settings,
                                &(ks_condition){.status = "converged"}, &error));
    ks_layout_release(&layout);
}

#endif
