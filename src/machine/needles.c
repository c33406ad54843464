#include "machine/needles.h"

#include <stdlib.h>
#include <string.h>

bool ks_needles_create(ks_needles *needles, ks_pool *pool, ks_error *error) {
    *needles = (ks_needles){KS_NEW(pool, ks_stack, KS_BEDS * (2 * KS_MAX_NEEDLE + 1)),
                            KS_MAX_NEEDLE, -KS_MAX_NEEDLE};
    return ks_pool_check(pool, error);
}

static ks_stack *stack_on(const ks_needles *needles, ks_needle needle) {
    return &needles->stacks[(needle.number + KS_MAX_NEEDLE) * KS_BEDS + needle.bed];
}

const ks_stack *ks_stack_on(const ks_needles *needles, ks_needle needle) {
    static const ks_stack empty;
    return abs(needle.number) > KS_MAX_NEEDLE ? &empty : stack_on(needles, needle);
}

ks_stack ks_take_stack(ks_needles *needles, ks_needle needle) {
    ks_stack *stack = stack_on(needles, needle);
    ks_stack taken = *stack;
    stack->count = 0;
    return taken;
}

bool ks_add_stack(ks_needles *needles, ks_needle needle, ks_stack added) {
    ks_stack *stack = stack_on(needles, needle);
    if (stack->count + added.count > KS_MAX_PARENTS) {
        return false;
    }
    ks_stack front = ks_is_front(needle) ? *stack : added;
    const ks_stack *back = ks_is_front(needle) ? &added : stack;
    memcpy(front.loops + front.count, back->loops, (size_t)back->count * sizeof *back->loops);
    front.count += back->count;
    *stack = front;
    needles->lowest = needle.number < needles->lowest ? needle.number : needles->lowest;
    needles->highest = needle.number > needles->highest ? needle.number : needles->highest;
    return true;
}
