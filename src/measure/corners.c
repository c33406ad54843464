#include "measure/surface.h"

/* The mean of where the cells that meet at the bottom left of (wale, course) would put it. A
 * tube's seam is left open, since a helix does not meet itself there. */
static ks_vec3 corner_at(const ks_surface *tile, int wale, int course) {
    ks_vec3 total = {0, 0, 0};
    int count = 0;
    for (int i = 0; i < 4; i++) {
        int to_left = i % 2;
        int below = i / 2;
        bool inside = wale - to_left >= 0 && wale - to_left < tile->result->grid.columns;
        const ks_surface_cell *cell = ks_surface_at(tile, wale - to_left, course - below);
        if (inside && cell != NULL) {
            const ks_extent *across = &cell->along[KS_ALONG_COURSE];
            const ks_extent *up = &cell->along[KS_ALONG_WALE];
            ks_vec3 sides =
                ks_add(to_left ? across->end : across->start, below ? up->end : up->start);
            total = ks_add(total, ks_sub(sides, cell->centre));
            count++;
        }
    }
    return ks_scale(total, 1.0 / count);
}

void ks_surface_corners(const ks_surface *tile, int wale, int course, ks_vec3 corners[4]) {
    corners[0] = corner_at(tile, wale, course);
    corners[1] = corner_at(tile, wale + 1, course);
    corners[2] = corner_at(tile, wale + 1, course + 1);
    corners[3] = corner_at(tile, wale, course + 1);
}
