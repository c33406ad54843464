/* The loops of a bind-off lie over, each towards the next. Each chain of them is slid back by its
 * mean lean, which keeps its own width. A chain may run through many tiles. */
#ifndef KS_MEASURE_BIND_OFF_H
#define KS_MEASURE_BIND_OFF_H

#include "measure/cells.h"

typedef struct ks_chain {
    int rank; /* for ks_deal: 0, which joins the pieces */
    int surface, course, first_wale, end_wale;
    double lean; /* of all its loops */
} ks_chain;

/* Zeroed, it is empty. */
typedef struct ks_chains {
    KS_LIST(ks_chain) pieces; /* that this rank's tiles have of chains that others need */
    ks_chain *whole;          /* in order, once they are joined; NULL until then */
    size_t whole_count;
    ks_pool pool;
} ks_chains;

/* Until the chains are joined, it notes the tile's pieces, and returns false if one runs out of
 * what the tile holds. Such a tile must be loaded and straightened again afterwards. */
bool ks_straighten_bind_offs(ks_surface *tile, ks_chains *chains);

/* Collective. */
bool ks_join_chains(ks_team *team, ks_chains *chains, ks_error *error);

/* What is left of a last loop's lean, which is no part of the wale's length. */
ks_vec3 ks_stray_of(const ks_surface *tile, int wale, int course);

#endif
