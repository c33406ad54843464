/* Cuts a fabric into the tiles that the ranks measure. The cut depends on the fabric alone, and so
 * no size depends on the rank count. */
#ifndef KS_MEASURE_TILING_H
#define KS_MEASURE_TILING_H

#include "parallel/layout.h"

typedef struct ks_tiling {
    int wales, courses;
    int across, up; /* tiles */
} ks_tiling;

/* A power of two of tiles, as rank counts mostly are, in the shape that overlaps least. */
ks_tiling ks_tiling_of(int wales, int courses);

/* A rank's tiles in turn, from 0. False when it has no more. */
bool ks_tile_for(const ks_tiling *tiling, const ks_team *team, int turn, ks_cell_range *tile);

static inline bool ks_ranges_meet(ks_cell_range a, ks_cell_range b) {
    return a.column < b.column + b.columns && b.column < a.column + a.columns &&
           a.row < b.row + b.rows && b.row < a.row + a.rows;
}

#endif
