#include "repeat/friction.h"

#include <stdlib.h>

#include "yarn/kernels.h"
#include "yarn/model.h"

/* A contact shears this far, in core diameters, before it slides. That shear is carried from step
 * to step, so a contact that sticks does not creep however many steps are taken. */
static const double STICKING_SHEAR = 0.02;

enum { POINTS = 8 }; /* of two segments */

typedef struct ks_anchor {
    int64_t name[4]; /* the segments' first points, and the stitches across and up between them */

    /* The gap between the two material points is linear in the control points and the pitches. */
    ks_index points[POINTS];
    double weights[POINTS];
    double across, up;

    ks_vec3 normal;
    ks_vec3 unsheared_gap;
    double limit; /* the friction coefficient times the normal force */
} anchor;

static ks_vec3 gap_of(const ks_yarn *yarn, const anchor *a, const ks_vec3 *position) {
    ks_vec3 gap = ks_lattice_point(position[ks_pitch_point(yarn)], a->across, a->up);
    for (int i = 0; i < POINTS; i++) {
        gap = ks_add_scaled(gap, position[a->points[i]], a->weights[i]);
    }
    return gap;
}

static ks_vec3 slip_of(const ks_yarn *yarn, const anchor *a, const ks_vec3 *position) {
    return ks_across(ks_sub(gap_of(yarn, a, position), a->unsheared_gap), a->normal);
}

static double sticking_shear(const ks_yarn *yarn) {
    return STICKING_SHEAR * yarn->material.hard_diameter;
}

/* The sum of the forces on a segment's control points, and where on the segment it acts. Both
 * bases put parameter s at the points' weighted mean place, 1 + s. */
static ks_vec3 total_push(const ks_vec3 on_point[4], double *parameter) {
    ks_vec3 sum = {0};
    ks_vec3 moment = {0};
    for (int k = 0; k < 4; k++) {
        sum = ks_add(sum, on_point[k]);
        moment = ks_add_scaled(moment, on_point[k], k - 1);
    }
    double square = ks_dot(sum, sum);
    *parameter = square > 0 ? ks_clamp(ks_dot(moment, sum) / square, 0, 1) : 0;
    return sum;
}

static bool place_anchor(ks_yarn *yarn, const ks_patch *patch, size_t index, anchor *a) {
    ks_pair pair = patch->pairs[index];
    ks_vec3 on_point[2][4];
    ks_press_pair(&yarn->material, patch, index, &yarn->work, on_point);
    const int32_t slots[2] = {pair.first, pair.second};
    double parameters[2];
    ks_vec3 push = total_push(on_point[0], &parameters[0]);
    (void)total_push(on_point[1], &parameters[1]);
    if (ks_norm(push) == 0) {
        return false;
    }
    const ks_cell_position *lattice = patch->lattice;
    *a = (anchor){.name = {patch->point[pair.first], patch->point[pair.second],
                           lroundf(lattice[pair.first].across - lattice[pair.second].across),
                           lroundf(lattice[pair.first].up - lattice[pair.second].up)},
                  .normal = ks_unit(push),
                  .limit = yarn->material.friction * ks_norm(push)};
    for (int i = 0; i < POINTS; i++) {
        int32_t slot = slots[i / 4] + i % 4;
        double weight =
            ks_basis_weights(yarn->material.model.basis, parameters[i / 4], 0).of[i % 4];
        a->points[i] = patch->point[slot];
        a->weights[i] = i < 4 ? weight : -weight;
        a->across += a->weights[i] * lattice[slot].across;
        a->up += a->weights[i] * lattice[slot].up;
    }
    return true;
}

static int by_name(const void *left, const void *right) {
    return memcmp(left, right, sizeof((anchor){0}.name));
}

/* What the same pair had at the end of the step before. */
static ks_vec3 carried_shear(const ks_friction *friction, const anchor *a,
                             const ks_vec3 *position) {
    const anchor *before = friction->count > 0
                               ? bsearch(a, friction->anchors, friction->count, sizeof *a, by_name)
                               : NULL;
    if (before == NULL) {
        return (ks_vec3){0};
    }
    ks_vec3 slip = slip_of(friction->yarn, before, position);
    double most = sticking_shear(friction->yarn);
    return ks_across(ks_scale(slip, most / ks_max(ks_norm(slip), most)), a->normal);
}

bool ks_friction_anchor(ks_friction *friction, const ks_vec3 *position, ks_error *error) {
    ks_yarn *yarn = friction->yarn;
    const ks_patch *patch = &yarn->patches[0]; /* a repeat is one block */
    ks_friction next = {.yarn = yarn};
    next.anchors = KS_NEW(&next.pool, anchor, patch->pair_count);
    if (!ks_pool_check(&next.pool, error)) {
        return false;
    }
    ks_gather_patch(yarn, patch, position);
    for (size_t i = 0; i < patch->pair_count && yarn->material.friction > 0; i++) {
        anchor *a = &next.anchors[next.count];
        if (place_anchor(yarn, patch, i, a)) {
            a->unsheared_gap =
                ks_sub(gap_of(yarn, a, position), carried_shear(friction, a, position));
            next.count++;
        }
    }
    qsort(next.anchors, next.count, sizeof(anchor), by_name);
    ks_pool_release(&friction->pool);
    *friction = next;
    return true;
}

/* The limit times the slip, rounded to a spring within the sticking shear. Returns the energy. */
static double add_anchor(const ks_yarn *yarn, const anchor *a, const ks_vec3 *position,
                         ks_vec3 *force) {
    ks_vec3 slip = slip_of(yarn, a, position);
    double distance = ks_norm(slip);
    double sticking = sticking_shear(yarn);
    ks_vec3 pull = ks_scale(slip, -a->limit / ks_max(distance, sticking));
    for (int i = 0; i < POINTS; i++) {
        force[a->points[i]] = ks_add_scaled(force[a->points[i]], pull, a->weights[i]);
    }
    const ks_cell_load *loads = yarn->scene.loads;
    ks_vec3 on_pitch = {loads[0].fixed ? 0 : pull.x * a->across,
                        loads[1].fixed ? 0 : pull.y * a->up, pull.x * a->up};
    force[ks_pitch_point(yarn)] = ks_add(force[ks_pitch_point(yarn)], on_pitch);
    return a->limit *
           (distance < sticking ? distance * distance / (2 * sticking) : distance - sticking / 2);
}

static bool find_forces(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                        ks_vec3 *force, ks_evaluation *evaluation, ks_error *error) {
    const ks_friction *friction = model;
    ks_yarn *yarn = friction->yarn;
    if (!ks_yarn_forces(yarn, time, position, velocity, force, evaluation, error)) {
        return false;
    }
    double energy = 0;
    for (size_t i = 0; i < friction->count; i++) {
        energy += add_anchor(yarn, &friction->anchors[i], position, force);
    }
    if (evaluation != NULL && friction->count > 0) {
        double squares = 0;
        for (ks_index i = 0; i < ks_pitch_point(yarn); i++) {
            squares += ks_dot(force[i], force[i]);
        }
        evaluation->energy[KS_CONTACT_ENERGY] += energy;
        evaluation->total_energy += energy;
        evaluation->residual =
            sqrt(squares / yarn->layout.point_count) / yarn->material.force_scale;
    }
    return true;
}

static void precondition(void *model, const ks_vec3 *force, float *pull) {
    ks_yarn_precondition(((ks_friction *)model)->yarn, force, pull);
}

static double relative_motion(void *model, const float *direction, double enough) {
    return ks_yarn_relative_motion(((ks_friction *)model)->yarn, direction, enough);
}

ks_system ks_friction_system(ks_friction *friction) {
    ks_system yarn = ks_yarn_system(friction->yarn);
    return (ks_system){.layout = yarn.layout,
                       .model = friction,
                       .force_scale = yarn.force_scale,
                       .length_scale = yarn.length_scale,
                       .forces = find_forces,
                       .precondition = precondition,
                       .relative_motion = relative_motion};
}
