/* The explicit midpoint rule: second order, for two force evaluations a step. Oscillations grow
 * unless they are damped. */
#include "solve/integrator.h"

static bool advance(ks_motion *motion, double step, ks_error *error) {
    double *mid_position = motion->scratch[0];
    double *mid_velocity = motion->scratch[1];
    double *mid_acceleration = motion->scratch[2];
    for (size_t i = 0; i < motion->count; i++) {
        mid_position[i] = motion->position[i] + step / 2 * motion->velocity[i];
        mid_velocity[i] = motion->velocity[i] + step / 2 * motion->acceleration[i];
    }
    if (!motion->accelerate(motion->context, motion->time + step / 2, mid_position, mid_velocity,
                            mid_acceleration, error)) {
        return false;
    }
    for (size_t i = 0; i < motion->count; i++) {
        motion->position[i] += step * mid_velocity[i];
        motion->velocity[i] += step * mid_acceleration[i];
    }
    return true;
}

const ks_stepper KS_MIDPOINT_STEPPER = {
    .name = "midpoint", .scratch_arrays = 3, .advance = advance};
