/* How near two segments come before they touch. It depends on their loops, and on nothing that
 * moves, so the energy stays smooth. */
#ifndef KS_YARN_SEARCH_REACH_H
#define KS_YARN_SEARCH_REACH_H

#include "yarn/lanes.h"
#include "yarn/search/kinship.h"

/* The tighter loop sets the room that both have. Yarns that keep their diameters each bring half of
 * theirs. */
KS_KERNEL float ks_meeting_shell(const ks_material *m, const ks_patch *patch, ks_meeting meeting) {
    float first = patch->spans[patch->bights[meeting.first].span].shell;
    float second = patch->spans[patch->bights[meeting.second].span].shell;
    if (m->mixed && m->fill == 0) {
        return (first + second) / 2;
    }
    return first < second ? first : second;
}

/* In shells. */
KS_KERNEL float ks_reach_between(const ks_own_yarn *a, const ks_own_yarn *b, ks_kinship kinship) {
    return (a->reach_of_kin[kinship] + b->reach_of_kin[kinship]) / 2;
}

KS_KERNEL float ks_core_between(const ks_own_yarn *a, const ks_own_yarn *b, float shell) {
    float of_loops = shell * (a->core_share + b->core_share);
    float of_yarns = a->core_reach + b->core_reach;
    return (of_loops > of_yarns ? of_loops : of_yarns) / 2;
}

KS_KERNEL float ks_yarn_reach(const ks_own_yarn *own, float shell, ks_kinship kinship) {
    float reach = shell * own->reach_of_kin[kinship];
    float core = shell * own->core_share;
    core = core > own->core_reach ? core : own->core_reach;
    return reach > core ? reach : core;
}

KS_KERNEL const ks_own_yarn *ks_yarn_of_bight(const ks_material *m, const ks_patch *patch,
                                              int32_t bight) {
    return ks_yarn_at(m, patch, patch->bights[bight].first_slot);
}

KS_KERNEL float ks_meeting_reach(const ks_material *m, const ks_patch *patch, ks_meeting meeting) {
    const ks_kinship kinship = meeting.kinship;
    float shell = ks_meeting_shell(m, patch, meeting);
    if (__builtin_expect(!m->mixed, 1)) {
        return ks_yarn_reach(m->yarns, shell, kinship);
    }
    const ks_own_yarn *a = ks_yarn_of_bight(m, patch, meeting.first);
    const ks_own_yarn *b = ks_yarn_of_bight(m, patch, meeting.second);
    float reach = shell * ks_reach_between(a, b, kinship);
    float core = ks_core_between(a, b, shell);
    return reach > core ? reach : core;
}

#endif
