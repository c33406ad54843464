/* The yarn's energies in plain scalar doubles, with every sphere pair of each segment pair tried.
 * The kernels are tested against it, and timed against it. It takes the material's constants, but
 * none of its tables. */
#ifndef KS_TESTS_YARN_REFERENCE_H
#define KS_TESTS_YARN_REFERENCE_H

#include <stdlib.h>

#include "yarn/model.h"
#include "yarn/search/pair_list.h"

enum { MOST_SPHERES = KS_MAX_SPHERE_GROUPS * KS_LANES };

/* A row of slots, as in a patch: the segment at a slot feels that slot and the next three. */
typedef struct reference {
    const ks_material *material;
    ks_weights node, spheres[MOST_SPHERES];
    ks_weights first_derivative[KS_MAX_QUADRATURE], second_derivative[KS_MAX_QUADRATURE];
    double simpson[KS_MAX_QUADRATURE];

    int slot_count;
    const float *rest_length;
    bool moving;
    bool *bound_off;
    const ks_graph *graph;
    const ks_loop_id *place; /* of each segment; only a yarn that fills its loops needs these two */
    ks_vec3 *position, *velocity, *force;
    ks_vec3 *sphere_position, *sphere_velocity, *sphere_force;
    double energy[KS_ENERGY_TERMS];
} reference;

static inline ks_weights spline_weights(ks_basis basis, double s) {
    double t = 1 - s;
    if (basis == KS_B_SPLINE) {
        return (ks_weights){{t * t * t / 6, (4 - 3 * s * s * (1 + t)) / 6,
                             (4 - 3 * t * t * (1 + s)) / 6, s * s * s / 6}};
    }
    return (ks_weights){
        {-s * t * t / 2, 1 - s * s * (5 - 3 * s) / 2, 1 - t * t * (5 - 3 * t) / 2, -t * s * s / 2}};
}

/* Differences over five points are exact for a cubic. */
static inline ks_weights spline_derivative(ks_basis basis, double s, int order) {
    const double stencils[2][5] = {{1, -8, 0, 8, -1}, {-1, 16, -30, 16, -1}};
    ks_weights sum = {{0}};
    for (int i = 0; i < 5; i++) {
        ks_weights at = spline_weights(basis, s + i - 2);
        for (int k = 0; k < 4; k++) {
            sum.of[k] += at.of[k] * stencils[order - 1][i] / 12;
        }
    }
    return sum;
}

/* With room for `slots` in `pool`, which the caller checks. */
static inline reference reference_of(const ks_material *m, int slots, ks_pool *pool) {
    reference r = {.material = m, .node = spline_weights(m->model.basis, 0)};
    int last = m->quadrature_count - 1;
    for (int i = 0; i <= last; i++) {
        r.first_derivative[i] = spline_derivative(m->model.basis, (double)i / last, 1);
        r.second_derivative[i] = spline_derivative(m->model.basis, (double)i / last, 2);
        r.simpson[i] = (i == 0 || i == last ? 1 : 2 + 2 * (i % 2)) / (3.0 * last);
    }
    for (int i = 0; i < m->model.spheres; i++) {
        r.spheres[i] = spline_weights(m->model.basis, (i + 0.5) / m->model.spheres);
    }
    r.bound_off = KS_NEW(pool, bool, slots);
    r.position = KS_NEW(pool, ks_vec3, slots);
    r.velocity = KS_NEW(pool, ks_vec3, slots);
    r.force = KS_NEW(pool, ks_vec3, slots);
    r.sphere_position = KS_NEW(pool, ks_vec3, slots * m->model.spheres);
    r.sphere_velocity = KS_NEW(pool, ks_vec3, slots * m->model.spheres);
    r.sphere_force = KS_NEW(pool, ks_vec3, slots * m->model.spheres);
    return r;
}

static inline ks_vec3 blend(const ks_vec3 *points, const ks_weights *weights) {
    ks_vec3 sum = {0};
    for (int k = 0; k < 4; k++) {
        sum = ks_add_scaled(sum, points[k], weights->of[k]);
    }
    return sum;
}

static inline void push(ks_vec3 *on, ks_vec3 force, double factor) {
    *on = ks_add_scaled(*on, force, factor);
}

static inline void share_out(ks_vec3 *on, const ks_weights *weights, ks_vec3 force) {
    for (int k = 0; k < 4; k++) {
        push(&on[k], force, weights->of[k]);
    }
}

/* Returns the tension, and adds `share` of the segment's energy. */
static inline double reference_tension(reference *r, double length, double rest, double share) {
    double strain = length / rest - 1;
    double elastic = ks_clamp(strain, -r->material->yield_strain, r->material->yield_strain);
    double tension = r->material->stretching * elastic;
    r->energy[KS_STRETCH_ENERGY] += share * rest * tension * (elastic / 2 + (strain - elastic));
    return tension;
}

/* The tangent turns at |v x a| / |v|^2 for each unit of the spline's parameter. */
static inline void reference_bend(reference *r, int slot, int node, ks_vec3 v) {
    ks_vec3 a = blend(r->position + slot, &r->second_derivative[node]);
    ks_vec3 normal = ks_cross(v, a);
    double square = ks_dot(v, v);
    double stiffness =
        r->simpson[node] * r->material->bending / (r->rest_length[slot] * square * square);
    double energy = stiffness * ks_dot(normal, normal) / 2;
    r->energy[KS_BEND_ENERGY] += energy;
    share_out(r->force + slot, &r->first_derivative[node],
              ks_add_scaled(ks_scale(v, 4 * energy / square), ks_cross(a, normal), -stiffness));
    share_out(r->force + slot, &r->second_derivative[node],
              ks_scale(ks_cross(normal, v), -stiffness));
}

static inline void reference_fold(reference *r, int slot, double rest) {
    const ks_vec3 *p = r->position + slot;
    const ks_vec3 steps[2] = {ks_sub(p[1], p[0]), ks_sub(p[2], p[1])};
    const double excess = ks_max(-ks_dot(steps[0], steps[1]) / (rest * rest) - 0.6, 0);
    const double push = r->material->stretching / 4 * ks_min(excess, 1);
    r->energy[KS_STRETCH_ENERGY] += push * rest * (excess - ks_min(excess, 1) / 2);
    for (int i = 0; i < 2; i++) {
        ks_vec3 *force = r->force + slot + i;
        force[0] = ks_add_scaled(force[0], steps[1 - i], -push / rest);
        force[1] = ks_add_scaled(force[1], steps[1 - i], push / rest);
    }
}

static inline void reference_rod(reference *r, int slot) {
    const ks_material *m = r->material;
    double rest = r->rest_length[slot];
    ks_vec3 v[KS_MAX_QUADRATURE];
    double speed[KS_MAX_QUADRATURE];
    double length = 0;
    for (int i = 0; i < m->quadrature_count; i++) {
        v[i] = blend(r->position + slot, &r->first_derivative[i]);
        speed[i] = ks_norm(v[i]);
        length += r->simpson[i] * speed[i];
    }
    double tension =
        m->model.stretch == KS_STRETCH_LENGTH ? reference_tension(r, length, rest, 1) : 0;
    for (int i = 0; i < m->quadrature_count; i++) {
        if (m->model.stretch == KS_STRETCH_SPEED) {
            tension = reference_tension(r, speed[i], rest, r->simpson[i]);
        }
        double lack = m->model.stretch == KS_STRETCH_LENGTH ? ks_max(0.6 - speed[i] / rest, 0) : 0;
        r->energy[KS_STRETCH_ENERGY] += r->simpson[i] * rest * m->stretching * lack * lack / 2;
        share_out(r->force + slot, &r->first_derivative[i],
                  ks_scale(v[i], (m->stretching * lack - tension) * r->simpson[i] / speed[i]));
        reference_bend(r, slot, i, v[i]);
    }
    reference_fold(r, slot, rest);
}

/* Adds the energy of one smooth shell, and returns its force over the distance. */
static inline double smooth_shell(double square, double reach, double stiffness, double *energy) {
    double depth = 1 - square / (reach * reach);
    if (depth <= 0) {
        return 0;
    }
    *energy += stiffness * depth * depth * depth;
    return 6 * stiffness * depth * depth / (reach * reach);
}

static inline ks_vec3 reference_rubbing(const ks_material *m, ks_vec3 normal, ks_vec3 velocity,
                                        double normal_force) {
    double parting = ks_dot(velocity, normal);
    ks_vec3 sliding = ks_add_scaled(velocity, normal, -parting);
    double friction = m->friction * normal_force / ks_max(ks_norm(sliding), m->sticking_speed);
    return ks_add_scaled(ks_scale(normal, -m->contact_damping * parting), sliding, -friction);
}

/* The soft shell and the hard core between two segments. */
typedef struct reference_law {
    double reach, stiffness, core_reach;
} reference_law;

static inline ks_kinship reference_kinship(const ks_graph *graph, ks_loop_id a, ks_loop_id b) {
    ks_loop low = ks_graph_loop(graph, a.course < b.course ? a : b);
    ks_loop high = ks_graph_loop(graph, a.course < b.course ? b : a);
    if (abs(a.wale - b.wale) > 1) {
        return KS_UNRELATED;
    }
    if (a.course == b.course) {
        return KS_SIDE_BY_SIDE;
    }
    if (low.holder.course == high.id.course || low.holder.course == high.holder.course) {
        return KS_INTERLOCKED;
    }
    return ks_graph_loop(graph, low.holder).holder.course == high.id.course ? KS_SIDE_BY_SIDE
                                                                            : KS_UNRELATED;
}

static inline double reference_shell(const reference *r, ks_pair pair) {
    return r->material->fill * ks_min(ks_graph_loop(r->graph, r->place[pair.first]).stitch_length,
                                      ks_graph_loop(r->graph, r->place[pair.second]).stitch_length);
}

static inline reference_law reference_law_of(const reference *r, ks_pair pair) {
    const ks_material *m = r->material;
    if (m->fill == 0) {
        return (reference_law){m->reach, m->contact_stiffness, m->core_reach};
    }
    double shell = reference_shell(r, pair);
    ks_kinship kinship = reference_kinship(r->graph, r->place[pair.first], r->place[pair.second]);
    double core = ks_max(m->core_share * shell, m->core_reach);
    double reach = ks_max(m->reach_of_kin[kinship] * shell, core);
    return (reference_law){reach, m->contact_stiffness * pow(m->reach / ks_max(shell, reach), 3),
                           core};
}

/* `lengths` is the product of the lengths of yarn that the two spheres stand for. */
static inline void reference_touch(reference *r, reference_law law, int a, int b, ks_vec3 apart,
                                   double lengths) {
    const ks_material *m = r->material;
    double square = ks_dot(apart, apart);
    double energy = 0;
    double per_distance;
    if (m->model.contact == KS_SPHERE_CONTACT) {
        double distance = sqrt(square);
        energy = m->contact_stiffness * (m->reach - distance) * (m->reach - distance) / 2;
        per_distance = m->contact_stiffness * (m->reach - distance) / distance;
    } else {
        per_distance = smooth_shell(square, law.reach, law.stiffness, &energy);
        if (m->core_reach > 0) {
            per_distance += smooth_shell(square, law.core_reach, m->core_stiffness, &energy);
        }
    }
    ks_vec3 force = ks_scale(apart, per_distance);
    if (r->moving) {
        ks_vec3 velocity = ks_sub(r->sphere_velocity[a], r->sphere_velocity[b]);
        force = ks_add(force, reference_rubbing(m, ks_unit(apart), velocity, ks_norm(force)));
    }
    r->energy[KS_CONTACT_ENERGY] += lengths * energy;
    push(&r->sphere_force[a], force, lengths);
    push(&r->sphere_force[b], force, -lengths);
}

static inline void reference_place_spheres(reference *r) {
    int count = r->material->model.spheres;
    for (int slot = 0; slot < r->slot_count; slot++) {
        for (int i = 0; i < count && r->rest_length[slot] > 0; i++) {
            r->sphere_position[slot * count + i] = blend(r->position + slot, &r->spheres[i]);
            r->sphere_force[slot * count + i] = (ks_vec3){0};
            if (r->moving) {
                r->sphere_velocity[slot * count + i] = blend(r->velocity + slot, &r->spheres[i]);
            }
        }
    }
}

static inline ks_weights between_corners(const reference *r, int chord, double share) {
    ks_weights from = spline_weights(r->material->model.basis, chord / 3.0);
    ks_weights to = spline_weights(r->material->model.basis, (chord + 1) / 3.0);
    for (int k = 0; k < 4; k++) {
        from.of[k] += share * (to.of[k] - from.of[k]);
    }
    return from;
}

static inline double nearest_share(const ks_vec3 ends[2], ks_vec3 point) {
    ks_vec3 along = ks_sub(ends[1], ends[0]);
    return ks_clamp(ks_dot(ks_sub(point, ends[0]), along) / ks_dot(along, along), 0, 1);
}

/* Between a third of each segment. The nearest points are found by going to and fro. */
static inline void reference_clearance(reference *r, ks_pair pair, int of_first, int of_second) {
    const ks_material *m = r->material;
    const int slots[2] = {pair.first, pair.second};
    const int chords[2] = {of_first, of_second};
    ks_vec3 ends[2][2];
    for (int n = 0; n < 4; n++) {
        ks_weights corner = between_corners(r, chords[n / 2], n % 2);
        ends[n / 2][n % 2] = blend(r->position + slots[n / 2], &corner);
    }
    double shares[2] = {0.5, 0.5};
    for (int n = 0; n < 2000; n++) {
        const ks_vec3 *other = ends[1 - n % 2];
        shares[n % 2] = nearest_share(ends[n % 2], ks_lerp(other[0], other[1], shares[1 - n % 2]));
    }
    ks_vec3 apart = ks_sub(ks_lerp(ends[0][0], ends[0][1], shares[0]),
                           ks_lerp(ends[1][0], ends[1][1], shares[1]));
    double depth = ks_max(m->clearance - ks_norm(apart), 0);
    double distance = ks_norm(apart) + 0.02 * m->clearance;
    r->energy[KS_CONTACT_ENERGY] += m->barrier_stiffness * pow(depth, 3) / distance;
    double force = m->barrier_stiffness *
                   (3 * depth * depth / distance + pow(depth, 3) / (distance * distance));
    for (int n = 0; n < 2; n++) {
        ks_weights weights = between_corners(r, chords[n], shares[n]);
        share_out(r->force + slots[n], &weights, ks_scale(ks_unit(apart), n == 0 ? force : -force));
    }
}

static inline void reference_contacts(reference *r, const ks_pair *pairs, size_t pair_count) {
    int count = r->material->model.spheres;
    reference_place_spheres(r);
    for (const ks_pair *p = pairs; p < pairs + pair_count; p++) {
        reference_law law = reference_law_of(r, *p);
        double limit = law.reach * law.reach;
        double lengths =
            (double)r->rest_length[p->first] * r->rest_length[p->second] / (count * count);
        double least = INFINITY;
        for (int a = p->first * count; a < (p->first + 1) * count; a++) {
            for (int b = p->second * count; b < (p->second + 1) * count; b++) {
                ks_vec3 apart = ks_sub(r->sphere_position[a], r->sphere_position[b]);
                if (ks_dot(apart, apart) < limit) {
                    reference_touch(r, law, a, b, apart, lengths);
                    least = ks_min(least, ks_norm(apart));
                }
            }
        }
        bool near = r->material->barrier_stiffness > 0 && least < 1.6 * r->material->clearance;
        for (int n = 0; near && n < 9; n++) {
            reference_clearance(r, *p, n / 3, n % 3);
        }
    }
    for (int slot = 0; slot < r->slot_count; slot++) {
        for (int i = 0; i < count && r->rest_length[slot] > 0; i++) {
            share_out(r->force + slot, &r->spheres[i], r->sphere_force[slot * count + i]);
        }
    }
}

/* In squared reaches. */
static inline double reference_closest(const reference *r, ks_pair pair) {
    int count = r->material->model.spheres;
    double least = INFINITY;
    for (int n = 0; n < count * count; n++) {
        ks_vec3 apart = ks_sub(r->sphere_position[pair.first * count + n / count],
                               r->sphere_position[pair.second * count + n % count]);
        least = ks_min(least, ks_dot(apart, apart));
    }
    return least / (r->material->reach * r->material->reach);
}

/* Of the pairs that a patch has listed. */
static inline int64_t count_touching(reference *r, ks_yarn *yarn, const ks_patch *patch) {
    ks_gather_patch(yarn, patch, yarn->position);
    r->slot_count = patch->slot_count;
    r->rest_length = patch->rest_length;
    for (int slot = 0; slot < patch->slot_count; slot++) {
        ks_double_quad p = yarn->work.position[slot];
        r->position[slot] = (ks_vec3){p[0], p[1], p[2]};
    }
    reference_place_spheres(r);
    int64_t touching = 0;
    for (size_t i = 0, count = ks_spell_pairs(patch, KS_NEAR, &yarn->work); i < count; i++) {
        touching += reference_closest(r, yarn->work.pairs[i]) < 1;
    }
    return touching;
}

static inline void reference_grip(reference *r, const ks_grip *grip) {
    const ks_vec3 *p = r->position;
    for (int strand = 0; strand < 2; strand++) {
        ks_vec3 gap[2];
        ks_vec3 chord[2];
        double slip = 0;
        for (int side = 0; side < 2; side++) {
            int at = grip->slots[strand][side];
            gap[side] = ks_sub(p[grip->slots[0][side]], p[grip->slots[1][side]]);
            chord[side] = ks_sub(p[at + 1], p[at - 1]);
            slip += ks_dot(gap[side], chord[side]) * grip->half_inverse[strand];
        }
        r->energy[KS_GRIP_ENERGY] += r->material->grip_stiffness * slip * slip / 2;
        double pull = r->material->grip_stiffness * slip * grip->half_inverse[strand];
        for (int side = 0; side < 2; side++) {
            push(&r->force[grip->slots[0][side]], chord[side], -pull);
            push(&r->force[grip->slots[1][side]], chord[side], pull);
            push(&r->force[grip->slots[strand][side] + 1], gap[side], -pull);
            push(&r->force[grip->slots[strand][side] - 1], gap[side], pull);
        }
    }
    for (int side = 0; side < 2; side++) {
        ks_vec3 gap = ks_sub(p[grip->slots[0][side]], p[grip->slots[1][side]]);
        double excess = ks_max(ks_norm(gap) - grip->play, 0);
        double pull = r->material->grip_stiffness * excess;
        r->energy[KS_GRIP_ENERGY] += pull * excess / 2;
        push(&r->force[grip->slots[0][side]], ks_unit(gap), -pull);
        push(&r->force[grip->slots[1][side]], ks_unit(gap), pull);
    }
}

static inline double softened_length(const reference *r, ks_vec3 vector) {
    return hypot(ks_norm(vector), 0.15 * r->material->length_scale);
}

static inline ks_vec3 direction_of(const reference *r, ks_vec3 vector) {
    return ks_scale(vector, 1 / softened_length(r, vector));
}

/* The force on a vector, given that on its direction. */
static inline ks_vec3 through_direction(const reference *r, ks_vec3 vector, ks_vec3 force) {
    ks_vec3 unit = direction_of(r, vector);
    return ks_scale(ks_add_scaled(force, unit, -ks_dot(force, unit)),
                    1 / softened_length(r, vector));
}

static inline void reference_posture(reference *r, const ks_posture *posture) {
    const ks_vec3 *p = r->position;
    const int32_t *neck = posture->neck;
    const int32_t *shoulder = posture->shoulder;
    const double stiffness = r->material->posture_stiffness;
    ks_vec3 feet = ks_sub(p[neck[1]], p[neck[0]]);
    ks_vec3 head = ks_sub(p[shoulder[1]], p[shoulder[0]]);
    ks_vec3 rise = ks_sub(ks_add(p[shoulder[0]], p[shoulder[1]]), ks_add(p[neck[0]], p[neck[1]]));
    ks_vec3 course = ks_sub(p[posture->course[1]], p[posture->course[0]]);
    ks_vec3 twist = ks_sub(direction_of(r, head), direction_of(r, feet));
    ks_vec3 up = direction_of(r, rise);
    double lean = ks_dot(up, direction_of(r, head));
    double shear = ks_dot(up, direction_of(r, course));
    ks_vec3 untwist = ks_scale(twist, stiffness);
    double righting = -stiffness * lean;
    double squaring = -stiffness * shear;
    r->energy[KS_GRIP_ENERGY] += (ks_dot(untwist, twist) - righting * lean - squaring * shear) / 2;
    ks_vec3 on_feet = through_direction(r, feet, untwist);
    ks_vec3 on_head = through_direction(r, head, ks_sub(ks_scale(up, righting), untwist));
    ks_vec3 on_course = through_direction(r, course, ks_scale(up, squaring));
    ks_vec3 on_rise = through_direction(r, rise,
                                        ks_add_scaled(ks_scale(direction_of(r, head), righting),
                                                      direction_of(r, course), squaring));
    for (int side = 0; side < 2; side++) {
        push(&r->force[neck[side]], ks_sub(ks_scale(on_feet, 2 * side - 1), on_rise), 1);
        push(&r->force[shoulder[side]], ks_add(ks_scale(on_head, 2 * side - 1), on_rise), 1);
        push(&r->force[posture->course[side]], on_course, 2 * side - 1);
    }
}

static inline void reference_tie(reference *r, const ks_tie *tie) {
    ks_vec3 apart = ks_sub(r->position[tie->slots[1]], r->position[tie->slots[0]]);
    double extension = ks_norm(apart) - tie->length;
    double tension = r->material->tie_stiffness * tie->share * extension;
    r->energy[KS_GRIP_ENERGY] += tension * extension / 2;
    push(&r->force[tie->slots[0]], ks_unit(apart), tension);
    push(&r->force[tie->slots[1]], ks_unit(apart), -tension);
}

static inline void reference_barrier(reference *r, int slot, double depth, ks_vec3 normal,
                                     double stiffness) {
    if (depth > 0) {
        double force = stiffness * r->rest_length[slot] * depth;
        r->energy[KS_EXTERNAL_ENERGY] += force * depth / 2;
        share_out(r->force + slot, &r->node, ks_scale(normal, force));
    }
}

static inline void reference_supports(reference *r, const ks_scene *scene, int slot) {
    const ks_material *m = r->material;
    ks_vec3 at = blend(r->position + slot, &r->node);
    if (scene->gap > 0 && !(scene->spares_bind_off && r->bound_off[slot])) {
        reference_barrier(r, slot, fabs(at.z) + m->diameter / 2 - scene->gap / 2,
                          (ks_vec3){0, 0, at.z > 0 ? -1 : 1}, m->support_stiffness);
    }
    for (int i = 0; i < scene->obstacle_count; i++) {
        ks_vec3 normal;
        double depth = m->diameter / 2 - ks_obstacle_distance(&scene->obstacles[i], at, &normal);
        reference_barrier(r, slot, depth, normal, 10 * m->support_stiffness);
    }
    if (ks_dot(scene->gravity, scene->gravity) > 0) {
        ks_vec3 weight = ks_scale(scene->gravity, m->linear_density * r->rest_length[slot]);
        r->energy[KS_EXTERNAL_ENERGY] -= ks_dot(weight, at);
        share_out(r->force + slot, &r->node, weight);
    }
}

/* Stretching, bending and supports for the segments among the first `slots`. */
static inline void reference_segments(reference *r, const ks_scene *scene, int slots) {
    for (int slot = 0; slot < slots; slot++) {
        if (r->rest_length[slot] > 0) {
            reference_rod(r, slot);
            reference_supports(r, scene, slot);
        }
    }
}

static inline ks_vec3 turn_at(const ks_vec3 *corner) {
    ks_vec3 chord = ks_sub(corner[2], corner[0]);
    return ks_scale(ks_cross(ks_sub(corner[1], corner[0]), ks_sub(corner[2], corner[1])),
                    4 / ks_dot(chord, chord));
}

static inline double rest_weight(const ks_rest_shape *shape, int node, int axis) {
    const ks_wide3 *group = &shape->weights[node / KS_LANES];
    const ks_wide *axes[3] = {&group->x, &group->y, &group->z};
    return (*axes[axis])[node % KS_LANES];
}

/* The part of the set fibres' energy that involves their rest turn, for a piece of `segments`. */
static inline void reference_set(reference *r, const ks_set_loop *loop, int slot, int segments) {
    ks_vec3 turns[KS_MAX_PIECE_POINTS];
    ks_vec3 axes[3] = {{0}};
    for (int node = 0; node <= segments; node++) {
        turns[node] = turn_at(r->position + slot + node);
        for (int axis = 0; axis < 3; axis++) {
            push(&axes[axis], turns[node], rest_weight(loop->shape, node, axis));
        }
    }
    r->energy[KS_BEND_ENERGY] += (double)loop->stiffness * loop->shape->square / 2;
    for (int axis = 0; axis < 3; axis++) {
        r->energy[KS_BEND_ENERGY] -= loop->stiffness * ks_norm(axes[axis]);
        axes[axis] = ks_unit(axes[axis]);
    }
    for (int node = 0; node <= segments; node++) {
        ks_vec3 moment = {0};
        for (int axis = 0; axis < 3; axis++) {
            push(&moment, axes[axis], loop->stiffness * rest_weight(loop->shape, node, axis));
        }
        const ks_vec3 *p = r->position + slot + node;
        ks_vec3 *f = r->force + slot + node;
        ks_vec3 chord = ks_sub(p[2], p[0]);
        double inverse = 1 / ks_dot(chord, chord);
        for (int k = 0; k < 3; k++) {
            push(&f[k], ks_cross(ks_sub(p[(k + 1) % 3], p[(k + 2) % 3]), moment), 4 * inverse);
            push(&f[k], chord, 2 * (1 - k) * inverse * ks_dot(moment, turns[node]));
        }
    }
}

#endif
