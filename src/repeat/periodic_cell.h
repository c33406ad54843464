/* A chart as the repeat of an endless fabric, with the size of its cell free. It runs on the
 * calling process alone, and a few stitches relax in milliseconds. */
#ifndef KS_REPEAT_PERIODIC_CELL_H
#define KS_REPEAT_PERIODIC_CELL_H

#include "repeat/friction.h"
#include "solve/minimizer.h"
#include "yarn/yarn.h"

/* It must not move once it is created. */
typedef struct ks_periodic_cell {
    ks_team team;
    ks_pitch start;
    ks_yarn *yarn;
    ks_solver solver;
    ks_tolerances tolerances;
    ks_friction friction;
} ks_periodic_cell;

typedef struct ks_periodic_state {
    ks_pitch pitch;
    double yarn_length;    /* in the repeat, at rest */
    double weighed_length; /* of the heaviest yarn, that would weigh as much */
    ks_yarn_checks checks;
    int64_t force_evaluations;
    bool converged, stalled;
} ks_periodic_state;

/* Borrows the chart, and refuses one that cannot be knitted. Release the cell even on failure. */
bool ks_periodic_create(ks_periodic_cell *cell, const ks_chart *repeat, const ks_material *material,
                        double tolerance_scale, ks_error *error);
void ks_periodic_release(ks_periodic_cell *cell);

/* Relaxes from where the cell is now, under loads along x and y; NULL for none. Reaching
 * `max_iterations` is no failure. */
bool ks_periodic_relax(ks_periodic_cell *cell, const ks_cell_load loads[2], int64_t max_iterations,
                       ks_periodic_state *state, ks_error *error);

ks_jersey_finder ks_relax_jersey;

/* After a relaxation, begins a step of loading. The next relaxation takes `material`, which may
 * differ in its expected load alone, and meets the friction of the contacts as they are now. */
bool ks_periodic_begin_step(ks_periodic_cell *cell, const ks_material *material, ks_error *error);

#endif
