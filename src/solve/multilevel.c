/* Restriction is linear, so each block works out its own share of every hat that reaches it, on all
 * levels, with no messages. One exchange then totals the shares at each hat's home block, and one
 * reduction those of the coarsest hats, which would have too many ranks calling at their homes. */
#include "solve/multilevel.h"

#include "base/wide.h"
#include "parallel/halo.h"

enum { MOST_COMMON_HATS = 300 /* on a level that every rank holds */ };

typedef struct axis {
    int cells;
    bool wraps;
} axis;

/* The hats of one level that reach a block, as a part of the block's entries. */
typedef struct window {
    int first[2], count[2];
    size_t offset;
} window;

struct ks_multilevel {
    ks_lattice lattice;
    axis axes[2];
    int levels;
    size_t home_offset[KS_MAX_LEVELS + 1]; /* into a home block's entries */
    ks_cell_range *reach;                  /* of each owned block's cells */
    size_t *first_entry;                   /* of each owned block, and the end */
    size_t common_offset[KS_MAX_LEVELS + 1];
    ks_layout homes; /* a point for each entry of each block; only a hat's home entry is used */
    ks_halo *halo;
    ks_index *hat_of_entry;
    float *boost_of_entry; /* a hat cut by the edge is softer than a whole one */
    ks_vec3 *hats;         /* at home here, then ghosts, then the common ones */
    size_t first_common, hat_count;
    int64_t *common_quanta;
    ks_quad *entries; /* of the block in hand */
    ks_pool pool;
};

static int intervals(axis a, int level) {
    return (int)(((int64_t)a.cells + (INT64_C(1) << level) - 1) >> level);
}

static window window_of(ks_cell_range cells, int level, size_t offset) {
    window w = {{cells.column >> level, cells.row >> level}, {0}, offset};
    w.count[0] = ((cells.column + cells.columns - 1) >> level) + 2 - w.first[0];
    w.count[1] = ((cells.row + cells.rows - 1) >> level) + 2 - w.first[1];
    return w;
}

static size_t window_end(const window *w) {
    return w->offset + (size_t)w->count[0] * (size_t)w->count[1];
}

/* Returns the count of their entries. */
static size_t open_windows(const ks_multilevel *m, int owned, window windows[KS_MAX_LEVELS]) {
    size_t offset = 0;
    for (int level = 0; level < m->levels; level++) {
        windows[level] = window_of(m->reach[owned], level, offset);
        offset = window_end(&windows[level]);
    }
    return offset;
}

static size_t entry_of(const window *w, int i, int j) {
    return w->offset + (size_t)(j - w->first[1]) * (size_t)w->count[0] + (size_t)(i - w->first[0]);
}

/* The share that hat i takes from coarser hat (i + 1) / 2; the rest is from i / 2. Where the axis
 * wraps, its last interval is cut short to close the ring. */
static float upper_share(axis a, int level, int i) {
    if (!a.wraps || i % 2 == 0) {
        return 0.5F;
    }
    double span = ldexp(a.cells, -level) - (i - 1);
    return (float)(1 / ks_clamp(span, 1, 2));
}

/* How stiff hat i is beside a whole one, as far as this axis goes. */
static double stiffness_share(axis a, int level, int i) {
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

/* Moves values between a level and the next coarser: down to the finer if `prolong`. */
KS_KERNEL void transfer(ks_multilevel *m, const window *windows, int level, bool prolong) {
    const window fine = windows[level];
    const window coarse = windows[level + 1];
    for (int j = fine.first[1]; j < fine.first[1] + fine.count[1]; j++) {
        float up = upper_share(m->axes[1], level, j);
        for (int i = fine.first[0]; i < fine.first[0] + fine.count[0]; i++) {
            float right = upper_share(m->axes[0], level, i);
            ks_quad *value = &m->entries[entry_of(&fine, i, j)];
            for (int corner = 0; corner < 4; corner++) {
                int east = corner % 2;
                int north = corner / 2;
                float weight = (east ? right : 1 - right) * (north ? up : 1 - up);
                ks_quad *other = &m->entries[entry_of(&coarse, (i + east) / 2, (j + north) / 2)];
                if (prolong) {
                    *value += *other * weight;
                } else {
                    *other += *value * weight;
                }
            }
        }
    }
}

KS_KERNEL ks_quad load_point(const float *vector, ks_index point) {
    ks_quad value;
    memcpy(&value, vector + 3 * (size_t)point, sizeof value);
    return value;
}

static void restrict_points(ks_multilevel *m, int owned, const window *w, const float *force) {
    const ks_lattice *lattice = &m->lattice;
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++) {
        ks_cell_points cell = lattice->cells[c];
        ks_quad all = {0};
        ks_quad east = {0};
        ks_quad north = {0};
        ks_quad north_east = {0};
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            ks_quad f = load_point(force, p);
            ks_quad f_east = f * lattice->positions[p].across;
            all += f;
            east += f_east;
            north += f * lattice->positions[p].up;
            north_east += f_east * lattice->positions[p].up;
        }
        ks_quad *corner = &m->entries[entry_of(w, cell.column, cell.row)];
        corner[0] += (all - east) - (north - north_east);
        corner[1] += east - north_east;
        corner[w->count[0]] += north - north_east;
        corner[w->count[0] + 1] += north_east;
    }
}

static void prolong_points(ks_multilevel *m, int owned, const window *w, float *motion) {
    const ks_lattice *lattice = &m->lattice;
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++) {
        ks_cell_points cell = lattice->cells[c];
        const ks_quad *corner = &m->entries[entry_of(w, cell.column, cell.row)];
        ks_quad base = corner[0];
        ks_quad east = corner[1] - base;
        ks_quad north = corner[w->count[0]] - base;
        ks_quad twist = corner[w->count[0] + 1] - corner[1] - north;
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            ks_cell_position at = lattice->positions[p];
            ks_quad sum =
                load_point(motion, p) + base + north * at.up + (east + twist * at.up) * at.across;
            memcpy(motion + 3 * (size_t)p, &sum, 3 * sizeof(float));
        }
    }
}

static void restrict_block(ks_multilevel *m, int owned, const float *force, double rounder) {
    window windows[KS_MAX_LEVELS];
    const ks_index *hat_of = m->hat_of_entry + m->first_entry[owned];
    memset(m->entries, 0, open_windows(m, owned, windows) * sizeof *m->entries);
    for (int level = 0; level < m->levels; level++) {
        const window w = windows[level];
        if (level == 0) {
            restrict_points(m, owned, &w, force);
        } else {
            transfer(m, windows, level - 1, false);
        }
        for (size_t e = w.offset; e < window_end(&w); e++) {
            ks_vec3 *hat = &m->hats[hat_of[e]];
            hat->x += ks_quantise(m->entries[e][0], rounder);
            hat->y += ks_quantise(m->entries[e][1], rounder);
            hat->z += ks_quantise(m->entries[e][2], rounder);
        }
    }
}

static void total_common_hats(ks_multilevel *m, double rounder) {
    double quantum = nextafter(rounder, INFINITY) - rounder;
    double *values = (double *)(m->hats + m->first_common);
    size_t count = 3 * (m->hat_count - m->first_common);
    for (size_t i = 0; i < count; i++) {
        m->common_quanta[i] = (int64_t)ks_clamp(values[i] / quantum, -0x1p53, 0x1p53);
    }
    ks_team_add_integers(m->homes.team, m->common_quanta, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)m->common_quanta[i] * quantum;
    }
}

void ks_multilevel_restrict(ks_multilevel *m, const float *force) {
    /* A coarse hat totals the force on many points, so the quantum leaves it more room. */
    double rounder = ks_rounder(16 * m->lattice.force_scale);
    double *homes = (double *)m->hats;
    double *ghosts = (double *)(m->hats + m->homes.point_count);
    memset(m->hats, 0, m->hat_count * sizeof *m->hats);
    for (int owned = 0; owned < m->lattice.layout->owned_count; owned++) {
        restrict_block(m, owned, force, rounder);
    }
    ks_halo_return_begin(m->halo, ghosts, 3);
    ks_halo_return_end(m->halo, homes);
    ks_halo_fetch_begin(m->halo, homes, ghosts, 3);
    if (m->homes.team->size > 1) {
        total_common_hats(m, rounder);
    }
    ks_halo_fetch_end(m->halo);
}

void ks_multilevel_prolong(ks_multilevel *m, int owned, float *motion) {
    window windows[KS_MAX_LEVELS];
    const size_t base = m->first_entry[owned];
    open_windows(m, owned, windows);
    for (int level = m->levels - 1; level >= 0; level--) {
        const window w = windows[level];
        ks_vec3 c = m->lattice.compliance[level];
        ks_quad compliance = {(float)c.x, (float)c.y, (float)c.z, 0};
        for (size_t e = w.offset; e < window_end(&w); e++) {
            ks_vec3 hat = m->hats[m->hat_of_entry[base + e]];
            m->entries[e] = (ks_quad){(float)hat.x, (float)hat.y, (float)hat.z, 0} * compliance *
                            m->boost_of_entry[base + e];
        }
        if (level + 1 < m->levels) {
            transfer(m, windows, level, true);
        }
        if (level == 0) {
            prolong_points(m, owned, &w, motion);
        }
    }
}

static size_t hats_on_level(const ks_multilevel *m, int level) {
    return (size_t)(intervals(m->axes[0], level) + 1) * (size_t)(intervals(m->axes[1], level) + 1);
}

static void plan_levels(ks_multilevel *m) {
    ks_cell_range largest = ks_grid_block_cells(&m->lattice.grid, 0);
    for (bool whole = false; !whole && m->levels < KS_MAX_LEVELS; m->levels++) {
        int level = m->levels;
        size_t hats = hats_on_level(m, level);
        window w = window_of(largest, level, m->home_offset[level]);
        m->home_offset[level + 1] = window_end(&w);
        m->common_offset[level + 1] =
            m->common_offset[level] + (hats <= MOST_COMMON_HATS ? hats : 0);
        whole = hats == 4;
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
    window w = window_of(ks_grid_block_cells(grid, block), level, m->home_offset[level]);
    return m->homes.first_id[block] + (ks_id)entry_of(&w, i, j);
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
        window windows[KS_MAX_LEVELS];
        m->reach[owned] = reach_of(&m->lattice, owned);
        const size_t entries = open_windows(m, owned, windows);
        m->first_entry[owned + 1] = m->first_entry[owned] + entries;
        most = entries > most ? entries : most;
    }
    m->entries = KS_NEW(&m->pool, ks_quad, most);
    return m->first_entry[blocks];
}

static void find_homes(ks_multilevel *m, int owned, ks_id *home) {
    window windows[KS_MAX_LEVELS];
    open_windows(m, owned, windows);
    for (int level = 0; level < m->levels; level++) {
        const window w = windows[level];
        for (int j = w.first[1]; j < w.first[1] + w.count[1]; j++) {
            for (int i = w.first[0]; i < w.first[0] + w.count[0]; i++) {
                size_t e = m->first_entry[owned] + entry_of(&w, i, j);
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
    if (!ks_halo_create(&m->halo, &m->homes, wanted, wanted_count, 3, error)) {
        return false;
    }
    m->first_common = (size_t)m->homes.point_count + (size_t)ks_halo_ghost_count(m->halo);
    m->hat_count = m->first_common + m->common_offset[m->levels];
    for (size_t e = 0; e < count; e++) {
        m->hat_of_entry[e] = home[e] >= 0 ? ks_halo_index_of(m->halo, home[e])
                                          : (ks_index)((ks_id)m->first_common - 1 - home[e]);
    }
    m->hats = KS_NEW(&m->pool, ks_vec3, m->hat_count);
    m->common_quanta = KS_NEW(&m->pool, int64_t, 3 * m->common_offset[m->levels]);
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
