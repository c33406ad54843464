#include "measure/measure.h"

#include "measure/body.h"

/* What is added up along a course or a wale. */
typedef struct line_sums {
    ks_sum stitches, size, size_across;
    ks_sum curl; /* of the wales that cross a course */
    ks_sum held; /* empty places that its loops span */
} line_sums;

/* What is maximised along it: a start is kept negated. */
typedef struct line_reach {
    double start, end, first_stitch, last_stitch, first_zone, last_zone;
} line_reach;

typedef struct survey {
    ks_cell_range range;
    int surfaces;
    line_sums *sums; /* for each surface: the range's courses, then its wales */
    line_reach *reach;
    ks_box bounds;
    ks_gauge_tally *tallies; /* NULL when only sizes are wanted */
    ks_pool pool;
} survey;

static void count_in_line(survey *found, int line, int place, const ks_surface_cell *cell, int kind,
                          ks_direction direction) {
    bool course = direction == KS_ALONG_COURSE;
    const ks_extent *span = &cell->along[direction];
    line_sums *sums = &found->sums[line];
    ks_sum_add(&sums->stitches, 1);
    ks_sum_add(&sums->size, span->size);
    ks_sum_add(&sums->size_across, cell->along[course ? KS_ALONG_WALE : KS_ALONG_COURSE].size);

    double start = course ? span->start.x : span->start.y;
    double end = course ? span->end.x : span->end.y;
    line_reach *reach = &found->reach[line];
    reach->start = ks_max(reach->start, -ks_min(start, end));
    reach->end = ks_max(reach->end, ks_max(start, end));
    reach->first_stitch = ks_max(reach->first_stitch, -place);
    reach->last_stitch = ks_max(reach->last_stitch, place);
    reach->first_zone = ks_max(reach->first_zone, -kind);
    reach->last_zone = ks_max(reach->last_zone, kind);
}

/* A machine's zones also tell moves and carriers apart, which make no band of the fabric. */
static int kind_of(const ks_result *result, int zone) {
    const ks_result_zone *zones = result->zones;
    int first = result->machine_knitted ? 0 : zone;
    while (zones[first].type != zones[zone].type || zones[first].length < zones[zone].length ||
           zones[first].length > zones[zone].length) {
        first++;
    }
    return first;
}

static void survey_band(void *context, const ks_surface *band) {
    survey *found = context;
    ks_cell_range range = found->range;
    const int first = band->number * (range.rows + range.columns);
    for (int course = band->first_course; course < band->end_course; course++) {
        int row = course - range.row;
        for (int column = 0; row >= 0 && row < range.rows && column < range.columns; column++) {
            int wale = range.column + column;
            const ks_surface_cell *cell = ks_surface_at(band, wale, course);
            if (cell == NULL) {
                continue;
            }
            const int kind = kind_of(band->result, cell->zones[0]);
            count_in_line(found, first + row, wale, cell, kind, KS_ALONG_COURSE);
            count_in_line(found, first + range.rows + column, course, cell, kind, KS_ALONG_WALE);
            ks_sum_add(&found->sums[first + row].curl, ks_curl_of(band, cell, KS_ALONG_WALE));
            if (cell->below > 1 && cell->below <= row) {
                ks_sum_add(&found->sums[first + range.rows + column].held, cell->below - 1);
            }
            ks_vec3 corners[4];
            ks_surface_corners(band, wale, course, corners);
            for (int i = 0; i < 4; i++) {
                found->bounds = ks_box_include(found->bounds, corners[i]);
            }
            if (found->tallies != NULL) {
                ks_gauge_count(found->tallies, band, wale, course);
            }
        }
    }
}

static bool take_survey(survey *found, ks_team *team, const ks_result *result, ks_error *error) {
    found->surfaces = result->surface_count;
    int lines = found->surfaces * (found->range.rows + found->range.columns);
    found->sums = KS_NEW(&found->pool, line_sums, lines);
    found->reach = KS_NEW(&found->pool, line_reach, lines);
    found->bounds = ks_box_empty();
    bool ok = ks_pool_check(&found->pool, error);
    for (int line = 0; ok && line < lines; line++) {
        found->reach[line] =
            (line_reach){-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
    }
    ok = ok && ks_surface_visit(team, result, survey_band, found, error);
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ks_team_reduce(team, (ks_sum *)found->sums, lines * (int)(sizeof(line_sums) / sizeof(ks_sum)),
                   (double *)found->reach, lines * (int)(sizeof(line_reach) / sizeof(double)));
    ks_box box = found->bounds;
    double reach[4] = {-box.low.x, -box.low.y, box.high.x, box.high.y};
    ks_team_reduce(team, NULL, 0, reach, 4);
    found->bounds = (ks_box){{-reach[0], -reach[1], 0}, {reach[2], reach[3], 0}};
    return true;
}

typedef struct line_size {
    double stitches, size, projected;
    int line; /* among those of all surfaces */
} line_size;

static line_size size_in_surface(const survey *found, int line) {
    double stitches = ks_sum_value(&found->sums[line].stitches);
    if (stitches == 0) {
        return (line_size){.line = line};
    }
    const line_reach *reach = &found->reach[line];
    line_size size = {stitches, ks_sum_value(&found->sums[line].size), reach->start + reach->end,
                      line};
    /* Smoothing must not leave an unbroken line shorter than its own shadow. */
    if (stitches + ks_sum_value(&found->sums[line].held) ==
        reach->first_stitch + reach->last_stitch + 1) {
        size.size = ks_max(size.size, size.projected);
    }
    return size;
}

/* In the surface where it is greatest. */
static line_size size_of_line(const survey *found, int line) {
    line_size greatest = size_in_surface(found, line);
    for (int surface = 1; surface < found->surfaces; surface++) {
        line_size size =
            size_in_surface(found, line + surface * (found->range.rows + found->range.columns));
        greatest = size.size > greatest.size || greatest.stitches == 0 ? size : greatest;
    }
    return greatest;
}

typedef struct line_statistics {
    double stitches, greatest, mean, mean_projected;
} line_statistics;

static line_statistics statistics_of(const survey *found, ks_direction direction) {
    int first = direction == KS_ALONG_COURSE ? 0 : found->range.rows;
    int count = direction == KS_ALONG_COURSE ? found->range.rows : found->range.columns;
    line_statistics all = {0, 0, 0, 0};
    int knitted = 0;
    for (int line = first; line < first + count; line++) {
        line_size size = size_of_line(found, line);
        all.stitches += size.stitches;
        all.greatest = ks_max(all.greatest, size.size);
        all.mean += size.size;
        all.mean_projected += size.projected;
        knitted += size.stitches > 0;
    }
    if (knitted > 0) {
        all.mean /= knitted;
        all.mean_projected /= knitted;
    }
    return all;
}

static void list_courses(const survey *found, ks_course_size *courses) {
    double below = 0;
    for (int course = 0; course < found->range.rows; course++) {
        line_size size = size_of_line(found, course);
        double height =
            ks_sum_value(&found->sums[size.line].size_across) / ks_max(size.stitches, 1);
        courses[course] = (ks_course_size){below + height / 2, size.size, size.projected};
        below += height;
    }
}

static double body_width_of(const survey *found, bool may_have_tags, ks_body_course *room) {
    int count = 0;
    for (int course = 0; course < found->range.rows; course++) {
        line_size size = size_of_line(found, course);
        const line_reach *reach = &found->reach[size.line];
        if (size.stitches > 0) {
            const double curl = ks_sum_value(&found->sums[size.line].curl) / size.stitches;
            room[count++] = (ks_body_course){
                size.stitches, size.size,
                (int)(reach->last_zone * KS_MAX_ZONES - reach->first_zone), curl > KS_ROLLED_TURN};
        }
    }
    count -= may_have_tags ? ks_tag_courses(room, count, -1) : 0;
    const int first = may_have_tags ? ks_tag_courses(room, count, 1) : 0;
    return ks_body_width(room + first, count - first);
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

bool ks_measure_fabric(ks_team *team, const ks_result *result, ks_measures *measures,
                       ks_course_size *courses, ks_error *error) {
    survey found = {.range = {0, 0, result->grid.columns, result->grid.rows}};
    found.tallies = KS_NEW(&found.pool, ks_gauge_tally, result->zone_count);
    ks_body_course *room = KS_NEW(&found.pool, ks_body_course, result->grid.rows);
    ks_yarn_use use;
    bool ok =
        take_survey(&found, team, result, error) && ks_find_yarn_use(team, result, &use, error);
    if (ok) {
        line_statistics widths = statistics_of(&found, KS_ALONG_COURSE);
        ks_vec3 extent = ks_sub(found.bounds.high, found.bounds.low);
        *measures = (ks_measures){
            .size = {widths.greatest, statistics_of(&found, KS_ALONG_WALE).greatest, extent.x,
                     extent.y},
            .body_width = body_width_of(&found, result->machine_knitted, room),
            .bounds = found.bounds,
        };
        ks_gauge_conclude(team, found.tallies, result->zone_count, measures->zones);
        note_yarn_use(&use, measures);
        /* A tex is a microgram a millimetre, and that over a square millimetre is 1 g/m^2. */
        measures->grams_per_square_metre =
            result->tex * ks_yarn_per_area(measures->zones, result->zone_count);
        if (courses != NULL) {
            list_courses(&found, courses);
        }
    }
    ks_pool_release(&found.pool);
    return ok;
}

bool ks_measure_range(ks_team *team, const ks_result *result, ks_cell_range range,
                      ks_dimensions *size, ks_error *error) {
    survey found = {.range = range};
    bool ok = take_survey(&found, team, result, error);
    if (ok) {
        line_statistics widths = statistics_of(&found, KS_ALONG_COURSE);
        line_statistics lengths = statistics_of(&found, KS_ALONG_WALE);
        *size = (ks_dimensions){widths.mean, lengths.mean, widths.mean_projected,
                                lengths.mean_projected};
        if (widths.stitches == 0) {
            ok = ks_fail(error, KS_BAD_INPUT,
                         "wales %d:%d of courses %d:%d hold no stitch. Choose a knitted region",
                         range.column + 1, range.column + range.columns, range.row + 1,
                         range.row + range.rows);
        }
    }
    ks_pool_release(&found.pool);
    return ok;
}
