/* The smooth mid-surface through a whole sheet's particles: Catmull-Rom patches, whose normal is
 * continuous. It is not distributed; a sheet has far fewer particles than stitches. */
#ifndef KS_SHEET_PATCHES_H
#define KS_SHEET_PATCHES_H

#include <stdint.h>

#include "base/pool.h"
#include "base/vec3.h"

typedef struct ks_patches {
    int columns, rows; /* of particles */
    bool wraps;
    ks_vec3 *points; /* with a margin, in which they are extrapolated */
    uint8_t *known;  /* likewise: 0, or 1 + how far it is from a real particle */
    ks_pool pool;
} ks_patches;

/* Then set the particles, and extend it. Release it even after a failure. */
bool ks_patches_create(ks_patches *surface, int columns, int rows, bool wraps, ks_error *error);
void ks_patches_set(ks_patches *surface, int column, int row, ks_vec3 p);
void ks_patches_extend(ks_patches *surface);
void ks_patches_release(ks_patches *surface);

/* At a column and row that need not be whole, and may be a cell or so outside the cloth. `normal`
 * gets the unit normal out of the face. */
ks_vec3 ks_patches_at(const ks_patches *surface, double column, double row, ks_vec3 *normal);

#endif
