/* What the pitches of a piece's structures leave out, as full runs show it. It moves the ends of
 * each section's shaping, and never a single course. */
#ifndef KS_DESIGN_BIAS_H
#define KS_DESIGN_BIAS_H

#include "design/draft.h"

/* Measured over predicted. */
typedef struct ks_bias {
    ks_profile width, rise; /* of a course, by its height; with no levels before the first run */
    double length;          /* over the sum of the rises */
} ks_bias;

double ks_bias_at(ks_profile bias, double height);

/* Takes in how a draft that was made with this bias came out. */
bool ks_bias_learn(ks_bias *bias, const ks_draft *draft, ks_shape measured, ks_pool *pool,
                   ks_error *error);

#endif
