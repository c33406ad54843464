/* What the user is told of how a run ended. */
#ifndef KS_RUN_VERDICT_H
#define KS_RUN_VERDICT_H

#include "solve/solver.h"

typedef struct ks_ending {
    const char *folder;
    ks_progress progress;
    ks_status status;       /* whatever the damage */
    const char *stopped_by; /* with KS_STOPPED */
    const char *damage;     /* NULL if no link is broken */
} ks_ending;

/* True only if the run converged undamaged. */
bool ks_verdict(const ks_ending *ending, ks_error *error);

#endif
