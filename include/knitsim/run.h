/* Relaxing a case's fabric. Lengths are in mm. A struct's `reserved` words let later versions add
 * members without moving any: leave them zero. */
#ifndef KNITSIM_RUN_H
#define KNITSIM_RUN_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "knitsim/case.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroed, it holds the defaults; only `folder` must be set. */
typedef struct ks_run_options {
    const char *folder;
    bool resume, overwrite;
    double max_seconds;     /* of the wall clock, or 0 */
    const char *start_from; /* a drape's folder, or NULL */
    FILE *log;              /* for progress and warnings, from rank 0; or NULL */
    uint64_t reserved[8];
} ks_run_options;

/* The same on every rank. */
typedef struct ks_run_outcome {
    bool written;     /* the folder holds every output, and what follows is valid */
    ks_status status; /* KS_OK, KS_NOT_CONVERGED or KS_STOPPED */
    int64_t iterations, force_evaluations;
    uint64_t state_hash;
    int64_t links_broken;      /* with any, the fabric is damaged and the status is not KS_OK */
    double spread_x, spread_y; /* the quick size that the progress lines give */
    bool stalled;              /* more iterations would not help */
    uint64_t reserved[4];
} ks_run_outcome;

/* Collective. Relaxes the fabric and fills the folder, which ks_measure and ks_export then read.
 * Meanwhile SIGUSR1, SIGTERM and SIGINT stop it with a checkpoint. `outcome` may be NULL. */
ks_status ks_run(MPI_Comm comm, const ks_case *the_case, const ks_run_options *options,
                 ks_run_outcome *outcome, ks_error *error);

enum { KS_REPORT_ZONES = 256 };

/* What a run would take. */
typedef struct ks_case_report {
    int64_t stitches, zone_stitches[KS_REPORT_ZONES];
    double yarn_length, zone_yarn_length[KS_REPORT_ZONES];
    int block_wales, block_courses;
    int64_t blocks;
    int idle_ranks;
    int64_t least_rank_stitches, most_rank_stitches;
    double memory_bytes;        /* at the peak, summed over the ranks */
    double rank_memory_bytes;   /* of the fullest rank */
    double disk_bytes;          /* the most that the folder holds at once, if the run is stopped */
    double finished_disk_bytes; /* what a run that is never stopped leaves */
    double seconds;             /* a rough guide, which assumes that many force evaluations */
    int64_t force_evaluations;
    int64_t suggested_ranks; /* the most that are still used well */
    uint64_t reserved[3];
} ks_case_report;

/* Refuses what a run on `ranks` ranks would refuse of the case. Builds no yarn; needs no MPI. */
ks_status ks_check(const ks_case *the_case, int ranks, ks_case_report *report, ks_error *error);

typedef struct ks_gauge {
    double wales_per_10cm, courses_per_10cm;
    double thickness;
    double grams_per_square_metre;
    char relaxation[KS_RELAXATION_SIZE];
    uint64_t reserved[7];
} ks_gauge;

/* Relaxes the chart as the repeat of an endless fabric, on the calling process alone. */
ks_status ks_find_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
