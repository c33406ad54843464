/* The force between two spheres, for eight pairs of them. Lengths are in reaches, and a force is in
 * units of ks_contact_unit. */
#ifndef KS_YARN_CONTACT_LAW_H
#define KS_YARN_CONTACT_LAW_H

#include "yarn/material.h"

typedef struct ks_sphere_law {
    ks_wide core_narrowing, core_stiffness;
    bool cored, linear, moving; /* a kernel that fixes these is compiled without the rest */
    float linear_stiffness, damping, friction, sticking_speed;
} ks_sphere_law;

/* For a unit length of each strand. An energy's unit is this times a sixth of the reach. */
static inline double ks_contact_unit(const ks_material *m) {
    return 6 * m->contact_stiffness / m->reach;
}

/* A pair's weight in a bundle is this times the rest lengths of its two segments. */
static inline float ks_sphere_weight(const ks_material *m) {
    return (float)(ks_contact_unit(m) / (m->model.spheres * m->model.spheres));
}

static inline ks_sphere_law ks_sphere_law_of(const ks_material *m, bool moving) {
    double ratio = m->core_reach > 0 ? m->reach / m->core_reach : 1;
    return (ks_sphere_law){ks_splat((float)(ratio * ratio)),
                           ks_splat((float)(m->core_stiffness / m->contact_stiffness)),
                           m->core_reach > 0,
                           m->model.contact == KS_SPHERE_CONTACT,
                           moving,
                           (float)(m->reach * m->reach / 6),
                           (float)(m->contact_damping / ks_contact_unit(m)),
                           (float)m->friction,
                           (float)m->sticking_speed};
}

KS_KERNEL ks_wide ks_distance_of(ks_wide3 apart) {
    return ks_wide_sqrt(ks_wide_max(ks_wide3_dot(apart, apart), ks_splat(1e-12F)));
}

/* A pair at distance d holds (1 - d^2)^3, and a core adds a stiffer such term inside. Each push is
 * the force over the distance. */
KS_KERNEL ks_wide ks_smooth_push(const ks_sphere_law *law, ks_wide3 apart, ks_wide *energy) {
    ks_wide inside = ks_fma(-apart.x, apart.x,
                            ks_fma(-apart.y, apart.y, ks_fma(-apart.z, apart.z, ks_splat(1))));
    ks_wide depth = ks_wide_max(inside, ks_splat(0));
    ks_wide push = depth * depth;
    *energy = ks_fma(push, depth, *energy);
    if (law->cored) {
        depth = ks_wide_max(ks_fma(inside - 1.0F, law->core_narrowing, ks_splat(1)), ks_splat(0));
        ks_wide core_push = law->core_stiffness * depth * depth;
        *energy = ks_fma(core_push, depth, *energy);
        push = ks_fma(core_push, law->core_narrowing, push);
    }
    return push;
}

KS_KERNEL ks_wide ks_linear_push(const ks_sphere_law *law, ks_wide3 apart, ks_wide *energy) {
    ks_wide distance = ks_distance_of(apart);
    ks_wide depth = ks_wide_max(1.0F - distance, ks_splat(0));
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
