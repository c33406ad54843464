/* One node of the loop graph: a length of yarn that a needle has drawn, and what it is joined to.
 */
#ifndef KS_GRAPH_LOOP_H
#define KS_GRAPH_LOOP_H

#include <stdbool.h>

#include "input/chart.h"

enum { KS_MAX_PARENTS = 10, KS_MOST_DRAWN_OUT = 8 };

/* An address in the lattice of wales and courses. It decides a loop's block, and says roughly where
 * the loop lies. It says nothing of what the loop is joined to. */
typedef struct ks_place {
    int wale, course;
} ks_place;

/* An address may hold several loops, which count from 0. */
typedef struct ks_loop_id {
    int wale, course, index;
} ks_loop_id;

typedef enum ks_join { KS_SINKER, KS_TURN, KS_TIED_END } ks_join;

/* What keeps a loop from unravelling. */
typedef enum ks_head {
    KS_NO_HEAD,     /* a miss */
    KS_KNITTED,     /* the next loop on its needle is drawn through it */
    KS_LIVE,        /* nothing: it is kept open, as on waste yarn, and is its own holder */
    KS_PASSED_OVER, /* it is lifted over its neighbour: a decrease or a bind-off */
    KS_FASTENED     /* the yarn's tail is drawn through it */
} ks_head;

/* 1x1 rib, by the needles that it takes. */
typedef enum ks_fine_rib { KS_NO_FINE_RIB, KS_ALTERNATE_RIB, KS_ALL_NEEDLE_RIB } ks_fine_rib;

typedef struct ks_loop {
    ks_loop_id id;
    ks_stitch_type type;
    int zone;
    int number;           /* in the program; -1 for a float, or if no program made it */
    int surface;          /* counted from the front, where the fabric has several layers */
    ks_place knitted_at;  /* on the machine, where its neighbours are near it */
    bool wrapped;         /* a first loop on its needle, whose legs cross */
    bool substituted;     /* knitted in place of the tuck or miss that its zone asks for */
    int direction;        /* +1 if the yarn runs towards higher wales, else -1 */
    int face;             /* its bed: +1 knit, -1 purl; for a tuck or a miss, that of its holder */
    bool in_rib;          /* of one face up its wale, and beside the other */
    ks_fine_rib fine_rib; /* the same on both sides, where a machine has knitted it */

    double stitch_length; /* that the machine was set to on its needle */
    double length;        /* of a plain loop knitted here; of the float, for a miss */
    double robbed;        /* what a held loop draws from its tucks; a tuck's loss, below 0 */

    ks_join entry, exit;
    ks_loop_id previous, next; /* along the yarn, unless the join is a tied end */
    double turn_wales;         /* that the yarn is carried at a turn */
    int turn_step;             /* the same, signed, as the turn is set */

    /* What its needle held, from its own face to the back. A knit or purl is drawn through them,
     * and a tuck or miss lies behind them. */
    int parent_count;
    ks_loop_id parents[KS_MAX_PARENTS];
    int held; /* the one that came up its wale. Those before it are passed over from beside it */

    ks_head head;
    bool split;         /* another loop was drawn through it before its holder */
    bool in_cable;      /* its legs cross those of another loop */
    bool slants;        /* the same, since it was moved out of line with the rest of its course */
    bool loose;         /* it is passed over in a loose bind-off */
    ks_loop_id holder;  /* whose legs pass through its head; for a miss, the next loop above */
    ks_place to_holder; /* as the loop is set: up its wale, or across in a chain */
    int drawn_out;      /* courses by which it starts longer than a plain loop */
    int holder_face;
    int layer; /* how many places behind the holder's held loop it lies; in front, below 0 */
} ks_loop;

static inline ks_place ks_place_of(ks_loop_id id) {
    return (ks_place){id.wale, id.course};
}

static inline bool ks_same_loop(ks_loop_id a, ks_loop_id b) {
    return a.wale == b.wale && a.course == b.course && a.index == b.index;
}

static inline bool ks_forms_loop(ks_stitch_type type) {
    return type == KS_KNIT || type == KS_PURL;
}

/* `sense` is +1 to follow the yarn and -1 to go back along it. */
static inline ks_join ks_join_towards(const ks_loop *loop, int sense) {
    return sense < 0 ? loop->entry : loop->exit;
}

static inline ks_loop_id ks_loop_towards(const ks_loop *loop, int sense) {
    return sense < 0 ? loop->previous : loop->next;
}

static inline bool ks_has_holder(const ks_loop *loop) {
    return loop->head == KS_KNITTED || loop->head == KS_PASSED_OVER;
}

/* Of neighbours along the yarn. Round the fold of a flat tube, both bed and direction change. */
static inline bool ks_has_same_face(const ks_loop *a, const ks_loop *b) {
    return a->face * a->direction == b->face * b->direction;
}

/* A float that is no miss: no loop is held through its course there. */
static inline bool ks_is_loose_float(const ks_loop *loop) {
    return loop->type == KS_MISS && loop->parent_count == 0;
}

static inline bool ks_is_cast_on(const ks_loop *loop) {
    return loop->held == loop->parent_count;
}

#endif
