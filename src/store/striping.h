/* How large the writes to a folder are, and how many ranks make them. */
#ifndef KS_STORE_STRIPING_H
#define KS_STORE_STRIPING_H

#include "parallel/stripes.h"

/* Collective, and agreed. From KNITSIM_STRIPE_SIZE and KNITSIM_WRITERS on rank 0, where they are
 * set; a bad value is KS_BAD_INPUT. `path` is a file on the disk in question, if it exists. */
bool ks_striping_choose(ks_striping *striping, ks_team *team, const char *path, ks_error *error);

#endif
