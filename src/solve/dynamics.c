#include "solve/dynamics.h"

#include <string.h>

#include "solve/fields.h"
#include "solve/step_control.h"
#include "solve/stop_rule.h"

enum { STATE_ARRAYS = 3, MOST_RETRIES = 30 };

typedef struct readings {
    ks_evaluation evaluation;
    double kinetic_energy;
} readings;

typedef struct counts {
    int64_t steps, force_evaluations, converged;
} counts;

typedef struct dynamics {
    ks_system system;
    ks_dynamics_options options;
    const ks_stepper *stepper;
    ks_motion motion;
    double *position_before, *velocity_before; /* of a step, where they are needed */
    ks_step_control control;
    ks_stop_watch watch;
    readings readings;
    counts counts;
    ks_pool pool;
} dynamics;

static bool evaluate(dynamics *self, double time, const double *position, const double *velocity,
                     double *acceleration, ks_evaluation *evaluation, ks_error *error) {
    const ks_system *system = &self->system;
    self->counts.force_evaluations++;
    if (!system->forces(system->model, time, (const ks_vec3 *)position, (const ks_vec3 *)velocity,
                        (ks_vec3 *)acceleration, evaluation, error)) {
        return false;
    }
    system->divide_by_mass(system->model, (ks_vec3 *)acceleration);
    return true;
}

static bool accelerate(void *self, double time, const double *position, const double *velocity,
                       double *acceleration, ks_error *error) {
    return evaluate(self, time, position, velocity, acceleration, NULL, error);
}

static void add_kinetic_energy(const dynamics *self, ks_sum *sum) {
    const ks_layout *layout = self->system.layout;
    const ks_vec3 *velocity = (const ks_vec3 *)self->motion.velocity;
    for (int block = 0; block < layout->owned_count; block++) {
        double twice = 0;
        for (ks_index i = layout->first_index[block]; i < layout->first_index[block + 1]; i++) {
            twice += self->system.mass[i] * ks_dot(velocity[i], velocity[i]);
        }
        ks_sum_add(sum, twice / 2);
    }
}

static ks_progress progress(const void *context) {
    const dynamics *self = context;
    return (ks_progress){.iterations = self->counts.steps,
                         .force_evaluations = self->counts.force_evaluations,
                         .time = self->motion.time,
                         .kinetic_energy = self->readings.kinetic_energy,
                         .evaluation = self->readings.evaluation,
                         .converged = self->counts.converged != 0};
}

/* Finds the accelerations of the state just reached, and takes its readings in one reduction. */
static bool observe(void *context, ks_error *error) {
    dynamics *self = context;
    ks_motion *motion = &self->motion;
    ks_progress now = progress(self);
    bool with_energies = now.iterations % self->options.evaluate_every == 0 ||
                         ks_stop_needs_energies(&self->watch, &self->options, &now);
    memcpy(motion->last_acceleration, motion->acceleration, motion->count * sizeof(double));
    if (!evaluate(self, motion->time, motion->position, motion->velocity, motion->acceleration,
                  with_energies ? &self->readings.evaluation : NULL, error)) {
        return false;
    }
    double greatest[] = {
        ks_greatest_difference(motion->velocity, NULL, motion->count),
        ks_greatest_difference(motion->acceleration, NULL, motion->count),
        ks_greatest_difference(motion->acceleration, motion->last_acceleration, motion->count)};
    ks_sum kinetic = {0};
    if (with_energies) {
        add_kinetic_energy(self, &kinetic);
    }
    ks_team_reduce(self->system.layout->team, &kinetic, 1, greatest, 3);
    if (with_energies) {
        self->readings.kinetic_energy = ks_sum_value(&kinetic);
    }
    ks_control_take_extremes(&self->control, (ks_extremes){greatest[0], greatest[1], greatest[2]},
                             motion->last_step);
    now = progress(self);
    self->counts.converged = ks_stop_is_reached(&self->watch, &self->options, &now);
    return true;
}

static bool check_motion(const dynamics *self, ks_error *error) {
    return ks_control_check(&self->control, &self->options, self->system.length_scale,
                            self->motion.time, error);
}

static bool measure_if_due(dynamics *self, ks_error *error) {
    if (!ks_control_wants_spectrum(&self->control)) {
        return true;
    }
    ks_spectrum spectrum;
    if (!ks_spectrum_measure(&spectrum, &self->system, &self->motion, error)) {
        return false;
    }
    ks_control_take_spectrum(&self->control, self->stepper, spectrum);
    return check_motion(self, error);
}

static bool find_relative_speed(dynamics *self, double *speed, ks_error *error) {
    const ks_system *system = &self->system;
    const ks_motion *motion = &self->motion;
    if (!system->forces(system->model, motion->time, (const ks_vec3 *)motion->position,
                        (const ks_vec3 *)motion->velocity, (ks_vec3 *)self->position_before, NULL,
                        error)) {
        return false;
    }
    float *velocity = (float *)self->position_before;
    for (size_t i = 0; i < motion->count; i++) {
        velocity[i] = (float)motion->velocity[i];
    }
    *speed = system->relative_motion(system->model, velocity, 0);
    ks_team_reduce(system->layout->team, NULL, 0, speed, 1);
    return true;
}

static bool find_automatic_step(dynamics *self, double *step, ks_error *error) {
    ks_step_control *control = &self->control;
    const ks_dynamics_options *options = &self->options;
    double length = self->system.length_scale;
    double speed = sqrt(3) * control->extremes.speed;
    double relative = speed;
    if (self->system.relative_motion != NULL &&
        ks_control_step(control, options, length, speed) <
            ks_control_step(control, options, length, 0) &&
        !find_relative_speed(self, &relative, error)) {
        return false;
    }
    *step = ks_control_step(control, options, length, ks_min(speed, relative));
    *step = self->stepper->estimates_error ? *step : ks_control_steady(control, *step);
    return true;
}

static double fit_to_end(const dynamics *self, double step) {
    const ks_dynamics_options *options = &self->options;
    double remaining = options->end_time - self->motion.time;
    if (!(remaining > 0 && remaining < 2 * step)) {
        return step;
    }
    /* No sliver is left for last, since `constrain` may divide by it. */
    return remaining <= step * (1 + 1e-6) ? remaining : remaining / 2;
}

static bool advance_within_tolerance(dynamics *self, double *step, ks_error *error) {
    ks_motion *motion = &self->motion;
    size_t bytes = motion->count * sizeof(double);
    double tolerance = self->options.step_tolerance * self->system.length_scale;
    memcpy(self->velocity_before, motion->velocity, bytes);
    for (int attempt = 0; attempt < MOST_RETRIES; attempt++) {
        if (!self->stepper->advance(motion, *step, error)) {
            return false;
        }
        ks_team_reduce(self->system.layout->team, NULL, 0, &motion->position_error, 1);
        if (ks_control_accept(&self->control, *step, motion->position_error / tolerance)) {
            return true;
        }
        memcpy(motion->position, self->position_before, bytes);
        memcpy(motion->velocity, self->velocity_before, bytes);
        *step = self->control.accurate_step;
    }
    return ks_fail(error, KS_NOT_CONVERGED,
                   "at %.4g s no step keeps the error within its tolerance. Raise step_tolerance",
                   motion->time);
}

static bool move(dynamics *self, ks_error *error) {
    const ks_system *system = &self->system;
    ks_motion *motion = &self->motion;
    double step = self->options.time_step;
    if (!(step > 0) && !find_automatic_step(self, &step, error)) {
        return false;
    }
    step = fit_to_end(self, step);
    bool adapts = self->stepper->estimates_error && self->options.time_step == 0;
    if (adapts || system->constrain != NULL) {
        memcpy(self->position_before, motion->position, motion->count * sizeof(double));
    }
    if (!(adapts ? advance_within_tolerance(self, &step, error)
                 : self->stepper->advance(motion, step, error))) {
        return false;
    }
    bool is_last = step == self->options.end_time - motion->time;
    motion->time = is_last ? self->options.end_time : motion->time + step;
    motion->last_step = step;
    self->counts.steps++;
    return system->constrain == NULL ||
           system->constrain(system->model, step, (const ks_vec3 *)self->position_before,
                             (ks_vec3 *)motion->position, (ks_vec3 *)motion->velocity, error);
}

static bool take_step(void *context, ks_error *error) {
    dynamics *self = context;
    return measure_if_due(self, error) && move(self, error) && observe(self, error) &&
           check_motion(self, error);
}

static int list_fields(void *context, ks_field fields[KS_MAX_FIELDS]) {
    dynamics *self = context;
    ks_motion *motion = &self->motion;
    const ks_field list[] = {
        {"position", KS_FLOAT64, true, 3, motion->position},
        {"velocity", KS_FLOAT64, true, 3, motion->velocity},
        {"acceleration", KS_FLOAT64, true, 3, motion->acceleration},
        {"last_acceleration", KS_FLOAT64, true, 3, motion->last_acceleration},
        KS_REAL("time", motion->time),
        KS_REAL("last_step", motion->last_step),
        KS_REAL("energy.kinetic", self->readings.kinetic_energy),
        {"steps", KS_INT64, false, 1, &self->counts.steps},
        {"force_evaluations", KS_INT64, false, 1, &self->counts.force_evaluations},
        {"converged", KS_INT64, false, 1, &self->counts.converged},
    };
    int count = ks_fields_copy(fields, list, sizeof list);
    count += ks_evaluation_fields(&self->readings.evaluation, fields + count);
    count += ks_control_fields(&self->control, fields + count);
    return count + ks_stop_fields(&self->watch, fields + count);
}

static void destroy(void *context) {
    ks_pool_release(&((dynamics *)context)->pool);
}

static int scratch_arrays(const ks_stepper *stepper) {
    return stepper->scratch_arrays > KS_SPECTRUM_SCRATCH ? stepper->scratch_arrays
                                                         : KS_SPECTRUM_SCRATCH;
}

size_t ks_dynamics_bytes_per_point(ks_integrator integrator) {
    const ks_stepper *stepper = ks_stepper_of(integrator);
    int saved_arrays = 1 + stepper->estimates_error;
    return (size_t)(STATE_ARRAYS + saved_arrays + scratch_arrays(stepper)) * sizeof(ks_vec3);
}

static void allocate(dynamics *self) {
    ks_motion *motion = &self->motion;
    ks_pool *pool = &self->pool;
    size_t count = motion->count = 3 * (size_t)self->system.layout->point_count;
    motion->velocity = KS_NEW(pool, double, count);
    motion->acceleration = KS_NEW(pool, double, count);
    motion->last_acceleration = KS_NEW(pool, double, count);
    self->position_before = KS_NEW(pool, double, count);
    self->velocity_before = KS_NEW(pool, double, self->stepper->estimates_error ? count : 0);
    for (int i = 0; i < scratch_arrays(self->stepper); i++) {
        motion->scratch[i] = KS_NEW(pool, double, count);
    }
}

static ks_dynamics_options with_defaults(ks_dynamics_options options) {
    options.step_key = options.step_key != NULL ? options.step_key : "solver.time_step";
    options.step_tolerance = options.step_tolerance > 0 ? options.step_tolerance : 1e-4;
    options.evaluate_every = options.evaluate_every > 0 ? options.evaluate_every : 1;
    return options;
}

bool ks_dynamics_create(ks_solver *solver, const ks_system *system, ks_vec3 *position,
                        const ks_dynamics_options *options, ks_error *error) {
    dynamics made = {.system = *system,
                     .options = with_defaults(*options),
                     .stepper = ks_stepper_of(options->integrator),
                     .motion = {.position = (double *)position, .accelerate = accelerate}};
    dynamics *self = made.motion.context = KS_NEW(&made.pool, dynamics, 1);
    allocate(&made);
    if (!ks_team_agree(system->layout->team, ks_pool_check(&made.pool, error), error)) {
        ks_pool_release(&made.pool);
        return false;
    }
    *self = made;
    *solver = (ks_solver){.self = self,
                          .layout = system->layout,
                          .position = position,
                          .start = observe,
                          .step = take_step,
                          .progress = progress,
                          .fields = list_fields,
                          .destroy = destroy};
    return true;
}
