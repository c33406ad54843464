/* The slower contact kernel: any number of spheres, either law, viscosity and friction. */
#include "yarn/contact_law.h"

/* The spheres of one group. */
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
            push = ks_smooth_push(ks_smooth_law_of(m), true, apart, &held) * distance *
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

double ks_add_general_contacts(const ks_material *m, const float *rest, const ks_pair *pairs,
                               size_t count, bool moving, ks_workspace *work, double energy) {
    for (size_t i = 0; i < count; i++) {
        ks_pair pair = pairs[i];
        ks_wide3 offset = ks_pair_offset(work->position, pair, (float)(1 / m->reach));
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
