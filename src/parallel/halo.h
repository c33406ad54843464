/* Copies of other ranks' points (ghosts): values flow out from the owners, and forces flow back. */
#ifndef KS_PARALLEL_HALO_H
#define KS_PARALLEL_HALO_H

#include "parallel/layout.h"

typedef struct ks_halo ks_halo;

/* Collective, with no all-to-all. `wanted` may be unsorted, repeat itself and name owned points. A
 * point carries at most `max_width` doubles. */
bool ks_halo_create(ks_halo **halo, const ks_layout *layout, const ks_id *wanted, size_t count,
                    int max_width, ks_error *error);
void ks_halo_destroy(ks_halo *halo); /* takes NULL */

ks_index ks_halo_ghost_count(const ks_halo *halo);

/* An owned point's index, or point_count plus the ghost's number; -1 if it is neither. Within a
 * block, wanted points with consecutive ids have consecutive numbers. */
ks_index ks_halo_index_of(const ks_halo *halo, ks_id id);

/* One exchange at a time; work on owned points fits between its two calls, but must leave `ghosts`
 * alone. None allocates. */
void ks_halo_fetch_begin(ks_halo *halo, const double *owned, double *ghosts, int width);
void ks_halo_fetch_end(ks_halo *halo);

/* A whole fetch, of doubles or of floats. */
void ks_halo_fetch(ks_halo *halo, const double *owned, double *ghosts, int width);
void ks_halo_fetch_floats(ks_halo *halo, const float *owned, float *ghosts, int width);

/* Adds each ghost's values to its owner's. If quantised (base/sum.h), they add in any order. */
void ks_halo_return_begin(ks_halo *halo, const double *ghosts, int width);
void ks_halo_return_end(ks_halo *halo, double *owned);

/* Moves the exchange under way along. True once ending it would not wait. */
bool ks_halo_poll(ks_halo *halo);

#endif
