/* A case as text again: whole for a run's folder, and its physics alone for a checkpoint. */
#include "case/case.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/atomic_file.h"
#include "base/hash.h"
#include "base/text.h"
#include "case/chart_load.h"
#include "input/case/case_keys.h"
#include "input/case/zones.h"
#include "machine/loop_table.h"

void ks_case_write(FILE *stream, const ks_case *loaded, const char *image) {
    ks_settings settings = loaded->settings;
    (void)snprintf(settings.chart.image, sizeof settings.chart.image, "%s", image);
    (void)snprintf(settings.program.file, sizeof settings.program.file, "%s", image);
    for (const ks_key *key = ks_case_key.members; key->name != NULL; key++) {
        if (strcmp(key->name, "stitches") == 0 && !settings.has_program) {
            ks_zones_write(stream, &loaded->chart);
        }
        ks_key_write(stream, key, &settings, 0);
    }
}

const char *ks_design_name(const ks_case *loaded) {
    if (loaded->design_path == NULL || loaded->settings.has_program) {
        return loaded->design_path != NULL ? "program.k" : NULL;
    }
    FILE *image = fopen(loaded->design_path, "rb");
    const bool bitmap = image != NULL && getc(image) == 'B';
    if (image != NULL) {
        (void)fclose(image);
    }
    return bitmap ? "chart.bmp" : "chart.png";
}

bool ks_case_copy_design(const ks_case *loaded, const char *folder, const char *name,
                         ks_error *error) {
    const char *path = loaded->design_path;
    char target[KS_PATH_SIZE];
    if (!ks_path_join(target, folder, name, error)) {
        return false;
    }
    if (ks_have_same_bytes(path, target)) {
        return true;
    }
    FILE *source = fopen(path, "rb");
    if (source == NULL) {
        return ks_fail_io(error, "read", path, errno);
    }
    char bytes[1 << 14];
    size_t size = fread(bytes, 1, sizeof bytes, source);
    ks_atomic_file copy;
    bool ok = ks_atomic_open(&copy, target, error);
    while (ok && fwrite(bytes, 1, size, copy.stream) == sizeof bytes) {
        size = fread(bytes, 1, sizeof bytes, source);
    }
    if (ok && ferror(source)) {
        ok = ks_fail_io(error, "read", path, errno);
        ks_atomic_discard(&copy);
    }
    (void)fclose(source);
    return ok && ks_atomic_commit(&copy, error);
}

/* The case goes first, since a design without it would pass for the user's. */
bool ks_case_save(const ks_case *loaded, const char *folder, bool users_design, ks_error *error) {
    const char *design = ks_design_name(loaded);
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, folder, "case.yaml", error)) {
        return false;
    }
    (void)fprintf(file.stream, KS_CASE_HEADING "%s ran it, with every default filled in.\n%s",
                  KNITSIM_VERSION, users_design ? KS_USERS_DESIGN_NOTE "\n" : "");
    ks_case_write(file.stream, loaded, design != NULL ? design : "");
    return ks_atomic_commit(&file, error) &&
           (design == NULL || ks_case_copy_design(loaded, folder, design, error));
}

/* Its loops name their zones, which name the yarns. */
static uint64_t hash_program(const ks_chart *chart) {
    uint64_t hash = chart->loops->hash;
    for (int zone = 0; zone < chart->zone_count; zone++) {
        const int32_t yarn = chart->zones[zone].yarn;
        hash += ks_hash_piece((uint64_t)zone * sizeof yarn, &yarn, sizeof yarn);
    }
    return hash;
}

char *ks_case_physics(const ks_case *loaded, ks_pool *pool) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream == NULL) {
        return NULL;
    }
    const ks_chart *chart = &loaded->chart;
    if (loaded->settings.has_program) {
        (void)fprintf(stream, "program.file: loops %016" PRIx64 "\n", hash_program(chart));
    } else if (chart->wales > 0) {
        (void)fprintf(stream, "chart.size: [%d, %d]\nchart.image: picture %016" PRIx64 "\n",
                      chart->wales, chart->courses, ks_chart_hash(chart));
    }
    if (loaded->drape_hash != 0) {
        (void)fprintf(stream, "--start-from: drape %016" PRIx64 "\n", loaded->drape_hash);
    }
    if (!loaded->settings.has_program) {
        ks_zones_list_physics(stream, chart);
    }
    for (const ks_key *key = ks_case_key.members; key->name != NULL; key++) {
        ks_key_list_physics(stream, key, &loaded->settings, "");
    }
    char *kept = fclose(stream) == 0 ? ks_copy_text(pool, text, size) : NULL;
    free(text);
    return kept;
}

/* The physics keys that are newer than release 0.1, as ks_case_physics would list them for a run
 * that was started without them. */
static const char LATER_KEYS[] = "relaxation: wet\n"
                                 "machine.bind_off: chain\n"
                                 "machine.transfer_stretch: 0\n"
                                 "yarn.fill: 0\n"
                                 "yarn.nesting: 0\n";

enum { CHANGES_SIZE = KS_MESSAGE_SIZE / 2 };

typedef struct entry {
    const char *name, *value;
    int name_length, value_length;
} entry;

static bool next_entry(const char **cursor, entry *found) {
    const char *line = *cursor;
    size_t length = strcspn(line, "\n");
    size_t name_length = strcspn(line, ":\n");
    size_t value_start = name_length + strspn(line + name_length, ": ");
    *found = (entry){line, line + value_start, (int)name_length, (int)(length - value_start)};
    *cursor = line + length + (line[length] == '\n');
    return *line != '\0';
}

static bool find_entry(const char *text, const entry *like, entry *found) {
    while (next_entry(&text, found)) {
        if (found->name_length == like->name_length &&
            memcmp(found->name, like->name, (size_t)like->name_length) == 0) {
            return true;
        }
    }
    return false;
}

static void note_change(char changes[CHANGES_SIZE], const entry *key, const entry *was,
                        const entry *is) {
    if (is->value_length != was->value_length ||
        memcmp(is->value, was->value, (size_t)is->value_length) != 0) {
        ks_append(changes, CHANGES_SIZE, "; %.*s was %.*s and is now %.*s", key->name_length,
                  key->name, was->value_length, was->value, is->value_length, is->value);
    }
}

bool ks_case_same_physics(const char *before, const char *now, ks_error *error) {
    static const entry unset = {.value = "not set", .value_length = sizeof "not set" - 1};
    char changes[CHANGES_SIZE] = "";
    entry was, is;
    for (const char *cursor = before; next_entry(&cursor, &was);) {
        note_change(changes, &was, &was, find_entry(now, &was, &is) ? &is : &unset);
    }
    for (const char *cursor = now; next_entry(&cursor, &is);) {
        if (!find_entry(before, &is, &was)) {
            note_change(changes, &is, find_entry(LATER_KEYS, &is, &was) ? &was : &unset, &is);
        }
    }
    return changes[0] == '\0' || ks_fail(error, KS_BAD_INPUT, "%s", changes + 2);
}
