/* A case: the YAML file that describes a fabric, with its chart. */
#ifndef KNITSIM_CASE_H
#define KNITSIM_CASE_H

#include <mpi.h>
#include <stdio.h>

#include "knitsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ks_case ks_case;

/* Collective; with MPI_COMM_NULL, for this process alone and without MPI. `overrides` is NULL, or
 * KEY=VALUE texts as for --set that end with NULL. On failure `*the_case` is NULL. */
ks_status ks_case_open(MPI_Comm comm, const char *path, const char *const *overrides,
                       ks_case **the_case, ks_error *error);

void ks_case_close(ks_case *the_case); /* takes NULL */

/* On rank 0, what the user should be told of a case that opened; or an empty text. */
const char *ks_case_warning(const ks_case *the_case);

int ks_case_wales(const ks_case *the_case);
int ks_case_courses(const ks_case *the_case);

/* A zone is a colour that the chart uses. They count from 0, in the order of the case file. */
int ks_case_zone_count(const ks_case *the_case);

/* UTF-8 that lives as long as the case; NULL if there is no such zone. */
const char *ks_case_zone_name(const ks_case *the_case, int zone);

/* The case that `knitsim init` prints for the chart at `path`. Its chart.image is `image`, or
 * `path` if that is NULL. Warnings go to `log`, which may be NULL. It needs no MPI. */
ks_status ks_write_chart_case(const char *path, const char *image, FILE *stream, FILE *log,
                              ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
