/* Chooses counts and stitch lengths by adding up the zones' pitches. What that sum leaves out, such
 * as edges and the pull of one zone on another, it learns from each full run. Every rank that makes
 * these calls gets the same bits; none is collective. */
#ifndef KS_STUDY_SIZE_DESIGN_H
#define KS_STUDY_SIZE_DESIGN_H

#include "input/table/profile.h"
#include "knitsim/size.h"
#include "study/size_gauges.h"

typedef struct ks_size_goal {
    double width, length; /* or 0 */
    ks_profile profile;   /* with no levels, if there is no table */
    ks_vary vary;
} ks_size_goal;

/* A fabric's size, predicted or measured. */
typedef struct ks_shape {
    ks_profile courses; /* a level for each */
    double length;
} ks_shape;

typedef struct ks_design {
    int wales, courses;
    double scales[KS_MAX_ZONES];    /* of the zones' stitch lengths */
    ks_pitch pitches[KS_MAX_ZONES]; /* at those scales */
    int *spans; /* the stitches of each course, if it is shaped here; else NULL */
    ks_shape predicted;
} ks_design;

typedef struct ks_designer {
    ks_size_goal goal;
    ks_pattern pattern;
    ks_zone_gauges *gauges;
    ks_design design;

    ks_profile width_bias; /* measured over summed, by the share of the courses below */
    double length_bias;
    size_t level_capacity, span_capacity;
    ks_pool pool;
} ks_designer;

/* Borrows the case and the goal's levels. Release the pool even after a failure. */
bool ks_designer_create(ks_designer *designer, const ks_case *the_case, ks_size_goal goal,
                        ks_error *error);

/* Call it once `gauges` are filled in. */
void ks_designer_start(ks_designer *designer);

/* Moves the design as near to the goal as it can. */
bool ks_designer_improve(ks_designer *designer, ks_error *error);

/* Takes in how the present design came out. */
bool ks_designer_learn(ks_designer *designer, ks_shape measured, ks_error *error);

typedef struct ks_misfit {
    double width, length; /* found less wanted; of a table, the greatest */
    double height;        /* of that level of the table */
    double worst;         /* as a share of what is allowed: a repeat, or 1% */
} ks_misfit;

ks_misfit ks_designer_judge(const ks_designer *designer, ks_shape shape);

/* A zone's stitch length in the design, to four digits; 0 if it has none. */
double ks_designer_stitch_length(const ks_designer *designer, int zone);

/* Appends a sentence on the sizes that can be reached, and the remedy. It spoils the design. */
void ks_designer_tell_reach(ks_designer *designer, char message[KS_MESSAGE_SIZE]);

double ks_shape_width(ks_shape shape);

#endif
