/* Writes a picture as a PNG, several times as fast as libpng at its fastest. */
#ifndef KS_EXPORT_PNG_FILE_H
#define KS_EXPORT_PNG_FILE_H

#include <stdint.h>

#include "base/error.h"

/* `pixels` are red, green and blue bytes, top row first. */
bool ks_png_write(const char *path, const uint8_t *pixels, int width, int height, ks_error *error);

#endif
