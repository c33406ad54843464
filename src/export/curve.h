/* The centre line between stored nodes: the uniform Catmull-Rom spline through them. */
#ifndef KS_EXPORT_CURVE_H
#define KS_EXPORT_CURVE_H

#include "base/vec3.h"

/* One segment, as a cubic in t from 0 to 1. */
typedef struct ks_curve {
    ks_vec3 constant, linear, square, cube;
} ks_curve;

/* Beside a much longer segment, as at a yarn's tip, a full tangent would make the curve double
 * back. */
static inline ks_vec3 ks_curve_tangent(ks_vec3 before, ks_vec3 after, ks_vec3 chord) {
    ks_vec3 span = ks_sub(after, before);
    bool too_long = ks_dot(span, span) > 16 * ks_dot(chord, chord);
    return ks_scale(span, too_long ? 2 * ks_norm(chord) / ks_norm(span) : 0.5);
}

/* From nodes[1] to nodes[2]. */
static inline ks_curve ks_curve_through(const ks_vec3 nodes[4]) {
    ks_vec3 chord = ks_sub(nodes[2], nodes[1]);
    ks_vec3 leaving = ks_curve_tangent(nodes[0], nodes[2], chord);
    ks_vec3 arriving = ks_curve_tangent(nodes[1], nodes[3], chord);
    ks_vec3 cube = ks_add_scaled(ks_add(leaving, arriving), chord, -2);
    return (ks_curve){nodes[1], leaving, ks_sub(ks_sub(chord, leaving), cube), cube};
}

static inline ks_vec3 ks_curve_point(const ks_curve *curve, double t) {
    ks_vec3 inner = ks_add_scaled(curve->linear, ks_add_scaled(curve->square, curve->cube, t), t);
    return ks_add_scaled(curve->constant, inner, t);
}

static inline ks_vec3 ks_curve_velocity(const ks_curve *curve, double t) {
    return ks_add_scaled(curve->linear, ks_add_scaled(curve->square, curve->cube, 1.5 * t), 2 * t);
}

static inline ks_vec3 ks_curve_acceleration(const ks_curve *curve, double t) {
    return ks_scale(ks_add_scaled(curve->square, curve->cube, 3 * t), 2);
}

/* Stands in for the node past the end of a strand. */
static inline ks_vec3 ks_curve_beyond(ks_vec3 end, ks_vec3 previous) {
    return ks_lerp(previous, end, 2);
}

#endif
