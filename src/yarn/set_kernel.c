/* Set: a share of the yarn's fibres is at rest in the shape of its loop.
 *
 * Their energy is (B / 2) |turn - rest turn|^2, of which the rod kernel has the part that does not
 * involve the rest turn. Each component of the rest turn points wherever suits the loop best, so no
 * material frame is needed, and by the envelope theorem the forces can take those axes as fixed. */
#include "yarn/kernels.h"

static const float TINY = 1e-12F;

KS_KERNEL ks_wide3 cross(ks_wide3 a, ks_wide3 b) {
    return (ks_wide3){ks_fma(a.y, b.z, -a.z * b.y), ks_fma(a.z, b.x, -a.x * b.z),
                      ks_fma(a.x, b.y, -a.y * b.x)};
}

/* The control polygon at the node where a segment starts. */
typedef struct corner {
    ks_wide3 before, after, chord;
    ks_wide scale; /* turn = scale * before x after */
} corner;

KS_KERNEL corner corner_at(const ks_workspace *work, int32_t slot) {
    corner c = {.before = ks_rows_load(work->difference, slot),
                .after = ks_rows_load(work->difference, slot + 1)};
    c.chord = ks_wide3_add(c.before, c.after);
    c.scale = 4.0F / (ks_wide3_dot(c.chord, c.chord) + 1e-8F);
    return c;
}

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
    for (int32_t slot = 0; slot <= patch->own_slots; slot += KS_LANES) {
        corner c = corner_at(work, slot);
        ks_rows_store(work->turn, slot, ks_wide3_scale(cross(c.before, c.after), c.scale));
        ks_rows_store(work->rest_turn, slot, ks_wide3_zero());
    }
    double total = 0;
    for (int32_t i = 0; i < patch->own_spans; i++) {
        total += align_loop(&loops[i], patch->spans[i].first_slot, work);
    }
    energy[KS_BEND_ENERGY] += total;

    ks_wide3 carry[2] = {ks_wide3_zero(), ks_wide3_zero()};
    for (int32_t slot = 0; slot < patch->own_slots; slot += KS_LANES) {
        corner c = corner_at(work, slot);
        ks_wide3 rest = ks_wide3_scale(ks_rows_load(work->rest_turn, slot), c.scale);
        ks_wide3 shrink =
            ks_wide3_scale(c.chord, -0.5F * ks_wide3_dot(rest, ks_rows_load(work->turn, slot)));
        ks_wide3 on_after = ks_wide3_add(cross(rest, c.before), shrink);
        ks_wide3 on_step = ks_wide3_add(ks_wide3_add(cross(c.after, rest), shrink),
                                        ks_to_next_slot(on_after, &carry[1]));
        ks_add_to_slots(work, slot, ks_wide3_sub(ks_to_next_slot(on_step, &carry[0]), on_step));
    }
}
