/* Measures between the spheres of segments that touch. */
#ifndef KS_YARN_SEARCH_NEARNESS_H
#define KS_YARN_SEARCH_NEARNESS_H

#include "yarn/material.h"
#include "yarn/patch.h"

/* The greatest share of their hard diameter by which two strands overlap, or 0. The patch must have
 * just been pressed. */
double ks_greatest_overlap(const ks_material *material, const ks_patch *patch,
                           const ks_workspace *work);

#endif
