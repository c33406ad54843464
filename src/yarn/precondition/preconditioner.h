/* What the minimiser knows of the yarn's stiffness, for the files of this folder. */
#ifndef KS_YARN_PRECONDITION_PRECONDITIONER_H
#define KS_YARN_PRECONDITION_PRECONDITIONER_H

#include "yarn/precondition/stretch_filter.h"

typedef struct ks_tied_point {
    ks_index point;
    float give; /* the root of its compliance, against a free point's */
} ks_tied_point;

typedef struct ks_preconditioner {
    float stretch, point, hat, pitch; /* the compliance of each kind of motion */
    ks_lattice lattice;
    ks_multilevel *multilevel;
    ks_stretch_filter filter;
    KS_LIST(ks_tied_point) tied;
    size_t *first_tied; /* of each owned block, and the end */
    ks_hold *holds;     /* of the cells of the block in hand, if hats are rigid; else NULL */
} ks_preconditioner;

/* start_lattice.c: collective. Gives the lattice the cells in which a machine's loops start. */
bool ks_lay_lattice(ks_yarn *yarn, ks_lattice *lattice, ks_error *error);

/* holds.c: what keeps points from giving as the rest do. The first call is collective. The last
 * takes the blocks in order, and moves `pin` past each one's. */
bool ks_find_tied_points(ks_yarn *yarn, ks_error *error);
void ks_hold_tied_points(const ks_preconditioner *preconditioner, int owned, float *vector);
void ks_find_holds(const ks_yarn *yarn, int owned, const ks_pin **pin);

#endif
