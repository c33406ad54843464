/* Each block's yarn as unbroken strands, with a margin of the yarn that runs on at either end. */
#ifndef KS_YARN_PRECONDITION_STRANDS_H
#define KS_YARN_PRECONDITION_STRANDS_H

#include "base/list.h"
#include "yarn/model.h"

enum { KS_STRAND_MARGIN = 9 };

/* Consecutive points. */
typedef struct ks_point_run {
    ks_index first;
    int32_t count;
} ks_point_run;

typedef struct ks_strand {
    int32_t first_run, run_count;
    int32_t point_count;
    int32_t margins[2];  /* the points before and after it; fewer where the yarn ends */
    size_t first_margin; /* among all the margins' points, in the order of the yarn */
} ks_strand;

typedef struct ks_strands {
    KS_LIST(ks_strand) all;
    size_t *first; /* of each owned block, and the end */
    KS_LIST(ks_point_run) runs;
    ks_index *margin_points; /* own, or ghosts beyond the layout's count */
    size_t margin_count;
    int32_t longest; /* in points, with its margins */
    ks_halo *halo;
} ks_strands;

/* Collective. The arrays are in the yarn's pool, but the halo must be destroyed. */
bool ks_find_strands(ks_strands *strands, ks_yarn *yarn, ks_error *error);

#endif
