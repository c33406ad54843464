/* What the writer and the reader of result.h5 agree on. */
#ifndef KS_STORE_RESULT_FORMAT_H
#define KS_STORE_RESULT_FORMAT_H

#include "store/result.h"
#include "store/slab_writer.h"

#define KS_RESULT_KIND "knitsim-result"
enum { KS_RESULT_VERSION = 1 };

/* In mm. A coordinate past this is the mark of a run that blew up. */
static const double KS_FURTHEST = 1e9;

/* Each member of a stitch's record is a dataset. */
typedef struct ks_stitch_column {
    const char *name;
    ks_number_type type;
    int width;
    size_t offset, size;
    bool optional; /* older results lack it, and it says nothing of a plain chart */
} ks_stitch_column;

enum { KS_WIDEST_COLUMN = sizeof(ks_vec3) };

extern const ks_stitch_column ks_stitch_columns[]; /* ends with {0} */

#endif
