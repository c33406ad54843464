/* Eight floats at once, or sixteen where a file is compiled with KS_BREADTH=16. Without AVX-512,
 * sixteen are two wides. Every operation works lane by lane and rounds as it does on a wide, so the
 * breadth changes no result. */
#ifndef KS_CONTACT_BROAD_H
#define KS_CONTACT_BROAD_H

#include "base/wide.h"

#ifndef KS_BREADTH
#define KS_BREADTH 8
#endif

enum { KS_WIDES = KS_BREADTH / KS_LANES };

typedef float ks_broad __attribute__((vector_size(KS_BREADTH * sizeof(float))));
typedef unsigned ks_broad_bits __attribute__((vector_size(KS_BREADTH * sizeof(int))));

typedef struct ks_broad3 {
    ks_broad x, y, z;
} ks_broad3;

typedef union ks_broad_parts {
    ks_broad all;
    ks_wide wide[KS_WIDES];
} ks_broad_parts;

#define KS_EACH_WIDE(i) _Pragma("GCC unroll 2") for (int(i) = 0; (i) < KS_WIDES; (i)++)

#if KS_BREADTH == 16 && defined(__AVX512DQ__)

KS_KERNEL ks_wide ks_wide_of(ks_broad a, int part) {
    return part == 0 ? _mm512_castps512_ps256(a) : _mm512_extractf32x8_ps(a, 1);
}

KS_KERNEL ks_broad ks_joined(const ks_wide wides[KS_WIDES]) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(wides[0]), wides[1], 1);
}

KS_KERNEL ks_broad ks_broad_splat(float value) {
    return _mm512_set1_ps(value);
}

KS_KERNEL ks_broad ks_broad_fma(ks_broad a, ks_broad b, ks_broad c) {
    return _mm512_fmadd_ps(a, b, c);
}

KS_KERNEL ks_broad ks_broad_max(ks_broad a, ks_broad b) {
    return _mm512_max_ps(a, b);
}

KS_KERNEL ks_broad ks_broad_min(ks_broad a, ks_broad b) {
    return _mm512_min_ps(a, b);
}

KS_KERNEL ks_broad ks_broad_sqrt(ks_broad a) {
    return _mm512_sqrt_ps(a);
}

KS_KERNEL unsigned ks_broad_greater(ks_broad a, ks_broad b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
}

KS_KERNEL ks_broad_bits ks_broad_exceeds(ks_broad a, ks_broad b) {
    return (ks_broad_bits)(a > b);
}

#else

KS_KERNEL ks_wide ks_wide_of(ks_broad a, int part) {
    return (ks_broad_parts){a}.wide[part];
}

KS_KERNEL ks_broad ks_joined(const ks_wide wides[KS_WIDES]) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = wides[i];
    }
    return result.all;
}

KS_KERNEL ks_broad ks_broad_splat(float value) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = ks_splat(value);
    }
    return result.all;
}

KS_KERNEL ks_broad ks_broad_fma(ks_broad a, ks_broad b, ks_broad c) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = ks_fma(ks_wide_of(a, i), ks_wide_of(b, i), ks_wide_of(c, i));
    }
    return result.all;
}

KS_KERNEL ks_broad ks_broad_max(ks_broad a, ks_broad b) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = ks_wide_max(ks_wide_of(a, i), ks_wide_of(b, i));
    }
    return result.all;
}

KS_KERNEL ks_broad ks_broad_min(ks_broad a, ks_broad b) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = ks_wide_min(ks_wide_of(a, i), ks_wide_of(b, i));
    }
    return result.all;
}

KS_KERNEL ks_broad ks_broad_sqrt(ks_broad a) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = ks_wide_sqrt(ks_wide_of(a, i));
    }
    return result.all;
}

/* Bit i is set if lane i of `a` is greater. */
KS_KERNEL unsigned ks_broad_greater(ks_broad a, ks_broad b) {
    unsigned lanes = 0;
    KS_EACH_WIDE(i) {
        lanes |= ks_lanes_greater(ks_wide_of(a, i), ks_wide_of(b, i)) << i * KS_LANES;
    }
    return lanes;
}

/* All the bits of each lane in which `a` is greater. */
KS_KERNEL ks_broad_bits ks_broad_exceeds(ks_broad a, ks_broad b) {
    ks_broad_parts result;
    KS_EACH_WIDE(i) {
        result.wide[i] = (ks_wide)(ks_wide_of(a, i) > ks_wide_of(b, i));
    }
    return (ks_broad_bits)result.all;
}

#endif

/* The bits that are set in any lane. */
KS_KERNEL uint32_t ks_broad_union(ks_broad_bits a) {
    ks_wide_bits folded = {0};
    KS_EACH_WIDE(i) {
        folded |= (ks_wide_bits)ks_wide_of((ks_broad)a, i);
    }
    typedef uint64_t pair __attribute__((vector_size(sizeof(ks_quad))));
    const pair two = (pair)ks_half((ks_wide)folded, 0) | (pair)ks_half((ks_wide)folded, 1);
    const uint64_t one = two[0] | two[1];
    return (uint32_t)(one | one >> 32);
}

/* Of a wide whose lanes are all alike. */
KS_KERNEL ks_broad ks_broad_repeat(const ks_wide *alike) {
    return KS_WIDES == 1 ? (ks_broad_parts){.wide = {*alike}}.all : ks_broad_splat((*alike)[0]);
}

KS_KERNEL ks_broad ks_broad_load(const float from[KS_BREADTH]) {
    ks_broad value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* All the bits of each lane whose own bit is set in `lanes`. */
KS_KERNEL ks_broad_bits ks_broad_lanes(unsigned lanes) {
    static const unsigned NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    ks_broad_bits numbers;
    memcpy(&numbers, NUMBERS, sizeof numbers);
    return -(lanes >> numbers & 1);
}

/* `value` in those lanes, else 0. */
KS_KERNEL ks_broad ks_broad_where(unsigned lanes, ks_broad value) {
    return (ks_broad)(ks_broad_lanes(lanes) & (ks_broad_bits)value);
}

/* The lanes that have any bit set. Only then is the sign set in a number or in its negative. */
KS_KERNEL unsigned ks_broad_nonzero(ks_broad_bits a) {
    const ks_broad_bits one = (ks_broad_bits)ks_broad_splat(1);
    return ks_broad_greater((ks_broad)(-((a | -a) >> 31) & one), ks_broad_splat(0));
}

KS_KERNEL ks_broad ks_broad_abs(ks_broad a) {
    return (ks_broad)((ks_broad_bits)a & 0x7fffffff);
}

/* Quad `k` of each lane's row, as a point and a fourth value. */
KS_KERNEL ks_broad3 ks_broad_gather(const ks_quad *const rows[KS_BREADTH], size_t k,
                                    ks_broad *fourth) {
    ks_wide parts[4][KS_WIDES];
    KS_EACH_WIDE(i) {
        ks_quad quads[KS_LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++) {
            quads[lane] = rows[i * KS_LANES + lane][k];
        }
        const ks_wide3 point = ks_from_quads(quads);
        parts[0][i] = point.x;
        parts[1][i] = point.y;
        parts[2][i] = point.z;
        parts[3][i] = ks_fourths_of(quads);
    }
    *fourth = ks_joined(parts[3]);
    return (ks_broad3){ks_joined(parts[0]), ks_joined(parts[1]), ks_joined(parts[2])};
}

/* Each lane's point of `a` and then of `b`, as two quads in one wide. */
KS_KERNEL void ks_broad_to_quad_pairs(ks_broad3 a, ks_broad3 b, ks_wide pairs[KS_BREADTH]) {
    KS_EACH_WIDE(i) {
        ks_to_quad_pairs((ks_wide3){ks_wide_of(a.x, i), ks_wide_of(a.y, i), ks_wide_of(a.z, i)},
                         (ks_wide3){ks_wide_of(b.x, i), ks_wide_of(b.y, i), ks_wide_of(b.z, i)},
                         &pairs[(ptrdiff_t)i * KS_LANES]);
    }
}

KS_KERNEL ks_broad3 ks_broad3_zero(void) {
    return (ks_broad3){ks_broad_splat(0), ks_broad_splat(0), ks_broad_splat(0)};
}

KS_KERNEL ks_broad3 ks_broad3_add(ks_broad3 a, ks_broad3 b) {
    return (ks_broad3){a.x + b.x, a.y + b.y, a.z + b.z};
}

KS_KERNEL ks_broad3 ks_broad3_sub(ks_broad3 a, ks_broad3 b) {
    return (ks_broad3){a.x - b.x, a.y - b.y, a.z - b.z};
}

KS_KERNEL ks_broad3 ks_broad3_scale(ks_broad3 a, ks_broad factor) {
    return (ks_broad3){a.x * factor, a.y * factor, a.z * factor};
}

/* a * factor + b */
KS_KERNEL ks_broad3 ks_broad3_fma(ks_broad3 a, ks_broad factor, ks_broad3 b) {
    return (ks_broad3){ks_broad_fma(a.x, factor, b.x), ks_broad_fma(a.y, factor, b.y),
                       ks_broad_fma(a.z, factor, b.z)};
}

KS_KERNEL ks_broad ks_broad3_dot(ks_broad3 a, ks_broad3 b) {
    return ks_broad_fma(a.x, b.x, ks_broad_fma(a.y, b.y, a.z * b.z));
}

#endif
