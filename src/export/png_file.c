#include "export/png_file.h"

#include <errno.h>
#include <zlib.h>

enum { CHANNELS = 3, BITS = 8 };

/* The commit sees any failure of the stream, and names its cause. */
static void write_bytes(png_structp writer, png_bytep bytes, size_t size) {
    (void)fwrite(bytes, 1, size, png_get_io_ptr(writer));
}

bool ks_png_open(ks_png_file *png, const char *path, int width, int height, ks_error *error) {
    *png = (ks_png_file){.row_size = CHANNELS * (size_t)width, .failed = true};
    if (!ks_atomic_open(&png->file, path, error)) {
        return false;
    }
    png->writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png->info = png_create_info_struct(png->writer);
    if (png->info == NULL) {
        return true;
    }
    if (setjmp(png_jmpbuf(png->writer)) == 0) {
        png_set_write_fn(png->writer, png->file.stream, write_bytes, NULL);
        png_set_IHDR(png->writer, png->info, (png_uint_32)width, (png_uint_32)height, BITS,
                     PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        png_set_sRGB(png->writer, png->info, PNG_sRGB_INTENT_PERCEPTUAL);
        /* Shaded yarn seldom repeats itself exactly, so a search for matches would be wasted. */
        png_set_filter(png->writer, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
        png_set_compression_strategy(png->writer, Z_RLE);
        png_write_info(png->writer, png->info);
        png->failed = false;
    }
    return true;
}

void ks_png_add_rows(ks_png_file *png, const uint8_t *pixels, int rows) {
    if (png->failed) {
        return;
    }
    if (setjmp(png_jmpbuf(png->writer)) != 0) {
        png->failed = true;
        return;
    }
    for (int row = 0; row < rows; row++) {
        png_write_row(png->writer, pixels + (size_t)row * png->row_size);
    }
}

bool ks_png_commit(ks_png_file *png, ks_error *error) {
    if (!png->failed) {
        if (setjmp(png_jmpbuf(png->writer)) == 0) {
            png_write_end(png->writer, NULL);
            png_destroy_write_struct(&png->writer, &png->info);
            return ks_atomic_commit(&png->file, error);
        }
    }
    ks_png_discard(png);
    return ks_fail_io(error, "write", png->file.path, ENOMEM);
}

void ks_png_discard(ks_png_file *png) {
    png_destroy_write_struct(&png->writer, &png->info);
    ks_atomic_discard(&png->file);
}
