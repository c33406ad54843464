/* The force between two spheres, for eight pairs of them. Lengths are in reaches, and a force is in
 * units of ks_contact_unit. */
#ifndef KS_YARN_CONTACT_LAW_H
#define KS_YARN_CONTACT_LAW_H

#include "yarn/material.h"

/* A law with a core differs from lane to lane. A narrowing is one over the square of a reach. */
typedef struct ks_sphere_law {
    bool cored, linear, moving, mixed; /* a kernel that fixes these is compiled without the rest */
    ks_wide narrowing, core_narrowing;
    ks_wide core_stiffness, core_push; /* against the shell's */
    ks_wide force_unit, energy_unit;   /* against those of the greatest reach */
    ks_wide damping;
    ks_wide linear_reach;
    float linear_stiffness, friction, sticking_speed;
} ks_sphere_law;

/* For a unit length of each strand. An energy's unit is this times a sixth of the reach. */
static inline double ks_contact_unit(const ks_material *m) {
    return 6 * m->contact_stiffness / m->reach;
}

/* Of the force between two spheres, for a unit rest length of each one's segment. */
static inline float ks_sphere_weight(const ks_material *m) {
    return (float)(ks_contact_unit(m) / (m->model.spheres * m->model.spheres));
}

static inline ks_sphere_law ks_sphere_law_of(const ks_material *m, bool moving) {
    return (ks_sphere_law){.cored = m->core_reach > 0,
                           .linear = m->model.contact == KS_SPHERE_CONTACT,
                           .moving = moving,
                           .mixed = m->mixed,
                           .linear_reach = ks_splat(1),
                           .damping = ks_splat((float)(m->contact_damping / ks_contact_unit(m))),
                           .linear_stiffness = (float)(m->reach * m->reach / 6),
                           .friction = (float)m->friction,
                           .sticking_speed = (float)m->sticking_speed};
}

/* Stiffness falls as the cube of the shell, so that loops of any size are alike; or of the reach,
 * if that is more. `reach` is in shells. Spare lanes have neither. Only a mixed law heeds
 * `yielding`, the softness of the yarns. */
KS_KERNEL void ks_fit_law(const ks_material *m, ks_wide shell, ks_wide reach, ks_wide core,
                          ks_wide yielding, ks_sphere_law *law) {
    ks_wide outer = ks_wide_max(shell * reach, core) * m->inverse_reach;
    ks_wide size = ks_wide_max(shell * m->inverse_reach, outer);
    ks_wide softness = law->mixed ? size * size * size * yielding : size * size * size;
    core *= m->inverse_reach;
    law->narrowing = 1.0F / (outer * outer);
    law->core_narrowing = 1.0F / (core * core);
    law->energy_unit = 1.0F / softness;
    law->force_unit = law->energy_unit * law->narrowing;
    law->core_stiffness = softness * (float)(m->core_stiffness / m->contact_stiffness);
    law->core_push = law->core_narrowing * outer * outer;
    if (law->moving) {
        law->damping /= law->force_unit;
    }
}

KS_KERNEL ks_wide ks_distance_of(ks_wide3 apart) {
    return ks_wide_sqrt(ks_wide_max(ks_wide3_dot(apart, apart), ks_splat(1e-12F)));
}

/* A pair at distance d holds (1 - d^2)^3, and a core adds a stiffer such term inside. Each push is
 * the force over the distance. */
KS_KERNEL ks_wide ks_smooth_push(const ks_sphere_law *law, ks_wide3 apart, ks_wide *energy) {
    const ks_wide one = ks_splat(1);
    if (!law->cored) {
        ks_wide inside =
            ks_fma(-apart.x, apart.x, ks_fma(-apart.y, apart.y, ks_fma(-apart.z, apart.z, one)));
        ks_wide depth = ks_wide_max(inside, ks_splat(0));
        *energy = ks_fma(depth * depth, depth, *energy);
        return depth * depth;
    }
    ks_wide square = ks_wide3_dot(apart, apart);
    ks_wide depth = ks_wide_max(ks_fma(-square, law->narrowing, one), ks_splat(0));
    ks_wide core_depth = ks_wide_max(ks_fma(-square, law->core_narrowing, one), ks_splat(0));
    ks_wide core_push = law->core_stiffness * core_depth * core_depth;
    *energy += ks_fma(core_push, core_depth, depth * depth * depth);
    return ks_fma(core_push, law->core_push, depth * depth);
}

KS_KERNEL ks_wide ks_linear_push(const ks_sphere_law *law, ks_wide3 apart, ks_wide *energy) {
    ks_wide distance = ks_distance_of(apart);
    ks_wide depth = ks_wide_max(law->linear_reach - distance, ks_splat(0));
    ks_wide force = depth * law->linear_stiffness;
    *energy = ks_fma(force, 3 * depth, *energy);
    return force / distance;
}

/* Viscosity along the line of centres, and Coulomb friction across it, which turns viscous below
 * the sticking speed. Both only ever oppose the motion. */
KS_KERNEL ks_wide3 ks_resistance(const ks_sphere_law *law, ks_wide3 apart, ks_wide3 velocity,
                                 ks_wide push) {
    ks_wide distance = ks_distance_of(apart);
    ks_wide3 normal = ks_wide3_scale(apart, 1.0F / distance);
    ks_wide parting = ks_wide3_dot(velocity, normal);
    ks_wide3 sliding = ks_wide3_fma(normal, -parting, velocity);
    ks_wide speed =
        ks_wide_max(ks_wide_sqrt(ks_wide3_dot(sliding, sliding)), ks_splat(law->sticking_speed));
    ks_wide drag = ks_where_greater(push, ks_splat(0), parting * -law->damping);
    return ks_wide3_fma(sliding, push * distance * -law->friction / speed,
                        ks_wide3_scale(normal, drag));
}

KS_KERNEL ks_wide ks_contact_push(const ks_sphere_law *law, ks_wide3 apart, ks_wide *energy) {
    return law->linear ? ks_linear_push(law, apart, energy) : ks_smooth_push(law, apart, energy);
}

#endif
