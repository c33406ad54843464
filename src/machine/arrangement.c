#include "machine/arrangement.h"

bool ks_arrange(ks_arrangement *a, const ks_history *history, const ks_diagram *diagram,
                ks_error *error) {
    const size_t nodes = diagram->nodes.count;
    *a = (ks_arrangement){.history = history, .diagram = diagram};
    if (KS_TIERS * nodes + history->loops.count > INT32_MAX / 2) {
        return ks_fail(error, KS_BAD_INPUT, "%s has too many floats to lay out. Split the program",
                       history->file);
    }
    a->x = KS_NEW(&a->pool, float, nodes);
    a->y = KS_NEW(&a->pool, float, nodes);
    a->z = KS_NEW(&a->pool, float, KS_TIERS *nodes + history->loops.count);
    a->is_in_cable = KS_NEW(&a->pool, bool, history->loops.count);
    if (!ks_pool_check(&a->pool, error)) {
        return false;
    }
    for (size_t i = 0; i < diagram->cables.count; i++) {
        a->is_in_cable[diagram->cables.items[i].front] = true;
        a->is_in_cable[diagram->cables.items[i].back] = true;
    }
    return ks_arrange_widths(a, error) && ks_arrange_heights(a, error) &&
           ks_arrange_depths(a, error);
}
