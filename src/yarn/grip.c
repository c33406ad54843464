/* Springs that keep yarn where it was knitted.
 *
 * At each of a stitch's two interlocks, the touching material points may slip along a strand. A
 * loop that changes shape symmetrically slips by opposite amounts on its two sides, so a spring on
 * the sum resists only the transport of yarn through the stitch. */
#include "yarn/kernels.h"
#include "yarn/lanes.h"

static const float TINY = 1e-12F;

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

static float add_grips(const ks_patch *patch, int32_t first, ks_wide stiffness,
                       const ks_workspace *work) {
    int32_t slots[2][2][KS_LANES];
    ks_wide half_inverse[2];
    for (int lane = 0; lane < KS_LANES; lane++) {
        const ks_grip *grip = &patch->grips[in_lane(first, lane, patch->grip_count)];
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
        pinch(work, slots[0][side],
              (ks_wide3[]){ks_wide3_sub(ks_wide3_zero(), on_parent),
                           ks_wide3_scale(gap[side], pull[0])});
        pinch(work, slots[1][side], (ks_wide3[]){on_parent, ks_wide3_scale(gap[side], pull[1])});
    }
    return ks_lane_sum(twice_energy) / 2;
}

/* Returns the inverse of its length. */
KS_KERNEL ks_wide normalise(ks_wide3 *a) {
    ks_wide inverse = 1.0F / ks_wide_sqrt(ks_wide3_dot(*a, *a) + TINY);
    *a = ks_wide3_scale(*a, inverse);
    return inverse;
}

/* A set loop resists twisting its head against its feet, and leaning sideways. Both vanish in a
 * symmetric loop, so they steady a fabric without moving its gauge. */
static float add_postures(const ks_patch *patch, int32_t first, ks_wide stiffness,
                          const ks_workspace *work) {
    int32_t neck[2][KS_LANES];
    int32_t shoulder[2][KS_LANES];
    for (int lane = 0; lane < KS_LANES; lane++) {
        const ks_posture *posture = &patch->postures[in_lane(first, lane, patch->posture_count)];
        for (int side = 0; side < 2; side++) {
            neck[side][lane] = posture->neck[side];
            shoulder[side][lane] = posture->shoulder[side];
        }
    }
    ks_wide3 feet = between(work, neck[0], neck[1]);
    ks_wide3 head = between(work, shoulder[0], shoulder[1]);
    ks_wide3 rise =
        ks_wide3_fma(between(work, neck[0], shoulder[0]), ks_splat(2), ks_wide3_sub(head, feet));
    const ks_wide scales[3] = {stiffness * normalise(&feet), stiffness * normalise(&head),
                               stiffness * normalise(&rise)};
    ks_wide aligned = ks_wide3_dot(feet, head);
    ks_wide lean = ks_wide3_dot(rise, head);
    ks_wide3 on_feet = ks_wide3_scale(ks_wide3_fma(feet, -aligned, head), scales[0]);
    ks_wide3 on_head = ks_wide3_scale(
        ks_wide3_fma(ks_wide3_fma(head, -lean, rise), -lean, ks_wide3_fma(head, -aligned, feet)),
        scales[1]);
    ks_wide3 off_rise = ks_wide3_scale(ks_wide3_fma(rise, -lean, head), lean * scales[2]);
    const ks_wide3 forces[4] = {ks_wide3_sub(off_rise, on_feet), ks_wide3_add(off_rise, on_feet),
                                ks_wide3_sub(ks_wide3_zero(), ks_wide3_add(on_head, off_rise)),
                                ks_wide3_sub(on_head, off_rise)};
    for (int side = 0; side < 2; side++) {
        push(work, neck[side], &forces[side]);
        push(work, shoulder[side], &forces[2 + side]);
    }
    ks_wide3 twist = ks_wide3_sub(feet, head);
    return ks_lane_sum(stiffness * ks_fma(lean, lean, ks_wide3_dot(twist, twist))) / 2;
}

static float add_tie(const ks_tie *tie, float stiffness, ks_workspace *work) {
    ks_quad apart = ks_narrow(work->position[tie->slots[1]] - work->position[tie->slots[0]]);
    ks_quad squares = apart * apart;
    float distance = sqrtf(squares[0] + squares[1] + squares[2] + TINY);
    float extension = distance - (float)tie->length;
    ks_quad pull = apart * (stiffness * extension / distance);
    work->force[tie->slots[0]] += pull;
    work->force[tie->slots[1]] -= pull;
    return 0.5F * stiffness * extension * extension;
}

void ks_add_grips_and_ties(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                           double *energy) {
    double total = 0;
    for (int32_t i = 0; i < patch->grip_count && material->grip_stiffness > 0; i += KS_LANES) {
        total += add_grips(
            patch, i, stiffness_by_lane(material->grip_stiffness, patch->grip_count - i), work);
    }
    for (int32_t i = 0; i < patch->posture_count && material->posture_stiffness > 0;
         i += KS_LANES) {
        total += add_postures(
            patch, i, stiffness_by_lane(material->posture_stiffness, patch->posture_count - i),
            work);
    }
    for (int32_t i = 0; i < patch->tie_count; i++) {
        total += add_tie(&patch->ties[i], (float)material->tie_stiffness, work);
    }
    energy[KS_GRIP_ENERGY] += total;
}
