#include "export/tubes.h"

#include "export/curve.h"
#include "export/strands.h"

/* Curvature times the yarn's radius, below which the Frenet normal is only noise. */
static const double STRAIGHT = 1e-6;

typedef struct frame {
    ks_vec3 centre, tangent, normal;
} frame;

typedef struct sweep {
    ks_mesh mesh;
    ks_tube_style style;
    double radius;      /* of the segment in hand */
    int64_t node_count; /* of this strand, so far */
    ks_vec3 nodes[4];   /* the latest */
    ks_yarn_look looks[4];
    int64_t ring; /* first vertex of the latest ring; -1 before a strand's first */
    frame frame;
} sweep;

static ks_vec3 mirrored(ks_vec3 vector, ks_vec3 mirror_normal) {
    ks_vec3 unit = ks_unit(mirror_normal);
    return ks_add_scaled(vector, unit, -2 * ks_dot(vector, unit));
}

/* The double reflection of Wang, Juttler, Zheng and Liu, which does not turn about the tangent. */
static ks_vec3 carried_normal(frame from, frame to) {
    ks_vec3 step = ks_sub(to.centre, from.centre);
    return mirrored(mirrored(from.normal, step), ks_sub(to.tangent, mirrored(from.tangent, step)));
}

static frame frame_at(const sweep *tube, const ks_curve *curve, double t) {
    ks_vec3 velocity = ks_curve_velocity(curve, t);
    frame next = {.centre = ks_curve_point(curve, t), .tangent = ks_unit(velocity)};
    ks_vec3 inwards = ks_across(ks_curve_acceleration(curve, t), next.tangent);
    if (tube->style.frames == KS_FRENET &&
        ks_norm(inwards) * tube->radius > STRAIGHT * ks_dot(velocity, velocity)) {
        next.normal = inwards;
    } else if (tube->ring >= 0) {
        next.normal = carried_normal(tube->frame, next);
    } else {
        next.normal = fabs(next.tangent.z) < 0.7 ? (ks_vec3){0, 0, 1} : (ks_vec3){1, 0, 0};
    }
    next.normal = ks_unit(ks_across(next.normal, next.tangent));
    return next;
}

/* Closes the latest ring, on the side that `facing` (1 or -1) times its tangent points to. */
static void add_cap(sweep *tube, int facing, uint32_t colour) {
    int sides = tube->style.sides;
    int64_t middle = ks_mesh_add_vertex(&tube->mesh, tube->frame.centre,
                                        ks_scale(tube->frame.tangent, facing), colour);
    for (int i = 0; i < sides; i++) {
        ks_mesh_add_triangle(&tube->mesh, middle, tube->ring + i,
                             tube->ring + (i + facing + sides) % sides, colour);
    }
}

static void add_ring(sweep *tube, const ks_curve *curve, double t, uint32_t colour) {
    int sides = tube->style.sides;
    int64_t previous = tube->ring;
    frame at = frame_at(tube, curve, t);
    ks_vec3 binormal = ks_cross(at.tangent, at.normal);
    tube->frame = at;
    tube->ring = tube->mesh.vertex_count;
    for (int i = 0; i < sides; i++) {
        double angle = 2 * KS_PI * i / sides;
        ks_vec3 out = ks_add_scaled(ks_scale(at.normal, cos(angle)), binormal, sin(angle));
        ks_mesh_add_vertex(&tube->mesh, ks_add_scaled(at.centre, out, tube->radius), out, colour);
    }
    if (previous < 0) {
        add_cap(tube, -1, colour);
        return;
    }
    for (int i = 0; i < sides; i++) {
        int next = (i + 1) % sides;
        ks_mesh_add_triangle(&tube->mesh, previous + i, previous + next, tube->ring + next, colour);
        ks_mesh_add_triangle(&tube->mesh, previous + i, tube->ring + next, tube->ring + i, colour);
    }
}

/* A node completes the segment that ends at the node before it. */
static void add_node(void *context, ks_vec3 position, ks_yarn_look look) {
    sweep *tube = context;
    for (int i = 0; i < 3; i++) {
        tube->nodes[i] = tube->nodes[i + 1];
        tube->looks[i] = tube->looks[i + 1];
    }
    tube->nodes[3] = position;
    tube->looks[3] = look;
    if (++tube->node_count < 3) {
        return;
    }
    if (tube->node_count == 3) {
        tube->nodes[0] = ks_curve_beyond(tube->nodes[1], tube->nodes[2]);
    }
    ks_curve curve = ks_curve_through(tube->nodes);
    tube->radius = tube->looks[1].radius;
    for (int i = tube->ring < 0 ? 0 : 1; i <= tube->style.rings; i++) {
        add_ring(tube, &curve, (double)i / tube->style.rings, tube->looks[1].colour);
    }
}

static void end_strand(void *context) {
    sweep *tube = context;
    if (tube->node_count >= 2) {
        add_node(tube, ks_curve_beyond(tube->nodes[3], tube->nodes[2]), tube->looks[3]);
        add_cap(tube, 1, tube->looks[1].colour);
    }
    tube->node_count = 0;
    tube->ring = -1;
}

bool ks_tubes_write(const ks_result *result, ks_cell_range range, ks_tube_style style,
                    ks_mesh_format format, const char *path, ks_error *error) {
    sweep tube = {.style = style, .ring = -1};
    if (!ks_mesh_open(&tube.mesh, path, format, error)) {
        return false;
    }
    if (!ks_strands_follow(result, range, &(ks_strand_visitor){add_node, end_strand, &tube},
                           error)) {
        ks_mesh_discard(&tube.mesh);
        return false;
    }
    return ks_mesh_commit(&tube.mesh, error);
}
