#include "measure/surface.h"

#include "measure/cells.h"

enum { BAND_COURSES = 64, HELD_COURSES = BAND_COURSES + 2 * KS_LINE_REACH };

/* The tightest plain loop, in yarn diameters. It sizes a stitch with no neighbour to go by. */
static const double JAMMED_WIDTH = 4;
static const double JAMMED_HEIGHT = 3.4641016151377544;

/* Taken over two wales each way, which spans the furrows of the common ribs. */
static ks_vec3 course_direction(const ks_surface *band, int wale, int course) {
    int left = wale;
    int right = wale;
    while (left > wale - 2 && ks_surface_at(band, left - 1, course) != NULL) {
        left--;
    }
    while (right < wale + 2 && ks_surface_at(band, right + 1, course) != NULL) {
        right++;
    }
    return ks_unit(ks_sub(ks_surface_at(band, right, course)->centre,
                          ks_surface_at(band, left, course)->centre));
}

/* With a loop that may lean, as one that is left on its needle does not. */
static bool ends_wale(const ks_surface *band, int wale, int course) {
    const ks_surface_cell *cell =
        wale < band->result->grid.columns ? ks_surface_at(band, wale, course) : NULL;
    return cell != NULL && cell->above == 0 && !cell->live &&
           ks_surface_at(band, wale, course - 1) != NULL;
}

/* How far along the course a wale's last loop lies from where the wale was heading. */
static double lean_of(const ks_surface *band, int wale, int course) {
    ks_vec3 below = ks_cell_of(band, wale, course - 1)->centre;
    ks_vec3 lean = ks_sub(ks_cell_of(band, wale, course)->centre, below);
    const ks_surface_cell *lower = ks_surface_at(band, wale, course - 2);
    if (lower != NULL) {
        lean = ks_sub(lean, ks_sub(below, lower->centre));
    }
    return ks_dot(lean, course_direction(band, wale, course - 1));
}

/* The loops of a bind-off lie over, each towards the next. Slide the chain back by their mean lean,
 * which keeps its own width. */
static void straighten_bind_offs(ks_surface *band, int course) {
    for (int first = 0, end = 0; first < band->result->grid.columns; first = end + 1) {
        double lean = 0;
        for (end = first; ends_wale(band, end, course); end++) {
            lean += lean_of(band, end, course);
        }
        for (int wale = first; wale < end; wale++) {
            ks_surface_cell *top = ks_cell_of(band, wale, course);
            top->centre = ks_add_scaled(top->centre, course_direction(band, wale, course - 1),
                                        -lean / (end - first));
        }
    }
}

/* Where a stitch sits depends on its type and on those of the lines on either side. */
static int texture_of(const ks_surface *band, int wale, int course, ks_direction direction) {
    const ks_result_zone *zones = band->result->zones;
    const ks_surface_cell *own = ks_surface_at(band, wale, course);
    int texture = 0;
    for (int side = -1; side <= 1; side++) {
        const ks_surface_cell *cell = direction == KS_ALONG_COURSE
                                          ? ks_surface_at(band, wale, course + side)
                                          : ks_surface_at(band, wale + side, course);
        cell = cell ? cell : own;
        texture = texture * KS_NONE + (int)(cell->loops > 0 ? zones[cell->zones[0]].type : KS_MISS);
    }
    return texture;
}

static ks_line_stitch line_stitch(const ks_surface *band, int wale, int course,
                                  ks_direction direction) {
    const ks_surface_cell *cell = ks_surface_at(band, wale, course);
    if (cell == NULL) {
        return (ks_line_stitch){.present = false};
    }
    return (ks_line_stitch){.present = true,
                            .texture = texture_of(band, wale, course, direction),
                            .centre = cell->centre};
}

/* Room for one course or wale: its stitches, and the place of each. */
typedef struct line_room {
    ks_line_stitch *stitches;
    int *places;
} line_room;

static ks_smoothing smoothing_of(const ks_result *result) {
    return !result->moves_loops   ? KS_BY_TEXTURE
           : ks_is_planar(result) ? KS_EVERYWHERE
                                  : KS_ALSO_AT_KINKS;
}

/* The first wale from `wale` on, going by `step`, that has a cell; or one that has none. */
static int next_filled(const ks_surface *band, int wale, int course, int step) {
    const ks_grid *grid = &band->result->grid;
    for (int i = 0; i < grid->columns && ks_surface_at(band, wale, course) == NULL; i++) {
        wale += step;
    }
    return wale;
}

/* Lists a course's wales, less the empty ones that the fabric has closed over. */
static int list_wales(const ks_surface *band, int course, int *wales) {
    int count = 0;
    bool closed = false;
    for (int wale = 0; wale < band->result->grid.columns; wale++) {
        const bool empty = ks_surface_at(band, wale, course) == NULL;
        if (empty && band->result->machine_knitted &&
            (wale == 0 || ks_surface_at(band, wale - 1, course) != NULL)) {
            const ks_surface_cell *left =
                ks_surface_at(band, next_filled(band, wale, course, -1), course);
            const ks_surface_cell *right =
                ks_surface_at(band, next_filled(band, wale, course, 1), course);
            closed = left != NULL && right != NULL && left != right &&
                     ks_cells_adjoin(band->result, left, right, KS_ALONG_COURSE);
        }
        if (!empty || !closed) {
            wales[count++] = wale;
        }
    }
    return count;
}

/* A course knitted in the round is a turn of a helix: this is how far it climbs. */
static double climb_of(const ks_line_stitch *first) {
    const ks_line_stitch *seam = first - 2;
    if (!seam[0].present || !seam[1].present || !seam[2].present || !seam[3].present) {
        return 0;
    }
    double usual = (seam[1].centre.y - seam[0].centre.y + seam[3].centre.y - seam[2].centre.y) / 2;
    return usual - (seam[2].centre.y - seam[1].centre.y);
}

static void divide_course(ks_surface *band, int course, line_room room) {
    const ks_result *result = band->result;
    const int count = list_wales(band, course, room.places);
    const int overlap = result->grid.wraps ? KS_LINE_REACH : 0;
    ks_line_stitch *line = room.stitches + overlap;
    for (int i = -overlap; count > 0 && i < count + overlap; i++) {
        line[i] =
            line_stitch(band, room.places[(i % count + count) % count], course, KS_ALONG_COURSE);
    }
    const double climb = result->grid.wraps ? climb_of(line) : 0;
    for (int i = -overlap; i < count + overlap; i++) {
        line[i].centre.y += climb * floor((double)i / count);
    }
    ks_line_divide(room.stitches, count + 2 * overlap,
                   (ks_vec3){JAMMED_WIDTH * result->diameter, 0, 0}, smoothing_of(result));
    for (int i = 0; i < count; i++) {
        ks_cell_of(band, room.places[i], course)->along[KS_ALONG_COURSE] = line[i].span;
    }
}

/* What is left of a last loop's lean is no part of the wale's length. */
static ks_vec3 stray_of(const ks_surface *band, int wale, int course) {
    if (!ends_wale(band, wale, course)) {
        return (ks_vec3){0, 0, 0};
    }
    return ks_scale(course_direction(band, wale, course - 1), lean_of(band, wale, course));
}

/* One that a held loop leads to, beyond the band's courses. */
static ks_line_stitch outlying_stitch(const ks_outlier *outlier) {
    return (ks_line_stitch){.present = true, .centre = outlier->cell.centre};
}

/* Lists a wale's stitches, less the empty places that a held loop spans. An outlier's place is -1.
 */
static int list_wale(const ks_surface *band, int wale, line_room room) {
    int count = 0;
    bool held = band->lower[wale].cell.above > 0;
    if (held) {
        room.stitches[count] = outlying_stitch(&band->lower[wale]);
        room.places[count++] = -1;
    }
    for (int course = band->first_held; course < band->end_held; course++) {
        const ks_surface_cell *cell = ks_surface_at(band, wale, course);
        if (cell != NULL || !held) {
            ks_line_stitch *stitch = &room.stitches[count];
            *stitch = line_stitch(band, wale, course, KS_ALONG_WALE);
            stitch->centre = ks_sub(stitch->centre, stray_of(band, wale, course));
            room.places[count++] = course;
            held = cell != NULL && cell->above > 0;
        }
    }
    if (held) {
        room.stitches[count] = outlying_stitch(&band->higher[wale]);
        room.places[count++] = -1;
    }
    return count;
}

static void divide_wale(ks_surface *band, int wale, line_room room) {
    const int count = list_wale(band, wale, room);
    ks_line_divide(room.stitches, count, (ks_vec3){0, JAMMED_HEIGHT * band->result->diameter, 0},
                   smoothing_of(band->result));
    for (int i = 0; i < count; i++) {
        if (room.places[i] >= 0) {
            ks_surface_cell *cell = ks_cell_of(band, wale, room.places[i]);
            ks_vec3 stray = ks_sub(cell->centre, room.stitches[i].centre);
            ks_extent *span = &cell->along[KS_ALONG_WALE];
            *span = room.stitches[i].span;
            span->start = ks_add(span->start, stray);
            span->end = ks_add(span->end, stray);
        }
    }
}

static void divide_into_cells(ks_surface *band, line_room line) {
    for (int course = band->first_held; course < band->end_held; course++) {
        straighten_bind_offs(band, course);
    }
    for (int course = band->first_course - 1; course <= band->end_course; course++) {
        if (course >= band->first_held && course < band->end_held) {
            divide_course(band, course, line);
        }
    }
    for (int wale = 0; wale < band->result->grid.columns; wale++) {
        divide_wale(band, wale, line);
    }
}

static int at_most(int value, int limit) {
    return value < limit ? value : limit;
}

bool ks_surface_visit(const ks_team *team, const ks_result *result, ks_band_visitor *visit,
                      void *context, ks_error *error) {
    const ks_grid *grid = &result->grid;
    int band_count = (grid->rows + BAND_COURSES - 1) / BAND_COURSES * result->surface_count;
    if (team->rank >= band_count) {
        return true;
    }
    ks_result_part part = {0};
    ks_surface band = {.result = result};
    band.cells = KS_NEW(&part.pool, ks_surface_cell,
                        (size_t)at_most(HELD_COURSES, grid->rows) * (size_t)grid->columns);
    band.lower = KS_NEW(&part.pool, ks_outlier, grid->columns);
    band.higher = KS_NEW(&part.pool, ks_outlier, grid->columns);
    const int longest = grid->columns + HELD_COURSES + 2;
    line_room line = {KS_NEW(&part.pool, ks_line_stitch, longest),
                      KS_NEW(&part.pool, int, longest)};
    bool ok = ks_pool_check(&part.pool, error);
    for (int number = team->rank; ok && number < band_count; number += team->size) {
        band.number = number % result->surface_count;
        band.first_course = number / result->surface_count * BAND_COURSES;
        band.end_course = at_most(band.first_course + BAND_COURSES, grid->rows);
        band.first_held = band.first_course - at_most(KS_LINE_REACH, band.first_course);
        band.end_held = at_most(band.end_course + KS_LINE_REACH, grid->rows);
        ok = ks_load_cells(&band, &part, error);
        if (ok) {
            divide_into_cells(&band, line);
            visit(context, &band);
        }
    }
    ks_pool_release(&part.pool);
    return ok;
}
