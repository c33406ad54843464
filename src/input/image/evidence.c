#include "input/image/evidence.h"

#include "base/vec3.h"

/* Cells, in pixels. Under the first two, knitted blocks are likelier than drawn cells. From the
 * third, they are unlikely. A windowpane check under the last gets no warning. */
enum { LEAST_SIDE = 5, LEAST_AREA = 30, LARGE_SIDE = 14, LEAST_PANE = 8 };

/* A few rectangles in round numbers have fewer. */
enum { LEAST_CORNERS = 18 };

static double shorter_side(const ks_cells *cells) {
    return ks_min(ks_cell_side(cells, 0), ks_cell_side(cells, 1));
}

static double area(const ks_cells *cells) {
    return ks_cell_side(cells, 0) * ks_cell_side(cells, 1);
}

static int fewer_cells(const ks_cells *cells) {
    return (int)ks_min(cells->along[0].count, cells->along[1].count);
}

/* In cells. */
static double widest_margin(const ks_picture *image, const ks_cells *cells) {
    double widest = 0;
    for (int axis = 0; axis < 2; axis++) {
        const ks_cell_line *line = &cells->along[axis];
        const int after = (axis ? image->height : image->width) - line->start - line->extent;
        widest = ks_max(widest, ks_max(line->start, after) / ks_cell_side(cells, axis));
    }
    return widest;
}

/* Not ribs, stripes, checks, a twill or a tartan, which are knitted in blocks of any size. */
static bool is_figured(const ks_cell_survey *survey) {
    const int *distinct = survey->distinct;
    return !survey->is_diagonal && ks_max(distinct[0], distinct[1]) > survey->colours &&
           ks_min(distinct[0], distinct[1]) >= (survey->ruling == KS_RULED ? 3 : 4) &&
           (survey->ruling == KS_RULED || survey->corners >= LEAST_CORNERS);
}

static ks_evidence weigh(const ks_picture *image, const ks_cells *cells,
                         const ks_cell_survey *survey) {
    const bool is_drawable = shorter_side(cells) >= LEAST_SIDE && area(cells) >= LEAST_AREA;
    if (is_figured(survey)) {
        return is_drawable ? KS_PLAINLY_DRAWN : KS_PERHAPS_DRAWN;
    }
    if (survey->ruling == KS_UNRULED) {
        const bool is_blocks = survey->colours > 1 && fewer_cells(cells) >= 3;
        return is_blocks && is_drawable && ks_cell_oblongness(cells) < 2 ? KS_PERHAPS_DRAWN
                                                                         : KS_NOT_DRAWN;
    }
    const bool has_grid = survey->lines_are_grey && survey->colours > 1;
    /* Checks under lines are a plaid, unless a closing line or a margin spoils the repeat. */
    const bool is_plaid = survey->is_diagonal && (cells->along[0].extent == image->width ||
                                                  cells->along[1].extent == image->height);
    if (has_grid && !is_plaid && shorter_side(cells) >= LARGE_SIDE && fewer_cells(cells) >= 4) {
        return KS_PLAINLY_DRAWN;
    }
    return shorter_side(cells) >= LEAST_PANE && (has_grid || fewer_cells(cells) >= 3)
               ? KS_PERHAPS_DRAWN
               : KS_NOT_DRAWN;
}

ks_drawing ks_judge_cells(const ks_picture *image, const ks_lattice *lattice,
                          const ks_cell_survey *survey, bool shows_its_ends) {
    const ks_cells *cells = &lattice->cells;
    ks_drawing d = {weigh(image, cells, survey), *cells, .is_ruled = survey->ruling == KS_RULED};
    const double margin = widest_margin(image, cells);
    if (!shows_its_ends && survey->has_paper && margin > (d.is_ruled ? 0.5 : 0.9)) {
        d.doubt = "The margin has the colour of a stitch, so blank stitches at the edges may have "
                  "been left out with it";
    }
    const bool is_weak = lattice->is_sparse[0] || lattice->is_sparse[1] ||
                         (d.doubt != NULL && shorter_side(cells) < LARGE_SIDE);
    if (is_weak && d.evidence == KS_PLAINLY_DRAWN) {
        d.evidence = KS_PERHAPS_DRAWN;
    }
    if (d.doubt != NULL) {
        return d;
    }
    if (!shows_its_ends && survey->blank_sides >= (margin > 0.15 ? 1 : 4)) {
        d.doubt = "The blank border is counted as stitches. If it is a margin, leave it out with "
                  "`chart.crop`";
    } else if (!d.is_ruled && ks_cell_oblongness(cells) >= 2) {
        d.doubt = "The cells are so oblong that each may be several like stitches";
    } else if (survey->is_tinted) {
        d.doubt = "Some colours are nearly the same. If smoothing made them, export the chart "
                  "larger or without it";
    }
    return d;
}

ks_drawing ks_judge_lines(const ks_lattice *lattice) {
    const ks_cells *cells = &lattice->cells;
    const bool is_grid = lattice->is_lined[0] && lattice->is_lined[1] &&
                         shorter_side(cells) >= LEAST_PANE && fewer_cells(cells) >= 4;
    const bool is_cut = lattice->is_cut[0] || lattice->is_cut[1];
    return (ks_drawing){is_grid ? KS_PERHAPS_DRAWN : KS_NOT_DRAWN, *cells, .is_ruled = true,
                        .is_marked = !is_cut,
                        .doubt = is_cut ? "The image cuts through cells at its edges, which are "
                                          "left out"
                                        : "Some cells hold a symbol. Only a cell's middle pixel "
                                          "counts, so give each kind of stitch a colour instead"};
}
