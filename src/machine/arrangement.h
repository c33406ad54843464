/* Where each node of a diagram lies at the start: as near to relaxed fabric as keeps every order
 * that the machine made. Each axis is found by itself, from springs along the strands. */
#ifndef KS_MACHINE_ARRANGEMENT_H
#define KS_MACHINE_ARRANGEMENT_H

#include "base/vec3.h"
#include "machine/diagram.h"

/* In the mesh coordinates of a route: wales, courses and diameters. */
typedef struct ks_arrangement {
    const ks_history *history;
    const ks_diagram *diagram;
    float *x, *y;      /* of each node */
    float *z;          /* of each node's tiers, then of each loop's legs in a cable */
    bool *is_in_cable; /* of each loop */
    ks_pool pool;
} ks_arrangement;

/* Release its pool even after a failure. */
bool ks_arrange(ks_arrangement *a, const ks_history *history, const ks_diagram *diagram,
                ks_error *error);

/* widths.c, heights.c and depths.c: each needs the axes before it. */
bool ks_arrange_widths(ks_arrangement *a, ks_error *error);
bool ks_arrange_heights(ks_arrangement *a, ks_error *error);
bool ks_arrange_depths(ks_arrangement *a, ks_error *error);

/* Against a loop's stiffness: a turn or a carried yarn does little to place what it joins. */
#define KS_SLACK 0.05F

/* The share of its rest height to which a course may be squeezed. */
#define KS_LOWEST_COURSE 0.85F

/* A strand that passes this near above or below a neck meets the interlock, and not the legs. */
#define KS_INTERLOCK_HEIGHT 0.75F

/* In wales. Two interlocks that are nearer than this overlap. */
#define KS_INTERLOCK_WIDTH 0.85F

/* overlaps.c: names the loops whose necks overlap from the front, unless they share a stack. */
typedef void ks_overlap_visitor(void *context, const ks_arrangement *a, int32_t one, int32_t other);
bool ks_find_overlaps(const ks_arrangement *a, ks_overlap_visitor *visit, void *context,
                      ks_error *error);

static inline int32_t ks_depth_at(int32_t node, ks_tier tier) {
    return KS_TIERS * node + (int32_t)tier;
}

static inline int32_t ks_cable_depth(const ks_arrangement *a, int32_t loop) {
    return KS_TIERS * (int32_t)a->diagram->nodes.count + loop;
}

static inline ks_vec3 ks_node_point(const ks_arrangement *a, int32_t node, ks_tier tier) {
    return (ks_vec3){a->x[node], a->y[node], a->z[ks_depth_at(node, tier)]};
}

/* folds.c: where yarn goes from `loop` round a tube's fold, with a purl on either side, +1 if it
 * leaves the front layer and -1 if the back. Anywhere else 0. */
int ks_purled_fold(const ks_arrangement *a, int32_t loop);

/* depths.c: whether legs have a depth of their own where they are passed. */
bool ks_passes_legs_alone(const ks_arrangement *a, const ks_visit *visit);

#endif
