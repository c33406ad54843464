#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/launcher.h"
#include "input/knitout/knitout.h"

/* A scheduler's warning may come before the run listens for it. Blocked, it waits until then.
 * A file size limit should fail a write, as a full disk does, and not end the process. */
static void guard_against_signals(void) {
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, SIGUSR1);
    sigprocmask(SIG_BLOCK, &warning, NULL);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static bool find_command(const char *name, const cli_command **found, ks_error *error) {
    ks_suggestion suggestion = {.typed = name};
    for (const cli_command *const *command = cli_commands; *command != NULL; command++) {
        if (strcmp((*command)->name, name) == 0) {
            *found = *command;
            return true;
        }
        ks_suggestion_offer(&suggestion, (*command)->name);
    }
    if (suggestion.best[0] != '\0') {
        return ks_fail(error, KS_BAD_INPUT, "there is no command `%s`. Did you mean `%s`?", name,
                       suggestion.best);
    }
    return ks_fail(error, KS_BAD_INPUT, "there is no command `%s`. See `knitsim --help`", name);
}

/* Leaves call->command NULL for `--version`, `--mpi-library` and the overview. */
static bool understand(int argc, char **argv, cli_call *call, ks_error *error) {
    if (argc < 2) {
        return ks_fail(error, KS_BAD_INPUT, "name a command. `knitsim --help` lists them");
    }
    if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 ||
        strcmp(argv[1], "-h") == 0) {
        call->wants_help = true;
        return argc == 2 || find_command(argv[2], &call->command, error);
    }
    return strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "--mpi-library") == 0 ||
           (find_command(argv[1], &call->command, error) &&
            cli_parse(call, argc - 2, argv + 2, error));
}

static bool answer_alone(cli_call *call, const char *first_word, ks_error *error) {
    if (call->command == NULL && call->wants_help) {
        cli_print_overview();
    } else if (strcmp(first_word, "--mpi-library") == 0) {
        char name[CLI_MPI_NAME_SIZE];
        cli_name_mpi(name);
        puts(name);
    } else if (call->command == NULL) {
        printf("knitsim %s\n", ks_version());
    } else if (call->wants_help) {
        cli_print_help(call->command);
    } else {
        return call->command->run(call, error);
    }
    return true;
}

static bool flush_results(ks_error *error) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return ks_fail(error, KS_IO_FAILURE, "cannot write to standard output: %s",
                       strerror(errno));
    }
    return true;
}

void cli_warn(const char *warning) {
    ks_print_warnings(stderr, warning);
}

int main(int argc, char **argv) {
    /* Code linked with -ffast-math flushes tiny numbers to zero, for the whole process. */
    (void)fesetenv(FE_DFL_ENV);
    guard_against_signals();
    static cli_call call;
    ks_error error = {.status = KS_OK};
    bool ok = understand(argc, argv, &call, &error);
    bool collective = ok && !call.wants_help && call.command != NULL && call.command->collective;
    const cli_launcher launcher = cli_find_launcher();
    bool uses_mpi = collective || launcher.expects_mpi;
    if (uses_mpi) {
        cli_start_mpi(&launcher);
    }
    ks_team world = uses_mpi ? ks_team_of(MPI_COMM_WORLD) : ks_team_alone();
    call.comm = collective ? MPI_COMM_WORLD : MPI_COMM_NULL;
    call.team = collective ? world : ks_team_alone();
    call.launched_ranks = world.size;
    if (collective) {
        ok = ks_team_agree(&world, cli_check_launcher(&launcher, world.size, &error), &error) &&
             call.command->run(&call, &error);
    } else if (ok && world.rank == 0) {
        ok = answer_alone(&call, argv[1], &error);
    }
    ok = ks_team_agree(&world, ok && flush_results(&error), &error);
    if (!ok && world.rank == 0) {
        (void)fflush(stdout);
        (void)fprintf(stderr, "knitsim: %s%s\n",
                      error.status == KS_STOPPED ? "" : "error: ", error.message);
    }
    if (uses_mpi) {
        /* The launcher ends every rank when one exits with an error, so let rank 0 print first. */
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
    return ok ? KS_OK : (int)error.status;
}
