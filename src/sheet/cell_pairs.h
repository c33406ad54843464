/* The fine stage of a sheet's contact search: which points, edges and triangles of two cells are
 * near each other. Each of them belongs to one cell only, so no pair comes up twice. */
#ifndef KS_SHEET_CELL_PAIRS_H
#define KS_SHEET_CELL_PAIRS_H

#include "parallel/layout.h"
#include "sheet/cloth.h"
#include "sheet/proximity.h"

typedef struct ks_near_pair {
    ks_index particles[4];
    ks_pair_kind kind;
    float gap;   /* to keep: the thickness, or less between close neighbours in the cloth */
    double wake; /* out of reach until its particles have travelled this far in all */
} ks_near_pair;

enum { KS_CELL_PARTS = 11, KS_CELL_AXES = 4, KS_MOST_PAIRS_OF_TWO_CELLS = 41 };

/* A cell, seen along its normal and across each direction of its edges. In flat cloth those axes
 * part all that does not join, so most pairs are dismissed without finding their distance. */
typedef struct ks_cell_view {
    ks_index corners[4];
    unsigned parts; /* a bit for each that belongs to it */
    ks_vec3 origin;
    float axes[3][KS_CELL_AXES];
    float low[KS_CELL_PARTS + 1][KS_CELL_AXES], high[KS_CELL_PARTS + 1][KS_CELL_AXES];
} ks_cell_view;

unsigned ks_cell_parts(const ks_cloth *cloth, ks_site cell);

void ks_cell_view_aim(ks_cell_view *view, const ks_index corners[4], unsigned parts,
                      const ks_vec3 *points);

/* Writes the pairs that may be within `radius`, but for their gap and wake, and returns how many.
 * The other cell may be the same. */
int ks_cell_pairs(const ks_cell_view *view, const ks_index corners[4], unsigned parts,
                  const ks_vec3 *points, double radius, ks_near_pair *pairs);

#endif
