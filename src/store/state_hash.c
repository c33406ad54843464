#include "store/state_hash.h"

#include "base/hash.h"

uint64_t ks_hash_total(ks_team *team, uint64_t share) {
    /* In halves, since a signed sum may not wrap. */
    int64_t halves[2] = {(int64_t)(share & UINT32_MAX), (int64_t)(share >> 32)};
    ks_team_add_integers(team, halves, 2);
    return (uint64_t)halves[0] + ((uint64_t)halves[1] << 32);
}

uint64_t ks_state_hash(const ks_layout *layout, const ks_vec3 *position) {
    uint64_t share = 0;
    for (int k = 0; k < layout->owned_count; k++) {
        size_t count = (size_t)(layout->first_index[k + 1] - layout->first_index[k]);
        uint64_t offset = (uint64_t)layout->first_id[layout->owned[k]] * sizeof *position;
        share += ks_hash_piece(offset, position + layout->first_index[k], count * sizeof *position);
    }
    return ks_hash_total(layout->team, share);
}
