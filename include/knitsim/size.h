/* Finding what to knit for a wanted size. Lengths are in mm. */
#ifndef KNITSIM_SIZE_H
#define KNITSIM_SIZE_H

#include "knitsim/run.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ks_vary { KS_VARY_COUNTS, KS_VARY_LENGTHS, KS_VARY_BOTH } ks_vary;

/* Set a width or a table of widths, a length, or both. */
typedef struct ks_size_request {
    double width, length; /* as ks_measure gives them; 0 if not wanted */
    const char *widths;   /* the path of a CSV of widths by height, or NULL */
    ks_vary vary;
    uint64_t reserved[8];
} ks_size_request;

/* The same on every rank. */
typedef struct ks_size_outcome {
    bool written; /* the folder holds the nearest design, relaxed, and what follows is valid */
    int wales, courses;
    double stitch_lengths[KS_REPORT_ZONES]; /* of the given case's zones; 0 where it has none */
    double width, length;
    double width_error, length_error; /* found less wanted; of a table, the greatest */
    int runs;
    char relaxation[KS_RELAXATION_SIZE];
    uint64_t reserved[7];
} ks_size_outcome;

/* Collective. Changes the counts or the stitch lengths of the case, and confirms them with ks_run
 * in the options' folder, whose case.yaml and chart.png are then the answer. `start_from` is not
 * used. It stops and resumes as ks_run does. A size out of reach is KS_BAD_INPUT; a design that its
 * runs did not bring near enough is written, and is KS_NOT_CONVERGED. */
ks_status ks_find_size(MPI_Comm comm, const ks_case *the_case, const ks_size_request *request,
                       const ks_run_options *options, ks_size_outcome *outcome, ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
