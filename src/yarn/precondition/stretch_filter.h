/* Takes out of a motion of the yarn most of what would stretch it. The filter is symmetric, so it
 * also takes out of a force most of what the yarn's tension would bear. */
#ifndef KS_YARN_PRECONDITION_STRETCH_FILTER_H
#define KS_YARN_PRECONDITION_STRETCH_FILTER_H

#include "yarn/precondition/strands.h"

typedef struct ks_stretch_filter {
    const ks_yarn *yarn;
    ks_strands strands;
    float *margin_position, *margin_vector; /* three floats for each point of the margins */
    void *ghosts;
    float *rows; /* room for the strand in hand */
    size_t row_length;
} ks_stretch_filter;

/* Collective. Its arrays are in the yarn's pool. */
bool ks_stretch_filter_create(ks_stretch_filter *filter, ks_yarn *yarn, ks_error *error);
void ks_stretch_filter_release(ks_stretch_filter *filter);

/* Collective. One of these comes before each round of the blocks. The first also takes the yarn's
 * present position, which holds for the second. */
void ks_filter_fetch_forces(ks_stretch_filter *filter, const ks_vec3 *force);
void ks_filter_fetch_motions(ks_stretch_filter *filter, const float *motion);

/* In place, on one owned block's part of the vector whose margins were fetched. */
void ks_filter_block(const ks_stretch_filter *filter, int owned, float *vector);

#endif
