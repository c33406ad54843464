#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/result.h"

#define DAMAGED_SUFFIX ".damaged"

static const struct {
    const char *name;
    int digits;
} subfolders[] = {[KS_FRAMES] = {"frames", 6},
                  [KS_CHECKPOINTS] = {"checkpoints", 9},
                  [KS_LIGHT_FRAMES] = {"light", 6}};

/* The index goes before the frames that it lists. */
const char *const KS_RUN_OUTPUTS[] = {KS_SUMMARY_FILE,
                                      KS_SERIES_FILE,
                                      KS_LIGHT_SERIES_FILE,
                                      KS_HISTORY_FILE,
                                      KS_MESH_FILE,
                                      KS_LIGHT_MESH_FILE,
                                      KS_RESULT_NAME,
                                      KS_WIDTHS_FILE,
                                      KS_OUTLINE_FILE,
                                      "preview.png",
                                      NULL};

void ks_numbered_name(char name[KS_NUMBERED_NAME_SIZE], ks_numbered kind, int64_t number) {
    snprintf(name, KS_NUMBERED_NAME_SIZE, "%s/%0*" PRId64 ".h5", subfolders[kind].name,
             subfolders[kind].digits, number);
}

bool ks_numbered_path(char path[KS_PATH_SIZE], const char *folder, ks_numbered kind, int64_t number,
                      ks_error *error) {
    char name[KS_NUMBERED_NAME_SIZE];
    ks_numbered_name(name, kind, number);
    return ks_path_join(path, folder, name, error);
}

bool ks_numbered_exists(const char *folder, ks_numbered kind, int64_t number) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    return ks_numbered_path(path, folder, kind, number, &ignored) && access(path, F_OK) == 0;
}

/* Walks the numbered files of one subfolder. */
typedef struct walk {
    DIR *directory;
    ks_numbered kind;
    const char *name;
    int64_t number;
    const char *suffix; /* what follows ".h5" */
} walk;

static walk begin_walk(const char *folder, ks_numbered kind) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    bool named = ks_path_join(path, folder, subfolders[kind].name, &ignored);
    return (walk){.directory = named ? opendir(path) : NULL, .kind = kind};
}

/* Call it until it returns false. */
static bool advance(walk *files) {
    if (files->directory == NULL) {
        return false;
    }
    for (struct dirent *entry; (entry = readdir(files->directory)) != NULL;) {
        char ours[KS_NUMBERED_NAME_SIZE];
        files->name = entry->d_name;
        files->number = strtoll(files->name, NULL, 10);
        ks_numbered_name(ours, files->kind, files->number);
        const char *stem = strchr(ours, '/') + 1;
        if (files->number >= 0 && strncmp(files->name, stem, strlen(stem)) == 0) {
            files->suffix = files->name + strlen(stem);
            return true;
        }
    }
    closedir(files->directory);
    return false;
}

static bool has_suffix(const walk *files, const char *suffix) {
    return strcmp(files->suffix, suffix) == 0;
}

int64_t ks_numbered_before(const char *folder, ks_numbered kind, int64_t bound) {
    int64_t greatest = -1;
    for (walk files = begin_walk(folder, kind); advance(&files);) {
        if (has_suffix(&files, "") && files.number < bound && files.number > greatest) {
            greatest = files.number;
        }
    }
    return greatest;
}

void ks_numbered_keep(const char *folder, ks_numbered kind, int64_t first, int64_t last) {
    for (walk files = begin_walk(folder, kind); advance(&files);) {
        bool wanted = first <= files.number && files.number <= last;
        bool whole = has_suffix(&files, "") || has_suffix(&files, DAMAGED_SUFFIX);
        if (whole && !wanted) {
            (void)unlinkat(dirfd(files.directory), files.name, 0);
        }
    }
}

void ks_numbered_set_aside(const char *folder, ks_numbered kind, int64_t number) {
    char path[KS_PATH_SIZE];
    char aside[KS_PATH_SIZE + sizeof DAMAGED_SUFFIX];
    ks_error ignored;
    if (ks_numbered_path(path, folder, kind, number, &ignored)) {
        (void)snprintf(aside, sizeof aside, "%s" DAMAGED_SUFFIX, path);
        (void)rename(path, aside);
    }
}

void ks_folder_set_aside(const char *folder, int64_t last_good) {
    for (walk files = begin_walk(folder, KS_CHECKPOINTS); advance(&files);) {
        if (has_suffix(&files, "") && files.number > last_good) {
            ks_numbered_set_aside(folder, KS_CHECKPOINTS, files.number);
        }
    }
}

bool ks_folder_holds(const char *folder, const char *name) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    struct stat status;
    return ks_path_join(path, folder, name, &ignored) && lstat(path, &status) == 0;
}

void ks_folder_delete(const char *folder, const char *name) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    if (ks_path_join(path, folder, name, &ignored)) {
        (void)unlink(path);
    }
}

bool ks_folder_holds_results(const char *folder) {
    return ks_folder_holds(folder, KS_SUMMARY_FILE) || ks_folder_holds(folder, KS_RESULT_NAME);
}

/* Release 0.1 wrote through Open MPI, which kept two more files a rank beside an unfinished one. */
static bool marks_unfinished(const char *suffix) {
    return strcmp(suffix, KS_PARTIAL_SUFFIX) == 0 ||
           fnmatch(KS_PARTIAL_SUFFIX ".data.[0-9]*", suffix, 0) == 0 ||
           fnmatch(KS_PARTIAL_SUFFIX ".metadata.[0-9]*", suffix, 0) == 0;
}

static void sweep_output(const char *folder, const char *output) {
    char path[KS_PATH_SIZE];
    char parent[KS_PATH_SIZE];
    ks_error ignored;
    if (!ks_path_join(path, folder, output, &ignored)) {
        return;
    }
    const char *name = ks_path_split(parent, path);
    DIR *directory = opendir(parent);
    for (struct dirent *entry; directory != NULL && (entry = readdir(directory)) != NULL;) {
        if (strncmp(entry->d_name, name, strlen(name)) == 0 &&
            marks_unfinished(entry->d_name + strlen(name))) {
            (void)unlinkat(dirfd(directory), entry->d_name, 0);
        }
    }
    if (directory != NULL) {
        closedir(directory);
    }
}

void ks_folder_sweep(const char *folder) {
    for (const char *const *name = KS_RUN_OUTPUTS; *name != NULL; name++) {
        sweep_output(folder, *name);
    }
    for (ks_numbered kind = KS_FRAMES; kind <= KS_LIGHT_FRAMES; kind++) {
        for (walk files = begin_walk(folder, kind); advance(&files);) {
            if (marks_unfinished(files.suffix)) {
                (void)unlinkat(dirfd(files.directory), files.name, 0);
            }
        }
    }
}

/* In this order, --resume can take up whatever a kill leaves: results without a checkpoint would be
 * refused, and a checkpoint without its frames would be continued. */
void ks_folder_clear(const char *folder) {
    ks_folder_delete(folder, KS_SUMMARY_FILE);
    ks_folder_delete(folder, KS_RESULT_NAME);
    ks_numbered_keep(folder, KS_CHECKPOINTS, 0, -1);
    for (const char *const *name = KS_RUN_OUTPUTS; *name != NULL; name++) {
        ks_folder_delete(folder, *name);
    }
    ks_numbered_keep(folder, KS_FRAMES, 0, -1);
    ks_numbered_keep(folder, KS_LIGHT_FRAMES, 0, -1);
}

bool ks_folder_make_subfolder(const char *folder, ks_numbered kind, ks_error *error) {
    char path[KS_PATH_SIZE];
    /* Better to learn now than at the first checkpoint. */
    return ks_path_join(path, folder, subfolders[kind].name, error) &&
           (((mkdir(path, 0777) == 0 || errno == EEXIST) && access(path, W_OK | X_OK) == 0) ||
            ks_fail_io(error, "write to", path, errno));
}
