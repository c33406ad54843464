#include "export/yarn_picture.h"

#include "base/hash.h"
#include "export/curve.h"
#include "export/strands.h"
#include "export/yarn_parts.h"
#include "measure/tiling.h"

/* A segment is drawn as straight pieces, each about this many samples long. */
enum { PIECE_SAMPLES = 12, MOST_PIECES = 8 };

static const double LOOP_RADIUS = 0.125; /* in stitch lengths */

typedef struct yarn_scene {
    ks_yarn_parts parts;
    ks_cell_range range;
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
static void draw_stitch(ks_canvas *canvas, const ks_stitch_record *stitch, const ks_vec3 *nodes,
                        const ks_yarn_leads *leads, ks_yarn_look look) {
    const int count = stitch->node_count;
    if (!ks_canvas_is_surveyed(canvas) &&
        misses_strip(canvas, nodes, count, leads->after[0], look.radius)) {
        return;
    }
    ks_vec3 shift = dither(canvas, stitch, 2 * look.radius);
    for (int i = 0; i < count; i++) {
        ks_vec3 around[4] = {i > 0 ? nodes[i - 1] : leads->before, nodes[i],
                             i + 1 < count ? nodes[i + 1] : leads->after[0],
                             i + 2 < count ? nodes[i + 2] : leads->after[i + 2 - count]};
        for (int k = 0; k < 4; k++) {
            around[k] = ks_add(around[k], shift);
        }
        draw_segment(canvas, around, look.radius, look.colour);
    }
}

/* A loop that is no wider than a sample is a ball of the size that its yarn would be drawn. */
static void draw_speck(ks_canvas *canvas, const ks_stitch_record *stitch, double length,
                       uint32_t colour) {
    const double blur = ks_canvas_is_surveyed(canvas) ? 0 : KS_THINNEST_RADIUS / canvas->scale;
    const ks_vec3 centre = ks_add(stitch->centre, dither(canvas, stitch, 0));
    ks_canvas_capsule(canvas, centre, centre, LOOP_RADIUS * length + blur, colour);
}

static bool draw_part(void *context, int number, ks_canvas *canvas, ks_error *error) {
    yarn_scene *scene = context;
    const ks_result *result = scene->parts.result;
    if (!ks_ranges_meet(scene->range, ks_grid_block_cells(&scene->parts.grid, number))) {
        return true;
    }
    const ks_result_part *part =
        ks_yarn_parts_fetch(&scene->parts, number, !canvas->distant, error);
    for (size_t i = 0; part != NULL && i < part->stitch_count; i++) {
        const ks_stitch_record *stitch = &part->stitches[i];
        if (!ks_range_holds(scene->range, stitch)) {
            continue;
        }
        const ks_yarn_look look = ks_look_of(result, stitch);
        if (canvas->distant) {
            draw_speck(canvas, stitch, result->zones[stitch->zone].length, look.colour);
        } else {
            draw_stitch(canvas, stitch, ks_nodes_of(part, stitch), &scene->parts.leads[i], look);
        }
    }
    return part != NULL;
}

bool ks_yarn_picture_write(ks_team *team, const ks_result *result, ks_cell_range range,
                           ks_camera camera, const char *path, ks_error *error) {
    double finest = INFINITY;
    double longest = 0;
    for (int zone = 0; zone < result->zone_count; zone++) {
        if (result->zones[zone].type != KS_NONE) {
            finest = ks_min(finest, ks_yarn_in(result, zone)->diameter);
            longest = ks_max(longest, result->zones[zone].length);
        }
    }
    yarn_scene yarn = {{.result = result, .grid = ks_yarn_parts_of(&result->grid)}, range};
    ks_view_scene scene = {ks_grid_block_count(&yarn.parts.grid), draw_part, &yarn,
                           isinf(finest) ? result->diameter : finest, longest};
    bool ok = ks_picture_write(team, &scene, camera, path, error);
    ks_yarn_parts_release(&yarn.parts);
    return ok;
}
