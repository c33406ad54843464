#include "run/run_folder.h"

#include <string.h>

#include "knitsim/size.h"
#include "store/folder.h"
#include "store/result.h"
#include "store/striping.h"

static bool is_given(const ks_run_folder *folder, const char *name, const char *input) {
    return ks_is_input(folder->options->folder, name, (const char *[]){input, NULL});
}

/* A run's own case.yaml is written anew, unless that would lose what the user has added to it. */
static bool keeps_case(const ks_run_folder *folder) {
    return folder->holdings.edited_case && is_given(folder, KS_CASE_FILE, folder->the_case->path);
}

static bool may_replace_case(const ks_run_folder *folder, const char *const *inputs,
                             ks_error *error) {
    const ks_case *the_case = folder->the_case;
    const char *path = folder->options->folder;
    if (!is_given(folder, KS_CASE_FILE, the_case->path)) {
        return ks_may_replace(path, KS_CASE_FILE, folder->holdings.own_case, inputs, error);
    }
    if (!folder->holdings.run) {
        return ks_fail(error, KS_BAD_INPUT,
                       "a run in %s would replace your case file, %s. Use another folder", path,
                       the_case->path);
    }
    return !(keeps_case(folder) && the_case->overridden) ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s has been edited, and recording --set in it would lose your comments. Make "
                   "the change in the file itself, or use another folder",
                   the_case->path);
}

static bool holds_same_design(const ks_run_folder *folder, const char *name) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    return ks_path_join(path, folder->options->folder, name, &ignored) &&
           ks_have_same_bytes(path, folder->the_case->design_path);
}

static bool spares_files(const ks_run_folder *folder, ks_error *error) {
    const ks_case *the_case = folder->the_case;
    const char *path = folder->options->folder;
    const char *design = ks_design_name(the_case);
    const char *drape = folder->options->start_from;
    char sheet[KS_PATH_SIZE] = "";
    const char *const inputs[] = {the_case->path, sheet, the_case->design_path, NULL};
    return (drape == NULL || ks_path_join(sheet, drape, KS_RESULT_NAME, error)) &&
           may_replace_case(folder, inputs, error) &&
           ks_may_replace_results(path, &folder->holdings, inputs, error) &&
           (design == NULL || holds_same_design(folder, design) ||
            ks_may_replace(path, design, ks_holds_design_copy(&folder->holdings, design), inputs,
                           error));
}

static bool spares_run(const ks_run_folder *folder, ks_error *error) {
    const ks_run_options *options = folder->options;
    const char *path = options->folder;
    if (!folder->holdings.run || options->overwrite) {
        return true;
    }
    if (ks_folder_holds_results(path) && ks_numbered_before(path, KS_CHECKPOINTS, INT64_MAX) < 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s already holds a run, with its results but no checkpoint to resume from. "
                       "Replace it with --overwrite, or use another folder",
                       path);
    }
    return options->resume ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s already holds a run. Continue it with --resume, replace it with "
                   "--overwrite, or use another folder",
                   path);
}

static bool lock_and_inspect(ks_run_folder *folder, ks_error *error) {
    const ks_run_options *options = folder->options;
    if (options->resume && options->overwrite) {
        return ks_fail(error, KS_BAD_INPUT, "give either --resume or --overwrite, not both");
    }
    if (!ks_folder_lock_take(&folder->lock, options->folder, error)) {
        return false;
    }
    if (!folder->lock.enforced && options->log != NULL) {
        fprintf(options->log,
                "knitsim: warning: the disk of %s has no locks. See that no other run uses it\n",
                options->folder);
    }
    folder->holdings = ks_holdings_of(options->folder);
    return spares_files(folder, error) && spares_run(folder, error);
}

bool ks_run_folder_claim(ks_run_folder *folder, ks_team *team, const ks_case *the_case,
                         const ks_run_options *options, ks_error *error) {
    *folder = (ks_run_folder){
        .team = team, .the_case = the_case, .options = options, .checkpoint.iteration = -1};
    folder->physics = ks_case_physics(the_case, &folder->pool);
    bool ok = (folder->physics != NULL || ks_fail(error, KS_BAD_INPUT, "out of memory")) &&
              (team->rank != 0 || lock_and_inspect(folder, error));
    ks_striping striping; /* so that a bad setting is refused before anything is replaced */
    return ks_team_agree(team, ok, error) &&
           ks_striping_choose(&striping, team, options->folder, error) &&
           (!options->resume ||
            ks_checkpoint_find(&folder->checkpoint, team, options->folder, folder->physics,
                               team->rank == 0 ? options->log : NULL, error));
}

/* The old copy goes first, so that a kill cannot leave it beside the new case. */
static bool save_case(const ks_run_folder *folder, ks_error *error) {
    const ks_holdings *holdings = &folder->holdings;
    const ks_case *the_case = folder->the_case;
    const char *path = folder->options->folder;
    const char *design = ks_design_name(the_case);
    const char *old = holdings->design;
    if (keeps_case(folder)) {
        return design == NULL || ks_case_copy_design(the_case, path, design, error);
    }
    const bool stays = design != NULL && holds_same_design(folder, design);
    if (old != NULL && !holdings->users_design && !(stays && strcmp(old, design) == 0) &&
        !is_given(folder, old, the_case->design_path)) {
        ks_folder_delete(path, old);
    }
    return ks_case_save(the_case, path, stays && !ks_holds_design_copy(holdings, design), error);
}

/* Or a resumed search would take this run for its own, and a schedule would outlive its chart. */
static void delete_search(const ks_run_folder *folder) {
    const char *path = folder->options->folder;
    const char *design = folder->holdings.design;
    if (ks_folder_holds(path, KS_JOURNAL_FILE) && ks_folder_holds(path, KS_SCHEDULE_FILE) &&
        !(design != NULL && ks_design_name(folder->the_case) != NULL &&
          holds_same_design(folder, design))) {
        ks_folder_delete(path, KS_SCHEDULE_FILE);
        if (!is_given(folder, KS_PROGRAM_FILE, folder->the_case->design_path)) {
            ks_folder_delete(path, KS_PROGRAM_FILE);
        }
    }
    ks_folder_delete(path, KS_JOURNAL_FILE);
}

static bool tidy_and_copy_case(const ks_run_folder *folder, ks_error *error) {
    const char *path = folder->options->folder;
    if (folder->checkpoint.iteration < 0) {
        if (folder->holdings.run && folder->lock.held) { /* a search's runs borrow its lock */
            delete_search(folder);
        }
        ks_folder_clear(path);
    } else {
        ks_folder_set_aside(path, folder->checkpoint.iteration);
    }
    ks_folder_sweep(path);
    return save_case(folder, error) && ks_folder_make_subfolder(path, KS_CHECKPOINTS, error);
}

bool ks_run_folder_prepare(ks_run_folder *folder, ks_error *error) {
    ks_slab_close(folder->checkpoint.reader);
    folder->checkpoint.reader = NULL;
    return ks_team_agree(folder->team, folder->team->rank != 0 || tidy_and_copy_case(folder, error),
                         error);
}

void ks_run_folder_release(ks_run_folder *folder) {
    ks_slab_close(folder->checkpoint.reader);
    ks_folder_lock_release(&folder->lock);
    ks_pool_release(&folder->pool);
}
