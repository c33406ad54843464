/* Draws a draft as a chart, with the transfers that fashion its edges. */
#ifndef KS_DESIGN_FASHIONING_H
#define KS_DESIGN_FASHIONING_H

#include "design/draft.h"

/* `loops` are moved together at an edge; with 0 nothing is, and edges are bound off and cast on.
 * The chart is in `pool`, and its first zones are the palette's. */
bool ks_draw_draft(const ks_draft *draft, const ks_palette *palette, int loops, ks_chart *chart,
                   ks_pool *pool, ks_error *error);

#endif
