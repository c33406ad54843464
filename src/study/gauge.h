/* The gauge of a case's chart as an endless fabric. */
#ifndef KS_STUDY_GAUGE_H
#define KS_STUDY_GAUGE_H

#include "case/case.h"
#include "knitsim/run.h"

/* On the calling process alone. */
bool ks_study_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error);

#define KS_GRAMS_PER_M2 1e12 /* in a tonne per square millimetre */

/* Fails, with the remedy, unless a repeat has settled whole. */
bool ks_check_repeat(int64_t links_broken, bool stalled, bool converged, int64_t max_iterations,
                     ks_error *error);

#endif
