/* What the default contact kernel and the general one share. */
#ifndef KS_YARN_CONTACT_LAW_H
#define KS_YARN_CONTACT_LAW_H

#include "yarn/kernels.h"

/* From the second segment's point to the first's, in reaches. */
KS_KERNEL ks_wide3 ks_pair_offset(const ks_double_quad *position, ks_pair pair,
                                  float inverse_reach) {
    return ks_wide3_splat(ks_narrow(position[pair.first] - position[pair.second]) * inverse_reach);
}

/* The smooth law: a pair at distance d holds (1 - d^2)^3, and a core adds a stiffer one inside. */
typedef struct ks_smooth_law {
    ks_wide core_narrowing, core_stiffness;
} ks_smooth_law;

static inline ks_smooth_law ks_smooth_law_of(const ks_material *m) {
    double ratio = m->core_reach > 0 ? m->reach / m->core_reach : 1;
    return (ks_smooth_law){ks_splat((float)(ratio * ratio)),
                           ks_splat((float)(m->core_stiffness / m->contact_stiffness))};
}

/* Returns a sixth of the force over the distance. */
KS_KERNEL ks_wide ks_smooth_push(ks_smooth_law law, bool cored, ks_wide3 apart, ks_wide *energy) {
    ks_wide inside = ks_fma(-apart.x, apart.x,
                            ks_fma(-apart.y, apart.y, ks_fma(-apart.z, apart.z, ks_splat(1))));
    ks_wide depth = ks_wide_max(inside, ks_splat(0));
    ks_wide push = depth * depth;
    *energy = ks_fma(push, depth, *energy);
    if (cored) {
        depth = ks_wide_max(ks_fma(inside - 1.0F, law.core_narrowing, ks_splat(1)), ks_splat(0));
        ks_wide core_push = law.core_stiffness * depth * depth;
        *energy = ks_fma(core_push, depth, *energy);
        push = ks_fma(core_push, law.core_narrowing, push);
    }
    return push;
}

/* Returns `energy` with that of the pairs added. `rest` is the patch's rest lengths. */
double ks_add_general_contacts(const ks_material *m, const float *rest, const ks_pair *pairs,
                               size_t count, bool moving, ks_workspace *work, double energy);

#endif
