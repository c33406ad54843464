#include "measure/cells.h"

#include <string.h>

/* In stitch lengths. A loop spans at most half its length. Two wales take about as much, so along
 * a panel's course the limit is less, and the slit between two pieces stays open. */
static const double LONGEST_STEP = 0.5, WIDEST_STEP = 0.4;

/* How many places past a tile's own the fabric is followed over empty ones. */
enum { LONGEST_GAP = 512 };

enum { MOST_READ_AT_ONCE = 1 << 16 }; /* places */

bool ks_cells_adjoin(const ks_result *result, const ks_surface_cell *a, const ks_surface_cell *b,
                     ks_direction direction) {
    const double length =
        ks_max(result->zones[a->zones[0]].length, result->zones[b->zones[0]].length);
    const bool in_panel = direction == KS_ALONG_COURSE && !result->grid.wraps;
    return result->machine_knitted &&
           ks_distance(a->centre, b->centre) < (in_panel ? WIDEST_STEP : LONGEST_STEP) * length;
}

static ks_placed_loop placed_loop(const ks_result *result, const ks_result_part *part,
                                  size_t number) {
    const ks_stitch_record *stitch = &part->stitches[number];
    return (ks_placed_loop){
        stitch->wale,
        stitch->course,
        (uint8_t)stitch->zone,
        (uint8_t)stitch->surface,
        ks_is_float(result, stitch),
        part->live[number] != 0,
        stitch->yarn_length,
        {stitch->centre.x, stitch->centre.y, ks_is_planar(result) ? 0 : stitch->centre.z}};
}

/* A cell lies at the mean of its loops, which come first, or else of its floats. */
static void add_loop(const ks_result *result, const ks_placed_loop *loop, ks_surface_cell *cell) {
    const double weight = result->tex > 0 ? ks_yarn_in(result, loop->zone)->tex / result->tex : 1;
    cell->present = true;
    cell->live = cell->live || loop->live;
    cell->weighed_yarn += weight * loop->yarn_length;
    const int count = loop->is_float ? ++cell->floats : ++cell->loops;
    if (loop->is_float && cell->loops > 0) {
        return;
    }
    if (count <= KS_CELL_ZONES) {
        cell->zones[count - 1] = loop->zone;
    }
    cell->centre = count == 1 ? loop->centre : ks_lerp(cell->centre, loop->centre, 1.0 / count);
}

/* Where a loop beyond the held courses goes; or NULL, if its wale has a nearer one. */
static ks_surface_cell *outlier_for(ks_surface *tile, const ks_placed_loop *loop) {
    const bool is_lower = loop->course < tile->held.row;
    ks_outlier *outlier =
        &(is_lower ? tile->lower : tile->higher)[ks_held_column(tile, loop->wale)];
    if (!outlier->cell.present ||
        (is_lower ? loop->course > outlier->course : loop->course < outlier->course)) {
        *outlier = (ks_outlier){.course = loop->course};
    }
    return outlier->course == loop->course ? &outlier->cell : NULL;
}

static void place_loops(ks_surface *tile, const ks_placed_loop *loops, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const ks_placed_loop *loop = &loops[i];
        if (loop->surface != tile->number || !ks_holds_place(tile, loop->wale, tile->held.row)) {
            continue;
        }
        ks_surface_cell *cell = ks_holds_place(tile, loop->wale, loop->course)
                                    ? ks_cell_of(tile, loop->wale, loop->course)
                                : tile->result->machine_knitted ? outlier_for(tile, loop)
                                                                : NULL;
        if (cell != NULL) {
            add_loop(tile->result, loop, cell);
        }
    }
}

static bool read_blocks(const ks_result *result, int first, int count, ks_cell_room *room,
                        ks_error *error) {
    const bool ok = ks_result_read_places(result, first, count, &room->part, error);
    for (size_t i = 0; ok && i < room->part.stitch_count; i++) {
        const ks_placed_loop loop = placed_loop(result, &room->part, i);
        KS_APPEND(&room->part.pool, room->loops, loop);
    }
    return ok && ks_pool_check(&room->part.pool, error);
}

/* Adds the records of the held wales in those rows of blocks. Whole rows lie end to end in the
 * file, and are read together. */
static bool read_rows(const ks_surface *tile, int row, int end, ks_cell_room *room,
                      ks_error *error) {
    const ks_grid *grid = &tile->result->grid;
    const int across = ks_grid_blocks_across(grid);
    const int first_wale = ks_true_wale(tile, tile->held.column);
    const int last_wale = ks_true_wale(tile, tile->held.column + tile->held.columns - 1);
    const int first = first_wale / grid->block_columns;
    const int count =
        last_wale / grid->block_columns + 1 - first + across * (last_wale < first_wale);
    const int rows_at_once =
        count < across ? 1 : 1 + MOST_READ_AT_ONCE / grid->columns / grid->block_rows;
    bool ok = true;
    for (; ok && row < end; row += rows_at_once) {
        const int past_seam = first + count - across;
        if (count >= across) {
            ok = read_blocks(tile->result, row * across,
                             (int)ks_min(rows_at_once, end - row) * across, room, error);
        } else if (past_seam > 0) {
            ok = read_blocks(tile->result, row * across, past_seam, room, error) &&
                 read_blocks(tile->result, row * across + first, across - first, room, error);
        } else {
            ok = read_blocks(tile->result, row * across + first, count, room, error);
        }
    }
    return ok;
}

static int first_block_row(const ks_surface *tile) {
    return tile->held.row / tile->result->grid.block_rows;
}

static int end_block_row(const ks_surface *tile) {
    return (tile->held.row + tile->held.rows - 1) / tile->result->grid.block_rows + 1;
}

static void hold_around(ks_surface *tile, int left, int right) {
    const ks_grid *grid = &tile->result->grid;
    const ks_cell_range own = tile->own;
    if (!grid->wraps || left + own.columns + right >= grid->columns) {
        left = grid->wraps ? own.column : (int)ks_min(left, own.column);
        const int rest = grid->columns - own.column - own.columns;
        right = grid->wraps ? rest : (int)ks_min(right, rest);
    }
    const int below = (int)ks_min(KS_LINE_REACH, own.row);
    const int above = (int)ks_min(KS_LINE_REACH, grid->rows - own.row - own.rows);
    tile->held = (ks_cell_range){own.column - left, own.row - below, left + own.columns + right,
                                 below + own.rows + above};
}

/* The surfaces of a tile share one reading. */
static bool fill_held(ks_surface *tile, ks_cell_room *room, ks_error *error) {
    const ks_cell_range held = tile->held;
    if (held.row != room->read.row || held.rows != room->read.rows ||
        held.column < room->read.column ||
        held.column + held.columns > room->read.column + room->read.columns) {
        room->loops.count = 0;
        room->read = held;
        if (!read_rows(tile, first_block_row(tile), end_block_row(tile), room, error)) {
            return false;
        }
    }
    ks_pool *pool = &room->part.pool;
    const size_t wales = (size_t)held.columns;
    (void)KS_RESERVE(pool, tile->cells, room->cell_capacity, wales * (size_t)held.rows);
    (void)KS_RESERVE(pool, tile->lower, room->lower_capacity, wales);
    (void)KS_RESERVE(pool, tile->higher, room->higher_capacity, wales);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    memset(tile->cells, 0, wales * (size_t)held.rows * sizeof *tile->cells);
    memset(tile->lower, 0, wales * sizeof *tile->lower);
    memset(tile->higher, 0, wales * sizeof *tile->higher);
    place_loops(tile, room->loops.items, 0, room->loops.count);
    return true;
}

static int cells_in(const ks_surface *tile, ks_cell_range range) {
    int count = 0;
    for (int course = range.row; course < range.row + range.rows; course++) {
        for (int wale = range.column; wale < range.column + range.columns; wale++) {
            count += ks_surface_at(tile, wale, course) != NULL;
        }
    }
    return count;
}

/* Whether a course has too few cells to one side of the tile, and may have more past a gap. */
static bool lacks_wales(const ks_surface *tile, bool left) {
    const ks_grid *grid = &tile->result->grid;
    const ks_cell_range own = tile->own;
    const int first = left ? tile->held.column : own.column + own.columns;
    const int end = left ? own.column : tile->held.column + tile->held.columns;
    if (ks_holds_whole_courses(tile) || end - first >= LONGEST_GAP ||
        (!grid->wraps && (first == 0 || end == grid->columns))) {
        return false;
    }
    for (int course = own.row - 1; course <= own.row + own.rows; course++) {
        if (cells_in(tile, (ks_cell_range){first, course, end - first, 1}) < KS_LINE_REACH &&
            cells_in(tile, (ks_cell_range){own.column - 1, course, own.columns + 2, 1}) > 0) {
            return true;
        }
    }
    return false;
}

/* Whether a wale of the tile has no cell yet on one side of it. */
static bool lacks_neighbour(const ks_surface *tile, bool lower) {
    const ks_cell_range own = tile->own;
    const int first = lower ? tile->held.row : own.row + own.rows;
    const int end = lower ? own.row : tile->held.row + tile->held.rows;
    for (int wale = own.column - 1; wale <= own.column + own.columns; wale++) {
        if (cells_in(tile, (ks_cell_range){wale, first, 1, end - first}) == 0 &&
            cells_in(tile, (ks_cell_range){wale, own.row, 1, own.rows}) > 0 &&
            !(lower ? tile->lower : tile->higher)[ks_held_column(tile, wale)].cell.present) {
            return true;
        }
    }
    return false;
}

static bool load_outlying_row(ks_surface *tile, int row, ks_cell_room *room, ks_error *error) {
    const size_t held = room->loops.count;
    const bool ok = read_rows(tile, row, row + 1, room, error);
    place_loops(tile, room->loops.items, held, room->loops.count);
    room->loops.count = held;
    return ok;
}

/* Reads on from the rows of blocks that the held courses take up. */
static bool load_outliers(ks_surface *tile, ks_cell_room *room, ks_error *error) {
    const ks_grid *grid = &tile->result->grid;
    const int side = grid->block_rows;
    const double lowest = ks_max(tile->own.row - LONGEST_GAP, 0);
    const double highest = ks_min(tile->own.row + tile->own.rows + LONGEST_GAP, grid->rows);
    bool ok = true;
    for (int row = first_block_row(tile) - 1;
         ok && (row + 1) * side > lowest && lacks_neighbour(tile, true); row--) {
        ok = load_outlying_row(tile, row, room, error);
    }
    for (int row = end_block_row(tile); ok && row * side < highest && lacks_neighbour(tile, false);
         row++) {
        ok = load_outlying_row(tile, row, room, error);
    }
    return ok;
}

static void join_wale(ks_surface *tile, int column) {
    const int end = tile->held.row + tile->held.rows;
    ks_surface_cell *last = &tile->lower[column].cell;
    int last_course = tile->lower[column].course;
    for (int i = tile->held.row; i <= end; i++) {
        ks_surface_cell *cell =
            i < end ? ks_cell_of(tile, tile->held.column + column, i) : &tile->higher[column].cell;
        const int course = i < end ? i : tile->higher[column].course;
        if (!cell->present) {
            continue;
        }
        if (last->present && (course == last_course + 1 ||
                              ks_cells_adjoin(tile->result, last, cell, KS_ALONG_WALE))) {
            last->above = cell->below = course - last_course;
            cell->foot = last->centre;
        }
        last = cell;
        last_course = course;
    }
}

bool ks_load_cells(ks_surface *tile, ks_cell_room *room, ks_error *error) {
    const bool has_gaps = tile->result->machine_knitted;
    int margins[2] = {KS_LINE_REACH, KS_LINE_REACH};
    bool ok = true;
    for (bool widened = true; ok && widened;) {
        hold_around(tile, margins[0], margins[1]);
        ok = fill_held(tile, room, error);
        widened = false;
        for (int side = 0; ok && has_gaps && side < 2; side++) {
            if (lacks_wales(tile, side == 0)) {
                margins[side] = (int)ks_min(3 * margins[side], LONGEST_GAP);
                widened = true;
            }
        }
    }
    ok = ok && (!has_gaps || load_outliers(tile, room, error));
    for (int column = 0; ok && column < tile->held.columns; column++) {
        join_wale(tile, column);
    }
    tile->loops = room->loops.items;
    tile->loop_count = room->loops.count;
    return ok;
}
