#include "sheet/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 8, HALO_DEPTH = 2, RIM = BLOCK + 2 * HALO_DEPTH };

static int bit_of(ks_site site) {
    return site.row % BLOCK * BLOCK + site.column % BLOCK;
}

static uint64_t filled_sites(const ks_cloth *cloth, ks_cell_range range) {
    uint64_t filled = 0;
    for (int i = 0; i < range.columns * range.rows; i++) {
        ks_site site = {range.column + i % range.columns, range.row + i / range.columns};
        filled |= (uint64_t)ks_cloth_has_particle(cloth, site) << bit_of(site);
    }
    return filled;
}

static int64_t count_particles(const void *cloth, ks_cell_range range) {
    return __builtin_popcountll(filled_sites(cloth, range));
}

ks_id ks_sheet_id(const ks_sheet *sheet, ks_site site) {
    const ks_cloth *cloth = sheet->cloth;
    site = ks_cloth_wrap(cloth, site);
    if (site.column < 0 || site.column >= cloth->columns || site.row < 0 ||
        site.row >= cloth->rows) {
        return -1;
    }
    int block = ks_grid_block_at(&sheet->layout.grid, site.column, site.row);
    uint64_t bit = UINT64_C(1) << bit_of(site);
    uint64_t filled = sheet->filled[block];
    return filled & bit ? sheet->layout.first_id[block] + __builtin_popcountll(filled & (bit - 1))
                        : -1;
}

ks_index ks_sheet_index(const ks_sheet *sheet, ks_site site) {
    ks_id id = ks_sheet_id(sheet, site);
    return id < 0 ? -1 : ks_halo_index_of(sheet->halo, id);
}

/* The sites in and around the owned blocks, with repeats, numbered up to RIM^2 a block. */
static ks_site nearby_site(const ks_layout *layout, size_t number) {
    int within = (int)(number % ((size_t)RIM * RIM));
    ks_cell_range range = ks_grid_block_cells(&layout->grid, layout->owned[number / RIM / RIM]);
    return (ks_site){range.column + within % RIM - HALO_DEPTH,
                     range.row + within / RIM - HALO_DEPTH};
}

static bool create_halo(ks_sheet *sheet, ks_pool *scratch, ks_error *error) {
    const ks_layout *layout = &sheet->layout;
    size_t nearby = (size_t)layout->owned_count * RIM * RIM;
    sheet->filled = KS_NEW(&sheet->pool, uint64_t, layout->block_count);
    ks_id *wanted = KS_NEW(scratch, ks_id, nearby);
    bool ok = ks_pool_check(&sheet->pool, error) && ks_pool_check(scratch, error);
    if (!ks_team_agree(layout->team, ok, error)) {
        return false;
    }
    for (int block = 0; block < layout->block_count; block++) {
        sheet->filled[block] =
            filled_sites(sheet->cloth, ks_grid_block_cells(&layout->grid, block));
    }
    size_t count = 0;
    for (size_t i = 0; i < nearby; i++) {
        wanted[count] = ks_sheet_id(sheet, nearby_site(layout, i));
        count += wanted[count] >= 0;
    }
    return ks_halo_create(&sheet->halo, layout, wanted, count, 3, error);
}

static double mass_at(const ks_cloth *cloth, ks_site site) {
    double mass = 0;
    for (int corner = 0; corner < 4; corner++) {
        const ks_cloth_material *material =
            ks_cloth_cell(cloth, ks_site_plus(site, -(corner % 2), -(corner / 2)));
        if (material != NULL) {
            mass += material->density * material->cell[KS_ACROSS] * material->cell[KS_UP] / 4;
        }
    }
    return mass;
}

static void find_neighbours(ks_sheet *sheet, ks_index particle) {
    static const ks_site steps[4] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const ks_site site = sheet->sites[particle];
    for (int k = 0; k < 4; k++) {
        ks_index next = ks_sheet_index(sheet, ks_site_plus(site, steps[k].column, steps[k].row));
        sheet->around[particle][k] = next >= 0 ? next : particle;
        sheet->corners[particle][k] = ks_sheet_index(sheet, ks_cell_corner(site, k));
    }
}

static bool create_particles(ks_sheet *sheet, ks_error *error) {
    sheet->owned = sheet->layout.point_count;
    sheet->count = sheet->owned + ks_halo_ghost_count(sheet->halo);
    sheet->sites = KS_NEW(&sheet->pool, ks_site, sheet->count);
    sheet->mass = KS_NEW(&sheet->pool, double, sheet->count);
    sheet->mobility = KS_NEW(&sheet->pool, double, sheet->count);
    sheet->points = KS_NEW(&sheet->pool, ks_vec3, sheet->count);
    sheet->sums = KS_NEW(&sheet->pool, ks_vec3, sheet->count);
    sheet->corners = ks_pool_alloc(&sheet->pool, (size_t)sheet->owned, sizeof *sheet->corners);
    sheet->around = ks_pool_alloc(&sheet->pool, (size_t)sheet->owned, sizeof *sheet->around);
    if (!ks_pool_check(&sheet->pool, error)) {
        return false;
    }
    for (size_t i = 0; i < (size_t)sheet->layout.owned_count * RIM * RIM; i++) {
        ks_site site = ks_cloth_wrap(sheet->cloth, nearby_site(&sheet->layout, i));
        ks_index index = ks_sheet_index(sheet, site);
        if (index >= 0) {
            sheet->sites[index] = site;
            sheet->mass[index] = mass_at(sheet->cloth, site);
            sheet->mobility[index] = 1 / sheet->mass[index];
        }
    }
    for (ks_index i = 0; i < sheet->owned; i++) {
        find_neighbours(sheet, i);
    }
    for (int i = 0; i < sheet->stage->pinned_count; i++) {
        ks_index index = ks_sheet_index(sheet, sheet->stage->pinned[i].site);
        if (index >= 0) {
            sheet->mobility[index] = 0;
        }
    }
    return true;
}

static int compare_ids(const void *a, const void *b) {
    ks_id first = *(const ks_id *)a;
    ks_id second = *(const ks_id *)b;
    return (first > second) - (first < second);
}

static bool connect_in_id_order(ks_sheet *sheet, ks_pool *scratch, ks_error *error) {
    ks_id *ids = KS_NEW(scratch, ks_id, sheet->count);
    ks_index *by_id = KS_NEW(scratch, ks_index, sheet->count);
    if (!ks_pool_check(scratch, error)) {
        return false;
    }
    for (ks_index i = 0; i < sheet->count; i++) {
        ids[i] = ks_sheet_id(sheet, sheet->sites[i]);
    }
    qsort(ids, (size_t)sheet->count, sizeof *ids, compare_ids);
    for (ks_index i = 0; i < sheet->count; i++) {
        by_id[i] = ks_halo_index_of(sheet->halo, ids[i]);
    }
    return ks_sheet_connect(sheet, by_id, error);
}

bool ks_sheet_create(ks_sheet *sheet, ks_team *team, const ks_stage *stage, ks_error *error) {
    const ks_cloth *cloth = stage->cloth;
    *sheet = (ks_sheet){.cloth = cloth, .stage = stage, .settings = stage->settings};
    ks_grid grid = {cloth->columns, cloth->rows, BLOCK, BLOCK, cloth->wraps};
    ks_pool scratch = {0};
    bool ok =
        ks_layout_create(&sheet->layout, team, grid, count_particles, cloth, error) &&
        create_halo(sheet, &scratch, error) &&
        ks_team_agree(team,
                      create_particles(sheet, error) && connect_in_id_order(sheet, &scratch, error),
                      error);
    ks_pool_release(&scratch);
    return ok;
}

void ks_sheet_release(ks_sheet *sheet) {
    ks_halo_destroy(sheet->halo);
    ks_layout_release(&sheet->layout);
    ks_pool_release(&sheet->pool);
}

void ks_sheet_share(ks_sheet *sheet, const ks_vec3 *position) {
    if (position != NULL) {
        memcpy(sheet->points, position, (size_t)sheet->owned * sizeof *position);
    }
    ks_halo_fetch(sheet->halo, (const double *)sheet->points,
                  (double *)(sheet->points + sheet->owned), 3);
}

void ks_sheet_hold_pins(ks_sheet *sheet, double time) {
    for (int i = 0; i < sheet->stage->pinned_count; i++) {
        const ks_pinned *pinned = &sheet->stage->pinned[i];
        ks_index index = ks_sheet_index(sheet, pinned->site);
        if (index >= 0) {
            sheet->points[index] = ks_stage_pin_at(sheet->stage, pinned, time);
        }
    }
}

void ks_sheet_clear_obstacles(ks_sheet *sheet, const ks_vec3 *before) {
    const ks_index count = before != NULL ? sheet->owned : sheet->count;
    for (ks_index i = 0; i < count && sheet->settings->obstacle_count > 0; i++) {
        if (sheet->mobility[i] > 0) {
            sheet->points[i] = ks_stage_push_clear(sheet->stage, sheet->points[i],
                                                   before != NULL ? &before[i] : NULL);
        }
    }
}
