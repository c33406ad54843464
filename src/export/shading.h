/* Turns a canvas's samples into pixels: light, shadow in the hollows, and anti-aliasing. */
#ifndef KS_EXPORT_SHADING_H
#define KS_EXPORT_SHADING_H

#include "export/canvas.h"

enum { KS_SAMPLES_ACROSS_PIXEL = 2 };

/* Gives those rows of the picture as red, green and blue bytes. Whatever stands higher
 * within `reach` samples casts shade, so the canvas must hold that many more samples on every side.
 */
void ks_shade_rows(const ks_canvas *canvas, int first_row, int end_row, int reach, uint8_t *pixels);

#endif
