#include "study/trials_files.h"

#include "input/case/document.h"
#include "store/folder.h"
#include "store/ownership.h"

/* The pool remembers a lack of memory. */
static const char *copy_of(ks_trials *t, const char *text) {
    return text != NULL ? ks_copy_text(&t->journal.pool, text, strlen(text)) : NULL;
}

void ks_trials_reads(ks_trials *t, const char *path) {
    const char *copy = copy_of(t, path);
    if (copy != NULL) {
        KS_APPEND(&t->journal.pool, t->inputs, copy);
    }
}

void ks_trials_writes(ks_trials *t, const char *subfolder, const char *name) {
    const ks_trials_output output = {copy_of(t, subfolder), copy_of(t, name)};
    KS_APPEND(&t->journal.pool, t->outputs, output);
}

void ks_trials_runs_in(ks_trials *t, const char *subfolder) {
    ks_trials_writes(t, subfolder, NULL);
}

static bool is_listed(const ks_journal *journal, const char *name) {
    for (size_t i = 0; i < journal->outputs.count; i++) {
        if (strcmp(journal->outputs.items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

/* Without its journal, a finished search is known by having left all its files in a folder. */
static bool is_complete(const ks_trials *t, const char *subfolder, const char *folder) {
    int count = 0;
    for (size_t i = 0; i < t->outputs.count; i++) {
        const ks_trials_output *output = &t->outputs.items[i];
        if (strcmp(output->subfolder, subfolder) != 0) {
            continue;
        }
        if (output->name != NULL ? !ks_folder_holds(folder, output->name)
                                 : !ks_holdings_of(folder).run) {
            return false;
        }
        count++;
    }
    return count > 1;
}

/* A search's case and chart are its own making, so unlike a run it spares even a run's own. */
static bool may_run_in(const ks_trials *t, const char *folder, const ks_holdings *holdings,
                       ks_error *error) {
    const char *const *inputs = t->inputs.items;
    const char *chart = "chart.png";
    return ks_may_replace(folder, KS_CASE_FILE, holdings->own_case, inputs, error) &&
           ks_may_replace(folder, chart, ks_holds_design_copy(holdings, chart), inputs, error) &&
           (holdings->design == NULL || holdings->users_design ||
            ks_may_replace(folder, holdings->design, true, inputs, error)) &&
           ks_may_replace_results(folder, holdings, inputs, error);
}

/* Sets `*result` if the output is there already. */
static bool may_write(const ks_trials *t, const ks_trials_output *output, const char **result,
                      ks_error *error) {
    char folder[KS_PATH_SIZE];
    char name[KS_PATH_SIZE];
    if (!ks_path_join(folder, t->options.folder, output->subfolder, error)) {
        return false;
    }
    const ks_holdings holdings = ks_holdings_of(folder);
    if (output->name == NULL) {
        const bool is_trial = t->had_journal && *output->subfolder != '\0';
        *result = holdings.run && !is_trial ? "a run" : *result;
        return may_run_in(t, folder, &holdings, error);
    }
    if (!ks_path_join(name, output->subfolder, output->name, error)) {
        return false;
    }
    *result = ks_folder_holds(folder, output->name) ? output->name : *result;
    const bool ours = is_listed(&t->journal, name) || (t->resumed && t->journal.damaged) ||
                      is_complete(t, output->subfolder, folder) ||
                      (holdings.design != NULL && ks_holds_design_copy(&holdings, output->name));
    return ks_may_replace(folder, output->name, ours, t->inputs.items, error);
}

static bool spares_result(const ks_trials *t, const char *result, ks_error *error) {
    if (result == NULL || t->resumed || t->options.overwrite) {
        return true;
    }
    return t->options.resume
               ? ks_fail(error, KS_BAD_INPUT,
                         "cannot resume %s: it holds %s, but no " KS_JOURNAL_FILE ". Start again "
                         "with --overwrite, or use another folder",
                         t->options.folder, result)
               : ks_fail(error, KS_BAD_INPUT,
                         "%s already holds %s. Replace it with --overwrite, or use another folder",
                         t->options.folder, result);
}

static bool list_output(ks_trials *t, const ks_trials_output *output, ks_error *error) {
    char name[KS_PATH_SIZE];
    if (!ks_path_join(name, output->subfolder, output->name, error)) {
        return false;
    }
    if (!is_listed(&t->journal, name)) {
        const char *copy = copy_of(t, name);
        KS_APPEND(&t->journal.pool, t->journal.outputs, copy);
    }
    return ks_pool_check(&t->journal.pool, error);
}

bool ks_trials_claim_files(ks_trials *t, ks_error *error) {
    const char *end = NULL;
    const char *result = NULL;
    KS_APPEND(&t->journal.pool, t->inputs, end);
    bool ok = ks_pool_check(&t->journal.pool, error) &&
              ks_may_replace(t->options.folder, KS_JOURNAL_FILE, true, t->inputs.items, error);
    for (size_t i = 0; ok && i < t->outputs.count; i++) {
        ok = may_write(t, &t->outputs.items[i], &result, error);
    }
    for (size_t i = 0; ok && i < t->outputs.count; i++) {
        ok = t->outputs.items[i].name == NULL || list_output(t, &t->outputs.items[i], error);
    }
    return ok && spares_result(t, result, error);
}

void ks_trials_delete_outputs(const ks_trials *t, const char *subfolder, const char *folder) {
    for (size_t i = 0; i < t->outputs.count; i++) {
        const ks_trials_output *output = &t->outputs.items[i];
        if (output->name != NULL && strcmp(output->subfolder, subfolder) == 0) {
            ks_folder_delete(folder, output->name);
        }
    }
}

void ks_trials_forget_unwritten(ks_trials *t) {
    size_t kept = 0;
    for (size_t i = 0; i < t->journal.outputs.count; i++) {
        if (ks_folder_holds(t->options.folder, t->journal.outputs.items[i])) {
            t->journal.outputs.items[kept++] = t->journal.outputs.items[i];
        }
    }
    t->journal.outputs.count = kept;
}
