/* Writes a picture as a PNG, a few rows at a time. */
#ifndef KS_EXPORT_PNG_FILE_H
#define KS_EXPORT_PNG_FILE_H

#include <png.h>
#include <stdint.h>

#include "base/atomic_file.h"

typedef struct ks_png_file {
    ks_atomic_file file;
    png_structp writer;
    png_infop info;
    size_t row_size;
    bool failed; /* for lack of memory; the file reports its own faults */
} ks_png_file;

/* If it succeeds, the file must be committed or discarded. */
bool ks_png_open(ks_png_file *png, const char *path, int width, int height, ks_error *error);

/* Red, green and blue bytes, from the top row down. */
void ks_png_add_rows(ks_png_file *png, const uint8_t *pixels, int rows);

bool ks_png_commit(ks_png_file *png, ks_error *error);
void ks_png_discard(ks_png_file *png);

#endif
