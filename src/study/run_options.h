/* What a run is told, beside its case, and what it tells. */
#ifndef KS_STUDY_RUN_OPTIONS_H
#define KS_STUDY_RUN_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "knitsim/status.h"

typedef struct ks_run_options {
    const char *folder;
    bool resume, overwrite;
    double max_seconds;     /* of the wall clock, or 0 */
    const char *start_from; /* a drape's folder, or NULL */
    FILE *log;              /* for progress and warnings, from rank 0; or NULL */
} ks_run_options;

/* The same on every rank. */
typedef struct ks_run_outcome {
    bool written;     /* the folder holds every output, and what follows is valid */
    ks_status status; /* KS_OK, KS_NOT_CONVERGED or KS_STOPPED */
    int64_t iterations, force_evaluations;
    uint64_t state_hash;
} ks_run_outcome;

#endif
