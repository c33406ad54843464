#include "export/yarn_picture.h"

#include "export/curve.h"
#include "export/strands.h"

/* A segment is drawn as straight pieces, each about this many samples long. */
enum { PIECE_SAMPLES = 12, MOST_PIECES = 8 };

/* Its parts are the result's blocks. */
typedef struct yarn_scene {
    const ks_result *result;
    ks_cell_range range;
    ks_result_part block;
    ks_vec3 *lead_in; /* for each of the block's stitches, the node before its first */
    size_t lead_in_capacity;
} yarn_scene;

static void draw_segment(ks_canvas *canvas, const ks_vec3 nodes[4], double radius,
                         uint32_t colour) {
    double samples = canvas->samples ? ks_distance(nodes[1], nodes[2]) * canvas->scale : 0;
    int pieces = (int)ks_min(1 + samples / PIECE_SAMPLES, MOST_PIECES);
    ks_vec3 from = nodes[1];
    if (pieces > 1) {
        ks_curve curve = ks_curve_through(nodes);
        for (int i = 1; i < pieces; i++) {
            ks_vec3 to = ks_curve_point(&curve, (double)i / pieces);
            ks_canvas_capsule(canvas, from, to, radius, colour);
            from = to;
        }
    }
    ks_canvas_capsule(canvas, from, nodes[2], radius, colour);
}

static const ks_vec3 *nodes_of(const ks_result_part *block, const ks_stitch_record *stitch) {
    return block->nodes + (stitch->first_node - block->first_node);
}

/* Yarn that comes from another block is taken to come straight, which does not show. */
static void find_lead_ins(yarn_scene *scene) {
    const ks_result_part *block = &scene->block;
    for (size_t i = 0; i < block->stitch_count; i++) {
        const ks_vec3 *nodes = nodes_of(block, &block->stitches[i]);
        scene->lead_in[i] = ks_curve_beyond(nodes[0], nodes[block->stitches[i].node_count > 1]);
    }
    for (size_t i = 0; i < block->stitch_count; i++) {
        const ks_stitch_record *stitch = &block->stitches[i];
        const ks_stitch_record *next = ks_stitch_from(block, stitch->next_node);
        if (next != NULL) {
            scene->lead_in[next - block->stitches] =
                nodes_of(block, stitch)[stitch->node_count - 1];
        }
    }
}

/* From the stitch's first node to the first of the next. */
static bool draw_stitch(const yarn_scene *scene, size_t number, ks_canvas *canvas,
                        ks_error *error) {
    const ks_result_part *block = &scene->block;
    const ks_stitch_record *stitch = &block->stitches[number];
    const ks_vec3 *nodes = nodes_of(block, stitch);
    const ks_stitch_record *next = ks_stitch_from(block, stitch->next_node);
    int count = stitch->node_count;
    ks_vec3 onward[2] = {nodes[count - 1], nodes[count - 1]};
    if (next != NULL) {
        onward[0] = nodes_of(block, next)[0];
        onward[1] = nodes_of(block, next)[next->node_count > 1];
    } else if (stitch->next_node >= 0) {
        if (!ks_result_read_nodes(scene->result, stitch->next_node, 1, onward, error)) {
            return false;
        }
        onward[1] = ks_curve_beyond(onward[0], nodes[count - 1]);
    }
    uint32_t colour = ks_yarn_colour(scene->result, stitch);
    for (int i = 0; i < count; i++) {
        ks_vec3 around[4] = {i > 0 ? nodes[i - 1] : scene->lead_in[number], nodes[i],
                             i + 1 < count ? nodes[i + 1] : onward[0],
                             i + 2 < count ? nodes[i + 2] : onward[i + 2 - count]};
        draw_segment(canvas, around, scene->result->diameter / 2, colour);
    }
    return true;
}

static bool ranges_meet(ks_cell_range a, ks_cell_range b) {
    return a.column < b.column + b.columns && b.column < a.column + a.columns &&
           a.row < b.row + b.rows && b.row < a.row + a.rows;
}

static bool draw_block(void *context, int number, ks_canvas *canvas, ks_error *error) {
    yarn_scene *scene = context;
    ks_result_part *block = &scene->block;
    if (!ranges_meet(scene->range, ks_grid_block_cells(&scene->result->grid, number))) {
        return true;
    }
    if (!ks_result_read_stitches(scene->result, number, 1, block, error) ||
        !ks_result_read_block_nodes(scene->result, number, block, error)) {
        return false;
    }
    scene->lead_in = ks_pool_reserve(&block->pool, scene->lead_in, &scene->lead_in_capacity,
                                     block->stitch_count, sizeof *scene->lead_in);
    bool ok = ks_pool_check(&block->pool, error);
    if (ok) {
        find_lead_ins(scene);
    }
    for (size_t i = 0; ok && i < block->stitch_count; i++) {
        ok = !ks_range_holds(scene->range, &block->stitches[i]) ||
             draw_stitch(scene, i, canvas, error);
    }
    return ok;
}

bool ks_yarn_picture_write(ks_team *team, const ks_result *result, ks_cell_range range,
                           ks_camera camera, const char *path, ks_error *error) {
    yarn_scene yarn = {.result = result, .range = range};
    ks_scene scene = {result->block_count, draw_block, &yarn, result->diameter};
    bool ok = ks_picture_write(team, &scene, camera, path, error);
    ks_pool_release(&yarn.block.pool);
    return ok;
}
