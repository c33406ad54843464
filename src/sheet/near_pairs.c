#include "sheet/near_pairs.h"

#include <stdlib.h>
#include <string.h>

static const double SKIN = 0.36; /* of the spacing; with the reach, under a cell's half diagonal */
static const double NEIGHBOUR_GAP = 0.2; /* of the spacing, for each cell that two are apart */

/* The cells of one block and then its neighbours' near ones, in a listing's scratch memory. */
typedef struct candidates {
    ks_box *boxes;
    struct candidate {
        ks_site site;
        ks_index corners[4];
        unsigned parts;
    } * cells;
    int32_t own_count, count;
} candidates;

void ks_near_pairs_fetch(ks_near_pairs *near, const ks_sheet *sheet, void *values, int width) {
    double *owned = values;
    ks_halo_fetch(near->halo, owned, owned + (size_t)sheet->owned * (size_t)width, width);
}

static double search_radius(const ks_cloth *cloth, double gap) {
    return ks_contact_reach(cloth, gap) + SKIN * cloth->spacing;
}

/* No two particles have moved against each other by more than the diagonal of the box around all
 * displacements, so a sheet that falls as a whole keeps its list. */
static bool listing_is_due(const ks_near_pairs *near, const ks_sheet *sheet,
                           const ks_vec3 *position) {
    if (near->halo == NULL) {
        return true;
    }
    ks_box box = ks_box_empty();
    for (ks_index i = 0; i < sheet->owned; i++) {
        box = ks_box_include(box, ks_sub(position[i], near->listed_at[i]));
    }
    double bounds[6] = {box.high.x, box.high.y, box.high.z, -box.low.x, -box.low.y, -box.low.z};
    ks_team_reduce(sheet->layout.team, NULL, 0, bounds, 6);
    ks_vec3 diagonal = {bounds[0] + bounds[3], bounds[1] + bounds[4], bounds[2] + bounds[5]};
    return ks_norm(diagonal) > 0.99 * SKIN * sheet->cloth->spacing;
}

static size_t list_own_cells(const ks_sheet *sheet, ks_item *items) {
    size_t count = 0;
    for (ks_index i = 0; i < sheet->owned; i++) {
        const ks_site site = sheet->sites[i];
        if (ks_cloth_cell(sheet->cloth, site) != NULL) {
            ks_box box = ks_box_empty();
            for (int corner = 0; corner < 4; corner++) {
                box = ks_box_include(box, sheet->points[sheet->corners[i][corner]]);
            }
            items[count++] = (ks_item){box, ks_sheet_id(sheet, site), site.column, site.row};
        }
    }
    return count;
}

static bool create_halo(ks_near_pairs *near, const ks_sheet *sheet, const ks_item *own,
                        size_t own_count, ks_error *error) {
    const size_t near_count = near->neighbourhood.first[sheet->layout.owned_count];
    ks_id *wanted = KS_NEW(&near->list_pool, ks_id, 4 * (own_count + near_count));
    if (!ks_team_agree(sheet->layout.team, ks_pool_check(&near->list_pool, error), error)) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < own_count + near_count && sheet->layout.team->size > 1; i++) {
        const ks_item *item = i < own_count ? &own[i] : &near->neighbourhood.items[i - own_count];
        for (int corner = 0; corner < 4; corner++) {
            wanted[count++] =
                ks_sheet_id(sheet, ks_cell_corner((ks_site){item->column, item->row}, corner));
        }
    }
    return ks_halo_create(&near->halo, &sheet->layout, wanted, count, KS_NEAR_HALO_WIDTH, error);
}

static void add_candidate(candidates *list, const ks_near_pairs *near, const ks_sheet *sheet,
                          const ks_item *item) {
    struct candidate *cell = &list->cells[list->count];
    list->boxes[list->count++] = item->box;
    cell->site = (ks_site){item->column, item->row};
    cell->parts = ks_cell_parts(sheet->cloth, cell->site);
    for (int corner = 0; corner < 4; corner++) {
        cell->corners[corner] =
            ks_halo_index_of(near->halo, ks_sheet_id(sheet, ks_cell_corner(cell->site, corner)));
    }
}

/* Cloth thicker than its cells are wide must not push against its own neighbouring cells. */
static double gap_between(const ks_cloth *cloth, ks_site a, ks_site b) {
    int across = abs(a.column - b.column);
    across = cloth->wraps && across > cloth->columns / 2 ? cloth->columns - across : across;
    double cells = ks_max(ks_max(across, abs(a.row - b.row)), 1);
    return ks_min(cloth->thickness, NEIGHBOUR_GAP * cloth->spacing * (2 * cells - 1));
}

static bool pair_cells(ks_near_pairs *near, const ks_cloth *cloth, const ks_cell_view *view,
                       ks_site site, const struct candidate *other) {
    if (near->count + KS_MOST_PAIRS_OF_TWO_CELLS > near->capacity) {
        ks_near_pair *pairs =
            ks_pool_reserve(&near->pool, near->pairs, &near->capacity,
                            near->count + KS_MOST_PAIRS_OF_TWO_CELLS, sizeof *pairs);
        if (pairs == NULL) {
            return false;
        }
        near->pairs = pairs;
    }
    const float gap = (float)gap_between(cloth, site, other->site);
    int found = ks_cell_pairs(view, other->corners, other->parts, near->points,
                              search_radius(cloth, gap), near->pairs + near->count);
    for (; found > 0; found--, near->count++) {
        near->pairs[near->count].gap = gap;
        near->pairs[near->count].wake = 0;
    }
    return true;
}

static bool pair_candidates(ks_near_pairs *near, const ks_cloth *cloth, const candidates *list,
                            ks_error *error) {
    if (!ks_box_pairs_find(&near->boxes, list->boxes, list->count, list->own_count,
                           search_radius(cloth, cloth->thickness), error)) {
        return false;
    }
    size_t next = 0;
    bool ok = true;
    for (int32_t i = 0; ok && i < list->own_count; i++) {
        const struct candidate *cell = &list->cells[i];
        ks_cell_view view;
        ks_cell_view_aim(&view, cell->corners, cell->parts, near->points);
        ok = pair_cells(near, cloth, &view, cell->site, cell);
        for (; ok && next < near->boxes.count && near->boxes.pairs[next].first == i; next++) {
            ok = pair_cells(near, cloth, &view, cell->site,
                            &list->cells[near->boxes.pairs[next].second]);
        }
    }
    return ks_pool_check(&near->pool, error);
}

static bool pair_blocks(ks_near_pairs *near, const ks_sheet *sheet, const ks_item *own,
                        size_t own_count, candidates *list, ks_error *error) {
    const ks_layout *layout = &sheet->layout;
    const ks_neighbourhood *around = &near->neighbourhood;
    size_t next = 0;
    near->count = 0;
    for (int block = 0; block < layout->owned_count; block++) {
        list->count = 0;
        const ks_id end = layout->first_id[layout->owned[block] + 1];
        for (; next < own_count && own[next].first_point < end; next++) {
            add_candidate(list, near, sheet, &own[next]);
        }
        list->own_count = list->count;
        for (size_t i = around->first[block]; i < around->first[block + 1]; i++) {
            add_candidate(list, near, sheet, &around->items[i]);
        }
        if (!pair_candidates(near, sheet->cloth, list, error)) {
            return false;
        }
    }
    return true;
}

static bool allocate(ks_near_pairs *near, const ks_sheet *sheet, candidates *list,
                     ks_error *error) {
    const size_t *first = near->neighbourhood.first;
    size_t most = 0;
    for (int block = 0; block < sheet->layout.owned_count; block++) {
        most = first[block + 1] - first[block] > most ? first[block + 1] - first[block] : most;
    }
    most += (size_t)sheet->layout.grid.block_columns * (size_t)sheet->layout.grid.block_rows;
    near->particle_count = sheet->owned + ks_halo_ghost_count(near->halo);
    near->points = KS_NEW(&near->list_pool, ks_vec3, near->particle_count);
    near->ghosts_were = KS_NEW(&near->list_pool, ks_vec3, near->particle_count - sheet->owned);
    near->travelled = KS_NEW(&near->list_pool, double, near->particle_count);
    near->listed_at = KS_NEW(&near->list_pool, ks_vec3, sheet->owned);
    list->boxes = KS_NEW(&near->list_pool, ks_box, most);
    list->cells = KS_NEW(&near->list_pool, struct candidate, most);
    return ks_pool_check(&near->list_pool, error);
}

static bool list_pairs(ks_near_pairs *near, ks_sheet *sheet, const ks_vec3 *position,
                       ks_error *error) {
    ks_team *team = sheet->layout.team;
    ks_halo_destroy(near->halo);
    near->halo = NULL;
    ks_pool_release(&near->list_pool);
    ks_item *own = KS_NEW(&near->list_pool, ks_item, sheet->owned);
    if (!ks_team_agree(team, ks_pool_check(&near->list_pool, error), error)) {
        return false;
    }
    ks_sheet_share(sheet, position);
    const size_t own_count = list_own_cells(sheet, own);
    candidates list = {0};
    if (!ks_neighbourhood_find(&near->neighbourhood, &sheet->layout, own, own_count,
                               search_radius(sheet->cloth, sheet->cloth->thickness), error) ||
        !create_halo(near, sheet, own, own_count, error) ||
        !ks_team_agree(team, allocate(near, sheet, &list, error), error)) {
        return false;
    }
    memcpy(near->listed_at, position, (size_t)sheet->owned * sizeof *position);
    memcpy(near->points, position, (size_t)sheet->owned * sizeof *position);
    ks_near_pairs_fetch(near, sheet, near->points, 3);
    return ks_team_agree(team, pair_blocks(near, sheet, own, own_count, &list, error), error);
}

bool ks_near_pairs_update(ks_near_pairs *near, ks_sheet *sheet, const ks_vec3 *position,
                          ks_error *error) {
    if (listing_is_due(near, sheet, position)) {
        return list_pairs(near, sheet, position, error);
    }
    const ks_index owned = sheet->owned;
    for (ks_index i = 0; i < owned; i++) {
        near->travelled[i] += ks_distance(position[i], near->points[i]);
        near->points[i] = position[i];
    }
    memcpy(near->ghosts_were, near->points + owned,
           (size_t)(near->particle_count - owned) * sizeof *position);
    ks_near_pairs_fetch(near, sheet, near->points, 3);
    for (ks_index i = owned; i < near->particle_count; i++) {
        near->travelled[i] += ks_distance(near->ghosts_were[i - owned], near->points[i]);
    }
    return true;
}

void ks_near_pairs_release(ks_near_pairs *near) {
    ks_halo_destroy(near->halo);
    ks_neighbourhood_release(&near->neighbourhood);
    ks_box_pairs_release(&near->boxes);
    ks_pool_release(&near->list_pool);
    ks_pool_release(&near->pool);
}
