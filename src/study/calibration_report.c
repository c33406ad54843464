#include <string.h>

#include "base/atomic_file.h"
#include "base/json.h"
#include "base/text.h"
#include "input/case_keys.h"
#include "input/zones.h"
#include "study/calibration.h"

enum { FORMAT = 1 };

/* Beyond this error the input is more likely at fault than the model. */
static const double POOR_FIT = 0.15;

/* One measurement, in the terms it was given in. */
typedef struct comparison {
    const char *swatch, *quantity;
    double measured, simulated, error_percent;
} comparison;

typedef struct report {
    const ks_calibration *c;
    comparison comparisons[2 * KS_MOST_SWATCHES];
    int count;
    ks_settings settings;
    ks_chart stitches; /* every zone that a swatch uses at the case's own lengths */
} report;

static void compare(report *r, const ks_swatch *swatch, int axis, double size) {
    static const char *const quantities[2][2] = {{"width_mm", "length_mm"},
                                                 {"wales_per_10cm", "courses_per_10cm"}};
    comparison made = {swatch->name, quantities[swatch->is_gauge][axis], swatch->measured[axis],
                       size, 0};
    if (swatch->is_gauge) {
        made.simulated = swatch->stitches[axis] * made.measured / size;
        made.measured = swatch->stitches[axis];
    }
    made.error_percent = 100 * (made.simulated / made.measured - 1);
    r->comparisons[r->count++] = made;
}

static void add_zones(ks_chart *all, const ks_chart *chart) {
    for (const ks_zone *zone = chart->zones; zone < chart->zones + chart->zone_count; zone++) {
        int known = 0;
        while (known < all->zone_count && all->zones[known].colour != zone->colour) {
            known++;
        }
        all->zones[known] = *zone;
        all->zone_count += known == all->zone_count;
    }
}

static bool gather(report *r, ks_error *error) {
    const ks_calibration *c = r->c;
    double values[KS_MOST_UNKNOWNS];
    for (int i = 0; i < c->parameter_count; i++) {
        values[i] = c->parameters[i].value;
    }
    for (int i = 0; i < c->swatch_count; i++) {
        const ks_swatch *swatch = &c->swatches[i];
        ks_case loaded;
        if (!ks_swatch_load(c, swatch, values, &loaded, error)) {
            return false;
        }
        r->settings = loaded.settings;
        if (swatch->stitch_length == 0) {
            add_zones(&r->stitches, &loaded.chart);
        }
        ks_case_release(&loaded);
        for (int axis = 0; axis < 2; axis++) {
            if (swatch->measured[axis] > 0) {
                compare(r, swatch, axis, c->simulated[i][axis]);
            }
        }
    }
    return true;
}

static double standard_error(const ks_parameter *p) {
    return p->uncertainty * (p->unit > 0 ? p->unit : p->value);
}

static void write_fit_comments(FILE *stream, const report *r) {
    const ks_calibration *c = r->c;
    (void)fprintf(stream,
                  "\n# Fitted to %d measurements, with a root mean square error of %.2f%%.\n",
                  r->count, 100 * c->error);
    for (const ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        char value[KS_QUANTITY_SIZE];
        ks_quantity_format(value, p->value, p->kind->dimension);
        (void)fprintf(stream, "#   %-14s %-14s ", p->kind->name, value);
        if (p->determined) {
            (void)fprintf(stream, "+- %.2g", standard_error(p));
        } else {
            (void)fputs("not determined", stream);
        }
        (void)fputs(p->at_limit ? ", at the limit of its range\n" : "\n", stream);
    }
    (void)fprintf(stream, "#\n#   %-16s %9s %9s %7s  swatch\n", "", "measured", "simulated",
                  "error");
    for (const comparison *row = r->comparisons; row < r->comparisons + r->count; row++) {
        (void)fprintf(stream, "#   %-16s %9.2f %9.2f %+6.1f%%  ", row->quantity, row->measured,
                      row->simulated, row->error_percent);
        ks_write_json_string(stream, row->swatch); /* a line break must not end the comment */
        (void)fputc('\n', stream);
    }
}

static void write_fitted_keys(FILE *stream, const ks_calibration *c, const char *section) {
    bool first = true;
    for (const ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        if (p->kind->section != NULL && strcmp(p->kind->section, section) == 0) {
            char value[KS_QUANTITY_SIZE];
            ks_quantity_format(value, p->value, p->kind->dimension);
            (void)fprintf(stream, "%s%s  %s: %s\n", first ? section : "", first ? ":\n" : "",
                          p->kind->name, value);
            first = false;
        }
    }
}

/* The yarn whole, and of other sections only what was fitted. */
static void write_yarn(FILE *stream, const report *r) {
    const ks_calibration *c = r->c;
    for (const ks_key *key = ks_case_key.members; key->name != NULL; key++) {
        if (strcmp(key->name, "yarn") == 0) {
            ks_key_write(stream, key, &r->settings, 0);
        } else {
            write_fitted_keys(stream, c, key->name);
        }
    }
    for (const ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        if (p->kind->section == NULL) {
            ks_zones_write(stream, &r->stitches);
        }
    }
    write_fit_comments(stream, r);
}

static void write_residuals(FILE *stream, const report *r) {
    (void)fputs("swatch,quantity,measured,simulated,error_percent\n", stream);
    for (const comparison *row = r->comparisons; row < r->comparisons + r->count; row++) {
        ks_write_csv_field(stream, row->swatch);
        (void)fprintf(stream, ",%s,%.6g,%.6g,%.3f\n", row->quantity, row->measured, row->simulated,
                      row->error_percent);
    }
}

static void write_summary(FILE *stream, const report *r) {
    const ks_calibration *c = r->c;
    ks_json json = {.stream = stream};
    ks_json_begin_object(&json, NULL);
    ks_json_integer(&json, "format", FORMAT);
    ks_json_number(&json, "rms_error_percent", 100 * c->error);
    ks_json_integer(&json, "round", c->round);
    ks_json_begin_object(&json, "parameters");
    for (const ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        ks_json_begin_object(&json, p->kind->name);
        ks_json_number(&json, "start", p->start);
        ks_json_number(&json, "value", p->value);
        ks_json_number(&json, "standard_error", standard_error(p));
        ks_json_boolean(&json, "determined", p->determined);
        ks_json_boolean(&json, "at_limit", p->at_limit);
        ks_json_end_object(&json);
    }
    ks_json_end_object(&json);
    ks_json_begin_array(&json, "residuals");
    for (const comparison *row = r->comparisons; row < r->comparisons + r->count; row++) {
        ks_json_begin_object(&json, NULL);
        ks_json_string(&json, "swatch", row->swatch);
        ks_json_string(&json, "quantity", row->quantity);
        ks_json_number(&json, "measured", row->measured);
        ks_json_number(&json, "simulated", row->simulated);
        ks_json_number(&json, "error_percent", row->error_percent);
        ks_json_end_object(&json);
    }
    ks_json_end_array(&json);
    ks_json_end_object(&json);
}

static bool write_file(const report *r, const char *name, void (*write)(FILE *, const report *),
                       ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, r->c->options->folder, name, error)) {
        return false;
    }
    write(file.stream, r);
    return ks_atomic_commit(&file, error);
}

static void warn(const ks_calibration *c, FILE *log) {
    if (c->error > POOR_FIT) {
        (void)fprintf(
            log,
            "warning: the best fit still misses the swatches by %.0f%%. Check their units "
            "and stitch lengths, or add parameters to --fit\n",
            100 * c->error);
    }
    for (const ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        if (!p->determined) {
            (void)fprintf(log,
                          "warning: %s is not determined by these swatches: other values fit about "
                          "as well. Measure other structures, or leave it out of --fit\n",
                          p->kind->name);
        } else if (p->at_limit) {
            (void)fprintf(log,
                          "warning: %s ended at the limit of its range. Check the measurements' "
                          "units, and the case's starting value\n",
                          p->kind->name);
        }
    }
}

bool ks_calibration_report(const ks_calibration *c, ks_error *error) {
    ks_pool pool = {0};
    report r = {.c = c, .stitches.zones = KS_NEW(&pool, ks_zone, KS_MAX_ZONES)};
    bool ok = ks_pool_check(&pool, error) && gather(&r, error) &&
              write_file(&r, KS_CALIBRATION_RESIDUALS, write_residuals, error) &&
              write_file(&r, KS_CALIBRATION_SUMMARY, write_summary, error) &&
              write_file(&r, KS_CALIBRATED_YARN, write_yarn, error);
    if (ok && c->options->log != NULL) {
        warn(c, c->options->log);
    }
    ks_pool_release(&pool);
    return ok;
}
