/* Finding what to knit for a wanted size. Lengths are in mm. */
#ifndef KNITSIM_SIZE_H
#define KNITSIM_SIZE_H

#include "knitsim/run.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ks_vary { KS_VARY_COUNTS, KS_VARY_LENGTHS, KS_VARY_BOTH } ks_vary;

/* In each piece's folder: the design in a knitter's words. */
#define KS_SCHEDULE_FILE "schedule.txt"

enum { KS_UNFASHIONED = -1, KS_MOST_FASHIONED_LOOPS = 12 };

/* The same on every rank. ks_case_error_bar gives the error bar of its sizes. */
typedef struct ks_size_outcome {
    bool written; /* the folder holds the nearest design, relaxed, and what follows is valid */
    int wales, courses;
    double stitch_lengths[KS_REPORT_ZONES]; /* of the given case's zones; 0 where it has none */
    double width, length;
    double width_error, length_error; /* found less wanted, of the body; of a table, the greatest */
    int runs;
    char relaxation[KS_RELAXATION_SIZE];
    double body_width, yarn_length, grams;
    uint64_t reserved[4];
} ks_size_outcome;

/* It lasts until the call that it is given to returns. */
typedef struct ks_sized_piece {
    const char *piece, *size; /* as the table names them; or empty */
    const char *subfolder;    /* of the options' folder; empty unless there are several pieces */
    const ks_size_outcome *outcome;
    uint64_t reserved[4];
} ks_sized_piece;

/* Set a table of sections; or else a width or a table of widths, a length, or both. */
typedef struct ks_size_request {
    double width, length; /* the body width and the length that ks_measure gives; 0 if not wanted */
    const char *widths;   /* the path of a CSV of widths by height, or NULL */
    ks_vary vary;
    const char *sections;     /* the path of a CSV of sections, or NULL */
    const char *piece, *size; /* choose from a table; NULL for all */
    int64_t fashioning;       /* the loops moved at a shaped edge: 0 for three, or KS_UNFASHIONED */

    /* If set, it is called on every rank as each piece is written. */
    void (*on_piece)(void *context, const ks_sized_piece *piece);
    void *context;
    uint64_t reserved[2];
} ks_size_request;

/* Collective. Changes the counts or the stitch lengths of the case, and confirms them with ks_run
 * in the options' folder, whose case.yaml, chart.png, program.k and schedule are then the answer.
 * Several pieces or sizes get a subfolder each, and the outcome is the last one's. `start_from` is
 * not used. It stops and resumes as ks_run does. A size out of reach is KS_BAD_INPUT; a design that
 * its runs did not bring near enough is written, and is KS_NOT_CONVERGED. */
ks_status ks_find_size(MPI_Comm comm, const ks_case *the_case, const ks_size_request *request,
                       const ks_run_options *options, ks_size_outcome *outcome, ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
