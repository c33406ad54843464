/* The gauge of a case's chart as an endless fabric. */
#ifndef KS_STUDY_GAUGE_H
#define KS_STUDY_GAUGE_H

#include "input/case.h"
#include "knitsim/run.h"

/* On the calling process alone. */
bool ks_study_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error);

/* The chart's least repeat, which borrows the chart's zones and has its tile in `pool`. */
bool ks_least_repeat(const ks_chart *chart, ks_chart *repeat, ks_pool *pool, ks_error *error);

#endif
