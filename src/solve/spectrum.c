#include "solve/spectrum.h"

#include <string.h>

#include "base/hash.h"

enum { STIFFNESS_ITERATIONS = 16, DAMPING_ITERATIONS = 6 };

/* As a share of the length scale: well above the rounding of forces found in single precision. */
static const double NUDGE = 1e-3;

typedef struct probe {
    const ks_layout *layout;
    const ks_motion *motion;
    double *direction; /* its greatest magnitude is 1 */
    double *nudged, *response;
} probe;

typedef enum variable { POSITION, VELOCITY } variable;

/* Magnitudes order as their bits do, with NaN on top, and integer maxima vectorise. */
double ks_greatest_difference(const double *a, const double *b, size_t count) {
    int64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        double magnitude = fabs(b != NULL ? a[i] - b[i] : a[i]);
        int64_t bits;
        memcpy(&bits, &magnitude, sizeof bits);
        greatest = bits > greatest ? bits : greatest;
    }
    double value;
    memcpy(&value, &greatest, sizeof value);
    return value;
}

static void fill_with_noise(const probe *self) {
    const ks_layout *layout = self->layout;
    const uint32_t word = 0;
    size_t next = 0;
    for (int i = 0; i < layout->owned_count; i++) {
        const ks_id *first = &layout->first_id[layout->owned[i]];
        for (ks_id number = 3 * first[0]; number < 3 * first[1]; number++) {
            uint64_t bits = ks_hash_piece((uint64_t)number * sizeof word, &word, sizeof word);
            self->direction[next++] = (double)(bits >> 11) * 0x1p-52 - 1;
        }
    }
}

/* The response is minus the change in acceleration, per unit of nudge along the direction. */
static bool respond(const probe *self, variable which, double nudge, ks_error *error) {
    const ks_motion *motion = self->motion;
    const double *values = which == POSITION ? motion->position : motion->velocity;
    for (size_t i = 0; i < motion->count; i++) {
        self->nudged[i] = values[i] + nudge * self->direction[i];
    }
    if (!motion->accelerate(
            motion->context, motion->time, which == POSITION ? self->nudged : motion->position,
            which == VELOCITY ? self->nudged : motion->velocity, self->response, error)) {
        return false;
    }
    double per_nudge = 1 / nudge;
    for (size_t i = 0; i < motion->count; i++) {
        self->response[i] = (motion->acceleration[i] - self->response[i]) * per_nudge;
    }
    return true;
}

/* The maximum norm sees one stiff contact at once, however large the system around it. */
static bool find_greatest_rate(const probe *self, variable which, double nudge, int iterations,
                               double *rate, ks_error *error) {
    size_t count = self->motion->count;
    fill_with_noise(self);
    for (int iteration = 0; iteration < iterations; iteration++) {
        if (!respond(self, which, nudge, error)) {
            return false;
        }
        *rate = ks_greatest_difference(self->response, NULL, count);
        ks_team_reduce(self->layout->team, NULL, 0, rate, 1);
        if (!(*rate > 0 && *rate < INFINITY)) {
            break;
        }
        double scale = 1 / *rate;
        for (size_t i = 0; i < count; i++) {
            self->direction[i] = self->response[i] * scale;
        }
    }
    return true;
}

static double rayleigh_quotient(const probe *self) {
    const ks_layout *layout = self->layout;
    ks_sum sums[2] = {0};
    for (int block = 0; block < layout->owned_count; block++) {
        double along = 0;
        double square = 0;
        for (ks_index i = 3 * layout->first_index[block]; i < 3 * layout->first_index[block + 1];
             i++) {
            along += self->direction[i] * self->response[i];
            square += self->direction[i] * self->direction[i];
        }
        ks_sum_add(&sums[0], along);
        ks_sum_add(&sums[1], square);
    }
    ks_team_reduce(layout->team, sums, 2, NULL, 0);
    return ks_sum_value(&sums[0]) / ks_sum_value(&sums[1]);
}

bool ks_spectrum_measure(ks_spectrum *spectrum, const ks_system *system, const ks_motion *motion,
                         ks_error *error) {
    probe self = {system->layout, motion, motion->scratch[0], motion->scratch[1],
                  motion->scratch[2]};
    double nudge = NUDGE * system->length_scale;
    double stiffness = 0;
    if (!find_greatest_rate(&self, POSITION, nudge, STIFFNESS_ITERATIONS, &stiffness, error)) {
        return false;
    }
    spectrum->frequency = sqrt(stiffness);
    double speed_nudge = nudge * ks_max(spectrum->frequency, 1);
    if (!respond(&self, VELOCITY, speed_nudge, error)) {
        return false;
    }
    spectrum->damping = ks_max(rayleigh_quotient(&self), 0);
    return find_greatest_rate(&self, VELOCITY, speed_nudge, DAMPING_ITERATIONS,
                              &spectrum->greatest_damping, error);
}
