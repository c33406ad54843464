/* A few bounded unknowns, fitted by Levenberg and Marquardt's method to residuals that are costly
 * and a little noisy. Slopes are finite differences. It is serial: ranks that get the same
 * residuals take the same steps. */
#ifndef KS_SOLVE_LEAST_SQUARES_H
#define KS_SOLVE_LEAST_SQUARES_H

#include "base/error.h"

enum { KS_MOST_UNKNOWNS = 12, KS_MOST_RESIDUALS = 320 };

/* Scale the unknowns alike, so that a change of 1 is a large one: logarithms do well. */
typedef struct ks_least_squares {
    int unknown_count, residual_count;
    double low[KS_MOST_UNKNOWNS], high[KS_MOST_UNKNOWNS];
    double difference;   /* the step of a finite difference; well above the noise */
    double longest_step; /* of any unknown in one iteration */
    double tolerance;    /* it ends when no step lowers the residuals' root mean square by this */
    int max_iterations;

    /* A failure with KS_IO_FAILURE or KS_STOPPED ends the fit, and so does any at the start.
     * Other failures mark places to stay away from. */
    bool (*residuals)(void *context, const double *unknowns, double *residuals, ks_error *error);
    void *context;
} ks_least_squares;

typedef struct ks_fit {
    double unknowns[KS_MOST_UNKNOWNS]; /* the start, then the answer */
    double residuals[KS_MOST_RESIDUALS];
    double slopes[KS_MOST_UNKNOWNS][KS_MOST_RESIDUALS]; /* at the answer */
    int iterations, evaluations;
    bool converged;
} ks_fit;

bool ks_least_squares_solve(const ks_least_squares *problem, ks_fit *fit, ks_error *error);

double ks_root_mean_square(const double *values, int count);

/* The variance of a figure that has these slopes against the unknowns, if each residual's is 1. */
double ks_fit_variance(const ks_least_squares *problem, const ks_fit *fit, const double *slopes);

/* The standard error of an unknown if each residual has one of `scatter`, with the other unknowns
 * free to make up for it. It is huge, but finite, for one that the residuals do not determine. */
double ks_fit_uncertainty(const ks_least_squares *problem, const ks_fit *fit, int unknown,
                          double scatter);

#endif
