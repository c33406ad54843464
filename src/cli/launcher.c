#include "cli/launcher.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

extern char **environ;

static bool is_set(const char *variable) {
    return getenv(variable) != NULL;
}

/* 0 unless the variable holds a positive number. */
static int number_in(const char *variable) {
    const char *text = getenv(variable);
    const long number = text != NULL ? strtol(text, NULL, 10) : 0;
    return number > 0 && number <= INT_MAX ? (int)number : 0;
}

static void unset_all(const char *prefix) {
    for (size_t i = 0; environ[i] != NULL;) {
        char name[256];
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        const bool goes = strncmp(name, prefix, strlen(prefix)) == 0 && is_set(name);
        i = goes && unsetenv(name) == 0 ? 0 : i + 1;
    }
}

static bool under_mpirun(void) {
    return is_set("OMPI_COMM_WORLD_SIZE") || is_set("MV2_COMM_WORLD_SIZE") ||
           is_set("MPI_LOCALNRANKS");
}

static bool is_slurm_task(void) {
    return number_in("SLURM_TASK_PID") == getpid();
}

/* The tasks of an srun typed at that shell inherit its variables, but have no terminal. */
static bool typed_at_slurm_shell(void) {
    const bool may_be = is_set("SLURM_PTY_PORT") && !is_slurm_task();
    const int terminal = may_be ? open("/dev/tty", O_RDONLY | O_NONBLOCK) : -1;
    return terminal >= 0 && close(terminal) == 0;
}

/* A job that was submitted from a step inherits that step's variables. */
static bool run_by_batch_script(void) {
    char path[64];
    char command[4096] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/cmdline", number_in("SLURM_TASK_PID"));
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return false;
    }
    const size_t length = fread(command, 1, sizeof command - 1, file);
    (void)fclose(file);
    for (size_t i = 0; i < length; i += strlen(command + i) + 1) {
        if (strstr(command + i, "/slurm_script") != NULL) {
            return true;
        }
    }
    return false;
}

static void hide_srun(void) {
    const char *space = getenv("PMIX_NAMESPACE");
    if (space != NULL && strncmp(space, "slurm", strlen("slurm")) == 0) {
        unset_all("PMIX_");
    }
    const char *job = getenv("PMI_JOBID"); /* SLURM's is JOB.STEP */
    if (job != NULL && strchr(job, '.') != NULL && is_set("SLURM_STEP_ID")) {
        unset_all("PMI_");
    }
    unset_all("SLURM_STEP");
}

cli_launcher cli_find_launcher(void) {
    const bool independent = number_in("KNITSIM_INDEPENDENT") > 0;
    if (!under_mpirun() && (independent || typed_at_slurm_shell() || run_by_batch_script())) {
        hide_srun();
    }
    cli_launcher launcher = {.expects_mpi = under_mpirun() || is_set("PMIX_RANK") ||
                                            is_set("PMI_RANK") || is_set("ALPS_APP_PE")};
    /* SLURM's comes last: in a job, mpirun's ranks inherit it from the step of its daemons. */
    static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE",
                                         "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; !independent && !launcher.tasks && i < sizeof counts / sizeof *counts; i++) {
        launcher.variable = counts[i];
        launcher.tasks = number_in(counts[i]);
    }
    return launcher;
}

static const char *describe_mpi(void) {
    static char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    return text;
}

/* NULL for a library that does not say how it was configured. */
static const char *mpich_options(void) {
    return strstr(describe_mpi(), "MPICH configure:");
}

static bool asks_for_pmix(const char *options) {
    return options != NULL &&
           (strstr(options, "with-pmix") != NULL || strstr(options, "=pmix") != NULL);
}

#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
/* A child asks, since asking fixes settings that MPI_Init has yet to choose. */
static bool built_for_pmi(void) {
    const pid_t child = fork();
    if (child == 0) {
        int ignored;
        _exit(MPI_T_init_thread(MPI_THREAD_SINGLE, &ignored) == MPI_SUCCESS &&
              MPI_T_category_get_index("opal_pmix_s1", &ignored) != MPI_SUCCESS &&
              MPI_T_category_get_index("opal_pmix_s2", &ignored) != MPI_SUCCESS &&
              MPI_T_category_get_index("opal_pmix_cray", &ignored) != MPI_SUCCESS);
    }
    int status;
    return child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status) ||
           WEXITSTATUS(status) == 0;
}

/* Before version 5, Open MPI aborts in a step whose plugin it does not know. */
static bool leave_foreign_launcher(const cli_launcher *launcher) {
    return is_set("SLURM_STEP_ID") && !is_set("PMIX_RANK") && !is_set("OMPI_COMM_WORLD_SIZE") &&
           (launcher->tasks <= 1 || !built_for_pmi()) && unsetenv("SLURM_STEP_ID") == 0;
}
#else
/* MPICH aborts under PMIx, unless it was built for it. */
static bool leave_foreign_launcher(const cli_launcher *launcher) {
    const char *options = mpich_options();
    const bool leaves = launcher->tasks > 0 && is_set("PMIX_RANK") && !is_set("PMI_RANK") &&
                        options != NULL && !asks_for_pmix(options);
    if (leaves) {
        unset_all("PMIX_");
    }
    return leaves;
}
#endif

/* Spares a lone process Open MPI's daemon. All such processes would then share a session folder,
 * which one may remove as another starts, so each names its own. Open MPI makes and removes it.
 * The user's own settings win, and other MPI libraries ignore these. */
static void isolate_lone_process(void) {
    const char *base = getenv("TMPDIR");
    char folder[4096];
    (void)snprintf(folder, sizeof folder, "%s/ompi.knitsim.%ld.%ld",
                   base != NULL && *base != '\0' ? base : "/tmp", (long)getuid(), (long)getpid());
    (void)setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    (void)setenv("OMPI_MCA_orte_top_session_dir", folder, 0);
}

void cli_start_mpi(const cli_launcher *launcher) {
    /* Starting alone lets a single task run, and gives several a message of our own. */
    if (leave_foreign_launcher(launcher) || !launcher->expects_mpi) {
        isolate_lone_process();
    }
    MPI_Init(NULL, NULL);
}

void cli_name_mpi(char name[CLI_MPI_NAME_SIZE]) {
    static const char suffix[] = " with PMIx";
    const char *text = describe_mpi();
    size_t length = 0;
    for (; strchr(",\n", *text) == NULL && length < CLI_MPI_NAME_SIZE - sizeof suffix; text++) {
        if (!isblank((unsigned char)*text)) {
            name[length++] = *text;
        } else if (length > 0 && name[length - 1] != ' ') {
            name[length++] = ' ';
        }
    }
    (void)snprintf(name + length, sizeof suffix, "%s",
                   asks_for_pmix(mpich_options()) ? suffix : "");
}

bool cli_check_launcher(const cli_launcher *launcher, int ranks, ks_error *error) {
    if (launcher->tasks == 0 || launcher->tasks == ranks) {
        return true;
    }
    /* Some other launcher has joined the ranks, and the step is that of its daemons. */
    if (ranks > 1 && strcmp(launcher->variable, "SLURM_STEP_NUM_TASKS") == 0) {
        return true;
    }
    char mpi[CLI_MPI_NAME_SIZE];
    cli_name_mpi(mpi);
    return ks_fail(error, KS_BAD_INPUT,
                   "the launcher started %d tasks (%s), but MPI sees %d: it does not match the MPI "
                   "that knitsim was built with, %s. Use that MPI's own mpirun, or srun "
                   "--mpi=%s. For copies that are meant to run apart, set KNITSIM_INDEPENDENT=1",
                   launcher->tasks, launcher->variable, ranks, mpi,
                   strstr(mpi, "Open MPI") != NULL || strstr(mpi, "PMIx") != NULL ? "pmix"
                                                                                  : "pmi2");
}
