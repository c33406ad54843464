/* What acts on the yarn from outside, and where it starts. */
#ifndef KS_YARN_SCENE_H
#define KS_YARN_SCENE_H

#include "contact/obstacle.h"
#include "graph/graph.h"

/* The fabric's mid-surface at the start. Any rank may ask for any point of it. */
typedef struct ks_embedding {
    const void *context;
    /* Wale 0 spans 0 to 1, and so does course 0. `depth` is in mm out of the face. The arguments
     * stray a cell or two beyond the chart. */
    ks_vec3 (*point)(const void *context, double wale, double course, double depth);
} ks_embedding;

/* The size of a stitch's cell. */
typedef struct ks_pitch {
    double wale, course;
} ks_pitch;

/* Of the mesh-loop model's plain loop, when it is that long. */
ks_pitch ks_plain_pitch(double stitch_length);

ks_embedding ks_uniform_surface(const ks_pitch *pitch);

/* What one axis of an endless fabric is held to. */
typedef struct ks_cell_load {
    double force; /* N, on each course for the x axis and on each wale for y */
    bool fixed;   /* at its present pitch, instead */
} ks_cell_load;

/* What it points to is borrowed for the yarn's life. */
typedef struct ks_scene {
    ks_embedding start;
    ks_vec3 gravity;
    double gap; /* between plates at either side of z = 0; or 0 for none */
    const ks_obstacle *obstacles;
    int obstacle_count;
    bool on_table;        /* its one obstacle, which bears the fabric everywhere */
    bool confined;        /* to a plane, so that distant parts cannot meet */
    bool spares_bind_off; /* the plates do, since it is thicker and narrows if squashed */

    /* 1 for each axis about which nothing else keeps the fabric from turning as a whole. */
    ks_vec3 steadied_axes;

    /* Whether a stitch is held where it starts; or NULL. */
    bool (*is_pinned)(const void *context, ks_place place);

    /* The share of the gap that a stitch has; or NULL, for all of it. */
    double (*gap_share)(const void *context, ks_place place);
    const void *context; /* of those two */

    ks_cell_load loads[2];

    bool started_by_first_release; /* whose routes differed */
} ks_scene;

static inline bool ks_has_plates(const ks_scene *scene) {
    return scene->gap > 0;
}

#endif
