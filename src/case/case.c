#include "case/case.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "case/chart_load.h"
#include "case/program_load.h"
#include "input/case/case_keys.h"
#include "input/case/yaml_hints.h"
#include "input/case/zones.h"

static char *join(ks_pool *pool, const char *head, size_t head_length, const char *tail) {
    char *text = KS_NEW(pool, char, head_length + strlen(tail) + 1);
    if (text != NULL) {
        memcpy(text, head, head_length);
        memcpy(text + head_length, tail, strlen(tail) + 1);
    }
    return text;
}

/* Lets `stitches.rib.length` find a zone by its name, or by its colour however that is spelt. */
static void resolve_zone(const ks_node *root, char *path, size_t size) {
    static const char prefix[] = "stitches.";
    if (strncmp(path, prefix, strlen(prefix)) != 0) {
        return;
    }
    char *zone = path + strlen(prefix);
    char *dot = strrchr(zone, '.');
    char member[KS_MAX_KEY_BYTES] = "";
    if (dot != NULL) {
        ks_append(member, sizeof member, "%s", dot);
        *dot = '\0';
    }
    size_t length = strlen(zone);
    if (length > 2 && zone[0] == '"' && zone[length - 1] == '"') { /* as the file has it */
        memmove(zone, zone + 1, length - 2);
        zone[length - 2] = '\0';
    }
    const char *key = ks_zones_find_key(ks_node_member(root, "stitches"), zone);
    if (key != NULL) {
        *zone = '\0';
    }
    ks_append(path, size, "%s%s", key != NULL ? key : "", member);
}

static bool apply_override(ks_pool *pool, ks_node *root, const char *override, ks_error *error) {
    const char *equals = strchr(override, '=');
    if (equals == NULL || equals == override || equals[1] == '\0') {
        return ks_fail(error, KS_BAD_INPUT,
                       "--set %.200s: write KEY=VALUE, as in solver.method=dynamic", override);
    }
    char path[2 * KS_MAX_KEY_BYTES] = "";
    ks_append(path, sizeof path, "%.*s", (int)(equals - override), override);
    resolve_zone(root, path, sizeof path);
    const char *source = join(pool, "--set ", strlen("--set "), override);
    ks_node *value = NULL;
    return ks_pool_check(pool, error) &&
           ks_document_parse_value(pool, equals + 1, source, &value, error) &&
           ks_document_set(pool, root, path, value, error);
}

static bool check_program_sections(const ks_node *root, ks_error *error) {
    const ks_node *chart = ks_node_member(root, "chart");
    const ks_node *spare = chart != NULL ? chart : ks_node_member(root, "stitches");
    if (spare != NULL) {
        return ks_node_fail(spare, error,
                            "`program` takes the place of `chart` and `stitches`. Remove those, "
                            "and give the stitch length as program.length");
    }
    return ks_node_member(root, "yarn") != NULL ||
           ks_fail(error, KS_BAD_INPUT, "%s: `yarn` is missing. Add yarn: {count: Nm 2/30}",
                   root->source);
}

static bool assume_program_length(ks_case *loaded, ks_error *error) {
    ks_program_settings *program = &loaded->settings.program;
    if (program->length > 0 || program->length_count > 0) {
        loaded->assumed_length = NULL;
    }
    return loaded->assumed_length == NULL ||
           ks_quantity_parse(loaded->assumed_length, KS_LENGTH, &program->length, error);
}

static bool check_sections(const ks_node *root, ks_error *error) {
    static const char *const needed[][2] = {
        {"chart", "chart: {image: FILE}, or give --set chart.image=FILE"},
        {"yarn", "yarn: {diameter: 1.2 mm}"},
        {"stitches", "an entry for each colour; `knitsim init IMAGE` writes them"}};
    for (int i = 0; i < 3; i++) {
        if (ks_node_member(root, needed[i][0]) == NULL) {
            return ks_fail(error, KS_BAD_INPUT, "%s: `%s` is missing. Add %s", root->source,
                           needed[i][0], needed[i][1]);
        }
    }
    return true;
}

/* A path in the file starts from the file; one in an override, from the working directory. */
static bool locate_design(ks_case *loaded, const ks_node *design, ks_error *error) {
    const char *slash = strrchr(loaded->path, '/');
    bool beside_case = design->line > 0 && design->text[0] != '/' && slash != NULL;
    loaded->design_path = join(&loaded->pool, loaded->path,
                               beside_case ? (size_t)(slash + 1 - loaded->path) : 0, design->text);
    return ks_pool_check(&loaded->pool, error);
}

/* Sets `design` to the node of chart.image or program.file, if the case has a fabric. */
static bool read_document(ks_case *loaded, ks_node *root, const char *const *overrides,
                          const ks_node **design, ks_error *error) {
    if (root->kind == KS_SCALAR || root->kind == KS_LIST) {
        return ks_node_fail(root, error,
                            "this is not a case, which holds keys such as `chart:` and `yarn:`. "
                            "`knitsim init IMAGE` writes one");
    }
    for (; overrides != NULL && *overrides != NULL; overrides++) {
        loaded->overridden = true;
        if (!apply_override(&loaded->pool, root, *overrides, error)) {
            return false;
        }
    }
    loaded->document = root;
    if (!ks_keys_read(&ks_case_key, root, "", &loaded->settings, error)) {
        return false;
    }
    if (loaded->settings.has_program) {
        *design = ks_node_member(ks_node_member(root, "program"), "file");
        return check_program_sections(root, error) && assume_program_length(loaded, error) &&
               locate_design(loaded, *design, error);
    }
    ks_node *stitches = ks_node_member(root, "stitches");
    if (loaded->assumed_length != NULL &&
        !ks_zones_assume_length(stitches, loaded->assumed_length, &loaded->pool)) {
        loaded->assumed_length = NULL;
    }
    if (!loaded->settings.has_chart && !loaded->settings.has_yarn && stitches == NULL) {
        return true;
    }
    *design = ks_node_member(ks_node_member(root, "chart"), "image");
    return check_sections(root, error) &&
           ks_zones_read(stitches, &loaded->pool, &loaded->chart, error) &&
           ks_zones_find_yarns(stitches, &loaded->settings, &loaded->chart, error) &&
           locate_design(loaded, *design, error);
}

static bool share_chart(ks_team *team, ks_case *loaded, ks_error *error) {
    ks_chart *chart = &loaded->chart;
    ks_chart shared = *chart;
    ks_team_broadcast(team, &shared, sizeof shared);
    const size_t tile_size = (size_t)shared.tile_wales * (size_t)shared.tile_courses;
    if (team->rank != 0) {
        shared.zones = KS_NEW(&loaded->pool, ks_zone, shared.zone_count);
        shared.tile = tile_size > 0 ? KS_NEW(&loaded->pool, uint8_t, tile_size) : NULL;
        *chart = shared;
    }
    if (!ks_team_agree(team, ks_pool_check(&loaded->pool, error), error)) {
        return false;
    }
    ks_team_broadcast(team, chart->tile, tile_size);
    ks_team_broadcast(team, chart->zones, (size_t)chart->zone_count * sizeof(ks_zone));
    ks_team_broadcast(team, &loaded->settings.chart, sizeof loaded->settings.chart);
    return chart->loops == NULL || ks_share_loops(team, loaded, error);
}

static void scale_stitches(ks_case *loaded, double from, double to) {
    ks_program_settings *program = &loaded->settings.program;
    program->length = to * (program->length / from);
    for (int i = 0; i < program->length_count; i++) {
        program->lengths[i].length = to * (program->lengths[i].length / from);
    }
    for (int zone = 0; zone < loaded->chart.zone_count; zone++) {
        loaded->chart.zones[zone].length = to * (loaded->chart.zones[zone].length / from);
    }
}

static bool load_design(ks_case *loaded, ks_error *error) {
    if (loaded->settings.has_program) {
        return loaded->unknitted || ks_program_load(loaded, error);
    }
    return ks_chart_load(loaded, error);
}

/* `loaded` is zeroed, but for what says how to load it. */
static bool parse(ks_team *team, const char *text, size_t size, const char *path,
                  const char *const *overrides, ks_case *loaded, ks_error *error) {
    loaded->path = ks_copy_text(&loaded->pool, path, strlen(path));
    ks_node *root = NULL;
    const ks_node *design = NULL;
    bool ok = ks_pool_check(&loaded->pool, error) && ks_check_yaml_hints(text, size, path, error) &&
              ks_document_parse(&loaded->pool, text, size, path, &root, error) &&
              read_document(loaded, root, overrides, &design, error);
    if (ok && loaded->scaled_from > 0) {
        scale_stitches(loaded, loaded->scaled_from, loaded->scaled_to);
    }
    if (ok && design != NULL && team->rank == 0 && !load_design(loaded, error)) {
        ks_status status = error->status;
        ok = ks_node_fail(design, error, "%s", error->message);
        error->status = status;
    }
    ok = ks_team_agree(team, ok, error) && (design == NULL || share_chart(team, loaded, error));
    if (!ok) {
        ks_case_release(loaded);
    }
    return ok;
}

bool ks_case_parse(ks_team *team, const char *text, size_t size, const char *path,
                   const char *const *overrides, ks_case *loaded, ks_error *error) {
    memset(loaded, 0, sizeof *loaded);
    return parse(team, text, size, path, overrides, loaded, error);
}

/* Reads one byte past the limit, for the parser to refuse. */
static bool read_file(const char *path, char *text, size_t *size, ks_error *error) {
    FILE *stream = fopen(path, "rb");
    *size = stream != NULL ? fread(text, 1, KS_MAX_DOCUMENT_BYTES + 1, stream) : 0;
    bool ok = (stream != NULL && !ferror(stream)) ||
              ks_fail(error, errno == EIO ? KS_IO_FAILURE : KS_BAD_INPUT,
                      "%s: cannot read the case: %s. Name a YAML case file", path, strerror(errno));
    if (stream != NULL) {
        (void)fclose(stream);
    }
    bool is_image =
        strncmp(text, "\x89PNG", 4) == 0 || (strncmp(text, "BM", 2) == 0 && strlen(text) < *size);
    return ok && ((!is_image && !ks_is_knitout(path, text)) ||
                  ks_fail(error, KS_BAD_INPUT,
                          "%s is %s, not a case. `knitsim init %s` writes a case for it", path,
                          is_image ? "an image" : "a knitout program", path));
}

bool ks_case_load(ks_team *team, const char *path, const char *const *overrides, ks_case *loaded,
                  ks_error *error) {
    return ks_case_load_as(team, path, overrides, (ks_case_manner){0}, loaded, error);
}

static bool load(ks_team *team, const char *path, const char *const *overrides, ks_case *loaded,
                 ks_error *error) {
    ks_pool scratch = {0};
    char *text = KS_NEW(&scratch, char, KS_MAX_DOCUMENT_BYTES + 2);
    size_t size = 0;
    bool ok =
        ks_pool_check(&scratch, error) && (team->rank != 0 || read_file(path, text, &size, error));
    ok = ks_team_agree(team, ok, error);
    if (ok) {
        ks_team_broadcast(team, &size, sizeof size);
        ks_team_broadcast(team, text, size);
        ok = parse(team, text, size, path, overrides, loaded, error);
    }
    ks_pool_release(&scratch);
    return ok;
}

bool ks_case_load_as(ks_team *team, const char *path, const char *const *overrides,
                     ks_case_manner manner, ks_case *loaded, ks_error *error) {
    *loaded = (ks_case){.assumed_length = manner.assumed_length,
                        .scaled_from = manner.from,
                        .scaled_to = manner.to,
                        .unknitted = manner.unknitted};
    return load(team, path, overrides, loaded, error);
}

bool ks_case_load_unknitted(ks_team *team, const char *path, const char *const *overrides,
                            ks_case *loaded, ks_error *error) {
    return ks_case_load_as(team, path, overrides, (ks_case_manner){.unknitted = true}, loaded,
                           error);
}

bool ks_case_read_as_first_release(ks_case *loaded, ks_error *error) {
    ks_settings settings = {.yarn.first_release = true};
    if (!ks_keys_read(&ks_case_key, loaded->document, "", &settings, error)) {
        return false;
    }
    settings.chart = loaded->settings.chart; /* which the image has filled in */
    settings.program = loaded->settings.program;
    loaded->settings = settings;
    return true;
}

void ks_case_release(ks_case *loaded) {
    ks_node_copy_release(&loaded->shared_loops);
    ks_pool_release(&loaded->loop_pool);
    ks_pool_release(&loaded->pool);
    memset(loaded, 0, sizeof *loaded);
}
