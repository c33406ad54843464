/* The main job: relaxes a case's fabric and fills a run's folder. */
#ifndef KS_STUDY_RELAX_H
#define KS_STUDY_RELAX_H

#include "case/case.h"
#include "knitsim/run.h"

/* Collective. The case must have passed ks_study_vet. */
bool ks_study_relax(ks_team *team, const ks_case *the_case, const ks_run_options *options,
                    ks_run_outcome *outcome, ks_error *error);

#endif
