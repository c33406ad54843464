/* The fabric's mid-surface as a mesh of cells, one a place, built a tile at a time. */
#ifndef KS_MEASURE_SURFACE_H
#define KS_MEASURE_SURFACE_H

#include "measure/line.h"
#include "measure/tiling.h"
#include "store/result.h"

typedef enum ks_direction { KS_ALONG_COURSE, KS_ALONG_WALE } ks_direction;

enum { KS_CELL_ZONES = 4 }; /* further loops of a cell play no part in their zones' gauges */

/* All that one surface has at a place. */
typedef struct ks_surface_cell {
    bool present;
    bool live;                    /* one of its loops was left on its needle */
    uint8_t zones[KS_CELL_ZONES]; /* of its loops; or of a float, if it has none */
    int loops, floats;
    int below, above;    /* courses to the cells that it adjoins in its wale; or 0 */
    double weighed_yarn; /* the length of the first yarn that would weigh as much as its own */
    ks_vec3 centre;
    ks_vec3 foot;       /* the centre of the cell below, if empty places lie between */
    ks_extent along[2]; /* by ks_direction */
} ks_surface_cell;

/* The nearest cell of a wale beyond the courses that a tile holds. */
typedef struct ks_outlier {
    ks_surface_cell cell;
    int course;
} ks_outlier;

/* What measuring needs of a stitch's record. */
typedef struct ks_placed_loop {
    int wale, course;
    uint8_t zone, surface;
    bool is_float, live;
    double yarn_length;
    ks_vec3 centre;
} ks_placed_loop;

/* A tile of one surface, and enough on every side that its cells do not depend on where it was cut.
 */
typedef struct ks_surface {
    const ks_result *result;
    int number; /* from the front */
    ks_cell_range own;
    ks_cell_range held; /* round a tube, its wales may begin below 0 or go past the last */
    ks_surface_cell *cells;
    ks_outlier *lower, *higher;  /* by held wale */
    const ks_placed_loop *loops; /* of all surfaces, in the held range and some way beyond */
    size_t loop_count;
} ks_surface;

typedef void ks_tile_visitor(void *context, const ks_surface *tile);

/* Collective. Shares the tiles that meet `range` among the ranks, and visits each surface of each
 * once. */
bool ks_surface_visit(ks_team *team, const ks_result *result, const ks_tiling *tiling,
                      ks_cell_range range, ks_tile_visitor *visit, void *context, ks_error *error);

/* Counts a wale from the first that is held. A tube's wales wrap. */
static inline int ks_held_column(const ks_surface *tile, int wale) {
    const ks_grid *grid = &tile->result->grid;
    const int column = wale - tile->held.column;
    return grid->wraps && (column < 0 || column >= grid->columns)
               ? (column % grid->columns + grid->columns) % grid->columns
               : column;
}

static inline bool ks_holds_place(const ks_surface *tile, int wale, int course) {
    const int column = ks_held_column(tile, wale);
    const int row = course - tile->held.row;
    return column >= 0 && column < tile->held.columns && row >= 0 && row < tile->held.rows;
}

/* Of a place that is held. */
static inline ks_surface_cell *ks_cell_of(const ks_surface *tile, int wale, int course) {
    return &tile->cells[(size_t)(course - tile->held.row) * (size_t)tile->held.columns +
                        (size_t)ks_held_column(tile, wale)];
}

/* NULL where there is no stitch, or none is held. */
static inline const ks_surface_cell *ks_surface_at(const ks_surface *tile, int wale, int course) {
    return ks_holds_place(tile, wale, course) && ks_cell_of(tile, wale, course)->present
               ? ks_cell_of(tile, wale, course)
               : NULL;
}

/* How far the fabric curls at a cell in that direction. Between plates it cannot. */
static inline double ks_curl_of(const ks_surface *tile, const ks_surface_cell *cell,
                                ks_direction direction) {
    return tile->result->flat ? 0 : cell->along[direction].turn;
}

/* corners.c: anticlockwise from the bottom left, for a cell of the tile. Neighbours agree to the
 * bit. */
void ks_surface_corners(const ks_surface *tile, int wale, int course, ks_vec3 corners[4]);

#endif
