/* Creates an HDF5 file on all ranks, clear of the traps in MPI-IO. */
#ifndef KS_STORE_HDF5_FILE_H
#define KS_STORE_HDF5_FILE_H

#include <hdf5.h>

#include "parallel/team.h"

/* Collective. Negative on failure. The file starts with room for a seal (store/seal.h). */
hid_t ks_hdf5_create(ks_team *team, const char *path);

/* More than the library adds to a file for one more dataset. */
enum { KS_METADATA_ROOM = 1 << 14 };

/* Claims disk space from `begin` on, so that a full disk fails here: the library hangs or crashes
 * if it cannot write its metadata. Space for the data is claimed only where that is cheap. False
 * with errno set. */
bool ks_reserve_space(int descriptor, uint64_t begin, uint64_t metadata, uint64_t data);

/* Asks the disk to start on what has been written, so that a later sync waits less. Only a hint. */
void ks_start_writeback(int descriptor);

#endif
