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

typedef struct ks_trials_output {
    const char *subfolder, *name; /* no name for a run */
} ks_trials_output;

typedef struct ks_trials {
    ks_team *team;
    ks_run_options options;
    bool resumed; /* from a journal */
    bool writing; /* until then the folder stays as it was, and trials are kept in memory */

    ks_journal journal; /* on rank 0, and its pool holds the two lists */
    KS_LIST(const char *) inputs;
    KS_LIST(ks_trials_output) outputs;
    bool had_journal;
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

/* Before it opens, a search names its files: what it reads beside the case and its design (NULL is
 * nothing), where it makes runs, and what else it writes. A subfolder of "" is its own folder. The
 * texts are copied. These calls are not collective, and only rank 0's count. */
void ks_trials_reads(ks_trials *trials, const char *path);
void ks_trials_runs_in(ks_trials *trials, const char *subfolder);
void ks_trials_writes(ks_trials *trials, const char *subfolder, const char *name);

/* Locks the folder and reads its journal, but changes nothing. It refuses if an output would
 * replace an input, a file of the user's, or a result that was not asked to go. What a resumed
 * search must not change is the case's physics, its tolerance, and the `name: value` lines that
 * `list` writes on rank 0. */
bool ks_trials_open(ks_trials *trials, const ks_case *the_case,
                    void (*list)(const void *context, FILE *stream), const void *context,
                    ks_error *error);

/* For a `list`. A value of 0 is not set, and gets no line. */
void ks_trials_list_quantity(FILE *stream, const char *name, double value, ks_dimension dimension);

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
 * its checkpoint if it was the last run to begin. A new run deletes the outputs named for its
 * subfolder, so write those afterwards. */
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
