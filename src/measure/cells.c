#include "measure/cells.h"

#include <string.h>

/* In stitch lengths. A loop spans at most half its length. Two wales take about as much, so along
 * a panel's course the limit is less, and the slit between two pieces stays open. */
static const double LONGEST_STEP = 0.5, WIDEST_STEP = 0.4;

/* How far past a band's own courses a needle that holds its loop is looked for. */
enum { LONGEST_HOLD = 512 };

const ks_surface_cell *ks_surface_at(const ks_surface *band, int wale, int course) {
    const ks_grid *grid = &band->result->grid;
    if (wale < 0 || wale >= grid->columns) {
        if (!grid->wraps) {
            return NULL;
        }
        wale = (wale % grid->columns + grid->columns) % grid->columns;
    }
    if (course < band->first_held || course >= band->end_held) {
        return NULL;
    }
    const ks_surface_cell *cell = ks_cell_of(band, wale, course);
    return cell->present ? cell : NULL;
}

bool ks_cells_adjoin(const ks_result *result, const ks_surface_cell *a, const ks_surface_cell *b,
                     ks_direction direction) {
    const double length =
        ks_max(result->zones[a->zones[0]].length, result->zones[b->zones[0]].length);
    const bool in_panel = direction == KS_ALONG_COURSE && !result->grid.wraps;
    return result->machine_knitted &&
           ks_distance(a->centre, b->centre) < (in_panel ? WIDEST_STEP : LONGEST_STEP) * length;
}

/* A cell lies at the mean of its loops, which come first, or else of its floats. */
static void add_record(const ks_result *result, const ks_result_part *part, size_t number,
                       ks_surface_cell *cell) {
    const ks_stitch_record *stitch = &part->stitches[number];
    const bool is_float = ks_is_float(result, stitch);
    const double weight = result->tex > 0 ? ks_yarn_in(result, stitch->zone)->tex / result->tex : 1;
    cell->present = true;
    cell->live = cell->live || part->live[number] != 0;
    cell->weighed_yarn += weight * stitch->yarn_length;
    const int count = is_float ? ++cell->floats : ++cell->loops;
    if (is_float && cell->loops > 0) {
        return;
    }
    if (count <= KS_CELL_ZONES) {
        cell->zones[count - 1] = (uint8_t)stitch->zone;
    }
    const ks_vec3 centre = {stitch->centre.x, stitch->centre.y,
                            ks_is_planar(result) ? 0 : stitch->centre.z};
    cell->centre = count == 1 ? centre : ks_lerp(cell->centre, centre, 1.0 / count);
}

/* Where a record beyond the held courses goes; or NULL, if its wale has a nearer one. */
static ks_surface_cell *outlier_for(ks_surface *band, const ks_stitch_record *stitch) {
    const bool is_lower = stitch->course < band->first_held;
    ks_outlier *outlier = &(is_lower ? band->lower : band->higher)[stitch->wale];
    if (!outlier->cell.present ||
        (is_lower ? stitch->course > outlier->course : stitch->course < outlier->course)) {
        *outlier = (ks_outlier){.course = stitch->course};
    }
    return outlier->course == stitch->course ? &outlier->cell : NULL;
}

static bool load_row(ks_surface *band, int row, ks_result_part *part, ks_error *error) {
    const ks_result *result = band->result;
    const int across = ks_grid_blocks_across(&result->grid);
    if (!ks_result_read_stitches(result, row * across, across, part, error)) {
        return false;
    }
    for (size_t i = 0; i < part->stitch_count; i++) {
        const ks_stitch_record *stitch = &part->stitches[i];
        const bool held = stitch->course >= band->first_held && stitch->course < band->end_held;
        if (stitch->surface == band->number && (held || result->machine_knitted)) {
            ks_surface_cell *cell =
                held ? ks_cell_of(band, stitch->wale, stitch->course) : outlier_for(band, stitch);
            if (cell != NULL) {
                add_record(result, part, i, cell);
            }
        }
    }
    return true;
}

static bool has_cell(const ks_surface *band, int wale, int first, int end) {
    while (first < end && !ks_cell_of(band, wale, first)->present) {
        first++;
    }
    return first < end;
}

/* Whether a wale of the band has no cell yet on one side of it. */
static bool lacks_neighbour(const ks_surface *band, bool lower) {
    for (int wale = 0; wale < band->result->grid.columns; wale++) {
        if (!(lower ? band->lower : band->higher)[wale].cell.present &&
            !has_cell(band, wale, lower ? band->first_held : band->end_course,
                      lower ? band->first_course : band->end_held) &&
            has_cell(band, wale, band->first_course, band->end_course)) {
            return true;
        }
    }
    return false;
}

/* Reads on from the rows of blocks that the held courses take up. */
static bool load_outliers(ks_surface *band, ks_result_part *part, ks_error *error) {
    const ks_grid *grid = &band->result->grid;
    const int side = grid->block_rows;
    const double lowest = ks_max(band->first_course - LONGEST_HOLD, 0);
    const double highest = ks_min(band->end_course + LONGEST_HOLD, grid->rows);
    bool ok = true;
    for (int row = band->first_held / side - 1;
         ok && (row + 1) * side > lowest && lacks_neighbour(band, true); row--) {
        ok = load_row(band, row, part, error);
    }
    for (int row = (band->end_held - 1) / side + 1;
         ok && row * side < highest && lacks_neighbour(band, false); row++) {
        ok = load_row(band, row, part, error);
    }
    return ok;
}

static void join_wale(ks_surface *band, int wale) {
    ks_surface_cell *last = &band->lower[wale].cell;
    int last_course = band->lower[wale].course;
    for (int i = band->first_held; i <= band->end_held; i++) {
        ks_surface_cell *cell =
            i < band->end_held ? ks_cell_of(band, wale, i) : &band->higher[wale].cell;
        const int course = i < band->end_held ? i : band->higher[wale].course;
        if (!cell->present) {
            continue;
        }
        if (last->present && (course == last_course + 1 ||
                              ks_cells_adjoin(band->result, last, cell, KS_ALONG_WALE))) {
            last->above = cell->below = course - last_course;
            cell->foot = last->centre;
        }
        last = cell;
        last_course = course;
    }
}

bool ks_load_cells(ks_surface *band, ks_result_part *part, ks_error *error) {
    const ks_grid *grid = &band->result->grid;
    const size_t wales = (size_t)grid->columns;
    memset(band->cells, 0,
           (size_t)(band->end_held - band->first_held) * wales * sizeof *band->cells);
    memset(band->lower, 0, wales * sizeof *band->lower);
    memset(band->higher, 0, wales * sizeof *band->higher);
    bool ok = true;
    for (int row = band->first_held / grid->block_rows;
         ok && row * grid->block_rows < band->end_held; row++) {
        ok = load_row(band, row, part, error);
    }
    ok = ok && (!band->result->machine_knitted || load_outliers(band, part, error));
    for (int wale = 0; ok && wale < grid->columns; wale++) {
        join_wale(band, wale);
    }
    return ok;
}
