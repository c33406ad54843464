/* A machine's loops are laid with every wale upright and no course turned, which shears a piece
 * that is knitted at an angle. A map of that plane tells the coarse sheet how to put it right. */
#ifndef KS_START_GRAIN_H
#define KS_START_GRAIN_H

#include "machine/loop_table.h"
#include "start/surfaces.h"

/* `lattice` gives each loop's pitch, by its wale and course. */
bool ks_map_grain(ks_pitch_map *plane, const ks_pitch_map *lattice, const ks_loop_table *table,
                  ks_pool *pool, ks_error *error);

#endif
