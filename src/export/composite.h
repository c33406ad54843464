/* Carries what one rank has drawn of a strip to the canvas of the rank that shades it. */
#ifndef KS_EXPORT_COMPOSITE_H
#define KS_EXPORT_COMPOSITE_H

#include "export/canvas.h"
#include "parallel/post.h"

/* Runs of drawn samples, strip after strip. Zeroed, it is empty. */
typedef struct ks_sample_runs {
    char *bytes;
    size_t size, capacity;
} ks_sample_runs;

/* Adds all that is drawn on the canvas. A failure is left in the pool. */
void ks_composite_pack(ks_sample_runs *runs, const ks_canvas *canvas, ks_pool *pool);

/* Takes the runs of the canvas's strip off the front of the parcel, and merges them by depth. */
void ks_composite_merge(ks_canvas *canvas, ks_parcel *parcel);

#endif
