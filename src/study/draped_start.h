/* `run --start-from`: lays the yarn on a draped sheet, among its obstacles and held by its pins. */
#ifndef KS_STUDY_DRAPED_START_H
#define KS_STUDY_DRAPED_START_H

#include "case/case.h"
#include "draped/draped.h"
#include "yarn/yarn.h"

/* Collective. Refuses a drape that is not of this case's chart, or on which yarn cannot rest.
 * Release `draped` even after a failure. */
bool ks_draped_start_read(ks_draped *draped, ks_team *team, const ks_case *the_case,
                          const char *folder, ks_error *error);

/* Replaces the plan's scene, which then borrows `draped`, and firms its material for the weight. */
void ks_draped_start_apply(const ks_draped *draped, const ks_case *the_case, ks_yarn_plan *plan);

#endif
