#include <stdlib.h>
#include <string.h>

#include "base/atomic_file.h"
#include "cli/cli.h"
#include "input/knitout/knitout.h"

/* The case must find its design wherever it is saved. So the path is relative only if standard
 * output is known to be a file in a folder that holds the design. */
static void name_design(const char *path, char name[KS_PATH_SIZE]) {
    char *design = realpath(path, NULL);
    char *output = realpath("/proc/self/fd/1", NULL);
    size_t folder = output != NULL ? (size_t)(strrchr(output, '/') + 1 - output) : 0;
    bool beside = design != NULL && output != NULL && strncmp(design, output, folder) == 0;
    (void)snprintf(name, KS_PATH_SIZE, "%s",
                   design == NULL ? path : design + (beside ? folder : 0));
    free(design);
    free(output);
}

static bool run(cli_call *call, ks_error *error) {
    const char *path = call->operands[0];
    char name[KS_PATH_SIZE];
    name_design(path, name);
    if (ks_is_knitout_file(path)) {
        return ks_write_program_case(path, name, stdout, stderr, error) == KS_OK;
    }
    return ks_write_chart_case(path, name, stdout, stderr, error) == KS_OK;
}

const cli_command cli_command_init = {
    .name = "init",
    .operands = "IMAGE|PROGRAM",
    .summary = "Print a commented case file for a chart or a knitout program",
    .description = "The case runs as printed: knitsim init chart.png > case.yaml\n"
                   "For a chart drawn with cells or grid lines it sets chart.cell, and says why.\n"
                   "For a program it lists the stitch numbers and carriers, and marks plain waste.",
    .run = run,
};
