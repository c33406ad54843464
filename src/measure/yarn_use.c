#include "measure/yarn_use.h"

#include "base/sum.h"

static const double MICROGRAMS = 1e6; /* in a gram. A tex is one of them a millimetre */

bool ks_find_yarn_use(ks_team *team, const ks_result *result, ks_yarn_use *use, ks_error *error) {
    const int across = ks_grid_blocks_across(&result->grid);
    ks_sum lengths[KS_MAX_YARNS] = {0};
    ks_result_part part = {0};
    *use = (ks_yarn_use){0};
    bool ok = true;
    for (int row = team->rank; ok && row < result->block_count / across; row += team->size) {
        ok = ks_result_read_stitches(result, row * across, across, &part, error);
        for (size_t i = 0; ok && i < part.stitch_count; i++) {
            const ks_stitch_record *stitch = &part.stitches[i];
            ks_sum_add(&lengths[result->zones[stitch->zone].yarn], stitch->yarn_length);
            use->stitches[stitch->zone] +=
                !ks_is_float(result, stitch) || result->zones[stitch->zone].type == KS_MISS;
        }
    }
    ks_pool_release(&part.pool);
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ks_team_reduce(team, lengths, result->yarn_count, NULL, 0);
    ks_team_add_integers(team, use->stitches, result->zone_count);
    for (int yarn = 0; yarn < result->yarn_count; yarn++) {
        const double length = ks_sum_value(&lengths[yarn]);
        use->yarns[yarn] = (ks_yarn_amount){length, result->yarns[yarn].tex * length / MICROGRAMS};
        use->all.length += length;
        use->all.grams += use->yarns[yarn].grams;
    }
    return true;
}
