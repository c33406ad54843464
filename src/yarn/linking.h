/* Gauss's linking number, for strands with loose ends. */
#ifndef KS_YARN_LINKING_H
#define KS_YARN_LINKING_H

#include "base/vec3.h"

/* It has `chords` + 1 points. */
typedef struct ks_polyline {
    const ks_vec3 *points;
    int chords;
} ks_polyline;

/* Half the signed crossings of two strands, averaged over every direction of view. No turn or
 * change of scale alters it, bending alters it gradually, and it jumps by 1 when one strand passes
 * through the other. */
double ks_linking_number(ks_polyline a, ks_polyline b);

#endif
