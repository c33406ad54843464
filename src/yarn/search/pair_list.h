/* A patch's list of what may touch. It has a skin, so that it lasts several steps. */
#ifndef KS_YARN_SEARCH_PAIR_LIST_H
#define KS_YARN_SEARCH_PAIR_LIST_H

#include "yarn/material.h"
#include "yarn/patch.h"

/* Whether the list still holds every pair that touches. If not, it chooses the next one's skin. */
bool ks_list_holds(const ks_material *material, ks_patch *patch, const ks_workspace *work);

/* Needs the workspace's bounds. */
bool ks_list_pairs(const ks_material *material, ks_patch *patch, ks_workspace *work,
                   ks_error *error);

typedef enum ks_closeness { KS_NEAR, KS_TOUCHING, KS_CROWDED } ks_closeness;

/* Spells out a patch's pairs of segments, as slots, into the workspace's `pairs`, and returns how
 * many. Those that are near depend on the list's age. The others are as the patch was last pressed,
 * and neither they nor their order do. */
size_t ks_spell_pairs(const ks_patch *patch, ks_closeness closeness, const ks_workspace *work);

#endif
