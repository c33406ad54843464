#include "store/hdf5_slab.h"

hid_t ks_hdf5_type(ks_number_type type) {
    switch (type) {
    case KS_FLOAT32:
        return H5T_NATIVE_FLOAT;
    case KS_FLOAT64:
        return H5T_NATIVE_DOUBLE;
    case KS_INT32:
        return H5T_NATIVE_INT32;
    default:
        return H5T_NATIVE_INT64;
    }
}

hid_t ks_hdf5_access(void) {
    (void)H5dont_atexit(); /* its clean-up crashes on a file that could not be closed */
    (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
    /* A file never changes once it has its name, and many cluster disks have no locks. */
    (void)H5Pset_file_locking(access, false, true);
#endif
    /* The sieve would read the bytes around each slab. */
    (void)H5Pset_sieve_buf_size(access, 0);
    return access;
}

ks_hdf5_slab ks_hdf5_slab_select(hid_t dataset, int64_t first_row, int64_t rows, int width) {
    const hsize_t start[2] = {(hsize_t)first_row, 0};
    const hsize_t count[2] = {(hsize_t)rows, (hsize_t)width};
    ks_hdf5_slab slab = {H5Screate_simple(width == 1 ? 1 : 2, count, NULL), H5Dget_space(dataset)};
    (void)H5Sselect_hyperslab(slab.in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    return slab;
}

void ks_hdf5_slab_release(ks_hdf5_slab slab) {
    (void)H5Sclose(slab.in_memory);
    (void)H5Sclose(slab.in_file);
}
