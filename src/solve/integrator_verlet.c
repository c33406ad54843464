/* Velocity Verlet. Damping needs the new velocity before the new acceleration is known, so a step
 * leaves a prediction, and the next begins by correcting it. Second order, with damping too. */
#include "solve/integrator.h"

static bool advance(ks_motion *motion, double step, ks_error *error) {
    (void)error;
    double half_last_step = motion->last_step / 2;
    for (size_t i = 0; i < motion->count; i++) {
        double a = motion->acceleration[i];
        double v = motion->velocity[i] + half_last_step * (a - motion->last_acceleration[i]);
        motion->position[i] += step * (v + step / 2 * a);
        motion->velocity[i] = v + step * a;
    }
    return true;
}

const ks_stepper KS_VERLET_STEPPER = {.name = "verlet", .advance = advance};
