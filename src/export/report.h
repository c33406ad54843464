/* What a run leaves in its folder about the relaxed fabric. */
#ifndef KS_EXPORT_REPORT_H
#define KS_EXPORT_REPORT_H

#include "case/case.h"
#include "measure/measure.h"

/* Collective. Writes result.h5, and from it widths.csv, outline.svg and preview.png. */
bool ks_report_knitting(const ks_knitting *knitting, const ks_case *knit_case,
                        const ks_condition *condition, const char *folder, ks_measures *measures,
                        ks_error *error);

#endif
