/* Brings a chart as a whole to a size, by its counts or its stitch lengths. It adds up the zones'
 * pitches, and learns from each full run what that sum leaves out, such as the edges and the pull
 * of one zone on another. */
#ifndef KS_DESIGN_RESIZE_H
#define KS_DESIGN_RESIZE_H

#include "design/shape.h"
#include "design/structure.h"
#include "knitsim/size.h"

typedef struct ks_size_goal {
    double width, length; /* or 0 */
    ks_profile profile;   /* with no levels, unless stitch lengths alone are to meet a table */
    ks_vary vary;
} ks_size_goal;

typedef struct ks_resized {
    int wales, courses;
    double scales[KS_MAX_ZONES];    /* of the zones' stitch lengths */
    ks_pitch pitches[KS_MAX_ZONES]; /* at those scales */
    ks_shape predicted;
} ks_resized;

typedef struct ks_resizer {
    ks_size_goal goal;
    const ks_pattern *pattern;
    const ks_zone_gauges *gauges;
    ks_resized design;

    ks_profile width_bias; /* measured over summed, by the share of the courses below */
    double length_bias;
    size_t level_capacity;
    ks_pool pool;
} ks_resizer;

/* Borrows the structure, which has its gauges, and the goal's levels. End by releasing the pool. */
void ks_resizer_start(ks_resizer *resizer, const ks_structure *structure, ks_size_goal goal);

/* Moves the design as near to the goal as it can. */
bool ks_resizer_improve(ks_resizer *resizer, ks_error *error);

bool ks_resizer_draw(const ks_resizer *resizer, ks_chart *chart, ks_pool *pool, ks_error *error);

/* Takes in how the present design came out. */
bool ks_resizer_learn(ks_resizer *resizer, ks_shape measured, ks_error *error);

ks_misfit ks_resizer_judge(const ks_resizer *resizer, ks_shape shape);

/* Appends a sentence on the sizes that can be reached, and the remedy. It spoils the design. */
void ks_resizer_tell_reach(ks_resizer *resizer, char message[KS_MESSAGE_SIZE]);

#endif
