/* A first case for a program, from what the program itself tells. */
#ifndef KS_CASE_PROGRAM_DRAFT_H
#define KS_CASE_PROGRAM_DRAFT_H

#include "machine/history.h"

/* `file` is the case's program.file. It may add to the history's warning, and writes nothing if it
 * fails. */
bool ks_draft_case(ks_history *history, const char *file, FILE *stream, ks_error *error);

#endif
