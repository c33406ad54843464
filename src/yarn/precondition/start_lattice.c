/* Hats must be continuous over the fabric. Short rows tear the lattice of wales and courses, so a
 * machine's loops take the lattice of the plane in which they start. */
#include "yarn/precondition/preconditioner.h"

/* In cells from the middle of its own: beyond this, a hat would be a lever on a point. */
static const double FURTHEST_OUT = 1.5;

/* Collective. Returns the corner of the cell in which the lowest and leftmost necks start. */
static ks_vec3 span_grid(const ks_yarn *yarn, ks_grid *grid) {
    double reach[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        const ks_loop_id id = ks_own_loop(yarn, i);
        const ks_vec3 shift = yarn->graph.source->lay(&yarn->graph, id).shift;
        const double at[2] = {round(id.wale + shift.x), round(id.course + shift.y)};
        for (int axis = 0; axis < 2; axis++) {
            reach[axis] = ks_max(reach[axis], -at[axis]);
            reach[2 + axis] = ks_max(reach[2 + axis], at[axis]);
        }
    }
    ks_team_reduce(yarn->layout.team, NULL, 0, reach, 4);
    grid->columns = (int)(reach[0] + reach[2]) + 1;
    grid->rows = (int)(reach[1] + reach[3]) + 1;
    grid->wraps = false;
    return (ks_vec3){-reach[0], -reach[1], 0};
}

typedef KS_LIST(ks_cell_points) cell_list;

static bool strays_from(const ks_cell_points *cell, ks_vec3 at) {
    return ks_max(fabs(at.x - cell->column - 0.5), fabs(at.y - cell->row - 0.5)) > FURTHEST_OUT;
}

/* Gives a loop to the cell of its neck, and the far part of a long one to others. */
static void add_cells(ks_yarn *yarn, size_t number, ks_vec3 corner, const ks_grid *grid,
                      cell_list *cells) {
    const ks_cell_points own = yarn->stitches[number];
    const ks_vec3 place = ks_sub((ks_vec3){own.column, own.row, 0}, corner);
    const ks_vec3 neck =
        ks_add(place, yarn->graph.source->lay(&yarn->graph, ks_own_loop(yarn, number)).shift);
    ks_cell_points cell = {(int32_t)ks_clamp(round(neck.x), 0, grid->columns - 1),
                           (int32_t)ks_clamp(round(neck.y), 0, grid->rows - 1), own.first, 0};
    for (ks_index point = own.first; point < own.first + own.count; point++, cell.count++) {
        ks_cell_position *within = &yarn->mesh_positions[point];
        const ks_vec3 at = ks_add(place, (ks_vec3){within->across, within->up, 0});
        if (strays_from(&cell, at)) {
            KS_APPEND(&yarn->pool, *cells, cell);
            cell = (ks_cell_points){(int32_t)ks_clamp(at.x, 0, grid->columns - 1),
                                    (int32_t)ks_clamp(at.y, 0, grid->rows - 1), point, 0};
        }
        *within = (ks_cell_position){(float)(at.x - cell.column), (float)(at.y - cell.row)};
    }
    KS_APPEND(&yarn->pool, *cells, cell);
}

bool ks_lay_lattice(ks_yarn *yarn, ks_lattice *lattice, ks_error *error) {
    const ks_vec3 corner = span_grid(yarn, &lattice->grid);
    size_t *first_cell = KS_NEW(&yarn->pool, size_t, yarn->layout.owned_count + 1);
    cell_list cells = {0};
    for (int owned = 0; first_cell != NULL && owned < yarn->layout.owned_count; owned++) {
        for (size_t i = yarn->first_stitch[owned]; i < yarn->first_stitch[owned + 1]; i++) {
            add_cells(yarn, i, corner, &lattice->grid, &cells);
        }
        first_cell[owned + 1] = cells.count;
    }
    lattice->cells = cells.items;
    lattice->first_cell = first_cell;
    return ks_team_agree(yarn->layout.team, ks_pool_check(&yarn->pool, error), error);
}
