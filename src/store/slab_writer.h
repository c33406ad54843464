/* Writes an HDF5 file from all ranks. Each dataset is a table of rows, and each rank writes its own
 * runs of rows (slabs) independently, since collective writes can hide a full disk. The file takes
 * its name only after it has been synced, read back and found to match what was in memory.
 *
 * Calls are collective, with the same names, sizes and attributes on all ranks, unless marked. A
 * writer remembers its first failure and ignores what follows, so check only the commit. */
#ifndef KS_STORE_SLAB_WRITER_H
#define KS_STORE_SLAB_WRITER_H

#include "solve/solver.h"

typedef struct ks_slab_writer ks_slab_writer;

/* `kind` and `version` become the attributes `format` and `version`. After a success, end with
 * ks_slab_commit. Failures here and there are agreed, and spare an older file of that name. */
bool ks_slab_create(ks_slab_writer **writer, ks_team *team, const char *path, const char *kind,
                    int version, ks_error *error);
bool ks_slab_commit(ks_slab_writer *writer, ks_error *error);

/* Leaves it to the caller to sync the file (ks_path_sync), if it must outlive a crash. */
void ks_slab_skip_sync(ks_slab_writer *writer);

/* Attributes of the root group. */
void ks_slab_set_integer(ks_slab_writer *writer, const char *name, int64_t value);
void ks_slab_set_real(ks_slab_writer *writer, const char *name, double value);
void ks_slab_set_text(ks_slab_writer *writer, const char *name, const char *text);

/* Starts a dataset of rows x width, which has one dimension if the width is 1. The name may hold
 * slashes. Between them, the ranks must then put each row exactly once. */
void ks_slab_add(ks_slab_writer *writer, const char *name, ks_number_type type, int64_t rows,
                 int width);

/* Not collective: rows of the dataset last added. */
void ks_slab_put(ks_slab_writer *writer, int64_t first_row, int64_t rows, const void *data);

/* Not collective: as ks_slab_put, but rounds doubles into a dataset of KS_FLOAT32. */
void ks_slab_put_rounded(ks_slab_writer *writer, int64_t first_row, int64_t rows,
                         const double *data);

/* A whole dataset from rank 0's `data`. */
void ks_slab_write_shared(ks_slab_writer *writer, const char *name, ks_number_type type,
                          int64_t rows, int width, const void *data);

/* A whole dataset with a row for each point, in the order of their ids. */
void ks_slab_write_points(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          ks_number_type type, int width, const void *data);

/* A whole dataset in which block b has the rows from first_row[b] to first_row[b + 1]. `data` holds
 * the rows of this rank's blocks, one after another. */
void ks_slab_write_blocks(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          const int64_t *first_row, ks_number_type type, int width,
                          const void *data);

/* Makes such a table, of block_count + 1 entries. On entry first_row[b + 1] is the number of rows
 * in block b if this rank owns it, and all else is 0. */
void ks_slab_number_rows(const ks_layout *layout, int64_t *first_row);

#endif
