/* Euler's method with the velocity updated first, which makes it symplectic. First order. */
#include "solve/integrator.h"

static bool advance(ks_motion *motion, double step, ks_error *error) {
    (void)error;
    /* The velocity in effect belongs between two steps. Kicking it by the new step alone would pump
     * energy in whenever the step follows the motion. */
    double kick = motion->last_step > 0 ? (motion->last_step + step) / 2 : step;
    for (size_t i = 0; i < motion->count; i++) {
        motion->velocity[i] += kick * motion->acceleration[i];
        motion->position[i] += step * motion->velocity[i];
    }
    return true;
}

const ks_stepper KS_EULER_STEPPER = {.name = "euler", .advance = advance};
