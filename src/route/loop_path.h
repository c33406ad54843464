/* Where a piece's nodes lie in the mesh of wales and courses. */
#ifndef KS_ROUTE_LOOP_PATH_H
#define KS_ROUTE_LOOP_PATH_H

#include "base/vec3.h"
#include "graph/piece.h"

enum { KS_LEFT, KS_RIGHT };

/* Points of a piece, counted from its first. */
typedef struct ks_landmarks {
    int neck[2];     /* where its legs pass through the parent */
    int shoulder[2]; /* where its head is widest, beside the holder's neck */
    int apex;
} ks_landmarks;

/* The mesh-loop model. x counts wales and y courses from the stitch's own cell, whose bottom edge
 * is at its neck; z is in yarn diameters out of the face. Any smooth embedding of these is a
 * knitted fabric with the right crossings. */
typedef struct ks_loop_path {
    ks_vec3 nodes[KS_MAX_PIECE_POINTS + 1]; /* one a point, then where the next piece starts */
    ks_landmarks marks;
} ks_loop_path;

enum { KS_DRAWN_LOOP = 17 }; /* diameters long */

/* A loop as it starts; or upright in its own cell, as if its neighbours were on its own bed. */
typedef enum ks_beds { KS_AS_KNITTED, KS_ON_ONE_BED } ks_beds;

void ks_loop_path_of(const ks_graph *graph, const ks_loop *stitch, ks_beds beds,
                     ks_loop_path *path);

#endif
