#include "graph/numbering.h"

#include "base/vec3.h"

enum { SPARE_SLOTS = 16 };

/* Larger blocks share fewer points with their neighbours; smaller ones let more ranks take part. */
static int side_for(const ks_graph *graph) {
    double stitches = (double)graph->wales * graph->courses;
    int side = 4;
    const double most_stitches[] = {200, 2000, 2e8};
    for (size_t i = 0; i < sizeof most_stitches / sizeof *most_stitches; i++) {
        side *= stitches > most_stitches[i] ? 2 : 1;
    }
    return side;
}

ks_grid ks_graph_grid(const ks_graph *graph, int side) {
    if (graph->form == KS_ENDLESS) {
        for (side = 1; side < graph->wales || side < graph->courses;) {
            side *= 2;
        }
    } else if (side == 0) {
        side = side_for(graph);
    }
    return (ks_grid){graph->wales, graph->courses, side, side, graph->form != KS_PANEL};
}

static int points_of(const ks_graph *graph, ks_loop_id id) {
    ks_loop loop = ks_graph_loop(graph, id);
    return ks_piece_of(graph, &loop).point_count;
}

int64_t ks_graph_count_points(const void *graph, ks_cell_range cells) {
    int64_t count = 0;
    for (ks_walk walk = ks_walk_over(graph, cells); ks_walk_on(&walk);) {
        count += points_of(graph, walk.id);
    }
    return count;
}

static size_t cells_in_block(const ks_grid *grid) {
    return (size_t)ks_min(grid->block_columns, grid->columns) *
           (size_t)ks_min(grid->block_rows, grid->rows);
}

bool ks_numbering_create(ks_numbering *numbering, const ks_graph *graph, const ks_layout *layout,
                         ks_pool *pool, ks_error *error) {
    const int slots = (int)ks_min(2.0 * layout->owned_count + SPARE_SLOTS, layout->block_count);
    *numbering = (ks_numbering){
        .graph = graph,
        .layout = layout,
        .slot_count = slots,
        .slot_of = KS_NEW(pool, int, layout->block_count),
        .block_in = KS_NEW(pool, int, slots),
        .offsets = KS_NEW(pool, int32_t, (size_t)slots * cells_in_block(&layout->grid)),
    };
    return ks_pool_check(pool, error);
}

static size_t cell_number(ks_cell_range cells, ks_loop_id place) {
    return (size_t)(place.course - cells.row) * (size_t)cells.columns +
           (size_t)(place.wale - cells.column);
}

static const int32_t *offsets_of(ks_numbering *numbering, int block, ks_cell_range cells) {
    size_t stride = cells_in_block(&numbering->layout->grid);
    if (numbering->slot_of[block] > 0) {
        return numbering->offsets + (size_t)(numbering->slot_of[block] - 1) * stride;
    }
    const int slot = numbering->oldest;
    numbering->oldest = (slot + 1) % numbering->slot_count;
    if (numbering->block_in[slot] > 0) {
        numbering->slot_of[numbering->block_in[slot] - 1] = 0;
    }
    numbering->block_in[slot] = block + 1;
    numbering->slot_of[block] = slot + 1;
    int32_t *offsets = numbering->offsets + (size_t)slot * stride;
    int32_t count = 0;
    for (ks_walk walk = ks_walk_over(numbering->graph, cells); ks_walk_on(&walk);) {
        if (walk.id.index == 0) {
            offsets[cell_number(cells, walk.id)] = count;
        }
        count += points_of(numbering->graph, walk.id);
    }
    return offsets;
}

ks_id ks_numbering_first_point(ks_numbering *numbering, ks_loop_id id) {
    const ks_layout *layout = numbering->layout;
    id = ks_graph_home(numbering->graph, id);
    int block = ks_grid_block_at(&layout->grid, id.wale, id.course);
    ks_cell_range cells = ks_grid_block_cells(&layout->grid, block);
    ks_id first =
        layout->first_id[block] + offsets_of(numbering, block, cells)[cell_number(cells, id)];
    while (id.index-- > 0) {
        first += points_of(numbering->graph, id);
    }
    return first;
}

ks_loop_id ks_numbering_loop(ks_numbering *numbering, ks_place place, ks_id first_point) {
    ks_loop_id id = {place.wale, place.course, ks_graph_count_at(numbering->graph, place) - 1};
    while (id.index > 0 && ks_numbering_first_point(numbering, id) != first_point) {
        id.index--;
    }
    return id;
}
