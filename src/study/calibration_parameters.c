#include <math.h>
#include <string.h>

#include "base/text.h"
#include "study/calibration.h"

enum {
    DIAMETER,
    CORE_DIAMETER,
    FIRMNESS,
    SET,
    BENDING,
    BED_GAP,
    TAKE_DOWN,
    GAP,
    STITCH_LENGTH,
    KIND_COUNT
};

_Static_assert((int)KIND_COUNT <= (int)KS_MOST_UNKNOWNS, "all can be fitted at once");

static const ks_parameter_kind KINDS[KIND_COUNT] = {
    [DIAMETER] = {"diameter", "yarn", offsetof(ks_settings, yarn.diameter), KS_LENGTH},
    [CORE_DIAMETER] = {"core_diameter", "yarn", offsetof(ks_settings, yarn.core_diameter),
                       KS_LENGTH},
    [FIRMNESS] = {"firmness", "yarn", offsetof(ks_settings, yarn.firmness), KS_PURE_NUMBER},
    [SET] = {"set", "yarn", offsetof(ks_settings, yarn.set), KS_PURE_NUMBER},
    [BENDING] = {"bending", "yarn", offsetof(ks_settings, yarn.bending), KS_BENDING},
    [BED_GAP] = {"bed_gap", "machine", offsetof(ks_settings, model.bed_gap), KS_LENGTH},
    [TAKE_DOWN] = {"take_down", "machine", offsetof(ks_settings, model.take_down), KS_PURE_NUMBER},
    [GAP] = {"gap", "model", offsetof(ks_settings, model.gap), KS_LENGTH},
    [STITCH_LENGTH] = {"stitch_length", NULL, 0, KS_LENGTH},
};

/* How far a fit may go from its start, as a factor. */
static const double SIZE_RANGE = 3, STIFFNESS_RANGE = 100;

/* As a case limits them. */
static const double MOST_SET = 0.8, MOST_TAKE_DOWN = 1;

static const double MOST_BED_GAP = 0.5; /* stitch lengths */
static const double FIRST_GAP = 4;      /* diameters */

static const ks_parameter_kind *find_kind(const char *typed, ks_error *error) {
    ks_suggestion suggestion = {.typed = typed};
    char names[KS_MESSAGE_SIZE / 4] = "";
    for (const ks_parameter_kind *kind = KINDS; kind < KINDS + KIND_COUNT; kind++) {
        char key[64] = "";
        ks_append(key, sizeof key, "%s.%s", kind->section != NULL ? kind->section : "stitches",
                  kind->section != NULL ? kind->name : "length");
        if (strcmp(typed, kind->name) == 0 || strcmp(typed, key) == 0) {
            return kind;
        }
        ks_suggestion_offer(&suggestion, kind->name);
        ks_append(names, sizeof names, "%s%s", kind > KINDS ? ", " : "", kind->name);
    }
    bool near = suggestion.best[0] != '\0';
    ks_error_set(error, KS_BAD_INPUT, "--fit: `%s` cannot be fitted. %s%s%sChoose from %s", typed,
                 near ? "Did you mean `" : "", suggestion.best, near ? "`? " : "", names);
    return NULL;
}

bool ks_parameters_name(ks_calibration *c, ks_error *error) {
    static const char separators[] = ", ";
    const char *rest = c->options->parameters != NULL ? c->options->parameters : "diameter";
    do {
        char typed[64] = "";
        size_t length = strcspn(rest, separators);
        ks_append(typed, sizeof typed, "%.*s", (int)length, rest);
        rest += length + strspn(rest + length, separators);
        const ks_parameter_kind *kind = find_kind(typed, error);
        if (kind == NULL) {
            return false;
        }
        for (int i = 0; i < c->parameter_count; i++) {
            if (c->parameters[i].kind == kind) {
                return ks_fail(error, KS_BAD_INPUT, "--fit names %s twice. Keep one", kind->name);
            }
        }
        c->parameters[c->parameter_count++].kind = kind;
    } while (*rest != '\0');
    return true;
}

void ks_parameter_start(ks_parameter *parameter, const ks_settings *settings,
                        double stitch_length) {
    const ks_parameter_kind *kind = parameter->kind;
    double start = stitch_length;
    if (kind->section != NULL) {
        memcpy(&start, (const char *)settings + kind->offset, sizeof start);
    }
    if (kind == &KINDS[GAP] && start == 0) {
        start = FIRST_GAP * settings->yarn.diameter;
    }
    double range = kind->dimension == KS_LENGTH ? SIZE_RANGE : STIFFNESS_RANGE;
    *parameter = (ks_parameter){kind, start, .low = start / range, .high = start * range};
    const double most[KIND_COUNT] = {
        [SET] = MOST_SET, [BED_GAP] = MOST_BED_GAP * stitch_length, [TAKE_DOWN] = MOST_TAKE_DOWN};
    if (most[kind - KINDS] > 0) {
        parameter->low = 0;
        parameter->unit = most[kind - KINDS];
        parameter->high = fmax(start, parameter->unit);
    }
}

double ks_parameter_value(const ks_parameter *parameter, double unknown) {
    double value = parameter->unit > 0 ? parameter->start + unknown * parameter->unit
                                       : parameter->start * exp(unknown);
    return fmin(fmax(value, parameter->low), parameter->high);
}

double ks_parameter_unknown(const ks_parameter *parameter, double value) {
    return parameter->unit > 0 ? (value - parameter->start) / parameter->unit
                               : log(value / parameter->start);
}
