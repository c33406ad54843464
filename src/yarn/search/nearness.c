#include "yarn/search/nearness.h"

/* From the segment's first control point. */
KS_KERNEL ks_quad sphere_on(const ks_quad steps[3], const ks_sphere *sphere) {
    return steps[0] * sphere->of_step[0][0] + steps[1] * sphere->of_step[1][0] +
           steps[2] * sphere->of_step[2][0];
}

double ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair) {
    const ks_quad offset = ks_narrow(work->position[pair.first] - work->position[pair.second]);
    ks_wide least = ks_splat(INFINITY);
    for (int group = 0; group < material->group_count; group++) {
        ks_quad quads[KS_LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++) {
            quads[lane] =
                sphere_on(work->step + pair.second, &material->spheres[group * KS_LANES + lane]);
        }
        const ks_wide3 seconds = ks_from_quads(quads);
        for (int i = 0; i < material->model.spheres; i++) {
            const ks_quad first =
                offset + sphere_on(work->step + pair.first, &material->spheres[i]);
            const ks_wide3 apart = ks_wide3_sub(ks_wide3_splat(first), seconds);
            least = ks_wide_min(least, ks_wide3_dot(apart, apart));
        }
    }
    return sqrt((double)-ks_lane_max(-least));
}
