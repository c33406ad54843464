/* The first stage of contact search within a patch: a ball round each segment, and a box round each
 * bight and each own piece. */
#ifndef KS_YARN_SEARCH_BOUNDS_H
#define KS_YARN_SEARCH_BOUNDS_H

#include "yarn/material.h"
#include "yarn/patch.h"

/* Fills in the workspace's bounds and span boxes. */
void ks_bound_spans(const ks_material *material, const ks_patch *patch, ks_workspace *work);

#endif
