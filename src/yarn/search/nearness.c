#include "yarn/search/nearness.h"

#include "yarn/search/reach.h"

/* The default for a compressible yarn, which has its own copy of the inner loop. */
enum { FEW_SPHERES = KS_SOFT_SPHERES };

void ks_place_spheres(const ks_material *material, const ks_patch *patch, ks_workspace *work) {
    size_t groups = (size_t)material->group_count;
    ks_rows difference = work->difference;
    for (size_t g = 0; g < groups; g++) {
        ks_wide weights[3];
        for (int n = 0; n < 3 * KS_LANES; n++) {
            const ks_sphere *sphere = &material->spheres[g * KS_LANES + (size_t)n / 3];
            weights[n % 3][n / 3] = sphere->of_step_in_reaches[n % 3][0];
        }
        ks_wide3 *spheres = work->spheres + g;
        for (int32_t slot = 0, end = patch->slot_count; slot < end; slot++, spheres += groups) {
            ks_wide3 at = ks_wide3_scale(ks_rows_splat(difference, slot), weights[0]);
            at = ks_wide3_fma(ks_rows_splat(difference, slot + 1), weights[1], at);
            *spheres = ks_wide3_fma(ks_rows_splat(difference, slot + 2), weights[2], at);
        }
    }
}

/* Lane j of row i is the squared distance from sphere i of `a` to j of `b`, less `limit`. Rows past
 * `count` are far. */
KS_KERNEL void measure_groups(const ks_wide3 *a, int count, ks_wide3 b, ks_wide limit,
                              ks_wide rows[KS_LANES]) {
#pragma GCC unroll 8
    for (int i = 0; i < KS_LANES; i++) {
        ks_wide3 d = ks_wide3_sub(b, ks_wide3_lane(a, i));
        rows[i] = i < count ? ks_fma(d.x, d.x, ks_fma(d.y, d.y, ks_fma(d.z, d.z, -limit)))
                            : ks_splat(INFINITY);
    }
}

/* With several groups a segment, each place has the least of all that share it. */
KS_KERNEL void measure_pair(const ks_material *m, const ks_workspace *work, ks_pair pair,
                            ks_wide limit, ks_wide rows[KS_LANES]) {
    const int groups = m->group_count;
    const ks_wide3 *a = work->spheres + (ptrdiff_t)pair.first * groups;
    const ks_wide3 *b = work->spheres + (ptrdiff_t)pair.second * groups;
    ks_wide3 offset = ks_wide3_splat(
        ks_narrow(work->position[pair.second] - work->position[pair.first]) * m->inverse_reach);
    if (m->model.spheres <= FEW_SPHERES) {
        measure_groups(a, FEW_SPHERES, ks_wide3_add(*b, offset), limit, rows);
        return;
    }
    measure_groups(a, KS_LANES, ks_wide3_add(*b, offset), limit, rows);
    for (int n = 1; __builtin_expect(n < groups * groups, 0); n++) {
        ks_wide more[KS_LANES];
        measure_groups(&a[n / groups], KS_LANES, ks_wide3_add(b[n % groups], offset), limit, more);
#pragma GCC unroll 8
        for (int i = 0; i < KS_LANES; i++) {
            rows[i] = ks_wide_min(rows[i], more[i]);
        }
    }
}

KS_KERNEL ks_wide least_of(const ks_wide rows[KS_LANES]) {
    return ks_wide_min(ks_wide_min(ks_wide_min(rows[0], rows[1]), ks_wide_min(rows[2], rows[3])),
                       ks_wide_min(ks_wide_min(rows[4], rows[5]), ks_wide_min(rows[6], rows[7])));
}

KS_KERNEL ks_wide square_in_reaches(const ks_material *m, float distance) {
    return ks_splat(distance * distance * (m->inverse_reach * m->inverse_reach));
}

double ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair) {
    ks_wide rows[KS_LANES];
    measure_pair(material, work, pair, ks_splat(0), rows);
    return material->reach * sqrt((double)-ks_lane_max(-least_of(rows)));
}

void ks_mask_pairs(const ks_material *material, const ks_patch *patch, const ks_workspace *work,
                   double skin, uint64_t *masks) {
    for (size_t i = 0; i < patch->pair_count; i++) {
        ks_pair pair = patch->pairs[i];
        ks_wide rows[KS_LANES];
        float reach = ks_pair_reach(material, patch, pair, patch->kinships[i]);
        measure_pair(material, work, pair, square_in_reaches(material, reach + (float)skin), rows);
        masks[i] = ks_signs(rows);
    }
}

/* Closeness is too erratic to predict, so the measuring waits on it neither for a branch nor for
 * the address of a store. */
void ks_sift_candidates(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                        size_t first, double skin, double far) {
    ks_candidate *const begin = work->candidates + first;
    ks_candidate *const end = work->candidates + work->candidate_count;
    for (ks_candidate *c = begin; c < end; c++) {
        ks_wide rows[KS_LANES];
        float reach = ks_pair_reach(material, patch, c->pair, c->kinship);
        ks_wide limit = square_in_reaches(material, reach + (float)skin);
        ks_wide beyond = square_in_reaches(material, reach + (float)far) - limit;
        measure_pair(material, work, c->pair, limit, rows);
        c->mask = ks_signs(rows);
        c->close = ks_lanes_greater(beyond, least_of(rows)) != 0;
    }
    ks_candidate *kept = begin;
    for (const ks_candidate *c = begin; c < end; c++) {
        *kept = *c;
        kept += c->close;
    }
    work->candidate_count = (size_t)(kept - work->candidates);
}
