/* An additive multilevel preconditioner (BPX): bilinear hat functions over the lattice of cells, at
 * spacings 1, 2, 4 and so on. It gives long waves the same pace as short ones, so that the number
 * of iterations does not grow with the lattice. Only the coarsest levels are held whole. */
#ifndef KS_SOLVE_MULTILEVEL_H
#define KS_SOLVE_MULTILEVEL_H

#include "base/vec3.h"
#include "parallel/layout.h"

enum { KS_MAX_LEVELS = 24 };

/* Consecutive points that move with one cell. */
typedef struct ks_cell_points {
    int32_t column, row;
    ks_index first;
    int32_t count;
} ks_cell_points;

/* In cells, from the corner of the point's own; it may lie outside. */
typedef struct ks_cell_position {
    float across, up;
} ks_cell_position;

/* The arrays are borrowed. Blocks must be square, with a power of two for a side. */
typedef struct ks_lattice {
    const ks_layout *layout;
    ks_grid grid; /* of the cells: the layout's, or any other with blocks of the same size */
    const ks_cell_points *cells; /* block by block */
    const size_t *first_cell;    /* [owned_count + 1] */
    const ks_cell_position *positions;
    bool rows_wrap;
    double force_scale;
    ks_vec3 compliance[KS_MAX_LEVELS]; /* of one hat along each axis, finest first */
} ks_lattice;

typedef struct ks_multilevel ks_multilevel;

/* Collective. */
bool ks_multilevel_create(ks_multilevel **multilevel, const ks_lattice *lattice, ks_error *error);
void ks_multilevel_destroy(ks_multilevel *multilevel); /* takes NULL */

/* Collective. Takes in the forces, three floats a point. */
void ks_multilevel_restrict(ks_multilevel *multilevel, const float *force);

/* Adds the hats' response to those forces, for the points of one owned block. */
void ks_multilevel_prolong(ks_multilevel *multilevel, int owned, float *motion);

#endif
