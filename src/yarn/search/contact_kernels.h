/* The kernels that work a batch at a time. Their files are compiled once for each variant, and all
 * the variants of a build give the same bits, so each rank may choose its own. */
#ifndef KS_YARN_SEARCH_CONTACT_KERNELS_H
#define KS_YARN_SEARCH_CONTACT_KERNELS_H

#include "yarn/material.h"
#include "yarn/patch.h"

#ifndef KS_VARIANT
#define KS_VARIANT eight
#endif
#define KS_JOINED(name, variant) name##_##variant
#define KS_NAMED(name, variant) KS_JOINED(name, variant)
#define KS_OF_VARIANT(name) KS_NAMED(name, KS_VARIANT)

/* Finds the bundles of a batch's meetings, in the `occupied` lanes, whose spheres are within `skin`
 * reaches of touching. It needs the workspace's bounds, and room for every pair of segments. */
typedef ks_batch ks_batch_marker(const ks_material *m, const ks_patch *patch,
                                 const ks_workspace *work, const ks_meeting *meetings,
                                 unsigned occupied, float skin, ks_bundle *bundles);

/* Adds the forces on each side of a list to that side's `forces`, notes the lanes that touch, and
 * returns the energy. */
typedef double ks_list_presser(const ks_material *m, const ks_patch *patch,
                               const ks_workspace *work, const ks_contact_list *list, bool moving,
                               ks_quad *const forces[2]);

ks_batch_marker ks_mark_batch_eight, ks_mark_batch_paired, ks_mark_batch_avx512;
ks_list_presser ks_press_list_eight, ks_press_list_paired, ks_press_list_avx512;

typedef struct ks_contact_kernels {
    const char *name;
    size_t breadth; /* the meetings to a batch */
    ks_batch_marker *mark;
    ks_list_presser *press;
} ks_contact_kernels;

/* The kernels for the patch in hand, as KNITSIM_KERNELS asks, or else by a trial on the first large
 * patch. A trial needs the workspace's bounds, and overwrites its list, forces and velocities. NULL
 * if the variable has a bad value. */
const ks_contact_kernels *ks_choose_kernels(const ks_material *material, const ks_patch *patch,
                                            ks_workspace *work, ks_error *error);

#endif
