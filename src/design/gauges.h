/* The pitch at which a zone of a pattern rests, away from any edge, against the scale of its stitch
 * length. The two are not in proportion, since tight loops jam. */
#ifndef KS_DESIGN_GAUGES_H
#define KS_DESIGN_GAUGES_H

#include "design/pattern.h"
#include "yarn/scene.h"

enum { KS_GAUGE_SCALES = 12 };

typedef struct ks_zone_gauges {
    double least_scale, most_scale;    /* that can be knitted; 1 is always between them */
    ks_pitch pitches[KS_GAUGE_SCALES]; /* from one to the other in equal ratios; 0 for `none` */
} ks_zone_gauges;

ks_pitch ks_gauges_at(const ks_zone_gauges *gauges, double scale);

/* The mean cell of one course of a fabric of `courses`, given each zone's: across all its wales,
 * and up those that are knitted. */
ks_pitch ks_pitch_of_course(const ks_pattern *pattern, const ks_pitch *zones, int courses,
                            int course);

/* A stitch length to the four digits that a person would type. */
double ks_round_length(double length);

#endif
