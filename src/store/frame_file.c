#include "store/frame_file.h"

#include "store/slab_writer.h"

enum { FORMAT_VERSION = 1, XDMF_POLYLINE = 2 };

/* This rank's entries of the topology. Without room for them, it only counts. */
typedef struct entry_list {
    int64_t *entries;
    int64_t count;
} entry_list;

static void emit(entry_list *out, int64_t value) {
    if (out->entries != NULL) {
        out->entries[out->count] = value;
    }
    out->count++;
}

static bool leads_to(const ks_stitch_record *from, const ks_stitch_record *to) {
    return from->next_node == to->first_node;
}

/* One polyline through the stitches from `first` on that follow each other along the yarn, in
 * either direction. It ends on the next line's first node. Returns the stitch after them. */
static const ks_stitch_record *emit_polyline(entry_list *out, const ks_stitch_record *first,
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

/* Lines break at the edges of blocks, which keeps the file independent of the rank count. Fills
 * `first_row` for ks_slab_number_rows, and returns the number of lines. */
static int64_t emit_polylines(entry_list *out, const ks_frame *frame, int64_t *first_row) {
    const ks_layout *layout = frame->layout;
    size_t next = 0;
    int64_t lines = 0;
    for (int k = 0; k < layout->owned_count; k++) {
        const int block = layout->owned[k];
        const int64_t before = out->count;
        const ks_stitch_record *stitch = frame->stitches + next;
        while (next < frame->stitch_count &&
               frame->stitches[next].first_node < layout->first_id[block + 1]) {
            next++;
        }
        for (; stitch < frame->stitches + next; lines++) {
            stitch = emit_polyline(out, stitch, frame->stitches + next);
        }
        first_row[block + 1] = out->count - before;
    }
    return lines;
}

static ks_mesh_size write_yarn(ks_slab_writer *writer, const ks_frame *frame, int64_t *first_row,
                               int64_t *room) {
    const ks_layout *layout = frame->layout;
    ks_mesh_size size = {.cells = emit_polylines(&(entry_list){room, 0}, frame, first_row)};
    ks_team_add_integers(layout->team, &size.cells, 1);
    ks_slab_number_rows(layout, first_row);
    size.entries = first_row[layout->block_count];
    ks_slab_write_blocks(writer, "topology", layout, first_row, KS_INT64, 1, room);
    return size;
}

static void write_zones(ks_slab_writer *writer, const ks_frame *frame, int32_t *zones) {
    int32_t *next = zones;
    for (size_t i = 0; i < frame->stitch_count; i++) {
        for (int node = 0; node < frame->stitches[i].node_count; node++) {
            *next++ = frame->stitches[i].zone;
        }
    }
    ks_slab_write_points(writer, "zone", frame->layout, KS_INT32, 1, zones);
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
    const bool is_yarn = frame->faces.corners == 0;
    ks_pool pool = {0};
    ks_slab_writer *writer = NULL;
    entry_list counted = {0};
    int64_t *first_row = KS_NEW(&pool, int64_t, frame->layout->block_count + 1);
    if (is_yarn && first_row != NULL) {
        (void)emit_polylines(&counted, frame, first_row);
    }
    /* The topology has an entry for each point, so the zones fit there after it. */
    void *room = KS_NEW(&pool, int64_t, counted.count);
    bool ok = ks_team_agree(team, ks_pool_check(&pool, error), error) &&
              ks_slab_create(&writer, team, path, "knitsim-mesh", FORMAT_VERSION, error);
    if (ok) {
        ks_slab_assure(writer, KS_UNSYNCED);
        if (is_yarn) {
            *size = write_yarn(writer, frame, first_row, room);
            write_zones(writer, frame, room);
        } else {
            *size = write_faces(writer, frame, first_row);
        }
        ok = ks_slab_commit(writer, error);
    }
    ks_pool_release(&pool);
    return ok;
}

static void read_rounded(const void *data, size_t first, size_t size, void *bytes) {
    const double *exact = (const double *)data + first / sizeof(float);
    for (size_t i = 0; i < size / sizeof(float); i++) {
        ((float *)bytes)[i] = (float)exact[i];
    }
}

static void read_rank(const void *team, size_t first, size_t size, void *bytes) {
    (void)first;
    for (size_t i = 0; i < size / sizeof(int32_t); i++) {
        ((int32_t *)bytes)[i] = ((const ks_team *)team)->rank;
    }
}

bool ks_frame_write(const ks_frame *frame, const char *path, const ks_progress *progress,
                    ks_error *error) {
    ks_slab_writer *writer = NULL;
    if (!ks_slab_create(&writer, frame->layout->team, path, "knitsim-frame", FORMAT_VERSION,
                        error)) {
        return false;
    }
    ks_slab_assure(writer, KS_UNSYNCED);
    ks_slab_set_integer(writer, "iteration", progress->iterations);
    ks_slab_set_real(writer, "time", progress->time);
    ks_slab_write_derived(writer, "position", frame->layout, KS_FLOAT32, 3, read_rounded,
                          frame->points);
    for (int i = 0; i < frame->field_count; i++) {
        const ks_field *field = &frame->fields[i];
        ks_slab_write_points(writer, field->name, frame->layout, field->type, field->width,
                             field->data);
    }
    ks_slab_write_derived(writer, "rank", frame->layout, KS_INT32, 1, read_rank,
                          frame->layout->team);
    return ks_slab_commit(writer, error);
}
