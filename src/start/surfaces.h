/* Surfaces on which to lay the loops before relaxing them. Each borrows what it is made from. */
#ifndef KS_START_SURFACES_H
#define KS_START_SURFACES_H

#include "base/pool.h"
#include "yarn/scene.h"

/* The steps in the map that make one wale, and one course. */
typedef struct ks_grain {
    ks_vec3 along, up;
} ks_grain;

#define KS_UPRIGHT ((ks_grain){{1, 0, 0}, {0, 1, 0}})

/* A fabric in coarse square regions, each with the pitch at which it would rest. */
typedef struct ks_pitch_map {
    int wales, courses;
    int side; /* stitches; the last region of a row or column may be cut short */
    int columns, rows;
    ks_pitch *pitches; /* by row, then column */
    double *stiffness; /* of each region, at most 1; 0 if it holds no stitch */
    ks_grain *grains;  /* of each region; NULL if the map's axes are the wales and courses */
    ks_vec3 origin;    /* of the first region */
} ks_pitch_map;

/* The regions' corners, where an elastic sheet of them comes to rest. */
typedef struct ks_coarse_sheet {
    const ks_pitch_map *map;
    ks_vec3 *corners;
} ks_coarse_sheet;

/* Every rank that calls it gets the same bits, at a cost that does not grow with the fabric. */
bool ks_coarse_sheet_relax(ks_coarse_sheet *sheet, const ks_pitch_map *map, ks_pool *pool,
                           ks_error *error);
ks_embedding ks_coarse_surface(const ks_coarse_sheet *sheet);

/* A tube along y, with its face outside. */
typedef struct ks_tube {
    const ks_pitch_map *map;
    double fold_radius; /* if it is pressed flat; else INFINITY */
    ks_vec3 *rims;      /* between rows of regions: x is the girth, and y the height */
} ks_tube;

bool ks_tube_create(ks_tube *tube, const ks_pitch_map *map, double fold_radius, ks_pool *pool,
                    ks_error *error);
ks_embedding ks_tube_surface(const ks_tube *tube);

/* The region of the map that a coordinate along an axis of `stitches` falls in, or is nearest
 * to; `within` gets its place there, from 0 to 1 if inside. */
int ks_region_at(const ks_pitch_map *map, int stitches, double coordinate, double *within);

/* The stitches that region `index` spans along such an axis. */
int ks_region_extent(const ks_pitch_map *map, int stitches, int index);

#endif
