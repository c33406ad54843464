/* Spaces shapings evenly, at whole courses, in a rhythm that is simple to follow. */
#ifndef KS_DESIGN_CADENCE_H
#define KS_DESIGN_CADENCE_H

#include <stdbool.h>

/* Shapings would best fall at equal steps from `first` to `last`. */
typedef struct ks_wanted_cadence {
    double first, last;
    int count;
    int lowest, highest; /* of the courses that may have one; there are `count` at least */
} ks_wanted_cadence;

/* Fills in `count` rising courses, whose intervals differ by one at most. */
void ks_choose_cadence(ks_wanted_cadence wanted, int *courses);

#endif
