/* Set: a share of the yarn's fibres is at rest in the shape of its loop.
 *
 * Their energy is (B / 2) |turn - rest turn|^2, of which the rod kernel has the part that does not
 * involve the rest turn. Each component of the rest turn points wherever suits the loop best, so no
 * material frame is needed, and by the envelope theorem the forces can take those axes as fixed. */
#include "yarn/kernels.h"

static const float TINY = 1e-12F;

/* Adds the loop's rest turn, times its stiffness, to the workspace. Returns the energy. */
KS_KERNEL float align_loop(const ks_set_loop *loop, int32_t first_slot, ks_workspace *work) {
    const ks_rest_shape *shape = loop->shape;
    ks_wide3 sums[3] = {ks_wide3_zero(), ks_wide3_zero(), ks_wide3_zero()};
    for (int g = 0; g < shape->groups; g++) {
        ks_wide3 turn = ks_rows_load(work->turn, first_slot + g * KS_LANES);
        sums[0] = ks_wide3_fma(turn, shape->weights[g].x, sums[0]);
        sums[1] = ks_wide3_fma(turn, shape->weights[g].y, sums[1]);
        sums[2] = ks_wide3_fma(turn, shape->weights[g].z, sums[2]);
    }
    ks_quad x = ks_lane_sums(sums[0].x, sums[1].x, sums[2].x);
    ks_quad y = ks_lane_sums(sums[0].y, sums[1].y, sums[2].y);
    ks_quad z = ks_lane_sums(sums[0].z, sums[1].z, sums[2].z);
    ks_quad agreement = ks_quad_sqrt(x * x + y * y + z * z + TINY);
    ks_quad scale = loop->stiffness / agreement;
    x *= scale;
    y *= scale;
    z *= scale;
    for (int g = 0; g < shape->groups; g++) {
        ks_wide3 w = shape->weights[g];
        ks_wide3 rest = {ks_wide3_dot(w, ks_wide3_splat(x)), ks_wide3_dot(w, ks_wide3_splat(y)),
                         ks_wide3_dot(w, ks_wide3_splat(z))};
        if (g == 0) { /* only the sinker is shared with the loop before */
            const ks_rows from = work->rest_turn;
            rest = ks_wide3_add(
                rest, (ks_wide3){{from.x[first_slot]}, {from.y[first_slot]}, {from.z[first_slot]}});
        }
        ks_rows_store(work->rest_turn, first_slot + g * KS_LANES, rest);
    }
    return loop->stiffness * (0.5F * shape->square - (agreement[0] + agreement[1] + agreement[2]));
}

void ks_add_set(const ks_set_loop *loops, const ks_patch *patch, ks_workspace *work,
                double *energy) {
    double total = 0;
    for (int32_t i = 0; i < patch->own_spans; i++) {
        total += align_loop(&loops[i], patch->spans[i].first_slot, work);
    }
    energy[KS_BEND_ENERGY] += total;
}
