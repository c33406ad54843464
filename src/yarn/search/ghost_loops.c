/* A block's fringe is its ghost loops: those of later blocks that are near enough to touch it.
 * Fringes hold while every stitch stays within half a margin of the box that it had when they were
 * chosen. Meanwhile each block lists its own pairs. */
#include <stdlib.h>

#include "yarn/model.h"
#include "yarn/search/bounds.h"
#include "yarn/search/pair_list.h"

static const double MARGIN = 2.6; /* in length scales */

/* Between plates, distant parts can meet only across an opening such as a neckline. Each side may
 * drift half a length scale for every cell of it, which is at least four times as wide. */
double ks_drift_weight(const ks_yarn *yarn) {
    if (!yarn->scene.confined) {
        return 1;
    }
    double cells = yarn->graph.source->narrowest_opening(&yarn->graph);
    return MARGIN / ks_max(MARGIN, cells);
}

/* How far `box` sticks out of `bounds`; negative if it lies within. */
static double excess(ks_box box, ks_box bounds) {
    ks_vec3 below = ks_sub(bounds.low, box.low);
    ks_vec3 above = ks_sub(box.high, bounds.high);
    return ks_max(ks_max(ks_max(below.x, below.y), below.z),
                  ks_max(ks_max(above.x, above.y), above.z));
}

static double greatest_excess(const ks_box *boxes, const ks_item *chosen, const ks_patch *patch) {
    ks_vec3 drift = {0};
    for (int32_t i = 0; i < patch->own_spans; i++) {
        drift = ks_add_scaled(drift, ks_sub(boxes[i].low, chosen[i].box.low),
                              (1 - patch->drift_weight) / patch->own_spans);
    }
    double worst = 0;
    for (int32_t i = 0; i < patch->own_spans; i++) {
        ks_box box = {ks_sub(boxes[i].low, drift), ks_sub(boxes[i].high, drift)};
        worst = ks_max(worst, excess(box, chosen[i].box));
    }
    return worst;
}

bool ks_update_pairs(ks_yarn *yarn, int owned, ks_error *error) {
    ks_patch *patch = &yarn->patches[owned];
    ks_workspace *work = &yarn->work;
    if (ks_list_holds(&yarn->material, patch, work)) {
        return true;
    }
    ks_bound_spans(&yarn->material, patch, work);
    patch->drift_weight = yarn->drift_weight;
    double worst =
        greatest_excess(work->span_boxes, yarn->items + yarn->first_stitch[owned], patch);
    patch->at_listing.slack = MARGIN / 2 * yarn->material.length_scale - worst;
    /* Images move with the pitch too, which a stitch's own box does not show. */
    if (patch->at_listing.slack < 0 || (patch->lattice != NULL && patch->listed)) {
        yarn->fringes_stale = true;
        return true;
    }
    return ks_list_pairs(&yarn->material, patch, work, error);
}

static bool within_reach(ks_box a, ks_box b, double reach) {
    return a.low.x - b.high.x < reach && b.low.x - a.high.x < reach && a.low.y - b.high.y < reach &&
           b.low.y - a.high.y < reach;
}

static int by_first_point(const void *point, const void *item) {
    ks_id difference = *(const ks_id *)point - ((const ks_item *)item)->first_point;
    return (difference > 0) - (difference < 0);
}

static const ks_item *item_of(ks_yarn *yarn, ks_loop_id own) {
    ks_id first = ks_numbering_first_point(&yarn->numbering, own);
    return bsearch(&first, yarn->items, yarn->stitch_count, sizeof(ks_item), by_first_point);
}

/* An endless fabric's fringe is its own images: those above, and those level to its right. */
static bool find_images(ks_yarn *yarn, ks_vec3 pitch, double reach, ks_neighbourhood *found,
                        ks_error *error) {
    const int most_cells = 64; /* an iterate whose pitch has collapsed must not exhaust memory */
    const ks_graph *graph = &yarn->graph;
    ks_box all = ks_box_empty();
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        all = ks_box_include(ks_box_include(all, yarn->items[i].box.low), yarn->items[i].box.high);
    }
    double rows =
        ks_min((all.high.y - all.low.y + reach) / fabs(pitch.y) + 1, graph->courses + most_cells);
    int columns =
        (int)ks_min((all.high.x - all.low.x + reach + rows * fabs(pitch.z)) / fabs(pitch.x) + 1,
                    graph->wales + most_cells);
    size_t capacity = 0;
    found->first = KS_NEW(&found->pool, size_t, 2);
    const ks_cell_range beside = {graph->wales, 0, columns, graph->courses};
    const ks_cell_range above = {-columns, graph->courses, graph->wales + 2 * columns, (int)rows};
    for (int part = 0; found->first != NULL && part < 2; part++) {
        for (ks_walk walk = ks_walk_over(graph, part == 0 ? beside : above); ks_walk_on(&walk);) {
            ks_loop_id home = ks_graph_home(graph, walk.id);
            ks_item image = *item_of(yarn, home);
            ks_vec3 shift =
                ks_lattice_point(pitch, walk.id.wale - home.wale, walk.id.course - home.course);
            image.box = (ks_box){ks_add(image.box.low, shift), ks_add(image.box.high, shift)};
            image.column = walk.id.wale;
            image.row = walk.id.course;
            if (!within_reach(image.box, all, reach)) {
                continue;
            }
            found->items = ks_pool_reserve(&found->pool, found->items, &capacity,
                                           found->first[1] + 1, sizeof(ks_item));
            if (found->items == NULL) {
                return ks_pool_check(&found->pool, error);
            }
            found->items[found->first[1]++] = image;
        }
    }
    return ks_pool_check(&found->pool, error);
}

static void record_boxes(ks_yarn *yarn, int owned, const ks_vec3 *position) {
    const ks_layout *layout = &yarn->layout;
    ks_id first_id = layout->first_id[layout->owned[owned]] - layout->first_index[owned];
    ks_gather_patch(yarn, &yarn->patches[owned], position);
    ks_bound_spans(&yarn->material, &yarn->patches[owned], &yarn->work);
    for (size_t i = yarn->first_stitch[owned]; i < yarn->first_stitch[owned + 1]; i++) {
        ks_cell_points stitch = yarn->stitches[i];
        yarn->items[i] = (ks_item){yarn->work.span_boxes[i - yarn->first_stitch[owned]],
                                   first_id + stitch.first, stitch.column, stitch.row};
    }
}

bool ks_choose_fringes(ks_yarn *yarn, const ks_vec3 *position, ks_error *error) {
    ks_fetch_ghosts(yarn, position);
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        record_boxes(yarn, owned, position);
    }
    double reach = yarn->material.reach + MARGIN * yarn->material.length_scale;
    ks_neighbourhood found = {0};
    bool ok = yarn->graph.form == KS_ENDLESS
                  ? find_images(yarn, position[ks_pitch_point(yarn)], reach, &found, error)
                  : ks_neighbourhood_find(&found, &yarn->layout, yarn->items, yarn->stitch_count,
                                          reach, error);
    ok = ok && ks_build_patches(yarn, &found, error);
    ks_neighbourhood_release(&found);
    yarn->fringes_stale = !ok;
    return ok;
}
