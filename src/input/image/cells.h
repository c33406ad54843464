/* Where a chart's stitches lie in its image: `chart.cell` and `chart.crop`. */
#ifndef KS_INPUT_IMAGE_CELLS_H
#define KS_INPUT_IMAGE_CELLS_H

#include <stdbool.h>
#include <stdint.h>

/* `count` equal cells share `extent` pixels, and need not have a whole number each. */
typedef struct ks_cell_line {
    int start, extent, count;
} ks_cell_line;

typedef struct ks_cells {
    ks_cell_line along[2]; /* from the left, and from the top */
} ks_cells;

/* Of two middle pixels, the right one and the upper one. */
static inline int ks_cell_middle(const ks_cells *cells, int axis, int index) {
    const ks_cell_line *line = &cells->along[axis];
    return line->start +
           (int)(((2 * (int64_t)index + 1) * line->extent - axis) / (2 * (int64_t)line->count));
}

static inline double ks_cell_side(const ks_cells *cells, int axis) {
    return (double)cells->along[axis].extent / cells->along[axis].count;
}

/* The longer side over the shorter. */
static inline double ks_cell_oblongness(const ks_cells *cells) {
    const double ratio = ks_cell_side(cells, 0) / ks_cell_side(cells, 1);
    return ratio > 1 ? ratio : 1 / ratio;
}

/* Counts the cells of that size in each extent. False if they do not fill it to half a pixel. */
bool ks_cells_divide(ks_cells *cells, const double cell[2]);

/* A key's value, as a case writes it. */
typedef struct ks_cells_text {
    char text[64];
} ks_cells_text;

ks_cells_text ks_cell_text(const double cell[2]);
ks_cells_text ks_crop_text(const ks_cells *cells);

/* The `chart.cell` with the fewest decimals that gives these cells. */
void ks_cells_round(const ks_cells *cells, double cell[2]);

#endif
