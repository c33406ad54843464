#include "study/trials_folder.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "input/case/document.h"
#include "study/trials_files.h"

void ks_trials_list_quantity(FILE *stream, const char *name, double value, ks_dimension dimension) {
    char text[KS_QUANTITY_SIZE];
    ks_quantity_format(text, value, dimension);
    if (value != 0) {
        (void)fprintf(stream, "%s: %s\n", name, text);
    }
}

const char *ks_trials_describe(const ks_case *the_case, void (*list)(const void *, FILE *),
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
    t->had_journal = access(journal->path, F_OK) == 0;
    if (!t->had_journal) {
        return true;
    }
    const bool read = ks_journal_read(journal, error);
    if (t->options.overwrite) { /* which wants only to know the old outputs */
        journal->trials.count = journal->run = 0;
        return ks_pool_check(&journal->pool, error);
    }
    if (!read) {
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
                    read_journal(t, inputs, error) && ks_trials_claim_files(t, error);
    t->journal.inputs = inputs;
    t->journal.ended = false;
    return ok;
}

bool ks_trials_open(ks_trials *t, const ks_case *the_case, void (*list)(const void *, FILE *),
                    const void *context, ks_error *error) {
    ks_trials_reads(t, the_case->path);
    ks_trials_reads(t, the_case->design_path);
    const bool ok =
        t->team->rank != 0 ||
        claim_folder(t, ks_trials_describe(the_case, list, context, &t->journal.pool), error);
    if (!ks_team_agree(t->team, ok, error)) {
        return false;
    }
    ks_team_broadcast(t->team, &t->resumed, sizeof t->resumed);
    ks_team_broadcast(t->team, &t->had_journal, sizeof t->had_journal);
    t->writing = t->resumed;
    ks_signals_listen_to_all();
    return true;
}
