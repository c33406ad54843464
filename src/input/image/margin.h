/* The parts of an image that may be its chart, without the margin. */
#ifndef KS_INPUT_IMAGE_MARGIN_H
#define KS_INPUT_IMAGE_MARGIN_H

#include "input/image/picture.h"

/* Pixels from `low` up to but not `high`, from the left and from the top. */
typedef struct ks_frame {
    int low[2], high[2];
} ks_frame;

typedef enum ks_frame_kind {
    KS_FRAME_OF_LINES, /* round the longest strokes and what touches them: a grid, less its labels
                        */
    KS_FRAME_OF_IMAGE,
    KS_FRAME_INSET, /* less the narrowest margin, on every side */
    KS_FRAME_OF_INK,
    KS_FRAME_KINDS
} ks_frame_kind;

/* A margin has the colour of the top left pixel. */
static inline uint32_t ks_paper_colour(const ks_picture *image) {
    return ks_picture_at(image, 0, 0);
}

/* Ink is whatever has more contrast with the paper than `tolerance`. False if there is none. The
 * frame of lines is all zeros if no grid stands out from the paper. */
bool ks_find_frames(const ks_picture *image, int tolerance, ks_frame frames[KS_FRAME_KINDS]);

#endif
