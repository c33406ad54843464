#include "sheet/patches.h"

enum { MARGIN = 3, EXTENSIONS = 2 * MARGIN };

static size_t slot(const ks_patches *surface, int column, int row) {
    if (surface->wraps) {
        column = (column % surface->columns + surface->columns) % surface->columns;
    }
    return (size_t)(row + MARGIN) * (size_t)(surface->columns + 2 * MARGIN) +
           (size_t)(column + MARGIN);
}

bool ks_patches_create(ks_patches *surface, int columns, int rows, bool wraps, ks_error *error) {
    *surface = (ks_patches){.columns = columns, .rows = rows, .wraps = wraps};
    size_t count = (size_t)(columns + 2 * MARGIN) * (size_t)(rows + 2 * MARGIN);
    surface->points = KS_NEW(&surface->pool, ks_vec3, count);
    surface->known = KS_NEW(&surface->pool, uint8_t, count);
    return ks_pool_check(&surface->pool, error);
}

void ks_patches_set(ks_patches *surface, int column, int row, ks_vec3 p) {
    surface->points[slot(surface, column, row)] = p;
    surface->known[slot(surface, column, row)] = 1;
}

static bool known_by(const ks_patches *surface, int column, int row, int round) {
    if (row < -MARGIN || row >= surface->rows + MARGIN ||
        (!surface->wraps && (column < -MARGIN || column >= surface->columns + MARGIN))) {
        return false;
    }
    int known = surface->known[slot(surface, column, row)];
    return known != 0 && known <= round;
}

/* Continues each line of two known points that leads here, and takes the mean. */
static void extrapolate(ks_patches *surface, int column, int row, int round) {
    static const int steps[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    ks_vec3 total = {0, 0, 0};
    int lines = 0;
    for (int k = 0; k < 4; k++) {
        const int across = steps[k][0];
        const int up = steps[k][1];
        if (known_by(surface, column + across, row + up, round) &&
            known_by(surface, column + 2 * across, row + 2 * up, round)) {
            ks_vec3 near = surface->points[slot(surface, column + across, row + up)];
            ks_vec3 far = surface->points[slot(surface, column + 2 * across, row + 2 * up)];
            total = ks_add(total, ks_lerp(far, near, 2));
            lines++;
        }
    }
    if (lines > 0) {
        surface->points[slot(surface, column, row)] = ks_scale(total, 1.0 / lines);
        surface->known[slot(surface, column, row)] = (uint8_t)(round + 1);
    }
}

void ks_patches_extend(ks_patches *surface) {
    for (int round = 1; round <= EXTENSIONS; round++) {
        for (int row = -MARGIN; row < surface->rows + MARGIN; row++) {
            for (int column = -MARGIN; column < surface->columns + MARGIN; column++) {
                if (surface->known[slot(surface, column, row)] == 0) {
                    extrapolate(surface, column, row, round);
                }
            }
        }
    }
}

void ks_patches_release(ks_patches *surface) {
    ks_pool_release(&surface->pool);
}

/* Fills the weights of four particles in a line and their slopes, and returns the first of them. */
static int catmull_rom(double at, int count, bool wraps, double weights[4], double slopes[4]) {
    at = wraps ? at : ks_clamp(at, 1 - MARGIN, count + MARGIN - 2 - 1e-9);
    const double t = at - floor(at);
    weights[0] = ((2 - t) * t - 1) * t / 2;
    weights[1] = ((3 * t - 5) * t * t + 2) / 2;
    weights[2] = ((4 - 3 * t) * t + 1) * t / 2;
    weights[3] = (t - 1) * t * t / 2;
    slopes[0] = ((4 - 3 * t) * t - 1) / 2;
    slopes[1] = (9 * t - 10) * t / 2;
    slopes[2] = ((8 - 9 * t) * t + 1) / 2;
    slopes[3] = (3 * t - 2) * t / 2;
    return (int)floor(at) - 1;
}

ks_vec3 ks_patches_at(const ks_patches *surface, double column, double row, ks_vec3 *normal) {
    double across[4];
    double across_slope[4];
    double up[4];
    double up_slope[4];
    const int left = catmull_rom(column, surface->columns, surface->wraps, across, across_slope);
    const int bottom = catmull_rom(row, surface->rows, false, up, up_slope);
    ks_vec3 point = {0, 0, 0};
    ks_vec3 along_course = {0, 0, 0};
    ks_vec3 along_wale = {0, 0, 0};
    for (int j = 0; j < 4; j++) {
        for (int i = 0; i < 4; i++) {
            ks_vec3 p = surface->points[slot(surface, left + i, bottom + j)];
            point = ks_add_scaled(point, p, across[i] * up[j]);
            along_course = ks_add_scaled(along_course, p, across_slope[i] * up[j]);
            along_wale = ks_add_scaled(along_wale, p, across[i] * up_slope[j]);
        }
    }
    *normal = ks_unit(ks_cross(along_course, along_wale));
    return point;
}
