/* Sums whose bits do not depend on the order of their terms, and so not on the rank count. */
#ifndef KS_BASE_SUM_H
#define KS_BASE_SUM_H

#include <stdint.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||     \
    __FINITE_MATH_ONLY__
#error "Unsafe maths would make results depend on the rank count. Add -fno-fast-math, as CMake does"
#endif

enum { KS_SUM_LIMBS = 10 };

/* A fixed-point accumulator from 2^-192 to 2^128. Zeroed, it is 0. Two merge by adding their
 * words. Adding costs a few nanoseconds: sum a block in plain doubles, and add the blocks here. */
typedef struct ks_sum {
    int64_t limb[KS_SUM_LIMBS];
    int64_t unrepresentable; /* terms that were too large or not numbers */
} ks_sum;

void ks_sum_add(ks_sum *sum, double term);

/* NaN if any term was unrepresentable. */
double ks_sum_value(const ks_sum *sum);

/* For sums into arrays: multiples of one quantum add exactly in doubles while the total stays under
 * 2^53 quanta. `rounder` comes from ks_rounder. */
static inline double ks_quantise(double value, double rounder) {
    return (value + rounder) - rounder;
}

/* Makes the quantum about 2^-32 of a typical term, which leaves room for totals 2^20 times it. */
double ks_rounder(double typical);

#endif
