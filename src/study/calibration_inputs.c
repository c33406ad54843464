/* Whether a calibration may use its folder, and what a resumed one must not change. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "study/calibration.h"

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool check_inputs_survive(const ks_calibration_options *options, ks_error *error) {
    static const char *const results[] = {KS_CALIBRATED_YARN, KS_CALIBRATED_CASE,
                                          KS_CALIBRATION_RESIDUALS, KS_CALIBRATION_SUMMARY};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
        char path[KS_PATH_SIZE];
        if (!ks_path_join(path, options->folder, results[i], error)) {
            return false;
        }
        if (is_same_file(path, options->case_path) || is_same_file(path, options->swatches)) {
            return ks_fail(error, KS_BAD_INPUT,
                           "%s is an input, and the result would replace it. Give another folder",
                           path);
        }
    }
    return true;
}

bool ks_calibration_check_options(const ks_calibration_options *options, ks_error *error) {
    if (options == NULL || options->case_path == NULL || options->swatches == NULL ||
        options->folder == NULL) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "a calibration needs a case, swatches and a folder. Set them in the options");
    }
    char path[KS_PATH_SIZE];
    return check_inputs_survive(options, error) &&
           ks_path_join(path, options->folder, KS_CALIBRATED_YARN, error) &&
           (options->overwrite || options->resume || access(path, F_OK) != 0 ||
            ks_fail(error, KS_BAD_INPUT, "%s exists. Give --overwrite, or another folder", path));
}

static void list_swatch(const ks_calibration *c, int index, FILE *stream) {
    const ks_swatch *swatch = &c->swatches[index];
    const ks_swatch_design *design = &c->designs[index];
    const ks_cell_range cells = design->cells;
    const struct {
        const char *name;
        double value;
        ks_dimension dimension;
    } columns[] = {{"width", swatch->measured[KS_SWATCH_WIDTH], KS_LENGTH},
                   {"length", swatch->measured[KS_SWATCH_LENGTH], KS_LENGTH},
                   {"grams_per_m2", swatch->measured[KS_SWATCH_WEIGHT], KS_PURE_NUMBER},
                   {"wales", swatch->stitches[0], KS_PURE_NUMBER},
                   {"courses", swatch->stitches[1], KS_PURE_NUMBER},
                   {"stitch_length", swatch->stitch_length, KS_LENGTH},
                   {"count", swatch->count, KS_LINEAR_DENSITY}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        char name[2 * KS_NUMBER_SIZE] = "";
        ks_append(name, sizeof name, "swatch %d's %s", index + 1, columns[i].name);
        ks_trials_list_quantity(stream, name, columns[i].value, columns[i].dimension);
    }
    if (swatch->length_is_blank) {
        (void)fprintf(stream, "swatch %d's stitch_length: empty\n", index + 1);
    }
    if (!ks_swatch_is_endless(swatch)) {
        (void)fprintf(stream, "swatch %d's region: --wales %d:%d --courses %d:%d\n", index + 1,
                      cells.column + 1, cells.column + cells.columns, cells.row + 1,
                      cells.row + cells.rows);
    }
    (void)fprintf(stream, "swatch %d's %s or case: %016" PRIx64 "\n", index + 1,
                  design->is_program ? "program" : "chart", design->physics);
}

static void list_inputs(const void *context, FILE *stream) {
    const ks_calibration *c = context;
    (void)fputs("command: calibrate\n", stream);
    for (int i = 0; i < c->parameter_count; i++) {
        (void)fprintf(stream, "%s%s%s", i == 0 ? "--fit: " : "", c->parameters[i].kind->name,
                      i + 1 < c->parameter_count ? "," : "\n");
    }
    if (c->options->repeats_only || c->options->rounds > 0) {
        (void)fprintf(stream, "--rounds: %d\n", c->options->repeats_only ? 0 : c->options->rounds);
    }
    (void)fprintf(stream, "the number of swatches: %d\n", c->swatch_count);
    for (int i = 0; i < c->swatch_count; i++) {
        list_swatch(c, i, stream);
    }
}

static bool check_no_stranger(const ks_calibration *c, ks_error *error) {
    char path[KS_PATH_SIZE];
    return !c->options->resume || c->trials->resumed ||
           (ks_path_join(path, c->options->folder, KS_CALIBRATED_YARN, error) &&
            (access(path, F_OK) != 0 ||
             ks_trials_refuse_stranger(c->trials, KS_CALIBRATED_YARN, error)));
}

bool ks_calibration_open_trials(const ks_calibration *c, ks_error *error) {
    const bool leads = c->team->rank == 0;
    ks_case first = {0};
    const bool ok =
        ks_team_agree(c->team, !leads || ks_swatch_load(c, c->swatches, NULL, true, &first, error),
                      error) &&
        ks_trials_open(c->trials, &first, list_inputs, c, error) &&
        ks_team_agree(c->team, !leads || check_no_stranger(c, error), error);
    ks_case_release(&first);
    return ok;
}
