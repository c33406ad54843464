/* The second stage of contact search within a patch: the bights whose boxes are near. */
#ifndef KS_YARN_SEARCH_MEETINGS_H
#define KS_YARN_SEARCH_MEETINGS_H

#include "yarn/material.h"
#include "yarn/patch.h"

/* Of two bights. If one follows the other along the yarn, it becomes the second. */
ks_meeting ks_meeting_of(const ks_patch *patch, int32_t first, int32_t second);

/* Needs the workspace's bounds, and fills in its meetings, by kind. Which of two comes first does
 * not depend on the others. The skin is in reaches. False if the workspace's pool refuses. */
bool ks_find_meetings(const ks_material *material, const ks_patch *patch, float skin,
                      ks_workspace *work, size_t *count);

#endif
