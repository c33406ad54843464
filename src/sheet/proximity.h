/* The closest points of the two kinds of pair by which triangle meshes can meet. */
#ifndef KS_SHEET_PROXIMITY_H
#define KS_SHEET_PROXIMITY_H

#include "base/vec3.h"
#include "parallel/layout.h"

/* The value is how many of a pair's four points belong to its first part. */
typedef enum ks_pair_kind { KS_POINT_AND_TRIANGLE = 1, KS_TWO_EDGES = 2 } ks_pair_kind;

/* Returns the shortest vector from the second part to the first. It is the sum of the four by
 * `weights`, which are positive in the first part and negative in the second. */
ks_vec3 ks_closest_approach(ks_pair_kind kind, const ks_vec3 *points, const ks_index four[4],
                            double weights[4]);

#endif
