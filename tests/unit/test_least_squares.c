#include <math.h>

#include "solve/least_squares.h"
#include "unit/team_test.h"

static ks_least_squares problem_of(bool (*residuals)(void *, const double *, double *, ks_error *),
                                   int residual_count) {
    return (ks_least_squares){.unknown_count = 2,
                              .residual_count = residual_count,
                              .low = {-5, -5},
                              .high = {5, 5},
                              .difference = 1e-6,
                              .longest_step = 0.5,
                              .tolerance = 1e-9,
                              .max_iterations = 200,
                              .residuals = residuals};
}

static ks_fit fit_from(const ks_least_squares *problem, double x, double y) {
    ks_fit fit = {.unknowns = {x, y}};
    ks_error error;
    assert_true(ks_least_squares_solve(problem, &fit, &error));
    assert_true(fit.converged);
    return fit;
}

static bool valley(void *context, const double *x, double *residuals, ks_error *error) {
    const ks_status *beyond_zero = context;
    residuals[0] = 10 * (x[1] - x[0] * x[0]);
    residuals[1] = 1 - x[0];
    return beyond_zero == NULL || x[0] <= 0 || ks_fail(error, *beyond_zero, "out of reach");
}

/* A straight line through (-1, 0), (0, 2) and (1, 1). */
static bool line(void *context, const double *x, double *residuals, ks_error *error) {
    (void)context;
    (void)error;
    residuals[0] = x[0] - x[1];
    residuals[1] = x[0] - 2;
    residuals[2] = x[0] + x[1] - 1;
    return true;
}

static bool only_the_sum(void *context, const double *x, double *residuals, ks_error *error) {
    (void)context;
    (void)error;
    residuals[0] = residuals[1] = x[0] + x[1] - 1;
    return true;
}

static void it_follows_rosenbrocks_valley(void **state) {
    (void)state;
    ks_least_squares problem = problem_of(valley, 2);
    ks_fit fit = fit_from(&problem, -1.2, 1);
    assert_true(fabs(fit.unknowns[0] - 1) < 1e-4 && fabs(fit.unknowns[1] - 1) < 1e-4);
}

static void the_others_adapt_to_an_unknown_at_its_bound(void **state) {
    (void)state;
    ks_least_squares problem = problem_of(valley, 2);
    problem.high[0] = 0.5;
    ks_fit fit = fit_from(&problem, -1.2, 1);
    assert_true(fit.unknowns[0] == 0.5 && fabs(fit.unknowns[1] - 0.25) < 1e-4);
}

static void a_line_has_its_textbook_errors(void **state) {
    (void)state;
    ks_least_squares problem = problem_of(line, 3);
    ks_fit fit = fit_from(&problem, 0, 0);
    assert_true(fabs(fit.unknowns[0] - 1) < 1e-5 && fabs(fit.unknowns[1] - 0.5) < 1e-5);
    assert_true(fabs(ks_fit_uncertainty(&problem, &fit, 0, 2) - 2 / sqrt(3)) < 1e-6);
    assert_true(fabs(ks_fit_uncertainty(&problem, &fit, 1, 2) - 2 / sqrt(2)) < 1e-6);
}

static void unknowns_that_stand_in_for_each_other_are_uncertain(void **state) {
    (void)state;
    ks_least_squares problem = problem_of(only_the_sum, 2);
    ks_fit fit = fit_from(&problem, 0, 0);
    assert_true(fabs(fit.unknowns[0] + fit.unknowns[1] - 1) < 1e-6);
    double uncertainty = ks_fit_uncertainty(&problem, &fit, 0, 0.01);
    assert_true(uncertainty > 100 && isfinite(uncertainty));
}

static void it_avoids_what_fails_but_stops_for_a_broken_file(void **state) {
    (void)state;
    ks_status failure = KS_NOT_CONVERGED;
    ks_least_squares problem = problem_of(valley, 2);
    problem.context = &failure;
    ks_fit fit = fit_from(&problem, -1.2, 1);
    assert_true(fit.unknowns[0] <= 0 && fit.unknowns[0] > -0.05);

    ks_error error;
    failure = KS_IO_FAILURE;
    fit = (ks_fit){.unknowns = {-1.2, 1}};
    assert_false(ks_least_squares_solve(&problem, &fit, &error));
    assert_int_equal(error.status, KS_IO_FAILURE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_rosenbrocks_valley),
        cmocka_unit_test(the_others_adapt_to_an_unknown_at_its_bound),
        cmocka_unit_test(a_line_has_its_textbook_errors),
        cmocka_unit_test(unknowns_that_stand_in_for_each_other_are_uncertain),
        cmocka_unit_test(it_avoids_what_fails_but_stops_for_a_broken_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
