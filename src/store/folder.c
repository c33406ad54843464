#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DAMAGED_SUFFIX ".damaged"

static const struct {
    const char *name;
    int digits;
} subfolders[] = {[KS_FRAMES] = {"frames", 6}, [KS_CHECKPOINTS] = {"checkpoints", 9}};

/* The index goes before the frames that it lists. */
static const char *const outputs[] = {KS_SUMMARY_FILE, KS_SERIES_FILE, KS_HISTORY_FILE,
                                      KS_MESH_FILE,    "result.h5",    "widths.csv",
                                      "outline.svg",   "preview.png"};
enum { OUTPUT_COUNT = sizeof outputs / sizeof *outputs };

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
        if (has_suffix(&files, KS_PARTIAL_SUFFIX) || (whole && !wanted)) {
            (void)unlinkat(dirfd(files.directory), files.name, 0);
        }
    }
}

void ks_folder_set_aside(const char *folder, int64_t last_good) {
    for (walk files = begin_walk(folder, KS_CHECKPOINTS); advance(&files);) {
        if (has_suffix(&files, "") && files.number > last_good) {
            char aside[KS_NUMBERED_NAME_SIZE];
            snprintf(aside, sizeof aside, "%.32s" DAMAGED_SUFFIX, files.name);
            (void)renameat(dirfd(files.directory), files.name, dirfd(files.directory), aside);
        }
    }
}

const char *ks_folder_find_output(const char *folder) {
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        char path[KS_PATH_SIZE];
        ks_error ignored;
        if (ks_path_join(path, folder, outputs[i], &ignored) && access(path, F_OK) == 0) {
            return outputs[i];
        }
    }
    return ks_numbered_before(folder, KS_FRAMES, INT64_MAX) >= 0 ? "frames/*.h5" : NULL;
}

void ks_folder_clear(const char *folder) {
    ks_numbered_keep(folder, KS_CHECKPOINTS, 0, -1); /* first, so that nothing resumes the rest */
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        char path[KS_PATH_SIZE];
        char partial[KS_PATH_SIZE];
        ks_error ignored;
        if (ks_path_join(path, folder, outputs[i], &ignored) &&
            ks_path_partial(partial, path, &ignored)) {
            (void)unlink(path);
            (void)unlink(partial);
        }
    }
    ks_numbered_keep(folder, KS_FRAMES, 0, -1);
}

bool ks_folder_make_subfolders(const char *folder, ks_error *error) {
    for (int kind = KS_FRAMES; kind <= KS_CHECKPOINTS; kind++) {
        char path[KS_PATH_SIZE];
        if (!ks_path_join(path, folder, subfolders[kind].name, error)) {
            return false;
        }
        /* Better to learn now than at the first checkpoint. */
        if ((mkdir(path, 0777) != 0 && errno != EEXIST) || access(path, W_OK | X_OK) != 0) {
            return ks_fail_io(error, "write to", path, errno);
        }
    }
    return true;
}
