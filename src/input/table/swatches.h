/* A table of measured swatches, a row each. docs/calibration.md lists its columns. */
#ifndef KS_INPUT_TABLE_SWATCHES_H
#define KS_INPUT_TABLE_SWATCHES_H

#include "input/table/table.h"
#include "knitsim/result.h"

enum { KS_MOST_SWATCHES = 100 };

/* What can be measured of a swatch. */
enum { KS_SWATCH_WIDTH, KS_SWATCH_LENGTH, KS_SWATCH_WEIGHT, KS_SWATCH_MEASURES };

typedef struct ks_swatch {
    int line;
    const char *name;
    const char *chart;    /* from the working directory; NULL for the case's own */
    bool is_program;      /* `chart` names knitout */
    double stitch_length; /* 0 for the case's own */
    bool length_is_blank; /* the table has that column, and this row leaves it empty */
    double count;         /* of one end of its yarn; 0 for the case's own */
    ks_region region;

    /* 0 where nothing was measured. With `stitches` the size is that of so many in an endless
     * fabric, and otherwise of the region in the whole chart. The weight is in g/m^2. */
    double measured[KS_SWATCH_MEASURES];
    double stitches[2];
    bool is_gauge; /* it gives no size, and is reported as a count in 10 cm */
} ks_swatch;

static inline bool ks_swatch_is_endless(const ks_swatch *swatch) {
    return swatch->is_gauge || swatch->stitches[0] > 0 || swatch->stitches[1] > 0;
}

/* `region` is for the rows that give a size, but no wales or courses. `unused` is set even after
 * a failure, which it may explain. Not collective. */
bool ks_swatches_read(const char *path, ks_region region, ks_pool *pool,
                      ks_swatch swatches[KS_MOST_SWATCHES], int *count, ks_unused_list *unused,
                      ks_error *error);

#endif
