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

/* Of hats that turn as well as slide. */
typedef struct ks_rigid_hats {
    double extent;  /* that no point is further from the origin than, roughly; 0 for no turning */
    double turning; /* how much more freely a hat turns than it slides, for the same motion */
} ks_rigid_hats;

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
    ks_rigid_hats rigid;
} ks_lattice;

typedef struct ks_multilevel ks_multilevel;

/* Collective. */
bool ks_multilevel_create(ks_multilevel **multilevel, const ks_lattice *lattice, ks_error *error);
void ks_multilevel_destroy(ks_multilevel *multilevel); /* takes NULL */

/* To apply it: clear, restrict the forces of every owned block, total, and prolong to each block,
 * which adds the hats' response. Only the total is collective. Vectors have three floats a point.
 */
void ks_multilevel_clear(ks_multilevel *multilevel);
void ks_multilevel_restrict(ks_multilevel *multilevel, int owned, const float *force);
void ks_multilevel_total(ks_multilevel *multilevel);
void ks_multilevel_prolong(ks_multilevel *multilevel, int owned, float *motion);

/* The springs that hold a cell's points from outside, over the stiffness of a hat. */
typedef struct ks_hold {
    float along_z, every_way;
} ks_hold;

/* The same two steps for rigid hats. `holds` has one for each of the block's cells. */
void ks_multilevel_restrict_rigid(ks_multilevel *multilevel, int owned, const ks_vec3 *position,
                                  const ks_hold *holds, const float *force);
void ks_multilevel_prolong_rigid(ks_multilevel *multilevel, int owned, const ks_vec3 *position,
                                 float *motion);

#endif
