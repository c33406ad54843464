#include "store/series.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "store/folder.h"
#include "store/hdf5_slab.h"

/* The index is rewritten whenever it lacks this share of the frames, so its cost stays linear. */
enum { INDEX_LAG = 128 };

static int64_t point_count(const ks_series *series) {
    return series->sample.layout->first_id[series->sample.layout->block_count];
}

static void print_data(FILE *out, const char *file, const ks_field *field, int64_t rows) {
    bool real = field->type == KS_FLOAT32 || field->type == KS_FLOAT64;
    fprintf(out, "<DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%zu\" ",
            real ? "Float" : "Int", ks_number_size(field->type));
    fprintf(out, "Dimensions=\"%" PRId64, rows);
    if (field->width > 1) {
        fprintf(out, " %d", field->width);
    }
    fprintf(out, "\">%s:/%s</DataItem>", file, field->name);
}

static void print_attribute(FILE *out, const char *file, const ks_field *field, int64_t rows) {
    fprintf(out, "      <Attribute Name=\"%s\" Center=\"Node\" AttributeType=\"%s\">", field->name,
            field->width == 1 ? "Scalar" : "Vector");
    print_data(out, file, field, rows);
    fputs("</Attribute>\n", out);
}

static void print_topology(FILE *out, const ks_series *series) {
    int corners = series->sample.faces.corners;
    ks_field topology = {"topology", KS_INT64, .width = corners > 0 ? corners : 1};
    const char *face = corners == 3 ? "Triangle" : "Quadrilateral";
    fprintf(out, "      <Topology TopologyType=\"%s\" NumberOfElements=\"%" PRId64 "\">",
            corners > 0 ? face : "Mixed", series->mesh.cells);
    print_data(out, KS_MESH_FILE, &topology, series->mesh.entries / topology.width);
    fputs("</Topology>\n", out);
}

static void print_grid(FILE *out, const ks_series *series, const ks_frame_mark *mark) {
    char file[KS_NUMBERED_NAME_SIZE];
    char time[KS_NUMBER_SIZE];
    int64_t points = point_count(series);
    ks_numbered_name(file, KS_FRAMES, (int64_t)mark->number);
    ks_format_number(time, mark->time);
    fputs("    <Grid Name=\"fabric\" GridType=\"Uniform\">\n", out);
    fprintf(out, "      <Time Value=\"%s\"/>\n", time);
    print_topology(out, series);
    fputs("      <Geometry GeometryType=\"XYZ\">", out);
    print_data(out, file, &(ks_field){"position", KS_FLOAT32, .width = 3}, points);
    fputs("</Geometry>\n", out);
    if (series->sample.faces.corners == 0) {
        print_attribute(out, KS_MESH_FILE, &(ks_field){"zone", KS_INT32, .width = 1}, points);
    }
    for (int i = 0; i < series->sample.field_count; i++) {
        print_attribute(out, file, &series->sample.fields[i], points);
    }
    print_attribute(out, file, &(ks_field){"rank", KS_INT32, .width = 1}, points);
    fputs("    </Grid>\n", out);
}

/* What a script needs in order to draw the lines as yarn. */
static void print_yarn(FILE *out, const ks_case *the_case) {
    const ks_settings *settings = &the_case->settings;
    const ks_chart *chart = &the_case->chart;
    fprintf(out, "  <Information Name=\"yarn_diameter_mm\" Value=\"%g\"/>\n",
            settings->yarn.diameter);
    fputs("  <Information Name=\"zone_colours\" Value=\"", out);
    for (int i = 0; i < chart->zone_count; i++) {
        const ks_zone *zone = &chart->zones[i];
        uint32_t colour = ks_colour_of_yarn(ks_yarn_numbered(settings, zone->yarn), zone->colour);
        fprintf(out, "%s%06" PRIx32, i > 0 ? " " : "", colour & 0xffffff);
    }
    fputs("\"/>\n  <Information Name=\"zone_diameters_mm\" Value=\"", out);
    for (int i = 0; i < chart->zone_count; i++) {
        fprintf(out, "%s%g", i > 0 ? " " : "",
                ks_yarn_numbered(settings, chart->zones[i].yarn)->diameter);
    }
    fputs("\"/>\n", out);
}

static bool write_index(const ks_series *series, ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, series->folder, KS_SERIES_FILE, error)) {
        return false;
    }
    file.unsynced = true; /* a resumed run writes it, and the mesh, again */
    fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\"><Domain>\n", file.stream);
    if (series->sample.faces.corners == 0) {
        print_yarn(file.stream, series->the_case);
    }
    fputs("  <Grid Name=\"series\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
          file.stream);
    for (size_t i = 0; i < series->count; i++) {
        print_grid(file.stream, series, &series->marks[i]);
    }
    fputs("  </Grid>\n</Domain></Xdmf>\n", file.stream);
    return ks_atomic_commit(&file, error);
}

bool ks_series_flush(ks_series *series, ks_error *error) {
    if (series->indexed == series->count) {
        return true;
    }
    series->indexed = series->count;
    return ks_team_agree(series->team, series->team->rank != 0 || write_index(series, error),
                         error);
}

bool ks_series_reserve(ks_series *series, size_t count, ks_error *error) {
    ks_frame_mark *marks =
        ks_pool_reserve(&series->pool, series->marks, &series->capacity, count, sizeof *marks);
    if (marks != NULL) {
        series->marks = marks;
    }
    return ks_pool_check(&series->pool, error);
}

static int64_t next_number(const ks_series *series) {
    return series->count > 0 ? (int64_t)series->marks[series->count - 1].number + 1 : 0;
}

static void forget_missing_frames(ks_series *series, ks_error *error) {
    size_t kept = 0;
    for (size_t i = 0; series->team->rank == 0 && i < series->count; i++) {
        char path[KS_PATH_SIZE];
        if (ks_numbered_path(path, series->folder, KS_FRAMES, (int64_t)series->marks[i].number,
                             error) &&
            access(path, F_OK) == 0) {
            series->marks[kept++] = series->marks[i];
        }
    }
    ks_team_broadcast(series->team, &kept, sizeof kept);
    ks_team_broadcast(series->team, series->marks, kept * sizeof *series->marks);
    series->count = series->synced = kept;
}

bool ks_series_begin(ks_series *series, const ks_frame *frame, ks_error *error) {
    char path[KS_PATH_SIZE];
    series->sample = *frame;
    forget_missing_frames(series, error);
    bool ok = ks_path_join(path, series->folder, KS_MESH_FILE, error) &&
              ks_mesh_write(frame, path, &series->mesh, error) && ks_series_flush(series, error);
    if (ok && series->team->rank == 0) {
        ks_numbered_keep(series->folder, KS_FRAMES, 0, next_number(series) - 1);
    }
    return ks_team_agree(series->team, ok, error);
}

/* Simulated seconds, or iterations when minimising. Viewers need it to rise. */
static double time_of(const ks_series *series, const ks_progress *progress) {
    double time = progress->time > 0 ? progress->time : (double)progress->iterations;
    bool rises = series->count == 0 || time > series->marks[series->count - 1].time;
    return rises ? time : series->marks[series->count - 1].time + 1;
}

bool ks_series_add(ks_series *series, const ks_frame *frame, const ks_progress *progress,
                   ks_error *error) {
    char path[KS_PATH_SIZE];
    int64_t number = next_number(series);
    ks_frame_mark mark = {(double)number, (double)progress->iterations, time_of(series, progress)};
    bool ok = ks_series_reserve(series, series->count + 1, error) &&
              ks_numbered_path(path, series->folder, KS_FRAMES, number, error);
    if (!ks_team_agree(series->team, ok, error) || !ks_frame_write(frame, path, progress, error)) {
        return false;
    }
    series->marks[series->count++] = mark;
    return (series->count - series->indexed) * INDEX_LAG < series->count ||
           ks_series_flush(series, error);
}

bool ks_series_sync(ks_series *series, ks_error *error) {
    char path[KS_PATH_SIZE];
    bool ok = true;
    for (; ok && series->synced < series->count; series->synced++) {
        int64_t number = (int64_t)series->marks[series->synced].number;
        ok = ks_numbered_path(path, series->folder, KS_FRAMES, number, error) &&
             (ks_path_sync(path) || errno == ENOENT || ks_fail_io(error, "write", path, errno));
    }
    return ks_team_agree(series->team, ok, error);
}

void ks_series_release(ks_series *series) {
    ks_pool_release(&series->pool);
}
