#include "contact/box_pairs.h"
#include "export/sheet_export.h"
#include "sheet/cell_pairs.h"

static const double FARTHEST = 0.6; /* of the spacing: no patch bulges by half of this */
static const double SHARE = 0.4;    /* of a gap, for each of its sides */

/* The sides of a crease meet, so halfway along an edge they have only this much of the gap. */
static const double CREASE = 0.5;

typedef struct survey {
    ks_vec3 *points; /* [rows][columns] */
    ks_index (*cells)[4];
    ks_box *boxes;
    int32_t cell_count;
} survey;

static void list_cells(survey *found, const ks_draped *draped) {
    const int columns = draped->surface.columns;
    for (int i = 0; i < columns * draped->surface.rows; i++) {
        ks_vec3 normal;
        const ks_site site = {i % columns, i / columns};
        found->points[i] = ks_patches_at(&draped->surface, site.column, site.row, &normal);
    }
    for (int i = 0; i < columns * draped->surface.rows; i++) {
        if (draped->has_cell[i]) {
            ks_box box = ks_box_empty();
            for (int k = 0; k < 4; k++) {
                const ks_site corner = ks_cell_corner((ks_site){i % columns, i / columns}, k);
                const ks_index index = corner.row * columns + corner.column % columns;
                found->cells[found->cell_count][k] = index;
                box = ks_box_include(box, found->points[index]);
            }
            found->boxes[found->cell_count++] = box;
        }
    }
}

static void narrow_between(const survey *found, ks_pair cells, double radius, double *clearance) {
    const unsigned all_parts = (1U << KS_CELL_PARTS) - 1;
    ks_cell_view view;
    ks_cell_view_aim(&view, found->cells[cells.first], all_parts, found->points);
    ks_near_pair pairs[KS_MOST_PAIRS_OF_TWO_CELLS];
    int count =
        ks_cell_pairs(&view, found->cells[cells.second], all_parts, found->points, radius, pairs);
    for (const ks_near_pair *pair = pairs; pair < pairs + count; pair++) {
        double weights[4];
        double gap =
            ks_norm(ks_closest_approach(pair->kind, found->points, pair->particles, weights));
        for (int k = 0; k < 4; k++) {
            clearance[pair->particles[k]] =
                ks_min(clearance[pair->particles[k]], SHARE * CREASE * gap);
        }
    }
}

const double *ks_sheet_clearance(const ks_draped *draped, ks_pool *pool, ks_error *error) {
    const int count = draped->surface.columns * draped->surface.rows;
    const double radius = FARTHEST * draped->spacing;
    double *clearance = KS_NEW(pool, double, count);
    survey found = {KS_NEW(pool, ks_vec3, count),
                    ks_pool_alloc(pool, (size_t)count, sizeof *found.cells),
                    KS_NEW(pool, ks_box, count), 0};
    if (!ks_pool_check(pool, error)) {
        return NULL;
    }
    list_cells(&found, draped);
    for (int i = 0; i < count; i++) {
        clearance[i] = SHARE * radius;
    }
    ks_box_pairs near = {0};
    bool ok =
        ks_box_pairs_find(&near, found.boxes, found.cell_count, found.cell_count, radius, error);
    for (size_t i = 0; ok && i < near.count; i++) {
        narrow_between(&found, near.pairs[i], radius, clearance);
    }
    ks_box_pairs_release(&near);
    return ok ? clearance : NULL;
}

/* Draws a point of the smooth surface back towards the triangle under it, where room is short. */
static ks_vec3 rein_in(const ks_patches *surface, const double *clearance, int pieces, ks_site fine,
                       ks_vec3 smooth) {
    const ks_site cell = {fine.column / pieces, fine.row / pieces};
    const double u = (double)(fine.column % pieces) / pieces;
    const double v = (double)(fine.row % pieces) / pieces;
    const double weights[4] = {1 - ks_max(u, v), ks_max(u - v, 0), ks_max(v - u, 0), ks_min(u, v)};
    ks_vec3 flat = {0, 0, 0};
    double room = INFINITY;
    for (int k = 0; k < 4; k++) {
        if (weights[k] > 0) {
            const ks_site at = ks_cell_corner(cell, k);
            ks_vec3 normal;
            flat =
                ks_add_scaled(flat, ks_patches_at(surface, at.column, at.row, &normal), weights[k]);
            room =
                ks_min(room, clearance[at.row * surface->columns + at.column % surface->columns]);
        }
    }
    double bulge = ks_distance(smooth, flat);
    return bulge > room ? ks_lerp(flat, smooth, room / bulge) : smooth;
}

static ks_vec3 lift(const ks_draped *draped, int pieces, ks_vec3 p) {
    const double span = sqrt(2) * draped->spacing / pieces;
    for (int i = 0; i < draped->obstacle_count; i++) {
        const ks_obstacle *obstacle = &draped->obstacles[i];
        ks_vec3 normal;
        const double depth = ks_obstacle_standoff(obstacle, draped->thickness / 4, span) -
                             ks_obstacle_distance(obstacle, p, &normal);
        p = depth > 0 ? ks_add_scaled(p, normal, depth) : p;
    }
    return p;
}

ks_vec3 ks_sheet_drawn_point(const ks_draped *draped, const double *clearance, int pieces,
                             ks_site fine, ks_vec3 *normal) {
    const ks_vec3 smooth = ks_patches_at(&draped->surface, (double)fine.column / pieces,
                                         (double)fine.row / pieces, normal);
    return lift(draped, pieces, rein_in(&draped->surface, clearance, pieces, fine, smooth));
}
