/* Writes an HDF5 file from all ranks. Each dataset is a table of rows, of which a rank holds some
 * runs (slabs). Rank 0 lays the file out, and the rows are written in stripes (parallel/stripes.h).
 * The file takes its name only after it has been read back and found to match what was in memory.
 *
 * Calls are collective, with the same names and sizes on all ranks. A writer remembers its first
 * failure and ignores what follows, so check only the commit. */
#ifndef KS_STORE_SLAB_WRITER_H
#define KS_STORE_SLAB_WRITER_H

#include "parallel/stripes.h"
#include "solve/solver.h"

typedef struct ks_slab_writer ks_slab_writer;

/* `kind` and `version` become the attributes `format` and `version`. After a success, end with
 * ks_slab_commit. Failures here and there are agreed, and spare an older file of that name. */
bool ks_slab_create(ks_slab_writer **writer, ks_team *team, const char *path, const char *kind,
                    int version, ks_error *error);
bool ks_slab_commit(ks_slab_writer *writer, ks_error *error);

typedef enum ks_assurance {
    KS_SYNCED,         /* the default */
    KS_UNSYNCED,       /* the writers must sync it later, if it is to outlive a crash */
    KS_READ_FROM_DISK, /* synced, and read back past the page cache */
} ks_assurance;

void ks_slab_assure(ks_slab_writer *writer, ks_assurance assurance);

/* Attributes of the root group, from rank 0's values. */
void ks_slab_set_integer(ks_slab_writer *writer, const char *name, int64_t value);
void ks_slab_set_real(ks_slab_writer *writer, const char *name, double value);
void ks_slab_set_text(ks_slab_writer *writer, const char *name, const char *text);

/* A dataset of rows x width, from rank 0's `data`. It has one dimension if the width is 1, and its
 * name may start with a group's. */
void ks_slab_write_shared(ks_slab_writer *writer, const char *name, ks_number_type type,
                          int64_t rows, int width, const void *data);

/* A dataset with a row for each point, in the order of their ids. */
void ks_slab_write_points(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          ks_number_type type, int width, const void *data);

/* The same, from rows that `read` makes of `data`, so that they need no array of their own. */
void ks_slab_write_derived(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                           ks_number_type type, int width, ks_share_reader *read, const void *data);

/* A dataset in which block b has the rows from first_row[b] to first_row[b + 1]. `data` holds the
 * rows of this rank's blocks, one after another. */
void ks_slab_write_blocks(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          const int64_t *first_row, ks_number_type type, int width,
                          const void *data);

/* Makes such a table, of block_count + 1 entries. On entry first_row[b + 1] is the number of rows
 * in block b if this rank owns it, and all else is 0. */
void ks_slab_number_rows(const ks_layout *layout, int64_t *first_row);

#endif
