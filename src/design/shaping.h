/* Gives the courses of a draft their stitches. Shaping is paired, even and in one direction within
 * a section, whatever the pitches of single courses would ask for. */
#ifndef KS_DESIGN_SHAPING_H
#define KS_DESIGN_SHAPING_H

#include "design/draft.h"

/* The count at which a section would best start, by the present pitches; NAN if it has no width. */
double ks_best_start(const ks_draft *draft, int section);

/* Sets every span and neck. `scratch` has room for an int a course. */
void ks_shape_draft(ks_draft *draft, int cast_on, int *scratch);

#endif
