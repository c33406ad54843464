/* Several yarns in one material. Each has the constants that it would have alone in its zones. */
#ifndef KS_YARN_BLEND_H
#define KS_YARN_BLEND_H

#include "yarn/material.h"

/* The stitch lengths of the loops that one yarn knits. */
typedef struct ks_loop_range {
    double shortest, longest;
} ks_loop_range;

/* material.c: the constants of one yarn, without the tables. */
ks_material ks_lone_material(const ks_settings *settings, const ks_yarn_settings *yarn,
                             const ks_chart *chart, ks_loop_range loops, double load);

/* The constants of all the yarns that the chart's zones use, likewise. */
ks_material ks_blend_yarns(const ks_settings *settings, const ks_chart *chart, double load);

#endif
