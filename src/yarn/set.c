/* The rest shapes of the set yarn. A plain loop's is the shape to which unset jersey of its stitch
 * length relaxes, so set leaves jersey's gauge alone. Beside the other face its sinker is turned.
 * Any other piece's is its mesh-loop shape. */
#include "yarn/model.h"

/* The share of a loop's yarn, at each end, that turns with its sinker. */
static const double FOOT = 0.25;

/* The test of convergence needs a positive energy, and a loop that is drawn with sharper corners
 * than it can take would fall below zero at a high set. This only moves the zero. */
static const double DRAWN_ENERGY_MARGIN = 1.4;

/* Which of a plain loop's neighbours are of the other face. */
enum { OTHER_BEFORE = 1, OTHER_AFTER = 2, OTHER_ABOVE = 4, CONTEXTS = 8 };

/* A zone's shapes, each made when a loop first needs it. */
typedef struct zone_shapes {
    ks_vec3 *jersey; /* the turns of its relaxed loop */
    const ks_rest_shape *shapes[KS_MOST_DRAWN_OUT + 1][CONTEXTS];
} zone_shapes;

/* The turn of a polygon at each of `count` corners, from the second on. */
static void find_turns(const ks_vec3 *corners, int count, ks_vec3 *turns) {
    for (int i = 0; i < count; i++) {
        ks_vec3 before = ks_sub(corners[i + 1], corners[i]);
        ks_vec3 after = ks_sub(corners[i + 2], corners[i + 1]);
        ks_vec3 middle = ks_lerp(before, after, 0.5);
        turns[i] = ks_scale(ks_cross(before, after), 1 / ks_dot(middle, middle));
    }
}

/* `turns` are at a loop's nodes, both sinkers included. A corner of angle a turns by 2 tan(a/2).
 * The weights allow for that, so that at rest they balance the rod kernel's a^2/2. */
static ks_rest_shape *make_shape(ks_pool *pool, const ks_vec3 *turns, int segments) {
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

/* The yarn takes its set while the machine draws the fabric out along its wales. */
static void take_down(const ks_material *material, ks_vec3 *points, int count) {
    double stretch = 1 + material->take_down;
    for (int i = 0; i < count; i++) {
        points[i].x /= stretch;
        points[i].y *= stretch;
    }
}

static bool relax_plain_loop(const ks_yarn *yarn, int zone, double length, ks_vec3 *turns,
                             ks_error *error) {
    ks_vec3 corners[KS_MAX_PIECE_POINTS];
    ks_material own = yarn->material;
    own.yarns[0] = *ks_yarn_of_zone(&yarn->material, zone); /* the jersey is of the first yarn */
    if (!yarn->find_jersey(&own, length, corners, error)) {
        return false;
    }
    take_down(&yarn->material, corners, yarn->graph.segments + 3);
    find_turns(corners, yarn->graph.segments + 1, turns);
    return true;
}

/* Returns the count of segments. */
static int find_drawn_turns(const ks_material *material, const ks_graph *graph,
                            const ks_loop *stitch, ks_beds beds, ks_vec3 *turns) {
    ks_piece piece = ks_piece_of(graph, stitch);
    ks_loop_path path;
    ks_loop_path_of(graph, stitch, beds, &path);
    ks_vec3 *nodes = path.nodes + piece.lead;
    int segments = piece.loop_segments + piece.extra_segments;
    for (int i = 0; i <= segments; i++) {
        nodes[i] = ks_drawn_point(nodes[i]);
    }
    take_down(material, nodes, segments + 1);
    find_turns(nodes, segments - 1, turns + 1);
    turns[0] = ks_scale(turns[1], 0.5);
    turns[segments] = ks_scale(turns[segments - 1], 0.5);
    return segments;
}

/* Loops that have no like neighbours to hold their form, which friction does in a real fabric, take
 * the set twice over. That multiplies it by this. */
static double second_setting(const ks_material *material, int zone) {
    return 2 - material->set * ks_yarn_of_zone(material, zone)->set;
}

/* Between a knit and a purl, yarn is set while it crosses from one bed to the other. The sinker
 * still spans half a wale, so it slants out of the fabric by as much as takes up the bed gap. */
static double slant_of(const ks_yarn *yarn, double length) {
    double span = ks_plain_pitch(length).wale / 2;
    return acos(span / (span + yarn->graph.bed_gap + yarn->material.least_bed_gap * length));
}

/* Turns a loop's feet about its wale, on the sides that `context` names. */
static void slant_feet(ks_vec3 *turns, int segments, int context, double slant) {
    for (int node = 0; node <= segments; node++) {
        bool first_half = 2 * node < segments;
        double nearness = 1 - ks_min(node, segments - node) / (FOOT * segments);
        double angle = (first_half ? 1 : -1) * slant * nearness;
        ks_vec3 turn = turns[node];
        if (nearness > 0 && (context & (first_half ? OTHER_BEFORE : OTHER_AFTER))) {
            turns[node].x = turn.x * cos(angle) - turn.z * sin(angle);
            turns[node].z = turn.x * sin(angle) + turn.z * cos(angle);
        }
    }
}

static bool crosses_to(const ks_graph *graph, const ks_loop *stitch, ks_join join,
                       ks_loop_id place) {
    if (join != KS_SINKER || stitch->type == KS_MISS) {
        return false;
    }
    const ks_loop other = ks_graph_loop(graph, place);
    return !ks_is_loose_float(&other) && !ks_has_same_face(stitch, &other);
}

/* It is drawn as if on one bed. Drawn flat between two, its sinkers would hold a cardigan open. */
static ks_set_loop odd_loop(ks_yarn *yarn, const ks_loop *stitch, double stiffness) {
    const ks_graph *graph = &yarn->graph;
    ks_vec3 turns[KS_MAX_PIECE_POINTS] = {0};
    int segments = find_drawn_turns(&yarn->material, graph, stitch, KS_ON_ONE_BED, turns);
    int context = OTHER_BEFORE * crosses_to(graph, stitch, stitch->entry, stitch->previous) +
                  OTHER_AFTER * crosses_to(graph, stitch, stitch->exit, stitch->next);
    slant_feet(turns, ks_piece_of(graph, stitch).loop_segments, context,
               stitch->face * stitch->direction * slant_of(yarn, stitch->stitch_length));
    return (ks_set_loop){make_shape(&yarn->pool, turns, segments),
                         (float)(second_setting(&yarn->material, stitch->zone) * stiffness)};
}

/* Under the other face a loop is an S from the side, not an arch, and that is set twice over. It is
 * drawn from a repeat of its own, so that its bits do not depend on where a rank first meets it. */
static const ks_rest_shape *shape_under_other_face(ks_yarn *yarn, int zone, int context,
                                                   double length, int segments) {
    uint8_t tile[2][3] = {{(context & OTHER_BEFORE) != 0, 0, (context & OTHER_AFTER) != 0},
                          {1, 1, 1}};
    ks_zone zones[] = {{.type = KS_KNIT, .length = length}, {.type = KS_PURL, .length = length}};
    ks_chart chart = {3, 2, 3, 2, &tile[0][0], 2, .zones = zones};
    ks_graph repeat =
        ks_chart_graph(&chart, KS_ENDLESS, &(ks_model_settings){.segments = segments});
    ks_loop stitch = ks_graph_loop(&repeat, (ks_loop_id){1, 0, 0});
    ks_vec3 turns[KS_MAX_PIECE_POINTS] = {0};
    find_drawn_turns(&yarn->material, &repeat, &stitch, KS_AS_KNITTED, turns);
    for (int node = 0; node <= segments; node++) {
        turns[node].x *= second_setting(&yarn->material, zone);
        turns[node].y *= second_setting(&yarn->material, zone);
    }
    ks_rest_shape *shape = make_shape(&yarn->pool, turns, segments);
    if (shape != NULL) {
        shape->square *= (float)DRAWN_ENERGY_MARGIN;
    }
    return shape;
}

static const ks_rest_shape *arched_shape(ks_yarn *yarn, int context, double length,
                                         const ks_vec3 *jersey, int segments) {
    const int plain = yarn->graph.segments;
    ks_vec3 turns[KS_MAX_PIECE_POINTS] = {0};
    for (int node = 0; node <= segments; node++) { /* a loop that starts drawn out has more */
        const int before = node * plain / segments;
        const double beyond = (double)(node * plain % segments) / segments;
        turns[node] = ks_scale(ks_lerp(jersey[before], jersey[before + (beyond > 0)], beyond),
                               (double)plain / segments);
    }
    slant_feet(turns, segments, context, slant_of(yarn, length));
    return make_shape(&yarn->pool, turns, segments);
}

static bool is_plain(const ks_loop *stitch) {
    return ks_forms_loop(stitch->type) && !stitch->substituted && !ks_is_cast_on(stitch) &&
           stitch->entry == KS_SINKER && stitch->exit == KS_SINKER && stitch->head == KS_KNITTED &&
           stitch->to_holder.course == 1;
}

static bool is_other_face(const ks_graph *graph, const ks_loop *stitch, ks_loop_id place) {
    if (graph->source->lay == NULL) { /* the quick way, where no course folds back */
        const ks_stitch_type type = ks_graph_type_of(graph, place);
        return ks_forms_loop(type) && type != stitch->type;
    }
    const ks_loop other = ks_graph_loop(graph, place);
    return ks_forms_loop(other.type) && !ks_has_same_face(stitch, &other);
}

/* A failure to allocate is left in the yarn's pool. */
static bool find_plain_shape(ks_yarn *yarn, const ks_loop *stitch, zone_shapes *known,
                             const ks_rest_shape **shape, ks_error *error) {
    const ks_graph *graph = &yarn->graph;
    double length = stitch->stitch_length;
    zone_shapes *own = &known[stitch->zone];
    int context = OTHER_BEFORE * is_other_face(graph, stitch, stitch->previous) +
                  OTHER_AFTER * is_other_face(graph, stitch, stitch->next) +
                  OTHER_ABOVE * (stitch->holder_face != stitch->face);
    if (!(context & OTHER_ABOVE) && own->jersey == NULL) {
        own->jersey = KS_NEW(&yarn->pool, ks_vec3, graph->segments + 1);
        if (!ks_pool_check(&yarn->pool, error) ||
            !relax_plain_loop(yarn, stitch->zone, length, own->jersey, error)) {
            return false;
        }
    }
    const ks_rest_shape **kept = &own->shapes[stitch->drawn_out][context];
    if (*kept == NULL) {
        const int segments = ks_piece_of(graph, stitch).loop_segments;
        *kept = context & OTHER_ABOVE
                    ? shape_under_other_face(yarn, stitch->zone, context, length, segments)
                    : arched_shape(yarn, context, length, own->jersey, segments);
    }
    *shape = *kept;
    return true;
}

bool ks_prepare_set(ks_yarn *yarn, ks_error *error) {
    const ks_material *material = &yarn->material;
    if (material->set == 0) {
        return true;
    }
    zone_shapes known[KS_MAX_ZONES] = {0};
    yarn->set_loops = KS_NEW(&yarn->pool, ks_set_loop, yarn->stitch_count);
    for (size_t i = 0; yarn->set_loops != NULL && i < yarn->stitch_count; i++) {
        ks_loop stitch = ks_graph_loop(&yarn->graph, ks_own_loop(yarn, i));
        ks_piece piece = ks_piece_of(&yarn->graph, &stitch);
        const ks_own_yarn *own = ks_yarn_of_zone(material, stitch.zone);
        double stiffness = material->set * own->set * material->bending * own->bending *
                           piece.loop_segments / piece.loop_length;
        ks_set_loop *loop = &yarn->set_loops[i];
        loop->stiffness = (float)stiffness;
        if (!is_plain(&stitch)) {
            *loop = odd_loop(yarn, &stitch, stiffness);
        } else if (!find_plain_shape(yarn, &stitch, known, &loop->shape, error)) {
            return false;
        }
    }
    return ks_pool_check(&yarn->pool, error);
}
