/* The classical fourth-order Runge-Kutta method. Putting the new velocity in place of the last
 * stage's gives a third-order position, and the gap between the two estimates the error at no
 * further force evaluation. */
#include <string.h>

#include "base/vec3.h"
#include "solve/integrator.h"

static bool advance(ks_motion *motion, double step, ks_error *error) {
    static const double SHARE_OF_STEP[] = {0.5, 0.5, 1};
    static const double WEIGHT[] = {1, 2, 2};
    double *x = motion->scratch[0];
    double *v = motion->scratch[1];
    double *a = motion->scratch[2];
    double *v_sum = motion->scratch[3];
    double *a_sum = motion->scratch[4];
    size_t bytes = motion->count * sizeof(double);
    memcpy(v, motion->velocity, bytes);
    memcpy(a, motion->acceleration, bytes);
    memset(v_sum, 0, bytes);
    memset(a_sum, 0, bytes);
    for (int stage = 0; stage < 3; stage++) {
        double ahead = SHARE_OF_STEP[stage] * step;
        for (size_t i = 0; i < motion->count; i++) {
            v_sum[i] += WEIGHT[stage] * v[i];
            a_sum[i] += WEIGHT[stage] * a[i];
            x[i] = motion->position[i] + ahead * v[i];
            v[i] = motion->velocity[i] + ahead * a[i];
        }
        if (!motion->accelerate(motion->context, motion->time + ahead, x, v, a, error)) {
            return false;
        }
    }
    double gap = 0;
    for (size_t i = 0; i < motion->count; i++) {
        motion->position[i] += step / 6 * (v_sum[i] + v[i]);
        motion->velocity[i] += step / 6 * (a_sum[i] + a[i]);
        gap = ks_max(fabs(v[i] - motion->velocity[i]), gap);
    }
    motion->position_error = step / 6 * gap;
    return true;
}

const ks_stepper KS_RK4_STEPPER = {
    .name = "rk4", .scratch_arrays = 5, .estimates_error = true, .advance = advance};
