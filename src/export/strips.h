/* Draws, shades and writes a picture that has been framed, some strips at a time. */
#ifndef KS_EXPORT_STRIPS_H
#define KS_EXPORT_STRIPS_H

#include "export/picture.h"

typedef struct ks_picture_part {
    int number;
    double top, bottom; /* in mm down the picture */
} ks_picture_part;

typedef struct ks_framed_picture {
    const ks_view_scene *scene;
    ks_canvas canvas;
    ks_picture_part *parts; /* that this rank draws */
    int part_count;
    bool has_all_parts; /* on every rank, so that each draws only the strips that it shades */
    int width, height;  /* pixels */
    int shade_reach;    /* samples */
    ks_pool pool;
} ks_framed_picture;

/* Collective. */
bool ks_strips_write(ks_framed_picture *image, ks_team *team, const char *path, ks_error *error);

#endif
