#include "export/strands.h"

#include <stdlib.h>

enum { UNDYED = 0xe8e0d0 }; /* for stitches that are transparent in the chart */

bool ks_range_holds(ks_cell_range range, const ks_stitch_record *stitch) {
    return stitch->wale >= range.column && stitch->wale < range.column + range.columns &&
           stitch->course >= range.row && stitch->course < range.row + range.rows;
}

static int compare_with_first_node(const void *node, const void *stitch) {
    ks_id wanted = *(const ks_id *)node;
    ks_id first = ((const ks_stitch_record *)stitch)->first_node;
    return (wanted > first) - (wanted < first);
}

const ks_stitch_record *ks_stitch_from(const ks_result_part *part, ks_id node) {
    return bsearch(&node, part->stitches, part->stitch_count, sizeof *part->stitches,
                   compare_with_first_node);
}

ks_yarn_look ks_look_of(const ks_result *result, const ks_stitch_record *stitch) {
    const ks_result_yarn *yarn = ks_yarn_in(result, stitch->zone);
    uint32_t colour =
        yarn->colour < KS_TRANSPARENT ? yarn->colour : result->zones[stitch->zone].colour;
    return (ks_yarn_look){colour < KS_TRANSPARENT ? colour : UNDYED, yarn->diameter / 2};
}

typedef struct held_block {
    ks_result_part part;
    int block; /* plus one, so that zero is none */
    bool has_nodes;
} held_block;

typedef struct walker {
    const ks_result *result;
    ks_cell_range range;
    const ks_strand_visitor *visitor;
    const ks_id *first_node; /* of each block */
    held_block *held;        /* one for each column of blocks */
    int across;
    int64_t followed, visited; /* stitches */
} walker;

static bool visit_stitch(walker *walk, held_block *held, const ks_stitch_record *stitch,
                         ks_error *error) {
    if (!held->has_nodes && !ks_result_read_part_nodes(walk->result, &held->part, error)) {
        return false;
    }
    held->has_nodes = true;
    const ks_vec3 *nodes = ks_nodes_of(&held->part, stitch);
    for (int i = 0; i < stitch->node_count; i++) {
        walk->visitor->node(walk->visitor->context, nodes[i], ks_look_of(walk->result, stitch));
    }
    walk->visited++;
    return true;
}

static bool follow_yarn(walker *walk, ks_id node, ks_error *error) {
    const ks_result *result = walk->result;
    while (node >= 0) {
        int block = ks_block_of_row(walk->first_node, result->block_count, node);
        held_block *held = &walk->held[block % walk->across];
        if (held->block != block + 1) {
            held->block = block + 1;
            held->has_nodes = false;
            if (!ks_result_read_stitches(result, block, 1, &held->part, error)) {
                return false;
            }
        }
        const ks_stitch_record *stitch = ks_stitch_from(&held->part, node);
        if (stitch == NULL || walk->followed++ == result->stitch_count) {
            return ks_result_require(result, false, "its yarn is broken or tangled", error);
        }
        if (!ks_range_holds(walk->range, stitch)) {
            walk->visitor->end(walk->visitor->context);
        } else if (!visit_stitch(walk, held, stitch, error)) {
            return false;
        }
        node = stitch->next_node;
    }
    walk->visitor->end(walk->visitor->context);
    return true;
}

bool ks_strands_follow(const ks_result *result, ks_cell_range range,
                       const ks_strand_visitor *visitor, ks_error *error) {
    ks_result_part row = {0};
    ks_result_part all = {0};
    walker walk = {.result = result,
                   .range = range,
                   .visitor = visitor,
                   .across = ks_grid_blocks_across(&result->grid)};
    walk.held = KS_NEW(&row.pool, held_block, walk.across);
    bool ok = ks_pool_check(&row.pool, error) &&
              ks_result_read_first_nodes(result, 0, result->block_count, &all, error);
    walk.first_node = all.block_nodes;
    for (int block = 0; ok && block < result->block_count; block += walk.across) {
        ok = ks_result_read_stitches(result, block, walk.across, &row, error);
        for (size_t i = 0; ok && i < row.stitch_count; i++) {
            ok = !row.stitches[i].starts_yarn ||
                 follow_yarn(&walk, row.stitches[i].first_node, error);
        }
    }
    for (int i = 0; walk.held != NULL && i < walk.across; i++) {
        ks_pool_release(&walk.held[i].part.pool);
    }
    ks_pool_release(&row.pool);
    ks_pool_release(&all.pool);
    return ok &&
           ks_result_require(result, walk.followed == result->stitch_count,
                             "some stitches lie on no yarn", error) &&
           (walk.visited > 0 ||
            ks_fail(error, KS_BAD_INPUT, "the region holds no stitch. Choose a knitted one"));
}
