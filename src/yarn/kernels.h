/* The terms of the energy, each over one patch whose positions are in the workspace. Each adds its
 * forces to the workspace and its energy to `energy`, indexed by ks_energy_term. */
#ifndef KS_YARN_KERNELS_H
#define KS_YARN_KERNELS_H

#include "solve/system.h"
#include "yarn/material.h"
#include "yarn/patch.h"
#include "yarn/scene.h"

/* Fills in the workspace's differences and offsets from its positions, and clears its forces. */
void ks_prepare_patch(const ks_patch *patch, ks_workspace *work);

void ks_place_spheres(const ks_material *material, const ks_patch *patch, ks_workspace *work);

/* Forces on the spheres of the listed pairs; if `moving`, with viscosity and friction. */
void ks_add_contacts(const ks_material *material, const ks_patch *patch, bool moving,
                     ks_workspace *work, double *energy);

/* A bit for each of the first KS_PAIRS_A_MASK pairs that has spheres closer than `distance`. */
uint64_t ks_find_close_pairs(const ks_material *material, const ks_workspace *work,
                             const ks_pair *pairs, size_t count, double distance);

/* Copies the pairs whose bits are set to `selected`, which may overlap them. Returns how many. */
static inline size_t ks_select_pairs(const ks_pair *pairs, uint64_t mask, ks_pair *selected) {
    size_t count = 0;
    for (; mask != 0; mask &= mask - 1) {
        selected[count++] = pairs[__builtin_ctzll(mask)];
    }
    return count;
}

/* The least distance between the spheres of two segments. */
double ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair);

/* `loops` has an entry for each of the patch's own spans. */
void ks_add_set(const ks_set_loop *loops, const ks_patch *patch, ks_workspace *work,
                double *energy);

/* Stretching and bending. It also spreads the spheres' forces to the control points. */
void ks_add_rods(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                 double *energy);

void ks_add_grips_and_ties(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                           double *energy);

/* Weight, plates and obstacles. */
void ks_add_supports(const ks_material *material, const ks_scene *scene, const ks_patch *patch,
                     ks_workspace *work, double *energy);

/* Moves `value` one slot on, with `carry` holding what spills from one group into the next. */
KS_KERNEL ks_wide3 ks_to_next_slot(ks_wide3 value, ks_wide3 *carry) {
    ks_wide3 shifted = {ks_shift_in(carry->x, value.x), ks_shift_in(carry->y, value.y),
                        ks_shift_in(carry->z, value.z)};
    *carry = value;
    return shifted;
}

KS_KERNEL void ks_add_to_slots(ks_workspace *work, int32_t slot, ks_wide3 force) {
    ks_quad quads[KS_LANES];
    ks_to_quads(force, quads);
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        work->force[slot + lane] += quads[lane];
    }
}

#endif
