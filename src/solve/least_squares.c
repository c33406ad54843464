#include "solve/least_squares.h"

#include <string.h>

#include "base/vec3.h"

enum { MOST_TRIALS = 6 };

/* Damping is in units of the steepest unknown's curvature. Being the same for all unknowns, it
 * leaves alone those that make no difference. */
static const double FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-6, DAMPING_FACTOR = 6;

/* Keeps the normal matrix of undetermined unknowns invertible. */
static const double RIDGE = 1e-12;

typedef double matrix[KS_MOST_UNKNOWNS][KS_MOST_UNKNOWNS];

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

double ks_root_mean_square(const double *values, int count) {
    return sqrt(dot(values, values, count) / count);
}

/* Returns its greatest entry. */
static double normal_matrix(const ks_least_squares *p, const ks_fit *fit, matrix normal) {
    double greatest = 0;
    for (int i = 0; i < p->unknown_count; i++) {
        for (int j = 0; j < p->unknown_count; j++) {
            normal[i][j] = dot(fit->slopes[i], fit->slopes[j], p->residual_count);
        }
        greatest = ks_max(greatest, normal[i][i]);
    }
    return greatest;
}

/* Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix. */
static void solve_in_place(matrix a, double *b, int count) {
    for (int pivot = 0; pivot < count; pivot++) {
        for (int row = 0; row < count; row++) {
            double factor = row == pivot ? 0 : a[row][pivot] / a[pivot][pivot];
            for (int column = 0; column < count; column++) {
                a[row][column] -= factor * a[pivot][column];
            }
            b[row] -= factor * b[pivot];
        }
    }
    for (int i = 0; i < count; i++) {
        b[i] /= a[i][i];
    }
}

/* False if the fit must end; otherwise `found` says whether there are residuals here. */
static bool probe(const ks_least_squares *p, ks_fit *fit, const double *unknowns, double *residuals,
                  bool *found, ks_error *error) {
    fit->evaluations++;
    *found = p->residuals(p->context, unknowns, residuals, error);
    return *found || (error->status != KS_IO_FAILURE && error->status != KS_STOPPED);
}

/* Forwards if it can, else backwards. An unknown that can move neither way gets no slope. */
static bool find_slope(const ks_least_squares *p, ks_fit *fit, int unknown, ks_error *error) {
    double *slope = fit->slopes[unknown];
    double moved[KS_MOST_UNKNOWNS];
    memcpy(moved, fit->unknowns, sizeof moved);
    bool found = false;
    double step = 0;
    for (int sense = 1; sense >= -1 && !found; sense -= 2) {
        step = sense * p->difference;
        moved[unknown] = fit->unknowns[unknown] + step;
        bool inside = moved[unknown] >= p->low[unknown] && moved[unknown] <= p->high[unknown];
        if (inside && !probe(p, fit, moved, slope, &found, error)) {
            return false;
        }
    }
    for (int i = 0; i < p->residual_count; i++) {
        slope[i] = found ? (slope[i] - fit->residuals[i]) / step : 0;
    }
    return true;
}

static bool find_slopes(const ks_least_squares *p, ks_fit *fit, ks_error *error) {
    bool ok = true;
    for (int unknown = 0; ok && unknown < p->unknown_count; unknown++) {
        ok = find_slope(p, fit, unknown, error);
    }
    return ok;
}

/* An unknown that the descent presses against its bound stays there. */
static void propose(const ks_least_squares *p, const ks_fit *fit, double damping, double reach,
                    double *trial) {
    matrix normal;
    double step[KS_MOST_UNKNOWNS];
    double steepest = normal_matrix(p, fit, normal);
    for (int i = 0; i < p->unknown_count; i++) {
        step[i] = -dot(fit->slopes[i], fit->residuals, p->residual_count);
        if (step[i] < 0 ? fit->unknowns[i] <= p->low[i] : fit->unknowns[i] >= p->high[i]) {
            step[i] = 0;
            for (int j = 0; j < p->unknown_count; j++) {
                normal[i][j] = normal[j][i] = 0;
            }
        }
        normal[i][i] += damping * steepest + RIDGE;
    }
    solve_in_place(normal, step, p->unknown_count);
    double longest = reach;
    for (int i = 0; i < p->unknown_count; i++) {
        longest = ks_max(longest, fabs(step[i]));
    }
    for (int i = 0; i < p->unknown_count; i++) {
        trial[i] = ks_clamp(fit->unknowns[i] + step[i] * reach / longest, p->low[i], p->high[i]);
    }
}

/* Shortens the step until it helps, and takes it. `gain` stays 0 if none does. */
static bool descend(const ks_least_squares *p, ks_fit *fit, double *damping, double *gain,
                    ks_error *error) {
    double before = ks_root_mean_square(fit->residuals, p->residual_count);
    for (int turn = 0; turn < MOST_TRIALS; turn++) {
        double trial[KS_MOST_UNKNOWNS] = {0};
        double residuals[KS_MOST_RESIDUALS];
        bool found = false;
        propose(p, fit, *damping, ldexp(p->longest_step, -turn), trial);
        if (!probe(p, fit, trial, residuals, &found, error)) {
            return false;
        }
        if (found && ks_root_mean_square(residuals, p->residual_count) < before) {
            *gain = before - ks_root_mean_square(residuals, p->residual_count);
            *damping = ks_max(*damping / DAMPING_FACTOR, LEAST_DAMPING);
            memcpy(fit->unknowns, trial, sizeof trial);
            memcpy(fit->residuals, residuals, (size_t)p->residual_count * sizeof *residuals);
            return true;
        }
        *damping *= DAMPING_FACTOR;
    }
    return true;
}

bool ks_least_squares_solve(const ks_least_squares *problem, ks_fit *fit, ks_error *error) {
    for (int i = 0; i < problem->unknown_count; i++) {
        fit->unknowns[i] = ks_clamp(fit->unknowns[i], problem->low[i], problem->high[i]);
    }
    fit->iterations = 0;
    fit->evaluations = 1;
    fit->converged = false;
    bool ok = problem->residuals(problem->context, fit->unknowns, fit->residuals, error) &&
              find_slopes(problem, fit, error);
    double damping = FIRST_DAMPING;
    while (ok && !fit->converged && fit->iterations < problem->max_iterations) {
        double gain = 0;
        ok = descend(problem, fit, &damping, &gain, error) &&
             (gain == 0 || find_slopes(problem, fit, error));
        fit->iterations++;
        fit->converged =
            gain <= problem->tolerance ||
            ks_root_mean_square(fit->residuals, problem->residual_count) <= problem->tolerance;
    }
    return ok;
}

double ks_fit_variance(const ks_least_squares *problem, const ks_fit *fit, const double *slopes) {
    matrix normal;
    double column[KS_MOST_UNKNOWNS] = {0};
    double ridge = RIDGE * ks_max(1, normal_matrix(problem, fit, normal));
    for (int i = 0; i < problem->unknown_count; i++) {
        normal[i][i] += ridge;
    }
    memcpy(column, slopes, (size_t)problem->unknown_count * sizeof *slopes);
    solve_in_place(normal, column, problem->unknown_count);
    return dot(slopes, column, problem->unknown_count);
}

double ks_fit_uncertainty(const ks_least_squares *problem, const ks_fit *fit, int unknown,
                          double scatter) {
    double slopes[KS_MOST_UNKNOWNS] = {0};
    slopes[unknown] = 1;
    return scatter * sqrt(ks_fit_variance(problem, fit, slopes));
}
