/* The datasets of store/slab_writer.h whose rows belong to the blocks of a layout. */
#include "store/slab_writer.h"

#include "store/hdf5_slab.h"

void ks_slab_write_points(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          ks_number_type type, int width, const void *data) {
    ks_slab_write_blocks(writer, name, layout, layout->first_id, type, width, data);
}

void ks_slab_write_blocks(ks_slab_writer *writer, const char *name, const ks_layout *layout,
                          const int64_t *first_row, ks_number_type type, int width,
                          const void *data) {
    ks_slab_add(writer, name, type, first_row[layout->block_count], width);
    const char *next = data;
    for (int k = 0, end; k < layout->owned_count; k = end) {
        end = ks_owned_run_end(layout, k);
        int64_t first = first_row[layout->owned[k]];
        int64_t rows = first_row[layout->owned[end - 1] + 1] - first;
        ks_slab_put(writer, first, rows, next);
        next += (size_t)rows * (size_t)width * ks_number_size(type);
    }
}

void ks_slab_number_rows(const ks_layout *layout, int64_t *first_row) {
    ks_team_add_integers(layout->team, first_row, (size_t)layout->block_count + 1);
    for (int block = 0; block < layout->block_count; block++) {
        first_row[block + 1] += first_row[block];
    }
}
