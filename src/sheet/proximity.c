#include "sheet/proximity.h"

/* The share of `span` that comes nearest to `offset`. */
static double nearest_share(ks_vec3 offset, ks_vec3 span) {
    double squared = ks_dot(span, span);
    return squared > 0 ? ks_clamp(ks_dot(offset, span) / squared, 0, 1) : 0;
}

static ks_vec3 between_edges(const ks_vec3 points[4], double weights[4]) {
    ks_vec3 first = ks_sub(points[1], points[0]);
    ks_vec3 second = ks_sub(points[3], points[2]);
    ks_vec3 offset = ks_sub(points[0], points[2]);
    ks_vec3 normal = ks_cross(first, second);
    double skew = ks_dot(normal, normal);
    double s = skew > 0 ? ks_clamp(ks_dot(ks_cross(second, offset), normal) / skew, 0, 1) : 0;
    double t = nearest_share(ks_add_scaled(offset, first, s), second);
    s = nearest_share(ks_sub(ks_scale(second, t), offset), first);
    weights[0] = 1 - s;
    weights[1] = s;
    weights[2] = t - 1;
    weights[3] = -t;
    return ks_add_scaled(ks_add_scaled(offset, first, s), second, -t);
}

static ks_vec3 from_triangle(const ks_vec3 points[4], double weights[4]) {
    const ks_vec3 *corner = points + 1;
    ks_vec3 first = ks_sub(corner[1], corner[0]);
    ks_vec3 second = ks_sub(corner[2], corner[0]);
    ks_vec3 offset = ks_sub(points[0], corner[0]);
    ks_vec3 normal = ks_cross(first, second);
    double area = ks_dot(normal, normal);
    double share[3] = {0, ks_dot(ks_cross(offset, second), normal),
                       ks_dot(ks_cross(first, offset), normal)};
    share[0] = area - share[1] - share[2];
    weights[0] = 1;
    if (share[0] > 0 && share[1] > 0 && share[2] > 0) {
        for (int i = 0; i < 3; i++) {
            weights[1 + i] = -share[i] / area;
        }
        return ks_scale(normal, ks_dot(offset, normal) / area);
    }
    ks_vec3 shortest = {INFINITY, 0, 0};
    for (int opposite = 0; opposite < 3; opposite++) {
        if (share[opposite] > 0) {
            continue;
        }
        int from = (opposite + 1) % 3;
        int to = (opposite + 2) % 3;
        ks_vec3 side = ks_sub(corner[to], corner[from]);
        double t = nearest_share(ks_sub(points[0], corner[from]), side);
        ks_vec3 gap = ks_sub(points[0], ks_add_scaled(corner[from], side, t));
        if (ks_dot(gap, gap) < ks_dot(shortest, shortest)) {
            shortest = gap;
            weights[1 + opposite] = 0;
            weights[1 + from] = t - 1;
            weights[1 + to] = -t;
        }
    }
    return shortest;
}

ks_vec3 ks_closest_approach(ks_pair_kind kind, const ks_vec3 *points, const ks_index four[4],
                            double weights[4]) {
    const ks_vec3 pair[4] = {points[four[0]], points[four[1]], points[four[2]], points[four[3]]};
    return kind == KS_TWO_EDGES ? between_edges(pair, weights) : from_triangle(pair, weights);
}
