/* Pulls the chart's least repeat by a rising load, with its other side free. */
#include "knitsim/tensile.h"

#include "base/text.h"
#include "repeat/least_repeat.h"
#include "repeat/periodic_cell.h"
#include "study/check.h"

/* Friction takes its normal forces from the start of a step, so the load moves by no more than this
 * share of what presses the yarns together: itself, and the loops' own spring. */
static const double LONGEST_STEP = 0.05;

/* That spring as a load, in bending moduli over stitch lengths cubed. */
static const double LOOP_SPRING = 50;

/* Against a relaxation's. A strain is a small difference of two sizes, so it needs a yarn that
 * yields less, and a tighter tolerance. */
static const double STIFFER = 3, CLOSER = 0.1;

typedef struct tester {
    const ks_case *the_case;
    ks_direction direction;
    ks_chart repeat;
    ks_periodic_cell cell;
    ks_periodic_state relaxed, state;
    double resting_tension; /* the most in the relaxed yarn */
    double load;
} tester;

static double pitch_along(const tester *t, ks_pitch pitch) {
    return t->direction == KS_ALONG_COURSE ? pitch.wale : pitch.course;
}

static double pitch_across(const tester *t, ks_pitch pitch) {
    return t->direction == KS_ALONG_COURSE ? pitch.course : pitch.wale;
}

static bool relax(tester *t, const ks_cell_load loads[2], ks_error *error) {
    int64_t limit = t->the_case->settings.solver.max_iterations;
    return ks_periodic_relax(&t->cell, loads, limit, &t->state, error) &&
           (!t->state.stalled ||
            ks_fail(
                error, KS_NOT_CONVERGED,
                "at %g N/mm the repeat has stalled, and not settled. Raise solver.tolerance_scale",
                t->load)) &&
           (t->state.converged ||
            ks_fail(error, KS_NOT_CONVERGED,
                    "at %g N/mm the repeat has not settled after %lld iterations. Raise "
                    "solver.max_iterations or solver.tolerance_scale",
                    t->load, (long long)limit));
}

/* The yarn and its core stiffen with the load, so that they yield as little as they do at rest, and
 * no point of the curve depends on how far the test will go. */
static bool take_step(tester *t, double load, ks_error *error) {
    t->load = load;
    ks_cell_load loads[2] = {{0}};
    double force = load * pitch_across(t, t->relaxed.pitch);
    loads[t->direction].force = force;
    ks_material material =
        ks_material_of(&t->the_case->settings, &t->repeat, STIFFER * (t->resting_tension + force));
    return ks_periodic_begin_step(&t->cell, &material, error) && relax(t, loads, error);
}

static bool move_load_to(tester *t, double load, ks_error *error) {
    double spring =
        LOOP_SPRING * t->the_case->settings.yarn.bending / pow(ks_longest_loop(&t->repeat), 3);
    double start = t->load + spring;
    double growth = log((load + spring) / start);
    int steps = (int)ceil(fabs(growth) / LONGEST_STEP);
    for (int step = 1; step < steps; step++) {
        if (!take_step(t, start * exp(growth * step / steps) - spring, error)) {
            return false;
        }
    }
    return take_step(t, load, error);
}

static bool record(tester *t, ks_tensile_point *point, ks_error *error) {
    const ks_chart *chart = &t->the_case->chart;
    ks_pitch rest = t->relaxed.pitch;
    ks_pitch piece = {rest.wale * chart->wales, rest.course * chart->courses};
    double strain = pitch_along(t, t->state.pitch) / pitch_along(t, rest) - 1;
    *point = (ks_tensile_point){.force = t->load * pitch_across(t, piece),
                                .extension = strain * pitch_along(t, piece),
                                .load = t->load,
                                .strain = strain,
                                .transverse_strain =
                                    pitch_across(t, t->state.pitch) / pitch_across(t, rest) - 1,
                                .thickness = t->state.checks.thickness,
                                .max_strain = t->state.checks.max_strain,
                                .max_overlap = t->state.checks.max_overlap};
    ks_append(point->relaxation, KS_RELAXATION_SIZE, "%s",
              ks_relaxation_name(t->the_case->settings.relaxation));
    ks_damage damage = {0};
    return ks_yarn_find_damage(t->cell.yarn, t->cell.solver.position, &damage, error) &&
           (damage.links_broken == 0 ||
            ks_fail(error, KS_NOT_CONVERGED,
                    "at %g N/mm, %lld loops of the repeat came unlinked. Try less load or more "
                    "model.segments",
                    t->load, (long long)damage.links_broken));
}

/* Relaxes twice with no friction: to find the tension at rest, and then stiffened for it. */
static bool find_rest(tester *t, ks_error *error) {
    const ks_settings *settings = &t->the_case->settings;
    ks_material material = ks_material_of(settings, &t->repeat, 0);
    material.friction = 0;
    if (!ks_periodic_create(&t->cell, &t->repeat, &material,
                            CLOSER * settings->solver.tolerance_scale, error) ||
        !relax(t, NULL, error)) {
        return false;
    }
    t->resting_tension = t->state.checks.max_strain * material.stretching;
    bool ok = take_step(t, 0, error);
    t->relaxed = t->state;
    return ok;
}

static bool run_test(tester *t, const ks_tensile_test *test, ks_tensile_point *points, int *count,
                     ks_error *error) {
    if (!find_rest(t, error)) {
        return false;
    }
    for (int step = 0; step <= (test->unload ? 2 : 1) * test->steps; step++) {
        int level = step <= test->steps ? step : 2 * test->steps - step;
        if ((step > 0 && !move_load_to(t, test->max_load * level / test->steps, error)) ||
            !record(t, &points[step], error)) {
            return false;
        }
        ++*count;
    }
    return true;
}

static bool check_test(const ks_tensile_test *test, ks_error *error) {
    const double beyond_any_yarn = 1000;
    return (test->direction <= KS_ALONG_WALE && test->max_load > 0 &&
            test->max_load <= beyond_any_yarn && test->steps > 0 &&
            test->steps <= KS_MOST_TENSILE_STEPS) ||
           ks_fail(
               error, KS_BAD_INPUT,
               "a tensile test needs a direction, a load above 0 and up to %g N/mm, and 1 to %d "
               "steps",
               beyond_any_yarn, KS_MOST_TENSILE_STEPS);
}

ks_status ks_tensile(const ks_case *the_case, const ks_tensile_test *test, ks_tensile_point *points,
                     int *count, ks_error *error) {
    *count = 0;
    if (!check_test(test, error) || !ks_case_require_fabric(the_case, error) ||
        !ks_case_require_plain_chart(the_case, "`knitsim tensile`", error)) {
        return error->status;
    }
    tester t = {.the_case = the_case, .direction = test->direction};
    ks_pool pool = {0};
    bool ok = (ks_check_yarn_fits(&the_case->settings, &the_case->chart, error) &&
               ks_check_resolution(&the_case->settings, &the_case->chart, error) &&
               ks_least_repeat(&the_case->chart, &t.repeat, &pool, error) &&
               run_test(&t, test, points, count, error)) ||
              ks_fail(error, error->status, "%s: %s", the_case->path, error->message);
    ks_periodic_release(&t.cell);
    ks_pool_release(&pool);
    return ok ? KS_OK : error->status;
}
