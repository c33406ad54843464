/* Brings a batch's bights into lanes, for marking and for pressing. */
#ifndef KS_YARN_SEARCH_SIDES_H
#define KS_YARN_SEARCH_SIDES_H

#include "contact/broad.h"
#include "yarn/search/reach.h"

enum { KS_BIGHT_SPHERES = KS_BIGHT_SEGMENTS * KS_MAX_SPHERE_GROUPS * KS_LANES };

#define KS_EACH_BIT(i, bits)                                                                       \
    for (unsigned left_##i = (bits), i; left_##i != 0 && ((i) = __builtin_ctz(left_##i), true);    \
         left_##i &= left_##i - 1)

/* The first or the second bights of a batch, in reaches from the middles of the first. */
typedef struct ks_side {
    ks_broad3 points[KS_BIGHT_POINTS];
    ks_broad rest_length[KS_BIGHT_POINTS];
} ks_side;

KS_KERNEL int32_t ks_bight_on(ks_meeting meeting, int side) {
    return side == 0 ? meeting.first : (int32_t)meeting.second;
}

/* As bits, from those of segments. */
KS_KERNEL unsigned ks_points_of(unsigned segments) {
    segments |= segments << 1;
    return segments | segments << 2;
}

/* The difference is taken in doubles, so it is as precise at the far end of a fabric. */
KS_KERNEL ks_broad3 ks_between_middles(const ks_material *m, const ks_patch *patch,
                                       const ks_workspace *work, const ks_meeting *meetings) {
    ks_quad apart[KS_BREADTH];
    const ks_quad *rows[KS_BREADTH];
#pragma GCC unroll 16
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        apart[lane] =
            ks_narrow(work->position[ks_middle_slot(&patch->bights[meetings[lane].second])] -
                      work->position[ks_middle_slot(&patch->bights[meetings[lane].first])]);
        rows[lane] = &apart[lane];
    }
    return ks_broad3_scale(ks_broad_gather(rows, 0, &(ks_broad){0}),
                           ks_broad_splat(m->inverse_reach));
}

/* Only the points that each side's `segments` feel. */
KS_STAGE void ks_gather_sides(const ks_material *m, const ks_patch *patch, const ks_workspace *work,
                              const ks_meeting *meetings, const uint16_t segments[2],
                              ks_side sides[2]) {
    const ks_broad3 apart = ks_between_middles(m, patch, work, meetings);
#pragma GCC unroll 2
    for (int s = 0; s < 2; s++) {
        const ks_quad *rows[KS_BREADTH];
#pragma GCC unroll 16
        for (int lane = 0; lane < KS_BREADTH; lane++) {
            rows[lane] = work->shapes[ks_bight_on(meetings[lane], s)].points;
        }
        KS_EACH_BIT(k, ks_points_of(segments[s])) {
            const ks_broad3 point = ks_broad_gather(rows, k, &sides[s].rest_length[k]);
            sides[s].points[k] = s == 0 ? point : ks_broad3_add(point, apart);
        }
    }
}

/* A segment: its first control point, and the steps to its other three. */
typedef struct ks_broad_segment {
    ks_broad3 start, step[3];
} ks_broad_segment;

KS_KERNEL ks_broad_segment ks_segment_through(const ks_broad3 points[4]) {
    return (ks_broad_segment){points[0],
                              {ks_broad3_sub(points[1], points[0]),
                               ks_broad3_sub(points[2], points[1]),
                               ks_broad3_sub(points[3], points[2])}};
}

KS_KERNEL ks_broad3 ks_sphere_on(const ks_broad_segment *segment, const ks_sphere *sphere) {
    ks_broad3 at = segment->start;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        at = ks_broad3_fma(segment->step[k], ks_broad_repeat(&sphere->of_step[k]), at);
    }
    return at;
}

#endif
