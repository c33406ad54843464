/* The first bytes of each of our HDF5 files (its user block) state its size and checksum. The seal
 * is checked before the library parses anything, because damaged metadata can crash it. */
#ifndef KS_STORE_SEAL_H
#define KS_STORE_SEAL_H

#include "parallel/team.h"

enum { KS_SEAL_SIZE = 512 };

/* Adds the hash (base/hash.h) of the file's bytes from `begin` to `end`. False, with errno set, if
 * they cannot be read. */
bool ks_seal_hash_range(int descriptor, uint64_t begin, uint64_t end, uint64_t *hash);

/* `hash` is of all that follows the seal. False, with errno set, on failure. */
bool ks_seal_write(int descriptor, uint64_t size, uint64_t hash);

/* Collective, and agreed: each rank reads a share of the file. */
bool ks_seal_check(ks_team *team, const char *path, ks_error *error);

#endif
