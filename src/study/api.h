/* What the public calls share with the searches, which run fabrics of their own. */
#ifndef KS_STUDY_API_H
#define KS_STUDY_API_H

#include "case/case.h"

/* Collective. Refuses a case that fails its checks, or that the team has no memory for, before
 * anything is built or written. */
bool ks_study_fits(ks_team *team, const ks_case *the_case, ks_error *error);

#endif
