/* Fitting a yarn, and an unknown stitch length, to measured swatches. */
#ifndef KNITSIM_CALIBRATE_H
#define KNITSIM_CALIBRATE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "knitsim/result.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The case is named, not opened, since each swatch may bring its own chart. The three paths must
 * be set; zero is the default for the rest. docs/calibration.md describes them. */
typedef struct ks_calibration_options {
    const char *case_path;
    const char *swatches; /* a CSV file */
    const char *folder;
    const char *const *overrides; /* as for ks_case_open */
    const char *parameters;       /* names between commas; by default, what the swatches call for */
    ks_region region;             /* of the swatches that name none */
    int rounds;        /* of whole-chart runs, at most; by default 3, or 5 for programs */
    bool repeats_only; /* run no whole chart */
    bool overwrite;
    FILE *log;          /* for progress and warnings, from rank 0; or NULL */
    double max_seconds; /* of the wall clock, or 0 */
    bool resume;
    uint64_t reserved[6];
} ks_calibration_options;

#define KS_CALIBRATED_YARN "yarn.yaml"
#define KS_CALIBRATED_CASE "calibrated.yaml"
#define KS_CALIBRATED_CHART "calibrated.png"
#define KS_CALIBRATED_PROGRAM "calibrated.k" /* in place of the chart */
#define KS_CALIBRATION_RESIDUALS "residuals.csv"
#define KS_CALIBRATION_SUMMARY "calibration.json"

/* Collective. Writes those files in the folder. Meanwhile SIGUSR1, SIGTERM, SIGINT and
 * `max_seconds` stop it with KS_STOPPED, and a call with `resume` then goes on. */
ks_status ks_calibrate(MPI_Comm comm, const ks_calibration_options *options, ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
