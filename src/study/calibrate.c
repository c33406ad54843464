/* The fit runs on endless repeats, which relax in milliseconds. A swatch that was measured within
 * its edges differs from its repeat by a factor that changes slowly with the parameters. So a round
 * runs the whole charts once, to learn those factors, and fits the corrected repeats again. */
#include "knitsim/calibrate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "study/calibration.h"

enum { DEFAULT_ROUNDS = 3, ROUGH_ROUNDS = 5, MOST_ITERATIONS = 40, MEASURES = KS_SWATCH_MEASURES };

_Static_assert(MEASURES *KS_MOST_SWATCHES + KS_MOST_UNKNOWNS <= KS_MOST_RESIDUALS,
               "all have a residual");

/* A unit change of an unknown costs as much as this error in one measurement. It keeps a parameter
 * that makes no difference where it started. */
static const double TETHER = 0.004;

/* No swatch is measured better than this, however well it is fitted. */
static const double LEAST_SCATTER = 0.01;

/* A parameter whose unknown has a greater standard error is not determined. */
static const double MOST_UNCERTAINTY = 1.0 / 3;

/* Repeats that are this near at the start may be off only for want of their borders. Fitting them
 * before the first round would lead away from the answer. */
static const double NEAR_START = 0.15;

/* Wide, since a corrugated repeat closes up by small jumps. */
static const double DIFFERENCE = 0.05;

/* Another round is not worth a lesser fall in the error. */
static const double LEAST_GAIN = 0.001;

/* Between the values of nesting that are tried for a start. */
static const double NESTING_STRIDE = 0.15;

/* One swatch that the default parameters miss by more than this gets further ones, if they leave at
 * most this share of the error. Firmness stays within a factor, for a gauge says little of it. */
static const double CLOSE_FIT = 0.01, WORTH_WIDENING = 0.6, WIDER_FIRMNESS = 10;

typedef struct fitter {
    ks_calibration *c;
    ks_swatch_figures factors[KS_MOST_SWATCHES]; /* from a repeat's size to its swatch's */
    int measurement_count;
    ks_least_squares problem;
    ks_fit fit;
} fitter;

/* Returns their count. */
static int list_errors(const ks_calibration *c, ks_swatch_figures *sizes, double *errors) {
    int count = 0;
    for (int i = 0; i < MEASURES * c->swatch_count; i++) {
        double measured = c->swatches[i / MEASURES].measured[i % MEASURES];
        if (measured > 0) {
            errors[count++] = log(sizes[i / MEASURES][i % MEASURES] / measured);
        }
    }
    return count;
}

static bool find_residuals(void *context, const double *unknowns, double *residuals,
                           ks_error *error) {
    const fitter *f = context;
    const ks_calibration *c = f->c;
    double values[KS_MOST_UNKNOWNS];
    ks_swatch_figures sizes[KS_MOST_SWATCHES];
    for (int i = 0; i < c->parameter_count; i++) {
        values[i] = ks_parameter_value(&c->parameters[i], unknowns[i]);
        residuals[f->measurement_count + i] = TETHER * unknowns[i];
    }
    if (!ks_simulate_repeats(c, values, sizes, error)) {
        return false;
    }
    for (int i = 0; i < MEASURES * c->swatch_count; i++) {
        sizes[i / MEASURES][i % MEASURES] *= f->factors[i / MEASURES][i % MEASURES];
    }
    (void)list_errors(c, sizes, residuals);
    return true;
}

static void pose_problem(fitter *f) {
    const ks_calibration *c = f->c;
    for (int i = 0; i < MEASURES * c->swatch_count; i++) {
        f->factors[i / MEASURES][i % MEASURES] = 1;
    }
    f->measurement_count = ks_measurement_count(c);
    /* Nesting saturates upwards, so its slope is found downwards. */
    double sense = ks_parameter_place(c, KS_FIT_NESTING) >= 0 ? -1 : 1;
    f->problem = (ks_least_squares){.unknown_count = c->parameter_count,
                                    .residual_count = f->measurement_count + c->parameter_count,
                                    .difference = sense * DIFFERENCE,
                                    .longest_step = 0.25,
                                    .tolerance = 2e-5,
                                    .max_iterations = MOST_ITERATIONS,
                                    .residuals = find_residuals,
                                    .context = f};
    for (int i = 0; i < c->parameter_count; i++) {
        f->problem.low[i] = ks_parameter_unknown(&c->parameters[i], c->parameters[i].low);
        f->problem.high[i] = ks_parameter_unknown(&c->parameters[i], c->parameters[i].high);
    }
}

/* Values are tried as they will be written. */
static double to_four_digits(double value) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.3e", value);
    return strtod(text, NULL);
}

static void keep_result(const fitter *f, const double *values, ks_swatch_figures *sizes,
                        double error) {
    ks_calibration *c = f->c;
    memcpy(c->simulated, sizes, sizeof c->simulated);
    c->error = error;
    int spare = f->measurement_count - c->parameter_count;
    double scatter = error * sqrt(f->measurement_count / fmax(spare, 1));
    for (int i = 0; i < c->parameter_count; i++) {
        ks_parameter *p = &c->parameters[i];
        p->value = values[i];
        p->uncertainty = ks_fit_uncertainty(&f->problem, &f->fit, i, fmax(scatter, LEAST_SCATTER));
        p->determined = p->uncertainty <= MOST_UNCERTAINTY;
        p->at_limit =
            f->fit.unknowns[i] <= f->problem.low[i] || f->fit.unknowns[i] >= f->problem.high[i];
    }
    ks_find_size_errors(c, &f->problem, &f->fit);
}

/* Simulates the swatches at the fit's answer, and keeps that if it is the best yet. Round 0 has
 * only repeats. */
static bool try_answer(fitter *f, int round, ks_error *error) {
    ks_calibration *c = f->c;
    double values[KS_MOST_UNKNOWNS];
    ks_swatch_figures repeats[KS_MOST_SWATCHES] = {{0}};
    ks_swatch_figures sizes[KS_MOST_SWATCHES];
    for (int i = 0; i < c->parameter_count; i++) {
        values[i] = to_four_digits(ks_parameter_value(&c->parameters[i], f->fit.unknowns[i]));
    }
    if (!ks_simulate_repeats(c, values, repeats, error)) {
        return false;
    }
    memcpy(sizes, repeats, sizeof sizes);
    if (round > 0 && !ks_simulate_charts(c, values, round, sizes, error)) {
        return false;
    }
    for (int i = 0; i < MEASURES * c->swatch_count; i++) {
        double repeat = repeats[i / MEASURES][i % MEASURES];
        f->factors[i / MEASURES][i % MEASURES] =
            repeat > 0 ? sizes[i / MEASURES][i % MEASURES] / repeat : 1;
    }
    double errors[KS_MOST_RESIDUALS];
    double size_error = ks_root_mean_square(errors, list_errors(c, sizes, errors));
    if (round <= 1 || size_error < c->error) {
        keep_result(f, values, sizes, size_error);
        c->round = round;
    }
    return true;
}

/* Where loops do not press on their neighbours, as in a rib, nesting has no slope to follow. */
static void scan_nesting(fitter *f, int place) {
    double trial[KS_MOST_UNKNOWNS];
    memcpy(trial, f->fit.unknowns, sizeof trial);
    double least = INFINITY;
    while (trial[place] >= f->problem.low[place]) {
        double residuals[KS_MOST_RESIDUALS];
        ks_error ignored; /* the fit meets it again, if it matters */
        double size = find_residuals(f, trial, residuals, &ignored)
                          ? ks_root_mean_square(residuals, f->problem.residual_count)
                          : INFINITY;
        if (size >= least + LEAST_GAIN) {
            break;
        }
        if (size < least) {
            least = size;
            f->fit.unknowns[place] = trial[place];
        }
        trial[place] -= NESTING_STRIDE;
    }
}

static bool fit_repeats(fitter *f, double *expected_error, ks_error *error) {
    const ks_calibration *c = f->c;
    if (ks_parameter_place(c, KS_FIT_NESTING) >= 0) {
        scan_nesting(f, ks_parameter_place(c, KS_FIT_NESTING));
    }
    if (!ks_least_squares_solve(&f->problem, &f->fit, error)) {
        return false;
    }
    *expected_error = ks_root_mean_square(f->fit.residuals, f->measurement_count);
    FILE *log = c->team->rank == 0 ? c->options->log : NULL;
    if (log != NULL) {
        (void)fprintf(log, "after %d trials on repeats, an error of %.2f%% at", f->fit.evaluations,
                      100 * *expected_error);
        for (int i = 0; i < c->parameter_count; i++) {
            (void)fprintf(log, " %s %.4g", c->parameters[i].kind->name,
                          ks_parameter_value(&c->parameters[i], f->fit.unknowns[i]));
        }
        (void)fputc('\n', log);
    }
    /* Where nesting and take-down run out, the fit creeps along a valley. The residuals show it. */
    return f->fit.converged || (ks_is_compressible(c) && c->options->parameters == NULL) ||
           ks_fail(error, KS_NOT_CONVERGED,
                   "the fit is still moving after %d iterations. Fit fewer parameters, or start "
                   "the case nearer to the swatches",
                   MOST_ITERATIONS);
}

static int most_rounds(const ks_calibration *c) {
    bool all_endless = true;
    for (int i = 0; i < c->swatch_count; i++) {
        all_endless = all_endless && !ks_is_run_whole(c, &c->swatches[i]);
    }
    if (all_endless || c->options->repeats_only) {
        return 0;
    }
    return c->options->rounds > 0    ? c->options->rounds
           : ks_has_rough_repeats(c) ? ROUGH_ROUNDS
                                     : DEFAULT_ROUNDS;
}

static bool choose_first_answer(fitter *f, int rounds, ks_error *error) {
    ks_least_squares as_given = f->problem;
    as_given.max_iterations = 0;
    if (rounds > 1 && !ks_least_squares_solve(&as_given, &f->fit, error)) {
        return false;
    }
    double expected_error = ks_root_mean_square(f->fit.residuals, f->measurement_count);
    const bool near = expected_error < NEAR_START || ks_has_rough_repeats(f->c);
    return (rounds > 1 && near) || fit_repeats(f, &expected_error, error);
}

static bool fit_swatches(ks_calibration *c, ks_error *error) {
    fitter f = {.c = c};
    pose_problem(&f);
    int rounds = most_rounds(c);
    double expected_error = 0;
    bool ok = choose_first_answer(&f, rounds, error) && try_answer(&f, rounds > 0, error);
    for (int round = 2; ok && round <= rounds; round++) {
        ok = fit_repeats(&f, &expected_error, error);
        if (ok && c->error - expected_error < LEAST_GAIN) {
            break;
        }
        ok = ok && try_answer(&f, round, error);
    }
    return ok;
}

/* Adds the parameters whose bits are set in `added`. */
static void widen(ks_calibration *c, int added, double first_fill) {
    for (int id = 0; id < KS_PARAMETER_KINDS; id++) {
        if (added & 1 << id) {
            ks_parameter_add(c, id);
            c->added_count++;
        }
    }
    ks_parameters_start(c, 0);
    for (ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        if (p->kind->id == KS_FIT_FIRMNESS) {
            p->low = p->start / WIDER_FIRMNESS;
            p->high = p->start * WIDER_FIRMNESS;
        } else if (p->kind->id == KS_FIT_FILL && first_fill > 0) {
            p->start = first_fill;
        }
    }
}

/* A very dense, open or square gauge is beyond nesting and take-down alone. Further parameters are
 * tried fewest first. A thin shell and a thick one both open a fabric, so fill has two starts. */
static void widen_if_it_helps(ks_calibration *c) {
    enum { FILL = 1 << KS_FIT_FILL, FIRMNESS = 1 << KS_FIT_FIRMNESS, SET = 1 << KS_FIT_SET };
    static const struct {
        int added;
        double first_fill; /* 0 for the case's */
    } choices[] = {{FIRMNESS, 0},
                   {FILL, 0},
                   {SET, 0},
                   {FIRMNESS | SET, 0},
                   {FILL | FIRMNESS | SET, 0},
                   {FILL | FIRMNESS | SET, 0.14}};
    if (c->options->parameters != NULL || c->swatch_count > 1 || most_rounds(c) > 0 ||
        ks_parameter_place(c, KS_FIT_NESTING) < 0 ||
        ks_parameter_place(c, KS_FIT_STITCH_LENGTH) >= 0) {
        return;
    }
    const ks_calibration narrow = *c;
    for (size_t i = 0; i < sizeof choices / sizeof *choices && c->error > CLOSE_FIT; i++) {
        ks_calibration wider = narrow;
        widen(&wider, choices[i].added, choices[i].first_fill);
        ks_error ignored; /* the narrower fit stands */
        if (fit_swatches(&wider, &ignored) && wider.error < WORTH_WIDENING * c->error) {
            *c = wider;
        }
    }
}

static bool survey(ks_calibration *c, ks_error *error) {
    const ks_calibration_options *options = c->options;
    bool ok = (options->parameters == NULL || ks_parameters_name(c, error)) &&
              ks_swatches_read(options->swatches, options->region, &c->pool, c->swatches,
                               &c->swatch_count, &c->unused, error) &&
              ks_calibration_survey(c, error);
    if (c->team->rank == 0) {
        ks_unused_warn(&c->unused, options->swatches, "", options->log);
    }
    return ks_team_agree(c->team, ok, error);
}

static bool calibrate(ks_calibration *c, ks_error *error) {
    if (!survey(c, error) || !ks_calibration_open_trials(c, most_rounds(c), error) ||
        !ks_calibration_plan(c, error) || !ks_trials_start_writing(c->trials, error) ||
        !fit_swatches(c, error)) {
        return false;
    }
    widen_if_it_helps(c);
    return ks_trials_check(c->trials, error) &&
           ks_team_agree(c->team, c->team->rank != 0 || ks_calibration_report(c, error), error);
}

ks_status ks_calibrate(MPI_Comm comm, const ks_calibration_options *options, ks_error *error) {
    MPI_Comm own; /* our messages must not meet the caller's */
    MPI_Comm_dup(comm, &own);
    ks_team team = ks_team_of(own);
    bool ok = ks_team_agree(&team, ks_calibration_check_options(options, error), error);
    if (ok) {
        ks_trials trials;
        ks_calibration c = {.team = &team, .options = options, .trials = &trials};
        ks_trials_begin(&trials, &team,
                        (ks_run_options){.folder = options->folder,
                                         .resume = options->resume,
                                         .overwrite = options->overwrite,
                                         .max_seconds = options->max_seconds,
                                         .log = options->log});
        ok = ks_trials_end(&trials, calibrate(&c, error), error);
        ks_pool_release(&c.pool);
    }
    MPI_Comm_free(&own);
    return ok ? KS_OK : error->status;
}
