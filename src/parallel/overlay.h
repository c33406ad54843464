/* Puts together a picture that the ranks have each drawn a part of. */
#ifndef KS_PARALLEL_OVERLAY_H
#define KS_PARALLEL_OVERLAY_H

#include "parallel/team.h"

/* Collective. Rank 0's bytes become the bitwise or of every rank's. */
void ks_team_overlay(ks_team *team, void *bytes, size_t size);

#endif
