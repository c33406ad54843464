/* Stretching and bending, with a segment in each lane. A B-spline's tangent and turn carry across
 * the node between two segments, so that point of Simpson's rule is worked once for both, from the
 * corner of the control polygon. The set yarn's moment acts at the same corners. */
#include "yarn/kernels.h"

/* Keeps a slot with no segment from dividing by zero. */
static const float LEAST_SPEED_SQUARED = 1e-8F;

/* A spline can fold back on itself where it comes to a halt, with no turn that the rule would see.
 * So it resists slowing to under this share of its proper speed, which no real bend does. */
static const float SLOWEST = 0.6F;

/* Nor does the rule see a control polygon that doubles straight back. So two steps resist opposing
 * each other by more than this, in rest lengths squared, with this share of the yarn's stiffness.
 */
static const float MOST_OPPOSED = 0.6F, UNFOLDING = 0.25F;

KS_KERNEL ks_wide3 cross_plus(ks_wide3 a, ks_wide3 b, ks_wide3 c) {
    return (ks_wide3){ks_fma(a.y, b.z, ks_fma(-a.z, b.y, c.x)),
                      ks_fma(a.z, b.x, ks_fma(-a.x, b.z, c.y)),
                      ks_fma(a.x, b.y, ks_fma(-a.y, b.x, c.z))};
}

void ks_find_turns(const ks_patch *patch, ks_workspace *work) {
    const ks_workspace w = *work;
    for (int32_t slot = 0, end = patch->own_slots; slot <= end; slot += KS_LANES) {
        ks_wide3 before = ks_rows_load(w.difference, slot);
        ks_wide3 after = ks_rows_load(w.difference, slot + 1);
        ks_wide3 chord = ks_wide3_add(before, after);
        ks_wide square =
            ks_fma(ks_wide3_dot(chord, chord), ks_splat(0.25F), ks_splat(LEAST_SPEED_SQUARED));
        ks_wide inverse_square = 1.0F / square;
        ks_store(w.speed + slot, ks_wide_sqrt(square));
        ks_store(w.inverse_square_speed + slot, inverse_square);
        ks_rows_store(w.turn, slot,
                      ks_wide3_scale(cross_plus(before, after, ks_wide3_zero()), inverse_square));
        ks_rows_store(w.rest_turn, slot, ks_wide3_zero());
    }
}

/* Eight segments, and what has been found of them. */
typedef struct segments {
    ks_wide3 step[3], on_step[3];
    ks_wide rest, inverse_rest;
    ks_wide stretching, rigidity; /* the latter is the inverse rest length, times a share of B */
    ks_wide stretch_energy, bend_energy;
} segments;

KS_KERNEL ks_wide3 combine(const segments *s, const ks_wide weights[3]) {
    ks_wide3 sum = ks_wide3_scale(s->step[0], weights[0]);
    return ks_wide3_fma(s->step[2], weights[2], ks_wide3_fma(s->step[1], weights[1], sum));
}

KS_KERNEL void spread(ks_wide3 force, const ks_wide weights[3], segments *s) {
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        s->on_step[k] = ks_wide3_fma(force, weights[k], s->on_step[k]);
    }
}

/* Returns the tension, and adds `share` of the energy. */
KS_KERNEL ks_wide tension_of(const ks_material *m, ks_wide length, float share, segments *s) {
    ks_wide limit = ks_splat((float)m->yield_strain);
    ks_wide strain = (length - s->rest) * s->inverse_rest;
    ks_wide elastic = ks_wide_max(ks_wide_min(strain, limit), -limit);
    ks_wide tension = elastic * s->stretching;
    s->stretch_energy += share * tension * s->rest * (strain - 0.5F * elastic);
    return tension;
}

/* Returns a tension, which is a push, and adds `share` of the energy. */
KS_KERNEL ks_wide resist_halting(ks_wide speed, float share, segments *s) {
    ks_wide lack = ks_wide_max(ks_fma(s->rest, ks_splat(SLOWEST), -speed), ks_splat(0));
    ks_wide push = lack * s->inverse_rest * s->stretching;
    s->stretch_energy = ks_fma(push, lack * (share / 2), s->stretch_energy);
    return -push;
}

/* At the corner where each segment starts. The force is level beyond an excess of 1. */
KS_KERNEL void resist_folding(segments *s) {
    const ks_wide opposed =
        -ks_wide3_dot(s->step[0], s->step[1]) * s->inverse_rest * s->inverse_rest;
    if (ks_lanes_greater(opposed, ks_splat(MOST_OPPOSED)) == 0) {
        return;
    }
    const ks_wide excess = ks_wide_max(opposed - MOST_OPPOSED, ks_splat(0));
    const ks_wide elastic = ks_wide_min(excess, ks_splat(1));
    const ks_wide push = UNFOLDING * s->stretching * elastic;
    s->stretch_energy += push * s->rest * (excess - 0.5F * elastic);
    s->on_step[0] = ks_wide3_fma(s->step[1], push * s->inverse_rest, s->on_step[0]);
    s->on_step[1] = ks_wide3_fma(s->step[0], push * s->inverse_rest, s->on_step[1]);
}

/* With derivatives v and a, the tangent turns at the part of a across v, over |v|. */
KS_KERNEL void add_node(const ks_material *m, int node, ks_wide3 v, ks_wide speed, ks_wide tension,
                        segments *s) {
    const float weight = m->quadrature_weight[node];
    ks_wide3 a = combine(s, m->acceleration[node]);
    ks_wide inverse = 1.0F / speed;
    ks_wide inverse_square = inverse * inverse;
    ks_wide along = ks_wide3_dot(v, a) * inverse_square;
    ks_wide3 across = ks_wide3_fma(v, -along, a);
    ks_wide stiffness = s->rigidity * ((float)m->bending * weight) * inverse_square;
    ks_wide twice_energy = stiffness * ks_wide3_dot(across, across);
    s->bend_energy = ks_fma(twice_energy, ks_splat(0.5F), s->bend_energy);

    ks_wide3 on_a = ks_wide3_scale(across, -stiffness);
    ks_wide lengthening = (twice_energy * inverse - tension * weight) * inverse;
    spread(on_a, m->acceleration[node], s);
    spread(ks_wide3_fma(v, lengthening, ks_wide3_scale(on_a, -along)), m->velocity[node], s);
}

/* At the node where each segment starts, given its weighted rigidity and tension. */
KS_KERNEL void add_corner(const ks_workspace *w, int32_t slot, ks_wide rigidity, ks_wide tension,
                          segments *s) {
    ks_wide3 turn = ks_rows_load(w->turn, slot);
    ks_wide inverse_square = ks_load(w->inverse_square_speed + slot);
    ks_wide3 moment = ks_wide3_scale(
        ks_wide3_fma(turn, -rigidity, ks_rows_load(w->rest_turn, slot)), inverse_square);
    s->bend_energy = ks_fma(ks_wide3_dot(turn, turn), 0.5F * rigidity, s->bend_energy);
    ks_wide shrinking = ks_fma(ks_wide3_dot(moment, turn), ks_splat(-0.5F),
                               tension * (-0.25F * ks_load(w->speed + slot) * inverse_square));
    ks_wide3 chord = ks_wide3_add(s->step[0], s->step[1]);
    s->on_step[0] = cross_plus(s->step[1], moment, ks_wide3_fma(chord, shrinking, s->on_step[0]));
    s->on_step[1] = cross_plus(moment, s->step[0], ks_wide3_fma(chord, shrinking, s->on_step[1]));
}

/* What spills from one group of lanes into the next. */
typedef struct carry {
    ks_wide rigidity, tension;
    ks_wide3 force[3];
} carry;

typedef struct rule {
    int nodes;
    int shared; /* 1 if the end nodes are left to the corners */
    bool pointwise, mixed;
} rule;

KS_KERNEL void add_elasticity(const ks_material *m, rule r, const ks_workspace *w, int32_t slot,
                              segments *s, carry *last) {
    const int end = r.nodes - 1;
    ks_wide3 velocity[KS_MAX_QUADRATURE];
    ks_wide speed[KS_MAX_QUADRATURE];
    ks_wide tension[KS_MAX_QUADRATURE];
    ks_wide length = ks_splat(0);
#pragma GCC unroll 5
    for (int i = 0; i <= end; i++) {
        velocity[i] = combine(s, m->velocity[i]);
        speed[i] = i == 0 || i == end
                       ? ks_load(w->speed + slot + (i == end))
                       : ks_wide_sqrt(ks_wide3_dot(velocity[i], velocity[i]) + LEAST_SPEED_SQUARED);
        length = ks_fma(speed[i], ks_splat(m->quadrature_weight[i]), length);
    }
    const ks_wide uniform = r.pointwise ? ks_splat(0) : tension_of(m, length, 1, s);
#pragma GCC unroll 5
    for (int i = 0; i <= end; i++) {
        tension[i] = r.pointwise ? tension_of(m, speed[i], m->quadrature_weight[i], s)
                                 : uniform + resist_halting(speed[i], m->quadrature_weight[i], s);
        if (i >= r.shared && i <= end - r.shared) {
            add_node(m, i, velocity[i], speed[i], tension[i], s);
        }
    }
    const float weight = (float)r.shared * m->quadrature_weight[0];
    add_corner(w, slot,
               (s->rigidity + ks_shift_in(last->rigidity, s->rigidity)) *
                   (weight * (float)m->bending),
               (tension[0] + ks_shift_in(last->tension, tension[end])) * weight, s);
    last->rigidity = s->rigidity;
    last->tension = tension[end];
}

/* Moves `value` one slot on. */
KS_KERNEL ks_wide3 to_next_slot(ks_wide3 value, ks_wide3 *last) {
    ks_wide3 shifted = {ks_shift_in(last->x, value.x), ks_shift_in(last->y, value.y),
                        ks_shift_in(last->z, value.z)};
    *last = value;
    return shifted;
}

/* Each step pulls its far point and pushes its near one. */
KS_KERNEL void set_forces(const segments *s, carry *last, ks_quad *force) {
    ks_wide3 on_step = ks_wide3_add(s->on_step[1], to_next_slot(s->on_step[2], &last->force[2]));
    on_step = ks_wide3_add(s->on_step[0], to_next_slot(on_step, &last->force[1]));
    ks_to_quads(ks_wide3_sub(to_next_slot(on_step, &last->force[0]), on_step), force);
}

KS_KERNEL void take_moduli(const ks_material *m, const uint8_t *yarns, segments *s) {
    ks_wide stretching = ks_splat(1);
    ks_wide bending = ks_splat(1);
    for (int lane = 0; yarns != NULL && lane < KS_LANES; lane++) {
        stretching[lane] = m->yarns[yarns[lane]].stretching;
        bending[lane] = m->yarns[yarns[lane]].bending;
    }
    s->stretching = stretching * (float)m->stretching;
    s->rigidity = bending * s->inverse_rest;
}

KS_KERNEL void add_rods(const ks_material *m, rule r, const ks_patch *patch,
                        const ks_workspace *work, double *energy) {
    const ks_workspace w = *work;
    carry last = {0};
    ks_double_quad total = {0};
    for (int32_t slot = 0, end = patch->own_slots; slot < end; slot += KS_LANES) {
        ks_wide rest = ks_load(patch->rest_length + slot);
        segments s = {{ks_rows_load(w.difference, slot), ks_rows_load(w.difference, slot + 1),
                       ks_rows_load(w.difference, slot + 2)},
                      .rest = rest,
                      .inverse_rest = ks_where_greater(rest, ks_splat(0), 1.0F / rest)};
        take_moduli(m, r.mixed ? patch->yarn + slot : NULL, &s);
        add_elasticity(m, r, &w, slot, &s, &last);
        resist_folding(&s);
        set_forces(&s, &last, w.force + slot);
        total += ks_widen(ks_lane_sums(s.stretch_energy, s.bend_energy, ks_splat(0)));
    }
    memset(w.force + patch->own_slots, 0,
           (size_t)(patch->slot_count - patch->own_slots) * sizeof *w.force);
    energy[KS_STRETCH_ENERGY] += total[0];
    energy[KS_BEND_ENERGY] += total[1];
}

void ks_add_rods(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                 double *energy) {
    const int shared = material->model.basis == KS_B_SPLINE;
    const bool pointwise = material->model.stretch == KS_STRETCH_SPEED;
    const bool mixed = material->mixed;
    if (material->quadrature_count == KS_MAX_QUADRATURE) {
        add_rods(material, (rule){KS_MAX_QUADRATURE, shared, pointwise, mixed}, patch, work,
                 energy);
    } else if (pointwise || mixed) {
        add_rods(material, (rule){3, 1, pointwise, mixed}, patch, work, energy);
    } else {
        add_rods(material, (rule){3, 1, false, false}, patch, work, energy);
    }
}
