/* Knots in the ends of the yarn. Nothing in the geometry keeps a cut end from unthreading, so
 * springs hold it where it is drawn. grip.c has their forces. */
#include <stdlib.h>

#include "yarn/patch_builder.h"

/* The least length of a tie, in diameters between the core's and the shell's. */
static const double KNOT = 1.0;

/* Shares of the stiffness of ties. A cut end is held firmly, but running yarn would be kinked. */
static const float FIRM = 1, GENTLE = 0.4F;

/* A live loop's neck from its parent, in knots, and the width of its head, in stitch lengths. With
 * these the top of a swatch flares least. */
static const double LIVE_NECK = 0.66, LIVE_HEAD = 0.26;

/* A piece in the patch, with its nodes as they are drawn. */
typedef struct drawn {
    ks_loop loop;
    ks_placed_piece at;
    ks_loop_path path;
    double unit; /* of the path, in mm */
} drawn;

static void draw(ks_patch_builder *b, ks_loop_id id, drawn *d) {
    d->loop = ks_graph_loop(&b->yarn->graph, id);
    d->at = ks_locate_piece(b, &d->loop);
    ks_loop_path_of(&b->yarn->graph, &d->loop, KS_AS_KNITTED, &d->path);
    ks_vec3 *nodes = d->path.nodes;
    const ks_piece *piece = &d->at.piece;
    double length = 0;
    for (int i = 0; i < piece->point_count; i++) {
        nodes[i] = ks_drawn_point(ks_add(nodes[i], (ks_vec3){id.wale, id.course, 0}));
        length += i > piece->lead && i <= piece->lead + piece->loop_segments
                      ? ks_distance(nodes[i], nodes[i - 1])
                      : 0;
    }
    d->unit = ks_min(d->loop.stitch_length / KS_DRAWN_LOOP,
                     ks_forms_loop(d->loop.type) ? piece->loop_length / length : INFINITY);
}

static double drawn_distance(const drawn *a, int32_t from, const drawn *b, int32_t to) {
    return ks_distance(a->path.nodes[from - a->at.first], b->path.nodes[to - b->at.first]);
}

static double knot_length(const ks_patch_builder *b) {
    const ks_material *m = &b->yarn->material;
    return KNOT * (m->fill > 0 ? m->length_scale : (m->core_diameter + m->diameter) / 2);
}

static void tie(ks_patch_builder *b, int32_t from, int32_t to, double length, float share) {
    const ks_tie made = {{from, to}, (float)length, share};
    KS_APPEND(&b->pool, b->ties, made);
}

static void stay(ks_patch_builder *b, const drawn *own, int32_t from, const drawn *other,
                 int32_t to, float share) {
    double unit = ks_min(own->unit, other->unit);
    tie(b, from, to, ks_max(unit * drawn_distance(own, from, other, to), knot_length(b)), share);
}

/* Held at one point, an end could swing round a strand. So it has three stays: to the nearest node
 * of the other loop, to the one across from that, and to one further up the near leg. */
static void pin(ks_patch_builder *b, const drawn *own, int32_t point, const drawn *other,
                float share) {
    const int32_t first = other->at.first + other->at.piece.lead;
    const int segments = other->at.piece.loop_segments;
    const int further = (segments + 5) / 6;
    int nearest = 0;
    for (int i = 1; i <= segments; i++) {
        if (drawn_distance(own, point, other, first + i) <
            drawn_distance(own, point, other, first + nearest)) {
            nearest = i;
        }
    }
    int highest = segments / 2 - further;
    int up = (int)ks_max(ks_min(ks_min(nearest, segments - nearest), highest), 1);
    stay(b, own, point, other, first + up, share);
    stay(b, own, point, other, first + segments - up, share);
    stay(b, own, point, other,
         first + (2 * nearest < segments ? up + further : segments - up - further), share);
}

/* Keeps the last leg through every head that it was drawn through. */
static void pin_leg(ks_patch_builder *b, const drawn *own, int32_t sinker, int32_t neck,
                    float share) {
    for (int i = 0; i < own->loop.parent_count; i++) {
        drawn parent;
        draw(b, own->loop.parents[i], &parent);
        pin(b, own, sinker, &parent, share);
        if (i <= own->loop.held) {
            pin(b, own, neck, &parent, share);
        }
    }
}

/* The tail goes through the last loop, and is darned in below it. Otherwise a narrow tip could slip
 * back, knot and all, through a longer loop. */
static void fasten_off(ks_patch_builder *b, const drawn *own, int32_t end) {
    pin(b, own, end, own, FIRM);
    pin(b, own, end - (own->at.piece.extra_segments + 1) / 3, own, GENTLE);
    drawn parent;
    if (!ks_is_cast_on(&own->loop)) {
        draw(b, own->loop.parents[own->loop.held], &parent);
        if (!ks_is_cast_on(&parent.loop)) {
            drawn below;
            draw(b, parent.loop.parents[parent.loop.held], &below);
            pin(b, &parent, parent.at.marks.apex, &below, FIRM);
        }
    }
}

/* `sense` is -1 for the end where the yarn starts. */
static void tie_end(ks_patch_builder *b, const ks_loop *stitch, int sense) {
    drawn own;
    drawn other;
    draw(b, stitch->id, &own);
    const ks_landmarks *marks = &own.at.marks;
    const ks_piece *piece = &own.at.piece;
    int side =
        (sense < 0) == (marks->shoulder[KS_LEFT] < marks->shoulder[KS_RIGHT]) ? KS_LEFT : KS_RIGHT;
    int32_t sinker = own.at.first + piece->lead + (sense < 0 ? 0 : piece->loop_segments);
    int32_t end = sense < 0 ? sinker : sinker + piece->extra_segments;
    if (stitch->type == KS_MISS) {
        draw(b, stitch->parents[0], &other);
        pin(b, &own, sinker, &other, FIRM);
    } else if (stitch->type == KS_TUCK) { /* it hangs on its holder's foot */
        draw(b, stitch->holder, &other);
        pin(b, &own, marks->shoulder[side], &other, FIRM);
        pin(b, &own, (marks->shoulder[side] + sinker + (sense > 0)) / 2, &other, FIRM);
        pin(b, &own, sinker, &other, FIRM);
    } else {
        pin_leg(b, &own, sinker, marks->neck[side], end == sinker ? FIRM : GENTLE);
    }
    if (ks_is_cast_on(stitch)) {
        /* A slip knot: left open, the loop could unwrap from its holder round the cut end. */
        const int32_t far_neck = marks->neck[KS_LEFT + KS_RIGHT - side];
        if (stitch->wrapped) {
            stay(b, &own, sinker, &own, far_neck, FIRM);
        } else {
            tie(b, sinker, far_neck, knot_length(b), FIRM);
        }
        tie(b, marks->neck[KS_LEFT], marks->neck[KS_RIGHT], knot_length(b), FIRM);
    }
    if (end != sinker) {
        fasten_off(b, &own, end);
    }
    /* The point beyond the last segment would otherwise be almost free to slide along it. */
    tie(b, end, end + sense, ks_piece_rest_length(piece, end - own.at.first - (sense > 0)), FIRM);
}

static ks_landmarks marks_of(ks_patch_builder *b, ks_loop_id id) {
    ks_loop loop = ks_graph_loop(&b->yarn->graph, id);
    return ks_locate_piece(b, &loop).marks;
}

/* Whether fewer than `loops` lie between it and that end of its course. */
static bool is_near_end(const ks_graph *graph, ks_loop loop, int sense, int loops) {
    for (; loops > 0; loops--) {
        if (ks_join_towards(&loop, sense) != KS_SINKER) {
            return true;
        }
        loop = ks_graph_loop(graph, ks_loop_towards(&loop, sense));
    }
    return false;
}

/* With both beds full, each has a loop at the end of the course, and its neighbour is two back. */
static void tie_on_own_bed(ks_patch_builder *b, const ks_loop *stitch, int32_t apex, double head) {
    const ks_graph *graph = &b->yarn->graph;
    if (is_near_end(graph, *stitch, -1, 2)) {
        return;
    }
    const ks_loop between = ks_graph_loop(graph, stitch->previous);
    const ks_loop other = ks_graph_loop(graph, between.previous);
    if (other.head == KS_LIVE && other.face == stitch->face && between.face != stitch->face &&
        abs(other.knitted_at.wale - stitch->knitted_at.wale) == 1 &&
        (is_near_end(graph, other, -1, 2) || is_near_end(graph, *stitch, 1, 2))) {
        tie(b, marks_of(b, other.id).apex, apex, head, FIRM);
    }
}

/* Waste yarn would hold a live loop's head open, keep it from drawing back out of its parent, and
 * keep the loop at each end of the course from falling outwards. */
static void tie_live(ks_patch_builder *b, const ks_loop *stitch) {
    const ks_placed_piece own = ks_locate_piece(b, stitch);
    const double head = LIVE_HEAD * own.piece.loop_length;
    if (!ks_is_cast_on(stitch)) {
        ks_landmarks parent = marks_of(b, stitch->parents[stitch->held]);
        for (int side = KS_LEFT; side <= KS_RIGHT; side++) {
            tie(b, own.marks.neck[side], parent.shoulder[side], LIVE_NECK * knot_length(b), FIRM);
        }
        tie(b, own.marks.shoulder[KS_LEFT], own.marks.shoulder[KS_RIGHT], head, FIRM);
    }
    if (stitch->entry == KS_SINKER &&
        (stitch->exit != KS_SINKER ||
         ks_graph_loop(&b->yarn->graph, stitch->previous).entry != KS_SINKER)) {
        tie(b, marks_of(b, stitch->previous).apex, own.marks.apex, head, FIRM);
    }
    tie_on_own_bed(b, stitch, own.marks.apex, head);
}

/* At a selvedge, the first leg of a loop is its parent's own yarn. A rib's edge loops lie on their
 * sides, where only the yarn's resistance to twist keeps that leg from rolling out of the ring. */
static void steady_selvedge(ks_patch_builder *b, const ks_loop *stitch) {
    drawn own;
    drawn parent;
    draw(b, stitch->id, &own);
    draw(b, stitch->previous, &parent);
    pin(b, &own, own.at.first, &parent, GENTLE);
}

void ks_knot_stitch(ks_patch_builder *b, const ks_loop *stitch) {
    if (stitch->in_rib && stitch->entry == KS_TURN && stitch->parent_count == 1 &&
        ks_same_loop(stitch->parents[0], stitch->previous)) {
        steady_selvedge(b, stitch);
    }
    if (stitch->head == KS_LIVE) {
        tie_live(b, stitch);
    }
    if (stitch->entry == KS_TIED_END) {
        tie_end(b, stitch, -1);
    }
    if (stitch->exit == KS_TIED_END) {
        tie_end(b, stitch, 1);
    }
}
