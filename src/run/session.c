#include "run/session.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "run/run_folder.h"
#include "run/run_log.h"
#include "run/schedule.h"
#include "run/signals.h"
#include "run/verdict.h"
#include "store/hdf5_slab.h"
#include "store/history.h"
#include "store/state_hash.h"

struct ks_session {
    ks_team *team;
    const ks_settings *settings;
    const ks_run_options *options;
    FILE *log; /* NULL but on rank 0 */
    const ks_solver *solver;
    const ks_subject *subject;
    ks_progress progress;

    ks_run_folder folder;
    ks_checkpoint_label label;
    ks_series series;
    ks_history history;      /* open on rank 0 */
    int64_t saved_iteration; /* of the newest checkpoint, or -1 */

    ks_signals signals;
    ks_timers timers;
    ks_schedule schedule;
    double last_frame, last_checkpoint, last_report; /* by the schedule's clock */
    double checkpoint_seconds;                       /* measured, or at first guessed */
    const char *stopped_by;
    int64_t links_broken;
    char damage[KS_MESSAGE_SIZE];
    ks_pool pool;
};

bool ks_session_case(ks_team *team, const ks_case *given, const ks_run_options *options,
                     ks_case *meant, ks_error *error) {
    *meant = *given;
    return !options->resume || !ks_checkpoint_from_first_release(team, options->folder) ||
           ks_team_agree(team, ks_case_read_as_first_release(meant, error), error);
}

bool ks_session_open(ks_session **opened, ks_team *team, const ks_case *the_case,
                     const ks_run_options *options, ks_error *error) {
    ks_pool pool = {0};
    ks_session *session = KS_NEW(&pool, ks_session, 1);
    *opened = NULL;
    if (!ks_team_agree(team, ks_pool_check(&pool, error), error)) {
        ks_pool_release(&pool);
        return false;
    }
    *session = (ks_session){.team = team,
                            .settings = &the_case->settings,
                            .options = options,
                            .log = team->rank == 0 ? options->log : NULL,
                            .series = {.team = team,
                                       .folder = options->folder,
                                       .the_case = the_case,
                                       .log = team->rank == 0 ? options->log : NULL},
                            .timers = ks_timers_start(team),
                            .schedule = {.started = ks_clock()},
                            .pool = pool};
    ks_signals_listen(&session->signals);
    if (!ks_run_folder_claim(&session->folder, team, the_case, options, error)) {
        ks_session_close(session);
        return false;
    }
    session->saved_iteration = session->folder.checkpoint.iteration;
    session->label = (ks_checkpoint_label){.physics = session->folder.physics,
                                           .first_release = the_case->settings.yarn.first_release};
    *opened = session;
    return true;
}

/* Whether the solver's fields will be restored from a checkpoint, in place of its `start`. */
static bool resumes(const ks_session *session) {
    return session->folder.checkpoint.iteration >= 0;
}

void ks_session_close(ks_session *session) {
    if (session != NULL) {
        ks_history_close(&session->history);
        ks_series_release(&session->series);
        ks_run_folder_release(&session->folder);
        ks_signals_restore(&session->signals);
        ks_pool_release(&session->pool);
    }
}

static bool flush_history(ks_session *session, bool durable, ks_error *error) {
    return ks_team_agree(session->team, ks_history_flush(&session->history, durable, error), error);
}

/* Returns the clock, read afresh so that slow output cannot make itself due again. */
static double resume_solving(ks_session *session) {
    ks_schedule_read(&session->schedule, session->team);
    ks_timers_enter(&session->timers, KS_SOLVE_PHASE);
    return session->schedule.now;
}

static bool write_frame(ks_session *session, bool light_only, ks_error *error) {
    ks_frame frame = {0};
    ks_timers_enter(&session->timers, KS_FRAME_PHASE);
    bool ok = session->subject->frame(session->subject->model, false, &frame, error) &&
              ks_series_add(&session->series, &frame, light_only, &session->progress, error);
    session->last_frame = resume_solving(session);
    return ok;
}

static bool write_checkpoint(ks_session *session, ks_error *error) {
    ks_timers_enter(&session->timers, KS_CHECKPOINT_PHASE);
    ks_schedule_read(&session->schedule, session->team);
    bool ok = flush_history(session, true, error) && ks_series_sync(&session->series, error) &&
              ks_checkpoint_write(session->solver, &session->series, &session->label, error);
    session->last_checkpoint = resume_solving(session);
    session->checkpoint_seconds = session->schedule.gap;
    session->saved_iteration = ok ? session->progress.iterations : session->saved_iteration;
    return ok;
}

/* For a slow disk; it serves --max-time until a checkpoint has been timed. */
static double guess_checkpoint_seconds(const ks_solver *solver) {
    const double bytes_a_second = 2e8;
    ks_field fields[KS_MAX_FIELDS];
    double point_bytes = 0;
    for (int i = solver->fields(solver->self, fields) - 1; i >= 0; i--) {
        point_bytes += fields[i].per_point ? fields[i].width * ks_number_size(fields[i].type) : 0;
    }
    double points = (double)solver->layout->first_id[solver->layout->block_count];
    return 0.05 + points * point_bytes / bytes_a_second;
}

static bool begin_output(ks_session *session, ks_error *error) {
    const ks_subject *subject = session->subject;
    bool fresh = !resumes(session);
    ks_frame frame = {0};
    ks_timers_enter(&session->timers, KS_FRAME_PHASE);
    bool ok = session->team->rank != 0 ||
              ks_history_open(&session->history, session->options->folder, session->saved_iteration,
                              subject->evaluated_every, session->log, error);
    ks_history_add(&session->history, &session->progress, false);
    return ks_team_agree(session->team, ok, error) &&
           subject->frame(subject->model, fresh, &frame, error) &&
           ks_series_begin(&session->series, &frame, error) &&
           (!fresh || ks_series_add(&session->series, &frame, false, &session->progress, error));
}

/* The folder is not touched until the solver is known to be sound. */
static bool begin(ks_session *session, ks_error *error) {
    const ks_solver *solver = session->solver;
    const ks_subject *subject = session->subject;
    ks_point_table *points = &session->label.points;
    bool ok = ks_point_table_create(points, solver->layout, subject->list_cells, subject->model,
                                    &session->pool, error) &&
              (resumes(session) ? ks_checkpoint_restore(&session->folder.checkpoint, solver, points,
                                                        &session->series, error)
                                : solver->start(solver->self, error));
    if (!ok || !ks_run_folder_prepare(&session->folder, error)) {
        return false;
    }
    ks_signals_listen_to_all();
    session->progress = solver->progress(solver->self);
    session->checkpoint_seconds = guess_checkpoint_seconds(solver);
    if (!begin_output(session, error)) {
        return false;
    }
    session->last_frame = session->last_checkpoint = session->last_report = resume_solving(session);
    if (session->log != NULL && resumes(session)) {
        fprintf(session->log, "Resuming from the checkpoint at iteration %" PRId64 "\n",
                session->saved_iteration);
    }
    ks_log_heading(session->log);
    ks_log_progress(session->log, &session->progress, session->schedule.now);
    return true;
}

static int64_t point_count(const ks_session *session) {
    const ks_layout *layout = session->solver->layout;
    return layout->first_id[layout->block_count];
}

static bool frame_due(const ks_session *session) {
    const ks_interval *every = &session->settings->output_every;
    int64_t iteration = session->progress.iterations;
    return every->iterations < 0
               ? ks_automatic_frame_due(iteration, point_count(session))
               : ks_interval_due(every, iteration, &session->schedule, session->last_frame);
}

/* Leaves time for the next reading of the clock, a checkpoint, and results that take twice as long.
 * At least half of a short limit goes to solving, so that a chain of short runs gets somewhere. */
static bool out_of_time(const ks_session *session) {
    double limit = session->options->max_seconds;
    double reserve = fmin(3 * session->checkpoint_seconds, limit / 2);
    return limit > 0 && session->schedule.now + 2 * session->schedule.gap + reserve >= limit;
}

/* Follows each reading of the clock. */
static bool look_up(ks_session *session, ks_error *error) {
    const ks_schedule *schedule = &session->schedule;
    if (schedule->signal != 0) {
        session->stopped_by = ks_signal_name(schedule->signal);
    } else if (out_of_time(session)) {
        session->stopped_by = "--max-time";
    }
    if (schedule->now - session->last_report < fmin(fmax(schedule->now / 8, 1), 60)) {
        return true;
    }
    session->last_report = schedule->now;
    ks_log_progress(session->log, &session->progress, schedule->now);
    return flush_history(session, false, error);
}

static bool iterate(ks_session *session, ks_error *error) {
    const ks_solver *solver = session->solver;
    if (!solver->step(solver->self, error)) {
        return false;
    }
    session->progress = solver->progress(solver->self);
    ks_history_add(&session->history, &session->progress, false);
    bool ok = !ks_schedule_advance(&session->schedule, session->team) || look_up(session, error);
    if (ok && frame_due(session)) {
        ok = write_frame(session, ks_frames_are_light(session->settings, point_count(session)),
                         error);
    }
    if (ok && !session->progress.converged && /* which has a smaller checkpoint to come */
        ks_interval_due(&session->settings->checkpoint_every, session->progress.iterations,
                        &session->schedule, session->last_checkpoint)) {
        ok = write_checkpoint(session, error);
    }
    return ok;
}

static ks_status status_of(const ks_session *session) {
    if (session->progress.converged) {
        return KS_OK;
    }
    bool exhausted = session->progress.iterations >= session->settings->solver.max_iterations;
    return exhausted || session->progress.stall != KS_MOVING ? KS_NOT_CONVERGED : KS_STOPPED;
}

/* The checkpoint comes first: it matters most, and it must not list the closing frame, which a
 * resumed run drops so as to match an unbroken one. */
static bool save_last_state(ks_session *session, ks_error *error) {
    const ks_solver *solver = session->solver;
    if (session->progress.converged && solver->retire != NULL) {
        solver->retire(solver->self);
    }
    if (session->saved_iteration != session->progress.iterations &&
        !write_checkpoint(session, error)) {
        return false;
    }
    ks_history_add(&session->history, &session->progress, true);
    return flush_history(session, false, error);
}

static bool close_series(ks_session *session, ks_error *error) {
    const bool shown = ks_series_shows(&session->series, session->progress.iterations);
    return (shown || write_frame(session, false, error)) &&
           ks_series_flush(&session->series, error);
}

static bool write_results(ks_session *session, ks_run_outcome *outcome, ks_error *error) {
    const ks_solver *solver = session->solver;
    const ks_subject *subject = session->subject;
    const char *folder = session->options->folder;
    ks_timers_enter(&session->timers, KS_RESULT_PHASE);
    *outcome = (ks_run_outcome){.status = status_of(session),
                                .iterations = session->progress.iterations,
                                .force_evaluations = session->progress.force_evaluations,
                                .state_hash = ks_state_hash(solver->layout, solver->position),
                                .spread_x = session->progress.evaluation.width,
                                .spread_y = session->progress.evaluation.length,
                                .stalled = session->progress.stall != KS_MOVING};
    if (!subject->finish(subject->model, folder, outcome, error) || !close_series(session, error)) {
        return false;
    }
    ks_timers_enter(&session->timers, KS_RESULT_PHASE);
    outcome->links_broken = session->links_broken;
    if (outcome->links_broken > 0 && outcome->status == KS_OK) {
        outcome->status = KS_NOT_CONVERGED;
    }
    ks_timers_settle(&session->timers, solver->layout->point_count);
    bool ok = session->team->rank != 0 ||
              ks_summary_write(folder, outcome, subject, &session->timers, error);
    outcome->written = ks_team_agree(session->team, ok, error);
    if (outcome->written && session->log != NULL) {
        ks_timers_print(&session->timers, session->log);
    }
    return outcome->written;
}

void ks_session_note_damage(ks_session *session, int64_t links_broken, const char *account) {
    session->links_broken = links_broken;
    (void)snprintf(session->damage, sizeof session->damage, "%s", account);
    if (session->log != NULL && status_of(session) == KS_STOPPED) {
        fprintf(session->log, "knitsim: warning: the fabric is damaged: %s\n", account);
    }
}

bool ks_session_run(ks_session *session, const ks_solver *solver, const ks_subject *subject,
                    ks_run_outcome *outcome, ks_error *error) {
    *outcome = (ks_run_outcome){0};
    session->solver = solver;
    session->subject = subject;
    bool ok = begin(session, error);
    while (ok && session->stopped_by == NULL && status_of(session) == KS_STOPPED) {
        ok = iterate(session, error);
    }
    if (!ok) {
        return false;
    }
    ks_log_progress(session->log, &session->progress, ks_clock() - session->schedule.started);
    if (!save_last_state(session, error) || !write_results(session, outcome, error)) {
        return false;
    }
    const ks_ending ending = {session->options->folder, session->progress, status_of(session),
                              session->stopped_by,
                              session->links_broken > 0 ? session->damage : NULL};
    return ks_verdict(&ending, error);
}
