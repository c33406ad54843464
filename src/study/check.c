#include "study/check.h"

#include "graph/numbering.h"
#include "start/scene_setup.h"
#include "study/forecast.h"

/* In core diameters. A shorter loop cannot close round two legs without crushing them. */
static const double SHORTEST_LOOP = 13;
static const double WIDEST_SPHERE_SPACING = 0.45;

/* In diameters. The first is for a compressible yarn, which no needle could draw much tighter. */
static const double SHORTEST_SOFT_LOOP = 6, LONGEST_LOOP = 100;

double ks_shortest_stitch(const ks_yarn_settings *yarn) {
    return ks_max(SHORTEST_LOOP * yarn->core_diameter,
                  yarn->fill > 0 ? SHORTEST_SOFT_LOOP * yarn->diameter : 0);
}

double ks_longest_stitch(const ks_yarn_settings *yarn) {
    return LONGEST_LOOP * yarn->diameter;
}

static bool check_zone_fits(const ks_settings *settings, const ks_zone *zone, ks_error *error) {
    const ks_yarn_settings *yarn = ks_yarn_numbered(settings, zone->yarn);
    const ks_yarn_path path = ks_yarn_path_of(settings, zone->yarn);
    const char *which = zone->yarn == 0 ? "the yarn" : path.text;
    bool by_core = yarn->core_diameter < yarn->diameter &&
                   ks_shortest_stitch(yarn) <= SHORTEST_LOOP * yarn->core_diameter;
    const char *key = by_core ? "core_diameter" : "diameter";
    double thickness = by_core ? yarn->core_diameter : yarn->diameter;
    /* A tuck goes round no neck of its own, so it can be shorter. */
    double shortest = ks_shortest_stitch(yarn) / (zone->type == KS_TUCK ? 2 : 1);
    if (zone->length < shortest) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is too thick for zone \"%s\": its stitch length of %g mm is %.1f "
                       "times the yarn's %s of %g mm, and it needs at least %.1f. Lengthen the "
                       "stitch to %.3g mm or more, or make %s.%s at most %.3g mm",
                       which, zone->name, zone->length, zone->length / thickness, key, thickness,
                       shortest / thickness, shortest * 1.005, path.text, key,
                       0.995 * thickness * zone->length / shortest);
    }
    return zone->length <= ks_longest_stitch(yarn) ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s is too thin for zone \"%s\": its stitch length of %g mm is %.0f "
                   "times the yarn's diameter of %g mm, and the model takes at most %g. Check "
                   "the units of both",
                   which, zone->name, zone->length, zone->length / yarn->diameter, yarn->diameter,
                   LONGEST_LOOP);
}

bool ks_check_yarn_fits(const ks_settings *settings, const ks_chart *chart, ks_error *error) {
    bool ok = true;
    for (const ks_zone *zone = chart->zones; zone < chart->zones + chart->zone_count; zone++) {
        ok = ok && (zone->type == KS_NONE || zone->type == KS_MISS ||
                    check_zone_fits(settings, zone, error));
    }
    return ok;
}

bool ks_check_resolution(const ks_settings *settings, const ks_chart *chart, ks_error *error) {
    const ks_model_settings *model = &settings->model;
    double loop = 0; /* of the loosest zone */
    double core = 1;
    for (const ks_zone *zone = chart->zones; zone < chart->zones + chart->zone_count; zone++) {
        double own = ks_hard_diameter(ks_yarn_numbered(settings, zone->yarn), zone->length);
        if (ks_forms_loop(zone->type) && zone->length * core > loop * own) {
            loop = zone->length;
            core = own;
        }
    }
    double needed = ceil(loop / (WIDEST_SPHERE_SPACING * core));
    if (needed <= model->segments * model->spheres) {
        return true;
    }
    return ks_fail(error, KS_BAD_INPUT,
                   "a stitch of %g mm is %.0f times the yarn's thickness, so strands would slip "
                   "between its %d contact spheres. Raise model.segments or model.spheres until "
                   "their product is at least %.0f",
                   loop, loop / core, model->segments * model->spheres, needed);
}

static void count_zones(const ks_chart *chart, ks_case_report *report) {
    for (int course = 0; course < chart->tile_courses && course < chart->courses; course++) {
        const uint8_t *row = chart->tile + (size_t)course * (size_t)chart->tile_wales;
        int64_t rows = (chart->courses - course - 1) / chart->tile_courses + 1;
        int64_t whole = chart->wales / chart->tile_wales;
        int extra = chart->wales % chart->tile_wales;
        for (int wale = 0; wale < chart->tile_wales; wale++) {
            report->zone_stitches[row[wale]] += rows * (whole + (wale < extra));
        }
    }
    for (int zone = 0; zone < chart->zone_count; zone++) {
        if (chart->zones[zone].type == KS_NONE) {
            report->zone_stitches[zone] = 0;
        }
        report->stitches += report->zone_stitches[zone];
        report->zone_yarn_length[zone] =
            (double)report->zone_stitches[zone] * chart->zones[zone].length;
    }
}

static bool is_inside(const ks_graph *graph, ks_place p) {
    return ks_graph_type_at(graph, (ks_place){p.wale - 1, p.course}) != KS_NONE &&
           ks_graph_type_at(graph, (ks_place){p.wale + 1, p.course}) != KS_NONE &&
           ks_graph_type_at(graph, (ks_place){p.wale, p.course + 1}) != KS_NONE;
}

/* Turns, bind-offs and floats do not take their zone's stitch length. */
static void correct_course(const ks_graph *graph, int course, double copies,
                           ks_case_report *report) {
    const ks_chart *chart = graph->design;
    bool only_ends = course > 0 && course + 1 < chart->courses && chart->wales > 1 &&
                     !ks_chart_has_type(chart, KS_NONE) && !ks_chart_has_type(chart, KS_MISS);
    for (int wale = 0; wale < chart->wales; wale += only_ends ? chart->wales - 1 : 1) {
        ks_place place = {wale, course};
        int zone = ks_chart_zone_at(chart, wale, course);
        ks_stitch_type drawn = chart->zones[zone].type;
        if (drawn == KS_MISS || (drawn != KS_NONE && (course == 0 || !is_inside(graph, place)))) {
            ks_loop stitch = ks_graph_loop(graph, (ks_loop_id){wale, course, 0});
            ks_piece piece = ks_piece_of(graph, &stitch);
            report->zone_yarn_length[zone] += copies * (piece.loop_length + piece.extra_length -
                                                        stitch.robbed - chart->zones[zone].length);
        }
    }
}

/* Away from its ends, a tiled chart repeats every two tiles, in the same direction. */
static void correct_yarn_lengths(const ks_graph *graph, ks_case_report *report) {
    const ks_chart *chart = graph->design;
    const int end = 2 * KS_MAX_HELD_COURSES + 2;
    int period = 2 * chart->tile_courses;
    int repeats = (int)ks_max(1, (chart->courses - 2 * end) / (double)period);
    for (int course = 0; course < chart->courses; course++) {
        if (course == end + period) {
            course += (repeats - 1) * period;
        }
        correct_course(graph, course, course >= end && course < end + period ? repeats : 1, report);
    }
    for (int zone = 0; zone < chart->zone_count; zone++) {
        report->yarn_length += report->zone_yarn_length[zone];
    }
}

/* A float is no stitch, unless a chart draws it as a miss. */
static bool is_stitch(const ks_graph *graph, const ks_loop *loop) {
    const ks_chart *chart = graph->design;
    return loop->type != KS_MISS || chart->zones[loop->zone].type == KS_MISS;
}

/* A table's loops follow no pattern, so each is looked at. Returns their control points. */
static int64_t count_loops(const ks_graph *graph, ks_case_report *report) {
    int64_t points = 0;
    const ks_cell_range all = {0, 0, graph->wales, graph->courses};
    for (ks_walk walk = ks_walk_over(graph, all); ks_walk_on(&walk);) {
        const ks_loop stitch = ks_graph_loop(graph, walk.id);
        const ks_piece piece = ks_piece_of(graph, &stitch);
        const double yarn = piece.loop_length + piece.extra_length;
        report->stitches += is_stitch(graph, &stitch);
        report->zone_stitches[stitch.zone] += is_stitch(graph, &stitch);
        report->yarn_length += yarn;
        report->zone_yarn_length[stitch.zone] += yarn;
        points += piece.point_count;
    }
    return points;
}

static int64_t stitches_in(const ks_graph *graph, ks_cell_range cells) {
    const ks_chart *chart = graph->design;
    if (chart->loops == NULL && !ks_chart_has_type(chart, KS_NONE)) {
        return (int64_t)cells.columns * cells.rows;
    }
    int64_t count = 0;
    for (ks_walk walk = ks_walk_over(graph, cells); ks_walk_on(&walk);) {
        count++;
    }
    return count;
}

static int64_t floats_in(const ks_graph *graph, ks_cell_range cells) {
    const ks_chart *chart = graph->design;
    int64_t count = 0;
    for (ks_walk walk = ks_walk_over(graph, cells); chart->loops != NULL && ks_walk_on(&walk);) {
        if (ks_graph_type_of(graph, walk.id) == KS_MISS) {
            const ks_loop loop = ks_graph_loop(graph, walk.id);
            count += !is_stitch(graph, &loop);
        }
    }
    return count;
}

static bool share_blocks(const ks_graph *graph, const ks_grid *grid, int ranks,
                         ks_case_report *report, ks_pool *pool, ks_error *error) {
    int blocks = ks_grid_block_count(grid);
    int64_t *stitches = KS_NEW(pool, int64_t, blocks);
    int *owner = KS_NEW(pool, int, blocks);
    int64_t *shares = KS_NEW(pool, int64_t, ranks);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (int block = 0; block < blocks; block++) {
        stitches[block] = stitches_in(graph, ks_grid_block_cells(grid, block));
    }
    ks_team alone = ks_team_alone();
    if (!ks_partition(&alone, grid, stitches, ranks, owner, error)) {
        return false;
    }
    for (int block = 0; block < blocks; block++) {
        shares[owner[block]] +=
            stitches[block] - floats_in(graph, ks_grid_block_cells(grid, block));
    }
    report->blocks = blocks;
    report->most_rank_stitches = 0;
    report->least_rank_stitches = report->stitches;
    for (int rank = 0; rank < ranks; rank++) {
        report->idle_ranks += shares[rank] == 0;
        report->least_rank_stitches =
            shares[rank] < report->least_rank_stitches ? shares[rank] : report->least_rank_stitches;
        report->most_rank_stitches =
            shares[rank] > report->most_rank_stitches ? shares[rank] : report->most_rank_stitches;
    }
    return true;
}

static bool vet(const ks_case *the_case, int ranks, ks_case_report *report, double *points,
                ks_error *error) {
    const ks_graph graph = ks_graph_of(the_case);
    const ks_grid grid = ks_graph_grid(&graph, the_case->settings.block);
    *report = (ks_case_report){.block_wales = grid.block_columns, .block_courses = grid.block_rows};
    if (!ks_check_yarn_fits(&the_case->settings, &the_case->chart, error) ||
        !ks_check_resolution(&the_case->settings, &the_case->chart, error) ||
        (the_case->chart.loops == NULL && !ks_chart_check(&graph, error))) {
        return ks_fail(error, error->status, "%s: %s", the_case->path, error->message);
    }
    if (the_case->chart.loops != NULL) {
        *points = (double)count_loops(&graph, report);
    } else {
        count_zones(&the_case->chart, report);
        *points = (double)report->stitches * the_case->settings.model.segments;
    }
    report->most_rank_stitches = ks_fullest_share(report, ranks);
    ks_forecast_memory(the_case, ranks, *points, report);
    return true;
}

bool ks_study_vet(const ks_case *the_case, int ranks, ks_case_report *report, ks_error *error) {
    double points = 0;
    return vet(the_case, ranks, report, &points, error);
}

bool ks_study_check(const ks_case *the_case, int ranks, ks_case_report *report, ks_error *error) {
    double points = 0;
    if (!vet(the_case, ranks, report, &points, error)) {
        return false;
    }
    const ks_graph graph = ks_graph_of(the_case);
    const ks_grid grid = ks_graph_grid(&graph, the_case->settings.block);
    if (the_case->chart.loops == NULL) {
        correct_yarn_lengths(&graph, report);
    }
    ks_pool pool = {0};
    bool ok = share_blocks(&graph, &grid, ranks, report, &pool, error);
    ks_pool_release(&pool);
    ks_forecast_memory(the_case, ranks, points, report);
    ks_forecast_time_and_disk(the_case, ranks, points, report);
    return ok;
}
