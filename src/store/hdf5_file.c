#define _GNU_SOURCE /* NOLINT: for fallocate */
#include "store/hdf5_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "store/hdf5_slab.h"
#include "store/seal.h"

enum {
    METADATA_ROOM = 1 << 14, /* more than the library adds to a file for one more dataset */
    ATTRIBUTE_OVERHEAD = 128,
};

static bool reserve(int descriptor, uint64_t begin, uint64_t size) {
    int failure;
    do {
        failure = fallocate(descriptor, 0, (off_t)begin, (off_t)size) == 0 ? 0 : errno;
    } while (failure == EINTR);
    if (failure == EOPNOTSUPP || failure == ENOSYS || failure == EINVAL) {
        /* This pads the file, as on NFS before 4.2. Unless it is synced, the padding may reach the
         * server after another node's rows. */
        failure = posix_fallocate(descriptor, (off_t)begin, (off_t)size);
        failure = failure == 0 && fdatasync(descriptor) != 0 ? errno : failure;
    }
    errno = failure;
    return failure == 0 || failure == EOPNOTSUPP || failure == EINVAL;
}

/* Claims disk space on both sides of the rows to come, so that a full disk fails here: the library
 * crashes if it cannot write its metadata. */
static bool make_room(ks_hdf5_file *file, uint64_t row_bytes) {
    const uint64_t end = file->extent_count > 0 ? file->extents[file->extent_count - 1].end : 0;
    const uint64_t room = 2 * file->attribute_bytes + METADATA_ROOM;
    const uint64_t starts[] = {end, end + row_bytes};
    for (int i = 0; i < 2; i++) {
        if (starts[i] + room > file->reserved) {
            const uint64_t begin = starts[i] > file->reserved ? starts[i] : file->reserved;
            file->reserved = starts[i] + 2 * room; /* with some to spare, to save calls */
            if (!reserve(file->descriptor, begin, file->reserved - begin)) {
                return false;
            }
        }
    }
    return true;
}

bool ks_hdf5_create(ks_hdf5_file *file, const char *path, int descriptor) {
    *file = (ks_hdf5_file){.id = H5I_INVALID_HID, .descriptor = descriptor};
    if (!reserve(descriptor, 0, 2 * (uint64_t)METADATA_ROOM)) {
        return false;
    }
    hid_t access = ks_hdf5_access();
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    (void)H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    (void)H5Pset_alignment(access, 0, 8); /* the checksum works on whole words */
    (void)H5Pset_meta_block_size(access, METADATA_ROOM * 3 / 4);
    (void)H5Pset_userblock(creation, KS_SEAL_SIZE);
    (void)H5Pset_obj_track_times(creation, false);
    file->id = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    (void)H5Pclose(creation);
    (void)H5Pclose(access);
    return file->id >= 0 && make_room(file, 0);
}

bool ks_hdf5_close(ks_hdf5_file *file) {
    return file->id < 0 || H5Fclose(file->id) >= 0;
}

bool ks_hdf5_set_attribute(ks_hdf5_file *file, const char *name, hid_t type, const void *value) {
    file->attribute_bytes += H5Tget_size(type) + ATTRIBUTE_OVERHEAD;
    if (!make_room(file, 0)) {
        return false;
    }
    hid_t scalar = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(file->id, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok = H5Awrite(attribute, type, value) >= 0;
    (void)H5Aclose(attribute);
    (void)H5Sclose(scalar);
    return ok;
}

/* The library would make it too, but with the time of day in it. */
static void create_group_of(hid_t file, const char *name) {
    char group[KS_PATH_SIZE];
    if (ks_path_split(group, name) != name && H5Lexists(file, group, H5P_DEFAULT) == 0) {
        hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
        (void)H5Pset_obj_track_times(creation, false);
        (void)H5Gclose(H5Gcreate2(file, group, H5P_DEFAULT, creation, H5P_DEFAULT));
        (void)H5Pclose(creation);
    }
}

static hid_t create_dataset(hid_t file, const char *name, hid_t type, int64_t rows, int width) {
    const hsize_t shape[2] = {(hsize_t)rows, (hsize_t)width};
    hid_t space = H5Screate_simple(width == 1 ? 1 : 2, shape, NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    (void)H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    (void)H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    (void)H5Pset_obj_track_times(creation, false);
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    (void)H5Pclose(creation);
    (void)H5Sclose(space);
    return dataset;
}

bool ks_hdf5_add_dataset(ks_hdf5_file *file, const char *name, ks_number_type type, int64_t rows,
                         int width, int64_t *offset) {
    const uint64_t bytes = (uint64_t)rows * (uint64_t)width * ks_number_size(type);
    if (file->extent_count == KS_MAX_DATASETS || !make_room(file, bytes)) {
        return false;
    }
    create_group_of(file->id, name);
    hid_t dataset = create_dataset(file->id, name, ks_hdf5_type(type), rows, width);
    *offset = 0;
    if (dataset >= 0 && bytes > 0) {
        const uint64_t begin = H5Dget_offset(dataset);
        int place = file->extent_count++; /* the library tucks small datasets into earlier gaps */
        for (; place > 0 && file->extents[place - 1].begin > begin; place--) {
            file->extents[place] = file->extents[place - 1];
        }
        file->extents[place] = (struct ks_hdf5_extent){begin, begin + bytes};
        *offset = (int64_t)begin;
    }
    return dataset >= 0 && H5Dclose(dataset) >= 0;
}

bool ks_hdf5_hash_skeleton(const ks_hdf5_file *file, uint64_t *size, uint64_t *hash) {
    struct stat status;
    if (fstat(file->descriptor, &status) != 0) {
        return false;
    }
    *size = (uint64_t)status.st_size;
    uint64_t begin = KS_SEAL_SIZE;
    for (int i = 0; i < file->extent_count; i++) {
        if (!ks_seal_hash_range(file->descriptor, begin, file->extents[i].begin, hash)) {
            return false;
        }
        begin = file->extents[i].end;
    }
    return ks_seal_hash_range(file->descriptor, begin, *size, hash);
}
