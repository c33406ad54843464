#include "export/yarn_picture.h"

#include "base/hash.h"
#include "export/curve.h"
#include "export/strands.h"

/* A segment is drawn as straight pieces, each about this many samples long. */
enum { PIECE_SAMPLES = 12, MOST_PIECES = 8 };

/* A part is about this many stitches, in blocks that lie side by side and so are read at once. */
enum { PART_STITCHES = 4096 };

typedef struct yarn_scene {
    const ks_result *result;
    ks_cell_range range;
    ks_grid parts;
    ks_result_part part;
    ks_vec3 *lead_in; /* for each of the part's stitches, the node before its first */
    size_t lead_in_capacity;
} yarn_scene;

static void draw_segment(ks_canvas *canvas, const ks_vec3 nodes[4], double radius,
                         uint32_t colour) {
    double samples =
        ks_canvas_is_surveyed(canvas) ? 0 : ks_distance(nodes[1], nodes[2]) * canvas->scale;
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

static const ks_vec3 *nodes_of(const ks_result_part *part, const ks_stitch_record *stitch) {
    return part->nodes + (stitch->first_node - part->first_node);
}

/* Or NULL, if it is in another part. */
static const ks_stitch_record *next_of(const ks_result_part *part, const ks_stitch_record *stitch) {
    const bool follows = stitch + 1 < part->stitches + part->stitch_count &&
                         stitch[1].first_node == stitch->next_node;
    return follows ? stitch + 1 : ks_stitch_from(part, stitch->next_node);
}

/* Yarn that comes from another part is taken to come straight, which does not show. */
static void find_lead_ins(yarn_scene *scene) {
    const ks_result_part *part = &scene->part;
    for (size_t i = 0; i < part->stitch_count; i++) {
        const ks_vec3 *nodes = nodes_of(part, &part->stitches[i]);
        scene->lead_in[i] = ks_curve_beyond(nodes[0], nodes[part->stitches[i].node_count > 1]);
    }
    for (size_t i = 0; i < part->stitch_count; i++) {
        const ks_stitch_record *stitch = &part->stitches[i];
        const ks_stitch_record *next = next_of(part, stitch);
        if (next != NULL) {
            scene->lead_in[next - part->stitches] = nodes_of(part, stitch)[stitch->node_count - 1];
        }
    }
}

/* Yarn finer than the samples would beat against them in moire. Moving each stitch by a random
 * fraction of a sample leaves a fine grain instead. */
static ks_vec3 dither(const ks_canvas *canvas, const ks_stitch_record *stitch, double diameter) {
    if (ks_canvas_is_surveyed(canvas) || diameter * canvas->scale > 3) {
        return (ks_vec3){0, 0, 0};
    }
    uint64_t bits = ks_hash_piece(0, &stitch->first_node, sizeof stitch->first_node);
    ks_vec3 shift = ks_scale(canvas->right, (double)(bits & 0xff) / 256 - 0.5);
    shift = ks_add_scaled(shift, canvas->down, (double)(bits >> 8 & 0xff) / 256 - 0.5);
    return ks_scale(shift, 1 / canvas->scale);
}

/* A curve strays from its chord by less than the chord's length. */
static bool misses_strip(const ks_canvas *canvas, const ks_vec3 *nodes, int count, ks_vec3 onward,
                         double radius) {
    double top = ks_dot(onward, canvas->down);
    double bottom = top;
    double longest = 0;
    for (int i = 0; i < count; i++) {
        const ks_vec3 chord = ks_sub(i + 1 < count ? nodes[i + 1] : onward, nodes[i]);
        top = ks_min(top, ks_dot(nodes[i], canvas->down));
        bottom = ks_max(bottom, ks_dot(nodes[i], canvas->down));
        longest = ks_max(longest, ks_dot(chord, chord));
    }
    const double margin = radius + sqrt(longest);
    return ks_canvas_misses(canvas, top - margin, bottom + margin);
}

/* From the stitch's first node to the first of the next. */
static bool draw_stitch(const yarn_scene *scene, size_t number, ks_canvas *canvas,
                        ks_error *error) {
    const ks_result_part *part = &scene->part;
    const ks_stitch_record *stitch = &part->stitches[number];
    const ks_vec3 *nodes = nodes_of(part, stitch);
    const ks_stitch_record *next = next_of(part, stitch);
    int count = stitch->node_count;
    ks_vec3 onward[2] = {nodes[count - 1], nodes[count - 1]};
    if (next != NULL) {
        onward[0] = nodes_of(part, next)[0];
        onward[1] = nodes_of(part, next)[next->node_count > 1];
    } else if (stitch->next_node >= 0) {
        if (!ks_result_read_nodes(scene->result, stitch->next_node, 1, onward, error)) {
            return false;
        }
        onward[1] = ks_curve_beyond(onward[0], nodes[count - 1]);
    }
    ks_yarn_look look = ks_look_of(scene->result, stitch);
    if (misses_strip(canvas, nodes, count, onward[0], look.radius)) {
        return true;
    }
    ks_vec3 shift = dither(canvas, stitch, 2 * look.radius);
    for (int i = 0; i < count; i++) {
        ks_vec3 around[4] = {i > 0 ? nodes[i - 1] : scene->lead_in[number], nodes[i],
                             i + 1 < count ? nodes[i + 1] : onward[0],
                             i + 2 < count ? nodes[i + 2] : onward[i + 2 - count]};
        for (int k = 0; k < 4; k++) {
            around[k] = ks_add(around[k], shift);
        }
        draw_segment(canvas, around, look.radius, look.colour);
    }
    return true;
}

static bool ranges_meet(ks_cell_range a, ks_cell_range b) {
    return a.column < b.column + b.columns && b.column < a.column + a.columns &&
           a.row < b.row + b.rows && b.row < a.row + a.rows;
}

static bool read_part(yarn_scene *scene, ks_cell_range cells, ks_error *error) {
    const ks_grid *grid = &scene->result->grid;
    ks_result_part *part = &scene->part;
    int first = ks_grid_block_at(grid, cells.column, cells.row);
    int count = ks_grid_block_at(grid, cells.column + cells.columns - 1, cells.row) - first + 1;
    if (!ks_result_read_stitches(scene->result, first, count, part, error) ||
        !ks_result_read_block_nodes(scene->result, first, count, part, error)) {
        return false;
    }
    scene->lead_in = ks_pool_reserve(&part->pool, scene->lead_in, &scene->lead_in_capacity,
                                     part->stitch_count, sizeof *scene->lead_in);
    return ks_pool_check(&part->pool, error);
}

static bool draw_part(void *context, int number, ks_canvas *canvas, ks_error *error) {
    yarn_scene *scene = context;
    ks_cell_range cells = ks_grid_block_cells(&scene->parts, number);
    if (!ranges_meet(scene->range, cells)) {
        return true;
    }
    bool ok = read_part(scene, cells, error);
    if (ok) {
        find_lead_ins(scene);
    }
    for (size_t i = 0; ok && i < scene->part.stitch_count; i++) {
        ok = !ks_range_holds(scene->range, &scene->part.stitches[i]) ||
             draw_stitch(scene, i, canvas, error);
    }
    return ok;
}

static double finest_yarn(const ks_result *result) {
    double finest = INFINITY;
    for (int zone = 0; zone < result->zone_count; zone++) {
        if (result->zones[zone].type != KS_NONE) {
            finest = ks_min(finest, ks_yarn_in(result, zone)->diameter);
        }
    }
    return isinf(finest) ? result->diameter : finest;
}

bool ks_yarn_picture_write(ks_team *team, const ks_result *result, ks_cell_range range,
                           ks_camera camera, const char *path, ks_error *error) {
    yarn_scene yarn = {.result = result, .range = range, .parts = result->grid};
    yarn.parts.block_columns *=
        1 + PART_STITCHES / result->grid.block_columns / result->grid.block_rows;
    ks_view_scene scene = {ks_grid_block_count(&yarn.parts), draw_part, &yarn, finest_yarn(result)};
    bool ok = ks_picture_write(team, &scene, camera, path, error);
    ks_pool_release(&yarn.part.pool);
    return ok;
}
