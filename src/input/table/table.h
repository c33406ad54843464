/* A table of measurements. Any delimiter, decimal commas, title rows and the usual encodings give
 * the same values; what could be read in two ways is refused. No call here is collective. */
#ifndef KS_INPUT_TABLE_TABLE_H
#define KS_INPUT_TABLE_TABLE_H

#include <stdio.h>

#include "base/pool.h"
#include "base/units.h"

enum { KS_MAX_TABLE_COLUMNS = 16, KS_HEADING_SIZE = 128 };

/* The name `stitch_length` finds `Stitch length (cm)`, `stitchLength` and `stitch_length_mm`. A
 * quantity takes its unit from its cell, or else from its heading. */
typedef struct ks_column {
    const char *name;
    ks_dimension dimension;
    bool is_text;
    bool optional; /* it may be absent, and its cells empty */
    bool is_label; /* a cell such as `#1` starts no comment */
    bool is_vague; /* with no unit in its heading, it is left out if its cells cannot be read */

    /* Finds the column under other headings, which yield to one that has its name. Either may be
     * NULL. The grammar writes the heading's unit, if it has one. */
    const char *const *aliases;
    bool (*grammar)(const char *heading, char unit[KS_HEADING_SIZE]);
} ks_column;

typedef struct ks_table_row {
    int line;
    const char *texts[KS_MAX_TABLE_COLUMNS]; /* as `columns` orders them; "" if empty or absent */
    double values[KS_MAX_TABLE_COLUMNS];     /* NAN if empty, absent or text */
} ks_table_row;

/* A row or a column that holds something and was left out. */
typedef struct ks_unused {
    int line;
    const char *what; /* `row`, `column` or `cell` */
    const char *name, *reason;
} ks_unused;

typedef struct ks_unused_list {
    ks_unused *items;
    size_t count, capacity;
} ks_unused_list;

/* The texts must last as long as `pool`. A failure is left to ks_pool_check. */
void ks_unused_add(ks_unused_list *list, ks_unused item, ks_pool *pool);

/* A line of `log`, which may be NULL, for each. */
void ks_unused_warn(const ks_unused_list *list, const char *path, const char *prefix, FILE *log);

typedef struct ks_table {
    ks_table_row *rows;
    int row_count;                              /* at least 1 */
    const char *headings[KS_MAX_TABLE_COLUMNS]; /* as written; "" if absent */
    ks_unused_list unused;                      /* as far as it was read, even after a failure */
} ks_table;

/* `columns` end with one that has no name; the file's others are `unused`. The table lives in
 * `pool`. A message starts with the path and the line. */
bool ks_table_read(const char *path, const ks_column *columns, ks_pool *pool, ks_table *table,
                   ks_error *error);

#endif
