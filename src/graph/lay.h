/* Where loops lie at the start, in mesh coordinates: x in wales, y in courses, and z in yarn
 * diameters out of the face. */
#ifndef KS_GRAPH_LAY_H
#define KS_GRAPH_LAY_H

#include "base/vec3.h"
#include "graph/loop.h"

/* Heads held on one needle lie this far behind each other. */
#define KS_LAYER 0.8

/* From a loop's neck: its sinkers, and the top of the ring that its parent makes round it. */
#define KS_SINKER_HEIGHT (-0.35)
#define KS_SINKER_DEPTH (-0.65)
#define KS_RING_HEIGHT 0.35

/* The cell of the loop that the model was drawn from, in diameters. */
#define KS_DRAWN_WALE 4.2
#define KS_DRAWN_COURSE 3.25
#define KS_WALE_IN_COURSES (KS_DRAWN_WALE / KS_DRAWN_COURSE)

/* Mesh coordinates as diameters, in that cell. */
static inline ks_vec3 ks_drawn_point(ks_vec3 mesh) {
    return (ks_vec3){KS_DRAWN_WALE * mesh.x, KS_DRAWN_COURSE * mesh.y, mesh.z};
}

static inline double ks_span_in_wales(ks_vec3 mesh) {
    return ks_norm(ks_drawn_point(mesh)) / KS_DRAWN_WALE;
}

/* The height and depth at which a stitch on the front bed would have its sinkers, from its neck.
 * They lie behind `layers` heads more than a plain loop's do. */
static inline ks_vec3 ks_foot_of(ks_stitch_type type, bool has_parents, double layers) {
    const double depth = ks_forms_loop(type) ? KS_SINKER_DEPTH : 0.3;
    return has_parents ? (ks_vec3){0, KS_SINKER_HEIGHT, depth - KS_LAYER * layers}
                       : (ks_vec3){0, -0.05, 0};
}

/* Where a loop's yarn runs when it is carried along with the legs, on that side of them. */
static inline ks_vec3 ks_beside_legs(ks_vec3 between_legs, int side, double tilt) {
    return ks_add(between_legs, (ks_vec3){0.55 * side, 0.55 * side * tilt, 0});
}

enum { KS_MAX_VIAS = 6 };

/* A point that a float passes, or that a loop's legs pass on either side. */
typedef struct ks_via {
    ks_vec3 at;
    double half_width;
} ks_via;

/* A loop that a machine has moved, crossed or laid in front of others. Points are from its neck. */
typedef struct ks_lay {
    ks_vec3 shift; /* of the neck, from where a chart would have it */
    ks_vec3 head;  /* its holder's neck */
    ks_vec3 entry, exit;
    double climb;       /* to the next loop's neck */
    double tilts[2][2]; /* the slope of its own course and of its holder's, to left and right */
    int via_count;
    ks_via vias[KS_MAX_VIAS];
} ks_lay;

#endif
