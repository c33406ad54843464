/* Springs that keep yarn where it was knitted: grips between loops, each loop's posture, and the
 * ties of knots. fastening.c and knots.c choose their points. */
#include "yarn/kernels.h"
#include "yarn/lanes.h"

static const float TINY = 1e-12F;

static const double LEAST_SPAN = 0.15; /* of a posture's directions, in length scales */

/* Of eight from `first`, the one in a lane. Spare lanes repeat the last, and weigh nothing. */
KS_KERNEL int32_t in_lane(int32_t first, int lane, int32_t count) {
    return first + lane < count ? first + lane : count - 1;
}

KS_KERNEL ks_wide stiffness_by_lane(double stiffness, int32_t left) {
    return ks_where_greater(ks_splat((float)left), KS_LANE_NUMBERS, ks_splat((float)stiffness));
}

KS_STAGE ks_wide3 between(const ks_workspace *work, const int32_t *from, const int32_t *to) {
    return ks_gather_between(work->position, from, to);
}

KS_STAGE ks_wide3 chord_across(const ks_workspace *work, const int32_t *slots) {
    return ks_wide3_add(ks_gather_quads(work->step - 1, slots), ks_gather_quads(work->step, slots));
}

KS_STAGE void push(const ks_workspace *work, const int32_t *slots, const ks_wide3 *force) {
    ks_scatter_quads(*force, slots, work->force);
}

/* Pushes the slots, and pulls the two beside each together. */
KS_STAGE void pinch(const ks_workspace *work, const int32_t *slots, const ks_wide3 forces[2]) {
    ks_quad on_slot[KS_LANES];
    ks_quad inwards[KS_LANES];
    ks_to_quads(forces[0], on_slot);
    ks_to_quads(forces[1], inwards);
    ks_quad *force = work->force;
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        ks_quad *at = force + slots[lane];
        at[-1] += inwards[lane];
        at[0] += on_slot[lane];
        at[1] -= inwards[lane];
    }
}

/* At each of a stitch's two interlocks, the touching material points may slip along a strand. A
 * loop that changes shape symmetrically slips by opposite amounts on its two sides, so a spring on
 * the sum resists only the transport of yarn through the stitch. */
static float add_grips(const ks_patch *patch, int32_t first, ks_wide stiffness,
                       const ks_workspace *work) {
    int32_t slots[2][2][KS_LANES];
    ks_wide half_inverse[2];
    ks_wide play;
    for (int lane = 0; lane < KS_LANES; lane++) {
        const ks_grip *grip = &patch->grips[in_lane(first, lane, patch->grip_count)];
        play[lane] = grip->play;
        for (int strand = 0; strand < 2; strand++) {
            slots[strand][0][lane] = grip->slots[strand][0];
            slots[strand][1][lane] = grip->slots[strand][1];
            half_inverse[strand][lane] = grip->half_inverse[strand];
        }
    }
    ks_wide3 gap[2] = {between(work, slots[1][0], slots[0][0]),
                       between(work, slots[1][1], slots[0][1])};
    ks_wide3 chord[2][2];
    ks_wide pull[2];
    ks_wide twice_energy = ks_splat(0);
    for (int strand = 0; strand < 2; strand++) {
        chord[strand][0] = chord_across(work, slots[strand][0]);
        chord[strand][1] = chord_across(work, slots[strand][1]);
        ks_wide slip =
            (ks_wide3_dot(gap[0], chord[strand][0]) + ks_wide3_dot(gap[1], chord[strand][1])) *
            half_inverse[strand];
        pull[strand] = stiffness * slip * half_inverse[strand];
        twice_energy = ks_fma(stiffness * slip, slip, twice_energy);
    }
    for (int side = 0; side < 2; side++) {
        ks_wide3 on_parent =
            ks_wide3_fma(chord[0][side], pull[0], ks_wide3_scale(chord[1][side], pull[1]));
        ks_wide distance = ks_wide_sqrt(ks_wide3_dot(gap[side], gap[side]) + TINY);
        ks_wide excess = ks_wide_max(distance - play, ks_splat(0));
        on_parent = ks_wide3_fma(gap[side], stiffness * excess / distance, on_parent);
        twice_energy = ks_fma(stiffness * excess, excess, twice_energy);
        pinch(work, slots[0][side],
              (ks_wide3[]){ks_wide3_sub(ks_wide3_zero(), on_parent),
                           ks_wide3_scale(gap[side], pull[0])});
        pinch(work, slots[1][side], (ks_wide3[]){on_parent, ks_wide3_scale(gap[side], pull[1])});
    }
    return ks_lane_sum(twice_energy) / 2;
}

/* Returns the inverse of its length. That counts as at least the root of `least`, since two control
 * points can coincide though their strands do not. */
KS_KERNEL ks_wide normalise(ks_wide3 *a, float least) {
    ks_wide inverse = 1.0F / ks_wide_sqrt(ks_wide3_dot(*a, *a) + least);
    *a = ks_wide3_scale(*a, inverse);
    return inverse;
}

KS_KERNEL ks_wide3 across(ks_wide3 a, ks_wide3 unit) {
    return ks_wide3_fma(unit, -ks_wide3_dot(a, unit), a);
}

/* A set loop resists twisting its head against its feet, and leaning against its head or its
 * course. All vanish in a symmetric loop, so they steady a fabric without moving its gauge. */
static float add_postures(const ks_patch *patch, int32_t first, ks_wide stiffness, float least,
                          const ks_workspace *work) {
    int32_t neck[2][KS_LANES];
    int32_t shoulder[2][KS_LANES];
    int32_t ends[2][KS_LANES];
    for (int lane = 0; lane < KS_LANES; lane++) {
        const ks_posture *posture = &patch->postures[in_lane(first, lane, patch->posture_count)];
        for (int side = 0; side < 2; side++) {
            neck[side][lane] = posture->neck[side];
            shoulder[side][lane] = posture->shoulder[side];
            ends[side][lane] = posture->course[side];
        }
    }
    ks_wide3 feet = between(work, neck[0], neck[1]);
    ks_wide3 head = between(work, shoulder[0], shoulder[1]);
    ks_wide3 rise =
        ks_wide3_fma(between(work, neck[0], shoulder[0]), ks_splat(2), ks_wide3_sub(head, feet));
    ks_wide3 course = between(work, ends[0], ends[1]);
    const ks_wide scales[4] = {
        stiffness * normalise(&feet, least), stiffness * normalise(&head, least),
        stiffness * normalise(&rise, least), stiffness * normalise(&course, least)};
    ks_wide3 twist = ks_wide3_sub(feet, head);
    ks_wide lean = ks_wide3_dot(rise, head);
    ks_wide shear = ks_wide3_dot(rise, course);

    ks_wide3 on_feet = ks_wide3_scale(across(twist, feet), -scales[0]);
    ks_wide3 on_head = ks_wide3_scale(across(ks_wide3_fma(rise, -lean, twist), head), scales[1]);
    ks_wide3 off_rise = ks_wide3_scale(
        across(ks_wide3_fma(course, shear, ks_wide3_scale(head, lean)), rise), scales[2]);
    ks_wide3 off_course = ks_wide3_scale(across(rise, course), shear * scales[3]);
    const ks_wide3 forces[6] = {ks_wide3_sub(off_rise, on_feet),
                                ks_wide3_add(off_rise, on_feet),
                                ks_wide3_sub(ks_wide3_zero(), ks_wide3_add(on_head, off_rise)),
                                ks_wide3_sub(on_head, off_rise),
                                off_course,
                                ks_wide3_sub(ks_wide3_zero(), off_course)};
    for (int side = 0; side < 2; side++) {
        push(work, neck[side], &forces[side]);
        push(work, shoulder[side], &forces[2 + side]);
        push(work, ends[side], &forces[4 + side]);
    }
    return ks_lane_sum(stiffness *
                       ks_fma(lean, lean, ks_fma(shear, shear, ks_wide3_dot(twist, twist)))) /
           2;
}

static float add_tie(const ks_tie *tie, float stiffness, ks_workspace *work) {
    stiffness *= tie->share;
    ks_quad apart = ks_narrow(work->position[tie->slots[1]] - work->position[tie->slots[0]]);
    ks_quad squares = apart * apart;
    float distance = sqrtf(squares[0] + squares[1] + squares[2] + TINY);
    float extension = distance - tie->length;
    ks_quad pull = apart * (stiffness * extension / distance);
    work->force[tie->slots[0]] += pull;
    work->force[tie->slots[1]] -= pull;
    return 0.5F * stiffness * extension * extension;
}

KS_KERNEL ks_wide grip_stiffness(const ks_material *m, const ks_patch *patch, int32_t first) {
    ks_wide stiffness = stiffness_by_lane(m->grip_stiffness, patch->grip_count - first);
    for (int lane = 0; m->mixed && lane < KS_LANES; lane++) {
        const ks_grip *grip = &patch->grips[in_lane(first, lane, patch->grip_count)];
        stiffness[lane] *= ks_yarn_at(m, patch, grip->slots[0][0])->grip;
    }
    return stiffness;
}

KS_KERNEL ks_wide posture_stiffness(const ks_material *m, const ks_patch *patch, int32_t first) {
    ks_wide stiffness = stiffness_by_lane(m->posture_stiffness, patch->posture_count - first);
    for (int lane = 0; m->mixed && lane < KS_LANES; lane++) {
        const ks_posture *posture = &patch->postures[in_lane(first, lane, patch->posture_count)];
        stiffness[lane] *= ks_yarn_at(m, patch, posture->shoulder[0])->posture;
    }
    return stiffness;
}

void ks_add_grips_and_ties(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                           double *energy) {
    double total = 0;
    for (int32_t i = 0; i < patch->grip_count && material->grip_stiffness > 0; i += KS_LANES) {
        total += add_grips(patch, i, grip_stiffness(material, patch, i), work);
    }
    for (int32_t i = 0; i < patch->posture_count && material->posture_stiffness > 0;
         i += KS_LANES) {
        total += add_postures(patch, i, posture_stiffness(material, patch, i),
                              (float)pow(LEAST_SPAN * material->length_scale, 2), work);
    }
    for (int32_t i = 0; i < patch->tie_count; i++) {
        total += add_tie(&patch->ties[i], (float)material->tie_stiffness, work);
    }
    energy[KS_GRIP_ENERGY] += total;
}
