#include <errno.h>

#include "base/atomic_file.h"
#include "cli/region.h"

enum { MOST_ROUNDS = 20 };

static bool print_file(const char *folder, const char *name, ks_error *error) {
    char path[KS_PATH_SIZE];
    if (!ks_path_join(path, folder, name, error)) {
        return false;
    }
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        return ks_fail_io(error, "read", path, errno);
    }
    for (int byte = getc(stream); byte != EOF; byte = getc(stream)) {
        (void)putchar(byte);
    }
    (void)fclose(stream);
    return true;
}

static bool run(cli_call *call, ks_error *error) {
    const char *overrides[CLI_MAX_ARGUMENTS + 1];
    (void)cli_texts(call, "--set", overrides);
    ks_run_options job;
    if (!cli_run_options(call, &job, error)) {
        return false;
    }
    ks_calibration_options options = {.case_path = call->operands[0],
                                      .swatches = call->operands[1],
                                      .folder = job.folder,
                                      .overrides = overrides,
                                      .parameters = cli_text(call, "--fit"),
                                      .rounds = -1,
                                      .overwrite = job.overwrite,
                                      .resume = job.resume,
                                      .max_seconds = job.max_seconds,
                                      .log = job.log};
    if (!cli_region(call, &options.region, error) ||
        !cli_integer(call, "--rounds", 0, MOST_ROUNDS, &options.rounds, error)) {
        return false;
    }
    options.repeats_only = options.rounds == 0;
    const char *shown = cli_flag(call, "--json") ? KS_CALIBRATION_SUMMARY : KS_CALIBRATED_YARN;
    return ks_calibrate(call->comm, &options, error) == KS_OK &&
           (call->team.rank != 0 || print_file(options.folder, shown, error));
}

const cli_command cli_command_calibrate = {
    .name = "calibrate",
    .operands = "CASE SWATCHES",
    .summary = "Fit a yarn, and an unknown stitch length, to measured swatches",
    .description =
        "SWATCHES is a CSV file with a row for each swatch, under some of these headings:\n"
        "  wales_per_10cm, courses_per_10cm  the gauge of the chart as an endless repeat; also\n"
        "                                    as in `sts per 4 in`, rows_per_cm, wpi or cpi; or\n"
        "  width_mm, length_mm               a size as seen from above, over\n"
        "  wales, courses                    a region of the chart (13:72), or a count\n"
        "  grams_per_m2, oz_per_yd2          the weight, for a yarn with a count\n"
        "  chart or program, stitch_length_mm, count_ne, count_tex, name\n"
        "                                    where they differ from swatch to swatch\n"
        "By default it fits nesting and take_down, or the diameter of a hard yarn. If the case\n"
        "gives no stitch length, as a ball band does not, it finds that instead of nesting.\n"
        "It can also vary fill, core_diameter, firmness, set, bending, bed_gap and gap.\n"
        "It prints the yarn, for any count and stitch length, and the residuals.\n"
        "It stops and resumes as `run` does.",
    .options = {CLI_OUTPUT("DIR", "for yarn.yaml, a whole case, the residuals and the runs"),
                {.name = "--fit",
                 .value = "NAMES",
                 .help = "the parameters, between commas, such as stitch_length,take_down"},
                CLI_REGION,
                {.name = "--rounds",
                 .value = "N",
                 .help =
                     "run each swatch at most N times (default 3, programs 5; 0: only repeats)"},
                CLI_RESUME_SEARCH,
                {.name = "--overwrite", .help = "replace a calibration that DIR already holds"},
                CLI_MAX_TIME,
                CLI_JSON,
                CLI_SET},
    .collective = true,
    .run = run,
};
