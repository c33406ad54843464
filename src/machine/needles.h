/* What each needle holds. */
#ifndef KS_MACHINE_NEEDLES_H
#define KS_MACHINE_NEEDLES_H

#include "base/pool.h"
#include "graph/loop.h"
#include "input/knitout/knitout.h"

enum { KS_NO_LOOP = -1 };

/* Loops by their numbers, from the front of the machine to the back. */
typedef struct ks_stack {
    int count;
    int32_t loops[KS_MAX_PARENTS];
} ks_stack;

typedef struct ks_needles {
    ks_stack *stacks;
    int lowest, highest; /* that have held a loop */
} ks_needles;

bool ks_needles_create(ks_needles *needles, ks_pool *pool, ks_error *error);

/* A needle beyond the bed holds nothing. */
const ks_stack *ks_stack_on(const ks_needles *needles, ks_needle needle);

/* Empties a needle, and returns what it held. */
ks_stack ks_take_stack(ks_needles *needles, ks_needle needle);

/* They join on the side that faces the other bed. False, with no change, if there is no room. */
bool ks_add_stack(ks_needles *needles, ks_needle needle, ks_stack added);

/* Places along the machine are in eighths of a needle, so that carriers can stand between. */
enum { KS_NEEDLE_PITCH = 8 };

static inline int ks_needle_x(ks_needle needle, int rack) {
    return KS_NEEDLE_PITCH * needle.number + (ks_is_front(needle) ? 0 : KS_NEEDLE_PITCH / 2 * rack);
}

#endif
