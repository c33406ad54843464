#include "measure/outline.h"

#include <string.h>

enum { MOST_KEPT = 1 << 18 }; /* stitches a rank */

static const double SMALLEST_HOLE = 0.1; /* in square stitch lengths: about two cells */

typedef struct ks_flat_quad {
    double x[4], y[4];
} flat_quad;

static void shade_quad(ks_silhouette *silhouette, const flat_quad *quad) {
    for (int i = 1; i <= 2; i++) {
        ks_silhouette_add(silhouette, (ks_vec3){quad->x[0], quad->y[0], 0},
                          (ks_vec3){quad->x[i], quad->y[i], 0},
                          (ks_vec3){quad->x[i + 1], quad->y[i + 1], 0});
    }
}

static void add_quad(ks_shadow *shadow, const ks_vec3 corners[4]) {
    flat_quad quad;
    for (int i = 0; i < 4; i++) {
        quad.x[i] = corners[i].x;
        quad.y[i] = corners[i].y;
    }
    if (shadow->silhouette != NULL) {
        shade_quad(shadow->silhouette, &quad);
    } else {
        KS_APPEND(&shadow->pool, shadow->quads, quad);
    }
}

bool ks_shadow_fits(const ks_team *team, const ks_result *result) {
    return result->stitch_count / team->size <= MOST_KEPT;
}

/* A held loop's cell shares no corner with the one above it, so that one is drawn down over it. */
void ks_shadow_add(ks_shadow *shadow, const ks_surface_cell *cell, const ks_vec3 corners[4]) {
    add_quad(shadow, corners);
    if (cell->below > 1) {
        const ks_vec3 down = ks_sub(cell->foot, cell->along[KS_ALONG_WALE].start);
        add_quad(shadow, (ks_vec3[]){ks_add(corners[0], down), ks_add(corners[1], down), corners[1],
                                     corners[0]});
    }
}

static void shade_tile(void *context, const ks_surface *tile) {
    for (int i = 0; i < tile->own.columns * tile->own.rows; i++) {
        const int wale = tile->own.column + i % tile->own.columns;
        const int course = tile->own.row + i / tile->own.columns;
        const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
        if (cell != NULL) {
            ks_vec3 corners[4];
            ks_surface_corners(tile, wale, course, corners);
            ks_shadow_add(context, cell, corners);
        }
    }
}

/* Below 0 for a hole. */
static double area_of(const ks_vec3 *points, size_t count) {
    double area = 0;
    for (size_t i = 2; i < count; i++) {
        area += ks_cross(ks_sub(points[i - 1], points[0]), ks_sub(points[i], points[0])).z / 2;
    }
    return area;
}

/* Where a machine has shaped the fabric, cells leave chinks between them. Those are no openings. */
static void close_chinks(const ks_result *result, ks_outline *outline) {
    double loop = 0;
    for (int zone = 0; zone < result->zone_count; zone++) {
        loop = ks_max(loop, result->zones[zone].length);
    }
    int kept = 0;
    size_t first = 0;
    for (int polygon = 0; polygon < outline->polygon_count; polygon++) {
        const size_t count = outline->first_point[polygon + 1] - first;
        const ks_vec3 *points = outline->points + first;
        const double area = area_of(points, count);
        first += count;
        if (area > 0 || area < -SMALLEST_HOLE * loop * loop) {
            memmove(outline->points + outline->first_point[kept], points, count * sizeof *points);
            outline->first_point[kept + 1] = outline->first_point[kept] + count;
            kept++;
        }
    }
    outline->polygon_count = kept;
}

bool ks_trace_outline(ks_team *team, const ks_result *result, const ks_tiling *tiling,
                      const ks_shadow *shadow, ks_box bounds, ks_outline *outline,
                      ks_error *error) {
    ks_silhouette silhouette;
    bool ok = ks_silhouette_begin(&silhouette, bounds, result->diameter / 50, error) &&
              (shadow == NULL || ks_pool_check(&shadow->pool, error));
    ok = ks_team_agree(team, ok, error);
    if (ok && shadow == NULL) {
        ks_shadow direct = {.silhouette = &silhouette};
        const ks_cell_range all = {0, 0, result->grid.columns, result->grid.rows};
        ok = ks_surface_visit(team, result, tiling, all, shade_tile, &direct, error);
    }
    for (size_t i = 0; ok && shadow != NULL && i < shadow->quads.count; i++) {
        shade_quad(&silhouette, &shadow->quads.items[i]);
    }
    ok = ok && ks_silhouette_trace(&silhouette, team, outline, error);
    if (ok && result->machine_knitted) {
        close_chinks(result, outline);
    }
    ks_pool_release(&silhouette.pool);
    return ok;
}
