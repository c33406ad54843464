/* Which steps a method can take, found by running it on one damped oscillator. */
#ifndef KS_SOLVE_STABILITY_H
#define KS_SOLVE_STABILITY_H

#include "solve/spectrum.h"

/* The longest step at which no mode grows by over a millionth; infinite if nothing limits it. */
double ks_stable_step(const ks_stepper *stepper, const ks_spectrum *spectrum);

/* Whether the fastest mode grows at any step of practical length. */
bool ks_needs_damping(const ks_stepper *stepper, const ks_spectrum *spectrum);

#endif
