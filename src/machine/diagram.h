/* The fabric as a knot diagram: the places where strands lie over each other when it is seen from
 * the front, and their order there. The machine fixes that order, since a carrier lays its yarn
 * behind the front bed's loops and in front of the back bed's. */
#ifndef KS_MACHINE_DIAGRAM_H
#define KS_MACHINE_DIAGRAM_H

#include "machine/history.h"

/* The depths at a node. A loop's own neck, and yarn that is being laid, are between the beds. */
typedef enum ks_tier { KS_IN_FRONT, KS_BETWEEN, KS_BEHIND, KS_TIERS } ks_tier;

/* A loop's neck, or a crossing. Nodes are in the order that the machine makes them. */
typedef struct ks_diagram_node {
    float x;      /* in wales, on the machine */
    int32_t loop; /* whose neck it is; or KS_NO_LOOP */
    bool undone;  /* the carrier came back the same way */
} ks_diagram_node;

typedef enum ks_role {
    KS_LEGS,
    KS_SPLIT_LEGS,   /* the neck there is drawn between them */
    KS_OTHER_LAYER,  /* legs that are free to slide over the yarn, as in a tube */
    KS_DISTANT_LEGS, /* of a layer that is many courses ahead or behind: only the order counts */
    KS_LAID_YARN,    /* on its way to the next loop */
    KS_PARKED_YARN   /* the same, while it hangs from a carrier that stands still */
} ks_role;

/* A strand at a node. */
typedef struct ks_visit {
    int32_t loop, node;
    float stride; /* of yarn: wales from its last node */
    uint8_t tier, role;
} ks_visit;

/* Two loops whose legs racking has carried past each other. */
typedef struct ks_cable {
    int32_t front, back;
} ks_cable;

/* Two nodes that no yarn joins, and that must stay so far apart. */
typedef struct ks_spacer {
    int32_t left, right;
    float gap;
} ks_spacer;

typedef struct ks_diagram {
    int needles_a_wale;
    KS_LIST(ks_diagram_node) nodes;
    KS_LIST(ks_visit) visits; /* by loop, then node */
    KS_LIST(ks_cable) cables;
    KS_LIST(ks_spacer) spacers;
    int32_t *first_visit, *neck; /* of each loop */
    float *stride;               /* to each loop's neck from the last node on its yarn */
    ks_pool pool;
} ks_diagram;

/* 2 for a program that knits each layer on alternate needles, else 1. */
int ks_find_needles_a_wale(const ks_history *history);

/* spacing.c: whether each of two loops lies within a layer of its own, and not the other's. */
bool ks_lie_in_two_layers(const ks_history *history, int needles_a_wale, int32_t one,
                          int32_t other);

/* Of the kept loops, whose courses are numbered. Release its pool even after a failure. */
bool ks_diagram_draw(ks_diagram *diagram, const ks_history *history, int needles_a_wale,
                     ks_error *error);

static inline bool ks_is_yarn(const ks_visit *visit) {
    return visit->role >= KS_LAID_YARN;
}

/* It lies sideways, over a loop of its own course: a link of a bind-off's chain. */
static inline bool ks_is_chained(const ks_history *history, int32_t loop) {
    const ks_made_loop *own = &history->loops.items[loop];
    return own->holder != KS_NO_LOOP && history->loops.items[own->holder].course <= own->course &&
           ks_making_of(history, loop)->action != KS_DO_TUCK &&
           (own->holder == own->next ||
            ks_made_x(history, own->holder) != ks_made_x(history, loop));
}

/* An e-wrap: a first loop on its needle, made against the way that its yarn travels. */
bool ks_is_wrapped(const ks_history *history, int32_t loop);

/* The way in which its yarn passes it. */
static inline int ks_way_of(const ks_history *history, int32_t loop) {
    return ks_making_of(history, loop)->direction * (ks_is_wrapped(history, loop) ? -1 : 1);
}

#endif
