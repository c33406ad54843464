/* The sheet that stands for a knit: its rest shape, weight and stiffness come, region by region,
 * from the yarn model's endless repeats. */
#ifndef KS_STUDY_KNIT_CLOTH_H
#define KS_STUDY_KNIT_CLOTH_H

#include "case/case.h"
#include "sheet/cloth.h"

/* Every rank that calls it gets the same bits. Release the cloth even after a failure. */
bool ks_cloth_make_knit(ks_cloth *cloth, const ks_case *the_case, bool tube, ks_error *error);

#endif
