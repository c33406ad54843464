#include "store/ownership.h"

#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "input/case/document.h"
#include "store/folder.h"

static const char *const DESIGNS[] = {"chart.png", "chart.bmp", KS_PROGRAM_FILE};

/* A run need not have written these, and users have files of the same names. */
static const struct {
    const char *name, *mark;
} MARKED[] = {{KS_WIDTHS_FILE, "course,height_mm,width_mm,projected_width_mm\n"},
              {KS_OUTLINE_FILE, "<title>Outline of the fabric"}};

enum { MARK_REACH = 512 };

/* Empty if it cannot be read. */
static size_t read_start(const char *folder, const char *name, char *text, size_t size) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    FILE *file = ks_path_join(path, folder, name, &ignored) ? fopen(path, "rb") : NULL;
    const size_t length = file != NULL ? fread(text, 1, size - 1, file) : 0;
    if (file != NULL) {
        (void)fclose(file);
    }
    text[length] = '\0';
    return length;
}

static int count_comments(const char *text) {
    int count = 0;
    bool quoted = false;
    for (; *text != '\0'; text++) {
        if (quoted && *text == '\\' && text[1] != '\0') {
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (*text == '#' && !quoted) {
            count++;
            text += strcspn(text, "\n") - 1;
        }
    }
    return count;
}

static void find_design(ks_holdings *found, const char *text, size_t size, ks_pool *pool) {
    ks_node *root = NULL;
    ks_error ignored;
    if (size == 0 || !ks_document_parse(pool, text, size, KS_CASE_FILE, &root, &ignored)) {
        found->design_unknown = true;
        return;
    }
    const ks_node *named = ks_node_member(ks_node_member(root, "chart"), "image");
    named = named != NULL ? named : ks_node_member(ks_node_member(root, "program"), "file");
    for (size_t i = 0; named != NULL && i < sizeof DESIGNS / sizeof *DESIGNS; i++) {
        if (named->kind == KS_SCALAR && strcmp(named->text, DESIGNS[i]) == 0) {
            found->design = DESIGNS[i];
        }
    }
    found->design_unknown = named != NULL && found->design == NULL;
}

ks_holdings ks_holdings_of(const char *folder) {
    ks_holdings found = {.run = ks_numbered_before(folder, KS_CHECKPOINTS, INT64_MAX) >= 0};
    ks_pool pool = {0};
    char *text = KS_NEW(&pool, char, KS_MAX_DOCUMENT_BYTES);
    if (text != NULL) {
        const size_t size = read_start(folder, KS_CASE_FILE, text, KS_MAX_DOCUMENT_BYTES);
        const bool headed = strstr(text, KS_CASE_HEADING) != NULL;
        found.users_design = strstr(text, KS_USERS_DESIGN_NOTE) != NULL;
        found.edited_case = !headed || count_comments(text) > 1 + found.users_design;
        /* People copy a run's case to start one of their own. */
        found.own_case =
            headed && (!found.edited_case || found.run || ks_folder_holds(folder, KS_HISTORY_FILE));
        found.run = found.run || found.own_case;
        if (found.run) {
            find_design(&found, text, size, &pool);
        }
    }
    ks_pool_release(&pool);
    return found;
}

bool ks_holds_design_copy(const ks_holdings *holdings, const char *name) {
    return !holdings->users_design &&
           (holdings->design != NULL ? strcmp(holdings->design, name) == 0
                                     : holdings->design_unknown);
}

/* Writing a file also replaces its temporary twin. */
static const char *find_input(const char *path, const char *const *inputs) {
    char partial[KS_PATH_SIZE] = "";
    ks_error ignored;
    (void)ks_path_partial(partial, path, &ignored);
    while (*inputs != NULL && !ks_is_same_file(path, *inputs) &&
           !ks_is_same_file(partial, *inputs)) {
        inputs++;
    }
    return *inputs;
}

bool ks_is_input(const char *folder, const char *name, const char *const *inputs) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    return ks_path_join(path, folder, name, &ignored) && find_input(path, inputs) != NULL;
}

bool ks_may_replace(const char *folder, const char *name, bool ours, const char *const *inputs,
                    ks_error *error) {
    char path[KS_PATH_SIZE];
    if (!ks_path_join(path, folder, name, error)) {
        return false;
    }
    const char *input = find_input(path, inputs);
    if (input != NULL) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is an input, and the output %s would replace it. Use another folder",
                       input, path);
    }
    return ours || !ks_folder_holds(folder, name) ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s holds %s, which no earlier job there wrote. Move %s, or use another folder",
                   folder, name, path);
}

bool ks_bears_mark(const char *folder, const char *name, const char *mark) {
    char start[MARK_REACH];
    return read_start(folder, name, start, sizeof start) == 0 || strstr(start, mark) != NULL;
}

static const char *mark_of(const char *name) {
    for (size_t i = 0; i < sizeof MARKED / sizeof *MARKED; i++) {
        if (strcmp(name, MARKED[i].name) == 0) {
            return MARKED[i].mark;
        }
    }
    return NULL;
}

bool ks_may_replace_results(const char *folder, const ks_holdings *holdings,
                            const char *const *inputs, ks_error *error) {
    for (const char *const *name = KS_RUN_OUTPUTS; *name != NULL; name++) {
        const char *mark = mark_of(*name);
        const bool ours = holdings->run && (mark == NULL || ks_bears_mark(folder, *name, mark));
        if (!ks_may_replace(folder, *name, ours, inputs, error)) {
            return false;
        }
    }
    const ks_numbered kinds[] = {KS_FRAMES, KS_LIGHT_FRAMES};
    for (int i = 0; i < 2; i++) {
        const int64_t last = ks_numbered_before(folder, kinds[i], INT64_MAX);
        char name[KS_NUMBERED_NAME_SIZE];
        ks_numbered_name(name, kinds[i], last);
        if (last >= 0 && !ks_may_replace(folder, name, holdings->run, inputs, error)) {
            return false;
        }
    }
    return true;
}

/* The one of `names` in a folder that `path` is, even if it has not been written yet; or NULL. */
static const char *find_name(const char *path, const char *folder, const char *const *names) {
    char parent[KS_PATH_SIZE];
    const char *own_name = ks_path_split(parent, path);
    const bool beside = ks_is_same_file(parent, folder);
    while (*names != NULL && !(beside && strcmp(own_name, *names) == 0) &&
           !ks_is_input(folder, *names, (const char *[]){path, NULL})) {
        names++;
    }
    return *names;
}

static bool spares_run(const char *path, const char *folder, ks_error *error) {
    const ks_holdings holdings = ks_holdings_of(folder);
    char parent[KS_PATH_SIZE];
    char numbered[KS_LIGHT_FRAMES + 1][KS_NUMBERED_NAME_SIZE];
    const int64_t number = strtoll(ks_path_split(parent, path), NULL, 10);
    for (ks_numbered kind = KS_FRAMES; kind <= KS_LIGHT_FRAMES; kind++) {
        ks_numbered_name(numbered[kind], kind, number);
    }
    const char *const others[] = {KS_CASE_FILE, KS_JOURNAL_FILE, numbered[0], numbered[1],
                                  numbered[2],  holdings.design, NULL};
    const char *hit = find_name(path, folder, KS_RUN_OUTPUTS);
    hit = hit != NULL ? hit : find_name(path, folder, others);
    return !holdings.run || hit == NULL ||
           ks_fail(error, KS_BAD_INPUT,
                   "writing %s would replace %s of the run in %s. Give another name", path, hit,
                   folder);
}

/* A run knows its chart's original only by its bytes. A program is exported as it came. */
static bool spares_chart(const char *path, const char *folder, ks_error *error) {
    char copy[KS_PATH_SIZE];
    return ks_path_join(copy, folder, "chart.png", error) &&
           (!ks_have_same_bytes(copy, path) ||
            ks_fail(error, KS_BAD_INPUT,
                    "%s is the chart of the run in %s, and would be replaced. Give another name",
                    path, folder));
}

bool ks_may_write_file(const char *path, const char *source, const char *const *inputs,
                       ks_error *error) {
    const char *input = find_input(path, inputs);
    if (input != NULL) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is an input, and the output %s would replace it. Give another name",
                       input, path);
    }
    char parent[KS_PATH_SIZE];
    char above[KS_PATH_SIZE];
    (void)ks_path_split(parent, path);
    return (source == NULL ||
            (spares_run(path, source, error) && spares_chart(path, source, error))) &&
           spares_run(path, parent, error) && ks_path_join(above, parent, "..", error) &&
           spares_run(path, above, error);
}
