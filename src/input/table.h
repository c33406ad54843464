/* A table of measurements. Any delimiter, decimal commas, title rows and the usual encodings give
 * the same values; what could be read in two ways is refused. No call here is collective. */
#ifndef KS_INPUT_TABLE_H
#define KS_INPUT_TABLE_H

#include "base/pool.h"
#include "base/units.h"

enum { KS_MAX_TABLE_COLUMNS = 16 };

/* The name `stitch_length` finds `Stitch length (cm)`, `stitchLength` and `stitch_length_mm`. A
 * quantity takes its unit from its cell, or else from its heading. */
typedef struct ks_column {
    const char *name;
    ks_dimension dimension;
    bool is_text;
    bool optional; /* it may be absent, and its cells empty */
} ks_column;

typedef struct ks_table_row {
    int line;
    const char *texts[KS_MAX_TABLE_COLUMNS]; /* as `columns` orders them; "" if empty or absent */
    double values[KS_MAX_TABLE_COLUMNS];     /* NAN if empty, absent or text */
} ks_table_row;

typedef struct ks_table {
    ks_table_row *rows;
    int row_count; /* at least 1 */
} ks_table;

/* `columns` end with one that has no name; the file's others are ignored. The table lives in
 * `pool`. A message starts with the path and the line. */
bool ks_table_read(const char *path, const ks_column *columns, ks_pool *pool, ks_table *table,
                   ks_error *error);

#endif
