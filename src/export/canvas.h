/* A depth buffer over one strip of a picture, on which solids are drawn without perspective. */
#ifndef KS_EXPORT_CANVAS_H
#define KS_EXPORT_CANVAS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/pool.h"
#include "base/vec3.h"

/* In samples. Thinner yarn would slip between them. */
static const double KS_THINNEST_RADIUS = 0.7;

/* The nearest surface at each point of the strip. Where nothing was drawn, only the depth is set.
 */
typedef struct ks_samples {
    float *depth;        /* towards the eye, in samples; -INFINITY where nothing was drawn */
    float *right, *down; /* of the unit normal */
    uint32_t *colour;    /* 0xrrggbb */
} ks_samples;

typedef struct ks_canvas {
    ks_vec3 right, down, towards_eye; /* unit vectors */
    ks_vec3 origin;                   /* of the picture, along those three */
    double scale;                     /* samples a mm */
    int columns, first_row, end_row;
    int margin, stride; /* empty columns at either side, and all the columns of a row */
    ks_samples samples; /* none on a first pass, which only takes `extent` */
    ks_box extent;      /* of all that was drawn on that pass */
    bool distant;       /* the scene's items are specks, and need no detail */
} ks_canvas;

static inline bool ks_canvas_is_surveyed(const ks_canvas *canvas) {
    return canvas->samples.depth == NULL;
}

static inline ptrdiff_t ks_sample_at(const ks_canvas *canvas, int column, int row) {
    return (ptrdiff_t)(row - canvas->first_row) * canvas->stride + canvas->margin + column;
}

/* What one sample shows. */
typedef struct ks_sample {
    float depth, right, down;
    uint32_t colour;
} ks_sample;

/* Keeps the nearer. At one depth the other members' bits decide, here and for every solid, so a
 * picture does not depend on the order in which it is drawn or put together. */
void ks_canvas_put(ks_canvas *canvas, ptrdiff_t at, ks_sample sample);

/* Ends the first pass. Samples may be read eight at a time, up to `reach` beyond the sides. */
void ks_canvas_make_room(ks_canvas *canvas, int most_rows, int reach, ks_pool *pool);

void ks_canvas_clear(ks_canvas *canvas, int first_row, int end_row);

/* Whether all that lies from `top` to `bottom`, in mm along `down`, is outside the strip. */
bool ks_canvas_misses(const ks_canvas *canvas, double top, double bottom);

/* The points within `radius` of the segment from a to b. */
void ks_canvas_capsule(ks_canvas *canvas, ks_vec3 a, ks_vec3 b, double radius, uint32_t colour);

/* Smoothly shaded from the corners' unit normals. The face is the side they point to. */
void ks_canvas_triangle(ks_canvas *canvas, const ks_vec3 corners[3], const ks_vec3 normals[3],
                        uint32_t face_colour, uint32_t back_colour);

#endif
