/* Reads runs of a result's blocks. A rank reads only its own rows of the tables of blocks, too. */
#include <string.h>

#include "store/result_format.h"
#include "store/slab_reader.h"

static bool read_first_rows(const ks_result *result, const char *name, int64_t total,
                            int first_block, int block_count, int64_t *rows, ks_error *error) {
    if (!ks_slab_read(result->file, name, KS_INT64, 1, first_block, block_count + 1, rows, error)) {
        return false;
    }
    bool ordered = rows[0] >= 0 && rows[block_count] <= total;
    for (int i = 0; i < block_count; i++) {
        ordered = ordered && rows[i] <= rows[i + 1];
    }
    return ks_result_require(result, ordered, "its blocks are out of order", error);
}

bool ks_result_read_first_nodes(const ks_result *result, int first_block, int block_count,
                                ks_result_part *part, ks_error *error) {
    (void)KS_RESERVE(&part->pool, part->block_nodes, part->block_node_capacity,
                     (size_t)block_count + 1);
    return ks_pool_check(&part->pool, error) &&
           read_first_rows(result, "blocks/first_node", result->node_count, first_block,
                           block_count, part->block_nodes, error);
}

static bool check_points(const ks_result *result, const ks_vec3 *points, size_t count,
                         ks_error *error) {
    bool near = true;
    for (size_t i = 0; i < count; i++) {
        near = near && ks_dot(points[i], points[i]) < KS_FURTHEST * KS_FURTHEST;
    }
    return ks_result_require(result, near, "its yarn has flown apart", error);
}

static bool check_block(const ks_result *result, const ks_result_part *part, int first_block,
                        int block, bool linked, ks_error *error) {
    const ks_cell_range cells = ks_grid_block_cells(&result->grid, first_block + block);
    ks_id free_node = linked ? part->block_nodes[block] : 0;
    for (int64_t i = part->block_stitches[block]; i < part->block_stitches[block + 1]; i++) {
        const ks_stitch_record *stitch = &part->stitches[i - part->block_stitches[0]];
        const bool placed =
            stitch->wale >= cells.column && stitch->wale < cells.column + cells.columns &&
            stitch->course >= cells.row && stitch->course < cells.row + cells.rows &&
            stitch->zone >= 0 && stitch->zone < result->zone_count && stitch->surface >= 0 &&
            stitch->surface < result->surface_count;
        const bool owns_nodes =
            !linked || (stitch->first_node >= free_node && stitch->node_count >= 1 &&
                        stitch->first_node <= part->block_nodes[block + 1] - stitch->node_count &&
                        stitch->next_node >= -1 && stitch->next_node < result->node_count);
        if (!ks_result_require(result, placed && owns_nodes, "a stitch does not fit its block",
                               error) ||
            !check_points(result, &stitch->centre, 1, error)) {
            return false;
        }
        free_node = stitch->first_node + stitch->node_count;
    }
    return true;
}

static bool is_link(const ks_stitch_column *column) {
    return column->offset == offsetof(ks_stitch_record, first_node) ||
           column->offset == offsetof(ks_stitch_record, next_node) ||
           column->offset == offsetof(ks_stitch_record, node_count) ||
           column->offset == offsetof(ks_stitch_record, starts_yarn);
}

static bool read_columns(const ks_result *result, bool linked, ks_result_part *part,
                         ks_error *error) {
    const int64_t first = part->block_stitches[0];
    const size_t count = part->stitch_count;
    for (size_t i = 0; i < count; i++) {
        part->stitches[i] = (ks_stitch_record){.loop = -1};
        part->live[i] = 0;
    }
    bool ok = !result->machine_knitted || ks_slab_read(result->file, "stitches/live", KS_INT32, 1,
                                                       first, (int64_t)count, part->live, error);
    for (const ks_stitch_column *column = ks_stitch_columns; ok && column->name != NULL; column++) {
        if ((column->optional && !result->machine_knitted) || (!linked && is_link(column))) {
            continue;
        }
        ok = ks_slab_read(result->file, column->name, column->type, column->width, first,
                          (int64_t)count, part->column, error);
        for (size_t i = 0; i < count; i++) {
            memcpy((char *)&part->stitches[i] + column->offset, part->column + i * column->size,
                   column->size);
        }
    }
    return ok;
}

static bool read_records(const ks_result *result, int first_block, int block_count, bool linked,
                         ks_result_part *part, ks_error *error) {
    (void)KS_RESERVE(&part->pool, part->block_stitches, part->block_stitch_capacity,
                     (size_t)block_count + 1);
    if (!ks_pool_check(&part->pool, error) ||
        !read_first_rows(result, "blocks/first_stitch", result->stitch_count, first_block,
                         block_count, part->block_stitches, error)) {
        return false;
    }
    const size_t count = (size_t)(part->block_stitches[block_count] - part->block_stitches[0]);
    (void)KS_RESERVE(&part->pool, part->stitches, part->stitch_capacity, count);
    (void)KS_RESERVE(&part->pool, part->live, part->live_capacity, count);
    (void)KS_RESERVE(&part->pool, part->column, part->column_capacity, count * KS_WIDEST_COLUMN);
    part->stitch_count = count;
    bool ok = ks_pool_check(&part->pool, error) && read_columns(result, linked, part, error);
    for (int block = 0; ok && block < block_count; block++) {
        ok = check_block(result, part, first_block, block, linked, error);
    }
    return ok;
}

bool ks_result_read_places(const ks_result *result, int first_block, int block_count,
                           ks_result_part *part, ks_error *error) {
    return read_records(result, first_block, block_count, false, part, error);
}

bool ks_result_read_stitches(const ks_result *result, int first_block, int block_count,
                             ks_result_part *part, ks_error *error) {
    if (!ks_result_read_first_nodes(result, first_block, block_count, part, error)) {
        return false;
    }
    part->first_node = part->block_nodes[0];
    part->node_count = (size_t)(part->block_nodes[block_count] - part->first_node);
    return read_records(result, first_block, block_count, true, part, error);
}

bool ks_result_read_nodes(const ks_result *result, ks_id first, size_t count, ks_vec3 *nodes,
                          ks_error *error) {
    return ks_slab_read(result->file, "nodes/position", KS_FLOAT64, 3, first, (int64_t)count, nodes,
                        error) &&
           check_points(result, nodes, count, error);
}

bool ks_result_read_part_nodes(const ks_result *result, ks_result_part *part, ks_error *error) {
    (void)KS_RESERVE(&part->pool, part->nodes, part->node_capacity, part->node_count);
    return ks_pool_check(&part->pool, error) &&
           ks_result_read_nodes(result, part->first_node, part->node_count, part->nodes, error);
}
