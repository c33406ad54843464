#include "base/sum.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "knitsim/status.h"

enum { LIMB_BITS = 32, LOWEST_EXPONENT = -192, MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };
static const uint64_t LIMB_MASK = 0xffffffffU;

/* For builds that bypass CMake. It is here because whatever sums links this file. */
__attribute__((constructor)) static void require_safe_arithmetic(void) {
    const char *fault = ks_arithmetic_fault();
    if (fault != NULL) {
        (void)fprintf(stderr,
                      "knitsim: error: this build has unsafe maths: its compiler %s. Build it with "
                      "CMake, or with -fno-fast-math -ffp-contract=off\n",
                      fault);
        _Exit(KS_BAD_INPUT);
    }
}

void ks_sum_add(ks_sum *sum, double term) {
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const uint64_t hidden_bit = UINT64_C(1) << MANTISSA_BITS;
    uint64_t mantissa = (bits & (hidden_bit - 1)) | hidden_bit;
    int position =
        (int)(bits >> MANTISSA_BITS & 0x7ff) - EXPONENT_BIAS - MANTISSA_BITS - LOWEST_EXPONENT;
    if (position <= -64) {
        return;
    }
    if (position < 0) {
        mantissa >>= -position;
        position = 0;
    }
    int limb = position / LIMB_BITS;
    int shift = position % LIMB_BITS;
    if (limb + 2 >= KS_SUM_LIMBS) {
        sum->unrepresentable++;
        return;
    }
    int64_t sign = term < 0 ? -1 : 1;
    uint64_t upper = mantissa >> (LIMB_BITS - shift);
    sum->limb[limb] += sign * (int64_t)(mantissa << shift & LIMB_MASK);
    sum->limb[limb + 1] += sign * (int64_t)(upper & LIMB_MASK);
    sum->limb[limb + 2] += sign * (int64_t)(upper >> LIMB_BITS);
}

double ks_sum_value(const ks_sum *sum) {
    if (sum->unrepresentable != 0) {
        return NAN;
    }
    const int64_t base = INT64_C(1) << LIMB_BITS;
    double value = 0;
    int64_t carry = 0;
    for (int i = 0; i < KS_SUM_LIMBS; i++) {
        /* Digits centred on zero keep a small negative total from borrowing from the top. */
        int64_t total = sum->limb[i] + carry;
        int64_t digit = (int64_t)((uint64_t)(total + base / 2) & LIMB_MASK) - base / 2;
        carry = (total - digit) / base;
        value = value / (double)base + (double)digit;
    }
    return ldexp(value + (double)carry * (double)base,
                 LOWEST_EXPONENT + LIMB_BITS * (KS_SUM_LIMBS - 1));
}

double ks_rounder(double typical) {
    return ldexp(1.5, ilogb(typical) + MANTISSA_BITS - 32);
}
