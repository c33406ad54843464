/* Passes over vectors of three floats a point. Memory bandwidth bounds them all. */
#ifndef KS_SOLVE_FLOAT_VECTORS_H
#define KS_SOLVE_FLOAT_VECTORS_H

#include "base/vec3.h"
#include "parallel/layout.h"

enum {
    KS_MAX_FLOAT_VECTORS = 32,
    KS_FLOATS_PADDING = 8 /* floats that a pass may read beyond a vector's end */
};

/* Over the points from `first` up to `end`: a copy of `source`; or `weight` times it, added to
 * `kept` times the vector. */
void ks_floats_from(const ks_vec3 *source, ks_index first, ks_index end, float *vector);
void ks_floats_add(const ks_vec3 *source, ks_index first, ks_index end, float weight, float kept,
                   float *vector);

/* Collective, with one reduction: `source` dotted with each vector. */
void ks_floats_dot(const ks_layout *layout, const ks_vec3 *source, const float *const *vectors,
                   int count, double *dots);

/* `sum` may be one of the vectors. */
void ks_floats_combine(const ks_layout *layout, const float *const *vectors, const double *weights,
                       int count, float *sum);

void ks_floats_advance(const ks_layout *layout, ks_vec3 *position, const float *direction,
                       double step);

#endif
