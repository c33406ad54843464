/* The sizes of whole courses and wales. Each tile adds up its part of a line, and sends that to the
 * one rank that completes the line, so no rank holds them all. */
#ifndef KS_MEASURE_LINE_SIZES_H
#define KS_MEASURE_LINE_SIZES_H

#include "base/list.h"
#include "measure/surface.h"

/* Zeroed but for its first two members, it is empty. */
typedef struct ks_line_tally {
    ks_team *team;
    ks_cell_range range;
    KS_LIST(struct ks_line_part) parts;
    ks_pool pool;
} ks_line_tally;

/* A line that holds stitches, in the surface where it is greatest. */
typedef struct ks_line_size {
    int rank;    /* for ks_deal: 0, which lists the courses */
    int line;    /* the range's courses, then its wales */
    int make_up; /* equal for lines of the same zones */
    int stitches;
    double size, projected;
    double across, curl; /* the means of its cells, the other way */
} ks_line_size;

/* Adds the tile's own cells that lie in the range. */
void ks_tally_lines(ks_line_tally *tally, const ks_surface *tile);

/* Collective. This rank's share of the lines, ascending, in the tally's pool; or NULL on failure.
 */
ks_line_size *ks_complete_lines(ks_line_tally *tally, size_t *count, ks_error *error);

#endif
