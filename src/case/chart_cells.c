#include "case/chart_cells.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "input/image/drawing.h"

static bool has_crop(const ks_case *loaded) {
    const int *crop = loaded->settings.chart.crop;
    return crop[0] + crop[1] + crop[2] + crop[3] > 0;
}

static bool crop_image(const ks_case *loaded, const ks_picture *image, ks_cells *cells,
                       ks_error *error) {
    const int *crop = loaded->settings.chart.crop;
    if (!has_crop(loaded)) {
        *cells = (ks_cells){{{.extent = image->width}, {.extent = image->height}}};
        return true;
    }
    *cells = (ks_cells){{{crop[0], crop[2], 0}, {crop[1], crop[3], 0}}};
    return (crop[2] > 0 && crop[3] > 0 && crop[0] + crop[2] <= image->width &&
            crop[1] + crop[3] <= image->height) ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s is %d x %d pixels, and `chart.crop: %s` is no part of it. Give [left, top, "
                   "width, height]",
                   loaded->design_path, image->width, image->height, ks_crop_text(cells).text);
}

/* A cell given without a crop finds the crop of a drawing with that cell, so that a closing line
 * does no harm. */
static bool divide_image(ks_case *loaded, const ks_drawing *drawing, ks_cells *cells,
                         ks_error *error) {
    ks_chart_settings *settings = &loaded->settings.chart;
    if (ks_cells_divide(cells, settings->cell)) {
        return true;
    }
    ks_cells drawn = drawing->cells;
    if (!has_crop(loaded) && drawing->is_ruled && drawing->doubt == NULL &&
        ks_cells_divide(&drawn, settings->cell) &&
        memcmp(&drawn, &drawing->cells, sizeof drawn) == 0) {
        *cells = drawn;
        for (int axis = 0; axis < 2; axis++) {
            settings->crop[axis] = drawn.along[axis].start;
            settings->crop[2 + axis] = drawn.along[axis].extent;
        }
        return true;
    }
    ks_drawing_advise(drawing, loaded->design_path, loaded->warning);
    return ks_fail(error, KS_BAD_INPUT,
                   "%s is %s%d x %d pixels, which `chart.cell: %s` does not divide. Correct the "
                   "cell, or leave out a margin with `chart.crop`",
                   loaded->design_path, has_crop(loaded) ? "cropped to " : "",
                   cells->along[0].extent, cells->along[1].extent,
                   ks_cell_text(settings->cell).text);
}

static int64_t count_unlike_pixels(const ks_picture *image, const ks_cells *cells) {
    const ks_cell_line *across = &cells->along[0], *down = &cells->along[1];
    int64_t unlike = 0;
    for (int y = 0; y < down->extent; y++) {
        const int row = (int)((y + 0.5) / ks_cell_side(cells, 1));
        for (int x = 0; x < across->extent; x++) {
            const int column = (int)((x + 0.5) / ks_cell_side(cells, 0));
            unlike += ks_picture_at(image, across->start + x, down->start + y) !=
                      ks_picture_at(image, ks_cell_middle(cells, 0, column),
                                    ks_cell_middle(cells, 1, row));
        }
    }
    return unlike;
}

/* The same number, and no further apart than a grid line is wide. */
static bool are_same_cells(const ks_cells *a, const ks_cells *b) {
    bool same = true;
    for (int axis = 0; axis < 2; axis++) {
        const int count = a->along[axis].count;
        same = same && count == b->along[axis].count;
        for (int end = 0; same && end < 2; end++) {
            const int cell = end * (count - 1);
            same = abs(ks_cell_middle(a, axis, cell) - ks_cell_middle(b, axis, cell)) <
                   ks_cell_side(a, axis) / 5;
        }
    }
    return same;
}

static void warn_of_other_cells(ks_case *loaded, const ks_picture *image, const ks_cells *cells,
                                const ks_drawing *drawing) {
    const bool is_drawn_so = are_same_cells(cells, &drawing->cells);
    if (is_drawn_so && !drawing->is_marked) {
        return;
    }
    if (!is_drawn_so && (drawing->evidence == KS_PLAINLY_DRAWN || drawing->is_ruled) &&
        drawing->doubt == NULL) {
        ks_append(loaded->warning, sizeof loaded->warning, "The case reads %d x %d stitches, but ",
                  cells->along[0].count, cells->along[1].count);
        ks_drawing_advise(drawing, loaded->design_path, loaded->warning);
        return;
    }
    const int64_t unlike = count_unlike_pixels(image, cells);
    if (unlike > 0) {
        ks_append(loaded->warning, sizeof loaded->warning,
                  "%s: %" PRId64 " pixels differ from the middle of their cell, which is what "
                  "counts. ",
                  loaded->design_path, unlike);
        if (is_drawn_so) {
            ks_append(loaded->warning, sizeof loaded->warning, "%s", drawing->doubt);
        } else {
            ks_append(loaded->warning, sizeof loaded->warning,
                      "Unless they are grid lines, check `chart.cell: %s`",
                      ks_cell_text(loaded->settings.chart.cell).text);
        }
    }
}

bool ks_read_stitches(ks_case *loaded, ks_picture *picture, ks_cells *cells, ks_error *error) {
    double *cell = loaded->settings.chart.cell;
    const bool is_given = cell[0] > 0;
    if (!is_given) {
        cell[0] = cell[1] = 1;
    }
    const bool has_cells = cell[0] * cell[1] > 1, reduces = has_cells || has_crop(loaded);
    ks_pool scratch = {0};
    ks_picture image;
    ks_drawing drawing = {0};
    bool ok =
        ks_picture_read(loaded->design_path, reduces ? &scratch : &loaded->pool, &image, error) &&
        ((is_given && !has_cells) || ks_find_drawing(&image, &drawing, error)) &&
        crop_image(loaded, &image, cells, error) && divide_image(loaded, &drawing, cells, error);
    if (ok) {
        if (has_cells) {
            warn_of_other_cells(loaded, &image, cells, &drawing);
        } else {
            ks_drawing_advise(&drawing, loaded->design_path, loaded->warning);
        }
        *picture = image;
        ok = !reduces || ks_picture_sample(&image, cells, &loaded->pool, picture, error);
    }
    ks_pool_release(&scratch);
    return ok;
}
