/* What the commands share. A command is one file, command_NAME.c, that defines
 * `const cli_command cli_command_NAME`; the build lists it. */
#ifndef KS_CLI_CLI_H
#define KS_CLI_CLI_H

#include "base/units.h"
#include "knitsim/knitsim.h"
#include "parallel/team.h"

typedef struct cli_option {
    const char *name;  /* `--output` */
    const char *value; /* its placeholder in the help, or NULL for a flag */
    const char *help;
    const char *alias; /* `-o` */
    bool required, repeats;
} cli_option;

/* Options that mean the same in several commands. */
#define CLI_SET                                                                                    \
    {                                                                                              \
        .name = "--set", .value = "KEY=VALUE", .repeats = true,                                    \
        .help = "override a key of the case, as in solver.method=dynamic"                          \
    }
#define CLI_JSON                                                                                   \
    { .name = "--json", .help = "print the result as JSON" }
#define CLI_OUTPUT(placeholder, text)                                                              \
    { .name = "--output", .alias = "-o", .value = (placeholder), .required = true, .help = (text) }
#define CLI_MAX_TIME                                                                               \
    {                                                                                              \
        .name = "--max-time", .value = "TIME",                                                     \
        .help = "stop with a checkpoint and exit code 75 within TIME, such as 3h"                  \
    }
#define CLI_RESUME_SEARCH                                                                          \
    {                                                                                              \
        .name = "--resume",                                                                        \
        .help = "continue from DIR's finished trials and checkpoint, if it has any"                \
    }
#define CLI_RUN_FOLDER                                                                             \
    CLI_OUTPUT("DIR", "the run's folder"),                                                         \
        {.name = "--resume",                                                                       \
         .help = "continue from DIR's newest good checkpoint, if there is one"},                   \
        {.name = "--overwrite", .help = "replace a run that DIR already holds"}, CLI_MAX_TIME

enum { CLI_MAX_OPTIONS = 16, CLI_MAX_ARGUMENTS = 1024 };

typedef struct cli_call cli_call;

typedef struct cli_command {
    const char *name;
    const char *operands;    /* `CASE`, or `CASE SWATCHES`; a last `...` allows more */
    const char *summary;     /* one line */
    const char *description; /* for --help, with its own line breaks; may be NULL */
    cli_option options[CLI_MAX_OPTIONS];
    bool collective; /* runs on every rank; otherwise on rank 0 alone, perhaps without MPI */

    /* On false, main prints the message once and exits with the status. */
    bool (*run)(cli_call *call, ks_error *error);
} cli_command;

extern const cli_command *const cli_commands[];

struct cli_call {
    const cli_command *command;
    MPI_Comm comm; /* for the public API: MPI_COMM_NULL unless the command is collective */
    ks_team team;  /* the same ranks. Only rank 0 prints */
    int launched_ranks;
    const char *operands[CLI_MAX_ARGUMENTS];
    int operand_count;
    struct {
        const cli_option *option;
        const char *value;
    } given[CLI_MAX_ARGUMENTS];
    int given_count;
    bool wants_help;
};

/* `arguments` follow the command's name. */
bool cli_parse(cli_call *call, int count, char **arguments, ks_error *error);
void cli_print_help(const cli_command *command);
void cli_print_overview(void);

/* Opens the first operand with every --set, and prints its warning. */
bool cli_open_case(const cli_call *call, ks_case **the_case, ks_error *error);

/* From the options of CLI_RUN_FOLDER, and --start-from. */
bool cli_run_options(const cli_call *call, ks_run_options *options, ks_error *error);

/* To standard error, unless it is empty. */
void cli_warn(const char *warning);

/* Options are found by their long name. One that was not given leaves `*value` as it was. */
bool cli_flag(const cli_call *call, const char *name);
const char *cli_text(const cli_call *call, const char *name); /* or NULL */
bool cli_integer(const cli_call *call, const char *name, int low, int high, int *value,
                 ks_error *error);
/* Must be above zero. */
bool cli_quantity(const cli_call *call, const char *name, ks_dimension dimension, double *value,
                  ks_error *error);
/* Every value of an option that repeats, then NULL. Returns their count. */
int cli_texts(const cli_call *call, const char *name, const char *values[CLI_MAX_ARGUMENTS + 1]);

/* After a table of sizes. It goes to standard error, since scripts take every line for a number. */
static inline void cli_name_state(const char *relaxation) {
    (void)fflush(stdout);
    (void)fprintf(stderr, "(relaxation: %s)\n", relaxation);
}

#endif
