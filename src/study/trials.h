/* Lets a search stop and resume. The search keeps no state on disk: it starts from the top each
 * time, and since it is deterministic it asks for the same trials, whose figures come from a
 * journal until that runs out. Calls are collective, and a failure is agreed. */
#ifndef KS_STUDY_TRIALS_H
#define KS_STUDY_TRIALS_H

#include "base/units.h"
#include "case/case.h"
#include "knitsim/run.h"
#include "run/schedule.h"
#include "run/signals.h"
#include "store/folder_lock.h"
#include "study/journal.h"

typedef struct ks_trials {
    ks_team *team;
    ks_run_options options;
    bool resumed; /* from a journal */
    bool writing; /* until then the folder stays as it was, and trials are kept in memory */

    ks_journal journal; /* on rank 0 */
    ks_folder_lock lock;
    bool unsaved, advanced;
    uint64_t finished_run; /* the key of the run that this process last brought to its end */
    int runs_begun;

    ks_signals signals;
    ks_schedule schedule;
    double reserve, save_after; /* seconds: for the next trial, and by the schedule's clock */
    int64_t stopped_iteration;  /* of the run that was stopped, or 0 */
    ks_error halt;              /* a stop or a fault of the disk, after which no trial is made */
} ks_trials;

/* Starts the clock, and listens for signals. End with ks_trials_end. */
void ks_trials_begin(ks_trials *trials, ks_team *team, ks_run_options options);

/* Locks the folder and reads its journal, but changes nothing. What a resumed search must not
 * change is the case's physics, its tolerance, and the `name: value` lines that `list` writes on
 * rank 0. */
bool ks_trials_open(ks_trials *trials, const ks_case *the_case,
                    void (*list)(const void *context, FILE *stream), const void *context,
                    ks_error *error);

/* For a `list`. A value of 0 is not set, and gets no line. */
void ks_trials_list_quantity(FILE *stream, const char *name, double value, ks_dimension dimension);

/* Not collective. Refuses to resume without a journal in a folder that holds the result `name`. */
bool ks_trials_refuse_stranger(const ks_trials *trials, const char *name, ks_error *error);

/* Call it once the search has passed its own checks. A run in the folder itself does so too. */
bool ks_trials_start_writing(ks_trials *trials, ks_error *error);

typedef struct ks_trial {
    const ks_case *the_case; /* its physics goes into the key; only rank 0's is read */
    const char *label;       /* whatever else the figures depend on, beside the search's inputs */
    int count;               /* of figures, at least 1 */

    /* Collective, with the same bits on any rank count, and an agreed failure. */
    bool (*make)(void *context, double *figures, ks_error *error);
    void *context;
} ks_trial;

/* Recalls the trial, or stops, or makes and records it. KS_NOT_CONVERGED is recorded too, unless a
 * full run gave it: that can be continued. */
bool ks_trials_try(ks_trials *trials, const ks_trial *trial, double *figures, ks_error *error);

/* Sees that `subfolder` ("" for the search's own) holds the finished run of a case, going on from
 * its checkpoint if it was the last run to begin. */
bool ks_trials_relax(ks_trials *trials, const ks_case *the_case, const char *subfolder,
                     ks_error *error);

/* Not collective: for a `make` to call between its parts. Fails if it should give up. */
bool ks_trials_go_on(const ks_trials *trials, ks_error *error);

/* Fails if the search has been halted. One that ignores failed trials must ask, before it uses what
 * it has found. */
bool ks_trials_check(const ks_trials *trials, ks_error *error);

/* Saves the journal, lets go of the folder and the signals, and returns the search's verdict. */
bool ks_trials_end(ks_trials *trials, bool ok, ks_error *error);

#endif
