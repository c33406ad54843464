/* Full runs of a case with other charts, in the folder of the trials. */
#ifndef KS_STUDY_SIZE_RUN_H
#define KS_STUDY_SIZE_RUN_H

#include "study/size_design.h"
#include "study/trials.h"

/* Collective. Recalls the chart's shape, or finds it by the run of that number. */
bool ks_size_try(ks_trials *trials, const ks_case *given, const ks_chart *chart, int number,
                 ks_pool *pool, ks_shape *shape, ks_error *error);

/* Collective. Sees that the folder holds the chart's run. */
bool ks_size_keep(ks_trials *trials, const ks_case *given, const ks_chart *chart, ks_error *error);

/* In the log. */
void ks_size_announce(const ks_trials *trials, const ks_chart *chart, int number);

#endif
