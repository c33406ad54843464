/* Writes a picture as a PNG, a few rows at a time and several times as fast as libpng at its
 * fastest. */
#ifndef KS_EXPORT_PNG_FILE_H
#define KS_EXPORT_PNG_FILE_H

#include <stdint.h>

#include "base/atomic_file.h"
#include "base/pool.h"
#include "export/deflate.h"

typedef struct ks_png_file {
    ks_atomic_file file;
    size_t row_size, filled; /* bytes of a row, and of the block so far */
    int rows_left;
    uint8_t *above, *block, *packed;
    ks_deflater deflater;
    unsigned long checksum;
    ks_pool pool;
} ks_png_file;

/* If it succeeds, the file must be committed or discarded. */
bool ks_png_open(ks_png_file *png, const char *path, int width, int height, ks_error *error);

/* Red, green and blue bytes, from the top row down. */
void ks_png_add_rows(ks_png_file *png, const uint8_t *pixels, int rows);

bool ks_png_commit(ks_png_file *png, ks_error *error);
void ks_png_discard(ks_png_file *png);

#endif
