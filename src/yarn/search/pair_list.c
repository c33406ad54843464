#include "yarn/search/pair_list.h"

#include "yarn/search/bundles.h"
#include "yarn/search/nearness.h"
#include "yarn/search/snapshot.h"

/* In length scales. A thicker skin means fewer listings and more idle pairs. */
static const double SKIN = 0.4;

/* Marking costs as much as an evaluation would with its thin skin thicker by this. */
static const double MARKING_COST = 0.4;
static const double THINNEST_SKIN = 0.01, THICKEST_THIN_SKIN = 0.1;

/* Segments with less yarn than this between them are one strand, and do not touch. */
static double least_yarn_between(const ks_material *material, const ks_patch *patch, ks_pair pair) {
    return KS_PI / 2 *
           (material->fill > 0 || material->mixed ? ks_pair_shell(material, patch, pair)
                                                  : material->diameter);
}

/* The last hundredth of the skin covers the rounding of offsets to floats. */
static double width_of(const ks_material *material, double skin) {
    return 1.01 * skin * material->length_scale;
}

/* A skin s at a pace v costs v / s markings and s of idle spheres. Where even the best such skin
 * would cost more than marking every time, none is worth having. */
static double best_thin_skin(double pace) {
    return pace < MARKING_COST / 4
               ? ks_clamp(sqrt(MARKING_COST * pace), THINNEST_SKIN, THICKEST_THIN_SKIN)
               : THINNEST_SKIN;
}

/* Needs the workspace's masks. */
static bool mark_near_pairs(const ks_material *material, ks_patch *patch, const ks_workspace *work,
                            double slack) {
    ks_take_snapshot(&patch->at_marking, patch, work);
    patch->at_marking.slack = slack;
    patch->since_marking = 0;
    return ks_bundle_pairs(material, work->masks, patch);
}

bool ks_refresh_pairs(const ks_material *material, ks_patch *patch, ks_workspace *work) {
    if (!patch->listed) {
        patch->thin_skin = THINNEST_SKIN;
        return false;
    }
    const double scale = material->length_scale;
    ks_motion_bound moved = ks_motion_since(&patch->at_marking, material, patch, work);
    patch->since_marking++;
    if (moved.relative < patch->thin_skin * scale && moved.absolute <= patch->at_marking.slack) {
        return true;
    }
    patch->thin_skin = best_thin_skin(moved.relative / scale / (double)patch->since_marking);
    moved = ks_motion_since(&patch->at_listing, material, patch, work);
    if (moved.relative >= (SKIN - patch->thin_skin) * scale ||
        moved.absolute > patch->at_listing.slack || !ks_reserve_masks(work, patch->pair_count)) {
        return false;
    }
    ks_place_spheres(material, patch, work);
    ks_mask_pairs(material, patch, work, width_of(material, patch->thin_skin), work->masks);
    return mark_near_pairs(material, patch, work, patch->at_listing.slack - moved.absolute);
}

static void bound_segments(const ks_material *material, const ks_patch *patch, ks_workspace *work) {
    for (int32_t slot = 0; slot < patch->slot_count; slot += KS_LANES) {
        for (int axis = 0; axis < 4; axis++) {
            ks_wide3 sum = axis == 0 ? ks_rows_load(work->offsets, slot) : ks_wide3_zero();
            for (int k = 0; k < 3; k++) {
                sum = ks_wide3_fma(ks_rows_load(work->difference, slot + k),
                                   ks_splat(material->box[axis][k]), sum);
            }
            ks_rows_store(work->box[axis], slot, sum);
        }
    }
}

KS_KERNEL ks_wide3 absolute(ks_wide3 a) {
    return (ks_wide3){ks_wide_abs(a.x), ks_wide_abs(a.y), ks_wide_abs(a.z)};
}

static ks_box bound_span(const ks_workspace *work, ks_span span) {
    const ks_wide far = ks_splat(-1e30F);
    ks_wide3 high = {far, far, far};
    ks_wide3 negated_low = high;
    for (int32_t done = 0; done < span.segments; done += KS_LANES) {
        int32_t slot = span.first_slot + done;
        ks_wide beyond =
            ks_where_greater(KS_LANE_NUMBERS + 1.0F, ks_splat((float)(span.segments - done)), far);
        ks_wide3 radius = {beyond, beyond, beyond};
        for (int axis = 1; axis < 4; axis++) {
            radius = ks_wide3_add(radius, absolute(ks_rows_load(work->box[axis], slot)));
        }
        ks_wide3 centre = ks_rows_load(work->box[0], slot);
        high = ks_wide3_max(high, ks_wide3_add(radius, centre));
        negated_low = ks_wide3_max(negated_low, ks_wide3_sub(radius, centre));
    }
    return (ks_box){ks_sub(ks_patch_origin(work), ks_lane_maxima(negated_low)),
                    ks_add(ks_patch_origin(work), ks_lane_maxima(high))};
}

void ks_bound_spans(const ks_material *material, const ks_patch *patch, ks_workspace *work) {
    bound_segments(material, patch, work);
    for (int32_t i = 0; i < patch->span_count; i++) {
        work->span_boxes[i] = bound_span(work, patch->spans[i]);
    }
}

/* Of the eight segments from `slots`, those whose boxes come within `range` of `slot`'s along the
 * line between their centres. */
KS_KERNEL unsigned near_boxes(const ks_workspace *work, int32_t slot, int32_t slots, float range) {
    ks_wide3 apart =
        ks_wide3_sub(ks_rows_load(work->box[0], slots), ks_rows_splat(work->box[0], slot));
    ks_wide square = ks_wide3_dot(apart, apart);
    ks_wide covered = ks_fma(ks_wide_sqrt(square), ks_splat(range), ks_splat(1e-12F));
#pragma GCC unroll 3
    for (int axis = 1; axis < 4; axis++) {
        covered += ks_wide_abs(ks_wide3_dot(apart, ks_rows_load(work->box[axis], slots))) +
                   ks_wide_abs(ks_wide3_dot(apart, ks_rows_splat(work->box[axis], slot)));
    }
    return ks_lanes_greater(covered, square);
}

static float yarn_in(const ks_patch *patch, int32_t first, int32_t end, float enough) {
    float length = 0;
    for (int32_t slot = first; slot < end && length < enough; slot++) {
        length += patch->rest_length[slot];
    }
    return length;
}

static bool one_strand(const ks_patch *patch, const ks_span *a, const ks_span *b, ks_pair pair,
                       float least) {
    if (a == b) {
        return yarn_in(patch, pair.first + 1, pair.second, least) < least;
    }
    if (ks_same_loop(a->next, b->id) &&
        yarn_in(patch, pair.first + 1, a->first_slot + a->segments, least) +
                yarn_in(patch, b->first_slot, pair.second, least) <
            least) {
        return true;
    }
    return ks_same_loop(b->next, a->id) &&
           yarn_in(patch, pair.second + 1, b->first_slot + b->segments, least) +
                   yarn_in(patch, a->first_slot, pair.first, least) <
               least;
}

/* The segments from `slots` whose boxes come within `range` of a span's, along each axis. */
KS_KERNEL unsigned near_span(const ks_workspace *work, int32_t slots, const ks_box *box,
                             float range) {
    ks_vec3 middle = ks_sub(ks_lerp(box->low, box->high, 0.5), ks_patch_origin(work));
    ks_vec3 half = ks_scale(ks_sub(box->high, box->low), 0.5);
    ks_wide3 gap = absolute(ks_wide3_sub(
        ks_rows_load(work->box[0], slots),
        ks_wide3_splat((ks_quad){(float)middle.x, (float)middle.y, (float)middle.z, 0})));
    for (int axis = 1; axis < 4; axis++) {
        gap = ks_wide3_sub(gap, absolute(ks_rows_load(work->box[axis], slots)));
    }
    gap = ks_wide3_max(ks_wide3_sub(gap, ks_wide3_splat((ks_quad){(float)half.x, (float)half.y,
                                                                  (float)half.z, 0})),
                       ks_wide3_zero());
    return ks_lanes_greater(ks_splat(range * range), ks_wide3_dot(gap, gap));
}

static void list_segment(const ks_material *m, const ks_patch *patch, ks_workspace *work,
                         ks_pair spans, ks_kinship kinship, int32_t slot, float range) {
    const ks_span *a = &patch->spans[spans.first];
    const ks_span *b = &patch->spans[spans.second];
    bool adjoining = a == b || ks_same_loop(a->next, b->id) || ks_same_loop(b->next, a->id);
    float least = (float)least_yarn_between(m, patch, (ks_pair){slot, b->first_slot});
    int32_t end = b->first_slot + b->segments;
    for (int32_t slots = a == b ? slot + 2 : b->first_slot; slots < end; slots += KS_LANES) {
        unsigned lanes = near_boxes(work, slot, slots, range) & ks_first_lanes(end - slots);
        for (; lanes != 0; lanes &= lanes - 1) {
            ks_pair pair = {slot, slots + __builtin_ctz(lanes)};
            work->candidates[work->candidate_count] = (ks_candidate){
                pair, .kind = (int16_t)ks_kind_of(a, b, pair), .kinship = (uint8_t)kinship};
            work->candidate_count += !adjoining || !one_strand(patch, a, b, pair, least);
        }
    }
}

static double gap_squared(const ks_box *a, const ks_box *b) {
    ks_vec3 gap = {ks_max(ks_max(a->low.x - b->high.x, b->low.x - a->high.x), 0),
                   ks_max(ks_max(a->low.y - b->high.y, b->low.y - a->high.y), 0),
                   ks_max(ks_max(a->low.z - b->high.z, b->low.z - a->high.z), 0)};
    return ks_dot(gap, gap);
}

static bool list_spans(const ks_material *m, const ks_patch *patch, ks_workspace *work,
                       ks_pair spans, float skin) {
    const ks_span *a = &patch->spans[spans.first];
    const ks_span *b = &patch->spans[spans.second];
    ks_kinship kinship = ks_kinship_of(patch, a, b);
    float range = ks_pair_reach(m, patch, (ks_pair){a->first_slot, b->first_slot}, kinship) + skin;
    if (gap_squared(&work->span_boxes[spans.first], &work->span_boxes[spans.second]) >=
        range * range) {
        return true;
    }
    size_t most = (size_t)a->segments * (size_t)b->segments;
    if (work->candidate_count + most > work->candidate_capacity &&
        !ks_reserve_candidates(work, work->candidate_count + most)) {
        return false;
    }
    int32_t end = a->first_slot + a->segments;
    for (int32_t slots = a->first_slot; slots < end; slots += KS_LANES) {
        unsigned lanes = near_span(work, slots, &work->span_boxes[spans.second], range) &
                         ks_first_lanes(end - slots);
        for (; lanes != 0; lanes &= lanes - 1) {
            list_segment(m, patch, work, spans, kinship, slots + __builtin_ctz(lanes), range);
        }
    }
    return true;
}

bool ks_list_pairs(const ks_material *material, ks_patch *patch, ks_workspace *work,
                   ks_error *error) {
    float skin = (float)width_of(material, SKIN);
    ks_box_pairs *near = &work->span_pairs;
    if (!ks_box_pairs_find(near, work->span_boxes, patch->span_count, patch->own_spans,
                           material->reach + skin, error)) {
        return false;
    }
    ks_place_spheres(material, patch, work);
    work->candidate_count = 0;
    size_t next = 0;
    bool ok = true;
    for (int32_t span = 0; ok && span < patch->own_spans; span++) {
        size_t first = work->candidate_count;
        ok = list_spans(material, patch, work, (ks_pair){span, span}, skin);
        for (; ok && next < near->count && near->pairs[next].first == span; next++) {
            ok = list_spans(material, patch, work, near->pairs[next], skin);
        }
        if (ok) {
            ks_sift_candidates(material, patch, work, first, width_of(material, patch->thin_skin),
                               skin);
        }
    }
    ks_take_snapshot(&patch->at_listing, patch, work);
    patch->listed = ok && ks_sort_candidates(patch, work) &&
                    mark_near_pairs(material, patch, work, patch->at_listing.slack);
    return ks_pool_check(&work->pool, error) && ks_pool_check(&patch->pool, error);
}
