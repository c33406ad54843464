/* Small valid images in each layout that the decoders know. */
#ifndef KS_TESTS_IMAGE_SAMPLES_H
#define KS_TESTS_IMAGE_SAMPLES_H

#include <png.h>

#include "fuzz/mutator.h"

enum { SAMPLE_SIDE = 6, BMP_SAMPLES = 10, PNG_SAMPLES = 7 };

static inline void put_number(sample *s, uint32_t value, int bytes) {
    for (; bytes > 0; bytes--, value >>= 8) {
        s->bytes[s->size++] = (uint8_t)value;
    }
}

static inline void put_bmp_pixels(sample *s, uint32_t bits, uint32_t coding) {
    /* A repeat and a literal run; a jump; a repeat; the end. */
    static const uint8_t runs[] = {2, 1, 0, 4, 1, 0, 1, 0, 0, 0, 0, 2, 2, 1, 3, 1, 0, 0, 0, 1};
    if (coding == 1 || coding == 2) {
        splice(s, s->size, 0, runs, sizeof runs);
        return;
    }
    for (uint32_t i = 0; i < (SAMPLE_SIDE * bits + 31) / 32 * 4 * SAMPLE_SIDE; i++) {
        put_number(s, bits > 8 ? 255 * (i % 5 == 0) : i % 2, 1);
    }
}

static inline void make_bmp(sample *s, int which) {
    static const struct {
        uint32_t header, bits, coding;
    } layouts[BMP_SAMPLES] = {{12, 1, 0},  {40, 4, 0},  {40, 4, 2},  {40, 8, 1},  {108, 8, 0},
                              {40, 16, 0}, {40, 16, 3}, {40, 24, 0}, {40, 32, 6}, {124, 32, 3}};
    const uint32_t header = layouts[which].header, bits = layouts[which].bits;
    const uint32_t coding = layouts[which].coding, palette = bits <= 8 ? 2 : 0;
    const uint32_t masks = coding >= 3 ? 4 : 0;
    const int field = header == 12 ? 2 : 4;
    const uint32_t start = 14 + header + (header == 40 ? 4 * masks : 0) + palette * (field / 2 + 2);
    memset(s->bytes, 0, start);
    memcpy(s->bytes, "BM", 3);
    s->size = 10;
    put_number(s, start, 4);
    put_number(s, header, 4);
    put_number(s, SAMPLE_SIDE, field);
    put_number(s, SAMPLE_SIDE, field);
    put_number(s, 1, 2);
    put_number(s, bits, 2);
    put_number(s, coding, header == 12 ? 0 : 4);
    s->size = 14 + 40;
    for (uint32_t i = 0; i < masks; i++) {
        put_number(s, ((1U << bits / 4) - 1) << i * bits / 4, 4);
    }
    s->bytes[start - 2] |= palette > 0 ? 0xff : 0;
    s->size = start;
    put_bmp_pixels(s, bits, coding);
}

static inline void append_png_bytes(png_structp png, png_bytep bytes, size_t count) {
    sample *s = png_get_io_ptr(png);
    splice(s, s->size, 0, bytes, count);
}

static inline void make_png(sample *s, int which) {
    static const int layouts[PNG_SAMPLES][2] = {
        {PNG_COLOR_TYPE_PALETTE, 1},   {PNG_COLOR_TYPE_PALETTE, 8}, {PNG_COLOR_TYPE_GRAY, 2},
        {PNG_COLOR_TYPE_GRAY, 16},     {PNG_COLOR_TYPE_RGB, 8},     {PNG_COLOR_TYPE_RGBA, 16},
        {PNG_COLOR_TYPE_GRAY_ALPHA, 8}};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    s->size = 0;
    png_set_write_fn(png, s, append_png_bytes, NULL);
    png_set_compression_level(png, 0); /* so that damage reaches the pixels */
    png_set_IHDR(png, info, SAMPLE_SIDE, SAMPLE_SIDE, layouts[which][1], layouts[which][0],
                 which % 2, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (layouts[which][0] == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (png_color[]){{0, 0, 0}, {255, 0, 0}}, 2);
        png_set_tRNS(png, info, (png_byte[]){0}, 1, NULL);
    }
    png_byte pixels[8 * SAMPLE_SIDE + SAMPLE_SIDE] = {1, 0, 0, 1, 1, 0, 1};
    png_bytep rows[SAMPLE_SIDE];
    for (int y = 0; y < SAMPLE_SIDE; y++) {
        rows[y] = pixels + y;
    }
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
}

#endif
