/* Draws a scene as a PNG. The ranks share the scene's parts, and send what they draw of each strip
 * of the picture to the rank that shades it. Memory grows with neither scene nor picture. */
#ifndef KS_EXPORT_PICTURE_H
#define KS_EXPORT_PICTURE_H

#include "export/canvas.h"
#include "knitsim/result.h"
#include "parallel/team.h"

typedef struct ks_view_scene {
    int part_count;
    /* Not collective. A rank is asked for each of its parts several times, and in a close view for
     * others too. */
    bool (*draw)(void *context, int part, ks_canvas *canvas, ks_error *error);
    void *context;
    double grain; /* the size of its detail, such as a yarn's diameter: sets resolution and shade */
    double item;  /* the length of what it can draw as a speck on a `distant` canvas; or 0 */
} ks_view_scene;

typedef struct ks_camera {
    ks_vec3 towards_eye, up; /* of any length, and not parallel */
    int pixels;              /* along the longer side; 0 to suit the grain */
} ks_camera;

ks_camera ks_camera_of(ks_view view, int pixels);

/* Collective. The picture is the same on any number of ranks. */
bool ks_picture_write(ks_team *team, const ks_view_scene *scene, ks_camera camera, const char *path,
                      ks_error *error);

#endif
