/* The sizes of a relaxed fabric. docs/measuring.md says what each means. */
#ifndef KS_MEASURE_MEASURE_H
#define KS_MEASURE_MEASURE_H

#include "knitsim/result.h"
#include "measure/gauge.h"
#include "measure/silhouette.h"
#include "measure/yarn_use.h"

typedef struct ks_course_size {
    double height; /* of its middle above the cast-on edge, along the fabric */
    double width, projected_width;
    double body_width; /* without the flare of an end */
} ks_course_size;

typedef struct ks_measures {
    ks_dimensions size;
    double body_width;
    ks_box bounds; /* of the mid-surface, in x and y */
    int64_t stitches;
    double yarn_length;
    double grams, grams_per_square_metre;
    ks_yarn_amount yarns[KS_MAX_YARNS]; /* as the case numbers them */
    ks_zone_gauge zones[KS_MAX_ZONES];  /* as the chart numbers them */
} ks_measures;

/* All are collective, and give every rank the same bits whatever their number. */

/* `courses` takes one entry a course, or is NULL. */
bool ks_measure_fabric(ks_team *team, const ks_result *result, ks_measures *measures,
                       ks_course_size *courses, ks_error *error);

/* Means over the courses and the wales of a range that lies within the fabric. */
bool ks_measure_range(ks_team *team, const ks_result *result, ks_cell_range range,
                      ks_dimensions *size, ks_error *error);

/* Also gives the silhouette, from the same reading. Only rank 0 gets `courses` and the polygons;
 * every rank releases the outline's pool. */
bool ks_measure_and_outline(ks_team *team, const ks_result *result, ks_measures *measures,
                            ks_course_size *courses, ks_outline *outline, ks_error *error);

/* The same with any cut into tiles. `outline` is zeroed, or is NULL. */
bool ks_measure_tiles(ks_team *team, const ks_result *result, ks_tiling tiling,
                      ks_measures *measures, ks_course_size *courses, ks_outline *outline,
                      ks_error *error);

#endif
