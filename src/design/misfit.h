/* How far a draft's size, predicted or measured, is from that of its sections. */
#ifndef KS_DESIGN_MISFIT_H
#define KS_DESIGN_MISFIT_H

#include "design/draft.h"

/* `shape` has a level for each course of the draft. `mean` gets the mean error of its widths, as a
 * share of what is allowed, or is NULL. */
ks_misfit ks_draft_misfit(const ks_draft *draft, ks_shape shape, bool lengths_vary, double *mean);

/* The mean width of the part of a welt that is to have its width, or else of all of it. */
double ks_welt_width(const ks_draft *draft, int section, ks_shape shape);

/* By how much a width may be off: a repeat. */
double ks_allowed_width(const ks_draft *draft);

#endif
