#include "sheet/cell_pairs.h"

#include <string.h>

/* The parts of a cell by their corners: 4 points, 5 edges and 2 triangles. */
static const int CORNERS[KS_CELL_PARTS][3] = {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3},
                                              {0, 1, 1}, {0, 2, 2}, {1, 3, 3}, {2, 3, 3},
                                              {0, 3, 3}, {0, 1, 3}, {0, 3, 2}};
enum { POINTS = 0xf, EDGES = 0x1f0, TRIANGLES = 0x600, WHOLE = KS_CELL_PARTS };
enum { RIGHT_EDGE = 6, TOP_EDGE = 7 };

typedef float axis_values[KS_CELL_AXES];

/* What two cells share goes to the one above, or else to the one on the right. */
unsigned ks_cell_parts(const ks_cloth *cloth, ks_site cell) {
    bool right = ks_cloth_cell(cloth, ks_site_plus(cell, 1, 0)) != NULL;
    bool above = ks_cloth_cell(cloth, ks_site_plus(cell, 0, 1)) != NULL;
    bool above_left = ks_cloth_cell(cloth, ks_site_plus(cell, -1, 1)) != NULL;
    bool above_right = ks_cloth_cell(cloth, ks_site_plus(cell, 1, 1)) != NULL;
    unsigned given = (right ? 1U << 1 | 1U << RIGHT_EDGE : 0) | (above ? 1U << TOP_EDGE : 0) |
                     (above || above_left ? 1U << 2 : 0) |
                     (above || above_right || right ? 1U << 3 : 0);
    return (POINTS | EDGES | TRIANGLES) & ~given;
}

static inline float lesser(float a, float b) {
    return a < b ? a : b;
}

static inline float greater(float a, float b) {
    return a > b ? a : b;
}

/* The range of each part along each of the view's axes, and last, that of the whole cell. */
static inline void project(const ks_cell_view *view, const ks_index corners[4],
                           const ks_vec3 *points, axis_values *restrict low,
                           axis_values *restrict high) {
    axis_values at[4];
    for (int corner = 0; corner < 4; corner++) {
        ks_vec3 p = ks_sub(points[corners[corner]], view->origin);
        for (int k = 0; k < KS_CELL_AXES; k++) {
            at[corner][k] = (float)p.x * view->axes[0][k] + (float)p.y * view->axes[1][k] +
                            (float)p.z * view->axes[2][k];
        }
    }
    for (int part = 0; part < KS_CELL_PARTS; part++) {
        const int *of = CORNERS[part];
        for (int k = 0; k < KS_CELL_AXES; k++) {
            low[part][k] = lesser(at[of[0]][k], lesser(at[of[1]][k], at[of[2]][k]));
            high[part][k] = greater(at[of[0]][k], greater(at[of[1]][k], at[of[2]][k]));
        }
    }
    for (int k = 0; k < KS_CELL_AXES; k++) {
        low[WHOLE][k] = lesser(low[WHOLE - 1][k], low[WHOLE - 2][k]);
        high[WHOLE][k] = greater(high[WHOLE - 1][k], high[WHOLE - 2][k]);
    }
}

void ks_cell_view_aim(ks_cell_view *view, const ks_index corners[4], unsigned parts,
                      const ks_vec3 *points) {
    memcpy(view->corners, corners, sizeof view->corners);
    view->parts = parts;
    view->origin = points[view->corners[0]];
    ks_vec3 across = ks_sub(points[view->corners[1]], view->origin);
    ks_vec3 up = ks_sub(points[view->corners[2]], view->origin);
    ks_vec3 diagonal = ks_sub(points[view->corners[3]], view->origin);
    ks_vec3 normal = ks_cross(diagonal, ks_sub(up, across));
    const ks_vec3 axes[KS_CELL_AXES] = {normal, ks_cross(normal, across), ks_cross(normal, up),
                                        ks_cross(normal, diagonal)};
    for (int k = 0; k < KS_CELL_AXES; k++) {
        ks_vec3 axis = ks_unit(axes[k]);
        view->axes[0][k] = (float)axis.x;
        view->axes[1][k] = (float)axis.y;
        view->axes[2][k] = (float)axis.z;
    }
    project(view, view->corners, points, view->low, view->high);
}

static inline bool apart(const ks_cell_view *view, int part, const float *low, const float *high,
                         float radius) {
    int parted = 0;
    for (int k = 0; k < KS_CELL_AXES; k++) {
        parted |= greater(low[k] - view->high[part][k], view->low[part][k] - high[k]) > radius;
    }
    return parted != 0;
}

/* False if the two parts share a particle. A point comes before its triangle. */
static inline bool pair_up(const ks_index *first, int first_part, const ks_index *second,
                           int second_part, ks_near_pair *pair) {
    int leading = (1 << first_part & POINTS) != 0 ? KS_POINT_AND_TRIANGLE : KS_TWO_EDGES;
    ks_index *i = pair->particles;
    pair->kind = (ks_pair_kind)leading;
    for (int k = 0; k < 4; k++) {
        i[k] =
            k < leading ? first[CORNERS[first_part][k]] : second[CORNERS[second_part][k - leading]];
    }
    return i[0] != i[1] && i[0] != i[2] && i[0] != i[3] && i[1] != i[2] && i[1] != i[3];
}

int ks_cell_pairs(const ks_cell_view *view, const ks_index corners[4], unsigned parts,
                  const ks_vec3 *points, double radius, ks_near_pair *pairs) {
    axis_values low[KS_CELL_PARTS + 1];
    axis_values high[KS_CELL_PARTS + 1];
    project(view, corners, points, low, high);
    if (apart(view, WHOLE, low[WHOLE], high[WHOLE], (float)radius)) {
        return 0;
    }
    const bool same = corners[0] == view->corners[0];
    int count = 0;
    for (; parts != 0; parts &= parts - 1) {
        const int theirs = __builtin_ctz(parts);
        const unsigned bit = 1U << theirs;
        unsigned partners = bit & POINTS ? TRIANGLES : bit & EDGES ? EDGES : POINTS;
        partners &= view->parts & (same ? bit - 1 : ~0U);
        for (; partners != 0; partners &= partners - 1) {
            const int ours = __builtin_ctz(partners);
            if (!apart(view, ours, low[theirs], high[theirs], (float)radius)) {
                count += bit & POINTS
                             ? pair_up(corners, theirs, view->corners, ours, pairs + count)
                             : pair_up(view->corners, ours, corners, theirs, pairs + count);
            }
        }
    }
    return count;
}
