/* A course does not lie at its own pitch beside courses of another: a rib is held open by the
 * jersey above it, and draws that in. This is only a first estimate, which full runs correct. */
#ifndef KS_DESIGN_PULL_H
#define KS_DESIGN_PULL_H

#include "start/surfaces.h"

typedef struct ks_pulled_course {
    ks_pitch rest;
    double stitches; /* across the piece as it lies */
    double pitch;    /* found */
    double scratch;
} ks_pulled_course;

void ks_find_pull(ks_pulled_course *courses, int count);

#endif
