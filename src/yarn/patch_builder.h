/* A patch being assembled: patch.c lays out its slots, and fastening.c and knots.c join them. */
#ifndef KS_YARN_PATCH_BUILDER_H
#define KS_YARN_PATCH_BUILDER_H

#include "base/list.h"
#include "yarn/model.h"

typedef struct ks_patch_slot {
    ks_index point; /* for another rank's: -1 minus its place among the wanted ids */
    float rest_length;
    uint8_t yarn;
    ks_cell_position lattice;
} ks_patch_slot;

typedef struct ks_patch_builder {
    ks_yarn *yarn;
    KS_LIST(ks_patch_slot) slots;
    KS_LIST(ks_span) spans;
    KS_LIST(ks_grip) grips;
    KS_LIST(ks_posture) postures;
    KS_LIST(ks_tie) ties;
    KS_LIST(ks_wale_hinge) hinges;
    KS_LIST(ks_id) wanted;
    ks_loop_id strand_next; /* the piece that would continue the last strand of slots */
    int strand_block;
    bool strand_open;
    int owned; /* the block */
    ks_cell_range cells;
    int32_t *stitch_at; /* for each cell: its first loop's number among the block's */
    ks_pool pool;       /* a failure is left in it, to be found at the end */
} ks_patch_builder;

/* Returns the slot of the piece's first point. A piece with no span lends only its points. */
int32_t ks_append_piece(ks_patch_builder *b, const ks_loop *stitch, bool with_span);

/* A piece in the patch, with its landmarks as slots. */
typedef struct ks_placed_piece {
    ks_piece piece;
    ks_landmarks marks;
    int32_t first;
} ks_placed_piece;

/* These need all the block's own pieces to be in. Another block's piece is appended. */
ks_placed_piece ks_locate_piece(ks_patch_builder *b, const ks_loop *stitch);
void ks_fasten_stitch(ks_patch_builder *b, const ks_loop *stitch);
void ks_knot_stitch(ks_patch_builder *b, const ks_loop *stitch);

#endif
