/* The outline of a surface as seen from above, along z. Triangles are drawn on a fine bitmap whose
 * border is then traced, so folds, rolls, islands and holes need no special care. */
#ifndef KS_MEASURE_SILHOUETTE_H
#define KS_MEASURE_SILHOUETTE_H

#include <stdint.h>

#include "base/pool.h"
#include "base/vec3.h"
#include "parallel/team.h"

/* Closed polygons at z = 0: anticlockwise around fabric, clockwise around holes. */
typedef struct ks_outline {
    ks_box bounds;
    int polygon_count;
    size_t *first_point; /* [polygon_count + 1] */
    ks_vec3 *points;
    ks_pool pool;
} ks_outline;

typedef struct ks_silhouette {
    ks_box bounds;
    int columns, rows, row_words;
    double pixel_width, pixel_height;
    uint64_t *bits;
    ks_pool pool;
} ks_silhouette;

/* `bounds` is the same on all ranks, and holds every triangle. Pixels are `finest` wide, or as
 * much wider as keeps the bitmap to 2 MB. Release the pool afterwards, whatever the outcome. */
bool ks_silhouette_begin(ks_silhouette *silhouette, ks_box bounds, double finest, ks_error *error);

void ks_silhouette_add(ks_silhouette *silhouette, ks_vec3 a, ks_vec3 b, ks_vec3 c);

/* Collective. Only rank 0 gets the polygons; every rank releases the outline's pool. */
bool ks_silhouette_trace(ks_silhouette *silhouette, ks_team *team, ks_outline *outline,
                         ks_error *error);

#endif
