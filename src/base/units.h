/* Quantities as users write them (`25.1 mm`, `45 dyn cm^2`, `Nm 2/28`), to and from the library's
 * mm, N, s, tonne and radian. A message says what is wrong; the caller adds where. */
#ifndef KS_BASE_UNITS_H
#define KS_BASE_UNITS_H

#include "base/error.h"

typedef enum ks_dimension {
    KS_PURE_NUMBER, /* may be written as a percentage */
    KS_LENGTH,
    KS_TIME,
    KS_MASS,
    KS_ANGLE,
    KS_SPEED,
    KS_ACCELERATION,
    KS_RATE, /* 1/s */
    KS_FORCE,
    KS_STIFFNESS,          /* N/mm: also a tension per width */
    KS_PRESSURE,           /* N/mm^2 */
    KS_MOMENT,             /* N mm: also a sheet's bending stiffness */
    KS_BENDING,            /* N mm^2 */
    KS_DAMPING,            /* N s/mm */
    KS_DAMPING_PER_LENGTH, /* N s/mm^2 */
    KS_DAMPING_PER_AREA,   /* N s/mm^3 */
    KS_LINEAR_DENSITY,     /* any yarn count */
    KS_AREAL_DENSITY,
    KS_DENSITY,
} ks_dimension;

/* Only 0 may go without its unit. `2.51 cm` and `25.1 mm` give the same bits. */
bool ks_quantity_parse(const char *text, ks_dimension dimension, double *value, ks_error *error);

/* A whole number; `1e6` and `20_000` will do. */
bool ks_integer_parse(const char *text, long long *value, ks_error *error);

/* `13:72`, or `13` for `13:13`: counted from 1, and not falling. */
bool ks_range_parse(const char *text, int *first, int *last);

/* In the dimension's usual unit, with the digits needed to read back the same bits. */
enum { KS_QUANTITY_SIZE = 64 };
void ks_quantity_format(char text[KS_QUANTITY_SIZE], double value, ks_dimension dimension);

#define KS_TEX 1e-12 /* in tonne/mm */

#endif
