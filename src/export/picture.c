#include "export/picture.h"

#include <string.h>

#include "base/pool.h"
#include "export/png_file.h"
#include "export/shading.h"
#include "parallel/overlay.h"

enum {
    PIXELS_A_GRAIN = 7,
    SMALLEST_DEFAULT = 480, /* pixels */
    LARGEST_DEFAULT = 1600,
    THINNEST_STRIP = 32,
    LONGEST_SHADE = 48, /* samples */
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

/* Where a part lies down the picture. The top is negated, so that both reduce as maxima. */
typedef struct part_extent {
    double top, bottom;
} part_extent;

typedef struct picture {
    const ks_view_scene *scene;
    ks_canvas canvas;
    part_extent *parts;
    int width, height; /* pixels */
    int shade_reach;
    int strip_height; /* pixels */
    ks_pool pool;
} picture;

/* The first pass: each rank finds where its share of the parts lie. */
static bool survey(picture *image, ks_team *team, ks_box *extent, ks_error *error) {
    const ks_view_scene *scene = image->scene;
    image->parts = KS_NEW(&image->pool, part_extent, scene->part_count);
    bool ok = ks_pool_check(&image->pool, error);
    double all[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int part = 0; ok && part < scene->part_count; part++) {
        image->canvas.extent = ks_box_empty();
        if (part % team->size == team->rank) {
            ok = scene->draw(scene->context, part, &image->canvas, error);
        }
        ks_box box = image->canvas.extent;
        image->parts[part] = (part_extent){-box.low.y, box.high.y};
        double own[4] = {-box.low.x, -box.low.y, box.high.x, box.high.y};
        for (int i = 0; i < 4; i++) {
            all[i] = ks_max(all[i], own[i]);
        }
    }
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ks_team_reduce(team, NULL, 0, (double *)image->parts, 2 * scene->part_count);
    ks_team_reduce(team, NULL, 0, all, 4);
    *extent = (ks_box){{-all[0], -all[1], 0}, {all[2], all[3], 0}};
    return isfinite(all[0] + all[1] + all[2] + all[3]) ||
           ks_fail(error, KS_BAD_INPUT, "there is nothing to draw. Choose a knitted region");
}

static void frame(picture *image, ks_box extent, int pixels) {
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
    image->strip_height = THINNEST_STRIP + 2 * image->shade_reach;
}

static bool draw_strip(picture *image, int first_pixel_row, uint8_t *pixels, ks_error *error) {
    ks_canvas *canvas = &image->canvas;
    int end_pixel_row = (int)ks_min(first_pixel_row + image->strip_height, image->height);
    ks_canvas_clear(canvas, KS_SAMPLES_ACROSS_PIXEL * first_pixel_row - image->shade_reach,
                    KS_SAMPLES_ACROSS_PIXEL * end_pixel_row + image->shade_reach);
    for (int part = 0; part < image->scene->part_count; part++) {
        if (!ks_canvas_misses(canvas, -image->parts[part].top, image->parts[part].bottom) &&
            !image->scene->draw(image->scene->context, part, canvas, error)) {
            return false;
        }
    }
    ks_shade_rows(canvas, first_pixel_row, end_pixel_row, image->shade_reach, pixels);
    return true;
}

/* In each round the ranks draw a strip each, and rank 0 adds them to the file. */
static bool draw_strips(picture *image, ks_team *team, ks_png_file *png, ks_error *error) {
    const size_t row_size = 3 * (size_t)image->width;
    const int own = team->rank * image->strip_height;
    const int round_height = (int)ks_min(team->size * image->strip_height, image->height);
    uint8_t *pixels = KS_NEW(&image->pool, uint8_t, row_size * (size_t)round_height);
    ks_canvas_make_room(&image->canvas,
                        KS_SAMPLES_ACROSS_PIXEL * image->strip_height + 2 * image->shade_reach,
                        image->shade_reach, &image->pool);
    bool ok = ks_team_agree(team, ks_pool_check(&image->pool, error), error);
    for (int top = 0; ok && top < image->height; top += round_height) {
        const int rows = (int)ks_min(round_height, image->height - top);
        memset(pixels, 0, row_size * (size_t)rows);
        ok = own >= rows || draw_strip(image, top + own, pixels + row_size * (size_t)own, error);
        ok = ks_team_agree(team, ok, error);
        ks_team_overlay(team, pixels, row_size * (size_t)rows);
        if (team->rank == 0) {
            ks_png_add_rows(png, pixels, rows);
        }
    }
    return ok;
}

static bool draw_to_file(picture *image, ks_team *team, const char *path, ks_error *error) {
    ks_png_file png;
    bool ok = team->rank != 0 || ks_png_open(&png, path, image->width, image->height, error);
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ok = draw_strips(image, team, &png, error);
    if (team->rank == 0 && !ok) {
        ks_png_discard(&png);
    }
    return ok && ks_team_agree(team, team->rank != 0 || ks_png_commit(&png, error), error);
}

bool ks_picture_write(ks_team *team, const ks_view_scene *scene, ks_camera camera, const char *path,
                      ks_error *error) {
    ks_vec3 eye = ks_unit(camera.towards_eye);
    ks_vec3 right = ks_unit(ks_cross(camera.up, eye));
    picture image = {
        .scene = scene,
        .canvas = {.right = right, .down = ks_cross(right, eye), .towards_eye = eye, .scale = 1},
    };
    ks_box extent;
    bool ok = survey(&image, team, &extent, error);
    if (ok) {
        frame(&image, extent, camera.pixels);
        ok = draw_to_file(&image, team, path, error);
    }
    ks_pool_release(&image.pool);
    return ok;
}
