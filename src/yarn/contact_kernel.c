/* Contact between the spheres of two segments, eight against eight. A pair that does not touch adds
 * nothing at all, so the result does not depend on how generous the list is. */
#include "yarn/contact_law.h"

void ks_place_spheres(const ks_material *material, const ks_patch *patch, ks_workspace *work) {
    size_t groups = (size_t)material->group_count;
    ks_rows difference = work->difference;
    for (size_t g = 0; g < groups; g++) {
        ks_wide weights[3];
        for (int k = 0; k < 3; k++) {
            weights[k] = ks_load(material->groups[g].of_difference[k]) / (float)material->reach;
        }
        ks_wide3 *spheres = work->spheres + g;
        for (int32_t slot = 0, end = patch->slot_count; slot < end; slot++, spheres += groups) {
            ks_wide3 at = ks_wide3_scale(ks_rows_splat(difference, slot), weights[0]);
            at = ks_wide3_fma(ks_rows_splat(difference, slot + 1), weights[1], at);
            *spheres = ks_wide3_fma(ks_rows_splat(difference, slot + 2), weights[2], at);
        }
    }
}

/* By lane, over all the spheres of both segments. */
KS_KERNEL ks_wide least_square_distance(const ks_workspace *work, int groups, ks_pair pair,
                                        float inverse_reach) {
    ks_wide3 offset = ks_pair_offset(work->position, pair, inverse_reach);
    ks_wide least = ks_splat(INFINITY);
    for (int g = 0; g < groups * groups; g++) {
        ks_wide3 a = ks_wide3_add(work->spheres[pair.first * groups + g / groups], offset);
        ks_wide3 swapped = ks_wide3_swap(a);
        ks_wide3 b = work->spheres[pair.second * groups + g % groups];
#pragma GCC unroll 4
        for (int turn = 0; turn < 4; turn++, b = ks_wide3_turn(b)) {
            ks_wide3 apart[2] = {ks_wide3_sub(a, b), ks_wide3_sub(swapped, b)};
            least = ks_wide_min(least, ks_wide_min(ks_wide3_dot(apart[0], apart[0]),
                                                   ks_wide3_dot(apart[1], apart[1])));
        }
    }
    return least;
}

double ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair) {
    ks_wide least =
        least_square_distance(work, material->group_count, pair, (float)(1 / material->reach));
    return material->reach * sqrt((double)-ks_lane_max(-least));
}

/* Closeness is too erratic to predict, so nothing in the loop waits on it: neither a branch nor the
 * address of a store. */
KS_KERNEL uint64_t find_close_pairs(const ks_material *m, int groups, const ks_workspace *work,
                                    const ks_pair *pairs, size_t count, double distance) {
    const float inverse_reach = (float)(1 / m->reach);
    const ks_wide limit = ks_splat((float)(distance * distance / (m->reach * m->reach)));
    uint64_t close = 0;
    for (size_t i = count < KS_PAIRS_A_MASK ? count : KS_PAIRS_A_MASK; i-- > 0;) {
        close = 2 * close + (ks_lanes_greater(limit, least_square_distance(work, groups, pairs[i],
                                                                           inverse_reach)) != 0);
    }
    return close;
}

uint64_t ks_find_close_pairs(const ks_material *material, const ks_workspace *work,
                             const ks_pair *pairs, size_t count, double distance) {
    return material->group_count == 1
               ? find_close_pairs(material, 1, work, pairs, count, distance)
               : find_close_pairs(material, material->group_count, work, pairs, count, distance);
}

/* The default model: one full group of spheres, the smooth law, and no use for velocities. */
KS_KERNEL ks_wide add_plain_contacts(const ks_material *m, bool cored, const float *rest,
                                     const ks_pair *pairs, size_t count, const ks_workspace *work,
                                     ks_wide energy) {
    const ks_smooth_law law = ks_smooth_law_of(m);
    const float inverse_reach = (float)(1 / m->reach);
    const float to_force = (float)(6 * m->contact_stiffness / (KS_LANES * KS_LANES * m->reach));
    const ks_double_quad *position = work->position;
    const ks_wide3 *spheres = work->spheres;
    ks_wide3 *forces = work->sphere_force;
    for (size_t i = 0; i < count; i++) {
        const ks_pair pair = pairs[i];
        ks_wide3 a[2] = {
            ks_wide3_add(spheres[pair.first], ks_pair_offset(position, pair, inverse_reach))};
        a[1] = ks_wide3_swap(a[0]);
        ks_wide3 b = spheres[pair.second];
        ks_wide3 on_a[2] = {ks_wide3_zero(), ks_wide3_zero()};
        ks_wide3 off_b = ks_wide3_zero();
        ks_wide held = ks_splat(0);
#pragma GCC unroll 4
        for (int turn = 0; turn < 4; turn++) {
#pragma GCC unroll 2
            for (int half = 0; half < 2; half++) {
                ks_wide3 apart = ks_wide3_sub(a[half], b);
                ks_wide3 push = ks_wide3_scale(apart, ks_smooth_push(law, cored, apart, &held));
                on_a[half] = turn == 0 ? push : ks_wide3_add(on_a[half], push);
                off_b = turn + half == 0 ? push : ks_wide3_add(off_b, push);
            }
            b = ks_wide3_turn(b);
            off_b = ks_wide3_turn(off_b);
        }
        ks_wide scale = ks_splat(rest[pair.first] * rest[pair.second] * to_force);
        energy = ks_fma(held, scale, energy);
        forces[pair.first] =
            ks_wide3_fma(ks_wide3_add(on_a[0], ks_wide3_swap(on_a[1])), scale, forces[pair.first]);
        forces[pair.second] = ks_wide3_fma(off_b, -scale, forces[pair.second]);
    }
    return energy;
}

void ks_add_contacts(const ks_material *material, const ks_patch *patch, bool moving,
                     ks_workspace *work, double *energy) {
    bool plain = !moving && material->model.spheres == KS_LANES &&
                 material->model.contact == KS_SMOOTH_CONTACT;
    const float *rest = patch->rest_length;
    ks_wide plain_energy = ks_splat(0);
    double general_energy = 0;
    for (size_t first = 0; first < patch->pair_count; first += KS_PAIRS_A_MASK) {
        ks_pair near[KS_PAIRS_A_MASK];
        size_t count =
            ks_select_pairs(patch->pairs + first, patch->near[first / KS_PAIRS_A_MASK], near);
        if (!plain) {
            general_energy =
                ks_add_general_contacts(material, rest, near, count, moving, work, general_energy);
        } else if (material->core_reach > 0) {
            plain_energy =
                add_plain_contacts(material, true, rest, near, count, work, plain_energy);
        } else {
            plain_energy =
                add_plain_contacts(material, false, rest, near, count, work, plain_energy);
        }
    }
    energy[KS_CONTACT_ENERGY] += general_energy + ks_lane_sum(plain_energy) * material->reach / 6;
}
