#include <string.h>

#include "base/atomic_file.h"
#include "base/json.h"
#include "base/text.h"
#include "case/error_bar.h"
#include "input/case/case_keys.h"
#include "input/case/zones.h"
#include "input/image/chart_write.h"
#include "study/calibration.h"
#include "yarn/material.h"

enum { FORMAT = 1 };

/* One measurement, in the terms it was given in. */
typedef struct comparison {
    const char *swatch, *quantity;
    double measured, simulated, error_percent;
} comparison;

typedef struct report {
    const ks_calibration *c;
    comparison comparisons[KS_SWATCH_MEASURES * KS_MOST_SWATCHES];
    int count;
    ks_case fitted;    /* of the swatch that the result describes */
    ks_chart stitches; /* every zone of that case */
    bool moves_stitches;
} report;

static void compare(report *r, const ks_swatch *swatch, int axis, double size) {
    static const char *const quantities[2][KS_SWATCH_MEASURES] = {
        {"width_mm", "length_mm", "grams_per_m2"},
        {"wales_per_10cm", "courses_per_10cm", "grams_per_m2"}};
    comparison made = {swatch->name, quantities[swatch->is_gauge][axis], swatch->measured[axis],
                       size, 0};
    if (swatch->is_gauge && axis != KS_SWATCH_WEIGHT) {
        made.simulated = swatch->stitches[axis] * made.measured / size;
        made.measured = swatch->stitches[axis];
    }
    made.error_percent = 100 * (made.simulated / made.measured - 1);
    r->comparisons[r->count++] = made;
}

/* The result describes the first swatch, or the first whose stitch length was fitted. */
static bool gather(report *r, ks_error *error) {
    const ks_calibration *c = r->c;
    double values[KS_MOST_UNKNOWNS];
    for (int i = 0; i < c->parameter_count; i++) {
        values[i] = c->parameters[i].value;
    }
    for (int i = 0; i < c->swatch_count; i++) {
        for (int axis = 0; axis < KS_SWATCH_MEASURES; axis++) {
            if (c->swatches[i].measured[axis] > 0) {
                compare(r, &c->swatches[i], axis, c->simulated[i][axis]);
            }
        }
    }
    bool fits_length = ks_parameter_place(c, KS_FIT_STITCH_LENGTH) >= 0;
    const ks_swatch *swatch = c->swatches;
    while (fits_length && swatch->stitch_length > 0) {
        swatch++;
    }
    r->moves_stitches =
        fits_length || !c->has_lengths || (ks_is_compressible(c) && swatch->stitch_length > 0);
    if (!ks_swatch_load(c, swatch, values, false, &r->fitted, error)) {
        return false;
    }
    ks_yarn_settings *yarn = &r->fitted.settings.yarn;
    yarn->reference_count = ks_is_compressible(c) || c->count > 0 ? yarn->linear_density : 0;
    ks_record_calibration(c, &r->fitted.settings);
    return ks_swatch_all_zones(&r->fitted, &r->stitches, error);
}

static double standard_error(const ks_parameter *p) {
    return p->uncertainty * (p->unit > 0 ? p->unit : p->value);
}

static void write_fit_comments(FILE *stream, const report *r) {
    const ks_calibration *c = r->c;
    (void)fprintf(stream,
                  "\n# Fitted to %d measurements, with a root mean square error of %.2f%%.\n",
                  r->count, 100 * c->error);
    (void)fprintf(stream, "# Sizes are for `relaxation: %s`.\n",
                  ks_relaxation_name(c->settings.relaxation));
    const ks_error_bar bar = ks_case_error_bar(&r->fitted);
    (void)fprintf(stream, "# Their error bar is %.1f%% in width and %.1f%% in length.\n",
                  100 * bar.width, 100 * bar.length);
    if (ks_is_compressible(c) && !r->moves_stitches) {
        (void)fprintf(stream, "# The case's stitch length of %g mm was taken as known.\n",
                      c->case_stitch_length);
    }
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

/* A compressible yarn's gauge depends as much on the state and the machine, fitted or not. */
static bool is_written_whole(const ks_calibration *c, const char *key) {
    return strcmp(key, "yarn") == 0 || (ks_is_compressible(c) && (strcmp(key, "relaxation") == 0 ||
                                                                  strcmp(key, "machine") == 0));
}

static void write_program_lengths(FILE *stream, const ks_key *program,
                                  const ks_settings *settings) {
    (void)fputs("program:\n", stream);
    for (const ks_key *key = program->members; key->name != NULL; key++) {
        if (key->kind == KS_KEY_QUANTITY) {
            ks_key_write(stream, key, settings, 2);
        }
    }
}

static void write_yarn(FILE *stream, const report *r) {
    const bool is_program = r->fitted.settings.has_program;
    for (const ks_key *key = ks_case_key.members; key->name != NULL; key++) {
        if (is_written_whole(r->c, key->name)) {
            ks_key_write(stream, key, &r->fitted.settings, 0);
        } else if (strcmp(key->name, "program") == 0 && is_program && r->moves_stitches) {
            write_program_lengths(stream, key, &r->fitted.settings);
        } else {
            write_fitted_keys(stream, r->c, key->name);
        }
    }
    if (r->moves_stitches && !is_program) {
        ks_zones_write(stream, &r->stitches);
    }
    write_fit_comments(stream, r);
}

/* Its chart has a pixel a stitch, as knitted. It has a size only if the case gave one, so that
 * another image can be set. */
static void write_case(FILE *stream, const report *r) {
    ks_case whole = r->fitted;
    ks_chart_settings *chart = &whole.settings.chart;
    chart->mirror = false;
    chart->cell[0] = chart->cell[1] = chart->cell[0] * chart->cell[1] > 1;
    memset(chart->crop, 0, sizeof chart->crop);
    if (whole.settings.has_chart &&
        ks_node_member(ks_node_member(whole.document, "chart"), "size") == NULL) {
        chart->size[0] = chart->size[1] = 0;
    }
    whole.chart = r->stitches;
    (void)fputs("# The case with the result of `knitsim calibrate`, and every default filled in.\n",
                stream);
    ks_case_write(stream, &whole,
                  whole.settings.has_program ? KS_CALIBRATED_PROGRAM : KS_CALIBRATED_CHART);
}

static void write_residuals(FILE *stream, const report *r) {
    (void)fputs("swatch,quantity,measured,simulated,error_percent\n", stream);
    for (const comparison *row = r->comparisons; row < r->comparisons + r->count; row++) {
        ks_write_csv_field(stream, row->swatch);
        (void)fprintf(stream, ",%s,%.6g,%.6g,%.3f\n", row->quantity, row->measured, row->simulated,
                      row->error_percent);
    }
}

static void write_described(ks_json *json, const report *r) {
    const ks_settings *settings = &r->fitted.settings;
    const ks_yarn_settings *yarn = &settings->yarn;
    ks_json_string(json, "relaxation", ks_relaxation_name(settings->relaxation));
    ks_json_number(json, "stitch_length", ks_case_stitch_length(&r->fitted));
    ks_json_begin_object(json, "yarn");
    ks_json_number(json, "count", yarn->count / KS_TEX);
    ks_json_integer(json, "ends", yarn->ends);
    ks_json_number(json, "reference_count", yarn->linear_density / KS_TEX);
    ks_json_number(json, "diameter", yarn->diameter);
    ks_json_number(json, "core_diameter", yarn->core_diameter);
    ks_json_number(json, "fill", yarn->fill);
    ks_json_number(json, "nesting", yarn->nesting);
    ks_json_end_object(json);
    ks_json_begin_object(json, "machine");
    ks_json_number(json, "bed_gap", settings->model.bed_gap);
    ks_json_number(json, "transfer_stretch", settings->model.transfer_stretch);
    ks_json_number(json, "take_down", settings->model.take_down);
    ks_json_end_object(json);
}

static void write_unused(ks_json *json, const ks_unused_list *unused) {
    ks_json_begin_array(json, "unused");
    for (size_t i = 0; i < unused->count; i++) {
        ks_json_begin_object(json, NULL);
        ks_json_string(json, "what", unused->items[i].what);
        ks_json_string(json, "name", unused->items[i].name);
        ks_json_integer(json, "line", unused->items[i].line);
        ks_json_string(json, "reason", unused->items[i].reason);
        ks_json_end_object(json);
    }
    ks_json_end_array(json);
}

static void write_summary(FILE *stream, const report *r) {
    const ks_calibration *c = r->c;
    ks_json json = {.stream = stream};
    ks_json_begin_object(&json, NULL);
    ks_json_integer(&json, "format", FORMAT);
    ks_json_number(&json, "rms_error_percent", 100 * c->error);
    ks_json_integer(&json, "round", c->round);
    write_described(&json, r);
    ks_error_bar_write(&json, &r->fitted);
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
    write_unused(&json, &c->unused);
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

static bool write_design(const ks_case *fitted, const char *folder, ks_error *error) {
    char chart[KS_PATH_SIZE];
    return fitted->settings.has_program
               ? ks_case_copy_design(fitted, folder, KS_CALIBRATED_PROGRAM, error)
               : ks_path_join(chart, folder, KS_CALIBRATED_CHART, error) &&
                     ks_chart_write(&fitted->chart, chart, error);
}

bool ks_calibration_report(const ks_calibration *c, ks_error *error) {
    report r = {.c = c};
    bool ok = gather(&r, error) &&
              write_file(&r, KS_CALIBRATION_RESIDUALS, write_residuals, error) &&
              write_file(&r, KS_CALIBRATION_SUMMARY, write_summary, error) &&
              write_design(&r.fitted, c->options->folder, error) &&
              write_file(&r, KS_CALIBRATED_CASE, write_case, error) &&
              write_file(&r, KS_CALIBRATED_YARN, write_yarn, error);
    if (ok && c->options->log != NULL) {
        ks_warn_of_fit(c, c->options->log);
    }
    ks_case_release(&r.fitted);
    return ok;
}
