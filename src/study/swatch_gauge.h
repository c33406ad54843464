/* The gauge of a repeat that only a machine can knit: lace, cables or colourwork. Its carriers turn
 * at edges, so it has no endless form, and a swatch of it is measured in the middle instead. */
#ifndef KS_STUDY_SWATCH_GAUGE_H
#define KS_STUDY_SWATCH_GAUGE_H

#include "case/case.h"
#include "knitsim/run.h"

bool ks_swatch_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error);

#endif
