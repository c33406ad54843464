#include "input/image/picture.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BITS = 12, PAGE_COLOURS = 1 << PAGE_BITS };

typedef struct census {
    ks_picture *picture;
    ks_pool *pool, scratch;
    size_t capacity;
    int32_t *pages[(KS_TRANSPARENT >> PAGE_BITS) + 1]; /* each colour's index plus one, or 0 */
} census;

static bool begin(void *self, int width, int height, ks_error *error) {
    census *c = self;
    *c->picture = (ks_picture){.width = width, .height = height};
    c->picture->pixels = KS_NEW(c->pool, uint8_t, (size_t)width * (size_t)height);
    return ks_pool_check(c->pool, error);
}

/* -1 for a colour not seen before. */
static int index_of(const census *c, uint32_t colour) {
    const int32_t *page = c->pages[colour >> PAGE_BITS];
    return page != NULL ? page[colour % PAGE_COLOURS] - 1 : -1;
}

static bool add_colour(census *c, uint32_t colour, ks_error *error) {
    ks_picture *picture = c->picture;
    int32_t **page = &c->pages[colour >> PAGE_BITS];
    *page = *page != NULL ? *page : KS_NEW(&c->scratch, int32_t, PAGE_COLOURS);
    picture->colours = ks_pool_reserve(c->pool, picture->colours, &c->capacity,
                                       (size_t)picture->colour_count + 1, sizeof(ks_colour_use));
    if (!ks_pool_check(&c->scratch, error) || !ks_pool_check(c->pool, error)) {
        return false;
    }
    picture->colours[picture->colour_count++] = (ks_colour_use){colour, 0, INT64_MAX};
    (*page)[colour % PAGE_COLOURS] = picture->colour_count;
    return true;
}

static bool take(void *self, const ks_pixel_run *run, ks_error *error) {
    census *c = self;
    ks_picture *picture = c->picture;
    uint8_t *row = picture->pixels + ks_picture_row(picture, run->y);
    for (int i = 0, x = run->x; i < run->count;) {
        uint32_t colour = run->colours[i];
        if (index_of(c, colour) < 0 && !add_colour(c, colour, error)) {
            return false;
        }
        int index = index_of(c, colour);
        ks_colour_use *use = &picture->colours[index];
        int64_t place = (int64_t)run->y * picture->width + x;
        use->first = place < use->first ? place : use->first;
        int start = i;
        for (; i < run->count && run->colours[i] == colour; i++, x += run->step) {
            row[x] = (uint8_t)index;
        }
        use->count += i - start;
    }
    return true;
}

static int by_first_pixel(const void *a, const void *b) {
    int64_t lead = ((const ks_colour_use *)a)->first - ((const ks_colour_use *)b)->first;
    return (lead > 0) - (lead < 0);
}

static void sort_colours(const census *c) {
    ks_picture *picture = c->picture;
    qsort(picture->colours, (size_t)picture->colour_count, sizeof(ks_colour_use), by_first_pixel);
    if (picture->colour_count > KS_MAX_ZONES) {
        picture->pixels = NULL;
        return;
    }
    uint8_t moved_to[KS_MAX_ZONES] = {0};
    for (int i = 0; i < picture->colour_count; i++) {
        moved_to[(uint8_t)index_of(c, picture->colours[i].colour)] = (uint8_t)i;
    }
    uint8_t *end = picture->pixels + (size_t)picture->width * (size_t)picture->height;
    for (uint8_t *pixel = picture->pixels; pixel < end; pixel++) {
        *pixel = moved_to[*pixel];
    }
}

static bool keep_size(void *self, int width, int height, ks_error *error) {
    const ks_picture *picture = self;
    return (width == picture->width && height == picture->height) ||
           ks_fail(error, KS_BAD_INPUT, "it changed while it was read. Try again");
}

static bool take_whole(void *self, const ks_pixel_run *run, ks_error *error) {
    (void)error;
    const ks_picture *picture = self;
    uint32_t *row = picture->whole + ks_picture_row(picture, run->y);
    for (int i = 0; i < run->count; i++) {
        row[run->x + i * run->step] = run->colours[i];
    }
    return true;
}

static bool read_whole(const char *path, ks_pool *pool, ks_picture *picture, ks_error *error) {
    picture->whole = KS_NEW(pool, uint32_t, (size_t)picture->width * (size_t)picture->height);
    return ks_pool_check(pool, error) &&
           ks_image_read(path, &(ks_image_sink){picture, keep_size, take_whole}, error);
}

bool ks_picture_read(const char *path, ks_pool *pool, ks_picture *picture, ks_error *error) {
    census c = {.picture = picture, .pool = pool};
    bool ok = ks_image_read(path, &(ks_image_sink){&c, begin, take}, error);
    if (ok) {
        sort_colours(&c);
    }
    ks_pool_release(&c.scratch);
    return ok && (picture->pixels != NULL || read_whole(path, pool, picture, error));
}

bool ks_picture_sample(const ks_picture *image, const ks_cells *cells, ks_pool *pool,
                       ks_picture *picture, ks_error *error) {
    census c = {.picture = picture, .pool = pool};
    const int width = cells->along[0].count, height = cells->along[1].count;
    uint32_t *row = KS_NEW(&c.scratch, uint32_t, width);
    bool ok = ks_pool_check(&c.scratch, error) && begin(&c, width, height, error);
    for (int y = 0; ok && y < height; y++) {
        for (int x = 0; x < width; x++) {
            row[x] = ks_picture_at(image, ks_cell_middle(cells, 0, x), ks_cell_middle(cells, 1, y));
        }
        ok = take(&c, &(ks_pixel_run){y, 0, 1, width, row}, error);
    }
    if (ok) {
        sort_colours(&c);
    }
    ks_pool_release(&c.scratch);
    return ok;
}

int ks_picture_like_rows(const ks_picture *picture, int y, int end) {
    const uint8_t *bytes = picture->pixels != NULL ? picture->pixels : (uint8_t *)picture->whole;
    const size_t size = picture->pixels != NULL ? 1 : sizeof(uint32_t);
    int next = y + 1;
    while (next < end && memcmp(bytes + size * ks_picture_row(picture, y),
                                bytes + size * ks_picture_row(picture, next),
                                size * (size_t)picture->width) == 0) {
        next++;
    }
    return next - y;
}

bool ks_picture_check_colours(const ks_picture *picture, const char *path, ks_error *error) {
    return picture->pixels != NULL ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s has %d colours, and a chart may have %d. Draw it without smoothing", path,
                   picture->colour_count, KS_MAX_ZONES);
}
