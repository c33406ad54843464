/* What summary.json says of a relaxed fabric. docs/files.md lists the fields. */
#ifndef KS_STUDY_RELAX_SUMMARY_H
#define KS_STUDY_RELAX_SUMMARY_H

#include "base/json.h"
#include "case/case.h"
#include "measure/measure.h"
#include "yarn/yarn.h"

void ks_summarise_relaxation(ks_json *json, const ks_case *the_case, const ks_yarn_plan *plan,
                             const ks_measures *measures, const ks_yarn_checks *checks,
                             const ks_damage *damage);

#endif
