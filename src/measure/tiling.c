#include "measure/tiling.h"

#include "measure/line.h"

/* A tile is read with a margin of KS_LINE_REACH, which about doubles the larger size. A fabric of
 * few tiles takes the smaller, so that more ranks can share it. */
enum { LARGEST_TILE = 1 << 15, SMALLER_TILE = 1 << 14, FEW_TILES = 256 };

static double with_margins(int cells, int tiles) {
    return cells + 2.0 * KS_LINE_REACH * (tiles - 1);
}

ks_tiling ks_tiling_of(int wales, int courses) {
    ks_tiling tiling = {wales, courses, 1, 1};
    const double cells = (double)wales * courses;
    for (int count = 1;
         count < KS_MAX_BLOCKS && cells / count > (count < FEW_TILES ? SMALLER_TILE : LARGEST_TILE);
         count *= 2) {
        if (with_margins(wales, 2 * tiling.across) * with_margins(courses, tiling.up) <
            with_margins(wales, tiling.across) * with_margins(courses, 2 * tiling.up)) {
            tiling.across *= 2;
        } else {
            tiling.up *= 2;
        }
    }
    return tiling;
}

static int cut_at(int cells, int tiles, int64_t tile) {
    return (int)(cells * tile / tiles);
}

bool ks_tile_for(const ks_tiling *tiling, const ks_team *team, int turn, ks_cell_range *tile) {
    const int64_t number = (int64_t)turn * team->size + team->rank;
    const int64_t row = number / tiling->across;
    if (row >= tiling->up) {
        return false;
    }
    /* Each row starts one further on, or a rank might get only the empty side of a shaped piece. */
    const int64_t column = (number + row) % tiling->across;
    tile->column = cut_at(tiling->wales, tiling->across, column);
    tile->columns = cut_at(tiling->wales, tiling->across, column + 1) - tile->column;
    tile->row = cut_at(tiling->courses, tiling->up, row);
    tile->rows = cut_at(tiling->courses, tiling->up, row + 1) - tile->row;
    return true;
}
