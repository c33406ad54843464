/* The pitch at which each zone of a pattern rests, away from any edge, against the scale of its
 * stitch length. The two are not in proportion, since tight loops jam. */
#ifndef KS_STUDY_SIZE_GAUGES_H
#define KS_STUDY_SIZE_GAUGES_H

#include "case/case.h"
#include "start/surfaces.h"
#include "study/size_pattern.h"

enum { KS_GAUGE_SCALES = 12 };

typedef struct ks_zone_gauges {
    double least_scale, most_scale;    /* that can be knitted; 1 is always between them */
    ks_pitch pitches[KS_GAUGE_SCALES]; /* from one to the other in equal ratios; 0 for `none` */
} ks_zone_gauges;

/* Fills one entry a zone; unless `scales_vary`, for a scale of 1 alone. Every rank that calls it
 * gets the same bits. */
bool ks_gauges_find(const ks_case *the_case, const ks_pattern *pattern, bool scales_vary,
                    ks_zone_gauges *gauges, ks_error *error);

ks_pitch ks_gauges_at(const ks_zone_gauges *gauges, double scale);

#endif
