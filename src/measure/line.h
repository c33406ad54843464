/* Divides one course or wale into cells along the fabric's mid-surface.
 *
 * Each step from a stitch's centre to the next counts by its part along the line's heading. In
 * plain fabric the heading is the step's own, so a curl is followed. Where stitch types vary it is
 * averaged over their repeat, so corrugation cancels. Smoothing the heading, and not the centres,
 * leaves a curved line its full length. */
#ifndef KS_MEASURE_LINE_H
#define KS_MEASURE_LINE_H

#include <stdbool.h>

#include "base/vec3.h"

enum {
    KS_LONGEST_REPEAT = 12,                    /* a longer one counts as curl */
    KS_LINE_REACH = 2 * KS_LONGEST_REPEAT + 4, /* no cell depends on a stitch further off */
};

/* A cell, along one direction. */
typedef struct ks_extent {
    ks_vec3 start, end;
    double size;
    double pitch; /* the mean size over the repeat */
    double turn;  /* of the line's heading across the cell: about its angle, in radians */
} ks_extent;

/* A line that turns by more than this at a stitch is in a roll or a fold. */
static const double KS_ROLLED_TURN = 0.1;

typedef struct ks_line_stitch {
    bool present;
    int texture; /* equal for stitches that sit alike in the fabric */
    ks_vec3 centre;
    ks_extent span; /* the answer */

    /* Working space: the step to the next stitch. */
    int repeat;
    ks_vec3 heading;
    double advance, pitch;
} ks_line_stitch;

/* Lace and cables move loops with no change of texture. So a line that may hold them is smoothed
 * where it doubles back, or all along if it has no curl to follow. */
typedef enum ks_smoothing { KS_BY_TEXTURE, KS_ALSO_AT_KINKS, KS_EVERYWHERE } ks_smoothing;

/* A stitch with no neighbour in the line spans `lone_cell`. */
void ks_line_divide(ks_line_stitch *line, int count, ks_vec3 lone_cell, ks_smoothing smoothing);

#endif
