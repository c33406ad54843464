#include "export/sheet_export.h"

enum { STRIPE_COLOUR = 0xe9c46a, OBSTACLE_COLOUR = 0xe6ebee, PIN_COLOUR = 0x264653 };
enum { FINE_QUADS_ACROSS = 240, STRIPES = 8, PARABOLOID_SIDES = 64, DEFAULT_PIXELS = 900 };

static const double MARGIN = 0.08; /* of the sheet's extent: how far endless obstacles are drawn */

/* Part 0 is the stage, and the others are the rows. */
typedef struct sheet_scene {
    const ks_draped *draped;
    const double *clearance;
    int pieces;
    double margin;
    ks_box floor; /* what planes and cylinders must span */
} sheet_scene;

typedef struct quad {
    ks_vec3 points[4], normals[4];
} quad;

static void draw_quad(ks_canvas *canvas, const quad *corners, uint32_t colour) {
    for (int half = 0; half < 2; half++) {
        ks_vec3 points[3];
        ks_vec3 normals[3];
        for (int k = 0; k < 3; k++) {
            points[k] = corners->points[KS_CELL_TRIANGLES[half][k]];
            normals[k] = corners->normals[KS_CELL_TRIANGLES[half][k]];
        }
        ks_canvas_triangle(canvas, points, normals, colour, colour);
    }
}

/* Thin stripes along the courses show how the cloth has moved. */
static void draw_cell(const sheet_scene *scene, ks_canvas *canvas, ks_site cell) {
    const ks_patches *surface = &scene->draped->surface;
    const int pieces = scene->pieces;
    const int period = (int)ks_max((double)(surface->rows - 1) * pieces / STRIPES, 2);
    for (int i = 0; i < pieces * pieces; i++) {
        const ks_site fine = {cell.column * pieces + i % pieces, cell.row * pieces + i / pieces};
        quad corners;
        for (int k = 0; k < 4; k++) {
            corners.points[k] = ks_sheet_drawn_point(scene->draped, scene->clearance, pieces,
                                                     ks_cell_corner(fine, k), &corners.normals[k]);
        }
        bool striped = (fine.row + period / 2) % period <= period / 12;
        draw_quad(canvas, &corners, striped ? STRIPE_COLOUR : KS_SHEET_COLOUR);
    }
}

/* How far a box reaches from `origin` along a unit vector. */
static double reach_along(const ks_box *box, ks_vec3 origin, ks_vec3 direction) {
    ks_vec3 farthest = {direction.x > 0 ? box->high.x : box->low.x,
                        direction.y > 0 ? box->high.y : box->low.y,
                        direction.z > 0 ? box->high.z : box->low.z};
    return ks_dot(ks_sub(farthest, origin), direction);
}

/* The obstacle's point, carried along a unit vector as far as the sheet goes. */
static ks_vec3 carried(const sheet_scene *scene, ks_vec3 point, ks_vec3 direction, double sign) {
    direction = ks_scale(direction, sign);
    return ks_add_scaled(point, direction,
                         reach_along(&scene->floor, point, direction) + scene->margin);
}

static void across_axis(ks_vec3 axis, ks_vec3 across[2]) {
    across[0] =
        ks_unit(ks_cross(fabs(axis.y) < 0.9 ? (ks_vec3){0, 1, 0} : (ks_vec3){0, 0, 1}, axis));
    across[1] = ks_cross(axis, across[0]);
}

static void draw_plane(const sheet_scene *scene, ks_canvas *canvas, const ks_obstacle *plane) {
    ks_vec3 across[2];
    across_axis(plane->axis, across);
    quad corners;
    for (int k = 0; k < 4; k++) {
        ks_vec3 side = carried(scene, plane->point, across[0], k % 2 == 0 ? -1 : 1);
        corners.points[k] = carried(scene, side, across[1], k < 2 ? -1 : 1);
        corners.normals[k] = plane->axis;
    }
    if (ks_dot(plane->axis, canvas->towards_eye) > 0) {
        draw_quad(canvas, &corners, OBSTACLE_COLOUR);
    }
}

/* It is drawn as deep as the sheet goes. */
static ks_vec3 paraboloid_point(const ks_draped *draped, const ks_obstacle *shape, ks_site at,
                                ks_vec3 *normal) {
    ks_vec3 across[2];
    across_axis(shape->axis, across);
    double depth = reach_along(&draped->bounds, shape->point, ks_scale(shape->axis, -1));
    double r = sqrt(2 * shape->radius * ks_max(depth + draped->thickness, shape->radius)) * at.row /
               PARABOLOID_SIDES;
    double angle = 2 * KS_PI * at.column / PARABOLOID_SIDES;
    ks_vec3 out = ks_add_scaled(ks_scale(across[0], r * cos(angle)), across[1], r * sin(angle));
    *normal = ks_unit(ks_add_scaled(out, shape->axis, shape->radius));
    return ks_add_scaled(ks_add(shape->point, out), shape->axis, -r * r / (2 * shape->radius));
}

static void draw_paraboloid(const sheet_scene *scene, ks_canvas *canvas, const ks_obstacle *shape) {
    for (int i = 0; i < PARABOLOID_SIDES * PARABOLOID_SIDES; i++) {
        const ks_site cell = {i % PARABOLOID_SIDES, i / PARABOLOID_SIDES};
        quad corners;
        for (int k = 0; k < 4; k++) {
            corners.points[k] = paraboloid_point(scene->draped, shape, ks_cell_corner(cell, k),
                                                 &corners.normals[k]);
        }
        draw_quad(canvas, &corners, OBSTACLE_COLOUR);
    }
}

static ks_box floor_space(const ks_draped *draped) {
    ks_box box = draped->bounds;
    for (int i = 0; i < draped->obstacle_count * PARABOLOID_SIDES; i++) {
        const ks_obstacle *shape = &draped->obstacles[i / PARABOLOID_SIDES];
        if (shape->shape == KS_PARABOLOID) {
            ks_vec3 normal;
            box = ks_box_include(
                box, paraboloid_point(draped, shape, (ks_site){i, PARABOLOID_SIDES}, &normal));
        }
    }
    return box;
}

static void draw_stage(const sheet_scene *scene, ks_canvas *canvas) {
    const ks_draped *draped = scene->draped;
    for (int i = 0; i < draped->obstacle_count; i++) {
        const ks_obstacle *shape = &draped->obstacles[i];
        if (shape->shape == KS_PLANE) {
            draw_plane(scene, canvas, shape);
        } else if (shape->shape == KS_PARABOLOID) {
            draw_paraboloid(scene, canvas, shape);
        } else {
            ks_vec3 axis = shape->shape == KS_CYLINDER ? shape->axis : (ks_vec3){0, 0, 0};
            ks_canvas_capsule(canvas, carried(scene, shape->point, axis, -1),
                              carried(scene, shape->point, axis, 1), shape->radius,
                              OBSTACLE_COLOUR);
        }
    }
    for (int i = 1; i < KS_ARM_POINTS && draped->arm_radius > 0; i++) {
        ks_canvas_capsule(canvas, draped->arm[i - 1], draped->arm[i], draped->arm_radius,
                          OBSTACLE_COLOUR);
    }
}

static bool draw_part(void *context, int part, ks_canvas *canvas, ks_error *error) {
    (void)error;
    const sheet_scene *scene = context;
    const ks_draped *draped = scene->draped;
    if (part == 0) {
        draw_stage(scene, canvas);
        return true;
    }
    for (ks_site cell = {0, part - 1}; cell.column < draped->surface.columns; cell.column++) {
        const int site = cell.row * draped->surface.columns + cell.column;
        if (draped->has_cell[site]) {
            draw_cell(scene, canvas, cell);
        }
        if (draped->is_pinned[site]) {
            ks_vec3 normal;
            ks_vec3 p = ks_patches_at(&draped->surface, cell.column, cell.row, &normal);
            ks_canvas_capsule(canvas, p, p, scene->margin / 8, PIN_COLOUR);
        }
    }
    return true;
}

ks_camera ks_sheet_camera(ks_view view, int pixels) {
    static const ks_vec3 eyes[] = {[KS_VIEW_FACE] = {0.5, -1, 0.45},
                                   [KS_VIEW_BACK] = {-0.5, 1, 0.45},
                                   [KS_VIEW_SIDE] = {1, 0, 0},
                                   [KS_VIEW_TOP] = {0, -1e-6, 1},
                                   [KS_VIEW_OBLIQUE] = {1, -1, 1.2}};
    return (ks_camera){eyes[view], {0, 0, 1}, pixels > 0 ? pixels : DEFAULT_PIXELS};
}

bool ks_sheet_picture_write(ks_team *team, const ks_draped *draped, ks_view view, int pixels,
                            const char *path, ks_error *error) {
    const ks_patches *surface = &draped->surface;
    const double extent = ks_distance(draped->bounds.low, draped->bounds.high);
    ks_pool pool = {0};
    sheet_scene sheet = {draped, ks_sheet_clearance(draped, &pool, error),
                         1 + FINE_QUADS_ACROSS / (int)ks_max(surface->columns, surface->rows),
                         MARGIN * extent, floor_space(draped)};
    ks_view_scene scene = {1 + surface->rows, draw_part, &sheet, extent / 100, 0};
    const bool ok = ks_team_agree(team, sheet.clearance != NULL, error) &&
                    ks_picture_write(team, &scene, ks_sheet_camera(view, pixels), path, error);
    ks_pool_release(&pool);
    return ok;
}
