#include "study/size_gauges.h"

#include "start/motif.h"
#include "start/scene_setup.h"
#include "study/check.h"

/* Inside what the model takes, as shares of its limits: loops that a machine can draw, that still
 * make a fabric, and whose core the contact spheres resolve. */
static const double TIGHTEST = 1.06, LOOSEST = 0.3, LOOSEST_OVER_TIGHTEST = 3;

/* In diameters, for a compressible yarn: a tightness factor of about 21. */
static const double TIGHTEST_SOFT = 9.5;

typedef struct zone_sum {
    ks_pitch pitch;
    double stitches;
} zone_sum;

static void add_region(const ks_graph *graph, ks_cell_range region, ks_pitch pitch,
                       zone_sum *sums) {
    const ks_chart *chart = graph->design;
    double mean_length = ks_texture_of(graph, region).loop_length;
    for (int course = region.row; course < region.row + region.rows; course++) {
        for (int wale = region.column; wale < region.column + region.columns; wale++) {
            int index = ks_chart_zone_at(chart, wale, course);
            const ks_zone *zone = &chart->zones[index];
            if (zone->type != KS_NONE && mean_length > 0) {
                double factor = ks_forms_loop(zone->type) ? zone->length / mean_length : 1;
                sums[index].pitch.wale += factor * pitch.wale;
                sums[index].pitch.course += factor * pitch.course;
                sums[index].stitches++;
            }
        }
    }
}

static bool survey_zones(const ks_case *sample, zone_sum *sums, ks_error *error) {
    ks_graph graph = ks_graph_of(sample);
    ks_material material = ks_material_of(&sample->settings, &sample->chart, 0);
    ks_pool pool = {0};
    ks_survey survey;
    bool ok = ks_survey_fabric(&survey, &graph, &material, &pool, error);
    const ks_pitch_map *map = &survey.map;
    for (int row = 0; ok && row < map->rows; row++) {
        for (int column = 0; column < map->columns; column++) {
            ks_cell_range region = {column * map->side, row * map->side,
                                    ks_region_extent(map, map->wales, column),
                                    ks_region_extent(map, map->courses, row)};
            add_region(&graph, region, map->pitches[row * map->columns + column], sums);
        }
    }
    ks_pool_release(&pool);
    return ok;
}

/* `sample` is the case with a chart of its own, whose stitch lengths this changes. */
static bool survey_scale(const ks_chart *given, ks_case *sample, int level, ks_zone_gauges *gauges,
                         ks_error *error) {
    for (int zone = 0; zone < given->zone_count; zone++) {
        double range = gauges[zone].most_scale / gauges[zone].least_scale;
        sample->chart.zones[zone].length = given->zones[zone].length * gauges[zone].least_scale *
                                           pow(range, level / (KS_GAUGE_SCALES - 1.0));
    }
    zone_sum sums[KS_MAX_ZONES] = {0};
    if (!survey_zones(sample, sums, error)) {
        return false;
    }
    for (int zone = 0; zone < given->zone_count; zone++) {
        double stitches = ks_max(sums[zone].stitches, 1);
        gauges[zone].pitches[level] =
            (ks_pitch){sums[zone].pitch.wale / stitches, sums[zone].pitch.course / stitches};
    }
    return true;
}

/* Enough repeats for the survey to see them. */
static int surveyed_count(ks_pattern_axis axis) {
    return axis.tiled ? (2 * KS_MOTIF_SIDE + axis.step - 1) / axis.step * axis.step : axis.source;
}

/* The stitch lengths that a yarn may be given, as multiples of `length`. */
static ks_zone_gauges scales_of(const ks_yarn_settings *yarn, double length) {
    double shortest = ks_max(TIGHTEST * ks_shortest_stitch(yarn),
                             yarn->fill > 0 ? TIGHTEST_SOFT * yarn->diameter : 0);
    double longest = ks_min(LOOSEST * ks_longest_stitch(yarn), LOOSEST_OVER_TIGHTEST * shortest);
    return (ks_zone_gauges){.least_scale = ks_min(1, shortest / length),
                            .most_scale = ks_max(1, longest / length)};
}

bool ks_gauges_find(const ks_case *the_case, const ks_pattern *pattern, bool scales_vary,
                    ks_zone_gauges *gauges, ks_error *error) {
    const ks_chart *chart = pattern->chart;
    for (int zone = 0; zone < chart->zone_count; zone++) {
        const ks_zone *own = &chart->zones[zone];
        gauges[zone] = scales_vary
                           ? scales_of(ks_yarn_numbered(&the_case->settings, own->yarn),
                                       own->length > 0 ? own->length : ks_longest_loop(chart))
                           : (ks_zone_gauges){.least_scale = 1, .most_scale = 1};
    }
    ks_pool pool = {0};
    ks_case sample = *the_case;
    bool ok = ks_pattern_draw(pattern, surveyed_count(pattern->across), surveyed_count(pattern->up),
                              &sample.chart, &pool, error);
    for (int zone = 0; ok && zone < chart->zone_count; zone++) { /* full runs show what these do */
        sample.chart.zones[zone].move = sample.chart.zones[zone].yarn = 0;
    }
    ks_graph graph = ks_graph_of(&sample);
    ok = ok && ks_chart_check(&graph, error) &&
         ks_check_yarn_fits(&the_case->settings, chart, error);
    for (int level = 0; ok && level < (scales_vary ? KS_GAUGE_SCALES : 1); level++) {
        ok = survey_scale(chart, &sample, level, gauges, error);
    }
    ks_pool_release(&pool);
    return ok;
}
