/* The Taylor series of position and of velocity, each to its second derivative. The velocity's
 * comes from the last two accelerations; without it the method would be first order. One force
 * evaluation a step. Oscillations grow unless they are damped. */
#include "solve/integrator.h"

static bool advance(ks_motion *motion, double step, ks_error *error) {
    (void)error;
    double lead = motion->last_step > 0 ? step / (2 * motion->last_step) : 0;
    for (size_t i = 0; i < motion->count; i++) {
        double a = motion->acceleration[i];
        motion->position[i] += step * (motion->velocity[i] + step / 2 * a);
        motion->velocity[i] += step * (a + lead * (a - motion->last_acceleration[i]));
    }
    return true;
}

const ks_stepper KS_TAYLOR_STEPPER = {.name = "taylor", .advance = advance};
