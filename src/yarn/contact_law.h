/* The force between two spheres, for a pair in each lane. Lengths are in reaches, and a force is in
 * units of ks_contact_unit. */
#ifndef KS_YARN_CONTACT_LAW_H
#define KS_YARN_CONTACT_LAW_H

#include "contact/broad.h"
#include "yarn/material.h"

/* A sphere's soft shell, or the hard core inside it. */
typedef struct ks_layer {
    ks_broad reach, falloff;          /* the latter is minus one over the square of the former */
    ks_broad force_unit, energy_unit; /* against those of the greatest reach */
    ks_broad damping;
} ks_layer;

typedef struct ks_sphere_law {
    bool cored, linear, moving; /* a kernel that fixes these is compiled without the rest */
    ks_layer shell, core;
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

KS_KERNEL ks_sphere_law ks_sphere_law_of(const ks_material *m, bool moving) {
    const ks_broad one = ks_broad_splat(1);
    return (ks_sphere_law){
        .cored = m->core_reach > 0,
        .linear = m->model.contact == KS_SPHERE_CONTACT,
        .moving = moving,
        .shell = {one, -one, one, one,
                  ks_broad_splat((float)(m->contact_damping / ks_contact_unit(m)))},
        .linear_stiffness = (float)(m->reach * m->reach / 6),
        .friction = (float)m->friction,
        .sticking_speed = (float)m->sticking_speed};
}

KS_KERNEL ks_layer ks_layer_of(ks_broad reach, ks_broad stiffness) {
    const ks_broad narrowing = 1.0F / (reach * reach);
    return (ks_layer){reach, -narrowing, stiffness * narrowing, stiffness, ks_broad_splat(0)};
}

/* A law with a core differs from lane to lane. Stiffness falls as the cube of the shell, so that
 * loops of any size are alike; or of the reach, if that is more. `reach` is in shells, and
 * `yielding` is the softness of the yarns. */
KS_KERNEL void ks_fit_law(const ks_material *m, ks_broad shell, ks_broad reach, ks_broad core,
                          ks_broad yielding, ks_sphere_law *law) {
    const ks_broad outer = ks_broad_max(shell * reach, core) * m->inverse_reach;
    const ks_broad size = ks_broad_max(shell * m->inverse_reach, outer);
    const ks_broad damping = law->shell.damping;
    law->shell = ks_layer_of(outer, 1.0F / (size * size * size * yielding));
    law->core = ks_layer_of(core * m->inverse_reach,
                            ks_broad_splat((float)(m->core_stiffness / m->contact_stiffness)));
    if (law->moving) {
        law->shell.damping = damping / law->shell.force_unit;
    }
}

KS_KERNEL ks_broad ks_distance_from(ks_broad square) {
    return ks_broad_sqrt(ks_broad_max(square, ks_broad_splat(1e-12F)));
}

KS_KERNEL ks_broad ks_smooth_depth(const ks_layer *layer, ks_broad square) {
    return ks_broad_max(ks_broad_fma(square, layer->falloff, ks_broad_splat(1)), ks_broad_splat(0));
}

/* Returns the force over the distance, and adds the energy. By the smooth law, a pair at d times
 * the layer's reach holds (1 - d^2)^3. */
KS_KERNEL ks_broad ks_contact_push(const ks_sphere_law *law, const ks_layer *layer, ks_broad square,
                                   ks_broad *energy) {
    if (!law->linear) {
        const ks_broad depth = ks_smooth_depth(layer, square);
        *energy = ks_broad_fma(depth * depth, depth, *energy);
        return depth * depth;
    }
    const ks_broad distance = ks_distance_from(square);
    const ks_broad depth = ks_broad_max(layer->reach - distance, ks_broad_splat(0));
    const ks_broad force = depth * law->linear_stiffness;
    *energy = ks_broad_fma(force, 3 * depth, *energy);
    return force / distance;
}

/* Viscosity along the line of centres, and Coulomb friction across it, which turns viscous below
 * the sticking speed. Both only ever oppose the motion. */
KS_KERNEL ks_broad3 ks_resistance(const ks_sphere_law *law, const ks_layer *layer, ks_broad3 apart,
                                  ks_broad3 velocity, ks_broad push) {
    ks_broad distance = ks_distance_from(ks_broad3_dot(apart, apart));
    ks_broad3 normal = ks_broad3_scale(apart, 1.0F / distance);
    ks_broad parting = ks_broad3_dot(velocity, normal);
    ks_broad3 sliding = ks_broad3_fma(normal, -parting, velocity);
    ks_broad speed = ks_broad_max(ks_broad_sqrt(ks_broad3_dot(sliding, sliding)),
                                  ks_broad_splat(law->sticking_speed));
    ks_broad drag =
        ks_broad_where(ks_broad_greater(push, ks_broad_splat(0)), parting * -layer->damping);
    return ks_broad3_fma(sliding, push * distance * -law->friction / speed,
                         ks_broad3_scale(normal, drag));
}

#endif
