/* Times the parts of a run's set-up that more ranks do not shorten, at a size that only a cluster
 * could relax. It also prints the facts of the partition that the projection needs. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "graph/numbering.h"
#include "start/scene_setup.h"
#include "study/check.h"

/* Stitches along the borders between groups of consecutive ranks, for the group with most. */
static int64_t longest_border(const ks_grid *grid, const int *owner, int group, int64_t *borders) {
    const int across = ks_grid_blocks_across(grid);
    int64_t longest = 0;
    for (int block = 0; block < ks_grid_block_count(grid); block++) {
        const int neighbours[] = {block % across > 0 ? block - 1 : block,
                                  block >= across ? block - across : block};
        for (int i = 0; i < 2; i++) {
            const int sides[] = {owner[block] / group, owner[neighbours[i]] / group};
            for (int k = 0; k < 2 && sides[0] != sides[1]; k++) {
                borders[sides[k]] += grid->block_columns;
                longest = borders[sides[k]] > longest ? borders[sides[k]] : longest;
            }
        }
    }
    return longest;
}

static bool partition(const ks_grid *grid, int ranks, int ranks_a_node, ks_pool *pool,
                      ks_error *error) {
    const int blocks = ks_grid_block_count(grid);
    int64_t *stitches = KS_NEW(pool, int64_t, blocks);
    int64_t *first_group = KS_NEW(pool, int64_t, blocks);
    int *owner = KS_NEW(pool, int, blocks);
    int64_t *tallies = KS_NEW(pool, int64_t, 3 * ranks);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (int block = 0; block < blocks; block++) {
        const ks_cell_range cells = ks_grid_block_cells(grid, block);
        stitches[block] = (int64_t)cells.columns * cells.rows;
    }
    /* Rank 0 has the most to do: it makes the groups, and then splits the first of them. */
    const int groups = ks_partition_groups(ranks);
    ks_team alone = ks_team_alone();
    const double started = ks_clock();
    bool ok = ks_partition(&alone, grid, stitches, groups, owner, error);
    for (int block = 0; block < blocks; block++) {
        first_group[block] = owner[block] == 0 ? stitches[block] : 0;
    }
    ok = ok && ks_partition(&alone, grid, first_group, ranks / groups, owner, error);
    printf("\"partition_seconds\": %g, ", ks_clock() - started);
    if (!ok || !ks_partition(&alone, grid, stitches, ranks, owner, error)) {
        return false;
    }
    int64_t most = 0;
    for (int block = 0; block < blocks; block++) {
        tallies[owner[block]] += stitches[block];
        most = tallies[owner[block]] > most ? tallies[owner[block]] : most;
    }
    printf(
        "\"blocks\": %d, \"most_stitches\": %lld, \"rank_border\": %lld, \"node_border\": %lld}\n",
        blocks, (long long)most, (long long)longest_border(grid, owner, 1, tallies + ranks),
        (long long)longest_border(grid, owner, ranks_a_node, tallies + 2 * (size_t)ranks));
    return true;
}

int main(int argc, char **argv) {
    ks_team team = ks_team_alone();
    ks_case the_case;
    ks_error error = {KS_BAD_INPUT, "usage: time_setup CASE RANKS RANKS_A_NODE [KEY=VALUE...]"};
    const double started = ks_clock();
    if (argc < 4 ||
        !ks_case_load(&team, argv[1], (const char *const *)argv + 4, &the_case, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.status;
    }
    const int ranks = (int)strtol(argv[2], NULL, 10);
    ks_case_report report;
    ks_scene_setup stage = {0};
    bool ok = ks_study_vet(&the_case, ranks, &report, &error) &&
              ks_scene_setup_create(&stage, &the_case, &error);
    if (ok) {
        printf("{\"start_seconds\": %g, ", ks_clock() - started);
        const ks_grid grid = ks_graph_grid(&stage.plan.graph, the_case.settings.block);
        ok = partition(&grid, ranks, (int)strtol(argv[3], NULL, 10), &stage.pool, &error);
    }
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    ks_scene_setup_release(&stage);
    ks_case_release(&the_case);
    return ok ? 0 : (int)error.status;
}
