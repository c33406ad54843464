/* Neighbouring loops touch in nearly the same places. So a patch's pairs are sorted by kind, and
 * the eight of a bundle then need few sphere pairs between them. Both calls return false if a pool
 * refuses the room. */
#ifndef KS_YARN_SEARCH_BUNDLES_H
#define KS_YARN_SEARCH_BUNDLES_H

#include "yarn/contact_law.h"
#include "yarn/search/reach.h"

enum { KS_KINDS_OF_SEGMENT = 16, KS_KINDS_OF_NEIGHBOUR = 9 };

/* Pairs of one kind join the same parts of two loops that lie alike. Any grouping would give the
 * right forces, so rare kinds may share a number. */
static inline int32_t ks_kind_of(const ks_span *a, const ks_span *b, ks_pair pair) {
    int up = (b->id.course > a->id.course) - (b->id.course < a->id.course);
    int right = (b->id.wale > a->id.wale) - (b->id.wale < a->id.wale);
    int neighbour = 3 * (up + 1) + (a->next.wale < a->id.wale ? -right : right) + 1;
    uint32_t first = (uint32_t)(pair.first - a->first_slot) % KS_KINDS_OF_SEGMENT;
    uint32_t second = (uint32_t)(pair.second - b->first_slot) % KS_KINDS_OF_SEGMENT;
    return (neighbour * KS_KINDS_OF_SEGMENT + (int32_t)first) * KS_KINDS_OF_SEGMENT +
           (int32_t)second;
}

/* Puts pair `index` of the patch's list in a lane. */
KS_KERNEL void ks_fill_lane(const ks_material *material, const ks_patch *patch, size_t index,
                            ks_bundle *bundle, size_t lane) {
    ks_pair pair = patch->pairs[index];
    bundle->slots[0][lane] = pair.first;
    bundle->slots[1][lane] = pair.second;
    bundle->weight[lane] = patch->rest_length[pair.first] * patch->rest_length[pair.second];
    bundle->shell[lane] = ks_pair_shell(material, patch, pair);
    bundle->reach[lane] =
        material->mixed
            ? ks_reach_between(ks_yarn_at(material, patch, pair.first),
                               ks_yarn_at(material, patch, pair.second), patch->kinships[index])
            : material->reach_of_kin[patch->kinships[index]];
}

/* Makes the workspace's candidates the patch's pairs, and puts their masks in the same order. Which
 * of two pairs comes first does not depend on the others. */
bool ks_sort_candidates(ks_patch *patch, ks_workspace *work);

/* Replaces the patch's bundles, with those of its pairs whose masks are not empty. */
bool ks_bundle_pairs(const ks_material *material, const uint64_t *masks, ks_patch *patch);

#endif
