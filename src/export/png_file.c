#include "export/png_file.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHANNELS = 3, BLOCK_BYTES = 1 << 17, PAETH_FILTER = 4 };

static void put_big_endian(uint8_t to[4], uint32_t value) {
    for (int i = 0; i < 4; i++) {
        to[i] = (uint8_t)(value >> (24 - 8 * i));
    }
}

static void write_chunk(FILE *stream, const char *type, const uint8_t *data, size_t size) {
    uint8_t number[4];
    put_big_endian(number, (uint32_t)size);
    fwrite(number, 1, sizeof number, stream);
    fwrite(type, 1, 4, stream);
    fwrite(data, 1, size, stream);
    put_big_endian(number, (uint32_t)crc32(crc32(0, (const uint8_t *)type, 4), data, (uInt)size));
    fwrite(number, 1, sizeof number, stream);
}

static void write_heading(FILE *stream, int width, int height) {
    enum { BITS = 8, TRUE_COLOUR = 2 };
    uint8_t header[13] = {[8] = BITS, TRUE_COLOUR};
    put_big_endian(header, (uint32_t)width);
    put_big_endian(header + 4, (uint32_t)height);
    fputs("\x89PNG\r\n\x1a\n", stream);
    write_chunk(stream, "IHDR", header, sizeof header);
    write_chunk(stream, "sRGB", (const uint8_t[]){0}, 1);
    write_chunk(stream, "IDAT", (const uint8_t[]){0x78, 0x01}, 2); /* opens a zlib stream */
}

static inline int16_t magnitude(int16_t value) {
    return (int16_t)abs(value);
}

/* Each byte less the one of its three neighbours that Paeth's rule picks. */
static void filter_row(const uint8_t *restrict row, const uint8_t *restrict above, size_t size,
                       uint8_t *restrict out) {
    *out++ = PAETH_FILTER;
    for (size_t i = 0; i < CHANNELS; i++) {
        out[i] = (uint8_t)(row[i] - above[i]);
    }
    for (size_t i = CHANNELS; i < size; i++) {
        const uint8_t left = row[i - CHANNELS];
        const uint8_t up = above[i];
        const uint8_t corner = above[i - CHANNELS];
        const int16_t from_left = magnitude((int16_t)(up - corner));
        const int16_t from_up = magnitude((int16_t)(left - corner));
        const int16_t from_corner = magnitude((int16_t)(left + up - 2 * corner));
        const uint8_t other = from_up <= from_corner ? up : corner;
        const int16_t from_other = from_up <= from_corner ? from_up : from_corner;
        out[i] = (uint8_t)(row[i] - (from_left <= from_other ? left : other));
    }
}

bool ks_png_open(ks_png_file *png, const char *path, int width, int height, ks_error *error) {
    *png = (ks_png_file){
        .row_size = CHANNELS * (size_t)width, .rows_left = height, .checksum = adler32(0, NULL, 0)};
    const size_t block_size = BLOCK_BYTES + png->row_size + 1;
    png->above = KS_NEW(&png->pool, uint8_t, png->row_size);
    png->block = KS_NEW(&png->pool, uint8_t, block_size);
    png->packed = KS_NEW(&png->pool, uint8_t, ks_deflate_room(block_size));
    if (!ks_pool_check(&png->pool, error) || !ks_atomic_open(&png->file, path, error)) {
        ks_pool_release(&png->pool);
        return false;
    }
    write_heading(png->file.stream, width, height);
    return true;
}

void ks_png_add_rows(ks_png_file *png, const uint8_t *pixels, int rows) {
    for (; rows > 0; rows--, pixels += png->row_size) {
        filter_row(pixels, png->above, png->row_size, png->block + png->filled);
        memcpy(png->above, pixels, png->row_size);
        png->filled += png->row_size + 1;
        const bool last = --png->rows_left == 0;
        if (last || png->filled >= BLOCK_BYTES) {
            png->checksum = adler32(png->checksum, png->block, (uInt)png->filled);
            write_chunk(png->file.stream, "IDAT", png->packed,
                        ks_deflate(&png->deflater, png->block, png->filled, last, png->packed));
            png->filled = 0;
        }
    }
}

bool ks_png_commit(ks_png_file *png, ks_error *error) {
    put_big_endian(png->packed, (uint32_t)png->checksum);
    write_chunk(png->file.stream, "IDAT", png->packed, 4);
    write_chunk(png->file.stream, "IEND", png->packed, 0);
    ks_pool_release(&png->pool);
    return ks_atomic_commit(&png->file, error);
}

void ks_png_discard(ks_png_file *png) {
    ks_pool_release(&png->pool);
    ks_atomic_discard(&png->file);
}
