/* A design in a knitter's words: its schedule. It is read from the counts that the chart is drawn
 * from, so the two cannot differ. */
#ifndef KS_DESIGN_INSTRUCTIONS_H
#define KS_DESIGN_INSTRUCTIONS_H

#include "case/case.h"
#include "design/draft.h"
#include "measure/yarn_use.h"

/* How a full run came out. */
typedef struct ks_sized {
    ks_shape shape;
    double *flared; /* each course's width with the flare of an end, which `shape` leaves out */
    double width, body_width; /* the greatest, and that clear of the ends */
    ks_yarn_amount all, yarns[KS_MAX_YARNS];
} ks_sized;

typedef struct ks_finished_design {
    const char *title; /* or empty */
    const ks_case *given;
    const ks_chart *chart;
    const ks_draft *draft; /* NULL if the chart was resized as a whole */
    const ks_sized *sized;
    int fashioned_loops;
} ks_finished_design;

void ks_write_instructions(FILE *stream, const ks_finished_design *design);

/* Warns of each welt that does not have the width that a table gave at its height. */
void ks_warn_of_welts(FILE *log, const ks_finished_design *design);

#endif
