#include "machine/loop_table.h"

bool ks_loop_table_build(ks_loop_table **table, const ks_table_order *order, ks_pool *pool,
                         ks_error *error) {
    (void)table, (void)order, (void)pool;
    return ks_fail(error, KS_BAD_INPUT, "the loop table is not built yet");
}
