#include "store/xdmf.h"

#include <inttypes.h>

#include "base/text.h"
#include "store/hdf5_slab.h"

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

static void print_topology(FILE *out, const ks_reel *reel) {
    static const char *const TYPES[] = {[0] = "TopologyType=\"Mixed\"",
                                        [1] = "TopologyType=\"Polyvertex\" NodesPerElement=\"1\"",
                                        [3] = "TopologyType=\"Triangle\"",
                                        [4] = "TopologyType=\"Quadrilateral\""};
    int corners = reel->sample.faces.corners;
    ks_field topology = {"topology", KS_INT64, .width = corners > 0 ? corners : 1};
    fprintf(out, "      <Topology %s NumberOfElements=\"%" PRId64 "\">", TYPES[corners],
            reel->mesh.cells);
    print_data(out, reel->mesh_name, &topology, reel->mesh.entries / topology.width);
    fputs("</Topology>\n", out);
}

static void print_grid(FILE *out, const ks_reel *reel, const ks_frame_mark *mark) {
    const ks_frame *sample = &reel->sample;
    char file[KS_NUMBERED_NAME_SIZE];
    char time[KS_NUMBER_SIZE];
    int64_t points = sample->layout->first_id[sample->layout->block_count];
    ks_numbered_name(file, reel->kind, (int64_t)mark->number);
    ks_format_number(time, mark->time);
    fputs("    <Grid Name=\"fabric\" GridType=\"Uniform\">\n", out);
    fprintf(out, "      <Time Value=\"%s\"/>\n", time);
    print_topology(out, reel);
    fputs("      <Geometry GeometryType=\"XYZ\">", out);
    print_data(out, file, &(ks_field){"position", KS_FLOAT32, .width = 3}, points);
    fputs("</Geometry>\n", out);
    if (sample->faces.corners == 0) {
        print_attribute(out, reel->mesh_name, &(ks_field){"zone", KS_INT32, .width = 1}, points);
    }
    for (int i = 0; i < sample->field_count; i++) {
        print_attribute(out, file, &sample->fields[i], points);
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

bool ks_xdmf_write(const ks_series *series, const ks_reel *reel, ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, series->folder, reel->index_name, error)) {
        return false;
    }
    file.unsynced = true; /* a resumed run writes it, and the mesh, again */
    fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\"><Domain>\n", file.stream);
    if (series->full.sample.faces.corners == 0) {
        print_yarn(file.stream, series->the_case);
    }
    fputs("  <Grid Name=\"series\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
          file.stream);
    for (size_t i = 0; i < series->count; i++) {
        if (ks_numbered_exists(series->folder, reel->kind, (int64_t)series->marks[i].number)) {
            print_grid(file.stream, reel, &series->marks[i]);
        }
    }
    fputs("  </Grid>\n</Domain></Xdmf>\n", file.stream);
    return ks_atomic_commit(&file, error);
}
