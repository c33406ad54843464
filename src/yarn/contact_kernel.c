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
KS_KERNEL ks_wide3 offset_of(const ks_workspace *work, ks_pair pair, float inverse_reach) {
    return ks_wide3_splat(ks_narrow(work->position[pair.first] - work->position[pair.second]) *
                          inverse_reach);
}

/* Row j holds the squared distances from b's sphere j to each of a's. Returns the least by lane. */
KS_KERNEL ks_wide square_distances(ks_wide3 a, const ks_wide3 *b, ks_wide rows[KS_LANES]) {
#pragma GCC unroll 8
    for (int j = 0; j < KS_LANES; j++) {
        ks_wide3 apart = ks_wide3_sub(a, ks_wide3_lane(b, j));
        rows[j] = ks_wide3_dot(apart, apart);
    }
    return ks_wide_min(ks_wide_min(ks_wide_min(rows[0], rows[1]), ks_wide_min(rows[2], rows[3])),
                       ks_wide_min(ks_wide_min(rows[4], rows[5]), ks_wide_min(rows[6], rows[7])));
}

float ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair) {
    int groups = material->group_count;
    ks_wide3 offset = offset_of(work, pair, (float)(1 / material->reach));
    ks_wide least = ks_splat(INFINITY);
    for (int g = 0; g < groups; g++) {
        ks_wide3 a = ks_wide3_add(work->spheres[pair.first * groups + g], offset);
        for (int h = 0; h < groups; h++) {
            ks_wide rows[KS_LANES];
            least = ks_wide_min(
                least, square_distances(a, &work->spheres[pair.second * groups + h], rows));
        }
    }
    return -ks_lane_max(-least);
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
KS_KERNEL ks_wide smooth_push(smooth_law law, bool cored, ks_wide square, ks_wide *energy) {
    ks_wide depth = ks_wide_max(1.0F - square, ks_splat(0));
    ks_wide push = depth * depth;
    *energy = ks_fma(push, depth, *energy);
    if (cored) {
        depth = ks_wide_max(ks_fma(-square, law.core_narrowing, ks_splat(1)), ks_splat(0));
        ks_wide core_push = law.core_stiffness * depth * depth;
        *energy = ks_fma(core_push, depth, *energy);
        push = ks_fma(core_push, law.core_narrowing, push);
    }
    return push;
}

/* The sum over j of push_j (own - other_j), with no subtraction inside the loop. */
KS_KERNEL ks_wide3 net_push(ks_wide3 own, const ks_wide3 *other, const ks_wide push[KS_LANES]) {
    ks_wide total = push[0];
    ks_wide3 centre = ks_wide3_scale(ks_wide3_lane(other, 0), push[0]);
#pragma GCC unroll 8
    for (int j = 1; j < KS_LANES; j++) {
        total += push[j];
        centre = ks_wide3_fma(ks_wide3_lane(other, j), push[j], centre);
    }
    return (ks_wide3){ks_fma(own.x, total, -centre.x), ks_fma(own.y, total, -centre.y),
                      ks_fma(own.z, total, -centre.z)};
}

static float stiffness_per_sphere_pair(const ks_material *m) {
    return (float)(m->contact_stiffness / (m->model.spheres * m->model.spheres));
}

/* The default model: one full group of spheres, the smooth law, and no use for velocities. */
KS_KERNEL double add_plain_contacts(const ks_material *m, bool cored, const ks_patch *patch,
                                    ks_workspace *work) {
    const smooth_law law = smooth_law_of(m);
    const float inverse_reach = (float)(1 / m->reach);
    const float to_force = 6 * stiffness_per_sphere_pair(m) * inverse_reach;
    const float *rest = patch->rest_length;
    const ks_wide3 *spheres = work->spheres;
    ks_wide3 *forces = work->sphere_force;
    ks_wide energy = ks_splat(0);
    for (const ks_pair *p = patch->pairs, *end = p + patch->pair_count; p < end; p++) {
        const ks_pair pair = *p;
        const ks_wide3 *b = &spheres[pair.second];
        ks_wide3 a = ks_wide3_add(spheres[pair.first], offset_of(work, pair, inverse_reach));
        ks_wide rows[KS_LANES];
        if (ks_lanes_greater(ks_splat(1), square_distances(a, b, rows)) == 0) {
            continue;
        }
        ks_wide held = ks_splat(0);
#pragma GCC unroll 8
        for (int j = 0; j < KS_LANES; j++) {
            rows[j] = smooth_push(law, cored, rows[j], &held);
        }
        ks_wide scale = ks_splat(rest[pair.first] * rest[pair.second] * to_force);
        energy = ks_fma(held, scale, energy);
        forces[pair.first] = ks_wide3_fma(net_push(a, b, rows), scale, forces[pair.first]);
        ks_transpose(rows);
        work->offsets[0] = a; /* spent by now; lanes splat fastest from memory */
        forces[pair.second] =
            ks_wide3_fma(net_push(*b, &work->offsets[0], rows), scale, forces[pair.second]);
    }
    return (double)ks_lane_sum(energy) * m->reach / 6;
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

KS_KERNEL ks_wide sum_of_rows(ks_wide rows[KS_LANES]) {
    ks_transpose(rows);
    return ((rows[0] + rows[1]) + (rows[2] + rows[3])) +
           ((rows[4] + rows[5]) + (rows[6] + rows[7]));
}

/* `lengths` is the product of the lengths of yarn that two spheres stand for. */
static float add_bead_contacts(const ks_material *m, const beads *a, const beads *b, float lengths,
                               bool moving) {
    ks_wide rows[KS_LANES];
    if (ks_lanes_greater(ks_splat(1), square_distances(a->position, &b->position, rows)) == 0) {
        return 0;
    }
    const float reach = (float)m->reach;
    const float stiffness = (float)m->contact_stiffness;
    ks_wide on_b[3][KS_LANES];
    ks_wide energy = ks_splat(0);
    for (int j = 0; j < KS_LANES; j++) {
        ks_wide weight = ks_where_greater(ks_splat(1), rows[j],
                                          ks_load(a->presence) * (b->presence[j] * lengths));
        ks_wide distance = ks_wide_sqrt(ks_wide_max(rows[j], ks_splat(1e-12F)));
        ks_wide held = ks_splat(0);
        ks_wide push;
        if (m->model.contact == KS_SPHERE_CONTACT) {
            push = (1.0F - distance) * (stiffness * reach);
            held = push * (1.0F - distance) * (reach / 2);
        } else {
            push = smooth_push(smooth_law_of(m), true, rows[j], &held) * distance *
                   (6 * stiffness / reach);
            held *= stiffness;
        }
        ks_wide3 normal = ks_wide3_scale(ks_wide3_sub(a->position, ks_wide3_lane(&b->position, j)),
                                         1.0F / distance);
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
    *b->force = ks_wide3_sub(
        *b->force, (ks_wide3){sum_of_rows(on_b[0]), sum_of_rows(on_b[1]), sum_of_rows(on_b[2])});
    return ks_lane_sum(energy);
}

static double add_general_contacts(const ks_material *m, const ks_patch *patch, bool moving,
                                   ks_workspace *work) {
    double energy = 0;
    for (size_t i = 0; i < patch->pair_count; i++) {
        ks_pair pair = patch->pairs[i];
        ks_wide3 offset = offset_of(work, pair, (float)(1 / m->reach));
        float lengths = patch->rest_length[pair.first] * patch->rest_length[pair.second] /
                        (float)(m->model.spheres * m->model.spheres);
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
    if (moving || material->model.spheres != KS_LANES ||
        material->model.contact != KS_SMOOTH_CONTACT) {
        energy[KS_CONTACT_ENERGY] += add_general_contacts(material, patch, moving, work);
    } else if (material->core_reach > 0) {
        energy[KS_CONTACT_ENERGY] += add_plain_contacts(material, true, patch, work);
    } else {
        energy[KS_CONTACT_ENERGY] += add_plain_contacts(material, false, patch, work);
    }
}
