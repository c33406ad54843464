/* Drafts a piece from its sections. What the pitches of its structures leave out, it learns from
 * each full run; that moves the ends of each section's shaping, and never a single course. */
#ifndef KS_DESIGN_DRAFTER_H
#define KS_DESIGN_DRAFTER_H

#include "design/draft.h"

typedef struct ks_drafter {
    ks_piece_goal goal;
    bool is_tube, lengths_vary;
    ks_draft draft; /* the latest; earlier ones stay in the pool */

    /* Measured over predicted: a course's width and rise by its height, and the length over the
     * sum of the rises. */
    ks_profile width_bias, rise_bias;
    double length_bias;
    ks_pool pool;
} ks_drafter;

/* Borrows the goal, whose structures have their gauges. End by releasing the pool. */
void ks_drafter_start(ks_drafter *drafter, ks_piece_goal goal, bool is_tube, bool lengths_vary);

/* Makes the draft that comes nearest to the goal, by what is known so far. */
bool ks_drafter_improve(ks_drafter *drafter, ks_error *error);

/* Takes in how the latest draft came out. */
bool ks_drafter_learn(ks_drafter *drafter, ks_shape measured, ks_error *error);

#endif
