/* Spreads a piece's nodes evenly along its route. */
#include <string.h>

#include "route/route.h"

/* The long straight legs of a held loop count for less, so that its bends keep their nodes. */
static const double STRAIGHT_FROM = 2.4, STRAIGHT_WEIGHT = 0.4;

static double span_between(ks_vec3 a, ks_vec3 b) {
    ks_vec3 d = ks_sub(b, a);
    double span = ks_norm(ks_drawn_point(d));
    bool straight = span > STRAIGHT_FROM && fabs(d.x) < 0.1;
    return straight ? STRAIGHT_FROM + STRAIGHT_WEIGHT * (span - STRAIGHT_FROM) : span;
}

typedef struct curve {
    const ks_route *route;
    double along[KS_MAX_WAYPOINTS];
    double spent[KS_MAX_WAYPOINTS]; /* the same, as it counts for spacing the nodes */
} curve;

/* In diameters: the most yarn, as laid, that a loop's bends may have to a segment of twelve. */
static const double WIDEST_SPACING = 1.55;

/* A loop that starts far too long spends no more nodes on its legs than its bends can spare. */
static void ration_nodes(curve *c, double budget) {
    const ks_route *route = c->route;
    double longest = c->along[route->loop_end];
    memcpy(c->spent, c->along, sizeof c->spent);
    while (c->spent[route->loop_end] > budget && longest > WIDEST_SPACING) {
        longest *= 0.8;
        for (int i = 1; i < route->count; i++) {
            const double span = c->along[i] - c->along[i - 1];
            c->spent[i] = c->spent[i - 1] + (i <= route->loop_end ? ks_min(span, longest) : span);
        }
    }
}

/* Per unit of `along`. Each end is taken to go straight on. */
static ks_vec3 slope_at(const curve *c, int i) {
    int before = i > 0 ? i - 1 : i;
    int after = i + 1 < c->route->count ? i + 1 : i;
    return ks_scale(ks_sub(c->route->points[after], c->route->points[before]),
                    1 / (c->along[after] - c->along[before]));
}

/* Cubic Hermite interpolation. `interval` is a hint that only moves forward. */
static ks_vec3 point_at(const curve *c, double spent, int *interval) {
    while (*interval + 2 < c->route->count && spent > c->spent[*interval + 1]) {
        (*interval)++;
    }
    int i = *interval;
    double span = c->along[i + 1] - c->along[i];
    double t = (spent - c->spent[i]) / (c->spent[i + 1] - c->spent[i]);
    ks_vec3 p = ks_lerp(c->route->points[i], c->route->points[i + 1], t * t * (3 - 2 * t));
    p = ks_add_scaled(p, slope_at(c, i), span * t * (1 - t) * (1 - t));
    return ks_add_scaled(p, slope_at(c, i + 1), -span * t * t * (1 - t));
}

static int nearest_point(const curve *c, const ks_piece *piece, int waypoint) {
    double share = c->spent[waypoint] / c->spent[c->route->loop_end];
    /* Rounded from the middle outwards, so that a symmetric loop gets symmetric marks. */
    int from_end = (int)lround(ks_min(share, 1 - share) * piece->loop_segments + 1e-9);
    from_end = from_end < 1 ? 1 : from_end;
    return piece->lead + (share <= 0.5 ? from_end : piece->loop_segments - from_end);
}

void ks_loop_path_of(const ks_graph *graph, const ks_loop *stitch, ks_beds beds,
                     ks_loop_path *path) {
    ks_route route = ks_route_of(graph, stitch, beds);
    ks_piece piece = ks_piece_of(graph, stitch);
    curve c = {.route = &route};
    for (int i = 1; i < route.count; i++) {
        c.along[i] = c.along[i - 1] + span_between(route.points[i - 1], route.points[i]);
    }
    for (int i = 1; i < route.count; i++) {
        route.points[i].y += route.lifts[i];
    }

    ration_nodes(&c, stitch->type == KS_MISS || !route.may_be_long
                         ? INFINITY
                         : WIDEST_SPACING * piece.loop_segments * 12 / graph->segments);
    double loop = c.spent[route.loop_end];
    double extra = c.spent[route.count - 1] - loop;
    ks_vec3 *node = path->nodes + piece.lead;
    int interval = 0;
    for (int i = 0; i <= piece.loop_segments; i++) {
        *node++ = point_at(&c, loop * i / piece.loop_segments, &interval);
    }
    for (int i = 1; i <= piece.extra_segments; i++) {
        *node++ = point_at(&c, loop + extra * i / piece.extra_segments, &interval);
    }
    if (piece.lead > 0) {
        path->nodes[0] = ks_lerp(path->nodes[2], path->nodes[1], 2);
    }
    for (; node <= path->nodes + piece.point_count; node++) {
        *node = ks_lerp(node[-2], node[-1], 2);
    }
    for (node = path->nodes; node <= path->nodes + piece.point_count; node++) {
        *node = ks_add(*node, route.shift);
    }

    for (int which = KS_LEFT; which <= KS_RIGHT; which++) {
        path->marks.neck[which] = nearest_point(&c, &piece, route.marks.neck[which]);
        path->marks.shoulder[which] = nearest_point(&c, &piece, route.marks.shoulder[which]);
    }
    path->marks.apex = nearest_point(&c, &piece, route.marks.apex);
}
