/* A system's fastest rates, by power iteration on finite differences of its accelerations. */
#ifndef KS_SOLVE_SPECTRUM_H
#define KS_SOLVE_SPECTRUM_H

#include "solve/integrator.h"
#include "solve/system.h"

/* A mode obeys x'' + damping x' + frequency^2 x = 0. */
typedef struct ks_spectrum {
    double frequency;        /* the highest */
    double damping;          /* of that mode */
    double greatest_damping; /* of any mode */
} ks_spectrum;

enum { KS_SPECTRUM_SCRATCH = 3 };

/* Collective, with the same bits on any rank count. Takes about 25 force evaluations, and changes
 * only the scratch arrays of `motion`. */
bool ks_spectrum_measure(ks_spectrum *spectrum, const ks_system *system, const ks_motion *motion,
                         ks_error *error);

/* The greatest magnitude among a[i] - b[i] on this rank, or NaN if one is. `b` may be NULL. */
double ks_greatest_difference(const double *a, const double *b, size_t count);

#endif
