/* Whether the compiler has kept to IEEE 754. The same bits on any rank count rest on that, and so
 * does noticing that a run has blown up. */
#ifndef KS_BASE_ARITHMETIC_H
#define KS_BASE_ARITHMETIC_H

#include <math.h>
#include <stddef.h>

#include "base/sum.h"

/* What the compiler does that it must not, or NULL. Clang defines no macro for most of these, so
 * each is tried, on values that come through `volatile` and so cannot be worked out beforehand. */
static inline const char *ks_arithmetic_fault(void) {
    const volatile double quarter = 0.25, rounder = 0x1.8p52, three = 3, five = 5, zero = 0;
    const volatile double above_one = 1 + 0x1p-30, below_one = 1 - 0x1p-30;
    volatile double result = ks_quantise(quarter, rounder);
    if (result != 0) {
        return "reorders sums";
    }
    result = above_one * below_one - 1;
    if (result != 0) {
        return "fuses products with sums";
    }
    result = five / 3;
    const volatile double quotient = five / three;
    if (result != quotient) {
        return "divides by multiplying";
    }
    const volatile double infinite = five / zero, undefined = infinite * zero;
    if (!isinf(infinite) || !isnan(undefined)) {
        return "takes every value to be finite";
    }
    return NULL;
}

#endif
