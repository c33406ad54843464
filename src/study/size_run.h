/* Full runs of a case with other charts, in a folder of the trials. */
#ifndef KS_STUDY_SIZE_RUN_H
#define KS_STUDY_SIZE_RUN_H

#include "design/instructions.h"
#include "study/trials.h"

typedef struct ks_size_runner {
    ks_trials *trials;
    const ks_case *given;
    const char *subfolder; /* empty, unless the piece is one of a set */
    ks_pool *pool;
    int runs;
} ks_size_runner;

/* Collective. Counts a run, and recalls how the chart came out or else makes that run. */
bool ks_size_try(ks_size_runner *runner, const ks_chart *chart, ks_sized *sized, ks_error *error);

/* Collective. Sees that the folder holds the run of a chart that has been tried. */
bool ks_size_keep(ks_size_runner *runner, const ks_chart *chart, bool is_latest, ks_error *error);

#endif
