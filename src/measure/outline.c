/* The silhouette of all a fabric's surfaces. */
#include <string.h>

#include "measure/measure.h"

static const double SMALLEST_HOLE = 0.1; /* in square stitch lengths: about two cells */

static void shade_quad(ks_silhouette *silhouette, const ks_vec3 corners[4]) {
    ks_silhouette_add(silhouette, corners[0], corners[1], corners[2]);
    ks_silhouette_add(silhouette, corners[0], corners[2], corners[3]);
}

/* A held loop's cell shares no corner with the one above it, so that one is drawn down over it. */
static void shade_cell(ks_silhouette *silhouette, const ks_surface *band, int wale, int course) {
    const ks_surface_cell *cell = ks_surface_at(band, wale, course);
    ks_vec3 corners[4];
    ks_surface_corners(band, wale, course, corners);
    shade_quad(silhouette, corners);
    if (cell->below > 1) {
        const ks_vec3 down = ks_sub(cell->foot, cell->along[KS_ALONG_WALE].start);
        shade_quad(silhouette, (ks_vec3[]){ks_add(corners[0], down), ks_add(corners[1], down),
                                           corners[1], corners[0]});
    }
}

static void shade_band(void *context, const ks_surface *band) {
    for (int course = band->first_course; course < band->end_course; course++) {
        for (int wale = 0; wale < band->result->grid.columns; wale++) {
            if (ks_surface_at(band, wale, course) != NULL) {
                shade_cell(context, band, wale, course);
            }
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

bool ks_measure_outline(ks_team *team, const ks_result *result, ks_box bounds, ks_outline *outline,
                        ks_error *error) {
    *outline = (ks_outline){0};
    ks_silhouette silhouette;
    bool ok = ks_silhouette_begin(&silhouette, bounds, result->diameter / 50, error) &&
              ks_surface_visit(team, result, shade_band, &silhouette, error);
    ok = ks_team_agree(team, ok, error) && ks_silhouette_trace(&silhouette, team, outline, error);
    if (ok && result->machine_knitted) {
        close_chinks(result, outline);
    }
    ks_pool_release(&silhouette.pool);
    return ok;
}
