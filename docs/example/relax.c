/* Relaxes a case through the C API, and prints the fabric's size: relax CASE FOLDER
 * It is both C and C++. */
#include <stdio.h>

#include <knitsim/knitsim.h>

static ks_status relax(const char *path, const char *folder, ks_dimensions *size, ks_error *error) {
    ks_case *the_case = NULL;
    ks_status status = ks_case_open(MPI_COMM_WORLD, path, NULL, &the_case, error);
    if (status == KS_OK) {
        ks_run_options options = {.folder = folder, .resume = true};
        status = ks_run(MPI_COMM_WORLD, the_case, &options, NULL, error);
    }
    ks_case_close(the_case);
    ks_region everything = {0};
    return status == KS_OK ? ks_measure(MPI_COMM_WORLD, folder, everything, size, error) : status;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    ks_dimensions size = {0};
    ks_error error = {KS_BAD_INPUT, "usage: relax CASE FOLDER"};
    ks_status status = argc == 3 ? relax(argv[1], argv[2], &size, &error) : error.status;
    if (rank == 0 && status == KS_OK) {
        printf("%.1f x %.1f mm\n", size.width, size.length);
    } else if (rank == 0) {
        fprintf(stderr, "%s\n", error.message);
    }

    MPI_Finalize();
    return (int)status;
}
