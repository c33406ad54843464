#include "export/yarn_parts.h"

#include "export/curve.h"
#include "export/strands.h"

enum {
    PART_STITCHES = 4096,
    FEWEST_ROWS = 64,   /* of parts, before a narrow fabric's rows of blocks are put together */
    MOST_KEPT = 200000, /* stitches: about 90 MB with their nodes */
};

ks_grid ks_yarn_parts_of(const ks_grid *grid) {
    const int blocks = 1 + PART_STITCHES / grid->block_columns / grid->block_rows;
    const int across = ks_grid_blocks_across(grid);
    const int pieces = (across + blocks - 1) / blocks;
    ks_grid parts = *grid;
    parts.block_columns *= (across + pieces - 1) / pieces;
    parts.block_rows *= (int)ks_max(
        ks_min((double)blocks / across, (double)grid->rows / grid->block_rows / FEWEST_ROWS), 1);
    return parts;
}

/* Or NULL, if it is in another part. */
static const ks_stitch_record *next_of(const ks_result_part *part, const ks_stitch_record *stitch) {
    const bool follows = stitch + 1 < part->stitches + part->stitch_count &&
                         stitch[1].first_node == stitch->next_node;
    return follows ? stitch + 1 : ks_stitch_from(part, stitch->next_node);
}

static bool read_nodes(const ks_result *result, ks_yarn_part *part, ks_error *error) {
    ks_result_part *rows = &part->rows;
    bool ok = ks_result_read_part_nodes(result, rows, error);
    part->exits.count = 0;
    for (size_t i = 0; ok && i < rows->stitch_count; i++) {
        const ks_stitch_record *stitch = &rows->stitches[i];
        if (stitch->next_node >= 0 && next_of(rows, stitch) == NULL) {
            ks_vec3 node = {0, 0, 0};
            ok = ks_result_read_nodes(result, stitch->next_node, 1, &node, error);
            KS_APPEND(&rows->pool, part->exits, node);
        }
    }
    part->has_nodes = ok && ks_pool_check(&rows->pool, error);
    return part->has_nodes;
}

/* Yarn that comes from another part, or goes on in one, is taken to be straight there, which does
 * not show. */
static void find_leads(const ks_yarn_part *part, ks_yarn_leads *leads) {
    const ks_result_part *rows = &part->rows;
    for (size_t i = 0; i < rows->stitch_count; i++) {
        const ks_vec3 *nodes = ks_nodes_of(rows, &rows->stitches[i]);
        leads[i].before = ks_curve_beyond(nodes[0], nodes[rows->stitches[i].node_count > 1]);
    }
    for (size_t i = 0, exits = 0; i < rows->stitch_count; i++) {
        const ks_stitch_record *stitch = &rows->stitches[i];
        const ks_stitch_record *next = next_of(rows, stitch);
        const ks_vec3 last = ks_nodes_of(rows, stitch)[stitch->node_count - 1];
        ks_vec3 *after = leads[i].after;
        if (next != NULL) {
            leads[next - rows->stitches].before = last;
            after[0] = ks_nodes_of(rows, next)[0];
            after[1] = ks_nodes_of(rows, next)[next->node_count > 1];
        } else if (stitch->next_node >= 0) {
            after[0] = part->exits.items[exits++];
            after[1] = ks_curve_beyond(after[0], last);
        } else {
            after[0] = after[1] = last;
        }
    }
}

static ks_yarn_part *find_or_read(ks_yarn_parts *parts, int number, ks_error *error) {
    for (size_t i = 0; i < parts->kept.count; i++) {
        if (parts->kept.items[i].number == number + 1) {
            return &parts->kept.items[i];
        }
    }
    ks_yarn_part *part = &parts->spare;
    if (part->number == number + 1) {
        return part;
    }
    const ks_grid *grid = &parts->result->grid;
    const ks_cell_range cells = ks_grid_block_cells(&parts->grid, number);
    const int first = ks_grid_block_at(grid, cells.column, cells.row);
    const int last =
        ks_grid_block_at(grid, cells.column + cells.columns - 1, cells.row + cells.rows - 1);
    part->number = 0;
    part->has_nodes = false;
    if (!ks_result_read_stitches(parts->result, first, last - first + 1, &part->rows, error)) {
        return NULL;
    }
    part->number = number + 1;
    const size_t count = part->rows.stitch_count;
    if (count == 0 || parts->kept_stitches + count > MOST_KEPT) {
        return part;
    }
    KS_APPEND(&parts->pool, parts->kept, parts->spare);
    if (!ks_pool_check(&parts->pool, error)) {
        return NULL;
    }
    parts->spare = (ks_yarn_part){0};
    parts->kept_stitches += count;
    return &parts->kept.items[parts->kept.count - 1];
}

const ks_result_part *ks_yarn_parts_fetch(ks_yarn_parts *parts, int number, bool with_nodes,
                                          ks_error *error) {
    ks_yarn_part *part = find_or_read(parts, number, error);
    if (part == NULL) {
        return NULL;
    }
    if (with_nodes) {
        (void)KS_RESERVE(&parts->pool, parts->leads, parts->lead_capacity, part->rows.stitch_count);
        if (!ks_pool_check(&parts->pool, error) ||
            (!part->has_nodes && !read_nodes(parts->result, part, error))) {
            return NULL;
        }
        find_leads(part, parts->leads);
    }
    return &part->rows;
}

void ks_yarn_parts_release(ks_yarn_parts *parts) {
    for (size_t i = 0; i < parts->kept.count; i++) {
        ks_pool_release(&parts->kept.items[i].rows.pool);
    }
    ks_pool_release(&parts->spare.rows.pool);
    ks_pool_release(&parts->pool);
}
