#include "study/trials.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "input/case/document.h"
#include "run/run_folder.h"
#include "store/folder.h"
#include "study/api.h"
#include "study/relax.h"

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

void ks_trials_list_quantity(FILE *stream, const char *name, double value, ks_dimension dimension) {
    char text[KS_QUANTITY_SIZE];
    ks_quantity_format(text, value, dimension);
    if (value != 0) {
        (void)fprintf(stream, "%s: %s\n", name, text);
    }
}

/* The physics of a case, its tolerance, and the lines of `list`. NULL if out of memory. A program
 * whose loops are not laid out counts only by its other keys. */
static const char *describe(const ks_case *the_case, void (*list)(const void *, FILE *),
                            const void *context, ks_pool *pool) {
    ks_case shown = *the_case;
    shown.settings.has_program = shown.settings.has_program && shown.chart.loops != NULL;
    const char *physics = ks_case_physics(&shown, pool);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = physics != NULL ? open_memstream(&text, &size) : NULL;
    if (stream == NULL) {
        return NULL;
    }
    (void)fputs(physics, stream);
    ks_trials_list_quantity(stream, "solver.tolerance_scale", shown.settings.solver.tolerance_scale,
                            KS_PURE_NUMBER);
    list(context, stream);
    const char *kept = fclose(stream) == 0 ? ks_copy_text(pool, text, size) : NULL;
    free(text);
    return kept;
}

/* A damaged journal is held only to the lines that it still has. */
static bool check_inputs(ks_trials *t, const char *inputs, ks_error *error) {
    ks_journal *journal = &t->journal;
    const size_t size = strlen(journal->inputs) + strlen(inputs) + 1;
    char *before = KS_NEW(&journal->pool, char, size);
    if (!ks_pool_check(&journal->pool, error)) {
        return false;
    }
    ks_append(before, size, "%s%s", journal->inputs, journal->damaged ? inputs : "");
    return ks_case_same_physics(before, inputs, error) ||
           ks_fail(error, KS_BAD_INPUT,
                   "cannot resume %s, because the job has changed: %s. Restore it, use another "
                   "folder, or start again with --overwrite",
                   t->options.folder, error->message);
}

static bool read_journal(ks_trials *t, const char *inputs, ks_error *error) {
    ks_journal *journal = &t->journal;
    FILE *log = t->options.log;
    if (t->options.overwrite || access(journal->path, F_OK) != 0) {
        return true;
    }
    if (!ks_journal_read(journal, error)) {
        return false;
    }
    if (!t->options.resume) {
        journal->trials.count = journal->run = 0;
        return journal->ended ||
               ks_fail(error, KS_BAD_INPUT,
                       "%s holds an unfinished job. Continue it with --resume, replace it with "
                       "--overwrite, or use another folder",
                       t->options.folder);
    }
    t->resumed = check_inputs(t, inputs, error);
    if (t->resumed && log != NULL && journal->damaged) {
        (void)fprintf(log,
                      "knitsim: warning: %s is damaged or cut short. The trials that it has lost "
                      "are made again\n",
                      journal->path);
    }
    if (t->resumed && log != NULL) {
        (void)fprintf(log, "Resuming with %zu finished trial%s\n", journal->trials.count,
                      journal->trials.count == 1 ? "" : "s");
    }
    return t->resumed;
}

static bool claim_folder(ks_trials *t, const char *inputs, ks_error *error) {
    const ks_run_options *options = &t->options;
    if (options->resume && options->overwrite) {
        return ks_fail(error, KS_BAD_INPUT, "give either --resume or --overwrite, not both");
    }
    if (inputs == NULL) {
        return ks_fail(error, KS_BAD_INPUT, "out of memory");
    }
    if (!ks_folder_lock_take(&t->lock, options->folder, error)) {
        return false;
    }
    ks_folder_lock_lend(&t->lock);
    if (!t->lock.enforced && options->log != NULL) {
        (void)fprintf(options->log,
                      "knitsim: warning: the disk of %s has no locks. See that no other job uses "
                      "it\n",
                      options->folder);
    }
    const bool ok = ks_path_join(t->journal.path, options->folder, KS_JOURNAL_FILE, error) &&
                    read_journal(t, inputs, error);
    t->journal.inputs = inputs;
    t->journal.ended = false;
    return ok;
}

bool ks_trials_open(ks_trials *t, const ks_case *the_case, void (*list)(const void *, FILE *),
                    const void *context, ks_error *error) {
    const bool ok =
        !leads(t) || claim_folder(t, describe(the_case, list, context, &t->journal.pool), error);
    if (!ks_team_agree(t->team, ok, error)) {
        return false;
    }
    t->writing = t->resumed = shared_flag(t, t->resumed);
    ks_signals_listen_to_all();
    return true;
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
    const char *text =
        leads(t) ? describe(the_case, list_key_text, &(key_text){t->journal.inputs, label}, &pool)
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

/* A first run in the search's own folder must not replace what `run` would spare. */
static bool check_folder(ks_trials *t, const ks_case *the_case, ks_error *error) {
    const ks_run_options options = {.folder = t->options.folder, .overwrite = t->options.overwrite};
    const char *output =
        leads(t) && t->options.resume ? ks_folder_find_output(options.folder) : NULL;
    if (!ks_team_agree(t->team, output == NULL || ks_trials_refuse_stranger(t, output, error),
                       error)) {
        return false;
    }
    ks_run_folder folder;
    const bool ok = ks_run_folder_claim(&folder, t->team, the_case, &options, error);
    ks_run_folder_release(&folder);
    return ok;
}

bool ks_trials_refuse_stranger(const ks_trials *t, const char *name, ks_error *error) {
    return ks_fail(error, KS_BAD_INPUT,
                   "cannot resume %s: it holds %s, but no " KS_JOURNAL_FILE ". Start again with "
                   "--overwrite, or use another folder",
                   t->options.folder, name);
}

/* The checkpoints of another run are gone for good before the journal names this one. */
static bool announce_run(ks_trials *t, uint64_t key, const char *folder, ks_error *error) {
    char path[KS_PATH_SIZE];
    char checkpoints[KS_PATH_SIZE];
    if (leads(t) && t->journal.run != key &&
        ks_numbered_path(path, folder, KS_CHECKPOINTS, 0, error)) {
        ks_numbered_keep(folder, KS_CHECKPOINTS, 0, -1);
        (void)ks_path_split(checkpoints, path);
        (void)ks_path_sync(checkpoints);
    }
    t->journal.run = key;
    t->writing = true;
    return save(t, error);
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
        if (outcome.stalled && outcome.links_broken == 0) {
            ks_append(error->message, KS_MESSAGE_SIZE,
                      ". All trials share one tolerance, so here another needs --overwrite");
        }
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
                    (t->writing || *subfolder != '\0' || check_folder(t, the_case, error)) &&
                    announce_run(t, key, folder, error) && run(t, the_case, folder, error);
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
    if (failed && !t->resumed && t->runs_begun == 0) {
        if (leads(t)) {
            (void)unlink(t->journal.path);
        }
        return true;
    }
    t->journal.ended = status == KS_OK || failed;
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
