/* The files that a calibration reads and writes, and what a resumed one must not change. */
#include <inttypes.h>

#include "base/text.h"
#include "study/calibration.h"

bool ks_calibration_check_options(const ks_calibration_options *options, ks_error *error) {
    if (options == NULL || options->case_path == NULL || options->swatches == NULL ||
        options->folder == NULL) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "a calibration needs a case, swatches and a folder. Set them in the options");
    }
    return true;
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

static void name_files(const ks_calibration *c, int rounds) {
    const char *const results[] = {
        KS_CALIBRATED_YARN, KS_CALIBRATED_CASE, KS_CALIBRATION_RESIDUALS, KS_CALIBRATION_SUMMARY,
        c->designs[0].is_program ? KS_CALIBRATED_PROGRAM : KS_CALIBRATED_CHART};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
        ks_trials_writes(c->trials, "", results[i]);
    }
    ks_trials_reads(c->trials, c->options->swatches);
    for (int i = 0; i < c->swatch_count; i++) {
        ks_trials_reads(c->trials, c->designs[i].path);
        for (int round = 1; round <= rounds && ks_is_run_whole(c, &c->swatches[i]); round++) {
            char folder[KS_ROUND_FOLDER_SIZE];
            ks_round_folder(folder, round, i);
            ks_trials_runs_in(c->trials, folder);
        }
    }
}

bool ks_calibration_open_trials(const ks_calibration *c, int rounds, ks_error *error) {
    const bool leads = c->team->rank == 0;
    ks_case first = {0};
    name_files(c, rounds);
    const bool ok =
        ks_team_agree(c->team, !leads || ks_swatch_load(c, c->swatches, NULL, true, &first, error),
                      error) &&
        ks_trials_open(c->trials, &first, list_inputs, c, error);
    ks_case_release(&first);
    return ok;
}
