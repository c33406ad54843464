/* Lays this rank's loops on the start surface. */
#include "yarn/model.h"

/* A loop of fewer diameters than this is squeezed in depth as well. */
static const double ROOMY_LOOP = 15;

/* A far longer step than the other at a node would throw its control point past the next bend. */
static const double MOST_UNEVEN = 2.6;

static ks_vec3 evened(ks_vec3 node, ks_vec3 neighbour, ks_vec3 opposite) {
    const double step = ks_span_in_wales(ks_sub(neighbour, node));
    const double most = MOST_UNEVEN * ks_span_in_wales(ks_sub(opposite, node));
    return step > most ? ks_lerp(node, neighbour, most / step) : neighbour;
}

/* A B-spline passes inside its control points, by a sixth of their second difference. */
static ks_vec3 control_point(const ks_yarn *yarn, const ks_loop_path *path, int i) {
    const ks_vec3 *node = &path->nodes[i];
    if (yarn->material.model.basis != KS_B_SPLINE) {
        return *node;
    }
    ks_vec3 mirrored = {2 * node[0].x - node[1].x, node[1].y, node[0].z};
    const ks_vec3 before = i > 0 ? node[-1] : mirrored;
    return ks_lerp(
        *node, ks_lerp(evened(*node, before, node[1]), evened(*node, node[1], before), 0.5), -0.4);
}

static double depth_unit(const ks_yarn *yarn) {
    double roomy = yarn->graph.shortest_loop / ROOMY_LOOP;
    return yarn->material.fill > 0 ? roomy : ks_min(yarn->material.diameter, roomy);
}

static void lay_path(const ks_yarn *yarn, const ks_loop_path *path, ks_cell_points points,
                     ks_embedding surface, ks_vec3 *position) {
    double depth = depth_unit(yarn);
    for (int i = 0; i < points.count; i++) {
        ks_vec3 at = control_point(yarn, path, i);
        position[points.first + i] = yarn->graph.form == KS_ENDLESS
                                         ? (ks_vec3){0, 0, at.z * depth}
                                         : surface.point(surface.context, points.column + at.x,
                                                         points.row + at.y, at.z * depth);
    }
}

static void lay_piece(ks_yarn *yarn, const ks_loop *stitch, ks_cell_points points,
                      ks_landmarks *marks) {
    ks_loop_path path;
    ks_loop_path_of(&yarn->graph, stitch, KS_AS_KNITTED, &path);
    *marks = path.marks;
    for (int i = 0; i < points.count; i++) {
        ks_vec3 at = control_point(yarn, &path, i);
        yarn->mesh_positions[points.first + i] = (ks_cell_position){(float)at.x, (float)at.y};
    }
    lay_path(yarn, &path, points, yarn->scene.start, yarn->position);
}

static void lay_pitch(const ks_yarn *yarn, ks_embedding surface, ks_vec3 *position) {
    if (yarn->graph.form == KS_ENDLESS) {
        ks_vec3 pitch = ks_sub(surface.point(surface.context, 1, 1, 0),
                               surface.point(surface.context, 0, 0, 0));
        position[ks_pitch_point(yarn)] = (ks_vec3){pitch.x, pitch.y, 0};
    }
}

void ks_yarn_lay_on(const ks_yarn *yarn, ks_embedding surface, ks_vec3 *position) {
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        ks_loop stitch = ks_graph_loop(&yarn->graph, ks_own_loop(yarn, i));
        ks_loop_path path;
        ks_loop_path_of(&yarn->graph, &stitch, KS_AS_KNITTED, &path);
        lay_path(yarn, &path, yarn->stitches[i], surface, position);
    }
    lay_pitch(yarn, surface, position);
}

static bool is_pinned(const ks_yarn *yarn, ks_loop_id place) {
    return yarn->scene.is_pinned != NULL &&
           yarn->scene.is_pinned(yarn->scene.context, ks_place_of(place));
}

static void pin_piece(ks_yarn *yarn, ks_cell_points points, const ks_piece *piece) {
    ks_pin pin = {.first = points.first + piece->lead + 1, .count = piece->loop_segments - 1};
    for (ks_index i = pin.first; i < pin.first + pin.count; i++) {
        pin.target = ks_add_scaled(pin.target, yarn->position[i], 1.0 / pin.count);
    }
    yarn->pins[yarn->pin_count++] = pin;
}

/* With no arrays to fill yet, it only counts. */
static void knit_blocks(ks_yarn *yarn, bool counting) {
    const ks_layout *layout = &yarn->layout;
    yarn->stitch_count = 0;
    yarn->pin_count = 0;
    for (int owned = 0; owned < layout->owned_count; owned++) {
        ks_cell_range cells = ks_grid_block_cells(&layout->grid, layout->owned[owned]);
        ks_index next_point = layout->first_index[owned];
        for (ks_walk walk = ks_walk_over(&yarn->graph, cells); ks_walk_on(&walk);) {
            ks_loop_id place = walk.id;
            size_t number = yarn->stitch_count++;
            if (counting) {
                yarn->pin_count += is_pinned(yarn, place);
                continue;
            }
            ks_loop stitch = ks_graph_loop(&yarn->graph, place);
            ks_piece piece = ks_piece_of(&yarn->graph, &stitch);
            ks_cell_points points = {place.wale, place.course, next_point, piece.point_count};
            yarn->stitches[number] = points;
            next_point += piece.point_count;
            lay_piece(yarn, &stitch, points, &yarn->marks[number]);
            if (is_pinned(yarn, place)) {
                pin_piece(yarn, points, &piece);
            }
        }
        yarn->first_stitch[owned + 1] = yarn->stitch_count;
    }
}

bool ks_knit_stitches(ks_yarn *yarn, ks_error *error) {
    ks_pool *pool = &yarn->pool;
    yarn->first_stitch = KS_NEW(pool, size_t, yarn->layout.owned_count + 1);
    if (!ks_numbering_create(&yarn->numbering, &yarn->graph, &yarn->layout, pool, error)) {
        return false;
    }
    knit_blocks(yarn, true);
    yarn->patches = KS_NEW(pool, ks_patch, yarn->layout.owned_count);
    yarn->position = KS_NEW(pool, ks_vec3, yarn->layout.point_count);
    yarn->mesh_positions = KS_NEW(pool, ks_cell_position, yarn->layout.point_count);
    yarn->stitches = KS_NEW(pool, ks_cell_points, yarn->stitch_count);
    yarn->marks = KS_NEW(pool, ks_landmarks, yarn->stitch_count);
    yarn->items = KS_NEW(pool, ks_item, yarn->stitch_count);
    yarn->pins = KS_NEW(pool, ks_pin, yarn->pin_count);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    knit_blocks(yarn, false);
    lay_pitch(yarn, yarn->scene.start, yarn->position);
    return true;
}
