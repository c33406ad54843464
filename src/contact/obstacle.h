/* Rigid shapes that yarn and sheet rest against. */
#ifndef KS_CONTACT_OBSTACLE_H
#define KS_CONTACT_OBSTACLE_H

#include "base/vec3.h"

typedef enum ks_obstacle_shape {
    KS_PLANE,
    KS_SPHERE,
    KS_CYLINDER,
    KS_PARABOLOID
} ks_obstacle_shape;

typedef struct ks_obstacle {
    ks_obstacle_shape shape;
    ks_vec3 point;   /* on the plane, the centre, on the axis, or the apex */
    ks_vec3 axis;    /* unit: the plane's normal, the cylinder's axis, or where the apex points */
    double radius;   /* of curvature at the apex, for a paraboloid */
    double friction; /* Coulomb coefficient */
} ks_obstacle;

/* The signed distance, negative inside. `normal` gets its gradient. */
double ks_obstacle_distance(const ks_obstacle *obstacle, ks_vec3 p, ks_vec3 *normal);

/* How far off the corners of a flat facet must stand for all of it to keep `clearance`. `span` is
 * the diameter of the circle through them. */
double ks_obstacle_standoff(const ks_obstacle *obstacle, double clearance, double span);

#endif
