/* What `size` writes beside its runs. Both calls are collective. */
#ifndef KS_STUDY_SIZE_FILES_H
#define KS_STUDY_SIZE_FILES_H

#include "store/folder.h"
#include "study/size_search.h"

#define KS_SET_FILE "sizes.csv"

/* The schedule and the program. */
bool ks_size_write_piece(ks_trials *trials, const char *subfolder, const ks_finished_design *design,
                         ks_error *error);

/* A row for each piece of a graded set. */
bool ks_size_write_set(ks_trials *trials, const ks_case *given, const ks_size_piece *pieces,
                       const ks_size_outcome *outcomes, int count, ks_error *error);

#endif
