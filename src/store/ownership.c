#include "store/ownership.h"

#include <string.h>

#include "case/case.h"
#include "input/case/document.h"
#include "store/folder.h"

static const char *const DESIGNS[] = {"chart.png", "chart.bmp", "program.k"};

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

static const char *design_named_in(const char *text, size_t size, ks_pool *pool) {
    ks_node *root = NULL;
    ks_error ignored;
    if (!ks_document_parse(pool, text, size, KS_CASE_FILE, &root, &ignored)) {
        return NULL;
    }
    const ks_node *named = ks_node_member(ks_node_member(root, "chart"), "image");
    named = named != NULL ? named : ks_node_member(ks_node_member(root, "program"), "file");
    for (size_t i = 0; named != NULL && i < sizeof DESIGNS / sizeof *DESIGNS; i++) {
        if (named->kind == KS_SCALAR && strcmp(named->text, DESIGNS[i]) == 0) {
            return DESIGNS[i];
        }
    }
    return NULL;
}

ks_holdings ks_holdings_of(const char *folder) {
    ks_holdings found = {.run = ks_numbered_before(folder, KS_CHECKPOINTS, INT64_MAX) >= 0};
    ks_pool pool = {0};
    char *text = KS_NEW(&pool, char, KS_MAX_DOCUMENT_BYTES);
    if (text != NULL) {
        const size_t size = read_start(folder, KS_CASE_FILE, text, KS_MAX_DOCUMENT_BYTES);
        found.own_case = strstr(text, KS_CASE_HEADING) != NULL;
        found.run = found.run || found.own_case;
        found.users_design = strstr(text, KS_USERS_DESIGN_NOTE) != NULL;
        found.edited_case = !found.own_case || count_comments(text) > 1 + found.users_design;
        found.design = found.run ? design_named_in(text, size, &pool) : NULL;
    }
    ks_pool_release(&pool);
    return found;
}

/* A case.yaml that is gone, or now names a design elsewhere, no longer tells which copy it had. */
bool ks_holds_design_copy(const ks_holdings *holdings, const char *name) {
    return holdings->run && !holdings->users_design &&
           (holdings->design == NULL || strcmp(holdings->design, name) == 0);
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
                   "%s would be replaced, but it is not the output of an earlier job there. Move "
                   "it, or use another folder",
                   path);
}

/* A crash may leave a file empty, and then there is nothing to lose. */
static bool bears_mark(const char *folder, const char *name) {
    for (size_t i = 0; i < sizeof MARKED / sizeof *MARKED; i++) {
        char start[MARK_REACH];
        if (strcmp(name, MARKED[i].name) == 0) {
            return read_start(folder, name, start, sizeof start) == 0 ||
                   strstr(start, MARKED[i].mark) != NULL;
        }
    }
    return true;
}

bool ks_may_replace_results(const char *folder, const ks_holdings *holdings,
                            const char *const *inputs, ks_error *error) {
    for (const char *const *name = KS_RUN_OUTPUTS; *name != NULL; name++) {
        if (!ks_may_replace(folder, *name, holdings->run && bears_mark(folder, *name), inputs,
                            error)) {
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

/* A name counts even before the run has written it. */
static bool is_file(const char *path, const char *folder, const char *name) {
    char parent[KS_PATH_SIZE];
    return (strcmp(ks_path_split(parent, path), name) == 0 && ks_is_same_file(parent, folder)) ||
           ks_is_input(folder, name, (const char *[]){path, NULL});
}

static bool spares_run(const char *path, const char *folder, ks_error *error) {
    const ks_holdings holdings = ks_holdings_of(folder);
    const char *hit = is_file(path, folder, KS_CASE_FILE) ? KS_CASE_FILE : NULL;
    for (const char *const *name = KS_RUN_OUTPUTS; *name != NULL; name++) {
        hit = is_file(path, folder, *name) ? *name : hit;
    }
    hit = holdings.design != NULL && is_file(path, folder, holdings.design) ? holdings.design : hit;
    return !holdings.run || hit == NULL ||
           ks_fail(error, KS_BAD_INPUT,
                   "writing %s would replace %s of the run in %s. Give another name", path, hit,
                   folder);
}

bool ks_may_write_file(const char *path, const char *source, const char *const *inputs,
                       ks_error *error) {
    char parent[KS_PATH_SIZE];
    (void)ks_path_split(parent, path);
    const char *input = find_input(path, inputs);
    if (input != NULL) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is an input, and the output %s would replace it. Give another name",
                       input, path);
    }
    return (source == NULL || spares_run(path, source, error)) && spares_run(path, parent, error);
}
