#include "measure/surface.h"

#include "measure/bind_off.h"

/* The tightest plain loop, in yarn diameters. It sizes a stitch with no neighbour to go by. */
static const double JAMMED_WIDTH = 4;
static const double JAMMED_HEIGHT = 3.4641016151377544;

/* Where a stitch sits depends on its type and on those of the lines on either side. */
static int texture_of(const ks_surface *tile, int wale, int course, ks_direction direction) {
    const ks_result_zone *zones = tile->result->zones;
    const ks_surface_cell *own = ks_surface_at(tile, wale, course);
    int texture = 0;
    for (int side = -1; side <= 1; side++) {
        const ks_surface_cell *cell = direction == KS_ALONG_COURSE
                                          ? ks_surface_at(tile, wale, course + side)
                                          : ks_surface_at(tile, wale + side, course);
        cell = cell ? cell : own;
        texture = texture * KS_NONE + (int)(cell->loops > 0 ? zones[cell->zones[0]].type : KS_MISS);
    }
    return texture;
}

static ks_line_stitch line_stitch(const ks_surface *tile, int wale, int course,
                                  ks_direction direction) {
    const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
    if (cell == NULL) {
        return (ks_line_stitch){.present = false};
    }
    return (ks_line_stitch){.present = true,
                            .texture = texture_of(tile, wale, course, direction),
                            .centre = cell->centre};
}

/* Room for one course or wale: its stitches, and the place of each. */
typedef struct line_room {
    ks_line_stitch *stitches;
    int *places;
    size_t stitch_capacity, place_capacity;
} line_room;

static ks_smoothing smoothing_of(const ks_result *result) {
    return !result->moves_loops   ? KS_BY_TEXTURE
           : ks_is_planar(result) ? KS_EVERYWHERE
                                  : KS_ALSO_AT_KINKS;
}

/* The first wale from `wale` on, going by `step`, that has a cell; or one that has none. */
static int next_filled(const ks_surface *tile, int wale, int course, int step) {
    for (int i = 0; i < tile->held.columns && ks_surface_at(tile, wale, course) == NULL; i++) {
        wale += step;
    }
    return wale;
}

/* Lists a course's wales, less the empty ones that the fabric has closed over. */
static int list_wales(const ks_surface *tile, int course, int *wales) {
    int count = 0;
    bool closed = false;
    for (int wale = tile->held.column; wale < tile->held.column + tile->held.columns; wale++) {
        const bool empty = ks_surface_at(tile, wale, course) == NULL;
        if (empty && tile->result->machine_knitted &&
            (wale == tile->held.column || ks_surface_at(tile, wale - 1, course) != NULL)) {
            const ks_surface_cell *left =
                ks_surface_at(tile, next_filled(tile, wale, course, -1), course);
            const ks_surface_cell *right =
                ks_surface_at(tile, next_filled(tile, wale, course, 1), course);
            closed = left != NULL && right != NULL && left != right &&
                     ks_cells_adjoin(tile->result, left, right, KS_ALONG_COURSE);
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

/* Carries a tube's course on over the seam at the height that it has reached. */
static void unwind_helix(line_room room, int count, int wales) {
    const int seam_wale = room.places[0] < 0 ? 0 : wales;
    int seam = 0;
    while (seam < count && room.places[seam] < seam_wale) {
        seam++;
    }
    const double climb = seam >= 2 && seam + 2 <= count ? climb_of(room.stitches + seam) : 0;
    for (int i = 0; i < count; i++) {
        room.stitches[i].centre.y += climb * floor((double)room.places[i] / wales);
    }
}

static void divide_course(ks_surface *tile, int course, line_room room) {
    const ks_result *result = tile->result;
    const int wales = result->grid.columns;
    const int overlap = result->grid.wraps && ks_holds_whole_courses(tile) ? KS_LINE_REACH : 0;
    int *places = room.places + overlap;
    const int count = list_wales(tile, course, places);
    if (count == 0) {
        return;
    }
    for (int i = 0; i < overlap; i++) {
        places[-1 - i] = places[count - 1 - i] - wales;
        places[count + i] = places[i] + wales;
    }
    for (int i = 0; i < count + 2 * overlap; i++) {
        room.stitches[i] = line_stitch(tile, room.places[i], course, KS_ALONG_COURSE);
    }
    if (result->grid.wraps) {
        unwind_helix(room, count + 2 * overlap, wales);
    }
    ks_line_divide(room.stitches, count + 2 * overlap,
                   (ks_vec3){JAMMED_WIDTH * result->diameter, 0, 0}, smoothing_of(result));
    for (int i = 0; i < count; i++) {
        ks_cell_of(tile, places[i], course)->along[KS_ALONG_COURSE] =
            room.stitches[overlap + i].span;
    }
}

/* One that a held loop leads to, beyond the tile's courses. */
static ks_line_stitch outlying_stitch(const ks_outlier *outlier) {
    return (ks_line_stitch){.present = true, .centre = outlier->cell.centre};
}

/* Lists a wale's stitches, less the empty places that a held loop spans. An outlier's place is -1.
 */
static int list_wale(const ks_surface *tile, int wale, line_room room) {
    const int column = ks_held_column(tile, wale);
    int count = 0;
    bool held = tile->lower[column].cell.above > 0;
    if (held) {
        room.stitches[count] = outlying_stitch(&tile->lower[column]);
        room.places[count++] = -1;
    }
    for (int course = tile->held.row; course < tile->held.row + tile->held.rows; course++) {
        const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
        if (cell != NULL || !held) {
            ks_line_stitch *stitch = &room.stitches[count];
            *stitch = line_stitch(tile, wale, course, KS_ALONG_WALE);
            stitch->centre = ks_sub(stitch->centre, ks_stray_of(tile, wale, course));
            room.places[count++] = course;
            held = cell != NULL && cell->above > 0;
        }
    }
    if (held) {
        room.stitches[count] = outlying_stitch(&tile->higher[column]);
        room.places[count++] = -1;
    }
    return count;
}

static void divide_wale(ks_surface *tile, int wale, line_room room) {
    const int count = list_wale(tile, wale, room);
    ks_line_divide(room.stitches, count, (ks_vec3){0, JAMMED_HEIGHT * tile->result->diameter, 0},
                   smoothing_of(tile->result));
    for (int i = 0; i < count; i++) {
        if (room.places[i] >= 0) {
            ks_surface_cell *cell = ks_cell_of(tile, wale, room.places[i]);
            ks_vec3 stray = ks_sub(cell->centre, room.stitches[i].centre);
            ks_extent *span = &cell->along[KS_ALONG_WALE];
            *span = room.stitches[i].span;
            span->start = ks_add(span->start, stray);
            span->end = ks_add(span->end, stray);
        }
    }
}

/* The tile's own lines, and one more all round for its corners. */
static void divide_into_cells(ks_surface *tile, line_room line) {
    const ks_cell_range own = tile->own;
    for (int course = own.row - 1; course <= own.row + own.rows; course++) {
        if (ks_holds_place(tile, own.column, course)) {
            divide_course(tile, course, line);
        }
    }
    for (int wale = own.column - 1; wale <= own.column + own.columns; wale++) {
        if (wale >= 0 && wale < tile->result->grid.columns) {
            divide_wale(tile, wale, line);
        }
    }
}

typedef struct waiting_tile {
    ks_cell_range own;
    int surface;
} waiting_tile;

typedef struct traversal {
    ks_surface tile;
    ks_cell_room room;
    line_room line;
    ks_chains chains;
    KS_LIST(waiting_tile) waiting; /* for the chains to be joined */
    ks_cell_range range;
    ks_tile_visitor *visit;
    void *context;
} traversal;

static bool visit_tile(traversal *t, waiting_tile next, ks_error *error) {
    ks_pool *pool = &t->room.part.pool;
    t->tile.own = next.own;
    t->tile.number = next.surface;
    if (!ks_load_cells(&t->tile, &t->room, error)) {
        return false;
    }
    const bool complete = ks_straighten_bind_offs(&t->tile, &t->chains);
    if (!ks_ranges_meet(next.own, t->range)) {
        return true;
    }
    if (!complete) {
        KS_APPEND(pool, t->waiting, next);
        return ks_pool_check(pool, error);
    }
    const size_t longest = (size_t)(t->tile.held.columns + t->tile.held.rows) + 2 * KS_LINE_REACH;
    (void)KS_RESERVE(pool, t->line.stitches, t->line.stitch_capacity, longest);
    (void)KS_RESERVE(pool, t->line.places, t->line.place_capacity, longest);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    divide_into_cells(&t->tile, t->line);
    t->visit(t->context, &t->tile);
    return true;
}

bool ks_surface_visit(ks_team *team, const ks_result *result, const ks_tiling *tiling,
                      ks_cell_range range, ks_tile_visitor *visit, void *context, ks_error *error) {
    traversal t = {.tile.result = result, .range = range, .visit = visit, .context = context};
    /* A bind-off in or near the range may begin in any wale. */
    const ks_cell_range courses = {0, range.row - KS_LINE_REACH, result->grid.columns,
                                   range.rows + 2 * KS_LINE_REACH};
    waiting_tile next;
    bool ok = true;
    for (int turn = 0; ok && ks_tile_for(tiling, team, turn, &next.own); turn++) {
        const int surfaces = ks_ranges_meet(next.own, courses) ? result->surface_count : 0;
        for (next.surface = 0; ok && next.surface < surfaces; next.surface++) {
            ok = visit_tile(&t, next, error);
        }
    }
    ok = ks_team_agree(team, ok, error) && ks_join_chains(team, &t.chains, error);
    /* Backwards, since the last tile's records are still at hand. */
    while (ok && t.waiting.count > 0) {
        ok = visit_tile(&t, t.waiting.items[--t.waiting.count], error);
    }
    ks_pool_release(&t.room.part.pool);
    ks_pool_release(&t.chains.pool);
    return ks_team_agree(team, ok, error);
}
