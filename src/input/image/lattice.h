/* Finds evenly spaced cells along one axis of an image, from where its colour changes. */
#ifndef KS_INPUT_IMAGE_LATTICE_H
#define KS_INPUT_IMAGE_LATTICE_H

#include "input/image/cells.h"

/* Edges that lie close together, such as the two sides of a grid line. Edge i is between the
 * pixels i - 1 and i. */
typedef struct ks_seam {
    int first, last;
} ks_seam;

typedef struct ks_edges {
    const int *lengths; /* of each edge, in pixels */
    int shortest;       /* that counts */
    int low, high;      /* the chart's ends, which count as edges too */
    int size;           /* of the image */
    ks_seam *seams;     /* room for size + 1 */
} ks_edges;

typedef struct ks_lattice {
    ks_cells cells;    /* each axis is filled in by its own call */
    double span[2];    /* of the cells, before they are fitted into the image */
    bool is_cut[2];    /* a part of a cell is left at an end */
    bool is_lined[2];  /* every cell has a seam of some width before the next */
    bool is_sparse[2]; /* most have no seam at all */
} ks_lattice;

/* The largest cells that have every edge at their sides. Edges at most `gap` apart are one seam. */
bool ks_lattice_fit(const ks_edges *edges, int axis, int gap, ks_lattice *lattice);

#endif
