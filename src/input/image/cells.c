#include "input/image/cells.h"

#include <math.h>

#include "base/text.h"

static bool fills(double side, const ks_cell_line *line) {
    return fabs(side * line->count - line->extent) < 0.5;
}

bool ks_cells_divide(ks_cells *cells, const double cell[2]) {
    bool ok = true;
    for (int axis = 0; axis < 2; axis++) {
        ks_cell_line *line = &cells->along[axis];
        line->count = (int)lround(line->extent / cell[axis]);
        ok = ok && fills(cell[axis], line);
    }
    return ok;
}

ks_cells_text ks_cell_text(const double cell[2]) {
    ks_cells_text value = {""};
    if (cell[0] == cell[1]) {
        ks_append(value.text, sizeof value.text, "%.10g", cell[0]);
    } else {
        ks_append(value.text, sizeof value.text, "[%.10g, %.10g]", cell[0], cell[1]);
    }
    return value;
}

ks_cells_text ks_crop_text(const ks_cells *cells) {
    ks_cells_text value = {""};
    ks_append(value.text, sizeof value.text, "[%d, %d, %d, %d]", cells->along[0].start,
              cells->along[1].start, cells->along[0].extent, cells->along[1].extent);
    return value;
}

void ks_cells_round(const ks_cells *cells, double cell[2]) {
    for (int axis = 0; axis < 2; axis++) {
        double scale = 1;
        do {
            cell[axis] = round(ks_cell_side(cells, axis) * scale) / scale;
            scale *= 10;
        } while (!fills(cell[axis], &cells->along[axis]));
    }
}
