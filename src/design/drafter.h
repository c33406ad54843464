/* Drafts a piece from its sections: counts its courses, and chooses its cast-on. */
#ifndef KS_DESIGN_DRAFTER_H
#define KS_DESIGN_DRAFTER_H

#include "design/bias.h"

typedef struct ks_drafter {
    ks_piece_goal goal;
    bool is_tube, lengths_vary;
    ks_draft draft; /* the latest; earlier ones stay in the pool */
    ks_bias bias;
    ks_pool pool;
} ks_drafter;

/* Borrows the goal, whose structures have their gauges. End by releasing the pool. */
void ks_drafter_start(ks_drafter *drafter, ks_piece_goal goal, bool is_tube, bool lengths_vary);

/* Makes the draft that comes nearest to the goal, by what is known so far. */
bool ks_drafter_improve(ks_drafter *drafter, ks_error *error);

#endif
