/* Euler's method with the velocity updated first, which makes it symplectic. First order. */
#include "solve/integrator.h"

static bool advance(ks_motion *motion, double step, ks_error *error) {
    (void)error;
    for (size_t i = 0; i < motion->count; i++) {
        motion->velocity[i] += step * motion->acceleration[i];
        motion->position[i] += step * motion->velocity[i];
    }
    return true;
}

const ks_stepper KS_EULER_STEPPER = {.name = "euler", .advance = advance};
