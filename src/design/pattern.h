/* A chart as something that can be knitted to other counts. Along each axis it is either a repeat,
 * which is tiled, or a picture, which is scaled in strips that keep its ribs and ridges whole. */
#ifndef KS_DESIGN_PATTERN_H
#define KS_DESIGN_PATTERN_H

#include "base/pool.h"
#include "input/chart.h"

typedef struct ks_pattern_axis {
    bool tiled;
    int source; /* the stitches of the repeat or of the picture */
    int step;   /* between the counts that can be knitted */
    int least;
} ks_pattern_axis;

typedef struct ks_pattern {
    const ks_chart *chart;
    ks_pattern_axis across, up;
    float *shares; /* of each zone in each source course: by course, then zone */
} ks_pattern;

/* Borrows the chart. */
bool ks_pattern_create(ks_pattern *pattern, const ks_chart *chart, ks_pool *pool, ks_error *error);

/* The count nearest to `wanted` that keeps the pattern whole. */
int ks_pattern_count(ks_pattern_axis axis, double wanted);

/* The zones' shares in one course of a fabric of `courses`. */
const float *ks_pattern_shares(const ks_pattern *pattern, int courses, int course);

/* The zone of one stitch of a fabric of `wales` by `courses`. */
int ks_pattern_zone_at(const ks_pattern *pattern, int wales, int courses, int wale, int course);

/* The wale of the repeat to start with, so that both edges of `wales` are alike; 0 if none does. */
int ks_pattern_even_start(const ks_pattern *pattern, int wales);

/* The pattern at other counts, in `pool`. */
bool ks_pattern_draw(const ks_pattern *pattern, int wales, int courses, ks_chart *chart,
                     ks_pool *pool, ks_error *error);

#endif
