#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"

static int option_count(const cli_command *command) {
    int count = 0;
    while (count < CLI_MAX_OPTIONS && command->options[count].name != NULL) {
        count++;
    }
    return count;
}

static bool find_option(const cli_command *command, const char *typed, const cli_option **found,
                        ks_error *error) {
    ks_suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    ks_suggestion_offer(&suggestion, "help");
    for (int i = 0; i < option_count(command); i++) {
        *found = &command->options[i];
        if (strcmp(typed, (*found)->name) == 0 ||
            ((*found)->alias != NULL && strcmp(typed, (*found)->alias) == 0)) {
            return true;
        }
        ks_suggestion_offer(&suggestion, (*found)->name + 2);
    }
    if (suggestion.best[0] != '\0') {
        return ks_fail(error, KS_BAD_INPUT, "`%s` has no option %s. Did you mean --%s?",
                       command->name, typed, suggestion.best);
    }
    return ks_fail(error, KS_BAD_INPUT, "`%s` has no option %s. See `knitsim %s --help`",
                   command->name, typed, command->name);
}

/* Takes `--name`, `--name=value` or `--name value`, and steps `*index` past a separate value. */
static bool take_option(cli_call *call, int count, char **arguments, int *index, ks_error *error) {
    const char *argument = arguments[*index];
    size_t length = strcspn(argument, "=");
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)length, argument);
    const cli_option *option = NULL;
    if (!find_option(call->command, name, &option, error)) {
        return false;
    }
    const char *value = argument[length] == '=' ? argument + length + 1 : NULL;
    if (option->value == NULL && value != NULL) {
        return ks_fail(error, KS_BAD_INPUT, "%s takes no value", name);
    }
    if (option->value != NULL && value == NULL && *index + 1 < count &&
        strncmp(arguments[*index + 1], "--", 2) != 0) {
        value = arguments[++*index];
    }
    if (option->value != NULL && (value == NULL || *value == '\0')) {
        return ks_fail(error, KS_BAD_INPUT, "%s needs a value: %s %s", name, name, option->value);
    }
    if (option->value != NULL && !option->repeats && cli_flag(call, option->name)) {
        return ks_fail(error, KS_BAD_INPUT, "%s is given twice. Keep one", name);
    }
    call->given[call->given_count].option = option;
    call->given[call->given_count++].value = value;
    return true;
}

static void format_usage(const cli_command *command, char *usage, size_t size) {
    (void)snprintf(usage, size, "knitsim %s %s", command->name, command->operands);
    bool has_optional = false;
    for (int i = 0; i < option_count(command); i++) {
        const cli_option *option = &command->options[i];
        if (option->required) {
            ks_append(usage, size, " %s %s", option->alias != NULL ? option->alias : option->name,
                      option->value);
        }
        has_optional |= !option->required;
    }
    ks_append(usage, size, "%s", has_optional ? " [OPTIONS]" : "");
}

static bool check_complete(const cli_call *call, ks_error *error) {
    const cli_command *command = call->command;
    char usage[256];
    format_usage(command, usage, sizeof usage);
    int wanted = command->operands[0] != '\0';
    for (const char *c = command->operands; *c != '\0'; c++) {
        wanted += *c == ' ';
    }
    if (call->operand_count < wanted) {
        return ks_fail(error, KS_BAD_INPUT, "`%s` needs %s. Usage: %s", command->name,
                       command->operands, usage);
    }
    if (call->operand_count > wanted && strstr(command->operands, "...") == NULL) {
        return ks_fail(error, KS_BAD_INPUT,
                       "unexpected argument `%s`; a value with a space needs quotes. Usage: %s",
                       call->operands[wanted], usage);
    }
    for (int i = 0; i < option_count(command); i++) {
        const cli_option *option = &command->options[i];
        if (option->required && !cli_flag(call, option->name)) {
            return ks_fail(error, KS_BAD_INPUT, "`%s` needs %s %s. Usage: %s", command->name,
                           option->alias != NULL ? option->alias : option->name, option->value,
                           usage);
        }
    }
    return true;
}

bool cli_parse(cli_call *call, int count, char **arguments, ks_error *error) {
    if (count > CLI_MAX_ARGUMENTS) {
        return ks_fail(error, KS_BAD_INPUT, "more than %d arguments. Put the keys in the case file",
                       CLI_MAX_ARGUMENTS);
    }
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++) {
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0) {
            call->wants_help = true;
            return true;
        }
    }
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        if (options_ended || arguments[i][0] != '-' || arguments[i][1] == '\0') {
            call->operands[call->operand_count++] = arguments[i];
        } else if (strcmp(arguments[i], "--") == 0) {
            options_ended = true;
        } else if (!take_option(call, count, arguments, &i, error)) {
            return false;
        }
    }
    return check_complete(call, error);
}

void cli_print_help(const cli_command *command) {
    char usage[256];
    format_usage(command, usage, sizeof usage);
    printf("Usage: %s\n\n%s.\n", usage, command->summary);
    if (command->description != NULL) {
        printf("\n%s\n", command->description);
    }
    printf("\nOptions:\n");
    for (int i = 0; i < option_count(command); i++) {
        const cli_option *option = &command->options[i];
        char form[64] = "";
        if (option->alias != NULL) {
            ks_append(form, sizeof form, "%s, ", option->alias);
        }
        ks_append(form, sizeof form, "%s %s", option->name,
                  option->value != NULL ? option->value : "");
        printf("  %-24s %s\n", form, option->help);
    }
    printf("  %-24s %s\n", "-h, --help", "show this help");
}

void cli_print_overview(void) {
    printf("Usage: knitsim COMMAND [ARGUMENTS]\n\n"
           "Predicts the relaxed shape and size of weft-knitted fabric, yarn by yarn.\n"
           "Runs alone, or under mpirun or srun.\n\nCommands:\n");
    for (const cli_command *const *command = cli_commands; *command != NULL; command++) {
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    }
    printf("\n`knitsim COMMAND --help` describes one; `knitsim --version` prints the version,\n"
           "and `knitsim --mpi-library` the MPI that it runs on.\n"
           "Exit codes: 0 done, 2 bad input, 3 not converged or damaged, 4 I/O failure,\n"
           "75 stopped with a checkpoint.\n");
}

bool cli_flag(const cli_call *call, const char *name) {
    const char *values[CLI_MAX_ARGUMENTS + 1];
    return cli_texts(call, name, values) > 0;
}

const char *cli_text(const cli_call *call, const char *name) {
    const char *values[CLI_MAX_ARGUMENTS + 1];
    (void)cli_texts(call, name, values);
    return values[0];
}

int cli_texts(const cli_call *call, const char *name, const char *values[CLI_MAX_ARGUMENTS + 1]) {
    int count = 0;
    for (int i = 0; i < call->given_count; i++) {
        if (strcmp(call->given[i].option->name, name) == 0) {
            values[count++] = call->given[i].value;
        }
    }
    values[count] = NULL;
    return count;
}

bool cli_integer(const cli_call *call, const char *name, int low, int high, int *value,
                 ks_error *error) {
    const char *text = cli_text(call, name);
    long long number;
    if (text == NULL) {
        return true;
    }
    if (!ks_integer_parse(text, &number, error) || number < low || number > high) {
        return ks_fail(error, KS_BAD_INPUT, "%s %s: give a whole number from %d to %d", name, text,
                       low, high);
    }
    *value = (int)number;
    return true;
}

bool cli_quantity(const cli_call *call, const char *name, ks_dimension dimension, double *value,
                  ks_error *error) {
    const char *text = cli_text(call, name);
    if (text == NULL) {
        return true;
    }
    if (!ks_quantity_parse(text, dimension, value, error)) {
        return ks_fail(error, KS_BAD_INPUT, "%s: %s", name, error->message);
    }
    return *value > 0 || ks_fail(error, KS_BAD_INPUT, "%s %s: must be above zero", name, text);
}
