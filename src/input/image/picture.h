/* An image as a list of its colours and a byte a pixel. */
#ifndef KS_INPUT_IMAGE_PICTURE_H
#define KS_INPUT_IMAGE_PICTURE_H

#include "base/pool.h"
#include "input/image/cells.h"
#include "input/image/image.h"

typedef struct ks_colour_use {
    uint32_t colour;
    int64_t count;
    int64_t first; /* y * width + x of the first such pixel, reading from the top left */
} ks_colour_use;

typedef struct ks_picture {
    int width, height;
    int colour_count;
    ks_colour_use *colours; /* in the order of their first pixels, whatever the file's palette */
    uint8_t *pixels; /* indices, bottom row first; NULL if there are over KS_MAX_ZONES colours */
    uint32_t *whole; /* in that event, the colours themselves */
} ks_picture;

bool ks_picture_read(const char *path, ks_pool *pool, ks_picture *picture, ks_error *error);

/* The picture that has a pixel for each of the image's cells: its middle one. */
bool ks_picture_sample(const ks_picture *image, const ks_cells *cells, ks_pool *pool,
                       ks_picture *picture, ks_error *error);

/* Refuses a picture with too many colours to be a chart. */
bool ks_picture_check_colours(const ks_picture *picture, const char *path, ks_error *error);

/* Where a row starts among the pixels. Here and below, y counts from the top. */
static inline size_t ks_picture_row(const ks_picture *picture, int y) {
    return (size_t)(picture->height - 1 - y) * (size_t)picture->width;
}

static inline uint32_t ks_picture_at(const ks_picture *picture, int x, int y) {
    const size_t place = ks_picture_row(picture, y) + (size_t)x;
    return picture->pixels != NULL ? picture->colours[picture->pixels[place]].colour
                                   : picture->whole[place];
}

/* How many rows are the same from y on, short of `end`; at least 1. */
int ks_picture_like_rows(const ks_picture *picture, int y, int end);

#endif
