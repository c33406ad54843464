/* The terms of the energy, each over the patch in hand, in the order that they are called. Each
 * adds its energy to `energy`, indexed by ks_energy_term. */
#ifndef KS_YARN_KERNELS_H
#define KS_YARN_KERNELS_H

#include "solve/system.h"
#include "yarn/material.h"
#include "yarn/patch.h"
#include "yarn/scene.h"

/* The speed and the turn at each node. It clears the rest turns. */
void ks_find_turns(const ks_patch *patch, ks_workspace *work);

/* Fills in the rest turns, through which the set acts. There is a loop for each own span. */
void ks_add_set(const ks_set_loop *loops, const ks_patch *patch, ks_workspace *work,
                double *energy);

/* Stretching and bending. It replaces the workspace's forces, and the rest add to them. */
void ks_add_rods(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                 double *energy);

/* Weight, plates and obstacles. */
void ks_add_supports(const ks_material *material, const ks_scene *scene, const ks_patch *patch,
                     ks_workspace *work, double *energy);

void ks_add_grips_and_ties(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                           double *energy);

void ks_add_hinges(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                   double *energy);

/* Between the pairs in the patch's list; if `moving`, with viscosity and friction. It notes
 * which of them touch. */
void ks_add_contacts(const ks_material *material, const ks_patch *patch, bool moving,
                     ks_workspace *work, double *energy);

/* Between two segments that may be within the clearance. Returns the energy. */
double ks_add_barrier(const ks_material *material, ks_pair pair, ks_workspace *work);

/* The greatest share of their gap by which the workspace's velocities close such segments. */
double ks_barrier_closing(const ks_material *material, ks_pair pair, const ks_workspace *work);

/* The contact forces between the still segments of one of an endless patch's pairs, on the control
 * points of each. It overwrites the workspace's forces and velocities. */
void ks_press_pair(const ks_material *material, const ks_patch *patch, size_t index,
                   const ks_workspace *work, ks_vec3 on_point[2][4]);

#endif
