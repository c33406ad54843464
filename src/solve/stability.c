#include "solve/stability.h"

#include <string.h>

enum { STATES = 3, SQUARINGS = 36, BISECTIONS = 20 };

static const double HARMLESS_GROWTH = 1e-6;

/* With the step as the unit of time. */
typedef struct oscillator {
    double frequency, damping;
} oscillator;

static bool accelerate(void *context, double time, const double *position, const double *velocity,
                       double *acceleration, ks_error *error) {
    (void)time;
    (void)error;
    const oscillator *mode = context;
    *acceleration = -mode->frequency * mode->frequency * *position - mode->damping * *velocity;
    return true;
}

/* The state is the position, the velocity and the last acceleration. */
static void take_step(const ks_stepper *stepper, oscillator mode, double state[STATES]) {
    double acceleration = 0;
    double scratch[KS_MOST_SCRATCH];
    ks_motion motion = {.count = 1,
                        .position = &state[0],
                        .velocity = &state[1],
                        .acceleration = &acceleration,
                        .last_step = 1,
                        .last_acceleration = &state[2],
                        .context = &mode,
                        .accelerate = accelerate};
    for (int i = 0; i < KS_MOST_SCRATCH; i++) {
        motion.scratch[i] = &scratch[i];
    }
    accelerate(&mode, 0, motion.position, motion.velocity, &acceleration, NULL);
    stepper->advance(&motion, 1, NULL);
    state[2] = acceleration;
}

/* Squares the matrix over its norm, and returns that norm. */
static double square_scaled(double matrix[STATES * STATES]) {
    double norm = ks_max(ks_greatest_difference(matrix, NULL, STATES * STATES), 1e-100);
    double square[STATES * STATES] = {0};
    for (int row = 0; row < STATES; row++) {
        for (int column = 0; column < STATES; column++) {
            for (int k = 0; k < STATES; k++) {
                square[row * STATES + column] +=
                    matrix[row * STATES + k] * matrix[k * STATES + column] / (norm * norm);
            }
        }
    }
    memcpy(matrix, square, sizeof square);
    return norm;
}

/* The logarithm of the spectral radius of a step, from the norm of a very high power. */
static double growth_of(const ks_stepper *stepper, oscillator mode) {
    double matrix[STATES * STATES] = {0};
    for (int row = 0; row < STATES; row++) {
        matrix[row * STATES + row] = 1;
        take_step(stepper, mode, &matrix[row * STATES]);
    }
    double growth = 0;
    for (int i = 0; i < SQUARINGS; i++) {
        growth += ldexp(log(square_scaled(matrix)), -i);
    }
    return growth;
}

static double greatest_growth(const ks_stepper *stepper, const ks_spectrum *spectrum, double step) {
    double frequency = step * spectrum->frequency;
    double most_damping = step * spectrum->greatest_damping;
    double fastest = growth_of(stepper, (oscillator){frequency, step * spectrum->damping});
    return ks_max(fastest, ks_max(growth_of(stepper, (oscillator){frequency, most_damping}),
                                  growth_of(stepper, (oscillator){0, most_damping})));
}

double ks_stable_step(const ks_stepper *stepper, const ks_spectrum *spectrum) {
    double stable = 0;
    double unstable = 4 / ks_max(spectrum->frequency, spectrum->greatest_damping);
    if (isinf(unstable)) {
        return unstable;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double step = (stable + unstable) / 2;
        if (greatest_growth(stepper, spectrum, step) <= HARMLESS_GROWTH) {
            stable = step;
        } else {
            unstable = step;
        }
    }
    return stable;
}

bool ks_needs_damping(const ks_stepper *stepper, const ks_spectrum *spectrum) {
    const double radians_a_step = 0.07;
    oscillator mode = {radians_a_step, radians_a_step * spectrum->damping / spectrum->frequency};
    return spectrum->frequency > 0 && growth_of(stepper, mode) > HARMLESS_GROWTH;
}
