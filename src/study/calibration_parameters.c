#include <math.h>
#include <string.h>

#include "base/text.h"
#include "study/calibration.h"
#include "yarn/material.h"

_Static_assert((int)KS_PARAMETER_KINDS <= (int)KS_MOST_UNKNOWNS, "all can be fitted at once");

#define AT(field) offsetof(ks_settings, field)

/* In the order of their ids. */
static const ks_parameter_kind KINDS[KS_PARAMETER_KINDS] = {
    {KS_FIT_NESTING, "nesting", "yarn", AT(yarn.nesting), KS_PURE_NUMBER},
    {KS_FIT_FILL, "fill", "yarn", AT(yarn.fill), KS_PURE_NUMBER},
    {KS_FIT_DIAMETER, "diameter", "yarn", AT(yarn.diameter), KS_LENGTH},
    {KS_FIT_CORE_DIAMETER, "core_diameter", "yarn", AT(yarn.core_diameter), KS_LENGTH},
    {KS_FIT_FIRMNESS, "firmness", "yarn", AT(yarn.firmness), KS_PURE_NUMBER},
    {KS_FIT_SET, "set", "yarn", AT(yarn.set), KS_PURE_NUMBER},
    {KS_FIT_BENDING, "bending", "yarn", AT(yarn.bending), KS_BENDING},
    {KS_FIT_BED_GAP, "bed_gap", "machine", AT(model.bed_gap), KS_LENGTH},
    {KS_FIT_TAKE_DOWN, "take_down", "machine", AT(model.take_down), KS_PURE_NUMBER},
    {KS_FIT_GAP, "gap", "model", AT(model.gap), KS_LENGTH},
    {KS_FIT_STITCH_LENGTH, "stitch_length", NULL, 0, KS_LENGTH},
};

/* How far a fit may go from its start, as a factor. */
static const double SIZE_RANGE = 3, STIFFNESS_RANGE = 100;

/* As a case limits them. */
static const double MOST_SET = 0.8, LEAST_TAKE_DOWN = -0.5, MOST_TAKE_DOWN = 1;
static const double LEAST_FILL = 0.05, MOST_FILL = 0.2, MOST_NESTING = 1;

static const double MOST_BED_GAP = 0.5; /* stitch lengths */
static const double FIRST_GAP = 4;      /* diameters */

static const ks_parameter_kind *find_kind(const char *typed, ks_error *error) {
    ks_suggestion suggestion = {.typed = typed};
    char names[KS_MESSAGE_SIZE / 4] = "";
    for (const ks_parameter_kind *kind = KINDS; kind < KINDS + KS_PARAMETER_KINDS; kind++) {
        char key[64] = "";
        ks_append(key, sizeof key, "%s.%s", kind->section != NULL ? kind->section : "stitches",
                  kind->section != NULL ? kind->name : "length");
        if (strcmp(typed, kind->name) == 0 || strcmp(typed, key) == 0 ||
            (kind->section == NULL && strcmp(typed, "program.length") == 0)) {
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
    const char *rest = c->options->parameters;
    do {
        char typed[64] = "";
        size_t length = strcspn(rest, separators);
        ks_append(typed, sizeof typed, "%.*s", (int)length, rest);
        rest += length + strspn(rest + length, separators);
        const ks_parameter_kind *kind = find_kind(typed, error);
        if (kind == NULL) {
            return false;
        }
        if (ks_parameter_place(c, kind->id) >= 0) {
            return ks_fail(error, KS_BAD_INPUT, "--fit names %s twice. Keep one", kind->name);
        }
        ks_parameter_add(c, kind->id);
    } while (*rest != '\0');
    return true;
}

void ks_parameter_add(ks_calibration *c, ks_parameter_id id) {
    c->parameters[c->parameter_count++].kind = &KINDS[id];
}

int ks_parameter_place(const ks_calibration *c, ks_parameter_id id) {
    int place = c->parameter_count - 1;
    while (place >= 0 && c->parameters[place].kind->id != id) {
        place--;
    }
    return place;
}

/* With a `unit` the value may be 0. */
static void set_range(ks_parameter *p, double low, double high, double unit) {
    p->low = fmin(p->start, low);
    p->high = fmax(p->start, high);
    p->unit = unit;
}

static void start_parameter(const ks_calibration *c, ks_parameter *p, double stitch_length) {
    const ks_parameter_kind *kind = p->kind;
    double start = stitch_length;
    if (kind->section != NULL) {
        memcpy(&start, (const char *)&c->settings + kind->offset, sizeof start);
    }
    if (kind->id == KS_FIT_GAP && start == 0) {
        start = FIRST_GAP * c->settings.yarn.diameter;
    }
    double range = kind->dimension == KS_LENGTH ? SIZE_RANGE : STIFFNESS_RANGE;
    *p = (ks_parameter){kind, start, .low = start / range, .high = start * range};
    if (kind->id == KS_FIT_NESTING) {
        double fill = ks_parameter_place(c, KS_FIT_FILL) >= 0 ? MOST_FILL : c->settings.yarn.fill;
        double fullest = ks_fullest_nesting(c->settings.relaxation, fill);
        set_range(p, -MOST_NESTING, fmin(fullest, MOST_NESTING), 1);
    } else if (kind->id == KS_FIT_FILL) {
        set_range(p, LEAST_FILL, MOST_FILL, 0);
    } else if (kind->id == KS_FIT_SET) {
        set_range(p, 0, MOST_SET, MOST_SET);
    } else if (kind->id == KS_FIT_BED_GAP) {
        set_range(p, 0, MOST_BED_GAP * stitch_length, MOST_BED_GAP * stitch_length);
    } else if (kind->id == KS_FIT_TAKE_DOWN) {
        set_range(p, ks_is_compressible(c) ? LEAST_TAKE_DOWN : 0, MOST_TAKE_DOWN, MOST_TAKE_DOWN);
    } else if (kind->id == KS_FIT_STITCH_LENGTH && ks_is_compressible(c)) {
        set_range(p, fmax(p->low, c->shortest), fmin(p->high, c->longest), 0);
    }
}

void ks_parameters_start(ks_calibration *c, double stitch_length) {
    for (int i = 0; i < c->parameter_count; i++) {
        start_parameter(c, &c->parameters[i], stitch_length);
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
