#include "yarn/search/batches.h"

#include "yarn/search/meetings.h"

/* In length scales. It covers the rounding of offsets to floats. */
static const double SKIN_TO_SPARE = 0.001;

/* Batches in which nothing is near are dropped. */
bool ks_make_batches(const ks_material *material, const ks_patch *patch,
                     const ks_contact_kernels *kernels, double skin, ks_workspace *work) {
    const float width = (float)((skin + SKIN_TO_SPARE) * material->length_scale / material->reach);
    const size_t breadth = kernels->breadth;
    ks_contact_list *list = &work->list;
    list->kernels = kernels;
    list->batch_count = list->bundle_count = list->near_count = 0;
    size_t meetings = 0;
    if (!ks_find_meetings(material, patch, width, work, &meetings) ||
        !KS_RESERVE(&work->pool, list->batches, list->batch_capacity, meetings / breadth + 1)) {
        return false;
    }
    for (size_t first = 0; first < meetings; first += breadth) {
        if (!KS_RESERVE(&work->pool, list->bundles, list->bundle_capacity,
                        list->bundle_count + (size_t)KS_BIGHT_SEGMENTS * KS_BIGHT_SEGMENTS)) {
            return false;
        }
        const size_t lanes = meetings - first < breadth ? meetings - first : breadth;
        const ks_batch batch =
            kernels->mark(material, patch, work, list->meetings + first, (1U << lanes) - 1, width,
                          list->bundles + list->bundle_count);
        memmove(list->meetings + list->batch_count * breadth, list->meetings + first,
                breadth * sizeof(ks_meeting));
        list->batches[list->batch_count] = batch;
        list->batch_count += batch.bundle_count > 0;
        list->bundle_count += batch.bundle_count;
    }
    for (size_t i = 0; i < list->bundle_count; i++) {
        list->near_count += (size_t)__builtin_popcount(list->bundles[i].near);
    }
    return true;
}
