#include "study/gauge.h"

#include "study/check.h"
#include "yarn/cell.h"

/* A repeat is one block on one process. */
enum { MOST_STITCHES = 256 * 256 };

/* A repeat is cheap, and other figures are fitted to it, so it is relaxed further than a panel. */
static const double CLOSER = 0.1;

static bool repeats(const ks_chart *tile, int across, int up) {
    if (tile->wales % (across > 0 ? across : 1) != 0 || tile->courses % (up > 0 ? up : 1) != 0) {
        return false;
    }
    for (int course = 0; course + up < tile->courses; course++) {
        for (int wale = 0; wale + across < tile->wales; wale++) {
            if (ks_chart_zone_at(tile, wale, course) !=
                ks_chart_zone_at(tile, wale + across, course + up)) {
                return false;
            }
        }
    }
    return true;
}

bool ks_least_repeat(const ks_chart *chart, ks_chart *repeat, ks_pool *pool, ks_error *error) {
    ks_chart tile = *chart;
    tile.wales = chart->wales < chart->tile_wales ? chart->wales : chart->tile_wales;
    tile.courses = chart->courses < chart->tile_courses ? chart->courses : chart->tile_courses;
    int wales = 1;
    int courses = 1;
    while (!repeats(&tile, wales, 0)) {
        wales++;
    }
    while (!repeats(&tile, 0, courses)) {
        courses++;
    }
    if ((double)wales * courses > MOST_STITCHES) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "the chart's repeat is %d x %d stitches, and an endless fabric takes at most "
            "%d. Crop the chart to one repeat, or use `knitsim run`",
            wales, courses, MOST_STITCHES);
    }
    *repeat = (ks_chart){wales,
                         courses,
                         wales,
                         courses,
                         KS_NEW(pool, uint8_t, wales * courses),
                         chart->zone_count,
                         chart->zones};
    for (int n = 0; repeat->tile != NULL && n < wales * courses; n++) {
        repeat->tile[n] = (uint8_t)ks_chart_zone_at(chart, n % wales, n / wales);
    }
    return ks_pool_check(pool, error);
}

static bool relax_repeat(const ks_settings *settings, const ks_chart *repeat, ks_gauge *gauge,
                         ks_error *error) {
    ks_material material = ks_material_of(settings, repeat, 0);
    ks_cell cell;
    ks_cell_state state;
    int64_t broken = 0;
    bool ok = ks_cell_create(&cell, repeat, &material, CLOSER * settings->solver.tolerance_scale,
                             error) &&
              ks_cell_relax(&cell, NULL, settings->solver.max_iterations, &state, error) &&
              ks_yarn_count_broken_links(cell.yarn, cell.solver.position, &broken, error);
    ks_cell_release(&cell);
    if (!ok) {
        return false;
    }
    if (broken > 0) {
        return ks_fail(
            error, KS_NOT_CONVERGED,
            "%lld loops of the repeat came unlinked. Try longer stitches or more model.segments",
            (long long)broken);
    }
    if (!state.converged) {
        return ks_fail(error, KS_NOT_CONVERGED,
                       "the repeat has not settled after %lld iterations. Raise "
                       "solver.max_iterations or solver.tolerance_scale",
                       (long long)settings->solver.max_iterations);
    }
    double area = state.pitch.wale * state.pitch.course * repeat->wales * repeat->courses;
    const double grams_per_square_metre = 1e12; /* in a tonne per square millimetre */
    *gauge = (ks_gauge){.wales_per_10cm = 100 / state.pitch.wale,
                        .courses_per_10cm = 100 / state.pitch.course,
                        .thickness = state.checks.thickness,
                        .grams_per_square_metre = grams_per_square_metre * material.linear_density *
                                                  state.yarn_length / area};
    return true;
}

bool ks_study_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error) {
    ks_pool pool = {0};
    ks_chart repeat;
    bool ok = ks_check_yarn_fits(&the_case->settings.yarn, &the_case->chart, error) &&
              ks_check_resolution(&the_case->settings, &the_case->chart, error) &&
              ks_least_repeat(&the_case->chart, &repeat, &pool, error) &&
              relax_repeat(&the_case->settings, &repeat, gauge, error);
    ks_pool_release(&pool);
    return ok || ks_fail(error, error->status, "%s: %s", the_case->path, error->message);
}
