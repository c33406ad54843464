/* Tells a chart that a program drew, with many pixels a stitch, from one with a pixel a stitch.
 * Blocks and lines are knitted too, so the answer has degrees. docs/case.md gives the rules. */
#ifndef KS_INPUT_IMAGE_DRAWING_H
#define KS_INPUT_IMAGE_DRAWING_H

#include "input/image/picture.h"

typedef enum ks_evidence { KS_NOT_DRAWN, KS_PERHAPS_DRAWN, KS_PLAINLY_DRAWN } ks_evidence;

typedef struct ks_drawing {
    ks_evidence evidence;
    ks_cells cells;    /* the image's pixels, if it is not drawn */
    double cell[2];    /* the `chart.cell` that gives them */
    bool is_cropped;   /* they need a `chart.crop` too */
    bool is_ruled;     /* with grid lines */
    bool is_marked;    /* some cells are not of one colour */
    const char *doubt; /* a sentence on what the user should check; or NULL */
} ks_drawing;

bool ks_find_drawing(const ks_picture *image, ks_drawing *drawing, ks_error *error);

/* Appends what a case should say of a drawn image, or nothing. */
void ks_drawing_advise(const ks_drawing *drawing, const char *path, char text[KS_MESSAGE_SIZE]);

/* Reads an image as `init` and `chart` take it: a pixel for each cell if it is plainly drawn, and
 * otherwise as it is. */
bool ks_drawing_read(const char *path, ks_pool *pool, ks_drawing *drawing, ks_picture *picture,
                     ks_error *error);

#endif
