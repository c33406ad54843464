#include "solve/stability.h"
#include "unit/chain.h"

static ks_dynamics_options until(double end_time, int integrator, double step) {
    return (ks_dynamics_options){.integrator = (ks_integrator)integrator,
                                 .time_step = step,
                                 .stop = KS_WHEN_TIME_ENDS,
                                 .end_time = end_time};
}

/* A damped oscillator let go from rest at 1. */
static double released(double frequency, double damping, double time) {
    double beat = sqrt(frequency * frequency - damping * damping / 4);
    return exp(-damping * time / 2) * (cos(beat * time) + damping / 2 / beat * sin(beat * time));
}

/* Free along x and z; along y, shaken from rest, which has a short formula only without damping. */
static double error_of_run(double damping, ks_dynamics_options options, int64_t *steps) {
    chain string = {.stiffness = 4, .damping = damping, .shaking = damping == 0};
    chain_start(&string, ks_team_alone(), 1, options);
    *steps = chain_finish(&string).iterations;
    double time = chain_progress(&string).time;
    assert_true(time == options.end_time);
    double slow = mode_frequency(&string, 1);
    double fast = mode_frequency(&string, CHAIN_POINTS);
    double shaken = string.shaking * (sin(time) - sin(slow * time) / slow) / (slow * slow - 1);
    double error = 0;
    for (int i = 0; i < CHAIN_POINTS; i++) {
        ks_vec3 exact = {mode_shape(1, i) * released(slow, damping, time),
                         mode_shape(1, i) * shaken,
                         mode_shape(CHAIN_POINTS, i) / 100 * released(fast, damping, time)};
        error = ks_max(error, ks_distance(string.position[i], exact));
    }
    chain_release(&string);
    return error;
}

static void each_integrator_shows_its_order(void **state) {
    (void)state;
    const double order[] = {
        [KS_EULER] = 1, [KS_TAYLOR] = 2, [KS_MIDPOINT] = 2, [KS_VERLET] = 2, [KS_RK4] = 4};
    int64_t steps = 0;
    for (int method = 0; method <= KS_RK4; method++) {
        for (int damped = 0; damped < 2; damped++) {
            double coarse = error_of_run(0.3 * damped, until(3, method, 0.01), &steps);
            double fine = error_of_run(0.3 * damped, until(3, method, 0.005), &steps);
            assert_int_equal(steps, 600);
            assert_true(fabs(log2(coarse / fine) - order[method]) < 0.1);
        }
    }
}

static void rk4_holds_its_tolerance_without_waste(void **state) {
    (void)state;
    ks_dynamics_options options = until(10, KS_RK4, 0);
    int64_t steps[3];
    for (int i = 0; i < 3; i++) {
        options.step_tolerance = pow(10, -5 - 2 * i);
        double error = error_of_run(0, options, &steps[i]);
        assert_true(error < options.step_tolerance * (double)steps[i]);
    }
    assert_in_range(steps[2], 8 * steps[0], 12 * steps[0]); /* the fourth root of 10,000 */
}

static void stable_steps_are_the_textbook_ones(void **state) {
    (void)state;
    const ks_spectrum undamped = {.frequency = 10};
    const ks_spectrum viscous = {.greatest_damping = 10};
    assert_true(fabs(ks_stable_step(&KS_EULER_STEPPER, &undamped) - 0.2) < 1e-4);
    assert_true(fabs(ks_stable_step(&KS_VERLET_STEPPER, &undamped) - 0.2) < 1e-4);
    assert_true(fabs(ks_stable_step(&KS_RK4_STEPPER, &undamped) - sqrt(0.08)) < 1e-4);
    assert_true(fabs(ks_stable_step(&KS_MIDPOINT_STEPPER, &viscous) - 0.2) < 1e-4);
    assert_true(fabs(ks_stable_step(&KS_RK4_STEPPER, &viscous) - 0.2785) < 1e-4);
    assert_true(isinf(ks_stable_step(&KS_RK4_STEPPER, &(ks_spectrum){0})));
}

static void the_chosen_step_is_near_the_limit(void **state) {
    (void)state;
    chain string = {.stiffness = 1e6};
    ks_error error;
    chain_start(&string, ks_team_alone(), 0.1, until(0, KS_VERLET, 0));
    assert_true(chain_run(&string, 10, &error));
    const double *step = chain_field(&string, "last_step");
    double radians = *step * mode_frequency(&string, CHAIN_POINTS);
    assert_true(radians > 1.5 && radians < 1.8);
    chain_release(&string);
}

static void every_integrator_settles_on_a_stiff_floor(void **state) {
    (void)state;
    for (int method = 0; method <= KS_RK4; method++) {
        chain string = {.stiffness = 1, .damping = 8, .gravity = 3, .floor_stiffness = 3000};
        chain_start(&string, ks_team_alone(), 0,
                    (ks_dynamics_options){.integrator = (ks_integrator)method,
                                          .max_motion = 0.01,
                                          .tolerances = {1e-5, 1e-6, 1, 0},
                                          .settling_time = 1,
                                          .evaluate_every = 1000});
        ks_progress end = chain_finish(&string);
        assert_true(fabs(string.position[5].z + 1.001) < 1e-7);
        assert_true(end.kinetic_energy < 1e-6);
        chain_release(&string);
    }
}

static void no_point_moves_past_the_cap(void **state) {
    (void)state;
    chain string = {.gravity = 10};
    ks_dynamics_options options = until(1, KS_VERLET, 0);
    options.max_motion = 0.05;
    chain_start(&string, ks_team_alone(), 0, options);
    ks_error error;
    while (!chain_progress(&string).converged) {
        double before = string.position[0].z;
        assert_true(string.solver.step(string.solver.self, &error));
        assert_true(before - string.position[0].z <= 0.05 * (1 + 1e-9));
    }
    assert_true(fabs(string.position[0].z + 5) < 1e-9);
    chain_release(&string);
}

static void a_capped_step_does_not_feed_a_vibration(void **state) {
    (void)state;
    const int symplectic[] = {KS_EULER, KS_VERLET};
    for (const int *method = symplectic; method < symplectic + 2; method++) {
        for (int i = 1; i <= 8; i += 2) {
            chain string = {.stiffness = 1, .damping = 0.001};
            ks_dynamics_options options = until(8000, *method, 0);
            options.max_motion = 0.25 * i;
            chain_start(&string, ks_team_alone(), 0, options);
            ks_vec3 *velocity = chain_field(&string, "velocity");
            for (int point = 0; point < CHAIN_POINTS; point++) {
                velocity[point].x = mode_shape(CHAIN_POINTS, point);
            }
            assert_true(chain_finish(&string).kinetic_energy < 0.03); /* from 3 */
            chain_release(&string);
        }
    }
}

static double no_relative_motion(void *model, const float *direction, double enough) {
    (void)enough;
    (void)model;
    (void)direction;
    return 0;
}

static void moving_as_one_does_not_shorten_the_step(void **state) {
    (void)state;
    chain string = {.gravity = 10, .system.relative_motion = no_relative_motion};
    ks_dynamics_options options = until(1, KS_VERLET, 0);
    options.max_motion = 0.05;
    chain_start(&string, ks_team_alone(), 0, options);
    assert_in_range(chain_finish(&string).iterations, 10, 11);
    chain_release(&string);
}

static void the_energy_rule_stops_at_the_first_lull(void **state) {
    (void)state;
    chain string = {.stiffness = 4, .damping = 3, .gravity = 0.02};
    ks_error error;
    chain_start(&string, ks_team_alone(), 1, (ks_dynamics_options){.stop = KS_WHEN_ENERGY_FALLS});
    double first = chain_progress(&string).evaluation.total_energy;
    for (bool met = false; !met;) {
        double before = chain_progress(&string).evaluation.total_energy;
        assert_true(string.solver.step(string.solver.self, &error));
        double after = chain_progress(&string).evaluation.total_energy;
        met = after / first <= 0.4 && fabs(after / before - 1) <= 1e-4;
        assert_int_equal(chain_progress(&string).converged, met);
    }
    chain_release(&string);
}

static bool survives(double damping, int method, double step, ks_error *error) {
    chain string = {.stiffness = 1e4, .damping = damping};
    chain_start(&string, ks_team_alone(), 1, until(0, method, step));
    bool ok = chain_run(&string, 5000, error);
    assert_true(ok || error->status == KS_NOT_CONVERGED);
    chain_release(&string);
    return ok;
}

static void a_step_that_blows_up_names_one_that_does_not(void **state) {
    (void)state;
    const double steps[] = {0.016, 0.1, 1e200};
    for (int method = 0; method <= KS_RK4; method++) {
        for (int i = 0; i < 3; i++) {
            ks_error error;
            assert_false(survives(10, method, steps[i], &error));
            const char *advice = strstr(error.message, "A stable step is ");
            assert_non_null(advice);
            double named = strtod(advice + strlen("A stable step is "), NULL);
            assert_true(named > 0.001 && survives(10, method, named, &error));
        }
    }
}

static void only_two_integrators_ask_for_damping(void **state) {
    (void)state;
    for (int method = 0; method <= KS_RK4; method++) {
        ks_error error;
        bool needs_it = method == KS_MIDPOINT || method == KS_TAYLOR;
        assert_int_equal(survives(0, method, 0.004, &error), !needs_it);
        assert_false(survives(0, method, 0.1, &error));
        assert_int_equal(strstr(error.message, "needs damping") != NULL, needs_it);
    }
}

static void forces_that_are_not_numbers_end_the_run(void **state) {
    (void)state;
    ks_error error;
    assert_false(survives(NAN, KS_RK4, 0, &error));
    assert_non_null(strstr(error.message, "not finite"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_integrator_shows_its_order),
        cmocka_unit_test(rk4_holds_its_tolerance_without_waste),
        cmocka_unit_test(stable_steps_are_the_textbook_ones),
        cmocka_unit_test(the_chosen_step_is_near_the_limit),
        cmocka_unit_test(every_integrator_settles_on_a_stiff_floor),
        cmocka_unit_test(no_point_moves_past_the_cap),
        cmocka_unit_test(a_capped_step_does_not_feed_a_vibration),
        cmocka_unit_test(moving_as_one_does_not_shorten_the_step),
        cmocka_unit_test(the_energy_rule_stops_at_the_first_lull),
        cmocka_unit_test(a_step_that_blows_up_names_one_that_does_not),
        cmocka_unit_test(only_two_integrators_ask_for_damping),
        cmocka_unit_test(forces_that_are_not_numbers_end_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
