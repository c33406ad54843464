/* The inside of a ks_multilevel: its hats, and where they live.
 *
 * Restriction is linear, so each block works out its own share of every hat that reaches it, on all
 * levels, with no messages. One exchange then totals the shares at each hat's home block, and one
 * reduction those of the coarsest hats, which would have too many ranks calling at their homes. */
#ifndef KS_SOLVE_HATS_H
#define KS_SOLVE_HATS_H

#include "base/wide.h"
#include "parallel/halo.h"
#include "solve/multilevel.h"

enum { KS_SLIDING_HAT_SUMS = 3, KS_RIGID_HAT_SUMS = 18, KS_RIGID_HAT_QUADS = 5 };

typedef struct ks_hat_axis {
    int cells;
    bool wraps;
} ks_hat_axis;

/* The hats of one level that reach a block, as a part of the block's entries. */
typedef struct ks_window {
    int first[2], count[2];
    size_t offset;
} ks_window;

struct ks_multilevel {
    ks_lattice lattice;
    ks_hat_axis axes[2];
    int levels;
    size_t home_offset[KS_MAX_LEVELS + 1]; /* into a home block's entries */
    ks_cell_range *reach;                  /* of each owned block's cells */
    size_t *first_entry;                   /* of each owned block, and the end */
    size_t common_offset[KS_MAX_LEVELS + 1];
    ks_layout homes; /* a point for each entry of each block; only a hat's home entry is used */
    ks_halo *halo;
    ks_index *hat_of_entry;
    float *boost_of_entry; /* a hat cut by the edge is softer than a whole one */
    int width;             /* the sums of one hat */
    double rounders[KS_RIGID_HAT_SUMS];
    double *sums; /* of the hats at home here, then of ghosts, then of the common ones */
    size_t first_common, hat_count;
    int64_t *common_quanta;
    ks_quad *entries; /* of the block in hand; a rigid hat's has several quads */
    ks_pool pool;
};

static inline size_t ks_window_end(const ks_window *w) {
    return w->offset + (size_t)w->count[0] * (size_t)w->count[1];
}

static inline size_t ks_entry_of(const ks_window *w, int i, int j) {
    return w->offset + (size_t)(j - w->first[1]) * (size_t)w->count[0] + (size_t)(i - w->first[0]);
}

static inline double *ks_sums_of_entry(const ks_multilevel *m, int owned, size_t entry) {
    return m->sums + (size_t)m->width * (size_t)m->hat_of_entry[m->first_entry[owned] + entry];
}

/* Returns the count of their entries. */
size_t ks_open_windows(const ks_multilevel *m, int owned, ks_window windows[KS_MAX_LEVELS]);

/* The share that hat i takes from coarser hat (i + 1) / 2; the rest is from i / 2. Where the axis
 * wraps, its last interval is cut short to close the ring. */
static inline float ks_upper_share(ks_hat_axis a, int level, int i) {
    if (!a.wraps || i % 2 == 0) {
        return 0.5F;
    }
    double span = ldexp(a.cells, -level) - (i - 1);
    return (float)(1 / ks_clamp(span, 1, 2));
}

/* Moves the first `count` of each entry's `quads` between a level and the next coarser: down to the
 * finer if `prolong`. */
KS_KERNEL void ks_transfer(const ks_multilevel *m, const ks_window *windows, int level,
                           size_t quads, size_t count, bool prolong) {
    const ks_window fine = windows[level];
    const ks_window coarse = windows[level + 1];
    for (int j = fine.first[1]; j < fine.first[1] + fine.count[1]; j++) {
        float up = ks_upper_share(m->axes[1], level, j);
        for (int i = fine.first[0]; i < fine.first[0] + fine.count[0]; i++) {
            float right = ks_upper_share(m->axes[0], level, i);
            ks_quad *value = m->entries + quads * ks_entry_of(&fine, i, j);
            for (int corner = 0; corner < 4; corner++) {
                int east = corner % 2;
                int north = corner / 2;
                float weight = (east ? right : 1 - right) * (north ? up : 1 - up);
                ks_quad *other =
                    m->entries + quads * ks_entry_of(&coarse, (i + east) / 2, (j + north) / 2);
                for (size_t k = 0; k < count; k++) {
                    if (prolong) {
                        value[k] += other[k] * weight;
                    } else {
                        other[k] += value[k] * weight;
                    }
                }
            }
        }
    }
}

/* A field over one cell, as the terms of 1, across, up and their product. */
typedef struct ks_bilinear {
    ks_quad all, east, north, north_east;
} ks_bilinear;

KS_KERNEL void ks_bilinear_add(ks_bilinear *moments, ks_cell_position at, ks_quad value) {
    const ks_quad east = value * at.across;
    moments->all += value;
    moments->east += east;
    moments->north += value * at.up;
    moments->north_east += east * at.up;
}

/* `corner` is the cell's first, and the next is `across` quads on, or `up` for the one above. */
KS_KERNEL void ks_share_to_corners(const ks_bilinear *b, ks_quad *corner, size_t across,
                                   size_t up) {
    corner[0] += (b->all - b->east) - (b->north - b->north_east);
    corner[across] += b->east - b->north_east;
    corner[up] += b->north - b->north_east;
    corner[up + across] += b->north_east;
}

KS_KERNEL ks_bilinear ks_bilinear_of_corners(const ks_quad *corner, size_t across, size_t up) {
    const ks_quad north = corner[up] - corner[0];
    return (ks_bilinear){corner[0], corner[across] - corner[0], north,
                         corner[up + across] - corner[across] - north};
}

KS_KERNEL ks_quad ks_bilinear_at(const ks_bilinear *b, ks_cell_position at) {
    return b->all + b->north * at.up + (b->east + b->north_east * at.up) * at.across;
}

/* Its last lane is the next point's first. */
KS_KERNEL ks_quad ks_load_point(const float *vector, ks_index point) {
    ks_quad value;
    memcpy(&value, vector + 3 * (size_t)point, sizeof value);
    return value;
}

#endif
