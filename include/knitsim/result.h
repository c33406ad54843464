/* Measures and exports the folder of a finished run. Calls are collective. Lengths are in mm. */
#ifndef KNITSIM_RESULT_H
#define KNITSIM_RESULT_H

#include <mpi.h>
#include <stdint.h>

#include "knitsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Counted from 1, and inclusive. A pair of zeros stands for all the wales, or all the courses. */
typedef struct ks_region {
    int first_wale, last_wale;
    int first_course, last_course;
} ks_region;

typedef struct ks_dimensions {
    double width, length;                     /* along the fabric's mid-surface */
    double projected_width, projected_length; /* as seen from above */
} ks_dimensions;

/* Of the whole fabric if `region` is all zeros; otherwise the means over the region. */
ks_status ks_measure(MPI_Comm comm, const char *folder, ks_region region, ks_dimensions *size,
                     ks_error *error);

enum { KS_STATUS_SIZE = 16 };

/* How the run ended. Only a `converged` one gives the relaxed fabric of its chart. */
typedef struct ks_condition {
    /* `converged`, `damaged`, `not-converged` or `stopped`; `unknown` if the folder does not say */
    char status[KS_STATUS_SIZE];
    int64_t links_broken;
    int32_t wale, course; /* of the lowest broken link, from 1; or 0 */
} ks_condition;

typedef struct ks_measurement {
    ks_dimensions size;
    char relaxation[KS_RELAXATION_SIZE];
    double yarn_length, grams, grams_per_square_metre; /* as in the summary; 0 for a region */
    double body_width; /* clear of the cast-on and bind-off; of a region, its width */
    ks_condition condition;
    uint64_t reserved[3];
} ks_measurement;

/* As ks_measure, with the fabric's state, weight, body width and condition. */
ks_status ks_measure_piece(MPI_Comm comm, const char *folder, ks_region region,
                           ks_measurement *piece, ks_error *error);

typedef enum ks_frames { KS_ROTATION_MINIMISING, KS_FRENET } ks_frames;

typedef enum ks_view {
    KS_VIEW_FACE,
    KS_VIEW_BACK,
    KS_VIEW_SIDE, /* from the right */
    KS_VIEW_TOP,  /* from beyond the last course */
    KS_VIEW_OBLIQUE,
} ks_view;

enum {
    KS_FEWEST_SIDES = 3,
    KS_MOST_SIDES = 64,
    KS_MOST_RINGS = 32,
    KS_FEWEST_PIXELS = 16,
    KS_MOST_PIXELS = 8192,
};

/* Zeroed, or NULL, for the defaults. */
typedef struct ks_export_options {
    ks_region region; /* for all formats but the outlines and knitout */
    int sides;        /* around a tube; default 8 */
    int rings;        /* of a tube for each segment of yarn; default 2 */
    ks_frames frames;
    ks_view view;
    int pixels; /* along a picture's longer side; by default, to suit the fabric */
} ks_export_options;

/* The extension of `path` chooses the format: .bcc, .obj, .ply, .svg, .dxf or .png; or .k or
 * .knitout, for a program that knits the piece. */
ks_status ks_export(MPI_Comm comm, const char *folder, const char *path,
                    const ks_export_options *options, ks_error *error);

/* As ks_export, and tells the condition of what it wrote. */
ks_status ks_export_piece(MPI_Comm comm, const char *folder, const char *path,
                          const ks_export_options *options, ks_condition *condition,
                          ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
