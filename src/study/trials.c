#include "study/trials.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/folder.h"
#include "study/api.h"
#include "study/relax.h"
#include "study/trials_files.h"
#include "study/trials_folder.h"

/* Small trials are saved only so often that it takes this share of the time. */
static const double SAVING_SHARE = 0.02;

/* The time to have in hand before a trial, over the longest so far. A small one cannot stop
 * midway; a run can, once it is set up. */
static const double SMALL_RESERVE = 2, RUN_RESERVE = 0.25;

static bool leads(const ks_trials *t) {
    return t->team->rank == 0;
}

static bool shared_flag(ks_trials *t, bool flag) {
    ks_team_broadcast(t->team, &flag, sizeof flag);
    return flag;
}

static double seconds_spent(const ks_trials *t) {
    return ks_clock() - t->schedule.started;
}

void ks_trials_begin(ks_trials *t, ks_team *team, ks_run_options options) {
    options.log = team->rank == 0 ? options.log : NULL;
    *t = (ks_trials){.team = team, .options = options, .schedule.started = ks_clock()};
    ks_signals_listen(&t->signals);
}

/* Returns false. Only these two failures outlast a search that ignores them. */
static bool note_failure(ks_trials *t, const ks_error *error) {
    if (t->halt.status == KS_OK &&
        (error->status == KS_STOPPED || error->status == KS_IO_FAILURE)) {
        t->halt = *error;
    }
    return false;
}

bool ks_trials_check(const ks_trials *t, ks_error *error) {
    return t->halt.status == KS_OK || ks_fail(error, t->halt.status, "%s", t->halt.message);
}

static bool save(ks_trials *t, ks_error *error) {
    const double started = seconds_spent(t);
    const bool ok = !leads(t) || ks_journal_write(&t->journal, error);
    t->save_after = started + (seconds_spent(t) - started) / SAVING_SHARE;
    t->unsaved = false;
    return ks_team_agree(t->team, ok, error) || note_failure(t, error);
}

bool ks_trials_start_writing(ks_trials *t, ks_error *error) {
    const bool was_writing = t->writing;
    if (!ks_trials_check(t, error)) {
        return false;
    }
    t->writing = true;
    return was_writing || save(t, error);
}

/* USR1 and the clock wait until this start has got somewhere, so that a chain of starts ends. */
static bool may_go_on(const ks_trials *t, int signal, double seconds, ks_error *error) {
    const double limit = t->options.max_seconds;
    const bool due = signal != 0 || (limit > 0 && seconds >= limit);
    const bool stops = (due && t->advanced && t->writing) || (signal != 0 && signal != SIGUSR1);
    return !stops || ks_fail(error, KS_STOPPED, "stopped");
}

bool ks_trials_go_on(const ks_trials *t, ks_error *error) {
    return may_go_on(t, ks_signals_received(), seconds_spent(t), error);
}

static bool agree_to_go_on(ks_trials *t, ks_error *error) {
    ks_schedule_read(&t->schedule, t->team);
    const double reserve = fmin(t->reserve, t->options.max_seconds / 2);
    return may_go_on(t, t->schedule.signal, t->schedule.now + reserve, error) ||
           note_failure(t, error);
}

typedef struct key_text {
    const char *inputs, *label;
} key_text;

static void list_key_text(const void *context, FILE *stream) {
    const key_text *text = context;
    (void)fprintf(stream, "%s\n%s", text->label, text->inputs);
}

static bool find_key(ks_trials *t, const ks_case *the_case, const char *label, uint64_t *key,
                     ks_error *error) {
    ks_pool pool = {0};
    const char *text = leads(t) ? ks_trials_describe(the_case, list_key_text,
                                                     &(key_text){t->journal.inputs, label}, &pool)
                                : "";
    *key = text != NULL ? ks_hash_piece(0, text, strlen(text)) : 0;
    const bool ok = text != NULL || ks_fail(error, KS_BAD_INPUT, "out of memory");
    ks_pool_release(&pool);
    ks_team_broadcast(t->team, key, sizeof *key);
    return ks_team_agree(t->team, ok, error);
}

static bool make_and_record(ks_trials *t, const ks_trial *trial, uint64_t key, double *figures,
                            ks_error *error) {
    const int runs_before = t->runs_begun;
    const bool made = trial->make(trial->context, figures, error);
    const bool ran = t->runs_begun > runs_before;
    if (!made && (ran || error->status != KS_NOT_CONVERGED)) {
        return note_failure(t, error);
    }
    if (leads(t)) {
        ks_journal_add(&t->journal, key, figures, trial->count, made ? NULL : error->message);
    }
    t->unsaved = t->advanced = true;
    ks_schedule_read(&t->schedule, t->team);
    t->reserve = fmax(t->reserve, (ran ? RUN_RESERVE : SMALL_RESERVE) * t->schedule.gap);
    const bool due = t->writing && shared_flag(t, ran || t->schedule.now >= t->save_after);
    return (!due || save(t, error)) && made;
}

bool ks_trials_try(ks_trials *t, const ks_trial *trial, double *figures, ks_error *error) {
    uint64_t key;
    if (!ks_trials_check(t, error) || !find_key(t, trial->the_case, trial->label, &key, error)) {
        return false;
    }
    const char *failure = NULL;
    if (!shared_flag(t, ks_journal_find(&t->journal, key, figures, trial->count, &failure))) {
        return agree_to_go_on(t, error) && make_and_record(t, trial, key, figures, error);
    }
    ks_team_broadcast(t->team, figures, (size_t)trial->count * sizeof *figures);
    return ks_team_agree(t->team,
                         failure == NULL || ks_fail(error, KS_NOT_CONVERGED, "%s", failure), error);
}

/* The checkpoints of another run are gone for good before the journal names this one. */
static bool announce_run(ks_trials *t, uint64_t key, const char *subfolder, const char *folder,
                         ks_error *error) {
    char path[KS_PATH_SIZE];
    char checkpoints[KS_PATH_SIZE];
    if (leads(t) && t->journal.run != key &&
        ks_numbered_path(path, folder, KS_CHECKPOINTS, 0, error)) {
        ks_trials_delete_outputs(t, subfolder, folder);
        ks_numbered_keep(folder, KS_CHECKPOINTS, 0, -1);
        (void)ks_path_split(checkpoints, path);
        (void)ks_path_sync(checkpoints);
    }
    t->journal.run = key;
    t->writing = true;
    return save(t, error);
}

/* A run's own remedies take no account of the other trials. */
static void amend_remedy(const ks_run_outcome *outcome, bool resumed, ks_error *error) {
    if (outcome->stalled && outcome->links_broken == 0 && error->status == KS_NOT_CONVERGED) {
        ks_append(error->message, KS_MESSAGE_SIZE,
                  ". All trials share one tolerance, so here another needs --overwrite");
    } else if (resumed && strstr(error->message, "--overwrite") != NULL) {
        ks_append(error->message, KS_MESSAGE_SIZE,
                  ". To keep the finished trials, delete only this run's checkpoints and --resume");
    }
}

static bool run(ks_trials *t, const ks_case *the_case, const char *folder, ks_error *error) {
    const double limit = t->options.max_seconds;
    const bool resumes =
        shared_flag(t, leads(t) && ks_numbered_before(folder, KS_CHECKPOINTS, INT64_MAX) >= 0);
    ks_schedule_read(&t->schedule, t->team);
    const ks_run_options options = {.folder = folder,
                                    .resume = resumes,
                                    .overwrite = !resumes,
                                    .max_seconds =
                                        limit > 0 ? fmax(limit - t->schedule.now, DBL_MIN) : 0,
                                    .log = t->options.log};
    ks_team team = ks_team_of(t->team->comm); /* its traffic goes into the run's summary */
    ks_run_outcome outcome = {0};
    if (!ks_study_relax(&team, the_case, &options, &outcome, error)) {
        t->stopped_iteration = error->status == KS_STOPPED ? outcome.iterations : 0;
        amend_remedy(&outcome, resumes, error);
        return false;
    }
    if (leads(t)) { /* the others only tell where it was stopped */
        ks_numbered_keep(folder, KS_CHECKPOINTS, outcome.iterations, outcome.iterations);
    }
    return true;
}

bool ks_trials_relax(ks_trials *t, const ks_case *the_case, const char *subfolder,
                     ks_error *error) {
    char path[KS_PATH_SIZE];
    const char *folder = *subfolder != '\0' ? path : t->options.folder;
    uint64_t key;
    if (!ks_trials_check(t, error) || !ks_path_join(path, t->options.folder, subfolder, error) ||
        !find_key(t, the_case, subfolder, &key, error)) {
        return false;
    }
    if (key == t->finished_run) {
        return true;
    }
    t->runs_begun++;
    const bool ok = agree_to_go_on(t, error) && ks_study_fits(t->team, the_case, error) &&
                    announce_run(t, key, subfolder, folder, error) &&
                    run(t, the_case, folder, error);
    t->finished_run = ok ? key : 0;
    return ok || note_failure(t, error);
}

static void report_stop(ks_trials *t, ks_error *error) {
    size_t count = t->journal.trials.count;
    ks_team_broadcast(t->team, &count, sizeof count);
    ks_schedule_read(&t->schedule, t->team);
    ks_error_set(error, KS_STOPPED, "stopped by %s, ",
                 t->schedule.signal != 0 ? ks_signal_name(t->schedule.signal) : "--max-time");
    if (!t->writing) {
        ks_append(error->message, KS_MESSAGE_SIZE,
                  "before anything was written. Give the same command again");
        return;
    }
    ks_append(error->message, KS_MESSAGE_SIZE, "with %zu finished trial%s", count,
              count == 1 ? "" : "s");
    if (t->stopped_iteration > 0) {
        ks_append(error->message, KS_MESSAGE_SIZE, " and a run's checkpoint at iteration %" PRId64,
                  t->stopped_iteration);
    }
    ks_append(error->message, KS_MESSAGE_SIZE, ". Continue with --resume");
}

/* A new search that fails before its first run leaves nothing worth keeping. */
static bool close_journal(ks_trials *t, ks_status status, ks_error *error) {
    const bool failed = status == KS_NOT_CONVERGED || (status == KS_BAD_INPUT && !t->resumed);
    t->journal.ended = status == KS_OK || failed;
    if (t->journal.ended) {
        ks_trials_forget_unwritten(t);
    }
    if (failed && !t->resumed && t->runs_begun == 0 && !t->had_journal) {
        if (leads(t)) {
            (void)unlink(t->journal.path);
        }
        return true;
    }
    return !(t->journal.ended || t->unsaved) || save(t, error);
}

bool ks_trials_end(ks_trials *t, bool ok, ks_error *error) {
    ok = ks_trials_check(t, error) && ok;
    ks_error fault;
    if (t->writing && !close_journal(t, ok ? KS_OK : error->status, &fault) &&
        (ok || error->status == KS_STOPPED)) {
        *error = fault;
        ok = false;
    }
    if (!ok && error->status == KS_STOPPED) {
        report_stop(t, error);
    }
    ks_folder_lock_release(&t->lock);
    ks_signals_restore(&t->signals);
    ks_pool_release(&t->journal.pool);
    return ok;
}
