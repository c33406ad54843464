/* Gathers a band's cells from a result's records, and finds which of them adjoin. */
#ifndef KS_MEASURE_CELLS_H
#define KS_MEASURE_CELLS_H

#include "measure/surface.h"

static inline ks_surface_cell *ks_cell_of(const ks_surface *band, int wale, int course) {
    size_t row = (size_t)(course - band->first_held);
    return &band->cells[row * (size_t)band->result->grid.columns + (size_t)wale];
}

/* Between plates, sizes are taken in their plane. */
static inline bool ks_is_planar(const ks_result *result) {
    return result->flat && !result->grid.wraps;
}

/* Fills in all of each cell but its extents. `part` is room for reading. */
bool ks_load_cells(ks_surface *band, ks_result_part *part, ks_error *error);

/* Whether the fabric runs on from one cell to another, with only empty places between them. */
bool ks_cells_adjoin(const ks_result *result, const ks_surface_cell *a, const ks_surface_cell *b,
                     ks_direction direction);

#endif
