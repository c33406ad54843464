#include "export/composite.h"

/* Its samples follow it. */
typedef struct run {
    int strip; /* its first row, since strips overlap */
    int row, column, count;
} run;

static void pack_run(ks_sample_runs *runs, const ks_canvas *canvas, run heading, ks_pool *pool) {
    const size_t end = runs->size + sizeof heading + (size_t)heading.count * sizeof(ks_sample);
    if (end > runs->capacity && !KS_RESERVE(pool, runs->bytes, runs->capacity, end + end / 2)) {
        return;
    }
    run *packed = (run *)(runs->bytes + runs->size);
    *packed = heading;
    ks_sample *samples = (ks_sample *)(packed + 1);
    const ks_samples from = canvas->samples;
    for (ptrdiff_t i = 0, at = ks_sample_at(canvas, heading.column, heading.row); i < heading.count;
         i++, at++) {
        samples[i] = (ks_sample){from.depth[at], from.right[at], from.down[at], from.colour[at]};
    }
    runs->size = end;
}

void ks_composite_pack(ks_sample_runs *runs, const ks_canvas *canvas, ks_pool *pool) {
    for (int row = canvas->first_row; row < canvas->end_row; row++) {
        const float *depth = canvas->samples.depth + ks_sample_at(canvas, 0, row);
        for (int first = 0; first < canvas->columns; first++) {
            int end = first;
            while (depth[end] > -INFINITY) { /* the margin is empty */
                end++;
            }
            if (end > first) {
                pack_run(runs, canvas, (run){canvas->first_row, row, first, end - first}, pool);
                first = end;
            }
        }
    }
}

void ks_composite_merge(ks_canvas *canvas, ks_parcel *parcel) {
    while (parcel->size > 0 && ((const run *)parcel->bytes)->strip == canvas->first_row) {
        run *heading = parcel->bytes;
        ks_sample *samples = (ks_sample *)(heading + 1);
        const ptrdiff_t at = ks_sample_at(canvas, heading->column, heading->row);
        for (int i = 0; i < heading->count; i++) {
            ks_canvas_put(canvas, at + i, samples[i]);
        }
        parcel->bytes = samples + heading->count;
        parcel->size -= sizeof *heading + (size_t)heading->count * sizeof *samples;
    }
}
