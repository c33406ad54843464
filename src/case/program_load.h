/* From a knitout program to a case's zones and loops. */
#ifndef KS_CASE_PROGRAM_LOAD_H
#define KS_CASE_PROGRAM_LOAD_H

#include "case/case.h"
#include "machine/history.h"

/* Opens the file, and follows it on the needles. Release the history's pool even after a failure.
 */
bool ks_program_read(const char *path, ks_history *history, ks_error *error);

/* On one rank. Fills `loaded->chart`, and may add to the case's warning. */
bool ks_program_load(ks_case *loaded, ks_error *error);

/* Collective. Moves rank 0's chart.loops to memory that each node's ranks share. */
bool ks_share_loops(ks_team *team, ks_case *loaded, ks_error *error);

#endif
