/* Each zone's gauge, counted as a knitter would: as far from edges as the zone allows. */
#ifndef KS_MEASURE_GAUGE_H
#define KS_MEASURE_GAUGE_H

#include "measure/surface.h"

typedef struct ks_zone_gauge {
    int64_t stitches;
    double wales_per_10cm, courses_per_10cm; /* 0 without stitches */
    double cells;     /* that the zone takes up, each shared among its loops */
    double cell_yarn; /* in one of the cells counted, weighed as the first yarn */
} ks_zone_gauge;

/* Stitches are graded by their distance from the fabric's edge, up to the margin. The next grade is
 * for those that are also that far from every other zone, and the top for those in no roll either.
 */
enum { KS_GAUGE_MARGIN = 4, KS_GAUGE_GRADES = KS_GAUGE_MARGIN + 3 };

/* One zone's. Zeroed, it is empty. */
typedef struct ks_gauge_tally {
    struct {
        ks_sum cells, width, height, yarn;
    } grade[KS_GAUGE_GRADES];
} ks_gauge_tally;

/* Adds a cell of the tile to its zones' tallies. */
void ks_gauge_count(ks_gauge_tally *tallies, const ks_surface *tile, int wale, int course);

/* Collective. It leaves the counts of stitches at 0. */
void ks_gauge_conclude(ks_team *team, ks_gauge_tally *tallies, int zone_count,
                       ks_zone_gauge *gauges);

/* Weighed yarn over area, with every zone at its gauge; or 0. */
double ks_yarn_per_area(const ks_zone_gauge *gauges, int zone_count);

#endif
