#include "export/png_file.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/atomic_file.h"
#include "base/pool.h"
#include "export/deflate.h"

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

bool ks_png_write(const char *path, const uint8_t *pixels, int width, int height, ks_error *error) {
    const size_t row_size = CHANNELS * (size_t)width;
    const size_t block_size = BLOCK_BYTES + row_size + 1;
    ks_pool pool = {0};
    const uint8_t *above = KS_NEW(&pool, uint8_t, row_size);
    uint8_t *block = KS_NEW(&pool, uint8_t, block_size);
    uint8_t *packed = KS_NEW(&pool, uint8_t, ks_deflate_room(block_size));
    ks_atomic_file file;
    if (!ks_pool_check(&pool, error) || !ks_atomic_open(&file, path, error)) {
        ks_pool_release(&pool);
        return false;
    }
    write_heading(file.stream, width, height);
    ks_deflater deflater = {0};
    uLong checksum = adler32(0, NULL, 0);
    for (int row = 0; row < height;) {
        size_t size = 0;
        for (; row < height && size < BLOCK_BYTES; row++, size += row_size + 1) {
            filter_row(pixels + (size_t)row * row_size, above, row_size, block + size);
            above = pixels + (size_t)row * row_size;
        }
        checksum = adler32(checksum, block, (uInt)size);
        write_chunk(file.stream, "IDAT", packed,
                    ks_deflate(&deflater, block, size, row == height, packed));
    }
    put_big_endian(packed, (uint32_t)checksum);
    write_chunk(file.stream, "IDAT", packed, 4);
    write_chunk(file.stream, "IEND", packed, 0);
    ks_pool_release(&pool);
    return ks_atomic_commit(&file, error);
}
