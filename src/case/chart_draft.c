#include "case/chart_draft.h"

#include <inttypes.h>

#include "base/text.h"
#include "input/image/drawing.h"

static void write_cells(FILE *stream, const ks_drawing *drawing) {
    const bool is_plain = drawing->evidence == KS_PLAINLY_DRAWN;
    const char *lead = is_plain ? "" : "# ";
    if (is_plain) {
        (void)fprintf(
            stream,
            "  # Read as %d x %d stitches, because %s.\n"
            "  # If each pixel is a stitch after all, set `cell: 1`%s.\n",
            drawing->cells.along[0].count, drawing->cells.along[1].count,
            drawing->is_ruled ? "evenly spaced grid lines part it into cells of one colour"
                              : "its colours change only at the sides of equal cells",
            drawing->is_ruled || drawing->is_cropped ? ", with no crop, and declare every colour"
                                                     : "");
    }
    (void)fprintf(stream,
                  "  %scell: %s   # pixels along the side of a stitch, or [width, height]\n", lead,
                  ks_cell_text(drawing->cell).text);
    if (drawing->is_cropped) {
        (void)fprintf(stream,
                      "  %scrop: %s   # the pixels that cells fill: left, top, width, height\n",
                      lead, ks_crop_text(&drawing->cells).text);
    }
}

static void write_chart(FILE *stream, const char *name, const ks_drawing *drawing,
                        const ks_picture *picture) {
    (void)fputs("# Set the yarn and the stitch lengths, then: knitsim run THIS_FILE -o DIR\n"
                "chart:\n  image: ",
                stream);
    ks_write_json_string(stream, name);
    (void)fputs("   # a relative path starts from this file\n", stream);
    write_cells(stream, drawing);
    (void)fprintf(stream,
                  "  # size: [%d, %d]   # wales and courses: tile the image to this size\n"
                  "  # mirror: true   # flip left and right\n"
                  "  # tube: true   # knit it in the round\n\n",
                  picture->width, picture->height);
}

static void write_stitches(FILE *stream, const ks_picture *picture, const char *unit) {
    (void)fputs(
        "# For each colour: the length of yarn in one loop (11 to 19 diameters is usual), and\n"
        "# the type, which is knit, purl, tuck, miss, or none where there is no stitch.\n"
        "stitches:\n",
        stream);
    for (int i = 0; i < picture->colour_count; i++) {
        const ks_colour_use *use = &picture->colours[i];
        bool empty = use->colour == KS_TRANSPARENT && picture->colour_count > 1;
        (void)fprintf(stream, "  \"%s\": {name: zone-%d, %s}   # %" PRId64 " %s%s\n",
                      ks_colour_name_of(use->colour).text, i + 1,
                      empty ? "type: none" : "length: 21 mm, type: knit", use->count, unit,
                      use->count == 1 ? "" : "s");
    }
}

static void write_case(FILE *stream, const char *name, const ks_drawing *drawing,
                       const ks_picture *picture) {
    write_chart(stream, name, drawing, picture);
    (void)fputs("yarn:\n"
                "  diameter: 1.2 mm\n"
                "  # count: Nm 2/28   # with or instead of the diameter; or 600 tex, Ne 30/1\n"
                "  # ends: 8   # strands of that count, knitted as one\n"
                "  # preset: wool   # or acrylic, cotton\n\n",
                stream);
    write_stitches(stream, picture, drawing->evidence == KS_PLAINLY_DRAWN ? "cell" : "pixel");
    (void)fputs(
        "\nrelaxation: wet   # or dry, as it leaves the machine; or full, washed and tumbled\n"
        "support: flat   # or table, where the edges curl; free; hanging\n",
        stream);
}

bool ks_draft_chart_case(const char *path, const char *name, FILE *stream,
                         char warning[KS_MESSAGE_SIZE], ks_error *error) {
    ks_pool pool = {0};
    ks_drawing drawing;
    ks_picture picture;
    bool ok = ks_drawing_read(path, &pool, &drawing, &picture, error);
    if (ok && drawing.evidence != KS_PLAINLY_DRAWN) {
        ks_drawing_advise(&drawing, path, warning);
    } else if (ok && drawing.doubt != NULL) {
        ks_append(warning, KS_MESSAGE_SIZE, "%s is read as %d x %d stitches. %s", path,
                  picture.width, picture.height, drawing.doubt);
    }
    ok = ok && ks_picture_check_colours(&picture, path, error);
    if (ok) {
        write_case(stream, name, &drawing, &picture);
    }
    ks_pool_release(&pool);
    return ok;
}
