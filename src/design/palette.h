/* The zones of a chart that is being designed: the case's own first, then those made for it. */
#ifndef KS_DESIGN_PALETTE_H
#define KS_DESIGN_PALETTE_H

#include "base/pool.h"
#include "input/chart.h"

typedef struct ks_palette {
    ks_zone *zones; /* with room for KS_MAX_ZONES */
    int count;
    bool overflowed;
} ks_palette;

/* A failure is left in the pool. */
ks_palette ks_palette_copy(const ks_zone *zones, int count, ks_pool *pool);

/* The zone that is knitted as `wanted` is, and whose name starts as its does. If there is none it
 * is added, with a name and a colour that no other has. */
uint8_t ks_palette_find(ks_palette *palette, ks_zone wanted);

/* The same for a zone with another type or move, named and tinted after it. */
uint8_t ks_palette_vary(ks_palette *palette, int zone, ks_stitch_type type, int move);

bool ks_palette_check(const ks_palette *palette, ks_error *error);

#endif
