#include "contact/obstacle.h"

/* The unit vector along `offset`, or one across `axis` where there is no offset. */
static ks_vec3 outward(ks_vec3 offset, ks_vec3 axis) {
    if (ks_dot(offset, offset) > 0) {
        return ks_unit(offset);
    }
    ks_vec3 across = ks_cross(axis, fabs(axis.x) < 0.5 ? (ks_vec3){1, 0, 0} : (ks_vec3){0, 1, 0});
    return ks_dot(across, across) > 0 ? ks_unit(across) : (ks_vec3){0, 0, 1};
}

/* The nearest point to (r, h) on the parabola h = -u^2 / 2, all in radii of its apex, is at the
 * greatest root of u^3 / 2 + (1 + h) u - r. The cubic is convex for u > 0, so from a start beyond
 * the root Newton's method falls to it steadily. */
static double nearest_on_parabola(double r, double h) {
    double linear = 1 + h;
    double u = cbrt(2 * r) + sqrt(ks_max(-2 * linear, 0));
    if (linear > 0) {
        u = ks_min(u, r / linear);
    }
    for (int i = 0; i < 100 && u > 0; i++) {
        double next = (u * u * u + r) / (1.5 * u * u + linear);
        if (!(next < u)) {
            break;
        }
        u = next;
    }
    return u;
}

double ks_obstacle_distance(const ks_obstacle *obstacle, ks_vec3 p, ks_vec3 *normal) {
    ks_vec3 axis = obstacle->axis;
    ks_vec3 offset = ks_sub(p, obstacle->point);
    double height = ks_dot(offset, axis);
    ks_vec3 radial = ks_cross(axis, ks_cross(offset, axis)); /* square to the axis even on it */
    switch (obstacle->shape) {
    case KS_SPHERE:
        *normal = outward(offset, axis);
        return ks_norm(offset) - obstacle->radius;
    case KS_CYLINDER:
        *normal = outward(radial, axis);
        return ks_norm(radial) - obstacle->radius;
    case KS_PARABOLOID: {
        double r = ks_norm(radial) / obstacle->radius;
        double h = height / obstacle->radius;
        double u = nearest_on_parabola(r, h);
        *normal = ks_unit(ks_add_scaled(axis, outward(radial, axis), u));
        return obstacle->radius * ((r - u) * u + h + u * u / 2) / sqrt(1 + u * u);
    }
    case KS_PLANE:
        break;
    }
    *normal = axis;
    return height;
}

/* No shape is curved more tightly than its radius. */
double ks_obstacle_standoff(const ks_obstacle *obstacle, double clearance, double span) {
    if (obstacle->shape == KS_PLANE) {
        return clearance;
    }
    return hypot(obstacle->radius + clearance, span / 2) - obstacle->radius;
}
