/* Chooses the points that grips, postures and hinges join. grip.c has their forces, and hinge.c the
 * hinges'. */
#include "yarn/patch_builder.h"

/* In stitch lengths. Yarn slides less than this at an interlock, even in a stretched fabric. */
static const double PLAY = 0.15;

/* In bending moduli over stitch lengths. With this, jersey on a table rolls all four edges. */
static const double HINGE = 2.2;

ks_placed_piece ks_locate_piece(ks_patch_builder *b, const ks_loop *stitch) {
    const ks_yarn *yarn = b->yarn;
    ks_placed_piece found = {.piece = ks_piece_of(&yarn->graph, stitch)};
    int across = stitch->id.wale - b->cells.column;
    int up = stitch->id.course - b->cells.row;
    if (up >= 0 && up < b->cells.rows && across >= 0 && across < b->cells.columns) {
        int32_t number = b->stitch_at[up * b->cells.columns + across] + stitch->id.index;
        found.marks = yarn->marks[yarn->first_stitch[b->owned] + (size_t)number];
        found.first = b->spans.items[number].first_slot + 1 - found.piece.lead;
    } else {
        ks_loop_path path;
        ks_loop_path_of(&yarn->graph, stitch, KS_AS_KNITTED, &path);
        found.marks = path.marks;
        found.first = ks_append_piece(b, stitch, false);
    }
    for (int side = KS_LEFT; side <= KS_RIGHT; side++) {
        found.marks.neck[side] += found.first;
        found.marks.shoulder[side] += found.first;
    }
    found.marks.apex += found.first;
    return found;
}

static float half_inverse(const ks_piece *piece) {
    return (float)(0.5 * piece->loop_segments / piece->loop_length);
}

static bool stands_straight(const ks_loop *loop) {
    return ks_forms_loop(loop->type) && loop->parent_count == 1 && loop->head == KS_KNITTED &&
           loop->holder_face == loop->face && loop->to_holder.wale == 0 && !loop->slants;
}

/* Plates keep a wale from folding anyway, and so does the lattice of an endless repeat. */
static void hinge(ks_patch_builder *b, const ks_loop *stitch, const ks_landmarks *own,
                  const ks_loop *parent, const ks_landmarks *head) {
    const ks_yarn *yarn = b->yarn;
    if (ks_has_plates(&yarn->scene) || yarn->graph.form == KS_ENDLESS || yarn->material.set == 0 ||
        !stands_straight(stitch) || !stands_straight(parent)) {
        return;
    }
    const double bending =
        yarn->material.bending * ks_yarn_of_zone(&yarn->material, stitch->zone)->bending;
    ks_wale_hinge made = {.stiffness = (float)(HINGE * bending / stitch->stitch_length)};
    for (int side = KS_LEFT; side <= KS_RIGHT; side++) {
        made.necks[0][side] = own->neck[side];
        made.necks[1][side] = head->neck[side];
        made.shoulders[0][side] = own->shoulder[side];
        made.shoulders[1][side] = head->shoulder[side];
    }
    KS_APPEND(&b->pool, b->hinges, made);
}

static void grip(ks_patch_builder *b, const ks_loop *stitch, const ks_placed_piece *own,
                 ks_loop_id of_parent) {
    ks_loop parent = ks_graph_loop(&b->yarn->graph, of_parent);
    ks_placed_piece head = ks_locate_piece(b, &parent);
    ks_grip made = {{{own->marks.neck[KS_LEFT], own->marks.neck[KS_RIGHT]},
                     {head.marks.shoulder[KS_LEFT], head.marks.shoulder[KS_RIGHT]}},
                    {half_inverse(&own->piece), half_inverse(&head.piece)},
                    (float)(PLAY * ks_max(stitch->stitch_length, parent.stitch_length))};
    KS_APPEND(&b->pool, b->grips, made);
    hinge(b, stitch, &own->marks, &parent, &head.marks);
}

static void set_posture(ks_patch_builder *b, const ks_loop *stitch, const ks_placed_piece *own) {
    const ks_landmarks *marks = &own->marks;
    ks_posture posture = {{marks->neck[KS_LEFT], marks->neck[KS_RIGHT]},
                          {marks->shoulder[KS_LEFT], marks->shoulder[KS_RIGHT]},
                          {marks->shoulder[KS_LEFT], marks->shoulder[KS_RIGHT]}};
    if (stitch->entry == KS_SINKER && stitch->exit == KS_SINKER) {
        posture.course[0] = own->first;
        posture.course[1] = own->first + own->piece.loop_segments;
    }
    KS_APPEND(&b->pool, b->postures, posture);
}

void ks_fasten_stitch(ks_patch_builder *b, const ks_loop *stitch) {
    ks_placed_piece own = ks_locate_piece(b, stitch);
    for (int i = 0; ks_forms_loop(stitch->type) && i < stitch->parent_count; i++) {
        grip(b, stitch, &own, stitch->parents[i]);
    }
    /* A cable's loops are wrenched sideways on the needles, and never stand upright. */
    if ((stitch->head == KS_KNITTED || stitch->head == KS_LIVE) && !stitch->slants) {
        set_posture(b, stitch, &own);
    }
    ks_knot_stitch(b, stitch);
}
