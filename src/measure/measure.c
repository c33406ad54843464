#include "measure/measure.h"

#include "measure/body.h"
#include "measure/line_sizes.h"
#include "measure/outline.h"
#include "parallel/deal.h"

typedef struct survey {
    ks_line_tally lines;
    ks_box bounds;
    ks_gauge_tally *gauges;
    ks_yarn_tally yarn;
    ks_shadow *shadow; /* or NULL */
} survey;

static void survey_lines(void *context, const ks_surface *tile) {
    ks_tally_lines(context, tile);
}

static void survey_tile(void *context, const ks_surface *tile) {
    survey *found = context;
    const ks_cell_range own = tile->own;
    ks_tally_lines(&found->lines, tile);
    ks_tally_yarn(&found->yarn, tile);
    for (int course = own.row; course < own.row + own.rows; course++) {
        for (int wale = own.column; wale < own.column + own.columns; wale++) {
            const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
            if (cell == NULL) {
                continue;
            }
            ks_vec3 corners[4];
            ks_surface_corners(tile, wale, course, corners);
            for (int i = 0; i < 4; i++) {
                found->bounds = ks_box_include(found->bounds, corners[i]);
            }
            ks_gauge_count(found->gauges, tile, wale, course);
            if (found->shadow != NULL) {
                ks_shadow_add(found->shadow, cell, corners);
            }
        }
    }
}

/* Of all ranks' lines, by ks_direction. */
typedef struct line_statistics {
    double lines[2], greatest[2], mean[2], mean_projected[2];
} line_statistics;

static line_statistics statistics_of(const ks_line_tally *tally, const ks_line_size *sizes,
                                     size_t count) {
    enum { LINES, SIZE, PROJECTED, SUMS };
    ks_sum sums[2 * SUMS] = {0};
    line_statistics all = {0};
    for (const ks_line_size *size = sizes; size < sizes + count; size++) {
        const int way = size->line < tally->range.rows ? KS_ALONG_COURSE : KS_ALONG_WALE;
        ks_sum_add(&sums[way * SUMS + LINES], 1);
        ks_sum_add(&sums[way * SUMS + SIZE], size->size);
        ks_sum_add(&sums[way * SUMS + PROJECTED], size->projected);
        all.greatest[way] = ks_max(all.greatest[way], size->size);
    }
    ks_team_reduce(tally->team, sums, 2 * SUMS, all.greatest, 2);
    for (int way = 0; way < 2; way++) {
        all.lines[way] = ks_sum_value(&sums[way * SUMS + LINES]);
        all.mean[way] = ks_sum_value(&sums[way * SUMS + SIZE]) / ks_max(all.lines[way], 1);
        all.mean_projected[way] =
            ks_sum_value(&sums[way * SUMS + PROJECTED]) / ks_max(all.lines[way], 1);
    }
    return all;
}

static void list_courses(const ks_line_size *const *sizes, int count, ks_course_size *courses) {
    double below = 0;
    for (int course = 0; course < count; course++) {
        const ks_line_size size = sizes[course] != NULL ? *sizes[course] : (ks_line_size){0};
        courses[course] =
            (ks_course_size){below + size.across / 2, size.size, size.projected, size.size};
        below += size.across;
    }
}

static double body_width_of(const ks_line_size *const *sizes, int courses, bool may_have_tags,
                            ks_body_course *room, ks_course_size *listed) {
    int count = 0;
    for (int course = 0; course < courses; course++) {
        const ks_line_size *size = sizes[course];
        if (size != NULL) {
            room[count++] = (ks_body_course){size->stitches, size->size, size->make_up,
                                             size->curl > KS_ROLLED_TURN, size->size};
        }
    }
    count -= may_have_tags ? ks_tag_courses(room, count, -1) : 0;
    const int first = may_have_tags ? ks_tag_courses(room, count, 1) : 0;
    const double width = ks_body_width(room + first, count - first);
    for (int course = 0; listed != NULL && course < courses; course++) {
        listed[course].body_width = sizes[course] != NULL ? room++->clear_width : 0;
    }
    return width;
}

/* Heights and flares are found from an end inwards, so rank 0 takes the courses in turn. */
static bool follow_courses(ks_line_tally *tally, const ks_result *result, ks_line_size *sizes,
                           size_t count, double *body_width, ks_course_size *courses,
                           ks_error *error) {
    const int rows = tally->team->rank == 0 ? result->grid.rows : 0;
    while (count > 0 && sizes[count - 1].line >= result->grid.rows) {
        count--;
    }
    const ks_line_size **in_order = KS_NEW(&tally->pool, const ks_line_size *, rows);
    ks_body_course *room = KS_NEW(&tally->pool, ks_body_course, rows);
    sizes = ks_deal(tally->team, sizes, count, sizeof *sizes, &tally->pool, &count, error);
    if (sizes == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        in_order[sizes[i].line] = &sizes[i];
    }
    if (courses != NULL) {
        list_courses(in_order, rows, courses);
    }
    *body_width = body_width_of(in_order, rows, result->machine_knitted, room, courses);
    ks_team_broadcast(tally->team, body_width, sizeof *body_width);
    return true;
}

static void note_yarn_use(const ks_yarn_use *use, ks_measures *measures) {
    measures->yarn_length = use->all.length;
    measures->grams = use->all.grams;
    for (int yarn = 0; yarn < KS_MAX_YARNS; yarn++) {
        measures->yarns[yarn] = use->yarns[yarn];
    }
    for (int zone = 0; zone < KS_MAX_ZONES; zone++) {
        measures->zones[zone].stitches = use->stitches[zone];
        measures->stitches += use->stitches[zone];
    }
}

static bool conclude(survey *found, const ks_result *result, ks_measures *measures,
                     ks_course_size *courses, ks_error *error) {
    ks_team *team = found->lines.team;
    size_t count = 0;
    ks_line_size *sizes = ks_complete_lines(&found->lines, &count, error);
    if (sizes == NULL) {
        return false;
    }
    const line_statistics all = statistics_of(&found->lines, sizes, count);
    const ks_box box = found->bounds;
    double reach[4] = {-box.low.x, -box.low.y, box.high.x, box.high.y};
    ks_team_reduce(team, NULL, 0, reach, 4);
    *measures = (ks_measures){
        .size = {all.greatest[KS_ALONG_COURSE], all.greatest[KS_ALONG_WALE], reach[2] + reach[0],
                 reach[3] + reach[1]},
        .bounds = {{-reach[0], -reach[1], 0}, {reach[2], reach[3], 0}},
    };
    ks_gauge_conclude(team, found->gauges, result->zone_count, measures->zones);
    const ks_yarn_use use = ks_yarn_use_of(team, result, &found->yarn);
    note_yarn_use(&use, measures);
    /* A tex is a microgram a millimetre, and that over a square millimetre is 1 g/m^2. */
    measures->grams_per_square_metre =
        result->tex * ks_yarn_per_area(measures->zones, result->zone_count);
    return follow_courses(&found->lines, result, sizes, count, &measures->body_width, courses,
                          error);
}

bool ks_measure_tiles(ks_team *team, const ks_result *result, ks_tiling tiling,
                      ks_measures *measures, ks_course_size *courses, ks_outline *outline,
                      ks_error *error) {
    const ks_cell_range all = {0, 0, result->grid.columns, result->grid.rows};
    ks_shadow shadow = {0};
    survey found = {.lines = {.team = team, .range = all},
                    .bounds = ks_box_empty(),
                    .shadow = outline != NULL && ks_shadow_fits(team, result) ? &shadow : NULL};
    found.gauges = KS_NEW(&found.lines.pool, ks_gauge_tally, result->zone_count);
    bool ok = ks_team_agree(team, ks_pool_check(&found.lines.pool, error), error) &&
              ks_surface_visit(team, result, &tiling, all, survey_tile, &found, error) &&
              conclude(&found, result, measures, courses, error);
    ks_pool_release(&found.lines.pool);
    ok = ok && (outline == NULL || ks_trace_outline(team, result, &tiling, found.shadow,
                                                    measures->bounds, outline, error));
    ks_pool_release(&shadow.pool);
    return ok;
}

static ks_tiling usual_tiling(const ks_result *result) {
    return ks_tiling_of(result->grid.columns, result->grid.rows);
}

bool ks_measure_and_outline(ks_team *team, const ks_result *result, ks_measures *measures,
                            ks_course_size *courses, ks_outline *outline, ks_error *error) {
    *outline = (ks_outline){0};
    return ks_measure_tiles(team, result, usual_tiling(result), measures, courses, outline, error);
}

bool ks_measure_fabric(ks_team *team, const ks_result *result, ks_measures *measures,
                       ks_course_size *courses, ks_error *error) {
    bool ok = ks_measure_tiles(team, result, usual_tiling(result), measures, courses, NULL, error);
    if (ok && courses != NULL) {
        ks_team_broadcast(team, courses, (size_t)result->grid.rows * sizeof *courses);
    }
    return ok;
}

bool ks_measure_range(ks_team *team, const ks_result *result, ks_cell_range range,
                      ks_dimensions *size, ks_error *error) {
    const ks_tiling tiling = usual_tiling(result);
    ks_line_tally lines = {.team = team, .range = range};
    size_t count = 0;
    const ks_line_size *sizes =
        ks_surface_visit(team, result, &tiling, range, survey_lines, &lines, error)
            ? ks_complete_lines(&lines, &count, error)
            : NULL;
    bool ok = sizes != NULL;
    if (ok) {
        const line_statistics all = statistics_of(&lines, sizes, count);
        *size =
            (ks_dimensions){all.mean[KS_ALONG_COURSE], all.mean[KS_ALONG_WALE],
                            all.mean_projected[KS_ALONG_COURSE], all.mean_projected[KS_ALONG_WALE]};
        if (all.lines[KS_ALONG_COURSE] == 0) {
            ok = ks_fail(error, KS_BAD_INPUT,
                         "wales %d:%d of courses %d:%d hold no stitch. Choose a knitted region",
                         range.column + 1, range.column + range.columns, range.row + 1,
                         range.row + range.rows);
        }
    }
    ks_pool_release(&lines.pool);
    return ok;
}
