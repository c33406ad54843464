#include "export/picture.h"

#include "export/shading.h"
#include "export/strips.h"

enum {
    PIXELS_A_GRAIN = 7,
    SMALLEST_DEFAULT = 480, /* pixels */
    LARGEST_DEFAULT = 1600,
    LONGEST_SHADE = 48,     /* samples */
    LONGEST_SPECK = 4,      /* a loop of that many samples is about one wide */
    LARGEST_SENT = 1 << 20, /* samples under one part */
    FEW_PARTS = 1 << 12,
};

static const double MARGIN = 0.03; /* on each side, as a share of the longer one */

ks_camera ks_camera_of(ks_view view, int pixels) {
    static const ks_camera CAMERAS[] = {
        [KS_VIEW_FACE] = {{0, 0, 1}, {0, 1, 0}, 0},
        [KS_VIEW_BACK] = {{0, 0, -1}, {0, 1, 0}, 0},
        [KS_VIEW_SIDE] = {{1, 0, 0}, {0, 1, 0}, 0},
        [KS_VIEW_TOP] = {{0, 1, 0}, {0, 0, -1}, 0},
        [KS_VIEW_OBLIQUE] = {{0.45, -0.7, 0.6}, {0, 0, 1}, 0},
    };
    ks_camera camera = CAMERAS[view];
    camera.pixels = pixels;
    return camera;
}

/* The first pass: each rank finds where its own parts lie. `largest` is the area under one. */
static bool survey(ks_framed_picture *image, ks_team *team, ks_box *extent, double *largest,
                   ks_error *error) {
    const ks_view_scene *scene = image->scene;
    image->canvas.scale = 1;
    image->canvas.origin = (ks_vec3){0, 0, 0};
    double all[5] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, 0};
    bool ok = true;
    for (int i = 0; ok && i < image->part_count; i++) {
        ks_picture_part *part = &image->parts[i];
        image->canvas.extent = ks_box_empty();
        ok = scene->draw(scene->context, part->number, &image->canvas, error);
        const ks_box box = image->canvas.extent;
        part->top = box.low.y;
        part->bottom = box.high.y;
        const double own[5] = {-box.low.x, -box.low.y, box.high.x, box.high.y,
                               ks_max(box.high.x - box.low.x, 0) *
                                   ks_max(box.high.y - box.low.y, 0)};
        for (int k = 0; k < 5; k++) {
            all[k] = ks_max(all[k], own[k]);
        }
    }
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ks_team_reduce(team, NULL, 0, all, 5);
    *extent = (ks_box){{-all[0], -all[1], 0}, {all[2], all[3], 0}};
    *largest = all[4];
    return isfinite(all[0] + all[1] + all[2] + all[3]) ||
           ks_fail(error, KS_BAD_INPUT, "there is nothing to draw. Choose a knitted region");
}

static void frame(ks_framed_picture *image, ks_box extent, int pixels) {
    const int across = KS_SAMPLES_ACROSS_PIXEL;
    double grain = image->scene->grain;
    ks_vec3 size = ks_sub(extent.high, extent.low);
    double margin = MARGIN * ks_max(size.x, size.y) + grain;
    double longer = ks_max(size.x, size.y) + 2 * margin;
    if (pixels == 0) {
        pixels = (int)ks_clamp(PIXELS_A_GRAIN * longer / grain, SMALLEST_DEFAULT, LARGEST_DEFAULT);
    }
    image->width = (int)ks_max(round(pixels * (size.x + 2 * margin) / longer), 1);
    image->height = (int)ks_max(round(pixels * (size.y + 2 * margin) / longer), 1);
    ks_canvas *canvas = &image->canvas;
    canvas->scale = across * pixels / longer;
    canvas->columns = across * image->width;
    ks_vec3 half = {(canvas->columns - 1) / 2.0, (across * image->height - 1) / 2.0, 0};
    canvas->origin = ks_add_scaled(ks_lerp(extent.low, extent.high, 0.5), half, -1 / canvas->scale);
    image->shade_reach = (int)ks_clamp(1.2 * grain * canvas->scale, 1, LONGEST_SHADE);
}

/* Neighbouring parts go to different ranks, so that all have work in any band of the picture. */
static bool take_parts(ks_framed_picture *image, ks_team *team, ks_error *error) {
    image->part_count = (image->scene->part_count + team->size - 1 - team->rank) / team->size;
    image->parts = KS_NEW(&image->pool, ks_picture_part, image->part_count);
    for (int i = 0; image->parts != NULL && i < image->part_count; i++) {
        image->parts[i].number = team->rank + i * team->size;
    }
    return ks_team_agree(team, ks_pool_check(&image->pool, error), error);
}

static bool take_all_parts(ks_framed_picture *image, ks_team *team, ks_error *error) {
    const int count = image->scene->part_count;
    ks_picture_part *all = KS_NEW(&image->pool, ks_picture_part, count);
    double *reach = KS_NEW(&image->pool, double, 2 * count);
    if (!ks_team_agree(team, ks_pool_check(&image->pool, error), error)) {
        return false;
    }
    for (int part = 0; part < count; part++) {
        const bool own = part % team->size == team->rank;
        reach[2 * part] = own ? -image->parts[part / team->size].top : -INFINITY;
        reach[2 * part + 1] = own ? image->parts[part / team->size].bottom : -INFINITY;
    }
    ks_team_reduce(team, NULL, 0, reach, 2 * count);
    for (int part = 0; part < count; part++) {
        all[part] = (ks_picture_part){part, -reach[2 * part], reach[2 * part + 1]};
    }
    image->parts = all;
    image->part_count = count;
    image->has_all_parts = true;
    return true;
}

/* A scene is first taken to be distant, which is much the quicker to survey. */
static bool compose(ks_framed_picture *image, ks_team *team, int pixels, ks_error *error) {
    ks_canvas *canvas = &image->canvas;
    double largest = 0;
    for (canvas->distant = image->scene->item > 0;; canvas->distant = false) {
        ks_box extent;
        if (!survey(image, team, &extent, &largest, error)) {
            return false;
        }
        frame(image, extent, pixels);
        if (!canvas->distant || image->scene->item * canvas->scale <= LONGEST_SPECK) {
            break;
        }
    }
    /* Seen close up, a part is less to read again than its samples are to send. */
    const bool close = largest * canvas->scale * canvas->scale > LARGEST_SENT &&
                       image->scene->part_count <= FEW_PARTS;
    return !close || take_all_parts(image, team, error);
}

bool ks_picture_write(ks_team *team, const ks_view_scene *scene, ks_camera camera, const char *path,
                      ks_error *error) {
    ks_vec3 eye = ks_unit(camera.towards_eye);
    ks_vec3 right = ks_unit(ks_cross(camera.up, eye));
    ks_framed_picture image = {
        .scene = scene,
        .canvas = {.right = right, .down = ks_cross(right, eye), .towards_eye = eye},
    };
    bool ok = take_parts(&image, team, error) && compose(&image, team, camera.pixels, error) &&
              ks_strips_write(&image, team, path, error);
    ks_pool_release(&image.pool);
    return ok;
}
