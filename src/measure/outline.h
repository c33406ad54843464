/* The silhouette of all a fabric's surfaces. */
#ifndef KS_MEASURE_OUTLINE_H
#define KS_MEASURE_OUTLINE_H

#include "base/list.h"
#include "measure/silhouette.h"
#include "measure/surface.h"

/* A rank's cells as seen from above, kept until the fabric's bounds are known. Zeroed, it is empty.
 */
typedef struct ks_shadow {
    KS_LIST(struct ks_flat_quad) quads;
    ks_silhouette *silhouette; /* if it is set, cells are drawn on it at once */
    ks_pool pool;
} ks_shadow;

/* Whether each rank's share is small enough to keep. */
bool ks_shadow_fits(const ks_team *team, const ks_result *result);

void ks_shadow_add(ks_shadow *shadow, const ks_surface_cell *cell, const ks_vec3 corners[4]);

/* Collective. Without a `shadow`, it builds the tiles again. Only rank 0 gets polygons. */
bool ks_trace_outline(ks_team *team, const ks_result *result, const ks_tiling *tiling,
                      const ks_shadow *shadow, ks_box bounds, ks_outline *outline, ks_error *error);

#endif
