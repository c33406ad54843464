#include <string.h>

#include "base/atomic_file.h"
#include "base/pool.h"
#include "case/case.h"
#include "cli/cli.h"
#include "store/ownership.h"

static bool read_test(const cli_call *call, ks_tensile_test *test, ks_error *error) {
    *test = (ks_tensile_test){.max_load = 0.2, .steps = 20, .unload = cli_flag(call, "--unload")};
    const char *direction = cli_text(call, "--direction");
    if (direction != NULL && strcmp(direction, "wale") == 0) {
        test->direction = KS_ALONG_WALE;
    } else if (direction != NULL && strcmp(direction, "course") != 0) {
        return ks_fail(error, KS_BAD_INPUT, "--direction %.60s: write course or wale", direction);
    }
    return cli_quantity(call, "--max-load", KS_STIFFNESS, &test->max_load, error) &&
           cli_integer(call, "--steps", 1, KS_MOST_TENSILE_STEPS, &test->steps, error);
}

static void write_curve(FILE *stream, const ks_tensile_point *points, int count) {
    (void)fputs("force_n,extension_mm,load_n_per_mm,strain,transverse_strain,thickness_mm,"
                "max_yarn_strain,max_overlap\n",
                stream);
    for (const ks_tensile_point *p = points; p < points + count; p++) {
        (void)fprintf(stream, "%.6g,%.6g,%.6g,%.6f,%.6f,%.6g,%.6f,%.6f\n", p->force, p->extension,
                      p->load, p->strain, p->transverse_strain, p->thickness, p->max_strain,
                      p->max_overlap);
    }
}

/* A test that fails part of the way still gives the curve up to there. */
static bool pull(const ks_case *the_case, const ks_tensile_test *test, ks_tensile_point *points,
                 const char *path, ks_error *error) {
    ks_atomic_file file = {.stream = stdout};
    const char *const inputs[] = {the_case->path, the_case->design_path, NULL};
    if (path != NULL &&
        !(ks_may_write_file(path, NULL, inputs, error) && ks_atomic_open(&file, path, error))) {
        return false;
    }
    int count = 0;
    bool ok = ks_tensile(the_case, test, points, &count, error) == KS_OK;
    if (count > 0) {
        write_curve(file.stream, points, count);
        (void)fprintf(stderr, "Sizes and strains start from the relaxed fabric (relaxation: %s)\n",
                      points->relaxation);
    }
    if (path != NULL && count == 0) {
        ks_atomic_discard(&file);
    }
    return (path == NULL || count == 0 || ks_atomic_commit(&file, error)) && ok;
}

static bool run(cli_call *call, ks_error *error) {
    ks_tensile_test test;
    ks_case *the_case = NULL;
    if (!read_test(call, &test, error) || !cli_open_case(call, &the_case, error)) {
        return false;
    }
    ks_pool pool = {0};
    ks_tensile_point *points = KS_NEW(&pool, ks_tensile_point, 2 * test.steps + 1);
    bool ok = ks_pool_check(&pool, error) &&
              pull(the_case, &test, points, cli_text(call, "--output"), error);
    ks_pool_release(&pool);
    ks_case_close(the_case);
    return ok;
}

const cli_command cli_command_tensile = {
    .name = "tensile",
    .operands = "CASE",
    .summary = "Pull the chart as an endless repeat, for force against extension as CSV",
    .description = "The load is per width of relaxed fabric, and the fabric is free to narrow.\n"
                   "yarn.friction acts at the contacts.",
    .options = {{.name = "--direction", .value = "AXIS", .help = "course (the default) or wale"},
                {.name = "--max-load", .value = "LOAD", .help = "the greatest; default 0.2N/mm"},
                {.name = "--steps", .value = "N", .help = "rows up to that load; default 20"},
                {.name = "--unload", .help = "then return to no load"},
                {.name = "--output",
                 .alias = "-o",
                 .value = "FILE",
                 .help = "write the CSV there, in place of standard output"},
                CLI_SET},
    .run = run,
};
