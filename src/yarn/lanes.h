/* Brings the points of eight slots, from anywhere in a patch, into lanes. */
#ifndef KS_YARN_LANES_H
#define KS_YARN_LANES_H

#include "yarn/material.h"
#include "yarn/patch.h"

/* Inlined into one body, a kernel's stages would spill their addresses and their sums. */
#define KS_STAGE static __attribute__((noinline))

KS_KERNEL ks_wide3 ks_gather_quads(const ks_quad *quads, const int32_t slots[KS_LANES]) {
    ks_quad gathered[KS_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        gathered[lane] = quads[slots[lane]];
    }
    return ks_from_quads(gathered);
}

/* The difference is taken in doubles, so it is as precise at the far end of a fabric. */
KS_KERNEL ks_wide3 ks_gather_between(const ks_double_quad *position, const int32_t from[KS_LANES],
                                     const int32_t to[KS_LANES]) {
    ks_quad gathered[KS_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        gathered[lane] = ks_narrow(position[to[lane]] - position[from[lane]]);
    }
    return ks_from_quads(gathered);
}

static inline const ks_own_yarn *ks_yarn_at(const ks_material *m, const ks_patch *patch,
                                            int32_t slot) {
    return &m->yarns[patch->yarn != NULL ? patch->yarn[slot] : 0];
}

KS_KERNEL void ks_scatter_quads(ks_wide3 values, const int32_t slots[KS_LANES], ks_quad *quads) {
    ks_quad added[KS_LANES];
    ks_to_quads(values, added);
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        quads[slots[lane]] += added[lane];
    }
}

#endif
