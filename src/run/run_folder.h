/* Whether a run may use a folder, and what it starts from there. Calls are collective, and a
 * failure is agreed. */
#ifndef KS_RUN_RUN_FOLDER_H
#define KS_RUN_RUN_FOLDER_H

#include "case/case.h"
#include "knitsim/run.h"
#include "store/checkpoint.h"
#include "store/folder_lock.h"
#include "store/ownership.h"

typedef struct ks_run_folder {
    ks_team *team;
    const ks_case *the_case;
    const ks_run_options *options;
    char *physics; /* the case's, as checkpoints hold it */
    ks_folder_lock lock;
    ks_holdings holdings;     /* on rank 0, before the run */
    ks_checkpoint checkpoint; /* to resume from; its iteration is -1 for a fresh start */
    ks_pool pool;
} ks_run_folder;

/* Locks the folder and decides, but changes nothing in it. Release it even after a failure. */
bool ks_run_folder_claim(ks_run_folder *folder, ks_team *team, const ks_case *the_case,
                         const ks_run_options *options, ks_error *error);

/* Closes the checkpoint, removes what the run will replace, and copies the case and its chart. */
bool ks_run_folder_prepare(ks_run_folder *folder, ks_error *error);

void ks_run_folder_release(ks_run_folder *folder);

#endif
