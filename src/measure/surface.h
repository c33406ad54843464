/* The fabric's mid-surface as a mesh of cells, one a place, built a band of courses at a time. */
#ifndef KS_MEASURE_SURFACE_H
#define KS_MEASURE_SURFACE_H

#include "measure/line.h"
#include "store/result.h"

typedef enum ks_direction { KS_ALONG_COURSE, KS_ALONG_WALE } ks_direction;

enum { KS_CELL_ZONES = 4 }; /* further loops of a cell play no part in their zones' gauges */

/* All that one surface has at a place. */
typedef struct ks_surface_cell {
    bool present;
    bool live;                    /* one of its loops was left on its needle */
    uint8_t zones[KS_CELL_ZONES]; /* of its loops; or of a float, if it has none */
    int loops, floats;
    int below, above;    /* courses to the cells that it adjoins in its wale; or 0 */
    double weighed_yarn; /* the length of the first yarn that would weigh as much as its own */
    ks_vec3 centre;
    ks_vec3 foot;       /* the centre of the cell below, if empty places lie between */
    ks_extent along[2]; /* by ks_direction */
} ks_surface_cell;

/* The nearest cell of a wale beyond the courses that a band holds. */
typedef struct ks_outlier {
    ks_surface_cell cell;
    int course;
} ks_outlier;

/* A band of one surface, and enough courses on either side that its cells do not depend on where it
 * was cut. */
typedef struct ks_surface {
    const ks_result *result;
    int number;                   /* from the front */
    int first_course, end_course; /* of the band */
    int first_held, end_held;
    ks_surface_cell *cells;
    ks_outlier *lower, *higher; /* by wale */
} ks_surface;

typedef void ks_band_visitor(void *context, const ks_surface *band);

/* Shares the bands among the ranks. Not collective: agree on the outcome afterwards. */
bool ks_surface_visit(const ks_team *team, const ks_result *result, ks_band_visitor *visit,
                      void *context, ks_error *error);

/* NULL where there is no stitch. A tube's wales wrap. */
const ks_surface_cell *ks_surface_at(const ks_surface *band, int wale, int course);

/* How far the fabric curls at a cell in that direction. Between plates it cannot. */
static inline double ks_curl_of(const ks_surface *band, const ks_surface_cell *cell,
                                ks_direction direction) {
    return band->result->flat ? 0 : cell->along[direction].turn;
}

/* corners.c: anticlockwise from the bottom left, for a cell of the band. Neighbours agree to the
 * bit. */
void ks_surface_corners(const ks_surface *band, int wale, int course, ks_vec3 corners[4]);

#endif
