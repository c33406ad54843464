/* A mapped file, and not an MPI window, since closing a case must not wait for other ranks. */
#include "parallel/node_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/atomic_file.h"

static bool fail(const char *path, int cause, ks_error *error) {
    return ks_fail(error, KS_IO_FAILURE,
                   "cannot share the program's loops through %s: %s. Set TMPDIR to a folder on the "
                   "node that has room",
                   path, strerror(cause));
}

/* Makes the file if `path` is a pattern for mkstemp. */
static bool map_file(ks_node_copy *copy, char *path, bool makes, size_t size, ks_error *error) {
    const int file = makes ? mkstemp(path) : open(path, O_RDONLY);
    if (file < 0) {
        return fail(path, errno, error);
    }
    int cause = makes ? posix_fallocate(file, 0, (off_t)size) : 0;
    if (cause == 0) {
        void *bytes = mmap(NULL, size, PROT_READ | (makes ? PROT_WRITE : 0), MAP_SHARED, file, 0);
        cause = bytes == MAP_FAILED ? errno : 0;
        *copy = cause == 0 ? (ks_node_copy){bytes, size} : *copy;
    }
    (void)close(file);
    return cause == 0 || fail(path, cause, error);
}

static void fill(ks_node_copy *copy, ks_team *team, bool leads, const void *bytes) {
    MPI_Comm comm;
    MPI_Comm_split(team->comm, leads ? 0 : MPI_UNDEFINED, team->rank, &comm);
    if (leads) {
        if (team->rank == 0) {
            memcpy(copy->bytes, bytes, copy->size);
        }
        ks_team leaders = ks_team_of(comm);
        ks_team_broadcast(&leaders, copy->bytes, copy->size);
        MPI_Comm_free(&comm);
    }
}

bool ks_node_copy_create(ks_node_copy *copy, ks_team *team, const void *bytes, size_t size,
                         ks_error *error) {
    MPI_Comm comm;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &comm);
    ks_team node = ks_team_of(comm);
    const bool leads = node.rank == 0;
    const char *folder = getenv("TMPDIR");
    char path[KS_PATH_SIZE] = "";
    ks_team_broadcast(team, &size, sizeof size);
    bool ok = !leads || (ks_path_join(path, folder != NULL && *folder != '\0' ? folder : "/tmp",
                                      "knitsim-XXXXXX", error) &&
                         map_file(copy, path, true, size, error));
    ks_team_broadcast(&node, path, sizeof path);
    ok = ks_team_agree(team, ok, error) &&
         ks_team_agree(team, leads || map_file(copy, path, false, size, error), error);
    if (leads) {
        (void)unlink(path);
    }
    if (ok) {
        fill(copy, team, leads, bytes);
        MPI_Barrier(comm);
    }
    MPI_Comm_free(&comm);
    return ok;
}

void ks_node_copy_release(ks_node_copy *copy) {
    if (copy->bytes != NULL) {
        (void)munmap(copy->bytes, copy->size);
    }
    *copy = (ks_node_copy){0};
}
