/* Eight floats at once, so that each kernel is written once. The compiler's vector type supplies
 * the arithmetic operators; what they lack is here, for AVX2 and in portable form. No lane's result
 * depends on which lane it is. */
#ifndef KS_BASE_WIDE_H
#define KS_BASE_WIDE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX2__) && defined(__FMA__)
#define KS_AVX2 1
#include <immintrin.h>
#else
#define KS_AVX2 0
#endif

#define KS_KERNEL static inline __attribute__((always_inline))

enum { KS_LANES = 8 };

typedef float ks_wide __attribute__((vector_size(KS_LANES * sizeof(float))));
typedef int ks_wide_bits __attribute__((vector_size(KS_LANES * sizeof(int))));
typedef int16_t ks_wide_shorts __attribute__((vector_size(KS_LANES * sizeof(int16_t))));

/* One point with a spare lane, for work that goes point by point. */
typedef float ks_quad __attribute__((vector_size(4 * sizeof(float))));
typedef double ks_double_quad __attribute__((vector_size(4 * sizeof(double))));

typedef struct ks_wide3 {
    ks_wide x, y, z;
} ks_wide3;

#define KS_LANE_NUMBERS ((ks_wide){0, 1, 2, 3, 4, 5, 6, 7})

KS_KERNEL ks_wide ks_splat(float value) {
    return (ks_wide){value, value, value, value, value, value, value, value};
}

KS_KERNEL ks_wide ks_load(const float *from) {
    ks_wide value;
    memcpy(&value, from, sizeof value);
    return value;
}

KS_KERNEL void ks_store(float *to, ks_wide value) {
    memcpy(to, &value, sizeof value);
}

KS_KERNEL ks_wide ks_wide_abs(ks_wide a) {
    return (ks_wide)((ks_wide_bits)a & 0x7fffffff);
}

/* `value` where `a > b`, else 0. */
KS_KERNEL ks_wide ks_where_greater(ks_wide a, ks_wide b, ks_wide value) {
    return (ks_wide)((a > b) & (ks_wide_bits)value);
}

KS_KERNEL float ks_lane_sum(ks_wide a) {
    return ((a[0] + a[4]) + (a[1] + a[5])) + ((a[2] + a[6]) + (a[3] + a[7]));
}

#if KS_AVX2

KS_KERNEL ks_wide ks_fma(ks_wide a, ks_wide b, ks_wide c) {
    return _mm256_fmadd_ps(a, b, c);
}

KS_KERNEL ks_wide ks_wide_max(ks_wide a, ks_wide b) {
    return _mm256_max_ps(a, b);
}

KS_KERNEL ks_wide ks_wide_min(ks_wide a, ks_wide b) {
    return _mm256_min_ps(a, b);
}

KS_KERNEL ks_wide ks_wide_sqrt(ks_wide a) {
    return _mm256_sqrt_ps(a);
}

/* Bit i is set if lane i of `a` is greater. */
KS_KERNEL unsigned ks_lanes_greater(ks_wide a, ks_wide b) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
}

/* `later` moved up one lane, with the last lane of `earlier` in its first. */
KS_KERNEL ks_wide ks_shift_in(ks_wide earlier, ks_wide later) {
    __m256i middle = _mm256_castps_si256(_mm256_permute2f128_ps(earlier, later, 0x21));
    return _mm256_castsi256_ps(_mm256_alignr_epi8(_mm256_castps_si256(later), middle, 12));
}

/* Eight points, from one a quad to one coordinate a wide. */
KS_KERNEL ks_wide3 ks_from_quads(const ks_quad quads[KS_LANES]) {
    ks_wide q0 = _mm256_set_m128(quads[4], quads[0]);
    ks_wide q1 = _mm256_set_m128(quads[5], quads[1]);
    ks_wide q2 = _mm256_set_m128(quads[6], quads[2]);
    ks_wide q3 = _mm256_set_m128(quads[7], quads[3]);
    ks_wide low01 = _mm256_unpacklo_ps(q0, q1);
    ks_wide low23 = _mm256_unpacklo_ps(q2, q3);
    return (ks_wide3){
        _mm256_shuffle_ps(low01, low23, 0x44), _mm256_shuffle_ps(low01, low23, 0xee),
        _mm256_shuffle_ps(_mm256_unpackhi_ps(q0, q1), _mm256_unpackhi_ps(q2, q3), 0x44)};
}

KS_KERNEL ks_wide ks_fourths_of(const ks_quad quads[KS_LANES]) {
    ks_wide high01 = _mm256_unpackhi_ps(_mm256_set_m128(quads[4], quads[0]),
                                        _mm256_set_m128(quads[5], quads[1]));
    ks_wide high23 = _mm256_unpackhi_ps(_mm256_set_m128(quads[6], quads[2]),
                                        _mm256_set_m128(quads[7], quads[3]));
    return _mm256_shuffle_ps(high01, high23, 0xee);
}

/* Quad i in the low half of `pairs[i]`, and quad i + 4 in the high. */
KS_KERNEL void ks_to_far_pairs(ks_wide3 a, ks_wide fourths, ks_wide pairs[4]) {
    ks_wide low_xy = _mm256_unpacklo_ps(a.x, a.y);
    ks_wide high_xy = _mm256_unpackhi_ps(a.x, a.y);
    ks_wide low_z = _mm256_unpacklo_ps(a.z, fourths);
    ks_wide high_z = _mm256_unpackhi_ps(a.z, fourths);
    pairs[0] = _mm256_shuffle_ps(low_xy, low_z, 0x44);
    pairs[1] = _mm256_shuffle_ps(low_xy, low_z, 0xee);
    pairs[2] = _mm256_shuffle_ps(high_xy, high_z, 0x44);
    pairs[3] = _mm256_shuffle_ps(high_xy, high_z, 0xee);
}

KS_KERNEL void ks_to_full_quads(ks_wide3 a, ks_wide fourths, ks_quad quads[KS_LANES]) {
    ks_wide pairs[4];
    ks_to_far_pairs(a, fourths, pairs);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        quads[i] = _mm256_castps256_ps128(pairs[i]);
        quads[i + 4] = _mm256_extractf128_ps(pairs[i], 1);
    }
}

/* Each lane's point of `a` and then of `b`, as two quads in one wide. */
KS_KERNEL void ks_to_quad_pairs(ks_wide3 a, ks_wide3 b, ks_wide pairs[KS_LANES]) {
    ks_wide of_a[4];
    ks_wide of_b[4];
    ks_to_far_pairs(a, ks_splat(0), of_a);
    ks_to_far_pairs(b, ks_splat(0), of_b);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        pairs[i] = _mm256_permute2f128_ps(of_a[i], of_b[i], 0x20);
        pairs[i + 4] = _mm256_permute2f128_ps(of_a[i], of_b[i], 0x31);
    }
}

/* The sum of each one's lanes, then 0. */
KS_KERNEL ks_quad ks_lane_sums(ks_wide a, ks_wide b, ks_wide c) {
    ks_wide halves = _mm256_hadd_ps(_mm256_hadd_ps(a, b), _mm256_hadd_ps(c, ks_splat(0)));
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
}

KS_KERNEL ks_quad ks_quad_sqrt(ks_quad a) {
    return _mm_sqrt_ps(a);
}

KS_KERNEL ks_double_quad ks_widen(ks_quad a) {
    return _mm256_cvtps_pd(a);
}

KS_KERNEL ks_wide ks_wide_of_shorts(ks_wide_shorts a) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32((__m128i)a));
}

#else

KS_KERNEL ks_wide ks_fma(ks_wide a, ks_wide b, ks_wide c) {
    return a * b + c;
}

KS_KERNEL ks_wide ks_wide_max(ks_wide a, ks_wide b) {
    ks_wide_bits greater = a > b;
    return (ks_wide)((greater & (ks_wide_bits)a) | (~greater & (ks_wide_bits)b));
}

KS_KERNEL ks_wide ks_wide_min(ks_wide a, ks_wide b) {
    return -ks_wide_max(-a, -b);
}

KS_KERNEL ks_wide ks_wide_sqrt(ks_wide a) {
    for (int i = 0; i < KS_LANES; i++) {
        a[i] = sqrtf(a[i]);
    }
    return a;
}

KS_KERNEL unsigned ks_lanes_greater(ks_wide a, ks_wide b) {
    unsigned lanes = 0;
    for (int i = 0; i < KS_LANES; i++) {
        lanes |= (unsigned)(a[i] > b[i]) << i;
    }
    return lanes;
}

KS_KERNEL ks_wide ks_shift_in(ks_wide earlier, ks_wide later) {
    return (ks_wide){earlier[7], later[0], later[1], later[2],
                     later[3],   later[4], later[5], later[6]};
}

KS_KERNEL ks_wide3 ks_from_quads(const ks_quad quads[KS_LANES]) {
    ks_wide3 a = {{0}, {0}, {0}};
    for (int i = 0; i < KS_LANES; i++) {
        a.x[i] = quads[i][0];
        a.y[i] = quads[i][1];
        a.z[i] = quads[i][2];
    }
    return a;
}

KS_KERNEL ks_wide ks_fourths_of(const ks_quad quads[KS_LANES]) {
    return (ks_wide){quads[0][3], quads[1][3], quads[2][3], quads[3][3],
                     quads[4][3], quads[5][3], quads[6][3], quads[7][3]};
}

KS_KERNEL void ks_to_full_quads(ks_wide3 a, ks_wide fourths, ks_quad quads[KS_LANES]) {
    for (int i = 0; i < KS_LANES; i++) {
        quads[i] = (ks_quad){a.x[i], a.y[i], a.z[i], fourths[i]};
    }
}

KS_KERNEL void ks_to_quad_pairs(ks_wide3 a, ks_wide3 b, ks_wide pairs[KS_LANES]) {
    for (int i = 0; i < KS_LANES; i++) {
        pairs[i] = (ks_wide){a.x[i], a.y[i], a.z[i], 0, b.x[i], b.y[i], b.z[i], 0};
    }
}

KS_KERNEL ks_quad ks_lane_sums(ks_wide a, ks_wide b, ks_wide c) {
    return (ks_quad){ks_lane_sum(a), ks_lane_sum(b), ks_lane_sum(c), 0};
}

KS_KERNEL ks_quad ks_quad_sqrt(ks_quad a) {
    return (ks_quad){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

KS_KERNEL ks_double_quad ks_widen(ks_quad a) {
    return __builtin_convertvector(a, ks_double_quad);
}

KS_KERNEL ks_wide ks_wide_of_shorts(ks_wide_shorts a) {
    return __builtin_convertvector(a, ks_wide);
}

#endif

KS_KERNEL void ks_to_quads(ks_wide3 a, ks_quad quads[KS_LANES]) {
    ks_to_full_quads(a, ks_splat(0), quads);
}

KS_KERNEL ks_quad ks_narrow(ks_double_quad a) {
    return __builtin_convertvector(a, ks_quad);
}

KS_KERNEL ks_quad ks_half(ks_wide a, int half) {
    return half == 0 ? (ks_quad){a[0], a[1], a[2], a[3]} : (ks_quad){a[4], a[5], a[6], a[7]};
}

/* As bits; all of them if `count` is more than there are. */
KS_KERNEL unsigned ks_first_lanes(int count) {
    return count >= KS_LANES ? 0xffU : (1U << count) - 1;
}

KS_KERNEL float ks_lane_max(ks_wide a) {
    float greatest = a[0];
    for (int i = 1; i < KS_LANES; i++) {
        greatest = a[i] > greatest ? a[i] : greatest;
    }
    return greatest;
}

KS_KERNEL ks_wide3 ks_wide3_zero(void) {
    return (ks_wide3){ks_splat(0), ks_splat(0), ks_splat(0)};
}

KS_KERNEL ks_wide3 ks_wide3_splat(ks_quad a) {
    return (ks_wide3){ks_splat(a[0]), ks_splat(a[1]), ks_splat(a[2])};
}

KS_KERNEL ks_quad ks_lane_of(const ks_wide3 *a, int lane) {
    return (ks_quad){a->x[lane], a->y[lane], a->z[lane], 0};
}

KS_KERNEL void ks_set_lane(ks_wide3 *a, int lane, ks_quad point) {
    a->x[lane] = point[0];
    a->y[lane] = point[1];
    a->z[lane] = point[2];
}

KS_KERNEL ks_wide3 ks_wide3_add(ks_wide3 a, ks_wide3 b) {
    return (ks_wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

KS_KERNEL ks_wide3 ks_wide3_sub(ks_wide3 a, ks_wide3 b) {
    return (ks_wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

KS_KERNEL ks_wide3 ks_wide3_abs(ks_wide3 a) {
    return (ks_wide3){ks_wide_abs(a.x), ks_wide_abs(a.y), ks_wide_abs(a.z)};
}

KS_KERNEL ks_wide3 ks_wide3_max(ks_wide3 a, ks_wide3 b) {
    return (ks_wide3){ks_wide_max(a.x, b.x), ks_wide_max(a.y, b.y), ks_wide_max(a.z, b.z)};
}

KS_KERNEL ks_wide3 ks_wide3_scale(ks_wide3 a, ks_wide factor) {
    return (ks_wide3){a.x * factor, a.y * factor, a.z * factor};
}

/* a * factor + b */
KS_KERNEL ks_wide3 ks_wide3_fma(ks_wide3 a, ks_wide factor, ks_wide3 b) {
    return (ks_wide3){ks_fma(a.x, factor, b.x), ks_fma(a.y, factor, b.y), ks_fma(a.z, factor, b.z)};
}

KS_KERNEL ks_wide ks_wide3_dot(ks_wide3 a, ks_wide3 b) {
    return ks_fma(a.x, b.x, ks_fma(a.y, b.y, a.z * b.z));
}

#endif
