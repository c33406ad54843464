/* The user's case as each swatch was knitted: with its chart, its count and its stitch length. */
#include <math.h>
#include <string.h>

#include "base/atomic_file.h"
#include "base/hash.h"
#include "base/text.h"
#include "input/case/zones.h"
#include "study/calibration.h"
#include "study/check.h"
#include "yarn/material.h"

/* For a case that gives none. It is always scaled, to a row's own length or to the fitted one. */
static const char UNIT_LENGTH[] = "1 mm";

/* Keeps a stitch length that is rounded within what the yarn can take. */
static const double ROOM = 1.002;

static const char *override_of(const char *section, const char *name, const char *value,
                               ks_pool *pool) {
    size_t size = strlen(section) + strlen(name) + strlen(value) + sizeof ".=";
    char *text = KS_NEW(pool, char, size);
    if (text != NULL) {
        ks_append(text, size, "%s.%s=%s", section, name, value);
    }
    return text;
}

static const char *override_with(const char *section, const char *name, double value,
                                 ks_dimension dimension, ks_pool *pool) {
    char text[KS_QUANTITY_SIZE];
    ks_quantity_format(text, value, dimension);
    return override_of(section, name, text, pool);
}

/* As overrides, the values also move whatever the case derives from them. */
static const char **list_overrides(const ks_calibration *c, const ks_swatch *swatch,
                                   const double *values, ks_pool *pool) {
    const char *const *given = c->options->overrides;
    int count = 0;
    while (given != NULL && given[count] != NULL) {
        count++;
    }
    const char **list = KS_NEW(pool, const char *, count + c->held_count + c->parameter_count + 4);
    if (list == NULL) {
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        list[i] = given[i];
    }
    for (int i = 0; i < c->held_count; i++) {
        list[count++] = c->held[i];
    }
    if (swatch->chart != NULL) {
        /* A value that starts with a bracket or a quote would be read as YAML. */
        const char *lead = strchr("[{\"'", swatch->chart[0]) != NULL ? "./" : "";
        char path[KS_PATH_SIZE] = "";
        ks_append(path, sizeof path, "%s%s", lead, swatch->chart);
        list[count++] = swatch->is_program ? override_of("program", "file", path, pool)
                                           : override_of("chart", "image", path, pool);
        if (!swatch->is_program) {
            list[count++] = "chart.crop=null"; /* which is of the case's own image */
        }
    }
    double yarn_count = swatch->count > 0 ? swatch->count : c->count;
    if (yarn_count > 0) {
        list[count++] = override_with("yarn", "count", yarn_count, KS_LINEAR_DENSITY, pool);
    }
    for (int i = 0; values != NULL && i < c->parameter_count; i++) {
        const ks_parameter_kind *kind = c->parameters[i].kind;
        if (kind->section != NULL) {
            list[count++] =
                override_with(kind->section, kind->name, values[i], kind->dimension, pool);
        }
    }
    return list;
}

static void scale_stitches(ks_chart *chart, double from, double to) {
    for (int zone = 0; zone < chart->zone_count; zone++) {
        chart->zones[zone].length = to * (chart->zones[zone].length / from);
    }
}

static bool load_as(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                    ks_case_manner manner, ks_case *loaded, ks_error *error) {
    ks_team alone = ks_team_alone();
    ks_pool pool = {0};
    const char **overrides = list_overrides(c, swatch, values, &pool);
    manner.assumed_length = UNIT_LENGTH;
    bool ok = ks_pool_check(&pool, error) &&
              ks_case_load_as(&alone, c->options->case_path, overrides, manner, loaded, error);
    ks_pool_release(&pool);
    return ok;
}

static bool load_settings(const ks_calibration *c, const ks_swatch *swatch, ks_case *loaded,
                          ks_error *error) {
    if (!load_as(c, swatch, NULL, (ks_case_manner){.unknitted = true}, loaded, error)) {
        return false;
    }
    const bool ok = loaded->settings.has_program || ks_case_require_fabric(loaded, error);
    if (!ok) {
        ks_case_release(loaded);
    }
    return ok;
}

bool ks_swatch_load(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                    bool unknitted, ks_case *loaded, ks_error *error) {
    ks_case_manner manner = {.unknitted = unknitted};
    int fitted = ks_parameter_place(c, KS_FIT_STITCH_LENGTH);
    if (swatch->stitch_length > 0) {
        manner.from = ks_design_of(c, swatch)->stitch_length;
        manner.to = swatch->stitch_length;
    } else if (fitted >= 0 && values != NULL) {
        manner.from = c->case_stitch_length;
        manner.to = values[fitted];
    }
    return load_as(c, swatch, values, manner, loaded, error);
}

bool ks_swatch_all_zones(ks_case *loaded, ks_chart *all, ks_error *error) {
    *all = (ks_chart){0};
    if (loaded->settings.has_program) {
        return true;
    }
    if (!ks_zones_read(ks_node_member(loaded->document, "stitches"), &loaded->pool, all, error)) {
        return false;
    }
    ks_zone zones[KS_MAX_ZONES];
    ks_chart used = {.zones = zones};
    for (int i = 0; i < all->zone_count && used.zone_count < loaded->chart.zone_count; i++) {
        if (all->zones[i].colour == loaded->chart.zones[used.zone_count].colour) {
            zones[used.zone_count++] = all->zones[i];
        }
    }
    if (ks_longest_loop(&used) != ks_longest_loop(&loaded->chart)) {
        scale_stitches(all, ks_longest_loop(&used), ks_longest_loop(&loaded->chart));
    }
    return true;
}

bool ks_swatch_blame(const ks_calibration *c, const ks_swatch *swatch, ks_error *error) {
    return ks_fail(error, error->status, "%s:%d: %s", c->options->swatches, swatch->line,
                   error->message);
}

static bool gives(const ks_case *loaded, const char *yarn_key) {
    return ks_node_member(ks_node_member(loaded->document, "yarn"), yarn_key) != NULL;
}

static void hold(ks_calibration *c, const char *key, double value, ks_dimension dimension) {
    c->held[c->held_count++] = override_with("yarn", key, value, dimension, &c->pool);
}

/* Setting a core or a reference count would otherwise change the yarn's kind. If it is to be scaled
 * to counts, what the case gives is restated for the count of this swatch. */
static bool hold_yarn(ks_calibration *c, const ks_swatch *swatch, bool scales, ks_error *error) {
    ks_case loaded;
    if (!load_settings(c, swatch, &loaded, error)) {
        return ks_swatch_blame(c, swatch, error);
    }
    c->settings = loaded.settings;
    const ks_yarn_settings *yarn = &c->settings.yarn;
    const struct {
        const char *key;
        double value;
        ks_dimension dimension;
    } scaled[] = {{"diameter", yarn->diameter, KS_LENGTH},
                  {"core_diameter", yarn->core_diameter, KS_LENGTH},
                  {"bending", yarn->bending, KS_BENDING},
                  {"stretching", yarn->stretching, KS_FORCE}};
    c->held_count = 0;
    hold(c, "fill", yarn->fill, KS_PURE_NUMBER);
    if (scales || gives(&loaded, "reference_count")) {
        c->count = c->count > 0 ? c->count : yarn->count;
        hold(c, "reference_count", yarn->linear_density, KS_LINEAR_DENSITY);
        for (size_t i = 0; i < sizeof scaled / sizeof *scaled; i++) {
            if (gives(&loaded, scaled[i].key) && scaled[i].value > 0) {
                hold(c, scaled[i].key, scaled[i].value, scaled[i].dimension);
            }
        }
    }
    ks_case_release(&loaded);
    return ks_pool_check(&c->pool, error);
}

/* A case with no count describes the yarn of the first row that has one. */
static bool survey_yarn(ks_calibration *c, ks_error *error) {
    double first_count = 0;
    for (int i = c->swatch_count - 1; i >= 0; i--) {
        first_count = c->swatches[i].count > 0 ? c->swatches[i].count : first_count;
    }
    ks_swatch plain = c->swatches[0];
    plain.count = 0;
    ks_case loaded;
    if (load_settings(c, &plain, &loaded, error)) {
        c->has_count = gives(&loaded, "count");
        ks_case_release(&loaded);
    }
    plain.count = c->has_count ? 0 : first_count;
    return hold_yarn(c, &plain, first_count > 0, error) &&
           hold_yarn(c, &c->swatches[0], first_count > 0, error);
}

/* A count that was only derived from a diameter would bend the fit to a made-up weight. */
static bool check_weight(ks_calibration *c, ks_swatch *swatch, ks_error *error) {
    static const char reason[] =
        "a weight needs the yarn's count. Give yarn.count in the case, or a `count` column";
    if (swatch->measured[KS_SWATCH_WEIGHT] == 0 || swatch->count > 0 || c->has_count) {
        return true;
    }
    swatch->measured[KS_SWATCH_WEIGHT] = 0;
    if (swatch->measured[KS_SWATCH_WIDTH] == 0 && swatch->measured[KS_SWATCH_LENGTH] == 0) {
        return ks_fail(error, KS_BAD_INPUT, "%s", reason);
    }
    ks_unused_add(&c->unused, (ks_unused){swatch->line, "cell", "grams_per_m2", reason}, &c->pool);
    return ks_pool_check(&c->pool, error);
}

static bool survey_swatch(ks_calibration *c, ks_swatch *swatch, ks_error *error) {
    ks_case loaded;
    ks_swatch_design *design = &c->designs[swatch - c->swatches];
    if (!load_as(c, swatch, NULL, (ks_case_manner){0}, &loaded, error)) {
        return false;
    }
    if (!ks_survey_design(swatch, &loaded, design, error)) {
        ks_case_release(&loaded);
        return false;
    }
    if (c->team->rank == 0 && c->options->log != NULL && design->is_program) {
        ks_print_warnings(c->options->log, loaded.warning);
    }
    design->path = ks_copy_text(&c->pool, loaded.design_path, strlen(loaded.design_path));
    const char *physics = ks_case_physics(&loaded, &loaded.pool);
    design->physics = physics != NULL ? ks_hash_piece(0, physics, strlen(physics)) : 0;
    c->has_lengths = loaded.assumed_length == NULL;
    if (swatch->stitch_length == 0) {
        double longest = ks_longest_loop(&loaded.chart);
        c->case_stitch_length =
            c->case_stitch_length > 0 ? c->case_stitch_length : design->stitch_length;
        const ks_yarn_settings *yarn = &loaded.settings.yarn;
        c->shortest = fmax(c->shortest, ROOM * ks_shortest_stitch(yarn) * c->case_stitch_length /
                                            ks_shortest_loop(&loaded.chart));
        c->longest =
            fmin(c->longest, ks_longest_stitch(yarn) * c->case_stitch_length / longest / ROOM);
    }
    ks_case_release(&loaded);
    return check_weight(c, swatch, error);
}

bool ks_calibration_survey(ks_calibration *c, ks_error *error) {
    c->longest = INFINITY;
    bool ok = survey_yarn(c, error);
    for (ks_swatch *swatch = c->swatches; ok && swatch < c->swatches + c->swatch_count; swatch++) {
        ok = survey_swatch(c, swatch, error) || ks_swatch_blame(c, swatch, error);
    }
    return ok;
}
