#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "input/case/case_keys.h"
#include "input/case/yarn_presets.h"
#include "input/chart.h"
#include "input/image/image.h"

#define YARN(field) offsetof(ks_yarn_settings, field)
#define RECORD(field) offsetof(ks_calibration_record, field)

/* The compressible yarn, of any fibre. docs/validation.md says what these rest on. */
static const double FILL = 0.07, FIRMNESS = 1.5;
static const double CORE_SHARE = 0.35; /* of the diameter: the yarn pressed flat */
static const double LEAST_FILL = 0.05;

/* Its soft shell is smooth with fewer spheres than a hard yarn needs. */
static const double SPHERES_A_LOOP = 12 * KS_SOFT_SPHERES, FEWEST_SPHERES = 3;

static const char *const PRESET_NAMES[] = {"none", "acrylic", "cotton", "wool", NULL};

/* clang-format off */
static const ks_key calibration_keys[] = {
    {"width_error", KS_KEY_QUANTITY, KS_KEY_POSITIVE, RECORD(width_error), .high = KS_MOST_ERROR},
    {"length_error", KS_KEY_QUANTITY, KS_KEY_POSITIVE, RECORD(length_error), .high = KS_MOST_ERROR},
    {"state", KS_KEY_WORD, 0, RECORD(state), .words = ks_relaxation_names},
    {"stitch_lengths", KS_KEY_QUANTITY, KS_KEY_POSITIVE, RECORD(stitch_lengths),
     .dimension = KS_LENGTH, .length = 2},
    {"fingerprint", KS_KEY_TEXT, 0, RECORD(fingerprint), .size = KS_FINGERPRINT_SIZE},
    {0},
};

const ks_key ks_yarn_keys[] = {
    {"preset", KS_KEY_WORD, KS_KEY_NOT_PHYSICS, YARN(preset), .words = PRESET_NAMES},
    {"diameter", KS_KEY_QUANTITY, 0, YARN(diameter), .dimension = KS_LENGTH,
     .low = 0.001, .high = 1000},
    {"count", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(count), .dimension = KS_LINEAR_DENSITY,
     .high = 1e-3},
    {"ends", KS_KEY_INTEGER, 0, YARN(ends), "1", .low = 1, .high = 1000},
    {"reference_count", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(reference_count),
     .dimension = KS_LINEAR_DENSITY, .high = 1e-3},
    {"core_diameter", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(core_diameter),
     .dimension = KS_LENGTH},
    {"firmness", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(firmness), .high = 1e6},
    {"fill", KS_KEY_QUANTITY, 0, YARN(fill), .high = 0.2},
    {"nesting", KS_KEY_QUANTITY, 0, YARN(nesting), .low = -1, .high = 1},
    {"bending", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(bending), .dimension = KS_BENDING,
     .high = 1e9},
    {"stretching", KS_KEY_QUANTITY, KS_KEY_AUTO | KS_KEY_POSITIVE, YARN(stretching),
     .dimension = KS_FORCE, .high = 1e9},
    {"friction", KS_KEY_QUANTITY, 0, YARN(friction), .high = 2},
    {"set", KS_KEY_QUANTITY, 0, YARN(set), "0.42", .high = 0.8},
    {"colour", KS_KEY_TEXT, KS_KEY_NOT_PHYSICS, YARN(colour),
     .size = sizeof((ks_yarn_settings){0}.colour)},
    {"calibration", KS_KEY_SECTION, KS_KEY_OPTIONAL | KS_KEY_NOT_PHYSICS, YARN(calibration),
     .members = calibration_keys, .presence = YARN(has_calibration)},
    {0},
};
/* clang-format on */

ks_yarn_path ks_yarn_path_of(const ks_settings *settings, int yarn) {
    ks_yarn_path path = {""};
    ks_append(path.text, sizeof path.text, "%s%s", yarn > 0 ? "yarns." : "",
              ks_yarn_name(settings, yarn));
    return path;
}

uint32_t ks_colour_of_yarn(const ks_yarn_settings *yarn, uint32_t otherwise) {
    uint32_t colour = 0;
    return ks_colour_parse(yarn->colour, &colour) && colour != KS_TRANSPARENT ? colour : otherwise;
}

/* Cases store it, so it must not change. The count is left out, since a calibration holds for any;
 * but a hard yarn's size follows its diameters. */
ks_fingerprint ks_yarn_fingerprint(const ks_settings *settings, const ks_yarn_settings *yarn) {
    char values[256] = "";
    ks_append(values, sizeof values, "%s %.4g %.4g %.4g %.4g %.4g", PRESET_NAMES[yarn->preset],
              yarn->fill, yarn->nesting + 0.0, yarn->firmness, yarn->set,
              settings->model.take_down + 0.0); /* the sums turn -0 into 0 */
    if (yarn->fill == 0) {
        ks_append(values, sizeof values, " %.4g %.4g", yarn->diameter, yarn->core_diameter);
    }
    ks_fingerprint print = {""};
    ks_append(print.text, sizeof print.text, "%08" PRIx32,
              (uint32_t)ks_hash_piece(0, values, strlen(values)));
    return print;
}

/* Rounds a derived value to six digits, so that case.yaml is easy to read. */
static double tidy(double value) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.5e", value);
    return strtod(text, NULL);
}

static void derive(const ks_section *section, const char *name, double *value, double derived) {
    if (!ks_section_has(section, name)) {
        *value = derived;
    }
}

/* A case that gives a core, and no key of the yarn that fills its loops, describes all of its
 * yarn's section itself. So does one that asks for plain spheres. */
static bool fills_loops(const ks_section *section, const ks_settings *settings) {
    if (ks_section_has(section, "fill")) {
        return settings->yarn.fill > 0;
    }
    return !settings->yarn.first_release && settings->model.contact == KS_SMOOTH_CONTACT &&
           (!ks_section_has(section, "core_diameter") || ks_section_has(section, "nesting") ||
            ks_section_has(section, "reference_count"));
}

static bool check_size_is_given(const ks_section *section, ks_error *error) {
    const ks_yarn_settings *yarn = section->values;
    const char *path = section->path;
    if (yarn->diameter == 0 && yarn->count == 0) {
        return ks_node_fail(section->node, error,
                            "%s needs a `diameter` such as 1.2 mm, or a `count` such as 600 tex",
                            path);
    }
    if (yarn->count == 0 && yarn->ends > 1) {
        return ks_section_fail(section, "ends", error,
                               "multiplies %s.count, which is not given. Add the count of one "
                               "end, or let %s.diameter stand for the whole bundle",
                               path, path);
    }
    return yarn->count > 0 || yarn->reference_count == 0 ||
           ks_section_fail(section, "reference_count", error,
                           "scales the yarn to %s.count, which is not given. Add that", path);
}

/* The fibres of a spun yarn keep their packing at any count, and each bends by itself. */
static void scale_from_reference(ks_yarn_settings *yarn) {
    double scale = yarn->count * yarn->ends / yarn->reference_count;
    yarn->diameter = tidy(yarn->diameter * sqrt(scale));
    yarn->core_diameter = tidy(yarn->core_diameter * sqrt(scale));
    yarn->bending = tidy(yarn->bending * scale);
    yarn->stretching = tidy(yarn->stretching * scale);
    yarn->reference_count = 0;
}

static void derive_defaults(const ks_section *section, bool fills) {
    ks_yarn_settings *yarn = section->values;
    const ks_yarn_defaults *preset = ks_yarn_defaults_of(yarn->preset);
    const double reference = KS_PRESET_TEX * KS_TEX;
    derive(section, "count", &yarn->count,
           tidy(reference * pow(yarn->diameter / preset->diameter, 2)));
    yarn->linear_density = yarn->count * yarn->ends;
    double scale = yarn->linear_density / reference;
    derive(section, "diameter", &yarn->diameter, tidy(preset->diameter * sqrt(scale)));
    const bool refitted = fills && preset->compressible_bending > 0;
    derive(section, "bending", &yarn->bending,
           tidy((refitted ? preset->compressible_bending : preset->bending) * scale));
    derive(section, "friction", &yarn->friction, preset->friction);
    derive(section, "fill", &yarn->fill, fills ? FILL : 0);
    derive(section, "core_diameter", &yarn->core_diameter,
           fills ? tidy(CORE_SHARE * yarn->diameter) : yarn->diameter);
    derive(section, "firmness", &yarn->firmness, fills ? FIRMNESS : preset->fixed_shell_firmness);
}

static bool check_section(const ks_section *section, const ks_settings *settings, ks_error *error) {
    const ks_yarn_settings *yarn = section->values;
    if (yarn->colour[0] != '\0' && ks_colour_of_yarn(yarn, KS_TRANSPARENT) == KS_TRANSPARENT) {
        return ks_section_fail(section, "colour", error,
                               "`%s` is not a colour. Write \"#rrggbb\" in quotes", yarn->colour);
    }
    if (yarn->diameter < 0.001 || yarn->diameter > 1000) {
        return ks_section_fail(section, "count", error, "makes a yarn %g mm thick. Check its unit",
                               yarn->diameter);
    }
    if (yarn->fill > 0 && yarn->fill < LEAST_FILL) {
        return ks_section_fail(section, "fill", error,
                               "%g is inside the yarn's core. Give at least %g, or 0 for a yarn "
                               "that keeps its diameter",
                               yarn->fill, LEAST_FILL);
    }
    if (yarn->fill > 0 && settings->model.contact == KS_SPHERE_CONTACT) {
        return ks_section_fail(section, "fill", error,
                               "plain spheres have no soft shell. Remove it, or model.contact");
    }
    if (yarn->fill == 0 && yarn->nesting != 0) {
        return ks_section_fail(section, "nesting", error,
                               "a yarn that keeps its diameter cannot nest. Remove it, or give "
                               "%s.fill: %g",
                               section->path, FILL);
    }
    return yarn->core_diameter <= yarn->diameter ||
           ks_section_fail(section, "core_diameter", error,
                           "%g mm is more than the yarn's diameter of %g mm. Lower it or remove it",
                           yarn->core_diameter, yarn->diameter);
}

/* A record that does not say what it was made for is of the case as it stands. */
static bool finish_calibration(const ks_section *section, const ks_settings *settings,
                               ks_error *error) {
    ks_yarn_settings *yarn = section->values;
    ks_calibration_record *record = &yarn->calibration;
    if (ks_node_member(ks_node_member(section->node, "calibration"), "state") == NULL) {
        record->state = settings->relaxation;
    }
    if (record->fingerprint[0] == '\0') {
        memcpy(record->fingerprint, ks_yarn_fingerprint(settings, yarn).text, KS_FINGERPRINT_SIZE);
    }
    return record->width_error > 0 || record->length_error > 0 ||
           ks_section_fail(section, "calibration", error,
                           "needs a `width_error` or a `length_error`. Copy all of it from the "
                           "result of `knitsim calibrate`, or remove it");
}

static bool finish_yarn(const ks_section *section, const ks_settings *settings, bool fills,
                        ks_error *error) {
    ks_yarn_settings *yarn = section->values;
    if (!check_size_is_given(section, error)) {
        return false;
    }
    if (yarn->reference_count > 0) {
        scale_from_reference(yarn);
    }
    derive_defaults(section, fills);
    return check_section(section, settings, error) &&
           (!yarn->has_calibration || finish_calibration(section, settings, error));
}

static bool check_name(const ks_section *section, const char *name, ks_error *error) {
    bool is_main = strcmp(name, "yarn") == 0;
    return (!is_main && strcmp(name, "waste") != 0) ||
           ks_node_fail(section->node, error, "%s: the name `%s` stands for %s. Choose another",
                        section->path, name,
                        is_main ? "the case's own `yarn`"
                                : "yarn that is taken out after knitting");
}

/* A shell that grows with its stitch has no law of contact with one that does not. So a further
 * yarn is of the first one's kind, whichever keys it gives. */
static bool check_kind(const ks_section *section, bool fills, ks_error *error) {
    const ks_yarn_settings *yarn = section->values;
    return !ks_section_has(section, "fill") || (yarn->fill > 0) == fills ||
           ks_section_fail(section, "fill", error,
                           "a yarn that %s cannot be knitted with `yarn`, which %s. Remove this "
                           "key, or give every yarn a fill %s",
                           fills ? "keeps its diameter" : "fills its loops",
                           fills ? "fills its loops" : "keeps its diameter",
                           fills ? "of 0" : "above 0");
}

static bool finish_further_yarns(const ks_section *whole_case, bool fills, ks_error *error) {
    ks_settings *settings = whole_case->values;
    bool ok = true;
    for (int i = 0; ok && i < settings->further_yarn_count; i++) {
        ks_named_yarn *named = &settings->further_yarns[i];
        const ks_yarn_path path = ks_yarn_path_of(settings, i + 1);
        const ks_section section = {
            &named->yarn, ks_node_member(ks_node_member(whole_case->node, "yarns"), named->name),
            path.text};
        ok = check_name(&section, named->name, error) && check_kind(&section, fills, error) &&
             finish_yarn(&section, settings, fills, error);
    }
    return ok;
}

bool ks_yarn_finish(const ks_section *whole_case, ks_error *error) {
    ks_settings *settings = whole_case->values;
    const ks_section section = {&settings->yarn, ks_node_member(whole_case->node, "yarn"), "yarn"};
    bool fills = fills_loops(&section, settings);
    const ks_node *model = ks_node_member(whole_case->node, "model");
    if (fills && (model == NULL || ks_node_member(model, "spheres") == NULL)) {
        settings->model.spheres =
            (int)fmax(FEWEST_SPHERES, ceil(SPHERES_A_LOOP / settings->model.segments));
    }
    return finish_yarn(&section, settings, fills, error) &&
           finish_further_yarns(whole_case, fills, error) &&
           (fills || settings->relaxation == KS_WET_RELAXED ||
            ks_section_fail(whole_case, "relaxation", error,
                            "this yarn keeps its diameter, and has only the state `wet`. Remove "
                            "`relaxation`; or, for a compressible yarn, remove whichever the case "
                            "has of yarn.core_diameter, yarn.fill and model.contact"));
}
