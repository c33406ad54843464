/* Contact between the spheres of two segments, eight against eight. A pair that does not touch adds
 * nothing at all, so the result does not depend on how generous the list is. */
#include "yarn/kernels.h"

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

/* From the second segment's point to the first's, in reaches. */
KS_KERNEL ks_wide3 offset_of(const ks_double_quad *position, ks_pair pair, float inverse_reach) {
    return ks_wide3_splat(ks_narrow(position[pair.first] - position[pair.second]) * inverse_reach);
}

/* By lane, over all the spheres of both segments. */
KS_KERNEL ks_wide least_square_distance(const ks_workspace *work, int groups, ks_pair pair,
                                        float inverse_reach) {
    ks_wide3 offset = offset_of(work->position, pair, inverse_reach);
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

/* The smooth law: a pair at distance d holds (1 - d^2)^3, and a core adds a stiffer one inside. */
typedef struct smooth_law {
    ks_wide core_narrowing, core_stiffness;
} smooth_law;

static smooth_law smooth_law_of(const ks_material *m) {
    double ratio = m->core_reach > 0 ? m->reach / m->core_reach : 1;
    return (smooth_law){ks_splat((float)(ratio * ratio)),
                        ks_splat((float)(m->core_stiffness / m->contact_stiffness))};
}

/* Returns a sixth of the force over the distance. */
KS_KERNEL ks_wide smooth_push(smooth_law law, bool cored, ks_wide3 apart, ks_wide *energy) {
    ks_wide inside = ks_fma(-apart.x, apart.x,
                            ks_fma(-apart.y, apart.y, ks_fma(-apart.z, apart.z, ks_splat(1))));
    ks_wide depth = ks_wide_max(inside, ks_splat(0));
    ks_wide push = depth * depth;
    *energy = ks_fma(push, depth, *energy);
    if (cored) {
        depth = ks_wide_max(ks_fma(inside - 1.0F, law.core_narrowing, ks_splat(1)), ks_splat(0));
        ks_wide core_push = law.core_stiffness * depth * depth;
        *energy = ks_fma(core_push, depth, *energy);
        push = ks_fma(core_push, law.core_narrowing, push);
    }
    return push;
}

/* The default model: one full group of spheres, the smooth law, and no use for velocities. */
KS_KERNEL ks_wide add_plain_contacts(const ks_material *m, bool cored, const float *rest,
                                     const ks_pair *pairs, size_t count, const ks_workspace *work,
                                     ks_wide energy) {
    const smooth_law law = smooth_law_of(m);
    const float inverse_reach = (float)(1 / m->reach);
    const float to_force = (float)(6 * m->contact_stiffness / (KS_LANES * KS_LANES * m->reach));
    const ks_double_quad *position = work->position;
    const ks_wide3 *spheres = work->spheres;
    ks_wide3 *forces = work->sphere_force;
    for (size_t i = 0; i < count; i++) {
        const ks_pair pair = pairs[i];
        ks_wide3 a[2] = {
            ks_wide3_add(spheres[pair.first], offset_of(position, pair, inverse_reach))};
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
                ks_wide3 push = ks_wide3_scale(apart, smooth_push(law, cored, apart, &held));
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

/* The spheres of one group, for the general kernel. */
typedef struct beads {
    ks_wide3 position, velocity;
    const float *presence;
    ks_wide3 *force;
} beads;

static beads beads_of(const ks_material *m, ks_workspace *work, int32_t slot, int g, bool moving) {
    const ks_sphere_group *group = &m->groups[g];
    int index = slot * m->group_count + g;
    beads made = {work->spheres[index], ks_wide3_zero(), group->presence,
                  &work->sphere_force[index]};
    if (moving) {
        const ks_quad *v = &work->velocity[slot];
        made.velocity = ks_wide3_splat(v[0]);
        for (int k = 0; k < 3; k++) {
            made.velocity = ks_wide3_fma(ks_wide3_splat(v[k + 1] - v[k]),
                                         ks_load(group->of_difference[k]), made.velocity);
        }
    }
    return made;
}

/* Viscosity along the line of centres, and Coulomb friction across it, which turns viscous below
 * the sticking speed. Both only ever oppose the motion. */
KS_KERNEL ks_wide3 resistance(const ks_material *m, ks_wide3 normal, ks_wide3 velocity,
                              ks_wide normal_force) {
    ks_wide parting = ks_wide3_dot(velocity, normal);
    ks_wide3 sliding = ks_wide3_fma(normal, -parting, velocity);
    ks_wide speed = ks_wide_max(ks_wide_sqrt(ks_wide3_dot(sliding, sliding)),
                                ks_splat((float)m->sticking_speed));
    return ks_wide3_fma(sliding, normal_force * (float)-m->friction / speed,
                        ks_wide3_scale(normal, parting * (float)-m->contact_damping));
}

KS_KERNEL ks_wide sum_each(const ks_wide each[KS_LANES]) {
    ks_wide rows[KS_LANES];
    ks_load_transposed(each, 1, rows);
    return ((rows[0] + rows[1]) + (rows[2] + rows[3])) +
           ((rows[4] + rows[5]) + (rows[6] + rows[7]));
}

/* `lengths` is the product of the lengths of yarn that two spheres stand for. */
static float add_bead_contacts(const ks_material *m, const beads *a, const beads *b, float lengths,
                               bool moving) {
    const float reach = (float)m->reach;
    const float stiffness = (float)m->contact_stiffness;
    ks_wide on_b[3][KS_LANES];
    ks_wide energy = ks_splat(0);
    for (int j = 0; j < KS_LANES; j++) {
        ks_wide3 apart = ks_wide3_sub(a->position, ks_wide3_lane(&b->position, j));
        ks_wide square = ks_wide3_dot(apart, apart);
        ks_wide weight = ks_where_greater(ks_splat(1), square,
                                          ks_load(a->presence) * (b->presence[j] * lengths));
        ks_wide distance = ks_wide_sqrt(ks_wide_max(square, ks_splat(1e-12F)));
        ks_wide held = ks_splat(0);
        ks_wide push;
        if (m->model.contact == KS_SPHERE_CONTACT) {
            push = (1.0F - distance) * (stiffness * reach);
            held = push * (1.0F - distance) * (reach / 2);
        } else {
            push = smooth_push(smooth_law_of(m), true, apart, &held) * distance *
                   (6 * stiffness / reach);
            held *= stiffness;
        }
        ks_wide3 normal = ks_wide3_scale(apart, 1.0F / distance);
        ks_wide3 force = ks_wide3_scale(normal, push);
        if (moving) {
            ks_wide3 velocity = ks_wide3_sub(a->velocity, ks_wide3_lane(&b->velocity, j));
            force = ks_wide3_add(force, resistance(m, normal, velocity, push));
        }
        force = ks_wide3_scale(force, weight);
        energy = ks_fma(held, weight, energy);
        *a->force = ks_wide3_add(*a->force, force);
        on_b[0][j] = force.x;
        on_b[1][j] = force.y;
        on_b[2][j] = force.z;
    }
    *b->force = ks_wide3_sub(*b->force,
                             (ks_wide3){sum_each(on_b[0]), sum_each(on_b[1]), sum_each(on_b[2])});
    return ks_lane_sum(energy);
}

static double add_general_contacts(const ks_material *m, const float *rest, const ks_pair *pairs,
                                   size_t count, bool moving, ks_workspace *work, double energy) {
    for (size_t i = 0; i < count; i++) {
        ks_pair pair = pairs[i];
        ks_wide3 offset = offset_of(work->position, pair, (float)(1 / m->reach));
        float lengths =
            rest[pair.first] * rest[pair.second] / (float)(m->model.spheres * m->model.spheres);
        for (int g = 0; g < m->group_count; g++) {
            beads a = beads_of(m, work, pair.first, g, moving);
            a.position = ks_wide3_add(a.position, offset);
            for (int h = 0; h < m->group_count; h++) {
                beads b = beads_of(m, work, pair.second, h, moving);
                energy += add_bead_contacts(m, &a, &b, lengths, moving);
            }
        }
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
                add_general_contacts(material, rest, near, count, moving, work, general_energy);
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
