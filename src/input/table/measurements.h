/* A measurement table: what each piece of a garment is to measure, in each size. docs/sizing.md
 * describes its two forms. */
#ifndef KS_INPUT_TABLE_MEASUREMENTS_H
#define KS_INPUT_TABLE_MEASUREMENTS_H

#include <stdio.h>

#include "base/pool.h"
#include "parallel/team.h"

typedef enum ks_table_form { KS_WIDTHS_BY_HEIGHT, KS_SECTIONS } ks_table_form;

enum { KS_BOTTOM, KS_TOP, KS_CAPTION_SIZE = 80 };

/* A blank length is NAN. Of widths by height, a row has only its size, height and widths[0]. */
typedef struct ks_measurement_row {
    int line;
    char piece[KS_CAPTION_SIZE], size[KS_CAPTION_SIZE];
    char section[KS_CAPTION_SIZE], structure[KS_CAPTION_SIZE];
    double height, widths[2], necks[2], stitch_length;
} ks_measurement_row;

/* The rows of one piece in one size, from the cast-on up. */
typedef struct ks_piece_table {
    const char *path;
    const ks_measurement_row *rows;
    int count;
} ks_piece_table;

typedef struct ks_measurements {
    ks_piece_table *pieces; /* in the order of their first rows */
    int count;
} ks_measurements;

/* Collective; only rank 0 opens the file, and warns `log` of what it leaves out. */
bool ks_measurements_read(ks_team *team, const char *path, ks_table_form form, FILE *log,
                          ks_pool *pool, ks_measurements *measurements, ks_error *error);

/* Keeps the pieces of that name and size, in any case; NULL is any. Fails if there is none. */
bool ks_measurements_pick(ks_measurements *measurements, const char *piece, const char *size,
                          ks_error *error);

#endif
