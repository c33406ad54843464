/* One invocation of a run, of yarn or of a sheet. It drives a solver and keeps the run's folder:
 * the case, the history, the frames, the checkpoints and the summary. Every call is collective, and
 * a failure is agreed. */
#ifndef KS_RUN_SESSION_H
#define KS_RUN_SESSION_H

#include "base/json.h"
#include "case/case.h"
#include "knitsim/run.h"
#include "store/frame.h"
#include "store/point_table.h"

/* What a session needs of a model. No callback may change the course of the solver. */
typedef struct ks_subject {
    void *model;

    /* The fabric as the solver has it now; or, for frame 0, `undeformed`. The arrays need last only
     * until the next call of the solver or the model. */
    bool (*frame)(void *model, bool undeformed, ks_frame *frame, ks_error *error);

    /* Writes the results of the present state into `folder`, whether or not it has converged. */
    bool (*finish)(void *model, const char *folder, const ks_run_outcome *outcome, ks_error *error);

    /* After `finish`, on rank 0 alone: adds the model's own members to summary.json. */
    void (*summarise)(void *model, ks_json *json);

    /* If the solver's evaluation is fresh only at multiples of some count, that count; else 0. */
    int evaluated_every;

    ks_cell_lister *list_cells; /* how the model numbers its points */
} ks_subject;

typedef struct ks_session ks_session;

/* The case as a run with these options means it: `given`, unless it resumes what release 0.1
 * started. Call it before any use of the case. `meant` borrows from `given`; do not release it. */
bool ks_session_case(ks_team *team, const ks_case *given, const ks_run_options *options,
                     ks_case *meant, ks_error *error);

/* Call it before building the model. It starts the clock, locks the folder, and refuses at once
 * what it must: a folder in use, or a resume with other physics. It destroys nothing. The case and
 * the options must outlive the session. */
bool ks_session_open(ks_session **session, ks_team *team, const ks_case *the_case,
                     const ks_run_options *options, ks_error *error);

/* Steps until the solver converges, stalls, reaches solver.max_iterations or is told to stop, and
 * then writes a checkpoint and every output. True only if it converged undamaged: the other ends
 * fail with KS_NOT_CONVERGED or KS_STOPPED, and set outcome->written. */
bool ks_session_run(ks_session *session, const ks_solver *solver, const ks_subject *subject,
                    ks_run_outcome *outcome, ks_error *error);

/* For a subject's `finish`, alike on all ranks. `account` names the places and a remedy. */
void ks_session_note_damage(ks_session *session, int64_t links_broken, const char *account);

void ks_session_close(ks_session *session); /* takes NULL */

#endif
