/* The skeleton of an HDF5 file: its attributes, and a place for each dataset's rows, which the
 * caller writes. One process makes it. MPI-IO is not used, since its implementations hide a full
 * disk, hang on one, or make files of their own for each rank.
 *
 * A call that fails returns false with errno set. */
#ifndef KS_STORE_HDF5_FILE_H
#define KS_STORE_HDF5_FILE_H

#include <hdf5.h>

#include "solve/solver.h"

enum { KS_MAX_DATASETS = 256 };

typedef struct ks_hdf5_file {
    hid_t id;
    int descriptor; /* borrowed */
    uint64_t attribute_bytes;
    uint64_t reserved; /* the end of the disk space that has been claimed */
    struct ks_hdf5_extent {
        uint64_t begin, end;
    } extents[KS_MAX_DATASETS]; /* of the datasets that have rows, ascending */
    int extent_count;
} ks_hdf5_file;

/* `descriptor` is open on the empty file at `path`. The file starts with room for a seal
 * (store/seal.h). Whatever the outcome, end with ks_hdf5_close. */
bool ks_hdf5_create(ks_hdf5_file *file, const char *path, int descriptor);
bool ks_hdf5_close(ks_hdf5_file *file);

bool ks_hdf5_set_attribute(ks_hdf5_file *file, const char *name, hid_t type, const void *value);

/* `offset` is where the rows go. */
bool ks_hdf5_add_dataset(ks_hdf5_file *file, const char *name, ks_number_type type, int64_t rows,
                         int width, int64_t *offset);

/* Once it is closed: the file's size, and the hash of all between the seal and the rows, added. */
bool ks_hdf5_hash_skeleton(const ks_hdf5_file *file, uint64_t *size, uint64_t *hash);

#endif
