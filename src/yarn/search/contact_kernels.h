/* The kernels that work a sheaf at a time. */
#ifndef KS_YARN_SEARCH_CONTACT_KERNELS_H
#define KS_YARN_SEARCH_CONTACT_KERNELS_H

#include "yarn/material.h"
#include "yarn/patch.h"

#define KS_VARIANT(name) name

/* Finds the bundles of a sheaf's meetings, in the `occupied` lanes, whose spheres are within `skin`
 * reaches of touching. It needs the workspace's bounds, and room for every pair of segments. */
ks_sheaf ks_mark_sheaf(const ks_material *m, const ks_patch *patch, const ks_workspace *work,
                       const ks_meeting *meetings, unsigned occupied, float skin,
                       ks_bundle *bundles);

/* Adds the forces of a list on each side to that side's `forces`, notes the lanes that touch, and
 * returns the energy. */
double ks_press_list(const ks_material *m, const ks_patch *patch, const ks_workspace *work,
                     const ks_contact_list *list, bool moving, ks_quad *const forces[2]);

#endif
