#include "yarn/search/bounds.h"

#include "yarn/lanes.h"
#include "yarn/search/snapshot.h"

static const float FAR = 1e15F;

typedef struct extent {
    ks_wide3 high, negated_low;
} extent;

KS_KERNEL ks_wide3 gather_point(const ks_bight_shape shapes[KS_LANES], int k, ks_wide *rest) {
    ks_quad quads[KS_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        quads[lane] = shapes[lane].points[k];
    }
    *rest = ks_fourths_of(quads);
    return ks_from_quads(quads);
}

KS_KERNEL ks_wide3 weigh(const ks_wide3 steps[3], const float weights[3]) {
    ks_wide3 sum = ks_wide3_scale(steps[0], ks_splat(weights[0]));
    sum = ks_wide3_fma(steps[1], ks_splat(weights[1]), sum);
    return ks_wide3_fma(steps[2], ks_splat(weights[2]), sum);
}

/* The spheres lie in an oriented box. Its first two axes are nearly square to each other, and its
 * third is tiny. It widens `all`. */
KS_KERNEL void bound_segment(const ks_material *m, const ks_wide3 steps[3], ks_wide3 centre,
                             ks_wide absence, extent *all, ks_quad balls[KS_LANES],
                             ks_quad rods[KS_LANES]) {
    const ks_wide3 along = weigh(steps, m->box[1]);
    const ks_wide3 across = weigh(steps, m->box[2]);
    const ks_wide3 twist = ks_wide3_abs(weigh(steps, m->box[3]));
    const ks_wide slack = twist.x + twist.y + twist.z + absence;
    const ks_wide3 half = ks_wide3_add(ks_wide3_add(ks_wide3_abs(along), ks_wide3_abs(across)),
                                       (ks_wide3){slack, slack, slack});
    all->high = ks_wide3_max(all->high, ks_wide3_add(half, centre));
    all->negated_low = ks_wide3_max(all->negated_low, ks_wide3_sub(half, centre));
    const ks_wide bulge = ks_wide3_dot(across, across);
    const ks_wide corner = ks_fma(ks_wide_abs(ks_wide3_dot(along, across)), ks_splat(2),
                                  ks_wide3_dot(along, along) + bulge);
    ks_to_full_quads(centre, slack + ks_wide_sqrt(corner), balls);
    ks_to_full_quads(along, slack + ks_wide_sqrt(bulge), rods);
}

/* Eight bights from `first`. Lanes past the patch's last get boxes that meet nothing. */
static void bound_bights(const ks_material *m, const ks_patch *patch, int32_t first,
                         ks_workspace *work) {
    int32_t middles[KS_LANES] = {0};
    for (int lane = 0; lane < KS_LANES && first + lane < patch->bight_count; lane++) {
        middles[lane] = ks_middle_slot(&patch->bights[first + lane]);
    }
    const ks_wide3 origin =
        ks_wide3_scale(ks_gather_between(work->position, (int32_t[KS_LANES]){0}, middles),
                       ks_splat(m->inverse_reach));
    ks_wide3 points[KS_BIGHT_POINTS];
    ks_wide rest[KS_BIGHT_POINTS];
    for (int k = 0; k < KS_BIGHT_POINTS; k++) {
        points[k] = gather_point(work->shapes + first, k, &rest[k]);
    }
    ks_bight_bounds *bounds = work->bounds + first;
    const ks_wide far = ks_splat(-FAR);
    extent all = {{far, far, far}, {far, far, far}};
    for (int k = 0; k < KS_BIGHT_SEGMENTS; k++) {
        const ks_wide3 *p = &points[k];
        const ks_wide3 steps[3] = {ks_wide3_sub(p[1], p[0]), ks_wide3_sub(p[2], p[1]),
                                   ks_wide3_sub(p[3], p[2])};
        const ks_wide3 centre = ks_wide3_add(ks_wide3_add(p[0], weigh(steps, m->box[0])), origin);
        const ks_wide absence = far - ks_where_greater(rest[k], ks_splat(0), far);
        ks_quad balls[KS_LANES];
        ks_quad rods[KS_LANES];
        bound_segment(m, steps, centre, absence, &all, balls, rods);
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++) {
            bounds[lane].balls[k] = balls[lane];
            bounds[lane].rods[k] = rods[lane];
        }
    }
    ks_wide_box *box = &work->boxes[first / KS_LANES];
    box->middle = ks_wide3_scale(ks_wide3_sub(all.high, all.negated_low), ks_splat(0.5F));
    box->half = ks_wide3_scale(ks_wide3_add(all.high, all.negated_low), ks_splat(0.5F));
    ks_quad quads[2][KS_LANES];
    ks_to_quads(box->middle, quads[0]);
    ks_to_quads(box->half, quads[1]);
    for (int lane = 0; lane < KS_LANES; lane++) {
        bounds[lane].middle = quads[0][lane];
        bounds[lane].half = quads[1][lane];
    }
}

static ks_vec3 in_space(const ks_material *m, const ks_workspace *work, ks_quad at) {
    return ks_add_scaled(ks_patch_origin(work), (ks_vec3){at[0], at[1], at[2]}, m->reach);
}

void ks_bound_spans(const ks_material *material, const ks_patch *patch, ks_workspace *work) {
    for (int32_t i = patch->bight_count; i % KS_LANES != 0; i++) {
        work->shapes[i] = (ks_bight_shape){0};
    }
    for (int32_t first = 0; first < patch->bight_count; first += KS_LANES) {
        bound_bights(material, patch, first, work);
    }
    for (int32_t i = 0; i < patch->own_bights; i++) {
        const ks_bight_bounds *b = &work->bounds[i];
        const ks_box box = {in_space(material, work, b->middle - b->half),
                            in_space(material, work, b->middle + b->half)};
        ks_box *of_span = &work->span_boxes[patch->bights[i].span];
        *of_span = patch->bights[i].before == 0 ? box : ks_box_union(*of_span, box);
    }
}
