/* The fingerprint of a state, by which runs on different rank counts are compared. */
#ifndef KS_STORE_STATE_HASH_H
#define KS_STORE_STATE_HASH_H

#include "base/vec3.h"
#include "parallel/layout.h"

/* Collective: the total of each rank's pieces (base/hash.h). */
uint64_t ks_hash_total(ks_team *team, uint64_t share);

/* Collective: of every bit of every point's position. */
uint64_t ks_state_hash(const ks_layout *layout, const ks_vec3 *position);

#endif
