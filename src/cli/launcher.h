/* Starting MPI under whatever started this process: mpirun, srun or nothing. */
#ifndef KS_CLI_LAUNCHER_H
#define KS_CLI_LAUNCHER_H

#include "knitsim/knitsim.h"

enum { CLI_MPI_NAME_SIZE = 96 };

typedef struct cli_launcher {
    bool expects_mpi;     /* so even a command for one rank must start it */
    int tasks;            /* that it says it started; 0 if it says nothing */
    const char *variable; /* that says so */
} cli_launcher;

/* Reads the environment. If this process is to run alone, hides the launcher from MPI. */
cli_launcher cli_find_launcher(void);

void cli_start_mpi(const cli_launcher *launcher);

/* A launcher made for another MPI starts copies that each think they are the whole run. */
bool cli_check_launcher(const cli_launcher *launcher, int ranks, ks_error *error);

/* The name and version of the MPI library, on one line. It needs no MPI_Init. */
void cli_name_mpi(char name[CLI_MPI_NAME_SIZE]);

#endif
