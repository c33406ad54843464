/* Decodes PNG and BMP files, told apart by content, without ever holding a whole image. */
#ifndef KS_INPUT_IMAGE_IMAGE_H
#define KS_INPUT_IMAGE_IMAGE_H

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "input/chart.h"

/* Pixels of one row, counted from the top left. A colour is 0xrrggbb, or KS_TRANSPARENT where the
 * pixel is less than half opaque. */
typedef struct ks_pixel_run {
    int y, x, step, count; /* the i-th is at x + i * step */
    const uint32_t *colours;
} ks_pixel_run;

/* Gets the size, then every pixel once, in the file's order. */
typedef struct ks_image_sink {
    void *self;
    bool (*begin)(void *self, int width, int height, ks_error *error);
    bool (*take)(void *self, const ks_pixel_run *run, ks_error *error);
} ks_image_sink;

/* The message starts with the path. */
bool ks_image_read(const char *path, const ks_image_sink *sink, ks_error *error);

/* From the stream's start. The caller adds the path to a message. */
bool ks_image_decode(FILE *stream, const ks_image_sink *sink, ks_error *error);
bool ks_png_decode(FILE *stream, const ks_image_sink *sink, ks_error *error);
bool ks_bmp_decode(FILE *stream, const ks_image_sink *sink, ks_error *error);

/* For decoders: holds the size to the limits, then tells the sink. */
bool ks_image_begin(const ks_image_sink *sink, int64_t width, int64_t height, ks_error *error);

/* `#rrggbb` or `transparent`. Parsing also takes capitals, and does without the #. */
typedef struct ks_colour_name {
    char text[12];
} ks_colour_name;

ks_colour_name ks_colour_name_of(uint32_t colour);
bool ks_colour_parse(const char *text, uint32_t *colour);

/* The greatest difference in a channel. `transparent` is as far as can be from any other. */
static inline int ks_colour_contrast(uint32_t a, uint32_t b) {
    int most = (a ^ b) & KS_TRANSPARENT ? UINT8_MAX : 0;
    for (int shift = 0; a != b && shift < 24; shift += 8) {
        const int difference = abs((uint8_t)(a >> shift) - (uint8_t)(b >> shift));
        most = difference > most ? difference : most;
    }
    return most;
}

#endif
