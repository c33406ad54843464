/* How near two segments come before they touch. It depends on their loops, and on nothing that
 * moves, so the energy stays smooth. */
#ifndef KS_YARN_SEARCH_REACH_H
#define KS_YARN_SEARCH_REACH_H

#include "yarn/search/kinship.h"

/* The tighter loop sets the room that both have. */
KS_KERNEL float ks_pair_shell(const ks_patch *patch, ks_pair pair) {
    float first = patch->shell[pair.first];
    float second = patch->shell[pair.second];
    return first < second ? first : second;
}

KS_KERNEL float ks_pair_reach(const ks_material *m, float shell, ks_kinship kinship) {
    float reach = shell * m->reach_of_kin[kinship];
    float core = shell * (float)m->core_share;
    core = core > (float)m->core_reach ? core : (float)m->core_reach;
    return reach > core ? reach : core;
}

#endif
