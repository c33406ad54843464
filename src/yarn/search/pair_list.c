#include "yarn/search/pair_list.h"

#include "yarn/search/batches.h"
#include "yarn/search/snapshot.h"

/* In length scales. A listing costs as much as an evaluation would with a skin thicker by this. */
static const double LISTING_COST = 0.5;
static const double THINNEST_SKIN = 0.01, THICKEST_SKIN = 0.4;

/* A skin s at a pace v costs v / s listings and s of idle spheres. Where even the best such skin
 * would cost more than listing every time, none is worth having. */
static double best_skin(double pace) {
    return pace < LISTING_COST / 2
               ? ks_clamp(sqrt(LISTING_COST * pace), THINNEST_SKIN, THICKEST_SKIN)
               : THINNEST_SKIN;
}

bool ks_list_holds(const ks_material *material, ks_patch *patch, const ks_workspace *work) {
    if (!patch->listed) {
        patch->next_skin = ks_max(patch->next_skin, THINNEST_SKIN);
        return false;
    }
    const ks_motion_bound moved = ks_motion_since(&patch->at_listing, material, patch, work);
    const double closed = moved.relative / material->length_scale;
    patch->since_listing++;
    if (closed < patch->skin && moved.absolute <= patch->at_listing.slack) {
        return true;
    }
    patch->next_skin = best_skin(closed / (double)patch->since_listing);
    return false;
}

static bool keep_list(const ks_contact_list *made, ks_patch *patch) {
    ks_contact_list *kept = &patch->list;
    const size_t meetings = made->batch_count * made->kernels->breadth;
    if (!KS_RESERVE(&patch->pool, kept->meetings, kept->meeting_capacity, meetings) ||
        !KS_RESERVE(&patch->pool, kept->batches, kept->batch_capacity, made->batch_count) ||
        !KS_RESERVE(&patch->pool, kept->bundles, kept->bundle_capacity, made->bundle_count)) {
        return false;
    }
    memcpy(kept->meetings, made->meetings, meetings * sizeof(ks_meeting));
    memcpy(kept->batches, made->batches, made->batch_count * sizeof(ks_batch));
    if (made->bundle_count > 0) {
        memcpy(kept->bundles, made->bundles, made->bundle_count * sizeof(ks_bundle));
    }
    kept->kernels = made->kernels;
    kept->batch_count = made->batch_count;
    kept->bundle_count = made->bundle_count;
    kept->near_count = made->near_count;
    return true;
}

static bool keep_pairs(ks_patch *patch, const ks_workspace *work) {
    const size_t count = ks_spell_pairs(patch, KS_NEAR, work);
    if (!KS_RESERVE(&patch->pool, patch->pairs, patch->pair_capacity, count)) {
        return false;
    }
    memcpy(patch->pairs, work->pairs, count * sizeof(ks_pair));
    patch->pair_count = count;
    return true;
}

bool ks_list_pairs(const ks_material *material, ks_patch *patch, ks_workspace *work,
                   ks_error *error) {
    const ks_contact_kernels *kernels = ks_choose_kernels(material, patch, work, error);
    if (kernels == NULL) {
        return false;
    }
    patch->skin = patch->next_skin;
    patch->listed =
        ks_make_batches(material, patch, kernels, patch->skin, work) &&
        KS_RESERVE(&work->pool, work->pairs, work->pair_capacity, work->list.near_count + 1) &&
        keep_list(&work->list, patch) && (patch->lattice == NULL || keep_pairs(patch, work));
    ks_take_snapshot(&patch->at_listing, patch, work);
    patch->since_listing = 0;
    return ks_pool_check(&work->pool, error) && ks_pool_check(&patch->pool, error);
}

static unsigned lanes_of(const ks_bundle *bundle, ks_closeness closeness) {
    return closeness == KS_NEAR       ? bundle->near
           : closeness == KS_TOUCHING ? bundle->touching
                                      : bundle->crowded;
}

size_t ks_spell_pairs(const ks_patch *patch, ks_closeness closeness, const ks_workspace *work) {
    const ks_contact_list *list = &patch->list;
    const ks_bundle *bundles = list->bundles;
    size_t count = 0;
    for (size_t n = 0; n < list->batch_count; n++) {
        const ks_bundle *end = bundles + list->batches[n].bundle_count;
        unsigned lanes = 0;
        for (const ks_bundle *b = bundles; b < end; b++) {
            lanes |= lanes_of(b, closeness);
        }
        for (; lanes != 0; lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes);
            const ks_meeting meeting = list->meetings[n * list->kernels->breadth + (size_t)lane];
            const int32_t first = patch->bights[meeting.first].first_slot;
            const int32_t second = patch->bights[meeting.second].first_slot;
            for (const ks_bundle *b = bundles; b < end; b++) {
                work->pairs[count] = (ks_pair){first + b->segments[0], second + b->segments[1]};
                count += lanes_of(b, closeness) >> lane & 1;
            }
        }
        bundles = end;
    }
    return count;
}
