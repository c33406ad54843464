/* A table of measured swatches, a row each. docs/calibration.md lists its columns. */
#ifndef KS_INPUT_SWATCHES_H
#define KS_INPUT_SWATCHES_H

#include "base/pool.h"
#include "knitsim/result.h"

enum { KS_MOST_SWATCHES = 100 };

typedef struct ks_swatch {
    int line;
    const char *name;
    const char *chart;    /* from the working directory; NULL for the case's own */
    double stitch_length; /* 0 for the case's own */
    ks_region region;

    /* Along the course, then the wale; 0 where nothing was measured. With `stitches` it is the
     * size of that many in an endless fabric, and otherwise of the region in the whole chart. */
    double measured[2];
    double stitches[2];
    bool is_gauge; /* given as a count in 10 cm, and reported so */
} ks_swatch;

static inline bool ks_swatch_is_endless(const ks_swatch *swatch) {
    return swatch->stitches[0] > 0 || swatch->stitches[1] > 0;
}

/* `region` is for the rows that give a size, but no wales or courses. Not collective. */
bool ks_swatches_read(const char *path, ks_region region, ks_pool *pool,
                      ks_swatch swatches[KS_MOST_SWATCHES], int *count, ks_error *error);

#endif
