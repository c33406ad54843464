/* Values along one axis, joined by springs that may also have a stop. */
#ifndef KS_MACHINE_SPRINGS_H
#define KS_MACHINE_SPRINGS_H

#include <stdint.h>

#include "base/list.h"

/* It acts on value `to` less value `from`. */
typedef struct ks_spring {
    int32_t from, to;
    float rest, stiffness;
    float least; /* or -INFINITY */
} ks_spring;

typedef struct ks_springs {
    KS_LIST(ks_spring) list;
    float grounding; /* the stiffness that draws every value to zero */
    ks_pool pool;
} ks_springs;

static inline void ks_add_spring(ks_springs *springs, ks_spring spring) {
    if (spring.from != spring.to) {
        KS_APPEND(&springs->pool, springs->list, spring);
    }
}

/* Raises each value as far as its springs' stops ask, and if `to_rest` their rest lengths too. They
 * must all lead to later values. */
void ks_springs_stack(const ks_springs *springs, float *values, int32_t count, bool to_rest,
                      ks_pool *scratch);

/* Moves the values towards the springs' equilibrium, within their stops. A very large set gets only
 * as far as evening out the strain near where it arises. */
bool ks_springs_ease(ks_springs *springs, float *values, int32_t count, ks_error *error);

/* Evens out the steps that stacking leaves, and passes no stop. A failure is left in the pool. */
void ks_springs_smooth(const ks_springs *springs, float *values, int32_t count, ks_pool *scratch);

#endif
