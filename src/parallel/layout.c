#include "parallel/layout.h"

static int blocks_along(int cells, int block_cells) {
    return cells / block_cells + (cells % block_cells != 0);
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

int ks_grid_blocks_across(const ks_grid *grid) {
    return blocks_along(grid->columns, grid->block_columns);
}

int ks_grid_block_count(const ks_grid *grid) {
    return ks_grid_blocks_across(grid) * blocks_along(grid->rows, grid->block_rows);
}

int ks_grid_block_at(const ks_grid *grid, int column, int row) {
    return row / grid->block_rows * ks_grid_blocks_across(grid) + column / grid->block_columns;
}

ks_cell_range ks_grid_block_cells(const ks_grid *grid, int block) {
    int across = ks_grid_blocks_across(grid);
    int column = block % across * grid->block_columns;
    int row = block / across * grid->block_rows;
    return (ks_cell_range){column, row, smaller(grid->block_columns, grid->columns - column),
                           smaller(grid->block_rows, grid->rows - row)};
}

/* Fills `owner` and `first_id`, the two tables that every rank holds. */
static bool share_blocks(ks_layout *layout, ks_block_point_counter *count, const void *context,
                         ks_error *error) {
    ks_team *team = layout->team;
    size_t blocks = (size_t)layout->block_count;
    layout->owner = KS_NEW(&layout->pool, int, blocks);
    layout->first_id = KS_NEW(&layout->pool, ks_id, blocks + 1);
    if (!ks_team_agree(team, ks_pool_check(&layout->pool, error), error)) {
        return false;
    }
    int64_t *points = layout->first_id + 1;
    for (size_t block = (size_t)team->rank; block < blocks; block += (size_t)team->size) {
        points[block] = count(context, ks_grid_block_cells(&layout->grid, (int)block));
    }
    ks_team_add_integers(team, points, blocks);

    if (!ks_partition(team, &layout->grid, points, team->size, layout->owner, error)) {
        return false;
    }
    for (size_t block = 0; block < blocks; block++) {
        layout->first_id[block + 1] += layout->first_id[block];
    }
    return true;
}

static int64_t own_points_in(const ks_layout *layout, int block) {
    bool own = layout->owner[block] == layout->team->rank;
    return own ? layout->first_id[block + 1] - layout->first_id[block] : 0;
}

static bool list_own_blocks(ks_layout *layout, ks_error *error) {
    /* Leaves room in a ks_index for ghosts, and for three numbers a point. */
    const int64_t most_points = INT32_MAX / 4;
    int64_t points = 0;
    int count = 0;
    for (int block = 0; block < layout->block_count; block++) {
        points += own_points_in(layout, block);
        count += own_points_in(layout, block) > 0;
    }
    if (points > most_points) {
        return ks_fail(error, KS_BAD_INPUT,
                       "one rank would hold %lld points, and the limit is %lld. Use more ranks",
                       (long long)points, (long long)most_points);
    }
    layout->owned = KS_NEW(&layout->pool, int, count);
    layout->first_index = KS_NEW(&layout->pool, ks_index, count + 1);
    if (!ks_pool_check(&layout->pool, error)) {
        return false;
    }
    for (int block = 0; block < layout->block_count; block++) {
        if (own_points_in(layout, block) > 0) {
            layout->point_count += (ks_index)own_points_in(layout, block);
            layout->owned[layout->owned_count++] = block;
            layout->first_index[layout->owned_count] = layout->point_count;
        }
    }
    return true;
}

bool ks_layout_create(ks_layout *layout, ks_team *team, ks_grid grid, ks_block_point_counter *count,
                      const void *context, ks_error *error) {
    *layout = (ks_layout){.team = team, .grid = grid};
    int64_t blocks =
        (int64_t)ks_grid_blocks_across(&grid) * blocks_along(grid.rows, grid.block_rows);
    if (blocks > KS_MAX_BLOCKS) {
        return ks_fail(error, KS_BAD_INPUT,
                       "the fabric has %lld blocks, and the limit is %d. Raise parallel.block",
                       (long long)blocks, KS_MAX_BLOCKS);
    }
    layout->block_count = (int)blocks;
    if (!share_blocks(layout, count, context, error) ||
        !ks_team_agree(team, list_own_blocks(layout, error), error)) {
        ks_layout_release(layout);
        return false;
    }
    return true;
}

void ks_layout_release(ks_layout *layout) {
    ks_pool_release(&layout->pool);
    *layout = (ks_layout){0};
}

int ks_block_of_row(const int64_t *first_row, int block_count, int64_t row) {
    int low = 0;
    for (int span = block_count; span > 1; span -= span / 2) {
        low += first_row[low + span / 2] <= row ? span / 2 : 0;
    }
    return low;
}

int ks_layout_block_of(const ks_layout *layout, ks_id id) {
    return ks_block_of_row(layout->first_id, layout->block_count, id);
}

int ks_owned_run_end(const ks_layout *layout, int k) {
    do {
        k++;
    } while (k < layout->owned_count && layout->owned[k] == layout->owned[k - 1] + 1);
    return k;
}

ks_index ks_layout_index_of(const ks_layout *layout, ks_id id) {
    if (layout->owned_count == 0) {
        return -1;
    }
    int low = 0;
    for (int span = layout->owned_count; span > 1; span -= span / 2) {
        low += layout->first_id[layout->owned[low + span / 2]] <= id ? span / 2 : 0;
    }
    const ks_id *first = &layout->first_id[layout->owned[low]];
    bool inside = first[0] <= id && id < first[1];
    return inside ? layout->first_index[low] + (ks_index)(id - first[0]) : -1;
}
