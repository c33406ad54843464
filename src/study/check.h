/* What a run would refuse and what it would take, found without building any yarn. */
#ifndef KS_STUDY_CHECK_H
#define KS_STUDY_CHECK_H

#include "case/case.h"
#include "knitsim/run.h"

/* On the calling process alone. */
bool ks_study_check(const ks_case *the_case, int ranks, ks_case_report *report, ks_error *error);

/* Its refusals, with only the stitches and the memory reported: all that a run must wait for. */
bool ks_study_vet(const ks_case *the_case, int ranks, ks_case_report *report, ks_error *error);

/* The shortest stitch that a yarn can be knitted into, and the longest that the model resolves. */
double ks_shortest_stitch(const ks_yarn_settings *yarn);
double ks_longest_stitch(const ks_yarn_settings *yarn);

/* Each zone against its own yarn. */
bool ks_check_yarn_fits(const ks_settings *settings, const ks_chart *chart, ks_error *error);

/* Whether the model is fine enough for so loose a knit. */
bool ks_check_resolution(const ks_settings *settings, const ks_chart *chart, ks_error *error);

#endif
