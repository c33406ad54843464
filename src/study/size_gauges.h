/* Surveys a pattern for the gauges of its zones. */
#ifndef KS_STUDY_SIZE_GAUGES_H
#define KS_STUDY_SIZE_GAUGES_H

#include "case/case.h"
#include "design/gauges.h"

/* Fills one entry a zone of the pattern's chart; unless `scales_vary`, for a scale of 1 alone.
 * Every rank that calls it gets the same bits. */
bool ks_gauges_find(const ks_case *the_case, const ks_pattern *pattern, bool scales_vary,
                    ks_zone_gauges *gauges, ks_error *error);

#endif
