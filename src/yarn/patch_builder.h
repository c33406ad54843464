/* A patch while it is assembled: patch.c lays out its slots, and fastening.c and knots.c join them.
 */
#ifndef KS_YARN_PATCH_BUILDER_H
#define KS_YARN_PATCH_BUILDER_H

#include "yarn/model.h"

typedef struct ks_patch_list {
    void *items;
    size_t count, capacity;
} ks_patch_list;

typedef struct ks_patch_builder {
    ks_yarn *yarn;
    ks_patch_list slots, spans, grips, postures, ties, hinges, wanted;
    ks_loop_id strand_next; /* the piece that would continue the last strand of slots */
    int strand_block;
    bool strand_open;
    int owned; /* the block */
    ks_cell_range cells;
    int32_t *stitch_at; /* for each cell of the block, the number of its first loop among the
                           block's stitches */
    ks_pool pool;
} ks_patch_builder;

/* A failure is left in the pool, to be found at the end. */
static inline void ks_patch_append(ks_patch_builder *b, ks_patch_list *to, const void *item,
                                   size_t size) {
    if (to->count == to->capacity) {
        void *larger =
            ks_pool_reserve(&b->pool, to->items, &to->capacity, 2 * to->count + 64, size);
        if (larger == NULL) {
            return;
        }
        to->items = larger;
    }
    memcpy((char *)to->items + to->count++ * size, item, size);
}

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
