/* The pieces of a file that one rank has written, which it can therefore check by itself. A call
 * that fails returns false with errno set. */
#ifndef KS_STORE_WRITTEN_ROWS_H
#define KS_STORE_WRITTEN_ROWS_H

#include <stdint.h>

#include "base/pool.h"

/* Start with the descriptor, and all else zero. */
typedef struct ks_written_rows {
    int descriptor;
    uint64_t hash; /* base/hash.h, taken from memory */
    struct ks_written_piece *pieces;
    size_t count, capacity;
    ks_pool pool;
} ks_written_rows;

bool ks_rows_write(ks_written_rows *rows, int64_t offset, const void *bytes, size_t size);

/* Drops the synced file from the page cache, so that the next read is of the disk. Only a hint. */
void ks_rows_uncache(const ks_written_rows *rows);

/* Whether the pieces read back as they were written. */
bool ks_rows_verify(const ks_written_rows *rows);

#endif
