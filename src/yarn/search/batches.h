/* Makes a contact list, from a patch's meetings. */
#ifndef KS_YARN_SEARCH_BATCHES_H
#define KS_YARN_SEARCH_BATCHES_H

#include "yarn/search/contact_kernels.h"

/* Needs the workspace's bounds, and fills in its list. The skin is in length scales. False if the
 * workspace's pool refuses. */
bool ks_make_batches(const ks_material *material, const ks_patch *patch,
                     const ks_contact_kernels *kernels, double skin, ks_workspace *work);

#endif
