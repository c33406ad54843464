#include "solve/pace.h"

#include "solve/stability.h"

enum { STEPS_BETWEEN_MEASURINGS = 500 };

static const double MARGIN = 0.8;         /* on the stable step, for what stiffens unseen */
static const double LEAST_SURPRISE = 1.2; /* that brings a measuring forward; within the margin */
static const double MEMORY = 0.9;         /* of rates now gone, since open contacts close again */
static const double LONGEST_STEP = 1;

void ks_pace_take_spectrum(ks_pace *pace, const ks_stepper *stepper, ks_spectrum measured) {
    ks_spectrum *known = &pace->spectrum;
    if (pace->steps_until_measuring <= 0) {
        pace->steps_until_measuring = STEPS_BETWEEN_MEASURINGS;
        pace->tolerated_surprise = ks_clamp(pace->tolerated_surprise / 2, LEAST_SURPRISE, 100);
        known->frequency *= MEMORY;
        known->greatest_damping *= MEMORY;
    } else if (measured.frequency <= 1.05 * known->frequency &&
               measured.greatest_damping <= 1.05 * known->greatest_damping) {
        /* A false alarm, as from gusts, friction or rounding. */
        pace->tolerated_surprise = LEAST_SURPRISE * pace->surprise;
    }
    if (!(measured.frequency < known->frequency)) {
        known->frequency = measured.frequency;
        known->damping = measured.damping;
    }
    known->greatest_damping = ks_max(known->greatest_damping, measured.greatest_damping);
    pace->stable_step = ks_stable_step(stepper, known);
    pace->surprise = 0;
}

void ks_pace_take_extremes(ks_pace *pace, ks_extremes extremes, double step) {
    const ks_spectrum *known = &pace->spectrum;
    double speed = ks_max(pace->extremes.speed, extremes.speed);
    double acceleration = ks_max(pace->extremes.acceleration, extremes.acceleration);
    double allowed = step * (known->frequency * known->frequency * speed +
                             known->greatest_damping * acceleration);
    double change = extremes.change_in_acceleration;
    pace->surprise = change > 0 ? ks_min(change / allowed, 1e30) : 0;
    pace->extremes = extremes;
    pace->steps_until_measuring--;
}

static double limited(double step, double limit) {
    return limit > 0 ? ks_min(step, limit) : step;
}

/* To cover `distance` from `speed`, gaining `acceleration`. */
static double time_to_cover(double distance, double speed, double acceleration) {
    return 2 * distance / (speed + sqrt(speed * speed + 2 * acceleration * distance));
}

double ks_pace_step(const ks_pace *pace, const ks_dynamics_options *options, double length_scale,
                    double closing_speed) {
    double acceleration = pace->extremes.acceleration;
    double step = ks_min(MARGIN * pace->stable_step, LONGEST_STEP);
    step = limited(limited(step, options->max_step), pace->accurate_step);
    step = limited(step, time_to_cover(length_scale / 2, 0, acceleration));
    if (options->max_motion > 0) {
        step = limited(step, time_to_cover(options->max_motion, closing_speed, acceleration));
    }
    return step;
}

bool ks_pace_accept(ks_pace *pace, double step, double error_over_tolerance) {
    /* The estimate goes as the fourth power of the step. */
    pace->accurate_step = step * ks_clamp(0.85 / sqrt(sqrt(error_over_tolerance)), 0.2, 2);
    return error_over_tolerance <= 1;
}

/* Two digits, so that the number in a message is itself safe. */
static double rounded_down(double value) {
    double unit = pow(10, floor(log10(value)) - 1);
    return floor(value / unit) * unit;
}

/* The jolt is how far acceleration alone moves a point in a step, in length scales. The further the
 * step is past the stable one, the less of a jolt it takes; no method survives four radians. */
static bool blows_up(const ks_pace *pace, double step, double length_scale) {
    double jolt = step * step * pace->extremes.acceleration / length_scale;
    double radians = step * ks_max(pace->spectrum.frequency, pace->spectrum.greatest_damping);
    return jolt > 10 || (jolt > 0.1 && step > 1.05 * pace->stable_step) || radians > 4;
}

static bool refuse_step(const ks_pace *pace, const ks_dynamics_options *options,
                        double length_scale, double time, ks_error *error) {
    const ks_stepper *stepper = ks_stepper_of(options->integrator);
    double step = options->time_step;
    ks_error_set(error, KS_NOT_CONVERGED,
                 "the motion blew up at %.4g s: a step of %.4g s is unstable for `%s`", time, step,
                 stepper->name);
    if (ks_needs_damping(stepper, &pace->spectrum)) {
        return ks_fail(error, KS_NOT_CONVERGED,
                       "%s, and so is any other, since it needs damping and there is too little. "
                       "Add damping, or use the integrator `verlet` or `rk4`",
                       error->message);
    }
    double stable = limited(step / 2, MARGIN * pace->stable_step);
    if (time == 0) { /* the accelerations are still sound, and may ask for less */
        stable = limited(stable, ks_pace_step(pace, options, length_scale, 0));
    }
    return ks_fail(error, KS_NOT_CONVERGED, "%s. A stable step is %.2g s: set %s to it, or to auto",
                   error->message, rounded_down(stable), options->step_key);
}

bool ks_pace_check(const ks_pace *pace, const ks_dynamics_options *options, double length_scale,
                   double time, ks_error *error) {
    bool finite = isfinite(pace->extremes.speed + pace->extremes.acceleration +
                           pace->spectrum.frequency + pace->spectrum.greatest_damping);
    if (!finite && (time == 0 || options->time_step == 0)) {
        return ks_fail(error, KS_NOT_CONVERGED,
                       "the forces are not finite at %.4g s. Check the stiffnesses, the mass and "
                       "the loads, or try a short fixed %s",
                       time, options->step_key);
    }
    if (!finite || blows_up(pace, options->time_step, length_scale)) {
        return refuse_step(pace, options, length_scale, time, error);
    }
    return true;
}
