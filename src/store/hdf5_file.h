/* Creates an HDF5 file on all ranks, clear of the traps in MPI-IO. */
#ifndef KS_STORE_HDF5_FILE_H
#define KS_STORE_HDF5_FILE_H

#include <hdf5.h>

#include "parallel/team.h"

/* Collective. Negative on failure. The file starts with room for a seal (store/seal.h). */
hid_t ks_hdf5_create(ks_team *team, const char *path);

/* Claims disk space for a range of a file, where the file system can. A disk that is full then
 * fails here, and not inside the library, which can hang or crash. False with errno set. */
bool ks_reserve_space(int descriptor, uint64_t begin, uint64_t end);

#endif
