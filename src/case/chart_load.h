/* From a case's image to its chart. */
#ifndef KS_CASE_CHART_LOAD_H
#define KS_CASE_CHART_LOAD_H

#include "case/case.h"

/* Needs the case's settings, image path and declared zones. Fills in the rest of its chart, drops
 * the zones that the image does not use, and may leave a warning. A chart that needs a machine is
 * knitted, unless the case is to be `unknitted`. */
bool ks_chart_load(ks_case *loaded, ks_error *error);

/* Of the colours of the tile, so the order of a palette or of the zones does not matter. */
uint64_t ks_chart_hash(const ks_chart *chart);

#endif
