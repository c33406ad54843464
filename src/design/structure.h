/* What a section is knitted in: a structure that is known by name, or a part of the case's chart.
 */
#ifndef KS_DESIGN_STRUCTURE_H
#define KS_DESIGN_STRUCTURE_H

#include "design/gauges.h"
#include "design/palette.h"

typedef struct ks_structure {
    char name[KS_NAME_SIZE];
    ks_chart chart; /* its zones are the palette's */
    ks_pattern pattern;
    ks_zone_gauges *gauges; /* of each zone, for the caller to find */
} ks_structure;

/* Some courses of a chart whose zones are the first of the palette. */
ks_structure *ks_structure_of_chart(const ks_chart *chart, int first_course, int courses,
                                    const char *name, ks_pool *pool, ks_error *error);

/* As a knitter names it, such as `2x2 rib`; `chart` is the whole of `given`. A stitch length of NAN
 * is the case's. The error has no place. */
ks_structure *ks_structure_named(const char *name, double stitch_length, const ks_chart *given,
                                 ks_palette *palette, ks_pool *pool, ks_error *error);

/* Of the zones of a structure whose stitch lengths are scaled. */
void ks_structure_pitches(const ks_structure *structure, double scale,
                          ks_pitch pitches[KS_MAX_ZONES]);

/* The courses of the rib or other textured band at the foot of a picture, or 0. */
int ks_welt_courses(const ks_chart *chart);

#endif
