/* The arguments of the commands that take a case. */
#include "cli/cli.h"

bool cli_open_case(const cli_call *call, ks_case **the_case, ks_error *error) {
    const char *overrides[CLI_MAX_ARGUMENTS + 1];
    (void)cli_texts(call, "--set", overrides);
    if (ks_case_open(call->comm, call->operands[0], overrides, the_case, error) != KS_OK) {
        return false;
    }
    cli_warn(ks_case_warning(*the_case));
    return true;
}

bool cli_run_options(const cli_call *call, ks_run_options *options, ks_error *error) {
    *options = (ks_run_options){.folder = cli_text(call, "--output"),
                                .resume = cli_flag(call, "--resume"),
                                .overwrite = cli_flag(call, "--overwrite"),
                                .start_from = cli_text(call, "--start-from"),
                                .log = stderr};
    if (options->resume && options->overwrite) {
        return ks_fail(error, KS_BAD_INPUT,
                       "--resume keeps the folder's run and --overwrite replaces it. Give one");
    }
    return cli_quantity(call, "--max-time", KS_TIME, &options->max_seconds, error);
}
