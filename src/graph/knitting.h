/* One rank's share of a knitted fabric, as it is stored. There is a node on the yarn's centre line
 * for each control point, with the same id. */
#ifndef KS_GRAPH_KNITTING_H
#define KS_GRAPH_KNITTING_H

#include "base/vec3.h"
#include "parallel/layout.h"

/* A stitch's nodes are consecutive, in the order the yarn runs. */
typedef struct ks_stitch_record {
    ks_id first_node;
    ks_id next_node; /* where the yarn goes on, or -1 at its end */
    int32_t wale, course, zone;
    int32_t loop;    /* its number in the program; -1 for a float, or if no program made it */
    int32_t surface; /* counted from the front, where the fabric has several layers */
    int32_t node_count;
    int32_t starts_yarn;
    double yarn_length; /* at rest, with any turn or tail */
    ks_vec3 centre;     /* of the loop's yarn: a point of the fabric's mid-surface */
} ks_stitch_record;

typedef struct ks_knitting {
    const ks_layout *layout;
    const ks_stitch_record *stitches; /* ascending in first_node: by block, then course */
    size_t stitch_count;
    const ks_vec3 *control_points, *nodes;            /* [layout->point_count] */
    const float *tension, *curvature, *contact_force; /* N, 1/mm and N at each node */
} ks_knitting;

#endif
