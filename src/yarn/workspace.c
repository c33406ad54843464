#include "yarn/patch.h"

static ks_rows new_rows(ks_pool *pool, size_t length) {
    ks_rows rows;
    rows.x = KS_NEW(pool, float, length);
    rows.y = KS_NEW(pool, float, length);
    rows.z = KS_NEW(pool, float, length);
    return rows;
}

bool ks_workspace_reserve(ks_workspace *work, int32_t slots, int groups, ks_error *error) {
    if (slots <= work->capacity) {
        return true;
    }
    ks_workspace_release(work);
    int32_t capacity = slots + slots / 4;
    size_t padded = (size_t)capacity + 2 * (size_t)KS_LANES; /* for loads that overhang the end */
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
    work->spheres = KS_NEW(pool, ks_wide3, padded * (size_t)groups);
    for (int axis = 0; axis < 4; axis++) {
        work->box[axis] = new_rows(pool, padded);
    }
    work->span_boxes = KS_NEW(pool, ks_box, padded / 3); /* a span has at least three segments */
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    work->capacity = capacity;
    return true;
}

bool ks_reserve_candidates(ks_workspace *work, size_t count) {
    ks_candidate *room = ks_pool_reserve(&work->pool, work->candidates, &work->candidate_capacity,
                                         count, sizeof *room);
    work->candidates = room != NULL ? room : work->candidates;
    return room != NULL;
}

bool ks_reserve_masks(ks_workspace *work, size_t count) {
    uint64_t *room =
        ks_pool_reserve(&work->pool, work->masks, &work->mask_capacity, count, sizeof *room);
    work->masks = room != NULL ? room : work->masks;
    return room != NULL;
}

void ks_workspace_release(ks_workspace *work) {
    ks_box_pairs_release(&work->span_pairs);
    ks_pool_release(&work->pool);
    *work = (ks_workspace){0};
}
