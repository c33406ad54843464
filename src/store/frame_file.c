#include "store/frame_file.h"

#include "store/hdf5_slab.h"
#include "store/slab_writer.h"

enum { FORMAT_VERSION = 1, XDMF_POLYLINE = 2, SPOOL_SIZE = 1 << 12 };

/* Gathers a column of integers into slabs, so that no copy of the whole is needed. Without a writer
 * it only counts them. */
typedef struct spool {
    ks_slab_writer *writer;
    bool narrow; /* KS_INT32, not KS_INT64 */
    int64_t row; /* of the next value */
    int count;
    union {
        int32_t narrow[SPOOL_SIZE];
        int64_t wide[SPOOL_SIZE];
    } values;
} spool;

static void flush(spool *out) {
    if (out->writer != NULL) {
        ks_slab_put(out->writer, out->row - out->count, out->count, &out->values);
    }
    out->count = 0;
}

static void seek(spool *out, int64_t row) {
    if (row != out->row) {
        flush(out);
        out->row = row;
    }
}

static void emit(spool *out, int64_t value) {
    if (out->narrow) {
        out->values.narrow[out->count] = (int32_t)value;
    } else {
        out->values.wide[out->count] = value;
    }
    out->row++;
    if (++out->count == SPOOL_SIZE) {
        flush(out);
    }
}

static bool leads_to(const ks_stitch_record *from, const ks_stitch_record *to) {
    return from->next_node == to->first_node;
}

/* One polyline through the stitches from `first` on that follow each other along the yarn, in
 * either direction. It ends on the next line's first node. Returns the stitch after them. */
static const ks_stitch_record *emit_polyline(spool *out, const ks_stitch_record *first,
                                             const ks_stitch_record *end) {
    bool backward = first + 1 < end && leads_to(first + 1, first);
    const ks_stitch_record *last = first;
    int64_t nodes = first->node_count;
    while (last + 1 < end && (backward ? leads_to(last + 1, last) : leads_to(last, last + 1))) {
        nodes += (++last)->node_count;
    }
    ks_id onward = (backward ? first : last)->next_node;
    emit(out, XDMF_POLYLINE);
    emit(out, nodes + (onward >= 0));
    for (ptrdiff_t i = 0; i <= last - first; i++) {
        const ks_stitch_record *stitch = backward ? last - i : first + i;
        for (int node = 0; node < stitch->node_count; node++) {
            emit(out, stitch->first_node + node);
        }
    }
    if (onward >= 0) {
        emit(out, onward);
    }
    return last + 1;
}

/* Lines break at the edges of blocks, which keeps the file independent of the rank count. Writing
 * reads `first_row`, and counting fills it for ks_slab_number_rows. Returns the number of lines. */
static int64_t emit_polylines(spool *out, const ks_frame *frame, int64_t *first_row) {
    const ks_layout *layout = frame->layout;
    size_t next = 0;
    int64_t lines = 0;
    for (int k = 0; k < layout->owned_count; k++) {
        int block = layout->owned[k];
        const ks_stitch_record *stitch = frame->stitches + next;
        while (next < frame->stitch_count &&
               frame->stitches[next].first_node < layout->first_id[block + 1]) {
            next++;
        }
        seek(out, out->writer != NULL ? first_row[block] : 0);
        for (; stitch < frame->stitches + next; lines++) {
            stitch = emit_polyline(out, stitch, frame->stitches + next);
        }
        if (out->writer == NULL) {
            first_row[block + 1] = out->row;
        }
    }
    flush(out);
    return lines;
}

static void write_zones(ks_slab_writer *writer, const ks_frame *frame) {
    spool out = {.writer = writer, .narrow = true};
    ks_slab_add(writer, "zone", KS_INT32, frame->layout->first_id[frame->layout->block_count], 1);
    for (size_t i = 0; i < frame->stitch_count; i++) {
        seek(&out, frame->stitches[i].first_node);
        for (int node = 0; node < frame->stitches[i].node_count; node++) {
            emit(&out, frame->stitches[i].zone);
        }
    }
    flush(&out);
}

static ks_mesh_size write_yarn(ks_slab_writer *writer, const ks_frame *frame, int64_t *first_row) {
    const ks_layout *layout = frame->layout;
    spool out = {0};
    ks_mesh_size size = {.cells = emit_polylines(&out, frame, first_row)};
    ks_team_add_integers(layout->team, &size.cells, 1);
    ks_slab_number_rows(layout, first_row);
    size.entries = first_row[layout->block_count];
    ks_slab_add(writer, "topology", KS_INT64, size.entries, 1);
    out.writer = writer;
    (void)emit_polylines(&out, frame, first_row);
    write_zones(writer, frame);
    return size;
}

static ks_mesh_size write_faces(ks_slab_writer *writer, const ks_frame *frame, int64_t *first_row) {
    const ks_layout *layout = frame->layout;
    const ks_faces *faces = &frame->faces;
    for (int k = 0; k < layout->owned_count; k++) {
        first_row[layout->owned[k] + 1] = faces->first[k + 1] - faces->first[k];
    }
    ks_slab_number_rows(layout, first_row);
    ks_slab_write_blocks(writer, "topology", layout, first_row, KS_INT64, faces->corners,
                         faces->ids);
    int64_t count = first_row[layout->block_count];
    return (ks_mesh_size){count, count * faces->corners};
}

bool ks_mesh_write(const ks_frame *frame, const char *path, ks_mesh_size *size, ks_error *error) {
    ks_team *team = frame->layout->team;
    ks_pool pool = {0};
    ks_slab_writer *writer = NULL;
    int64_t *first_row = KS_NEW(&pool, int64_t, frame->layout->block_count + 1);
    bool ok = ks_team_agree(team, ks_pool_check(&pool, error), error) &&
              ks_slab_create(&writer, team, path, "knitsim-mesh", FORMAT_VERSION, error);
    if (ok) {
        ks_slab_skip_sync(writer);
        *size = frame->faces.corners > 0 ? write_faces(writer, frame, first_row)
                                         : write_yarn(writer, frame, first_row);
        ok = ks_slab_commit(writer, error);
    }
    ks_pool_release(&pool);
    return ok;
}

static void write_positions(ks_slab_writer *writer, const ks_frame *frame) {
    const ks_layout *layout = frame->layout;
    ks_slab_add(writer, "position", KS_FLOAT32, layout->first_id[layout->block_count], 3);
    for (int k = 0, end; k < layout->owned_count; k = end) {
        end = ks_owned_run_end(layout, k);
        ks_slab_put_rounded(writer, layout->first_id[layout->owned[k]],
                            layout->first_index[end] - layout->first_index[k],
                            (const double *)(frame->points + layout->first_index[k]));
    }
}

static void write_ranks(ks_slab_writer *writer, const ks_layout *layout) {
    spool out = {.writer = writer, .narrow = true};
    ks_slab_add(writer, "rank", KS_INT32, layout->first_id[layout->block_count], 1);
    for (int k = 0; k < layout->owned_count; k++) {
        seek(&out, layout->first_id[layout->owned[k]]);
        while (out.row < layout->first_id[layout->owned[k] + 1]) {
            emit(&out, layout->team->rank);
        }
    }
    flush(&out);
}

bool ks_frame_write(const ks_frame *frame, const char *path, const ks_progress *progress,
                    ks_error *error) {
    ks_slab_writer *writer = NULL;
    if (!ks_slab_create(&writer, frame->layout->team, path, "knitsim-frame", FORMAT_VERSION,
                        error)) {
        return false;
    }
    ks_slab_skip_sync(writer);
    ks_slab_set_integer(writer, "iteration", progress->iterations);
    ks_slab_set_real(writer, "time", progress->time);
    write_positions(writer, frame);
    for (int i = 0; i < frame->field_count; i++) {
        const ks_field *field = &frame->fields[i];
        ks_slab_write_points(writer, field->name, frame->layout, field->type, field->width,
                             field->data);
    }
    write_ranks(writer, frame->layout);
    return ks_slab_commit(writer, error);
}
