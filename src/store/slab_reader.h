/* Reads what store/slab_writer.h wrote, on any number of ranks. Only the opening is collective;
 * after other calls, agree on the outcome yourself. */
#ifndef KS_STORE_SLAB_READER_H
#define KS_STORE_SLAB_READER_H

#include "solve/solver.h"

typedef struct ks_slab_reader ks_slab_reader;

/* Checks the whole file's checksum first. A missing or damaged file is KS_IO_FAILURE; one of
 * another kind, or of a version above `newest_version`, is KS_BAD_INPUT. */
bool ks_slab_open(ks_slab_reader **reader, ks_team *team, const char *path, const char *kind,
                  int newest_version, ks_error *error);

/* Without that check, for a file that ks_slab_commit has just verified. */
bool ks_slab_open_verified(ks_slab_reader **reader, ks_team *team, const char *path,
                           const char *kind, int newest_version, ks_error *error);
void ks_slab_close(ks_slab_reader *reader); /* takes NULL */

/* Whether there is such an attribute or dataset. */
bool ks_slab_has(const ks_slab_reader *reader, const char *name);

bool ks_slab_get_integer(ks_slab_reader *reader, const char *name, int64_t *value, ks_error *error);
bool ks_slab_get_real(ks_slab_reader *reader, const char *name, double *value, ks_error *error);

/* The text lasts until the reader is closed. */
bool ks_slab_get_text(ks_slab_reader *reader, const char *name, const char **text, ks_error *error);

/* Like the reads below, fails unless the dataset has that width. */
bool ks_slab_count_rows(ks_slab_reader *reader, const char *name, int width, int64_t *rows,
                        ks_error *error);

/* Converts to `type`. Reading many ranges of one dataset in turn is cheap. */
bool ks_slab_read(ks_slab_reader *reader, const char *name, ks_number_type type, int width,
                  int64_t first_row, int64_t rows, void *data, ks_error *error);

/* This rank's points, from a dataset with a row for each point of the layout. */
bool ks_slab_read_points(ks_slab_reader *reader, const char *name, const ks_layout *layout,
                         ks_number_type type, int width, void *data, ks_error *error);

#endif
