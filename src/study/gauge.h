/* The gauge of a case's chart as an endless fabric. */
#ifndef KS_STUDY_GAUGE_H
#define KS_STUDY_GAUGE_H

#include "case/case.h"
#include "knitsim/run.h"

/* On the calling process alone. */
bool ks_study_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error);

#endif
