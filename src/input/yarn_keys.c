#include <math.h>
#include <stdlib.h>

#include "input/case_keys.h"
#include "input/yarn_presets.h"

#define YARN(field) offsetof(ks_yarn_settings, field)

static const char *const PRESET_NAMES[] = {"none", "acrylic", "cotton", "wool", NULL};

/* clang-format off */
const ks_key ks_yarn_keys[] = {
    {"preset", KS_KEY_WORD, KS_KEY_NOT_PHYSICS, YARN(preset), .words = PRESET_NAMES},
    {"diameter", KS_KEY_QUANTITY, 0, YARN(diameter), .dimension = KS_LENGTH,
     .low = 0.001, .high = 1000},
    {"count", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(count), .dimension = KS_LINEAR_DENSITY,
     .high = 1e-3},
    {"ends", KS_KEY_INTEGER, 0, YARN(ends), "1", .low = 1, .high = 1000},
    {"core_diameter", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(core_diameter),
     .dimension = KS_LENGTH},
    {"firmness", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(firmness), .high = 1e6},
    {"bending", KS_KEY_QUANTITY, KS_KEY_POSITIVE, YARN(bending), .dimension = KS_BENDING,
     .high = 1e9},
    {"stretching", KS_KEY_QUANTITY, KS_KEY_AUTO | KS_KEY_POSITIVE, YARN(stretching),
     .dimension = KS_FORCE, .high = 1e9},
    {"friction", KS_KEY_QUANTITY, 0, YARN(friction), .high = 2},
    {"set", KS_KEY_QUANTITY, 0, YARN(set), .high = 0.8},
    {0},
};
/* clang-format on */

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

bool ks_yarn_finish(const ks_section *section, ks_error *error) {
    ks_yarn_settings *yarn = section->values;
    if (yarn->diameter == 0 && yarn->count == 0) {
        return ks_node_fail(section->node, error,
                            "yarn needs a `diameter` such as 1.2 mm, or a `count` such as 600 tex");
    }
    if (yarn->count == 0 && yarn->ends > 1) {
        return ks_section_fail(section, "ends", error,
                               "multiplies yarn.count, which is not given. Add the count of one "
                               "end, or let yarn.diameter stand for the whole bundle");
    }
    const ks_yarn_defaults *preset = ks_yarn_defaults_of(yarn->preset);
    const double reference = KS_PRESET_TEX * KS_TEX;
    derive(section, "count", &yarn->count,
           tidy(reference * pow(yarn->diameter / preset->diameter, 2)));
    yarn->linear_density = yarn->count * yarn->ends;
    double scale = yarn->linear_density / reference;
    derive(section, "diameter", &yarn->diameter, tidy(preset->diameter * sqrt(scale)));
    derive(section, "bending", &yarn->bending, tidy(preset->bending * scale));
    derive(section, "core_diameter", &yarn->core_diameter, yarn->diameter * preset->core_share);
    derive(section, "firmness", &yarn->firmness, preset->firmness);
    derive(section, "friction", &yarn->friction, preset->friction);
    derive(section, "set", &yarn->set, preset->set);
    if (yarn->diameter < 0.001 || yarn->diameter > 1000) {
        return ks_section_fail(section, "count", error, "makes a yarn %g mm thick. Check its unit",
                               yarn->diameter);
    }
    return yarn->core_diameter <= yarn->diameter ||
           ks_section_fail(section, "core_diameter", error,
                           "%g mm is more than the yarn's diameter of %g mm. Lower it or remove it",
                           yarn->core_diameter, yarn->diameter);
}
