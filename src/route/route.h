/* The way a stitch's yarn goes, as waypoints in the mesh coordinates of ks_loop_path. */
#ifndef KS_ROUTE_ROUTE_H
#define KS_ROUTE_ROUTE_H

#include "route/loop_path.h"

enum { KS_MAX_WAYPOINTS = 48 };

typedef struct ks_route {
    ks_vec3 points[KS_MAX_WAYPOINTS]; /* in the order that the yarn runs */
    double lifts[KS_MAX_WAYPOINTS];   /* to be added to their y, once the nodes are spaced */
    int count;
    int loop_end;       /* the exit sinker; what follows is the turn or the tail */
    ks_landmarks marks; /* among `points` */
    bool may_be_long;   /* a machine has laid it, and may have drawn it out to any length */
    ks_vec3 shift;      /* to be added to them all */
} ks_route;

ks_route ks_route_of(const ks_graph *graph, const ks_loop *stitch, ks_beds beds);

#endif
