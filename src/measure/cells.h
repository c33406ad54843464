/* Gathers a tile's cells from a result's records, and finds which of them adjoin. */
#ifndef KS_MEASURE_CELLS_H
#define KS_MEASURE_CELLS_H

#include "base/list.h"
#include "measure/surface.h"

/* Reused from one tile to the next. Zeroed, it is empty. Release the part's pool. */
typedef struct ks_cell_room {
    ks_result_part part;
    ks_cell_range read; /* the places whose records are in `loops` */
    KS_LIST(ks_placed_loop) loops;
    size_t cell_capacity, lower_capacity, higher_capacity;
} ks_cell_room;

/* Between plates, sizes are taken in their plane. */
static inline bool ks_is_planar(const ks_result *result) {
    return result->flat && !result->grid.wraps;
}

static inline bool ks_holds_whole_courses(const ks_surface *tile) {
    return tile->held.columns == tile->result->grid.columns;
}

/* Of a panel, or from a tube's seam. */
static inline int ks_true_wale(const ks_surface *tile, int wale) {
    const int wales = tile->result->grid.columns;
    return wale < 0 ? wale + wales : wale >= wales ? wale - wales : wale;
}

/* Chooses what to hold round the tile's own range, and fills in all of each cell but its extents.
 */
bool ks_load_cells(ks_surface *tile, ks_cell_room *room, ks_error *error);

/* Whether the fabric runs on from one cell to another, with only empty places between them. */
bool ks_cells_adjoin(const ks_result *result, const ks_surface_cell *a, const ks_surface_cell *b,
                     ks_direction direction);

#endif
