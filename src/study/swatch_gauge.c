#include "study/swatch_gauge.h"

#include "base/text.h"
#include "chart/chart_program.h"
#include "repeat/least_repeat.h"
#include "solve/minimizer.h"
#include "start/scene_setup.h"
#include "study/gauge.h"

/* In stitches, each rounded up to whole repeats: what is measured, and the border round it. */
enum { LEAST_MIDDLE = 12, LEAST_BORDER = 10 };

static int whole_repeats(int least, int repeat) {
    return (least + repeat - 1) / repeat * repeat;
}

static bool lies_in(ks_cell_range cells, int wale, int course) {
    return wale >= cells.column && wale < cells.column + cells.columns && course >= cells.row &&
           course < cells.row + cells.rows;
}

/* Of the loops in those cells. */
static ks_vec3 middle_of(const ks_knitting *knitting, ks_cell_range cells) {
    ks_vec3 total = {0};
    double count = 0;
    for (size_t i = 0; i < knitting->stitch_count; i++) {
        const ks_stitch_record *stitch = &knitting->stitches[i];
        if (stitch->loop >= 0 && lies_in(cells, stitch->wale, stitch->course)) {
            total = ks_add(total, stitch->centre);
            count++;
        }
    }
    return ks_scale(total, 1 / count);
}

/* From the repeats along one side of `middle` to those just beyond the other. */
static ks_vec3 span_of(const ks_knitting *knitting, ks_cell_range middle, int wales, int courses) {
    ks_cell_range near = {middle.column, middle.row, wales > 0 ? wales : middle.columns,
                          courses > 0 ? courses : middle.rows};
    ks_cell_range far = near;
    far.column += wales > 0 ? middle.columns : 0;
    far.row += courses > 0 ? middle.rows : 0;
    near.column -= wales;
    near.row -= courses;
    const ks_vec3 span = ks_sub(middle_of(knitting, far), middle_of(knitting, near));
    const int stitches = wales > 0 ? middle.columns + wales : middle.rows + courses;
    return ks_scale((ks_vec3){span.x, span.y, 0}, 1.0 / stitches);
}

static void measure(const ks_case *swatch, const ks_chart *repeat, const ks_knitting *knitting,
                    ks_cell_range middle, ks_gauge *gauge) {
    const ks_chart *chart = &swatch->chart;
    const ks_vec3 across = span_of(knitting, middle, repeat->wales, 0);
    const ks_vec3 up = span_of(knitting, middle, 0, repeat->courses);
    const double cell = fabs(ks_cross(across, up).z);
    double mass = 0;
    ks_box depths = ks_box_empty();
    for (size_t i = 0; i < knitting->stitch_count; i++) {
        const ks_stitch_record *stitch = &knitting->stitches[i];
        if (!lies_in(middle, stitch->wale, stitch->course)) {
            continue;
        }
        const ks_yarn_settings *yarn =
            ks_yarn_numbered(&swatch->settings, chart->zones[stitch->zone].yarn);
        mass += yarn->linear_density * stitch->yarn_length;
        for (ks_id node = 0; node < stitch->node_count; node++) {
            const double z = knitting->nodes[stitch->first_node + node].z;
            depths = ks_box_include(depths, (ks_vec3){.z = z + yarn->diameter / 2});
            depths = ks_box_include(depths, (ks_vec3){.z = z - yarn->diameter / 2});
        }
    }
    *gauge = (ks_gauge){.wales_per_10cm = 100 / ks_norm(across),
                        .courses_per_10cm = 100 * ks_norm(across) / cell,
                        .thickness = depths.high.z - depths.low.z,
                        .grams_per_square_metre =
                            KS_GRAMS_PER_M2 * mass / (cell * middle.columns * middle.rows)};
    ks_append(gauge->relaxation, KS_RELAXATION_SIZE, "%s",
              ks_relaxation_name(swatch->settings.relaxation));
}

static bool relax(const ks_case *swatch, ks_yarn *yarn, ks_error *error) {
    const ks_solver_settings *limits = &swatch->settings.solver;
    const ks_system system = ks_yarn_system(yarn);
    const ks_tolerances tolerances = ks_yarn_tolerances(limits->tolerance_scale);
    ks_solver solver = {0};
    ks_damage damage = {0};
    if (!ks_minimizer_create(&solver, &system, ks_yarn_position(yarn), &tolerances, error)) {
        return false;
    }
    const bool ok = ks_solve(&solver, limits->max_iterations, error) &&
                    ks_yarn_find_damage(yarn, solver.position, &damage, error);
    const ks_progress end = solver.progress(solver.self);
    solver.destroy(solver.self);
    return ok && ks_check_repeat(damage.links_broken, end.stall != KS_MOVING, end.converged,
                                 limits->max_iterations, error);
}

/* A loop that would move off the swatch stays, in a copy of its zone. */
static bool draw_swatch(ks_chart *chart, const ks_chart *repeat, ks_cell_range middle,
                        ks_pool *pool, ks_error *error) {
    const int wales = middle.columns + 2 * middle.column;
    const int courses = middle.rows + 2 * middle.row;
    const int zones = repeat->zone_count;
    *chart = (ks_chart){wales,
                        courses,
                        wales,
                        courses,
                        KS_NEW(pool, uint8_t, wales * courses),
                        2 * zones,
                        .zones = KS_NEW(pool, ks_zone, 2 * zones)};
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (int zone = 0; zone < zones; zone++) {
        chart->zones[zone] = chart->zones[zones + zone] = repeat->zones[zone];
        chart->zones[zones + zone].move = 0;
    }
    for (int n = 0; n < wales * courses; n++) {
        const int zone = ks_chart_zone_at(repeat, n % wales, n / wales);
        const int to = n % wales + repeat->zones[zone].move;
        const bool stays = to < 0 || to >= wales || n / wales == courses - 1;
        chart->tile[n] = (uint8_t)(zone + stays * zones);
    }
    return true;
}

static void lay_flat(ks_case *swatch) {
    swatch->settings.tube = false;
    swatch->settings.support = KS_FLAT;
    swatch->settings.pins = (ks_pin_settings){0};
    swatch->settings.model.bind_off = KS_HELD_BIND_OFF;
    swatch->settings.solver.method = KS_MINIMIZE;
}

bool ks_swatch_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error) {
    if (ks_chart_has_type(&the_case->chart, KS_NONE)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "a repeat has no edge to shape. Replace `none` with a stitch, or use "
                       "`knitsim run`");
    }
    if (2 * the_case->chart.zone_count > KS_MAX_ZONES) {
        return ks_fail(error, KS_BAD_INPUT, "such a repeat takes at most %d colours. Use fewer",
                       KS_MAX_ZONES / 2);
    }
    ks_case swatch = *the_case;
    ks_chart repeat = {.wales = 1, .courses = 1};
    ks_pool pool = {0};
    ks_team team = ks_team_alone();
    ks_scene_setup stage = {0};
    ks_yarn *yarn = NULL;
    ks_knitting knitting;
    ks_yarn_checks checks;
    bool ok = ks_least_repeat(&the_case->chart, &repeat, &pool, error);
    const ks_cell_range middle = {
        whole_repeats(LEAST_BORDER, repeat.wales), whole_repeats(LEAST_BORDER, repeat.courses),
        whole_repeats(LEAST_MIDDLE, repeat.wales), whole_repeats(LEAST_MIDDLE, repeat.courses)};
    lay_flat(&swatch);
    ok = ok && draw_swatch(&swatch.chart, &repeat, middle, &pool, error) &&
         ks_chart_knit(&swatch.chart, &swatch.settings, &pool, error) &&
         ks_scene_setup_create(&stage, &swatch, error) &&
         ks_yarn_create(&yarn, &team, &stage.plan, error) && relax(&swatch, yarn, error) &&
         ks_yarn_inspect(yarn, ks_yarn_position(yarn), &knitting, &checks, error);
    if (ok) {
        measure(&swatch, &repeat, &knitting, middle, gauge);
    }
    ks_yarn_destroy(yarn);
    ks_scene_setup_release(&stage);
    ks_pool_release(&pool);
    return ok;
}
