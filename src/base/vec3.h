/* Points and vectors. Throughout the library the units are mm, N, s and tonne (N s^2 / mm). */
#ifndef KS_BASE_VEC3_H
#define KS_BASE_VEC3_H

#include <math.h>

#define KS_PI 3.14159265358979323846
#define KS_GRAVITY 9806.65

typedef struct ks_vec3 {
    double x, y, z;
} ks_vec3;

typedef struct ks_box {
    ks_vec3 low, high;
} ks_box;

static inline ks_vec3 ks_add(ks_vec3 a, ks_vec3 b) {
    return (ks_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ks_vec3 ks_sub(ks_vec3 a, ks_vec3 b) {
    return (ks_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ks_vec3 ks_scale(ks_vec3 a, double factor) {
    return (ks_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline ks_vec3 ks_add_scaled(ks_vec3 a, ks_vec3 b, double factor) {
    return ks_add(a, ks_scale(b, factor));
}

static inline ks_vec3 ks_lerp(ks_vec3 a, ks_vec3 b, double share) {
    return ks_add_scaled(a, ks_sub(b, a), share);
}

static inline double ks_dot(ks_vec3 a, ks_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ks_vec3 ks_cross(ks_vec3 a, ks_vec3 b) {
    return (ks_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double ks_norm(ks_vec3 a) {
    return sqrt(ks_dot(a, a));
}

static inline double ks_distance(ks_vec3 a, ks_vec3 b) {
    return ks_norm(ks_sub(a, b));
}

/* The zero vector stays zero. */
static inline ks_vec3 ks_unit(ks_vec3 a) {
    double length = ks_norm(a);
    return length > 0 ? ks_scale(a, 1 / length) : a;
}

/* What is left of `a` without its part along a unit vector. */
static inline ks_vec3 ks_across(ks_vec3 a, ks_vec3 unit) {
    return ks_add_scaled(a, unit, -ks_dot(a, unit));
}

/* Of a 3 x 3 matrix, given by its rows or by its columns. Returns its determinant. */
static inline double ks_cofactors(const ks_vec3 matrix[3], ks_vec3 cofactors[3]) {
    for (int k = 0; k < 3; k++) {
        cofactors[k] = ks_cross(matrix[(k + 1) % 3], matrix[(k + 2) % 3]);
    }
    return ks_dot(matrix[0], cofactors[0]);
}

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double ks_min(double a, double b) {
    return a < b ? a : b;
}

static inline double ks_max(double a, double b) {
    return a > b ? a : b;
}

static inline double ks_clamp(double value, double low, double high) {
    return ks_min(ks_max(value, low), high);
}

static inline ks_box ks_box_empty(void) {
    return (ks_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline ks_box ks_box_include(ks_box box, ks_vec3 p) {
    return (ks_box){{ks_min(box.low.x, p.x), ks_min(box.low.y, p.y), ks_min(box.low.z, p.z)},
                    {ks_max(box.high.x, p.x), ks_max(box.high.y, p.y), ks_max(box.high.z, p.z)}};
}

#endif
