/* Knitout programs. These calls work on the calling process alone, and need no MPI. Warnings go to
 * `log`, which may be NULL. */
#ifndef KNITSIM_PROGRAM_H
#define KNITSIM_PROGRAM_H

#include <stdio.h>

#include "knitsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The CSV of `knitsim loops`. `path` names a case, or a program that ends in .k or .knitout.
 * `overrides` is as for ks_case_open. */
ks_status ks_write_loops(const char *path, const char *const *overrides, FILE *stream, FILE *log,
                         ks_error *error);

/* The case that `knitsim init` prints for the program at `path`. Its program.file is `file`, or
 * `path` if that is NULL. */
ks_status ks_write_program_case(const char *path, const char *file, FILE *stream, FILE *log,
                                ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
