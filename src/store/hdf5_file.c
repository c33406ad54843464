#define _GNU_SOURCE /* NOLINT: for fallocate and sync_file_range */
#include "store/hdf5_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "store/hdf5_slab.h"
#include "store/seal.h"

enum { LONGEST_MPI_PATH = 200 };

static hid_t create_with(const char *path, hid_t access) {
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    (void)H5Pset_userblock(creation, KS_SEAL_SIZE);
    (void)H5Pset_obj_track_times(creation, false);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    (void)H5Pclose(creation);
    return file;
}

/* Open MPI aborts on a long path, and ROMIO takes a colon for the end of a driver's name. */
static hid_t create_by_short_name(const char *path, hid_t access) {
    char name[KS_PATH_SIZE];
    const char *last = ks_path_split(name, path);
    int folder = open(name, O_RDONLY | O_CLOEXEC);
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d/%s", folder, last);
    hid_t file = create_with(name, access);
    (void)close(folder);
    return file;
}

hid_t ks_hdf5_create(ks_team *team, const char *path) {
    hid_t access = ks_hdf5_access();
    (void)H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    (void)H5Pset_alignment(access, 0, 8); /* the checksum works on whole words */
    (void)H5Pset_meta_block_size(access, KS_METADATA_ROOM * 3 / 4);
    if (team->size > 1) {
        /* We use no shared file pointer, and one that a killed run left can hang Open MPI. */
        (void)setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
        (void)H5Pset_fapl_mpio(access, team->comm, MPI_INFO_NULL);
    }
    bool awkward = team->size > 1 && (strlen(path) > LONGEST_MPI_PATH || strchr(path, ':') != NULL);
    hid_t file = awkward ? create_by_short_name(path, access) : create_with(path, access);
    (void)H5Pclose(access);
    return file;
}

bool ks_reserve_space(int descriptor, uint64_t begin, uint64_t metadata, uint64_t data) {
    int failure;
    do {
        failure = fallocate(descriptor, 0, (off_t)begin, (off_t)(metadata + data)) == 0 ? 0 : errno;
    } while (failure == EINTR);
    if (failure == EOPNOTSUPP || failure == ENOSYS || failure == EINVAL) {
        failure = posix_fallocate(descriptor, (off_t)begin, (off_t)metadata); /* by writing to it */
    }
    errno = failure;
    return failure == 0 || failure == EOPNOTSUPP || failure == EINVAL;
}

void ks_start_writeback(int descriptor) {
    (void)sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}
