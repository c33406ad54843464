#include "store/slab_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/hash.h"
#include "store/hdf5_file.h"
#include "store/hdf5_slab.h"
#include "store/seal.h"
#include "store/state_hash.h"

enum {
    ATTRIBUTE_OVERHEAD = 128,
    MAX_DATASETS = 256,
    LARGEST_WRITE = 1 << 26,   /* MPI counts bytes in an int */
    EARLY_WRITEBACK = 1 << 19, /* bytes of a dataset that are worth sending on their way */
    ROUNDED_AT_ONCE = 1 << 14,
};

typedef struct extent {
    uint64_t begin, end;
} extent;

struct ks_slab_writer {
    ks_team *team;
    char path[KS_PATH_SIZE], partial[KS_PATH_SIZE];
    int descriptor; /* this rank's own, beside the library's */
    hid_t file;
    uint64_t attribute_bytes;
    bool unsynced;

    hid_t dataset; /* the one last added */
    ks_number_type type;
    int width;
    uint64_t offset, latest_bytes;

    extent extents[MAX_DATASETS]; /* of the datasets that have rows, ascending */
    int extent_count;
    uint64_t hash; /* of the rows that this rank has put, taken from memory */

    bool ok; /* on this rank */
    ks_error error;
    ks_pool pool;
};

static void expect(ks_slab_writer *writer, bool succeeded) {
    if (!succeeded && writer->ok) {
        writer->ok = ks_fail_io(&writer->error, "write", writer->path, errno);
    }
}

static bool all_ok(ks_slab_writer *writer) {
    writer->ok = ks_team_agree(writer->team, writer->ok, &writer->error);
    return writer->ok;
}

/* Precedes each collective call of the library, so that all ranks make it or none does. */
static bool make_room(ks_slab_writer *writer, uint64_t bytes) {
    if (writer->ok && writer->team->rank == 0) {
        /* An upper bound, since the library cannot tell the size of a file that is open to MPI. */
        uint64_t end = writer->extent_count > 0 ? writer->extents[writer->extent_count - 1].end : 0;
        uint64_t metadata = 2 * writer->attribute_bytes + KS_METADATA_ROOM;
        expect(writer, ks_reserve_space(writer->descriptor, end, metadata, bytes));
    }
    return all_ok(writer);
}

static void open_descriptor(ks_slab_writer *writer) {
    if (writer->team->rank == 0) {
        (void)unlink(writer->partial); /* ranks of a killed run may still hold it open */
        writer->descriptor = open(writer->partial, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        expect(writer,
               writer->descriptor >= 0 &&
                   ks_reserve_space(writer->descriptor, 0, 2 * (uint64_t)KS_METADATA_ROOM, 0));
    }
    if (all_ok(writer) && writer->team->rank != 0) {
        writer->descriptor = open(writer->partial, O_RDWR | O_CLOEXEC);
        if (writer->descriptor < 0) {
            writer->ok = ks_fail(&writer->error, KS_IO_FAILURE,
                                 "rank %d cannot open %s: %s. Use a folder that all nodes share",
                                 writer->team->rank, writer->partial, strerror(errno));
        }
    }
}

bool ks_slab_create(ks_slab_writer **created, ks_team *team, const char *path, const char *kind,
                    int version, ks_error *error) {
    ks_pool pool = {0};
    ks_slab_writer *writer = KS_NEW(&pool, ks_slab_writer, 1);
    bool ok = ks_pool_check(&pool, error) && ks_path_partial(writer->partial, path, error);
    if (!ks_team_agree(team, ok, error)) {
        ks_pool_release(&pool);
        return false;
    }
    memcpy(writer->path, path, strlen(path) + 1);
    writer->team = team;
    writer->pool = pool;
    writer->descriptor = -1;
    writer->file = writer->dataset = H5I_INVALID_HID;
    writer->ok = true;
    open_descriptor(writer);
    if (all_ok(writer)) {
        writer->file = ks_hdf5_create(team, writer->partial);
        expect(writer, writer->file >= 0);
    }
    ks_slab_set_text(writer, "format", kind);
    ks_slab_set_integer(writer, "version", version);
    if (!all_ok(writer)) {
        return ks_slab_commit(writer, error); /* which cleans up and reports the failure */
    }
    *created = writer;
    return true;
}

void ks_slab_skip_sync(ks_slab_writer *writer) {
    writer->unsynced = true;
}

static void set_attribute(ks_slab_writer *writer, const char *name, hid_t type, const void *value) {
    writer->attribute_bytes += H5Tget_size(type) + ATTRIBUTE_OVERHEAD;
    if (make_room(writer, 0)) {
        hid_t scalar = H5Screate(H5S_SCALAR);
        hid_t attribute = H5Acreate2(writer->file, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
        expect(writer, H5Awrite(attribute, type, value) >= 0);
        (void)H5Aclose(attribute);
        (void)H5Sclose(scalar);
    }
}

void ks_slab_set_integer(ks_slab_writer *writer, const char *name, int64_t value) {
    set_attribute(writer, name, H5T_NATIVE_INT64, &value);
}

void ks_slab_set_real(ks_slab_writer *writer, const char *name, double value) {
    set_attribute(writer, name, H5T_NATIVE_DOUBLE, &value);
}

void ks_slab_set_text(ks_slab_writer *writer, const char *name, const char *text) {
    hid_t type = H5Tcopy(H5T_C_S1);
    (void)H5Tset_size(type, strlen(text) + 1);
    (void)H5Tset_cset(type, H5T_CSET_UTF8);
    set_attribute(writer, name, type, text);
    (void)H5Tclose(type);
}

static hid_t create_dataset(hid_t file, const char *name, hid_t type, int64_t rows, int width) {
    const hsize_t shape[2] = {(hsize_t)rows, (hsize_t)width};
    hid_t space = H5Screate_simple(width == 1 ? 1 : 2, shape, NULL);
    hid_t link = H5Pcreate(H5P_LINK_CREATE);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    (void)H5Pset_create_intermediate_group(link, true);
    (void)H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    (void)H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    (void)H5Pset_obj_track_times(creation, false);
    hid_t dataset = H5Dcreate2(file, name, type, space, link, creation, H5P_DEFAULT);
    (void)H5Pclose(creation);
    (void)H5Pclose(link);
    (void)H5Sclose(space);
    return dataset;
}

static void close_dataset(ks_slab_writer *writer) {
    if (writer->dataset >= 0) {
        expect(writer, H5Dclose(writer->dataset) >= 0);
        writer->dataset = H5I_INVALID_HID;
        if (writer->latest_bytes >= EARLY_WRITEBACK) {
            ks_start_writeback(writer->descriptor);
        }
    }
}

void ks_slab_add(ks_slab_writer *writer, const char *name, ks_number_type type, int64_t rows,
                 int width) {
    uint64_t bytes = (uint64_t)rows * (uint64_t)width * ks_number_size(type);
    close_dataset(writer);
    expect(writer, writer->extent_count < MAX_DATASETS);
    if (!make_room(writer, bytes)) {
        return;
    }
    writer->dataset = create_dataset(writer->file, name, ks_hdf5_type(type), rows, width);
    writer->type = type;
    writer->width = width;
    writer->latest_bytes = bytes;
    expect(writer, writer->dataset >= 0);
    if (writer->ok && bytes > 0) {
        writer->offset = H5Dget_offset(writer->dataset);
        int place = writer->extent_count++; /* the library tucks small datasets into earlier gaps */
        for (; place > 0 && writer->extents[place - 1].begin > writer->offset; place--) {
            writer->extents[place] = writer->extents[place - 1];
        }
        writer->extents[place] = (extent){writer->offset, writer->offset + bytes};
    }
}

void ks_slab_put(ks_slab_writer *writer, int64_t first_row, int64_t rows, const void *data) {
    const size_t row_size = (size_t)writer->width * ks_number_size(writer->type);
    for (int64_t done = 0; writer->ok && done < rows && row_size > 0;) {
        int64_t most = (int64_t)(LARGEST_WRITE / row_size) + 1;
        int64_t count = rows - done < most ? rows - done : most;
        const char *bytes = (const char *)data + (size_t)done * row_size;
        ks_hdf5_slab slab =
            ks_hdf5_slab_select(writer->dataset, first_row + done, count, writer->width);
        errno = 0; /* Open MPI does not always set it */
        expect(writer, H5Dwrite(writer->dataset, ks_hdf5_type(writer->type), slab.in_memory,
                                slab.in_file, H5P_DEFAULT, bytes) >= 0);
        ks_hdf5_slab_release(slab);
        uint64_t offset = writer->offset + (uint64_t)(first_row + done) * row_size;
        writer->hash += ks_hash_piece(offset, bytes, (size_t)count * row_size);
        done += count;
    }
}

void ks_slab_put_rounded(ks_slab_writer *writer, int64_t first_row, int64_t rows,
                         const double *data) {
    float rounded[ROUNDED_AT_ONCE];
    for (int64_t done = 0; writer->ok && done < rows;) {
        int64_t most = ROUNDED_AT_ONCE / writer->width;
        int64_t count = rows - done < most ? rows - done : most;
        for (int64_t i = 0; i < count * writer->width; i++) {
            rounded[i] = (float)data[done * writer->width + i];
        }
        ks_slab_put(writer, first_row + done, count, rounded);
        done += count;
    }
}

void ks_slab_write_shared(ks_slab_writer *writer, const char *name, ks_number_type type,
                          int64_t rows, int width, const void *data) {
    ks_slab_add(writer, name, type, rows, width);
    ks_slab_put(writer, 0, writer->team->rank == 0 ? rows : 0, data);
}

/* The rows were hashed in memory. What lies between them is the library's, and is read here. */
static bool write_seal(const ks_slab_writer *writer, uint64_t hash) {
    struct stat status;
    int descriptor = open(writer->partial, O_RDWR | O_CLOEXEC); /* afresh, for NFS */
    bool ok = descriptor >= 0 && fstat(descriptor, &status) == 0;
    uint64_t begin = KS_SEAL_SIZE;
    for (int i = 0; ok && i < writer->extent_count; i++) {
        ok = ks_seal_hash_range(descriptor, begin, writer->extents[i].begin, &hash);
        begin = writer->extents[i].end;
    }
    ok = ok && ks_seal_hash_range(descriptor, begin, (uint64_t)status.st_size, &hash) &&
         ks_seal_write(descriptor, (uint64_t)status.st_size, hash);
    return descriptor >= 0 && close(descriptor) == 0 && ok;
}

static void seal_and_verify(ks_slab_writer *writer) {
    uint64_t hash = ks_hash_total(writer->team, writer->hash);
    if (writer->team->rank == 0) {
        expect(writer, write_seal(writer, hash));
    }
    if (!writer->unsynced) {
        expect(writer, fsync(writer->descriptor) == 0);
        (void)posix_fadvise(writer->descriptor, 0, 0, POSIX_FADV_DONTNEED); /* to read the disk */
    }
    if (all_ok(writer) && !ks_seal_check(writer->team, writer->partial, &writer->error)) {
        writer->ok = ks_fail(&writer->error, KS_IO_FAILURE,
                             "cannot write %s: it does not read back as written (%s). Check "
                             "whether the disk is full",
                             writer->path, writer->error.message);
    }
}

bool ks_slab_commit(ks_slab_writer *writer, ks_error *error) {
    close_dataset(writer);
    if (writer->file >= 0) {
        expect(writer, H5Fclose(writer->file) >= 0);
    }
    if (all_ok(writer)) {
        seal_and_verify(writer);
    }
    if (writer->descriptor >= 0) {
        (void)close(writer->descriptor);
    }
    if (writer->team->rank == 0) {
        writer->ok = writer->ok && ks_path_publish(writer->partial, writer->path, !writer->unsynced,
                                                   &writer->error);
        (void)unlink(writer->partial);
    }
    bool ok = all_ok(writer);
    if (!ok) {
        *error = writer->error;
    }
    ks_pool_release(&writer->pool);
    return ok;
}
