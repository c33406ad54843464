#include "export/strips.h"

#include "export/composite.h"
#include "export/png_file.h"
#include "export/shading.h"

enum {
    THINNEST_STRIP = 32,   /* pixels */
    ROUND_BYTES = 1 << 25, /* of the samples that a rank shades in a round, and of all its pixels */
};

typedef struct strip_writer {
    ks_framed_picture *image;
    ks_team *team;
    int strip_height, strip_count;
    int shaders, spacing; /* the ranks that shade are spread out, and so over the nodes */
    ks_png_file png;      /* on rank 0 */
} strip_writer;

/* A round's strips go to the shaders in turn. */
typedef struct round_of_strips {
    int first, end;
    ks_parcel *arrived;
    int arrived_count;
    ks_pool pool;
} round_of_strips;

static int rows_in(const strip_writer *s, int strip) {
    return (int)ks_min(s->strip_height, s->image->height - strip * s->strip_height);
}

static size_t pixel_bytes(const strip_writer *s, int rows) {
    return 3 * (size_t)s->image->width * (size_t)rows;
}

/* Clears the canvas, and draws this rank's parts. With `any`, it does neither if none shows. */
static bool draw_strip(const strip_writer *s, int strip, bool *any, ks_error *error) {
    ks_framed_picture *image = s->image;
    ks_canvas *canvas = &image->canvas;
    const int top = KS_SAMPLES_ACROSS_PIXEL * strip * s->strip_height;
    canvas->first_row = top - image->shade_reach;
    canvas->end_row = top + KS_SAMPLES_ACROSS_PIXEL * rows_in(s, strip) + image->shade_reach;
    const ks_picture_part *part = image->parts;
    const ks_picture_part *end = part + image->part_count;
    while (part < end && ks_canvas_misses(canvas, part->top, part->bottom)) {
        part++;
    }
    if (any != NULL) {
        *any = part < end;
    }
    if (any == NULL || *any) {
        ks_canvas_clear(canvas, canvas->first_row, canvas->end_row);
    }
    bool ok = true;
    for (; ok && part < end; part++) {
        ok = ks_canvas_misses(canvas, part->top, part->bottom) ||
             image->scene->draw(image->scene->context, part->number, canvas, error);
    }
    return ok;
}

/* Draws this rank's parts of the strips that others shade, and receives their parts of its own. */
static bool swap_samples(const strip_writer *s, round_of_strips *round, ks_error *error) {
    ks_pool pool = {0};
    ks_parcel *parcels = KS_NEW(&pool, ks_parcel, s->shaders);
    int count = 0;
    bool ok = ks_pool_check(&pool, error);
    for (int shader = 0; ok && shader < s->shaders; shader++) {
        const int rank = shader * s->spacing;
        ks_sample_runs runs = {0};
        for (int strip = round->first + shader; ok && rank != s->team->rank && strip < round->end;
             strip += s->shaders) {
            bool any = false;
            ok = draw_strip(s, strip, &any, error);
            if (any) {
                ks_composite_pack(&runs, &s->image->canvas, &pool);
            }
        }
        if (runs.size > 0) {
            parcels[count++] = (ks_parcel){rank, runs.bytes, runs.size};
        }
    }
    ok = ks_team_agree(s->team, ok && ks_pool_check(&pool, error), error) &&
         ks_post_exchange(s->team, parcels, count, &round->pool, &round->arrived,
                          &round->arrived_count, error);
    ks_pool_release(&pool);
    return ok;
}

/* Gives the pixels of this rank's strips, end to end. */
static bool shade_strips(const strip_writer *s, round_of_strips *round, ks_parcel *pixels,
                         ks_error *error) {
    const int shader = s->team->rank / s->spacing;
    const int first = round->first + shader;
    if (s->team->rank % s->spacing != 0 || shader >= s->shaders || first >= round->end) {
        return true;
    }
    const int count = 1 + (round->end - 1 - first) / s->shaders;
    pixels->bytes = KS_NEW(&round->pool, uint8_t, pixel_bytes(s, count * s->strip_height));
    if (!ks_pool_check(&round->pool, error)) {
        return false;
    }
    for (int strip = first; strip < round->end; strip += s->shaders) {
        if (!draw_strip(s, strip, NULL, error)) {
            return false;
        }
        for (int i = 0; i < round->arrived_count; i++) {
            ks_composite_merge(&s->image->canvas, &round->arrived[i]);
        }
        const int top = strip * s->strip_height;
        ks_shade_rows(&s->image->canvas, top, top + rows_in(s, strip), s->image->shade_reach,
                      (uint8_t *)pixels->bytes + pixels->size);
        pixels->size += pixel_bytes(s, rows_in(s, strip));
    }
    return true;
}

static bool draw_round(strip_writer *s, int first, int end, ks_error *error) {
    round_of_strips round = {.first = first, .end = end};
    ks_parcel pixels = {.rank = 0};
    ks_parcel *shaded = NULL;
    int shaders = 0;
    const bool ok =
        (s->image->has_all_parts || swap_samples(s, &round, error)) &&
        ks_team_agree(s->team, shade_strips(s, &round, &pixels, error), error) &&
        ks_post_exchange(s->team, &pixels, pixels.size > 0, &round.pool, &shaded, &shaders, error);
    for (int i = 0; shaders > 0 && i < end - first; i++) {
        const uint8_t *rows = shaded[i % shaders].bytes;
        ks_png_add_rows(&s->png, rows + pixel_bytes(s, i / shaders * s->strip_height),
                        rows_in(s, first + i));
    }
    ks_pool_release(&round.pool);
    return ok;
}

static bool draw_rounds(strip_writer *s, ks_error *error) {
    ks_framed_picture *image = s->image;
    const int rows = KS_SAMPLES_ACROSS_PIXEL * s->strip_height + 2 * image->shade_reach;
    const double sample_bytes = (double)rows * image->canvas.columns * sizeof(ks_sample);
    const double most =
        ks_clamp(ROUND_BYTES / (double)pixel_bytes(s, s->strip_height), 1, s->strip_count);
    s->shaders = (int)ks_min(s->team->size, most);
    s->spacing = s->team->size / s->shaders;
    const int round = (int)ks_min(s->shaders * ks_max(floor(ROUND_BYTES / sample_bytes), 1), most);
    ks_canvas_make_room(&image->canvas, rows, image->shade_reach, &image->pool);
    bool ok = ks_team_agree(s->team, ks_pool_check(&image->pool, error), error);
    for (int first = 0; ok && first < s->strip_count; first += round) {
        ok = draw_round(s, first, (int)ks_min(first + round, s->strip_count), error);
    }
    return ok;
}

bool ks_strips_write(ks_framed_picture *image, ks_team *team, const char *path, ks_error *error) {
    strip_writer s = {image, team, .strip_height = THINNEST_STRIP + 2 * image->shade_reach};
    s.strip_count = (image->height + s.strip_height - 1) / s.strip_height;
    bool ok = team->rank != 0 || ks_png_open(&s.png, path, image->width, image->height, error);
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ok = draw_rounds(&s, error);
    if (team->rank == 0 && !ok) {
        ks_png_discard(&s.png);
    }
    return ok && ks_team_agree(team, team->rank != 0 || ks_png_commit(&s.png, error), error);
}
