/* The forces between the pairs that a patch has listed. */
#include "yarn/kernels.h"
#include "yarn/search/contact_kernels.h"
#include "yarn/search/meetings.h"
#include "yarn/search/pair_list.h"

void ks_add_contacts(const ks_material *material, const ks_patch *patch, bool moving,
                     ks_workspace *work, double *energy) {
    ks_quad *const forces[2] = {work->force, work->force};
    double total = patch->list.kernels->press(material, patch, work, &patch->list, moving, forces);
    /* After the other contacts, so that the order of the sums does not depend on the batches. */
    const size_t crowded =
        material->barrier_stiffness > 0 ? ks_spell_pairs(patch, KS_CROWDED, work) : 0;
    for (size_t i = 0; i < crowded; i++) {
        total += ks_add_barrier(material, work->pairs[i], work);
    }
    energy[KS_CONTACT_ENERGY] += total;
}

static int32_t bight_at(const ks_patch *patch, int32_t slot) {
    int32_t low = 0;
    for (int32_t high = patch->bight_count; high - low > 1;) {
        const int32_t middle = (low + high) / 2;
        *(patch->bights[middle].first_slot <= slot ? &low : &high) = middle;
    }
    return low;
}

/* The pair is pressed as a list of its own, and its two sides may share slots, so the second's
 * forces go in the workspace's velocities. */
void ks_press_pair(const ks_material *material, const ks_patch *patch, size_t index,
                   const ks_workspace *work, ks_vec3 on_point[2][4]) {
    const int32_t slots[2] = {patch->pairs[index].first, patch->pairs[index].second};
    const int32_t bights[2] = {bight_at(patch, slots[0]), bight_at(patch, slots[1])};
    ks_meeting meetings[KS_LANES];
    for (int lane = 0; lane < KS_LANES; lane++) {
        meetings[lane] = ks_meeting_of(patch, bights[0], bights[1]);
    }
    ks_quad *const forces[2] = {work->force, work->velocity};
    ks_bundle bundle = {.mask = UINT64_MAX, .near = 1};
    ks_batch batch = {.bundle_count = 1};
    for (int s = 0; s < 2; s++) {
        bundle.segments[s] = (uint8_t)(slots[s] - patch->bights[bights[s]].first_slot);
        batch.segments[s] = (uint16_t)(1U << bundle.segments[s]);
        batch.spheres[s][bundle.segments[s]] = (uint8_t)ks_first_lanes(material->model.spheres);
        memset(forces[s] + slots[s], 0, 4 * sizeof(ks_quad));
    }
    const ks_contact_list alone = {
        .meetings = meetings, .batches = &batch, .bundles = &bundle, .batch_count = 1};
    ks_press_list_eight(material, patch, work, &alone, false, forces);
    for (int n = 0; n < 8; n++) {
        const ks_quad push = forces[n / 4][slots[n / 4] + n % 4];
        on_point[n / 4][n % 4] = (ks_vec3){push[0], push[1], push[2]};
    }
}
