#include "cli/cli.h"

static bool run(cli_call *call, ks_error *error) {
    const char *overrides[CLI_MAX_ARGUMENTS + 1];
    (void)cli_texts(call, "--set", overrides);
    return ks_write_loops(call->operands[0], overrides, stdout, stderr, error) == KS_OK;
}

const cli_command cli_command_loops = {
    .name = "loops",
    .operands = "CASE",
    .summary = "List every loop that a program makes, with its parents, as CSV",
    .description =
        "The columns are loop,line,op,bed,needle,carriers,parents. Loops count from 0 in the\n"
        "order made, waste too. The parents are the loops that it is drawn through, from the\n"
        "front of the machine to the back. A .k file may stand in for its case.",
    .options = {CLI_SET},
    .run = run,
};
