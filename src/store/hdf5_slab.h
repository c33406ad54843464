/* What the slab writer and reader share of the HDF5 library. */
#ifndef KS_STORE_HDF5_SLAB_H
#define KS_STORE_HDF5_SLAB_H

#include <hdf5.h>

#include "solve/solver.h"

static inline size_t ks_number_size(ks_number_type type) {
    return type == KS_FLOAT32 || type == KS_INT32 ? 4 : 8;
}

hid_t ks_hdf5_type(ks_number_type type);

/* File access properties for one process. Also stops the library from printing its errors. */
hid_t ks_hdf5_access(void);

/* Some rows of a dataset, as the two dataspaces that a transfer needs. */
typedef struct ks_hdf5_slab {
    hid_t in_memory, in_file;
} ks_hdf5_slab;

ks_hdf5_slab ks_hdf5_slab_select(hid_t dataset, int64_t first_row, int64_t rows, int width);
void ks_hdf5_slab_release(ks_hdf5_slab slab);

#endif
