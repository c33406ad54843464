/* Who owns which points. A lattice of cells is cut into blocks whose size does not depend on the
 * rank count. Points are numbered block by block, so a block is one slab of any global array. */
#ifndef KS_PARALLEL_LAYOUT_H
#define KS_PARALLEL_LAYOUT_H

#include "base/pool.h"
#include "parallel/team.h"

typedef int64_t ks_id;    /* of a point, on all ranks */
typedef int32_t ks_index; /* into one rank's arrays */

enum { KS_MAX_BLOCKS = 1 << 26 }; /* what METIS can index */

typedef struct ks_grid {
    int columns, rows;             /* cells */
    int block_columns, block_rows; /* cells in a whole block */
    bool wraps;                    /* the last column adjoins the first */
} ks_grid;

typedef struct ks_cell_range {
    int column, row, columns, rows;
} ks_cell_range;

/* Blocks are numbered along rows, from the bottom left. */
int ks_grid_blocks_across(const ks_grid *grid);
int ks_grid_block_count(const ks_grid *grid);
int ks_grid_block_at(const ks_grid *grid, int column, int row);
ks_cell_range ks_grid_block_cells(const ks_grid *grid, int block);

/* Collective, and agreed. Splits the blocks among `parts` by METIS, balancing `weight`. Parts may
 * be empty. Many parts are made in groups, which the ranks share; any team gives the same answer.
 */
bool ks_partition(ks_team *team, const ks_grid *grid, const int64_t *weight, int parts, int *owner,
                  ks_error *error);
int ks_partition_groups(int parts);

typedef struct ks_layout {
    ks_team *team;
    ks_grid grid;
    int block_count;
    int *owner;            /* [block_count] */
    ks_id *first_id;       /* [block_count + 1]; the last is the global point count */
    int owned_count;       /* blocks of this rank that hold points; may be 0 */
    int *owned;            /* [owned_count], ascending */
    ks_index *first_index; /* [owned_count + 1] */
    ks_index point_count;  /* of this rank */
    ks_pool pool;
} ks_layout;

typedef int64_t ks_block_point_counter(const void *context, ks_cell_range cells);

/* Collective. The ranks share the counting. */
bool ks_layout_create(ks_layout *layout, ks_team *team, ks_grid grid, ks_block_point_counter *count,
                      const void *context, ks_error *error);
void ks_layout_release(ks_layout *layout);

int ks_layout_block_of(const ks_layout *layout, ks_id id);

/* The same search in any table of the first row of each block. */
int ks_block_of_row(const int64_t *first_row, int block_count, int64_t row);

/* The end of the run of consecutive blocks that starts at layout->owned[k]: they form one slab. */
int ks_owned_run_end(const ks_layout *layout, int k);

/* -1 for another rank's point. */
ks_index ks_layout_index_of(const ks_layout *layout, ks_id id);

#endif
