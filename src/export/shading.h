/* Turns a canvas's samples into pixels: light, shadow in the hollows, and anti-aliasing. */
#ifndef KS_EXPORT_SHADING_H
#define KS_EXPORT_SHADING_H

#include "export/canvas.h"

enum { KS_SAMPLES_ACROSS_PIXEL = 2 };

/* One row of the picture as red, green and blue bytes. Whatever stands higher within `reach`
 * samples casts shade, so the canvas must hold that many more rows on either side. */
void ks_shade_row(const ks_canvas *canvas, int pixel_row, int reach, uint8_t *pixels);

#endif
