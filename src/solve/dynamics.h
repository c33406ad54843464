/* Time stepping for any ks_system, yarn or sheet.
 *
 * A chosen step is stable, but an impact on a contact that is the stiffest part of the system lasts
 * only a step or two. With little damping, Euler's and Verlet's methods may never settle. */
#ifndef KS_SOLVE_DYNAMICS_H
#define KS_SOLVE_DYNAMICS_H

#include "solve/integrator.h"
#include "solve/settling.h"
#include "solve/solver.h"

typedef enum ks_dynamics_stop {
    KS_WHEN_SETTLED,      /* solve/settling.h, and kinetic energy within its energy tolerance */
    KS_WHEN_ENERGY_FALLS, /* the paper's: U / U0 <= 0.4 and |U / (the U before) - 1| <= 1e-4 */
    KS_WHEN_TIME_ENDS,    /* never, without an end time */
} ks_dynamics_stop;

/* A number left at 0 sets no limit, or takes the default. */
typedef struct ks_dynamics_options {
    ks_integrator integrator;
    double time_step;     /* fixed, for rk4 too; by default each step is chosen to be stable */
    const char *step_key; /* the case's key for it, in messages; default "solver.time_step" */

    /* These bound the steps that are chosen. */
    double max_step;
    double max_motion;     /* a step; against near neighbours if the system has relative_motion */
    double step_tolerance; /* of rk4's error a step, as a share of the length scale; default 1e-4 */

    ks_dynamics_stop stop;
    double end_time; /* reaching it counts as converged, whatever the rule */
    ks_tolerances tolerances;
    double settling_time; /* the window in simulated time; by default tolerances.window steps */

    /* Steps between evaluations of the energies; default 1. A stop rule adds those it needs. */
    int evaluate_every;
} ks_dynamics_options;

/* Collective. Copies `system`, and borrows `position`, which it moves. The points start at rest.
 * The forces must not remember their calls, since many are made at states that are only tried.
 * Where `constrain` holds a point against a force, only Euler's method leaves its velocity at 0;
 * the others leave half a step's acceleration. */
bool ks_dynamics_create(ks_solver *solver, const ks_system *system, ks_vec3 *position,
                        const ks_dynamics_options *options, ks_error *error);

/* Besides the positions. */
size_t ks_dynamics_bytes_per_point(ks_integrator integrator);

#endif
