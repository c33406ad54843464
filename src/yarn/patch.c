/* Builds the patches. Each is assembled in growing arrays, then copied out at its exact size. */
#include "yarn/patch_builder.h"
#include "yarn/search/kinship.h"

/* Appends `count` of a piece's points, from its point `from`. */
static void append_points(ks_patch_builder *b, ks_loop_id place, int from, int count) {
    ks_yarn *yarn = b->yarn;
    ks_id first = ks_numbering_first_point(&yarn->numbering, place) + from;
    ks_index index = ks_layout_index_of(&yarn->layout, first);
    for (int i = 0; i < count; i++) {
        ks_patch_slot made = {.point = index >= 0 ? index + i : -1 - (ks_index)b->wanted.count};
        if (index < 0) {
            const ks_id id = first + i;
            KS_APPEND(&b->pool, b->wanted, id);
        } else if (yarn->graph.form == KS_ENDLESS) {
            ks_cell_position within = yarn->mesh_positions[index + i];
            made.lattice = (ks_cell_position){(float)place.wale, (float)place.course};
            made.lattice.across += within.across;
            made.lattice.up += within.up;
        }
        KS_APPEND(&b->pool, b->slots, made);
    }
}

static void close_strand(ks_patch_builder *b) {
    if (b->strand_open) {
        append_points(b, b->strand_next, 0, 2);
    }
    b->strand_open = false;
}

int32_t ks_append_piece(ks_patch_builder *b, const ks_loop *stitch, bool with_span) {
    const ks_graph *graph = &b->yarn->graph;
    /* Pieces of two blocks never share slots, since that would depend on what else is in the
     * fringe. */
    ks_loop_id home = ks_graph_home(graph, stitch->id);
    int block = ks_grid_block_at(&b->yarn->layout.grid, home.wale, home.course);
    if (!b->strand_open || !ks_same_loop(b->strand_next, stitch->id) || block != b->strand_block) {
        close_strand(b);
        if (stitch->entry != KS_TIED_END) {
            ks_loop previous = ks_graph_loop(graph, stitch->previous);
            append_points(b, previous.id, ks_piece_of(graph, &previous).point_count - 1, 1);
        }
    }
    ks_piece piece = ks_piece_of(graph, stitch);
    int32_t first = (int32_t)b->slots.count;
    append_points(b, stitch->id, 0, piece.point_count);
    b->strand_open = stitch->exit != KS_TIED_END;
    b->strand_next = stitch->next;
    b->strand_block = block;
    if (with_span && b->pool.refused_bytes == 0) {
        const ks_scene *scene = &b->yarn->scene;
        const ks_material *m = &b->yarn->material;
        ks_span span = {
            first + piece.lead - 1,
            piece.loop_segments + piece.extra_segments,
            stitch->id,
            b->strand_open ? stitch->next : stitch->id,
            ks_lineage_of(graph, stitch),
            scene->gap_share != NULL
                ? (float)scene->gap_share(scene->context, ks_place_of(stitch->id))
                : 1,
            (float)ks_shell_of(m, ks_yarn_of_zone(m, stitch->zone), stitch->stitch_length),
            stitch->head == KS_PASSED_OVER || stitch->head == KS_FASTENED};
        for (int i = 0; i < span.segments; i++) {
            ks_patch_slot *segment = b->slots.items + span.first_slot + i;
            segment->rest_length = (float)ks_piece_rest_length(&piece, piece.lead + i);
            segment->yarn = m->yarn_of_zone[stitch->zone];
        }
        KS_APPEND(&b->pool, b->spans, span);
    }
    return first;
}

static void end_section(ks_patch_builder *b) {
    close_strand(b);
    while (b->slots.count % KS_LANES != 0 && b->pool.refused_bytes == 0) {
        ks_patch_slot padding = b->slots.items[b->slots.count - 1];
        KS_APPEND(&b->pool, b->slots, padding);
    }
}

static void *copy_of(ks_pool *pool, const void *items, size_t count, size_t size) {
    void *copy = ks_pool_alloc(pool, count, size);
    return copy != NULL && count > 0 ? memcpy(copy, items, count * size) : copy;
}

static bool copy_out(const ks_patch_builder *b, ks_patch *patch, ks_error *error) {
    ks_pool *pool = &patch->pool;
    patch->slot_count = (int32_t)b->slots.count;
    patch->span_count = (int32_t)b->spans.count;
    patch->spans = copy_of(pool, b->spans.items, b->spans.count, sizeof *patch->spans);
    patch->grip_count = (int32_t)b->grips.count;
    patch->grips = copy_of(pool, b->grips.items, b->grips.count, sizeof *patch->grips);
    patch->posture_count = (int32_t)b->postures.count;
    patch->postures = copy_of(pool, b->postures.items, b->postures.count, sizeof *patch->postures);
    patch->hinge_count = (int32_t)b->hinges.count;
    patch->hinges = copy_of(pool, b->hinges.items, b->hinges.count, sizeof *patch->hinges);
    patch->tie_count = (int32_t)b->ties.count;
    patch->ties = copy_of(pool, b->ties.items, b->ties.count, sizeof *patch->ties);
    patch->point = KS_NEW(pool, ks_index, patch->slot_count);
    patch->rest_length = KS_NEW(pool, float, patch->slot_count);
    patch->yarn = b->yarn->material.mixed ? KS_NEW(pool, uint8_t, patch->slot_count) : NULL;
    patch->girth = b->yarn->graph.form == KS_TUBE && b->yarn->graph.source->lay == NULL
                       ? b->yarn->graph.wales
                       : 0;
    patch->at_listing.offsets = KS_NEW(pool, ks_grid_points, patch->slot_count / KS_LANES);
    if (b->yarn->graph.form == KS_ENDLESS) {
        patch->lattice = KS_NEW(pool, ks_cell_position, patch->slot_count);
    }
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    const ks_patch_slot *slots = b->slots.items;
    for (int32_t i = 0; i < patch->slot_count; i++) {
        patch->point[i] = slots[i].point;
        patch->rest_length[i] = slots[i].rest_length;
        patch->has_ghosts |= slots[i].point < 0;
        if (patch->yarn != NULL) {
            patch->yarn[i] = slots[i].yarn;
        }
        if (patch->lattice != NULL) {
            patch->lattice[i] = slots[i].lattice;
        }
    }
    return true;
}

static float yarn_in(const ks_patch *patch, int32_t first, int32_t end) {
    float length = 0;
    for (int32_t i = first; i < end; i++) {
        length += patch->rest_length[i];
    }
    return length;
}

static int32_t bights_in(const ks_span *span) {
    return (span->segments + KS_BIGHT_SEGMENTS - 1) / KS_BIGHT_SEGMENTS;
}

static bool cut_bights(ks_patch *patch, ks_error *error) {
    for (int32_t i = 0; i < patch->span_count; i++) {
        patch->bight_count += bights_in(&patch->spans[i]);
        patch->own_bights = i < patch->own_spans ? patch->bight_count : patch->own_bights;
    }
    ks_bight *bight = patch->bights = KS_NEW(&patch->pool, ks_bight, patch->bight_count);
    for (int32_t i = 0; bight != NULL && i < patch->span_count; i++) {
        const ks_span *span = &patch->spans[i];
        const int32_t end = span->first_slot + span->segments;
        const bool held = span->lineage.holder_course > span->lineage.course + 1;
        for (int32_t part = 0; part < bights_in(span); part++) {
            const int32_t first = span->first_slot + part * KS_BIGHT_SEGMENTS;
            *bight++ = (ks_bight){first,
                                  i,
                                  yarn_in(patch, span->first_slot, first),
                                  yarn_in(patch, first, end),
                                  (uint8_t)ks_min(end - first, KS_BIGHT_SEGMENTS),
                                  (uint8_t)(part + 2 * span->id.index + 7 * held +
                                            3 * (span->segments < KS_BIGHT_SEGMENTS))};
        }
    }
    return ks_pool_check(&patch->pool, error);
}

static ks_loop_id loop_of(ks_yarn *yarn, const ks_item *item) {
    return ks_numbering_loop(&yarn->numbering, (ks_place){item->column, item->row},
                             item->first_point);
}

/* Most patches outlast a new choice of fringes. Not so those with ghosts, which are renumbered. */
static bool still_serves(ks_yarn *yarn, const ks_patch *patch, const ks_item *fringe,
                         size_t count) {
    bool same = patch->point != NULL && !patch->has_ghosts &&
                count == (size_t)(patch->span_count - patch->own_spans);
    for (size_t i = 0; same && i < count; i++) {
        same =
            ks_same_loop(loop_of(yarn, &fringe[i]), patch->spans[(size_t)patch->own_spans + i].id);
    }
    return same;
}

static bool build_patch(ks_patch_builder *b, int owned, const ks_item *fringe, size_t fringe_count,
                        ks_error *error) {
    ks_yarn *yarn = b->yarn;
    ks_patch *patch = &yarn->patches[owned];
    const ks_cell_points *stitches = yarn->stitches + yarn->first_stitch[owned];
    if (still_serves(yarn, patch, fringe, fringe_count)) {
        patch->listed = false;
        return true;
    }
    ks_pool_release(&patch->pool);
    *patch = (ks_patch){.next_skin = patch->next_skin,
                        .own_spans =
                            (int32_t)(yarn->first_stitch[owned + 1] - yarn->first_stitch[owned])};
    b->owned = owned;
    b->cells = ks_grid_block_cells(&yarn->layout.grid, yarn->layout.owned[owned]);
    b->slots.count = b->spans.count = b->grips.count = b->postures.count = b->ties.count = 0;
    b->hinges.count = 0;

    for (int32_t i = 0; i < patch->own_spans; i++) {
        ks_loop stitch =
            ks_graph_loop(&yarn->graph, ks_own_loop(yarn, yarn->first_stitch[owned] + (size_t)i));
        b->stitch_at[(stitches[i].row - b->cells.row) * b->cells.columns + stitches[i].column -
                     b->cells.column] = i - stitch.id.index;
        ks_append_piece(b, &stitch, true);
    }
    end_section(b);
    patch->own_slots = (int32_t)b->slots.count;
    for (int32_t i = 0; i < patch->own_spans && b->pool.refused_bytes == 0; i++) {
        ks_loop stitch =
            ks_graph_loop(&yarn->graph, ks_own_loop(yarn, yarn->first_stitch[owned] + (size_t)i));
        ks_fasten_stitch(b, &stitch);
    }
    close_strand(b);
    for (size_t i = 0; i < fringe_count; i++) {
        ks_loop stitch = ks_graph_loop(&yarn->graph, loop_of(yarn, &fringe[i]));
        ks_append_piece(b, &stitch, true);
    }
    end_section(b);
    return ks_pool_check(&b->pool, error) && copy_out(b, patch, error) &&
           cut_bights(patch, error) && ks_workspace_reserve(&yarn->work, patch, error);
}

static bool connect_ghosts(ks_yarn *yarn, const ks_id *ids, size_t count, ks_error *error) {
    ks_halo_destroy(yarn->halo);
    yarn->halo = NULL;
    if (!ks_halo_create(&yarn->halo, &yarn->layout, ids, count, 3, error)) {
        return false;
    }
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        ks_patch *patch = &yarn->patches[owned];
        for (int32_t i = 0; patch->has_ghosts && ids != NULL && i < patch->slot_count; i++) {
            if (patch->point[i] < 0) {
                patch->point[i] = ks_halo_index_of(yarn->halo, ids[-1 - patch->point[i]]);
            }
        }
    }
    ks_index ghosts = ks_halo_ghost_count(yarn->halo);
    ks_pool_release(&yarn->ghost_pool);
    yarn->ghost_position = KS_NEW(&yarn->ghost_pool, ks_vec3, ghosts);
    yarn->ghost_velocity = KS_NEW(&yarn->ghost_pool, ks_vec3, ghosts);
    yarn->ghost_direction = KS_NEW(&yarn->ghost_pool, float, 3 * (size_t)ghosts);
    yarn->ghost_force = KS_NEW(&yarn->ghost_pool, ks_vec3, ghosts);
    return ks_team_agree(yarn->layout.team, ks_pool_check(&yarn->ghost_pool, error), error);
}

bool ks_build_patches(ks_yarn *yarn, const ks_neighbourhood *fringes, ks_error *error) {
    ks_patch_builder b = {.yarn = yarn};
    ks_cell_range largest = ks_grid_block_cells(&yarn->layout.grid, 0);
    b.stitch_at = KS_NEW(&b.pool, int32_t, largest.columns * largest.rows);
    bool ok = ks_pool_check(&b.pool, error);
    for (int owned = 0; ok && owned < yarn->layout.owned_count; owned++) {
        size_t count = fringes != NULL ? fringes->first[owned + 1] - fringes->first[owned] : 0;
        ok = build_patch(&b, owned, count > 0 ? fringes->items + fringes->first[owned] : NULL,
                         count, error);
    }
    ok = ks_team_agree(yarn->layout.team, ok, error) &&
         connect_ghosts(yarn, b.wanted.items, b.wanted.count, error);
    ks_pool_release(&b.pool);
    return ok;
}
