/* The piece of yarn that makes one stitch, in spline segments. */
#ifndef KS_GRAPH_PIECE_H
#define KS_GRAPH_PIECE_H

#include "graph/graph.h"

enum { KS_MAX_PIECE_POINTS = 320 };

/* The segment at control point i runs from near i to near i + 1, and also feels i - 1 and i + 2. So
 * the yarn has one more point before its first segment, and two more after its last. */
typedef struct ks_piece {
    int lead;           /* points before the first segment: 1 where the yarn starts */
    int loop_segments;  /* from sinker to sinker */
    int extra_segments; /* then the turn to the next course, or the tail */
    int point_count;
    double loop_length, extra_length;
} ks_piece;

ks_piece ks_piece_of(const ks_graph *graph, const ks_loop *stitch);

/* In stitch lengths. Munden's relaxed jersey is this wide, and so is a float across one wale. */
#define KS_FLOAT_SHARE (1 / 4.1)

/* The yarn in a turn that only climbs a course. */
#define KS_TURN_YARN 0.15

/* The yarn in a link of a loose bind-off, over that in a plain one: a needle a few sizes up. */
#define KS_LOOSE_CHAIN 1.25

/* A held loop is stretched, and draws this share of each tuck's yarn from it. */
#define KS_ROBBED_SHARE 0.4

/* Of the segment at a point of the piece; 0 where there is none. */
double ks_piece_rest_length(const ks_piece *piece, int point);

#endif
