#include "measure/yarn_use.h"

#include <string.h>

static const double MICROGRAMS = 1e6; /* in a gram. A tex is one of them a millimetre */

void ks_tally_yarn(ks_yarn_tally *tally, const ks_surface *tile) {
    for (size_t i = 0; i < tile->loop_count; i++) {
        const ks_placed_loop *loop = &tile->loops[i];
        const ks_result_zone *zone = &tile->result->zones[loop->zone];
        if (loop->surface == tile->number &&
            ks_ranges_meet(tile->own, (ks_cell_range){loop->wale, loop->course, 1, 1})) {
            ks_sum_add(&tally->lengths[zone->yarn], loop->yarn_length);
            tally->stitches[loop->zone] += !loop->is_float || zone->type == KS_MISS;
        }
    }
}

ks_yarn_use ks_yarn_use_of(ks_team *team, const ks_result *result, ks_yarn_tally *tally) {
    ks_yarn_use use = {0};
    ks_team_reduce(team, tally->lengths, result->yarn_count, NULL, 0);
    ks_team_add_integers(team, tally->stitches, result->zone_count);
    memcpy(use.stitches, tally->stitches, sizeof use.stitches);
    for (int yarn = 0; yarn < result->yarn_count; yarn++) {
        const double length = ks_sum_value(&tally->lengths[yarn]);
        use.yarns[yarn] = (ks_yarn_amount){length, result->yarns[yarn].tex * length / MICROGRAMS};
        use.all.length += length;
        use.all.grams += use.yarns[yarn].grams;
    }
    return use;
}
