/* What a run needs of an iterative method in order to drive, watch, save and restore it. */
#ifndef KS_SOLVE_SOLVER_H
#define KS_SOLVE_SOLVER_H

#include "solve/system.h"

typedef enum ks_number_type { KS_FLOAT32, KS_FLOAT64, KS_INT32, KS_INT64 } ks_number_type;

/* One named array of a solver's state or of a frame. */
typedef struct ks_field {
    char name[32];
    ks_number_type type;
    bool per_point; /* `width` numbers an owned point; else `width` in all, alike on all ranks */
    int width;
    void *data;
} ks_field;

enum { KS_MAX_FIELDS = 64 };

typedef enum ks_stall {
    KS_MOVING,
    KS_NO_WAY_DOWN, /* every step that is tried raises the energy */
    KS_NO_GAIN,     /* neither the energy nor the residual has fallen for a long time */
} ks_stall;

typedef struct ks_progress {
    int64_t iterations, force_evaluations;
    double time; /* simulated; 0 when minimising */
    double kinetic_energy;
    ks_evaluation evaluation;
    bool converged;
    ks_stall stall; /* never with `converged` */
} ks_progress;

/* Every call is collective, and a failure is agreed. */
typedef struct ks_solver {
    void *self;
    const ks_layout *layout;
    ks_vec3 *position; /* the same array for the solver's life */

    /* Evaluates the initial state. A run that restores the fields from a checkpoint skips it. */
    bool (*start)(void *self, ks_error *error);
    bool (*step)(void *self, ks_error *error);
    ks_progress (*progress)(const void *self);

    /* Lists the whole state, "position" first, and returns the count. Overwriting those arrays with
     * saved values and stepping on gives the bits of a run that never stopped. Which fields there
     * are for each point may depend on the others. */
    int (*fields)(void *self, ks_field fields[KS_MAX_FIELDS]);
    void (*destroy)(void *self);

    ks_vec3 *spare; /* an array like `position` that holds nothing between steps; or NULL */

    /* Or NULL. After the last step: frees what only hastens further steps, and lists it no more. */
    void (*retire)(void *self);
} ks_solver;

#endif
