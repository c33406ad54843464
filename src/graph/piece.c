#include "graph/piece.h"

/* Yarn beyond the plain loops, in stitch lengths. A turn may cross wales. A
 * chain loop lies across a whole wale, which is why knitters bind off loosely. */
static const double YARN_PER_WALE = 0.25, TAIL_YARN = 0.45, CHAIN_YARN = 1.35;

static const double RIB_CHAIN_YARN = 1.15; /* a rib's wales lie closer */

/* A held loop starts drawn out over the courses it spans, and needs the points to follow that. */
static const double SEGMENTS_PER_HELD_COURSE = 0.25;

enum { MIN_FLOAT_SEGMENTS = 3 }; /* a segment then never feels three pieces */

static int segments_for(const ks_graph *graph, double loops) {
    return (int)(graph->segments * loops + 0.6);
}

ks_piece ks_piece_of(const ks_graph *graph, const ks_loop *stitch) {
    ks_piece piece = {.lead = stitch->entry == KS_TIED_END, .loop_length = stitch->length};
    double loops = 1;
    if (stitch->head == KS_NO_HEAD) {
        loops = YARN_PER_WALE;
    } else if (stitch->head == KS_PASSED_OVER) {
        loops = stitch->in_rib ? RIB_CHAIN_YARN : CHAIN_YARN;
        loops *= stitch->loose ? KS_LOOSE_CHAIN : 1;
        piece.loop_length *= loops;
    } else if (stitch->head == KS_KNITTED) {
        piece.loop_length += stitch->robbed;
        loops = stitch->type == KS_TUCK ? 1 - KS_ROBBED_SHARE : 1;
    }
    loops += SEGMENTS_PER_HELD_COURSE * stitch->drawn_out;
    piece.loop_segments = segments_for(graph, loops);
    if (piece.loop_segments < MIN_FLOAT_SEGMENTS) {
        piece.loop_segments = MIN_FLOAT_SEGMENTS;
    }

    double extra = stitch->head == KS_FASTENED ? TAIL_YARN : 0;
    if (stitch->exit == KS_TURN) {
        extra = KS_TURN_YARN + YARN_PER_WALE * stitch->turn_wales;
    }
    if (extra > 0) {
        const bool follows_legs = stitch->exit == KS_TURN && stitch->in_cable;
        piece.extra_segments = segments_for(graph, extra + follows_legs * SEGMENTS_PER_HELD_COURSE);
        piece.extra_length =
            extra * (stitch->type == KS_MISS ? stitch->stitch_length : stitch->length);
    }
    piece.point_count = piece.lead + piece.loop_segments + piece.extra_segments +
                        (stitch->exit == KS_TIED_END ? 2 : 0);
    return piece;
}

double ks_piece_rest_length(const ks_piece *piece, int point) {
    int segment = point - piece->lead;
    if (segment < 0 || segment >= piece->loop_segments + piece->extra_segments) {
        return 0;
    }
    return segment < piece->loop_segments ? piece->loop_length / piece->loop_segments
                                          : piece->extra_length / piece->extra_segments;
}
