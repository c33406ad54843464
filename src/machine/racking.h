/* Which loops racking carries past each other. Most such passings are undone by the next. */
#ifndef KS_MACHINE_RACKING_H
#define KS_MACHINE_RACKING_H

#include "machine/diagram.h"

/* The change in the sign of the older loop's x less the newer's, and that again with the sign
 * reversed if the older was behind. */
typedef struct ks_passing {
    int32_t older, newer;
    int16_t shift, shift_in_front;
} ks_passing;

typedef struct ks_racking {
    int rack;
    KS_LIST(ks_passing) passings;
    ks_pool pool;
} ks_racking;

void ks_rack_to(ks_racking *racking, const ks_needles *needles, int rack);

/* Adds the pairs that have changed sides for good. A chain lies over the top of them all. */
void ks_list_cables(ks_racking *racking, const ks_history *history, ks_diagram *diagram);

#endif
