#include "yarn/search/nearness.h"

#include "yarn/lanes.h"
#include "yarn/search/pair_list.h"

enum { MOST_SPHERES = KS_MAX_SPHERE_GROUPS * KS_LANES };

static void place_spheres(const ks_material *m, const ks_workspace *work,
                          const int32_t slots[KS_LANES], ks_wide3 start, ks_wide3 *spheres) {
    const ks_wide3 steps[3] = {ks_gather_quads(work->step, slots),
                               ks_gather_quads(work->step + 1, slots),
                               ks_gather_quads(work->step + 2, slots)};
    for (int i = 0; i < m->model.spheres; i++) {
        const ks_wide *weights = m->spheres[i].of_step;
        const ks_wide3 at = ks_wide3_fma(steps[0], weights[0], start);
        spheres[i] = ks_wide3_fma(steps[2], weights[2], ks_wide3_fma(steps[1], weights[1], at));
    }
}

/* The least distance between the spheres of each lane's two segments. */
static ks_wide closest_spheres(const ks_material *m, const ks_workspace *work,
                               const int32_t firsts[KS_LANES], const int32_t seconds[KS_LANES]) {
    ks_wide3 spheres[2][MOST_SPHERES];
    place_spheres(m, work, firsts, ks_wide3_zero(), spheres[0]);
    place_spheres(m, work, seconds, ks_gather_between(work->position, firsts, seconds), spheres[1]);
    ks_wide least = ks_splat(INFINITY);
    for (int i = 0; i < m->model.spheres; i++) {
        for (int j = 0; j < m->model.spheres; j++) {
            const ks_wide3 apart = ks_wide3_sub(spheres[0][i], spheres[1][j]);
            least = ks_wide_min(least, ks_wide3_dot(apart, apart));
        }
    }
    return ks_wide_sqrt(least);
}

double ks_greatest_overlap(const ks_material *material, const ks_patch *patch,
                           const ks_workspace *work) {
    const size_t count = ks_spell_pairs(patch, KS_TOUCHING, work);
    float greatest = 0;
    for (size_t first = 0; first < count; first += KS_LANES) {
        int32_t slots[2][KS_LANES];
        float hard[KS_LANES];
        for (size_t lane = 0; lane < KS_LANES; lane++) {
            const ks_pair pair = work->pairs[first + lane < count ? first + lane : first];
            slots[0][lane] = pair.first;
            slots[1][lane] = pair.second;
            hard[lane] = (float)(ks_yarn_at(material, patch, pair.first)->hard_diameter +
                                 ks_yarn_at(material, patch, pair.second)->hard_diameter) /
                         2;
        }
        const ks_wide distance = closest_spheres(material, work, slots[0], slots[1]);
        greatest = fmaxf(greatest, ks_lane_max(1.0F - distance / ks_load(hard)));
    }
    return greatest;
}
