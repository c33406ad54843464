/* How fast a step closes the gaps between strands. Two that cross during a step have moved against
 * each other by their distances before and after it, so a solver that keeps under the sum of those
 * cannot cross them. */
#include "yarn/kernels.h"
#include "yarn/model.h"
#include "yarn/search/pair_list.h"
#include "yarn/search/reach.h"

static float size_of(ks_quad a) {
    return sqrtf(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
}

static ks_quad motion_of(const ks_yarn *yarn, const float *direction, ks_index point) {
    const ks_index owned = yarn->layout.point_count;
    const float *m = point < owned ? direction + 3 * (size_t)point
                                   : yarn->ghost_direction + 3 * (size_t)(point - owned);
    return (ks_quad){m[0], m[1], m[2], 0};
}

/* Into the workspace's velocities. Returns the most by which any two slots differ. */
static float gather_motions(ks_yarn *yarn, const ks_patch *patch, const float *direction) {
    ks_quad *motion = yarn->work.velocity;
    for (int32_t slot = 0; slot < patch->slot_count; slot++) {
        motion[slot] = motion_of(yarn, direction, patch->point[slot]);
    }
    for (int32_t slot = 0; patch->lattice != NULL && slot < patch->slot_count; slot++) {
        ks_quad pitch = motion_of(yarn, direction, ks_pitch_point(yarn));
        ks_cell_position at = patch->lattice[slot];
        motion[slot] += (ks_quad){at.across * pitch[0] + at.up * pitch[2], at.up * pitch[1], 0, 0};
    }
    ks_wide high = ks_splat(-INFINITY);
    ks_wide low = -high;
    for (int32_t slot = 0; slot < patch->slot_count; slot += 2) {
        ks_wide two = ks_load((const float *)(motion + slot));
        high = ks_wide_max(high, two);
        low = ks_wide_min(low, two);
    }
    ks_quad range = {0};
    for (int k = 0; k < 3; k++) {
        range[k] = fmaxf(high[k], high[k + 4]) - fminf(low[k], low[k + 4]);
    }
    return size_of(range);
}

/* Each segment's motion lies in a ball. Its centre replaces the motion of the segment's slot, and
 * its radius goes in the workspace's speeds. */
static void bound_segments(const ks_patch *patch, ks_workspace *work) {
    ks_quad *motion = work->velocity;
    float steps[3] = {0, size_of(motion[1] - motion[0]), size_of(motion[2] - motion[1])};
    for (int32_t slot = 0; slot + 3 < patch->slot_count; slot++) {
        steps[0] = steps[1];
        steps[1] = steps[2];
        steps[2] = size_of(motion[slot + 3] - motion[slot + 2]);
        motion[slot] = (motion[slot + 1] + motion[slot + 2]) * 0.5F;
        work->speed[slot] = steps[1] / 2 + (steps[0] > steps[2] ? steps[0] : steps[2]) / 6;
    }
}

/* Only pairs that touch count, since which others are listed depends on the list's age. */
static float greatest_in_contacts(const ks_patch *patch, const ks_workspace *work) {
    float greatest = 0;
    const ks_pair *end = work->pairs + ks_spell_pairs(patch, KS_TOUCHING, work);
    for (const ks_pair *p = work->pairs; p < end; p++) {
        const float motion = size_of(work->velocity[p->first] - work->velocity[p->second]) +
                             work->speed[p->first] + work->speed[p->second];
        greatest = motion > greatest ? motion : greatest;
    }
    return greatest;
}

/* Of a point against the middle of its loop, or else against the ground. */
static float greatest_in_loops(const ks_patch *patch, const ks_workspace *work, bool absolute) {
    float greatest = 0;
    for (const ks_span *span = patch->spans; span < patch->spans + patch->own_spans; span++) {
        const ks_quad *motion = work->velocity + span->first_slot + 1;
        ks_quad middle = {0};
        for (int32_t i = 0; !absolute && i < span->segments; i++) {
            middle += motion[i] / (float)span->segments;
        }
        for (int32_t i = 0; i <= span->segments; i++) {
            float size = size_of(motion[i] - middle);
            greatest = size > greatest ? size : greatest;
        }
    }
    return greatest;
}

/* Strands that do not touch have their reach to cross first, so their motion counts for less. */
static double weight_beyond_reach(const ks_yarn *yarn, ks_kinship kinship) {
    const ks_material *m = &yarn->material;
    double reach = INFINITY;
    for (const ks_own_yarn *own = m->yarns; own < m->yarns + (m->mixed ? KS_MAX_YARNS : 1); own++) {
        float shell = (float)ks_shell_of(m, own, yarn->graph.shortest_loop);
        reach = ks_min(reach, ks_yarn_reach(own, shell, kinship));
    }
    return 2 * m->clearance / (reach + m->clearance);
}

double ks_yarn_relative_motion(void *model, const float *direction, double enough) {
    ks_yarn *yarn = model;
    ks_workspace *work = &yarn->work;
    const double in_loop = 2 * ks_max(weight_beyond_reach(yarn, KS_INTERLOCKED),
                                      weight_beyond_reach(yarn, KS_SIDE_BY_SIDE));
    ks_halo_fetch_floats(yarn->halo, direction, yarn->ghost_direction, 3);
    double greatest = enough;
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        const ks_patch *patch = &yarn->patches[owned];
        if (patch->own_spans == 0) {
            continue;
        }
        /* Neither measure below can exceed this, however its terms add up. */
        double most = 2.5 * gather_motions(yarn, patch, direction);
        if (!yarn->scene.confined) { /* any two parts of the fabric may meet */
            greatest = ks_max(greatest, 2 * weight_beyond_reach(yarn, KS_UNRELATED) *
                                            greatest_in_loops(patch, work, true));
        }
        if (most > greatest) {
            greatest = ks_max(greatest, in_loop * greatest_in_loops(patch, work, false));
            bound_segments(patch, work);
            greatest = ks_max(greatest, greatest_in_contacts(patch, work));
        }
    }
    return greatest;
}

double ks_yarn_closing_share(void *model, const float *direction) {
    ks_yarn *yarn = model;
    double greatest = 0;
    for (const ks_patch *patch = yarn->patches; patch < yarn->patches + yarn->layout.owned_count;
         patch++) {
        if (!patch->meets_barrier) {
            continue;
        }
        ks_gather_patch(yarn, patch, yarn->position);
        gather_motions(yarn, patch, direction);
        const ks_workspace *work = &yarn->work;
        for (size_t i = 0, count = ks_spell_pairs(patch, KS_CROWDED, work); i < count; i++) {
            greatest = ks_max(greatest, ks_barrier_closing(&yarn->material, work->pairs[i], work));
        }
    }
    return greatest;
}
