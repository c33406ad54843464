#include "yarn/patch.h"

static ks_rows new_rows(ks_pool *pool, size_t length) {
    ks_rows rows;
    rows.x = KS_NEW(pool, float, length);
    rows.y = KS_NEW(pool, float, length);
    rows.z = KS_NEW(pool, float, length);
    return rows;
}

bool ks_workspace_reserve(ks_workspace *work, const ks_patch *patch, ks_error *error) {
    if (work->position != NULL && patch->slot_count <= work->capacity &&
        patch->bight_count <= work->bight_capacity) {
        return true;
    }
    const int32_t capacity = (int32_t)ks_max(work->capacity, 1.25 * patch->slot_count);
    const int32_t bights = (int32_t)ks_max(work->bight_capacity, 1.25 * patch->bight_count);
    ks_workspace_release(work);
    const size_t padded = (size_t)capacity + 2 * (size_t)KS_LANES; /* for what overhangs the end */
    const size_t groups = (size_t)bights / KS_LANES + 1;
    ks_pool *pool = &work->pool;
    work->position = KS_NEW(pool, ks_double_quad, padded);
    work->velocity = KS_NEW(pool, ks_quad, padded);
    work->force = KS_NEW(pool, ks_quad, padded);
    work->step = KS_NEW(pool, ks_quad, padded);
    work->difference = new_rows(pool, padded);
    work->turn = new_rows(pool, padded);
    work->rest_turn = new_rows(pool, padded);
    work->offsets = new_rows(pool, padded);
    work->speed = KS_NEW(pool, float, padded);
    work->inverse_square_speed = KS_NEW(pool, float, padded);
    work->shapes = KS_NEW(pool, ks_bight_shape, groups * KS_LANES);
    work->bounds = KS_NEW(pool, ks_bight_bounds, groups * KS_LANES);
    work->boxes = KS_NEW(pool, ks_wide_box, groups);
    work->outer_boxes = KS_NEW(pool, ks_wide_box, groups / KS_LANES + 1);
    work->near_groups = KS_NEW(pool, int32_t, groups + 1);
    work->span_boxes = KS_NEW(pool, ks_box, bights);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    work->capacity = capacity;
    work->bight_capacity = bights;
    return true;
}

void ks_workspace_release(ks_workspace *work) {
    ks_pool_release(&work->pool);
    *work = (ks_workspace){0};
}
