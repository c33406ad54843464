/* Whether a search may use a folder, and what it resumes from there. For trials.c. */
#ifndef KS_STUDY_TRIALS_FOLDER_H
#define KS_STUDY_TRIALS_FOLDER_H

#include "study/trials.h"

/* The physics of a case, its tolerance, and the lines of `list`. NULL if out of memory. A program
 * whose loops are not laid out counts only by its other keys. */
const char *ks_trials_describe(const ks_case *the_case, void (*list)(const void *, FILE *),
                               const void *context, ks_pool *pool);

#endif
