/* What a run will take of memory, disk and time, from its counts alone. */
#ifndef KS_STUDY_FORECAST_H
#define KS_STUDY_FORECAST_H

#include "case/case.h"
#include "knitsim/run.h"

/* The peak of a process before it holds any fabric. */
static const double KS_IDLE_RANK_BYTES = 28e6;

/* Both read the report's counts of stitches and blocks, and fill in its estimates. */
void ks_forecast_memory(const ks_case *the_case, int ranks, double points, ks_case_report *report);
void ks_forecast_time_and_disk(const ks_case *the_case, int ranks, double points,
                               ks_case_report *report);

/* Stitches on the fullest of so many ranks, without partitioning the blocks. */
int64_t ks_fullest_share(const ks_case_report *report, int ranks);

#endif
