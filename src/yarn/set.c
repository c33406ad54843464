/* The rest shapes of the set yarn. A plain loop's is the shape to which unset jersey of its stitch
 * length relaxes, so set leaves jersey's gauge alone. Any other piece's is its mesh-loop shape. */
#include "yarn/cell.h"
#include "yarn/model.h"

/* Other figures rest on these shapes, so they are relaxed well past the usual tolerance. */
static const double TOLERANCE_SCALE = 0.1;
enum { MOST_ITERATIONS = 400 };

/* The turn of a polygon at each of `count` corners, from the second on. */
static void find_turns(const ks_vec3 *corners, int count, ks_vec3 *turns) {
    for (int i = 0; i < count; i++) {
        ks_vec3 before = ks_sub(corners[i + 1], corners[i]);
        ks_vec3 after = ks_sub(corners[i + 2], corners[i + 1]);
        ks_vec3 middle = ks_lerp(before, after, 0.5);
        turns[i] = ks_scale(ks_cross(before, after), 1 / ks_dot(middle, middle));
    }
}

/* `turns` are at a loop's nodes, both sinkers included. A corner of angle a has the turn 2 tan(a /
 * 2), and the weights allow for that, so that at rest they balance the rod kernel's a^2 / 2. */
static const ks_rest_shape *make_shape(ks_pool *pool, const ks_vec3 *turns, int segments) {
    int groups = segments / KS_LANES + 1;
    ks_rest_shape *shape =
        ks_pool_alloc(pool, 1, sizeof *shape + (size_t)groups * sizeof(ks_wide3));
    if (shape == NULL) {
        return NULL;
    }
    shape->groups = groups;
    for (int end = 0; end < 2 * segments; end++) {
        int node = (end + 1) / 2;
        int other = end % 2 == 0 ? node + 1 : node - 1;
        ks_vec3 mean = ks_lerp(turns[node], turns[other], 1.0 / 3);
        double tangent = ks_norm(mean) / 2 + 1e-9;
        ks_vec3 angle = ks_scale(mean, atan(tangent) / tangent);
        ks_vec3 weight = ks_scale(angle, 0.5 / (1 + tangent * tangent));
        ks_wide3 *weights = &shape->weights[node / KS_LANES];
        weights->x[node % KS_LANES] += (float)weight.x;
        weights->y[node % KS_LANES] += (float)weight.y;
        weights->z[node % KS_LANES] += (float)weight.z;
        shape->square += (float)ks_dot(
            ks_add_scaled(ks_scale(weight, 2), angle, -0.5 * atan(tangent) / tangent), turns[node]);
    }
    return shape;
}

static bool relax_plain_loop(const ks_yarn *yarn, double length, ks_vec3 *turns, ks_error *error) {
    ks_chart repeat = {
        1, 1, 1, 1, (uint8_t[]){0}, 1, &(ks_zone){.type = KS_KNIT, .length = length}};
    ks_material unset = yarn->material;
    unset.set = unset.posture_stiffness = 0;
    ks_cell cell;
    bool ok = ks_cell_create(&cell, &repeat, &unset, TOLERANCE_SCALE, error) &&
              ks_solve(&cell.solver, MOST_ITERATIONS, error);
    if (ok) {
        int segments = yarn->fabric.segments;
        ks_vec3 corners[KS_MAX_PIECE_POINTS];
        for (int i = -1; i <= segments + 1; i++) {
            corners[i + 1] = ks_endless_point(cell.yarn, cell.solver.position,
                                              (ks_place){(i + segments) / segments - 1, 0},
                                              (i + segments) % segments);
        }
        find_turns(corners, segments + 1, turns);
    }
    ks_cell_release(&cell);
    return ok;
}

/* A loop whose holder is of the other face tilts instead of arching, and is set flat. */
static void flatten(ks_vec3 *turns, int segments) {
    for (int node = 0; node <= segments; node++) {
        turns[node] = (ks_vec3){0, 0, turns[node].z};
    }
}

static const ks_rest_shape *drawn_shape(ks_yarn *yarn, const ks_stitch *stitch,
                                        const ks_piece *piece) {
    ks_loop_path path;
    ks_loop_path_of(&yarn->fabric, stitch, &path);
    ks_vec3 *nodes = path.nodes + piece->lead;
    int segments = piece->loop_segments + piece->extra_segments;
    for (int i = 0; i <= segments; i++) {
        nodes[i] = ks_drawn_point(nodes[i]);
    }
    ks_vec3 turns[KS_MAX_PIECE_POINTS] = {0};
    find_turns(nodes, segments - 1, turns + 1);
    turns[0] = ks_scale(turns[1], 0.5);
    turns[segments] = ks_scale(turns[segments - 1], 0.5);
    return make_shape(&yarn->pool, turns, segments);
}

static bool is_plain(const ks_stitch *stitch) {
    return ks_forms_loop(stitch->type) && !stitch->cast_on && stitch->entry == KS_SINKER &&
           stitch->exit == KS_SINKER && stitch->head == KS_KNITTED &&
           stitch->holder.course == stitch->place.course + 1;
}

bool ks_prepare_set(ks_yarn *yarn, ks_error *error) {
    const ks_fabric *fabric = &yarn->fabric;
    double set = yarn->material.set;
    if (set == 0) {
        return true;
    }
    const ks_rest_shape *plain[KS_MAX_ZONES][2] = {0}; /* arched, and flat */
    yarn->set_loops = KS_NEW(&yarn->pool, ks_set_loop, yarn->stitch_count);
    for (size_t i = 0; yarn->set_loops != NULL && i < yarn->stitch_count; i++) {
        ks_stitch stitch = ks_fabric_stitch(fabric, ks_place_of(yarn->stitches[i]));
        ks_piece piece = ks_piece_of(fabric, &stitch);
        double rigidity = yarn->material.bending * piece.loop_segments / piece.loop_length;
        if (!is_plain(&stitch)) {
            /* Edges and held loops have no neighbours to hold their form, which friction does in a
             * real fabric. So they take the set twice over. */
            yarn->set_loops[i] = (ks_set_loop){drawn_shape(yarn, &stitch, &piece),
                                               (float)(set * (2 - set) * rigidity)};
            continue;
        }
        int zone = ks_chart_zone_at(fabric->chart, stitch.place.wale, stitch.place.course);
        if (plain[zone][0] == NULL) {
            ks_vec3 turns[KS_MAX_PIECE_POINTS];
            if (!relax_plain_loop(yarn, fabric->chart->zones[zone].length, turns, error)) {
                return false;
            }
            plain[zone][0] = make_shape(&yarn->pool, turns, fabric->segments);
            flatten(turns, fabric->segments);
            plain[zone][1] = make_shape(&yarn->pool, turns, fabric->segments);
        }
        bool flat = ks_fabric_type(fabric, stitch.holder) != stitch.type;
        yarn->set_loops[i] = (ks_set_loop){plain[zone][flat], (float)(set * rigidity)};
    }
    return ks_pool_check(&yarn->pool, error);
}
