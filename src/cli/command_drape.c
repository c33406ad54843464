#include "cli/cli.h"
#include "knitsim/drape.h"

static bool run(cli_call *call, ks_error *error) {
    ks_run_options options;
    ks_case *the_case = NULL;
    bool ok = cli_run_options(call, &options, error) && cli_open_case(call, &the_case, error) &&
              ks_drape(call->comm, the_case, &options, NULL, error) == KS_OK;
    ks_case_close(the_case);
    return ok;
}

const cli_command cli_command_drape = {
    .name = "drape",
    .operands = "CASE",
    .summary = "Hang or drop a fabric as a sheet of particles",
    .description =
        "The case's `drape` section gives the method, the pins and the obstacles. The sheet\n"
        "is plain cloth, or the case's knit if it has a chart. `export` writes its surface,\n"
        "and `run --start-from DIR` lays the yarn on it.",
    .options = {CLI_RUN_FOLDER, CLI_SET},
    .collective = true,
    .run = run,
};
