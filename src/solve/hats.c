#include "solve/hats.h"

enum { MOST_COMMON_HATS = 300 /* on a level that every rank holds */ };

static int intervals(ks_hat_axis a, int level) {
    return (int)(((int64_t)a.cells + (INT64_C(1) << level) - 1) >> level);
}

static ks_window window_of(ks_cell_range cells, int level, size_t offset) {
    ks_window w = {{cells.column >> level, cells.row >> level}, {0}, offset};
    w.count[0] = ((cells.column + cells.columns - 1) >> level) + 2 - w.first[0];
    w.count[1] = ((cells.row + cells.rows - 1) >> level) + 2 - w.first[1];
    return w;
}

size_t ks_open_windows(const ks_multilevel *m, int owned, ks_window windows[KS_MAX_LEVELS]) {
    size_t offset = 0;
    for (int level = 0; level < m->levels; level++) {
        windows[level] = window_of(m->reach[owned], level, offset);
        offset = ks_window_end(&windows[level]);
    }
    return offset;
}

/* How stiff hat i is beside a whole one, as far as this axis goes. */
static double stiffness_share(ks_hat_axis a, int level, int i) {
    double extent = ldexp(a.cells, -level);
    if (!a.wraps) {
        return (ks_min(i + 1, extent) - ks_max(i - 1, 0)) / 2;
    }
    int last = intervals(a, level) - 1;
    if (last == 0) {
        return 2 * extent;
    }
    return i == 0 || i >= last ? 0.75 + 0.25 / (extent - last) : 1;
}

static void total_common_hats(ks_multilevel *m) {
    const size_t width = (size_t)m->width;
    double *values = m->sums + width * m->first_common;
    const size_t count = width * (m->hat_count - m->first_common);
    double quanta[KS_RIGID_HAT_SUMS] = {0};
    for (size_t k = 0; k < width; k++) {
        quanta[k] = nextafter(m->rounders[k], INFINITY) - m->rounders[k];
    }
    for (size_t i = 0; i < count; i++) {
        m->common_quanta[i] = (int64_t)ks_clamp(values[i] / quanta[i % width], -0x1p53, 0x1p53);
    }
    ks_team_add_integers(m->homes.team, m->common_quanta, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)m->common_quanta[i] * quanta[i % width];
    }
}

void ks_multilevel_clear(ks_multilevel *m) {
    memset(m->sums, 0, m->hat_count * (size_t)m->width * sizeof *m->sums);
}

void ks_multilevel_total(ks_multilevel *m) {
    double *ghosts = m->sums + (size_t)m->width * (size_t)m->homes.point_count;
    ks_halo_return_begin(m->halo, ghosts, m->width);
    ks_halo_return_end(m->halo, m->sums);
    ks_halo_fetch_begin(m->halo, m->sums, ghosts, m->width);
    if (m->homes.team->size > 1) {
        total_common_hats(m);
    }
    ks_halo_fetch_end(m->halo);
}

static size_t hats_on_level(const ks_multilevel *m, int level) {
    return (size_t)(intervals(m->axes[0], level) + 1) * (size_t)(intervals(m->axes[1], level) + 1);
}

static void plan_levels(ks_multilevel *m) {
    ks_cell_range largest = ks_grid_block_cells(&m->lattice.grid, 0);
    for (bool whole = false; !whole && m->levels < KS_MAX_LEVELS; m->levels++) {
        int level = m->levels;
        size_t hats = hats_on_level(m, level);
        ks_window w = window_of(largest, level, m->home_offset[level]);
        m->home_offset[level + 1] = ks_window_end(&w);
        m->common_offset[level + 1] =
            m->common_offset[level] + (hats <= MOST_COMMON_HATS ? hats : 0);
        whole = hats == 4;
    }
}

/* Rigid hats have the sums that rigid_hats.c lists: those of the force, then of ever higher powers
 * of the position. A coarse hat totals many points, so each quantum leaves room for that. */
static void plan_sums(ks_multilevel *m) {
    static const int POWERS[KS_RIGID_HAT_SUMS] = {0, 0, 0, 1, 1, 1, 0, 0, 0,
                                                  1, 1, 1, 2, 2, 2, 2, 2, 2};
    const ks_layout *layout = m->lattice.layout;
    const double points = (double)layout->first_id[layout->block_count];
    m->width = m->lattice.rigid.extent > 0 ? KS_RIGID_HAT_SUMS : KS_SLIDING_HAT_SUMS;
    for (int k = 0; k < m->width; k++) {
        const double typical = k < 6 ? 16 * m->lattice.force_scale : ldexp(points, -16);
        m->rounders[k] = ks_rounder(typical * pow(m->lattice.rigid.extent, POWERS[k]));
    }
}

/* The id of the hat's home entry, or -1 minus its number among the common hats. */
static ks_id home_of(const ks_multilevel *m, int level, int i, int j) {
    i = m->axes[0].wraps ? i % intervals(m->axes[0], level) : i;
    j = m->axes[1].wraps ? j % intervals(m->axes[1], level) : j;
    if (hats_on_level(m, level) <= MOST_COMMON_HATS) {
        return -1 -
               ((ks_id)m->common_offset[level] + (ks_id)j * (intervals(m->axes[0], level) + 1) + i);
    }
    const ks_grid *grid = &m->homes.grid;
    int block = ks_grid_block_at(grid, (int)ks_min(ldexp(i, level), grid->columns - 1),
                                 (int)ks_min(ldexp(j, level), grid->rows - 1));
    ks_window w = window_of(ks_grid_block_cells(grid, block), level, m->home_offset[level]);
    return m->homes.first_id[block] + (ks_id)ks_entry_of(&w, i, j);
}

/* A block of hats lives with the block of points that is as far through their own grid. */
static int owner_of_home(const ks_multilevel *m, int block) {
    const ks_grid *points = &m->lattice.layout->grid;
    const ks_grid *hats = &m->lattice.grid;
    const ks_cell_range cells = ks_grid_block_cells(hats, block);
    return m->lattice.layout->owner[ks_grid_block_at(
        points, (int)((int64_t)cells.column * points->columns / hats->columns),
        (int)((int64_t)cells.row * points->rows / hats->rows))];
}

static bool lay_out_homes(ks_multilevel *m, ks_error *error) {
    ks_layout *homes = &m->homes;
    const size_t entries = m->home_offset[m->levels];
    *homes = (ks_layout){m->lattice.layout->team, m->lattice.grid,
                         .block_count = ks_grid_block_count(&m->lattice.grid)};
    int owned = 0;
    homes->owner = KS_NEW(&m->pool, int, homes->block_count);
    for (int block = 0; homes->owner != NULL && block < homes->block_count; block++) {
        homes->owner[block] = owner_of_home(m, block);
        owned += homes->owner[block] == homes->team->rank;
    }
    homes->first_id = KS_NEW(&m->pool, ks_id, homes->block_count + 1);
    homes->owned = KS_NEW(&m->pool, int, owned);
    homes->first_index = KS_NEW(&m->pool, ks_index, owned + 1);
    if (!ks_pool_check(&m->pool, error)) {
        return false;
    }
    for (int block = 0; block < homes->block_count; block++) {
        homes->first_id[block + 1] = homes->first_id[block] + (ks_id)entries;
        if (homes->owner[block] == homes->team->rank) {
            homes->owned[homes->owned_count++] = block;
            homes->point_count += (ks_index)entries;
            homes->first_index[homes->owned_count] = homes->point_count;
        }
    }
    return true;
}

static ks_cell_range reach_of(const ks_lattice *lattice, int owned) {
    ks_box box = ks_box_empty();
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++) {
        box = ks_box_include(box, (ks_vec3){lattice->cells[c].column, lattice->cells[c].row, 0});
    }
    return box.low.x > box.high.x
               ? (ks_cell_range){0, 0, 1, 1}
               : (ks_cell_range){(int)box.low.x, (int)box.low.y, (int)(box.high.x - box.low.x) + 1,
                                 (int)(box.high.y - box.low.y) + 1};
}

/* Returns the count of all the blocks' entries. A failure is left in the pool. */
static size_t count_entries(ks_multilevel *m) {
    const int blocks = m->lattice.layout->owned_count;
    m->reach = KS_NEW(&m->pool, ks_cell_range, blocks);
    m->first_entry = KS_NEW(&m->pool, size_t, blocks + 1);
    if (m->pool.refused_bytes > 0) {
        return 0;
    }
    size_t most = 0;
    for (int owned = 0; owned < blocks; owned++) {
        ks_window windows[KS_MAX_LEVELS];
        m->reach[owned] = reach_of(&m->lattice, owned);
        const size_t entries = ks_open_windows(m, owned, windows);
        m->first_entry[owned + 1] = m->first_entry[owned] + entries;
        most = entries > most ? entries : most;
    }
    m->entries =
        KS_NEW(&m->pool, ks_quad, most * (m->lattice.rigid.extent > 0 ? KS_RIGID_HAT_QUADS : 1));
    return m->first_entry[blocks];
}

static void find_homes(ks_multilevel *m, int owned, ks_id *home) {
    ks_window windows[KS_MAX_LEVELS];
    ks_open_windows(m, owned, windows);
    for (int level = 0; level < m->levels; level++) {
        const ks_window w = windows[level];
        for (int j = w.first[1]; j < w.first[1] + w.count[1]; j++) {
            for (int i = w.first[0]; i < w.first[0] + w.count[0]; i++) {
                size_t e = m->first_entry[owned] + ks_entry_of(&w, i, j);
                home[e] = home_of(m, level, i, j);
                m->boost_of_entry[e] = (float)(1 / (stiffness_share(m->axes[0], level, i) *
                                                    stiffness_share(m->axes[1], level, j)));
            }
        }
    }
}

static bool connect_hats(ks_multilevel *m, ks_pool *scratch, ks_error *error) {
    const ks_layout *layout = m->lattice.layout;
    const size_t count = count_entries(m);
    ks_id *home = KS_NEW(scratch, ks_id, count);
    ks_id *wanted = KS_NEW(scratch, ks_id, count);
    m->hat_of_entry = KS_NEW(&m->pool, ks_index, count);
    m->boost_of_entry = KS_NEW(&m->pool, float, count);
    if (!ks_team_agree(layout->team, ks_pool_check(scratch, error) && lay_out_homes(m, error),
                       error)) {
        return false;
    }
    for (int owned = 0; owned < layout->owned_count; owned++) {
        find_homes(m, owned, home);
    }
    size_t wanted_count = 0;
    for (size_t e = 0; e < count; e++) {
        wanted[wanted_count] = home[e];
        wanted_count += home[e] >= 0;
    }
    if (!ks_halo_create(&m->halo, &m->homes, wanted, wanted_count, m->width, error)) {
        return false;
    }
    m->first_common = (size_t)m->homes.point_count + (size_t)ks_halo_ghost_count(m->halo);
    m->hat_count = m->first_common + m->common_offset[m->levels];
    for (size_t e = 0; e < count; e++) {
        m->hat_of_entry[e] = home[e] >= 0 ? ks_halo_index_of(m->halo, home[e])
                                          : (ks_index)((ks_id)m->first_common - 1 - home[e]);
    }
    m->sums = KS_NEW(&m->pool, double, m->hat_count *(size_t)m->width);
    m->common_quanta = KS_NEW(&m->pool, int64_t, (size_t)m->width * m->common_offset[m->levels]);
    return ks_team_agree(layout->team, ks_pool_check(&m->pool, error), error);
}

bool ks_multilevel_create(ks_multilevel **multilevel, const ks_lattice *lattice, ks_error *error) {
    const ks_grid *grid = &lattice->grid;
    ks_pool pool = {0};
    ks_multilevel *m = KS_NEW(&pool, ks_multilevel, 1);
    *multilevel = NULL;
    if (!ks_team_agree(lattice->layout->team, ks_pool_check(&pool, error), error)) {
        ks_pool_release(&pool);
        return false;
    }
    *m = (ks_multilevel){.lattice = *lattice,
                         .axes = {{grid->columns, grid->wraps}, {grid->rows, lattice->rows_wrap}},
                         .pool = pool};
    *multilevel = m;
    plan_levels(m);
    plan_sums(m);
    ks_pool scratch = {0};
    bool ok = connect_hats(m, &scratch, error);
    ks_pool_release(&scratch);
    return ok;
}

void ks_multilevel_destroy(ks_multilevel *multilevel) {
    if (multilevel != NULL) {
        ks_halo_destroy(multilevel->halo);
        ks_pool_release(&multilevel->pool);
    }
}
