/* A tensile test of a case's chart as an endless fabric. Lengths are in mm, and forces in N. */
#ifndef KNITSIM_TENSILE_H
#define KNITSIM_TENSILE_H

#include <stdbool.h>
#include <stdint.h>

#include "knitsim/case.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ks_direction { KS_ALONG_COURSE, KS_ALONG_WALE } ks_direction;

enum { KS_MOST_TENSILE_STEPS = 10000 };

typedef struct ks_tensile_test {
    ks_direction direction;
    double max_load; /* for each mm of the relaxed fabric across the pull */
    int steps;       /* equal ones, up to that load */
    bool unload;     /* then as many, back to none */
    uint64_t reserved[8];
} ks_tensile_test;

typedef struct ks_tensile_point {
    double force, extension; /* of a piece with the chart's wales and courses */
    double load;
    double strain, transverse_strain; /* against the relaxed fabric */
    double thickness;
    double max_strain, max_overlap; /* of the yarn, as in a run's summary */
    char relaxation[KS_RELAXATION_SIZE];
    uint64_t reserved[7];
} ks_tensile_point;

/* On the calling process alone. `points` has room for the relaxed state and for every step.
 * `count` gets the number that were reached, even after a failure. */
ks_status ks_tensile(const ks_case *the_case, const ks_tensile_test *test, ks_tensile_point *points,
                     int *count, ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
