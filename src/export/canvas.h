/* A depth buffer over one strip of a picture, on which solids are drawn without perspective. */
#ifndef KS_EXPORT_CANVAS_H
#define KS_EXPORT_CANVAS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec3.h"

/* The nearest surface at one point of the picture. */
typedef struct ks_sample {
    float depth;       /* towards the eye, in samples; -INFINITY where nothing was drawn */
    float right, down; /* of the unit normal */
    uint32_t colour;   /* 0xrrggbb */
} ks_sample;

typedef struct ks_canvas {
    ks_vec3 right, down, towards_eye; /* unit vectors */
    ks_vec3 origin;                   /* of the picture, along those three */
    double scale;                     /* samples a mm */
    int columns, first_row, end_row;
    ks_sample *samples; /* NULL on a first pass, which only takes `extent` */
    ks_box extent;      /* of all that was drawn on that pass */
} ks_canvas;

/* The points within `radius` of the segment from a to b. */
void ks_canvas_capsule(ks_canvas *canvas, ks_vec3 a, ks_vec3 b, double radius, uint32_t colour);

/* Smoothly shaded from the corners' unit normals. The face is the side they point to. */
void ks_canvas_triangle(ks_canvas *canvas, const ks_vec3 corners[3], const ks_vec3 normals[3],
                        uint32_t face_colour, uint32_t back_colour);

#endif
