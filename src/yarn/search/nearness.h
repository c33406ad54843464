/* Measures between the spheres of one pair of segments. */
#ifndef KS_YARN_SEARCH_NEARNESS_H
#define KS_YARN_SEARCH_NEARNESS_H

#include "yarn/material.h"
#include "yarn/patch.h"

/* The least distance between the spheres of two segments. */
double ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair);

#endif
