/* How much of each yarn a fabric holds, and how many stitches of each zone. */
#ifndef KS_MEASURE_YARN_USE_H
#define KS_MEASURE_YARN_USE_H

#include "measure/surface.h"

typedef struct ks_yarn_amount {
    double length, grams;
} ks_yarn_amount;

typedef struct ks_yarn_use {
    ks_yarn_amount all, yarns[KS_MAX_YARNS];
    int64_t stitches[KS_MAX_ZONES]; /* a float is none, unless a chart draws it as a miss */
} ks_yarn_use;

/* Zeroed, it is empty. */
typedef struct ks_yarn_tally {
    ks_sum lengths[KS_MAX_YARNS];
    int64_t stitches[KS_MAX_ZONES];
} ks_yarn_tally;

/* Adds the tile's own loops and floats. */
void ks_tally_yarn(ks_yarn_tally *tally, const ks_surface *tile);

/* Collective. */
ks_yarn_use ks_yarn_use_of(ks_team *team, const ks_result *result, ks_yarn_tally *tally);

#endif
