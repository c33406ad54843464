#include "run/run_folder.h"

#include <string.h>
#include <sys/stat.h>

#include "store/folder.h"
#include "store/striping.h"

static FILE *open_in(const char *folder, const char *name) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    return ks_path_join(path, folder, name, &ignored) ? fopen(path, "rb") : NULL;
}

typedef enum case_file { NO_CASE, A_RUNS_CASE, A_USERS_CASE, THE_INPUT_ITSELF } case_file;

static case_file inspect_case(const char *folder, const char *input) {
    static const char mark[] = "# The case as knitsim";
    FILE *file = open_in(folder, KS_CASE_FILE);
    if (file == NULL) {
        return NO_CASE;
    }
    char start[sizeof mark];
    struct stat here;
    struct stat given;
    bool marked = fgets(start, sizeof start, file) != NULL && strcmp(start, mark) == 0;
    bool is_input = fstat(fileno(file), &here) == 0 && stat(input, &given) == 0 &&
                    here.st_dev == given.st_dev && here.st_ino == given.st_ino;
    fclose(file);
    if (marked) {
        return A_RUNS_CASE;
    }
    return is_input ? THE_INPUT_ITSELF : A_USERS_CASE;
}

/* The name that the design's copy will have, if another file has it now; or NULL. */
static const char *find_other_design(const char *folder, const ks_case *the_case) {
    FILE *design = the_case->design_path != NULL ? fopen(the_case->design_path, "rb") : NULL;
    if (design == NULL) {
        return NULL;
    }
    int byte = getc(design);
    const char *name = ks_design_name(the_case, byte);
    FILE *copy = open_in(folder, name);
    bool same = true;
    while (copy != NULL && (same = byte == getc(copy)) && byte != EOF) {
        byte = getc(design);
    }
    fclose(design);
    if (copy != NULL) {
        fclose(copy);
    }
    return same ? NULL : name;
}

static bool may_write(const ks_case *the_case, const ks_run_options *options, ks_error *error) {
    const char *path = options->folder;
    case_file found = inspect_case(path, the_case->path);
    if (found == A_RUNS_CASE || ks_numbered_before(path, KS_CHECKPOINTS, INT64_MAX) >= 0) {
        return options->resume || options->overwrite ||
               ks_fail(error, KS_BAD_INPUT,
                       "%s already holds a run. Continue it with --resume, replace it with "
                       "--overwrite, or use another folder",
                       path);
    }
    if (found == THE_INPUT_ITSELF) {
        return ks_fail(error, KS_BAD_INPUT,
                       "a run in %s would replace your case file, %s. Use another folder", path,
                       the_case->path);
    }
    const char *name = found == A_USERS_CASE ? KS_CASE_FILE : ks_folder_find_output(path);
    name = name != NULL ? name : find_other_design(path, the_case);
    return name == NULL || options->overwrite ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s holds %s, which a run would replace. Allow that with --overwrite, or use "
                   "another folder",
                   path, name);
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
    return may_write(folder->the_case, options, error);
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

static bool tidy_and_copy_case(const ks_run_folder *folder, ks_error *error) {
    const char *path = folder->options->folder;
    if (folder->checkpoint.iteration < 0) {
        ks_folder_clear(path);
    } else {
        ks_folder_set_aside(path, folder->checkpoint.iteration);
    }
    ks_folder_sweep(path);
    return ks_case_save(folder->the_case, path, error) &&
           ks_folder_make_subfolder(path, KS_CHECKPOINTS, error);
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
