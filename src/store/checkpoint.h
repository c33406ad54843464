/* Checkpoints: the whole state of a solver, the physics that it belongs to, and the list of frames
 * so far. Calls are collective, and a failure is agreed. */
#ifndef KS_STORE_CHECKPOINT_H
#define KS_STORE_CHECKPOINT_H

#include <stdio.h>

#include "store/series.h"
#include "store/slab_reader.h"

/* Into the series' folder. Once it is verified, all but it and the one before are deleted.
 * `physics` is the text of ks_case_physics. */
bool ks_checkpoint_write(const ks_solver *solver, const ks_series *series, const char *physics,
                         ks_error *error);

typedef struct ks_checkpoint {
    ks_slab_reader *reader; /* NULL if there is none */
    int64_t iteration;
} ks_checkpoint;

/* Opens the newest that is whole, with a warning in `log` (or NULL) for each that it passes over.
 * It fails if there are checkpoints but all are damaged, or if the physics has changed. End with
 * ks_slab_close. */
bool ks_checkpoint_find(ks_checkpoint *checkpoint, ks_team *team, const char *folder,
                        const char *physics, FILE *log, ks_error *error);

/* Overwrites the solver's fields and the series' marks. */
bool ks_checkpoint_restore(const ks_checkpoint *checkpoint, const ks_solver *solver,
                           ks_series *series, ks_error *error);

#endif
