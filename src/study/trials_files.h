/* The files that a search has named, and whether it may write them. For trials.c; no call here is
 * collective. */
#ifndef KS_STUDY_TRIALS_FILES_H
#define KS_STUDY_TRIALS_FILES_H

#include "study/trials.h"

/* Once the journal is read. Checks every output, and lists them in the journal as the search's. */
bool ks_trials_claim_files(ks_trials *trials, ks_error *error);

/* Those named for `subfolder`, which is `folder` from the working directory. */
void ks_trials_delete_outputs(const ks_trials *trials, const char *subfolder, const char *folder);

/* A search that has ended gives up its claim to names that it left free. */
void ks_trials_forget_unwritten(ks_trials *trials);

#endif
