#include "store/slab_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "store/hdf5_file.h"
#include "store/hdf5_slab.h"
#include "store/seal.h"
#include "store/state_hash.h"
#include "store/striping.h"
#include "store/written_rows.h"

struct ks_slab_writer {
    ks_team *team;
    char path[KS_PATH_SIZE], partial[KS_PATH_SIZE];
    ks_assurance assurance;
    ks_striping striping;
    ks_hdf5_file skeleton; /* on rank 0 */
    ks_written_rows rows;  /* with no descriptor on a rank that does not write */
    bool ok;               /* on this rank */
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

static bool lays_out(const ks_slab_writer *writer) {
    return writer->ok && writer->team->rank == 0;
}

static void open_file(ks_slab_writer *writer) {
    ks_team *team = writer->team;
    int *descriptor = &writer->rows.descriptor;
    if (team->rank == 0) {
        (void)unlink(writer->partial); /* ranks of a killed run may still hold it open */
        *descriptor = open(writer->partial, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        expect(writer,
               *descriptor >= 0 && ks_hdf5_create(&writer->skeleton, writer->partial, *descriptor));
    }
    writer->ok = all_ok(writer) &&
                 ks_striping_choose(&writer->striping, team, writer->partial, &writer->error);
    if (writer->ok && team->rank != 0 && ks_is_writer(&writer->striping, team)) {
        *descriptor = open(writer->partial, O_RDWR | O_CLOEXEC);
        writer->ok = *descriptor >= 0 ||
                     ks_fail(&writer->error, KS_IO_FAILURE,
                             "rank %d cannot open %s: %s. Use a folder that all nodes share",
                             team->rank, writer->partial, strerror(errno));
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
    writer->rows.descriptor = -1;
    writer->skeleton.id = H5I_INVALID_HID;
    writer->ok = true;
    open_file(writer);
    ks_slab_set_text(writer, "format", kind);
    ks_slab_set_integer(writer, "version", version);
    if (!all_ok(writer)) {
        return ks_slab_commit(writer, error); /* which cleans up and reports the failure */
    }
    *created = writer;
    return true;
}

void ks_slab_assure(ks_slab_writer *writer, ks_assurance assurance) {
    writer->assurance = assurance;
}

void ks_slab_set_integer(ks_slab_writer *writer, const char *name, int64_t value) {
    expect(writer, !lays_out(writer) ||
                       ks_hdf5_set_attribute(&writer->skeleton, name, H5T_NATIVE_INT64, &value));
}

void ks_slab_set_real(ks_slab_writer *writer, const char *name, double value) {
    expect(writer, !lays_out(writer) ||
                       ks_hdf5_set_attribute(&writer->skeleton, name, H5T_NATIVE_DOUBLE, &value));
}

void ks_slab_set_text(ks_slab_writer *writer, const char *name, const char *text) {
    if (lays_out(writer)) {
        hid_t type = H5Tcopy(H5T_C_S1);
        (void)H5Tset_size(type, strlen(text) + 1);
        (void)H5Tset_cset(type, H5T_CSET_UTF8);
        expect(writer, ks_hdf5_set_attribute(&writer->skeleton, name, type, text));
        (void)H5Tclose(type);
    }
}

/* Returns the dataset's offset, on rank 0. */
static int64_t add_dataset(ks_slab_writer *writer, const char *name, ks_number_type type,
                           int64_t rows, int width) {
    int64_t offset = 0;
    expect(writer, !lays_out(writer) ||
                       ks_hdf5_add_dataset(&writer->skeleton, name, type, rows, width, &offset));
    return offset;
}

static void write_bytes(void *context, int64_t offset, const void *bytes, size_t size) {
    ks_slab_writer *writer = context;
    expect(writer, !writer->ok || ks_rows_write(&writer->rows, offset, bytes, size));
}

void ks_slab_write_shared(ks_slab_writer *writer, const char *name, ks_number_type type,
                          int64_t rows, int width, const void *data) {
    const int64_t offset = add_dataset(writer, name, type, rows, width);
    if (lays_out(writer)) {
        write_bytes(writer, offset, data, (size_t)rows * (size_t)width * ks_number_size(type));
    }
}

static void write_array(ks_slab_writer *writer, const char *name, ks_number_type type, int width,
                        ks_block_array array) {
    array.row_size = width * (int64_t)ks_number_size(type);
    array.offset =
        add_dataset(writer, name, type, array.first_row[array.layout->block_count], width);
    if (all_ok(writer)) {
        ks_team_broadcast(writer->team, &array.offset, sizeof array.offset);
        if (!ks_stripes_deal(&writer->striping, &array, write_bytes, writer, &writer->error)) {
            writer->ok = false;
        }
    }
}

static void read_plainly(const void *data, size_t first, size_t size, void *bytes) {
    memcpy(bytes, (const char *)data + first, size);
}

void ks_slab_write_derived(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                           ks_number_type type, int width, ks_share_reader *read,
                           const void *data) {
    write_array(writer, name, type, width,
                (ks_block_array){layout, layout->first_id, .read = read, .data = data});
}

void ks_slab_write_points(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          ks_number_type type, int width, const void *data) {
    ks_slab_write_derived(writer, name, layout, type, width, read_plainly, data);
}

void ks_slab_write_blocks(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          const int64_t *first_row, ks_number_type type, int width,
                          const void *data) {
    write_array(writer, name, type, width,
                (ks_block_array){layout, first_row, .read = read_plainly, .data = data});
}

void ks_slab_number_rows(const ks_layout *layout, int64_t *first_row) {
    ks_team_add_integers(layout->team, first_row, (size_t)layout->block_count + 1);
    for (int block = 0; block < layout->block_count; block++) {
        first_row[block + 1] += first_row[block];
    }
}

static void seal_and_verify(ks_slab_writer *writer) {
    const int descriptor = writer->rows.descriptor;
    uint64_t hash = ks_hash_total(writer->team, writer->rows.hash);
    uint64_t size = 0;
    expect(writer, !lays_out(writer) || (ks_hdf5_hash_skeleton(&writer->skeleton, &size, &hash) &&
                                         ks_seal_write(descriptor, size, hash)));
    if (descriptor < 0) {
        return;
    }
    if (writer->assurance == KS_READ_FROM_DISK) {
        expect(writer, fsync(descriptor) == 0);
        ks_rows_uncache(&writer->rows);
    }
    writer->ok = writer->ok && (ks_rows_verify(&writer->rows) ||
                                ks_fail(&writer->error, KS_IO_FAILURE,
                                        "cannot write %s: it does not read back as written. Check "
                                        "whether the disk is full",
                                        writer->path));
    /* Last, so that the rows were read from the cache while they drained to the disk. */
    expect(writer, !writer->ok || writer->assurance != KS_SYNCED || fsync(descriptor) == 0);
}

bool ks_slab_commit(ks_slab_writer *writer, ks_error *error) {
    expect(writer, ks_hdf5_close(&writer->skeleton));
    if (all_ok(writer)) {
        seal_and_verify(writer);
    }
    /* NFS may not report a full disk until now. */
    expect(writer, writer->rows.descriptor < 0 || close(writer->rows.descriptor) == 0);
    if (all_ok(writer) && writer->team->rank == 0) {
        writer->ok = ks_path_publish(writer->partial, writer->path,
                                     writer->assurance != KS_UNSYNCED, &writer->error);
    }
    if (!writer->ok && writer->team->rank == 0) {
        (void)unlink(writer->partial);
    }
    bool ok = all_ok(writer);
    if (!ok) {
        *error = writer->error;
    }
    ks_pool_release(&writer->rows.pool);
    ks_pool_release(&writer->pool);
    return ok;
}
