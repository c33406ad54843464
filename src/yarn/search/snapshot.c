/* Most of a block's motion is a uniform strain and turn, which moves its far corners a long way and
 * its neighbouring points hardly at all. So that part is fitted and bounded apart from the rest,
 * and the turn counts for nothing. Any fit gives a true bound; a good one gives a tight bound. */
#include "yarn/search/snapshot.h"

#include <float.h>

KS_KERNEL ks_vec3 lane_sums(ks_wide3 a) {
    const ks_quad sums = ks_lane_sums(a.x, a.y, a.z);
    return (ks_vec3){sums[0], sums[1], sums[2]};
}

KS_KERNEL ks_quad quad_of(ks_vec3 a) {
    return (ks_quad){(float)a.x, (float)a.y, (float)a.z, 0};
}

KS_KERNEL ks_wide3 splat(ks_vec3 a) {
    return ks_wide3_splat(quad_of(a));
}

static ks_vec3 times(const ks_vec3 columns[3], ks_vec3 a) {
    return ks_add_scaled(ks_add_scaled(ks_scale(columns[0], a.x), columns[1], a.y), columns[2],
                         a.z);
}

/* Roughly the direction that a symmetric matrix stretches the most. */
static ks_vec3 leading_axis(const ks_vec3 columns[3]) {
    ks_vec3 axis = columns[0];
    for (int k = 1; k < 3; k++) {
        axis = ks_dot(columns[k], columns[k]) > ks_dot(axis, axis) ? columns[k] : axis;
    }
    return ks_unit(times(columns, ks_unit(axis)));
}

typedef struct range {
    ks_wide3 high, low;
} range;

/* Every range holds 0, which is the first slot's motion against itself. */
KS_KERNEL void widen(range *r, ks_wide3 value) {
    r->high = ks_wide3_max(r->high, value);
    r->low = (ks_wide3){ks_wide_min(r->low.x, value.x), ks_wide_min(r->low.y, value.y),
                        ks_wide_min(r->low.z, value.z)};
}

KS_KERNEL double diagonal_of(const range *r) {
    return ks_norm(
        ks_add(ks_lane_maxima(r->high), ks_lane_maxima(ks_wide3_sub(ks_wide3_zero(), r->low))));
}

static void fit_grid(ks_snapshot *snapshot, const ks_patch *patch, const ks_workspace *work) {
    range all = {ks_wide3_zero(), ks_wide3_zero()};
    for (int32_t slot = 0; slot < patch->slot_count; slot += KS_LANES) {
        widen(&all, ks_rows_load(work->offsets, slot));
    }
    const ks_vec3 high = ks_lane_maxima(all.high);
    const ks_vec3 low = ks_scale(ks_lane_maxima(ks_wide3_sub(ks_wide3_zero(), all.low)), -1);
    snapshot->centre = quad_of(ks_lerp(low, high, 0.5));
    snapshot->tick = quad_of(ks_scale(ks_sub(high, low), 1.0 / (2 * INT16_MAX - 4))) + FLT_MIN;
}

KS_KERNEL ks_wide_shorts to_grid(const ks_snapshot *snapshot, int axis, ks_wide offset) {
    const float rounder = 0x1.8p23F;
    const ks_wide ticks = (offset - snapshot->centre[axis]) * (1 / snapshot->tick[axis]);
    return __builtin_convertvector(
        __builtin_convertvector((ticks + rounder) - rounder, ks_wide_bits), ks_wide_shorts);
}

KS_KERNEL ks_wide from_grid(const ks_snapshot *snapshot, int axis, ks_wide_shorts ticks) {
    return ks_fma(ks_wide_of_shorts(ticks), ks_splat(snapshot->tick[axis]),
                  ks_splat(snapshot->centre[axis]));
}

KS_KERNEL ks_wide3 offsets_in(const ks_snapshot *snapshot, int32_t group) {
    const ks_grid_points *at = &snapshot->offsets[group];
    return (ks_wide3){from_grid(snapshot, 0, at->x), from_grid(snapshot, 1, at->y),
                      from_grid(snapshot, 2, at->z)};
}

void ks_take_snapshot(ks_snapshot *snapshot, const ks_patch *patch, const ks_workspace *work) {
    fit_grid(snapshot, patch, work);
    ks_wide3 sum = ks_wide3_zero();
    ks_wide3 products[3] = {sum, sum, sum};
    for (int32_t group = 0; group < patch->slot_count / KS_LANES; group++) {
        ks_wide3 offset = ks_rows_load(work->offsets, group * KS_LANES);
        snapshot->offsets[group] =
            (ks_grid_points){to_grid(snapshot, 0, offset.x), to_grid(snapshot, 1, offset.y),
                             to_grid(snapshot, 2, offset.z)};
        sum = ks_wide3_add(sum, offset);
        products[0] = ks_wide3_fma(offset, offset.x, products[0]);
        products[1] = ks_wide3_fma(offset, offset.y, products[1]);
        products[2] = ks_wide3_fma(offset, offset.z, products[2]);
    }
    const ks_vec3 total = lane_sums(sum);
    const ks_vec3 middle = snapshot->middle = ks_scale(total, 1 / ks_max(patch->slot_count, 1));
    const ks_vec3 spread[3] = {ks_add_scaled(lane_sums(products[0]), total, -middle.x),
                               ks_add_scaled(lane_sums(products[1]), total, -middle.y),
                               ks_add_scaled(lane_sums(products[2]), total, -middle.z)};
    ks_vec3 cofactors[3];
    const double determinant = ks_cofactors(spread, cofactors);
    snapshot->normal = leading_axis(cofactors);
    for (int k = 0; k < 3; k++) {
        snapshot->inverse_spread[k] = ks_scale(cofactors[k], determinant > 0 ? 1 / determinant : 0);
    }
    snapshot->origin = ks_patch_origin(work);
}

/* The uniform gradient of the motion that has these moments. A patch is too thin to show its strain
 * through the thickness, so its normal is taken to turn rigidly. */
static void fit_gradient(const ks_snapshot *then, const ks_vec3 moments[3], ks_vec3 gradient[3]) {
    const ks_vec3 units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    ks_vec3 map[3];
    for (int k = 0; k < 3; k++) {
        gradient[k] = times(moments, then->inverse_spread[k]);
        map[k] = ks_add(gradient[k], units[k]);
    }
    ks_vec3 cofactors[3];
    (void)ks_cofactors(map, cofactors);
    const ks_vec3 mend = ks_sub(ks_unit(times(cofactors, then->normal)), times(map, then->normal));
    for (int k = 0; k < 3; k++) {
        gradient[k] = ks_add_scaled(gradient[k], mend, ks_dot(then->normal, units[k]));
    }
}

/* The greatest share by which it can shorten a line, from Gershgorin's circles. */
static double shrinking_of(const ks_vec3 gradient[3]) {
    const ks_vec3 map[3] = {ks_add(gradient[0], (ks_vec3){1, 0, 0}),
                            ks_add(gradient[1], (ks_vec3){0, 1, 0}),
                            ks_add(gradient[2], (ks_vec3){0, 0, 1})};
    double least = 1;
    for (int k = 0; k < 3; k++) {
        least = ks_min(ks_dot(map[k], map[k]) - fabs(ks_dot(map[k], map[(k + 1) % 3])) -
                           fabs(ks_dot(map[k], map[(k + 2) % 3])),
                       least);
    }
    return 1 - sqrt(ks_max(least, 0));
}

ks_motion_bound ks_motion_since(const ks_snapshot *then, const ks_material *material,
                                const ks_patch *patch, const ks_workspace *work) {
    const int32_t groups = patch->slot_count / KS_LANES;
    const ks_wide3 zero = ks_wide3_zero();
    const ks_wide3 middle = splat(then->middle);
    range whole = {zero, zero};
    ks_wide3 sums[3] = {zero, zero, zero};
    for (int32_t group = 0; group < groups; group++) {
        ks_wide3 was = offsets_in(then, group);
        ks_wide3 moved = ks_wide3_sub(ks_rows_load(work->offsets, group * KS_LANES), was);
        widen(&whole, moved);
        sums[0] = ks_wide3_fma(moved, was.x - middle.x, sums[0]);
        sums[1] = ks_wide3_fma(moved, was.y - middle.y, sums[1]);
        sums[2] = ks_wide3_fma(moved, was.z - middle.z, sums[2]);
    }
    ks_vec3 gradient[3];
    fit_gradient(then, (ks_vec3[]){lane_sums(sums[0]), lane_sums(sums[1]), lane_sums(sums[2])},
                 gradient);
    const ks_wide3 slopes[3] = {splat(gradient[0]), splat(gradient[1]), splat(gradient[2])};
    range rest = {zero, zero};
    for (int32_t group = 0; group < groups; group++) {
        ks_wide3 was = offsets_in(then, group);
        ks_wide3 back = ks_wide3_sub(was, ks_rows_load(work->offsets, group * KS_LANES));
        back = ks_wide3_fma(slopes[0], was.x, ks_wide3_fma(slopes[1], was.y, back));
        widen(&rest, ks_wide3_fma(slopes[2], was.z, back));
    }
    /* A Catmull-Rom curve can move a quarter further than its control points. */
    double overshoot = material->model.basis == KS_CATMULL_ROM ? 1.25 : 1;
    /* The snapshot has each slot to half a tick. */
    double blur = overshoot * ks_norm((ks_vec3){then->tick[0], then->tick[1], then->tick[2]});
    double within = overshoot * diagonal_of(&whole);
    double beyond_skin = material->reach + patch->skin * material->length_scale;
    double drift = patch->drift_weight * ks_distance(ks_patch_origin(work), then->origin);
    return (ks_motion_bound){
        ks_min(overshoot * diagonal_of(&rest) + shrinking_of(gradient) * beyond_skin, within) +
            blur,
        within + drift + blur};
}
