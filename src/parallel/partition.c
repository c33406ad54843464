#include <string.h>

#include "base/vec3.h"
#include "parallel/block_graph.h"
#include "parallel/layout.h"

enum { SIDES = 4, LARGE_GRAPH = 30000, LEAST_MERGED_BLOCKS_A_PART = 16, MOST_TRIES = 8 };

/* From this many parts on, they are made in groups. */
enum { MANY_PARTS = 256 };

/* For each cell of a block's border. Cells reach further up than across, and cuts along the columns
 * share out the first and last rows, which settle last. */
enum { SIDE_COST = 2, END_COST = 3 };

/* Numbers the blocks that hold points; the rest get -1. Weights shrink until their sum fits in
 * METIS's 32 bits. */
static void add_vertices(ks_block_graph *graph, const int64_t *weight, int blocks,
                         idx_t *vertex_of) {
    int64_t total = 0;
    for (int block = 0; block < blocks; block++) {
        total += weight[block];
    }
    int64_t divisor = total / (INT32_MAX / 8) + 1;
    for (int block = 0; block < blocks; block++) {
        vertex_of[block] = weight[block] > 0 ? graph->vertex_count : -1;
        if (weight[block] > 0) {
            graph->weight[graph->vertex_count++] = (idx_t)((weight[block] - 1) / divisor + 1);
        }
    }
}

/* Round a narrow tube a block meets itself, or one neighbour twice; METIS takes neither. */
static void add_edge(ks_block_graph *graph, idx_t from, idx_t to, int border) {
    if (to < 0 || to == from) {
        return;
    }
    idx_t *end = &graph->first_edge[from + 1];
    if (*end == graph->first_edge[from] || graph->neighbour[*end - 1] != to) {
        graph->neighbour[(*end)++] = to;
    }
    graph->border[*end - 1] += border;
}

static void add_edges(ks_block_graph *graph, const ks_grid *grid, const idx_t *vertex_of) {
    int across = ks_grid_blocks_across(grid);
    int blocks = ks_grid_block_count(grid);
    for (int block = 0; block < blocks; block++) {
        idx_t vertex = vertex_of[block];
        if (vertex < 0) {
            continue;
        }
        ks_cell_range cells = ks_grid_block_cells(grid, block);
        int place = block % across;
        const idx_t *row = &vertex_of[block - place];
        graph->first_edge[vertex + 1] = graph->first_edge[vertex];
        if (place > 0 || grid->wraps) {
            add_edge(graph, vertex, row[(place + across - 1) % across], SIDE_COST * cells.rows);
        }
        if (place + 1 < across || grid->wraps) {
            add_edge(graph, vertex, row[(place + 1) % across], SIDE_COST * cells.rows);
        }
        if (block >= across) {
            add_edge(graph, vertex, vertex_of[block - across], END_COST * cells.columns);
        }
        if (block + across < blocks) {
            add_edge(graph, vertex, vertex_of[block + across], END_COST * cells.columns);
        }
    }
}

static bool cut(ks_block_graph *graph, idx_t parts, ks_error *error) {
    /* METIS prints to standard output when it runs short of vertices. Deal those out in order. */
    if (graph->vertex_count < 4 * (int64_t)parts) {
        for (idx_t vertex = 0; vertex < graph->vertex_count; vertex++) {
            graph->part[vertex] = (idx_t)((int64_t)vertex * parts / graph->vertex_count);
        }
        return true;
    }
    idx_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    options[METIS_OPTION_NCUTS] =
        (idx_t)ks_clamp(2.0 * LARGE_GRAPH / 3 / graph->vertex_count, 1, MOST_TRIES);
    idx_t constraints = 1;
    idx_t cut_length = 0;
    /* Bisection balances to 0.1% a level; the k-way method allows 3%. */
    int status = METIS_PartGraphRecursive(&graph->vertex_count, &constraints, graph->first_edge,
                                          graph->neighbour, graph->weight, NULL, graph->border,
                                          &parts, NULL, NULL, options, &cut_length, graph->part);
    if (status != METIS_OK) {
        return ks_fail(error, KS_BAD_INPUT,
                       "METIS could not split %lld blocks among %lld ranks (status %d). Raise "
                       "parallel.block",
                       (long long)graph->vertex_count, (long long)parts, status);
    }
    return true;
}

static bool create_graph(ks_block_graph *graph, const ks_grid *grid, const int64_t *weight,
                         idx_t **vertex_of, ks_pool *pool, ks_error *error) {
    int blocks = ks_grid_block_count(grid);
    *vertex_of = KS_NEW(pool, idx_t, blocks);
    *graph = (ks_block_graph){.weight = KS_NEW(pool, idx_t, blocks),
                              .part = KS_NEW(pool, idx_t, blocks),
                              .first_edge = KS_NEW(pool, idx_t, blocks + 1),
                              .neighbour = KS_NEW(pool, idx_t, (size_t)blocks * SIDES),
                              .border = KS_NEW(pool, idx_t, (size_t)blocks * SIDES)};
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    add_vertices(graph, weight, blocks, *vertex_of);
    add_edges(graph, grid, *vertex_of);
    return true;
}

static int merged_block(const ks_grid *grid, const ks_grid *merged, int block) {
    ks_cell_range cells = ks_grid_block_cells(grid, block);
    return ks_grid_block_at(merged, cells.column, cells.row);
}

/* METIS is serial and every rank waits for it, so it gets a large grid's blocks merged in squares.
 * Its time then grows with the parts, and not with the fabric. */
static int merging_side(int64_t blocks, int parts) {
    int side = 1;
    for (; blocks > LARGE_GRAPH && blocks / 4 / parts >= LEAST_MERGED_BLOCKS_A_PART; blocks /= 4) {
        side *= 2;
    }
    return side;
}

static bool cut_merged(ks_block_graph *graph, const ks_grid *grid, const int64_t *weight,
                       const idx_t *vertex_of, int parts, ks_pool *pool, ks_error *error) {
    const int blocks = ks_grid_block_count(grid);
    ks_grid merged = *grid;
    merged.block_columns *= merging_side(graph->vertex_count, parts);
    merged.block_rows *= merging_side(graph->vertex_count, parts);
    int64_t *merged_weight = KS_NEW(pool, int64_t, ks_grid_block_count(&merged));
    for (int block = 0; merged_weight != NULL && block < blocks; block++) {
        merged_weight[merged_block(grid, &merged, block)] += weight[block];
    }
    ks_block_graph coarse;
    idx_t *coarse_vertex_of = NULL;
    if (!ks_pool_check(pool, error) ||
        !create_graph(&coarse, &merged, merged_weight, &coarse_vertex_of, pool, error) ||
        !cut(&coarse, parts, error)) {
        return false;
    }
    for (int block = 0; block < blocks; block++) {
        if (vertex_of[block] >= 0) {
            graph->part[vertex_of[block]] =
                coarse.part[coarse_vertex_of[merged_block(grid, &merged, block)]];
        }
    }
    return true;
}

static bool split(const ks_grid *grid, const int64_t *weight, int parts, int *owner,
                  ks_error *error) {
    int blocks = ks_grid_block_count(grid);
    if (parts == 1) { /* which METIS cannot do */
        memset(owner, 0, (size_t)blocks * sizeof *owner);
        return true;
    }
    ks_pool pool = {0};
    ks_block_graph graph;
    idx_t *vertex_of = NULL;
    bool ok = create_graph(&graph, grid, weight, &vertex_of, &pool, error);
    if (ok) {
        bool large = merging_side(graph.vertex_count, parts) > 1;
        ok = (large ? cut_merged(&graph, grid, weight, vertex_of, parts, &pool, error)
                    : cut(&graph, parts, error)) &&
             ks_block_graph_balance(&graph, parts, &pool, error);
    }
    /* An empty block goes with the block before it. */
    int part = 0;
    for (int block = 0; ok && block < blocks; block++) {
        part = vertex_of[block] < 0 ? part : (int)graph.part[vertex_of[block]];
        owner[block] = part;
    }
    ks_pool_release(&pool);
    return ok;
}

/* As near the square root as divides the parts evenly. */
int ks_partition_groups(int parts) {
    int groups = parts >= MANY_PARTS ? (int)sqrt(parts) : 1;
    while (parts % groups != 0) {
        groups--;
    }
    return groups;
}

/* On entry `owner` holds each block's group. */
static bool split_groups(ks_team *team, const ks_grid *grid, const int64_t *weight, int groups,
                         int parts_a_group, int *owner, ks_error *error) {
    const int blocks = ks_grid_block_count(grid);
    ks_pool pool = {0};
    int64_t *part_in_group = KS_NEW(&pool, int64_t, blocks);
    int64_t *own_weight = KS_NEW(&pool, int64_t, blocks);
    int *own_parts = KS_NEW(&pool, int, blocks);
    bool ok = ks_pool_check(&pool, error);
    for (int group = 0; ok && group < groups; group++) {
        if ((int64_t)group * team->size / groups != team->rank) {
            continue;
        }
        for (int block = 0; block < blocks; block++) {
            own_weight[block] = owner[block] == group ? weight[block] : 0;
        }
        ok = split(grid, own_weight, parts_a_group, own_parts, error);
        for (int block = 0; block < blocks; block++) {
            part_in_group[block] += owner[block] == group ? own_parts[block] : 0;
        }
    }
    ok = ks_team_agree(team, ok, error);
    if (ok) {
        ks_team_add_integers(team, part_in_group, (size_t)blocks);
        for (int block = 0; block < blocks; block++) {
            owner[block] = owner[block] * parts_a_group + (int)part_in_group[block];
        }
    }
    ks_pool_release(&pool);
    return ok;
}

bool ks_partition(ks_team *team, const ks_grid *grid, const int64_t *weight, int parts, int *owner,
                  ks_error *error) {
    const int groups = ks_partition_groups(parts);
    const bool ok =
        team->rank != 0 || split(grid, weight, groups > 1 ? groups : parts, owner, error);
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ks_team_broadcast(team, owner, (size_t)ks_grid_block_count(grid) * sizeof *owner);
    return groups == 1 || split_groups(team, grid, weight, groups, parts / groups, owner, error);
}
