#include "input/image/drawing.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/vec3.h"
#include "input/image/evidence.h"
#include "input/image/margin.h"

/* A cell's longer side over its shorter. */
enum { MOST_OBLONG = 3 };

/* An image with fewer colours has not been smoothed. */
enum { SMOOTHED_COLOURS = 12 };

/* In pixels. A roll's chart is larger, and should not wait for this search. */
enum { MOST_SEARCHED = 1 << 25 };

/* The most of a grid's shorter side that the ticks of its labels take. */
static const double TICK_SHARE = 0.03;

typedef struct search {
    const ks_picture *image;
    int tolerance;
    int *lengths[2];
    ks_edges edges[2];
    ks_drawing best;
    bool is_patchy; /* the best one's grid */
    ks_error *error;
} search;

/* A grid's frame needs a grid. With no lines, cells that do not just fill a frame show it to
 * hold a margin, of which they may have taken some. */
static bool suits_frame(const search *s, ks_frame_kind kind, const ks_lattice *lattice,
                        const ks_cell_survey *survey) {
    if (survey->ruling == KS_RULED) {
        return kind != KS_FRAME_OF_LINES || !survey->lines_are_paper;
    }
    bool fills = true;
    for (int axis = 0; axis < 2; axis++) {
        fills = fills && fabs(s->edges[axis].high - s->edges[axis].low - lattice->span[axis]) < 1.5;
    }
    return survey->ruling == KS_UNRULED && kind != KS_FRAME_OF_LINES &&
           (fills || kind == KS_FRAME_OF_INK);
}

/* From broad seams to narrow ones, until a grid is found: past that, its lines would be taken for
 * cells. */
static bool try_frame(search *s, ks_frame_kind kind, bool lines_only) {
    static const int gaps[] = {12, 8, 6, 4, 3, 2, 1, 0};
    ks_cell_survey survey = {0};
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps && survey.ruling == KS_UNRULED; i++) {
        ks_lattice lattice = {0};
        const ks_cells *cells = &lattice.cells;
        if (!ks_lattice_fit(&s->edges[0], 0, gaps[i], &lattice) ||
            !ks_lattice_fit(&s->edges[1], 1, gaps[i], &lattice) ||
            ks_cell_oblongness(cells) > MOST_OBLONG) {
            continue;
        }
        ks_drawing found = {0};
        if (lines_only) {
            found = ks_judge_lines(&lattice);
        } else if (!lattice.is_cut[0] && !lattice.is_cut[1]) {
            if (!ks_survey_cells(s->image, cells, s->tolerance, &survey, s->error)) {
                return false;
            }
            if (survey.colours > 0 && suits_frame(s, kind, &lattice, &survey)) {
                found = ks_judge_cells(s->image, &lattice, &survey, kind == KS_FRAME_OF_LINES);
            }
        }
        if (found.evidence > s->best.evidence) {
            s->best = found;
            s->is_patchy = survey.is_patchy;
        }
    }
    return true;
}

static bool is_edge(const search *s, int x, int y, int axis) {
    const uint32_t before = ks_picture_at(s->image, x - !axis, y - axis);
    return ks_colour_contrast(ks_picture_at(s->image, x, y), before) > s->tolerance;
}

/* Leaves out what lies within `rim` of the sides that an edge runs to. */
static void measure_edges(search *s, const ks_frame *frame, int rim) {
    const ks_picture *image = s->image;
    const int *low = frame->low, *high = frame->high;
    for (int axis = 0; axis < 2; axis++) {
        s->edges[axis].low = low[axis];
        s->edges[axis].high = high[axis];
        memset(s->lengths[axis], 0, (size_t)s->edges[axis].size * sizeof(int));
    }
    for (int y = low[1] + rim, rows = 0; y < high[1] - rim; y += rows) {
        rows = ks_picture_like_rows(image, y, high[1] - rim);
        for (int x = low[0] + 1; x < high[0]; x++) {
            s->lengths[0][x] += is_edge(s, x, y, 0) ? rows : 0;
        }
    }
    for (int y = low[1]; (y += ks_picture_like_rows(image, y, high[1])) < high[1];) {
        for (int x = low[0] + rim; x < high[0] - rim; x++) {
            s->lengths[1][y] += is_edge(s, x, y, 1);
        }
    }
}

/* Stops at the first frame that gives cells. With `lines_only`, only edges that cross most of the
 * chart count, so that symbols do not hide its grid. */
static bool try_frames(search *s, bool lines_only) {
    ks_frame frames[KS_FRAME_KINDS];
    const bool has_ink = ks_find_frames(s->image, s->tolerance, frames);
    bool ok = true;
    for (int kind = 0; ok && has_ink && kind < KS_FRAME_KINDS && s->best.evidence == KS_NOT_DRAWN;
         kind++) {
        const ks_frame *frame = &frames[kind];
        if (frame->high[0] == 0) {
            continue;
        }
        /* A grid with labels beside it may have ticks along its sides. */
        const bool has_labels = kind == KS_FRAME_OF_LINES &&
                                memcmp(frame, &frames[KS_FRAME_OF_INK], sizeof *frame) != 0;
        const double side = ks_min(frame->high[0] - frame->low[0], frame->high[1] - frame->low[1]);
        if (kind == 0 || memcmp(frame, frame - 1, sizeof *frame) != 0) {
            measure_edges(s, frame, has_labels ? (int)(TICK_SHARE * side) : 0);
        }
        for (int axis = 0; axis < 2; axis++) {
            const int across = frame->high[!axis] - frame->low[!axis];
            s->edges[axis].shortest = 1 + (lines_only ? across * 3 / 4 : 0);
        }
        ok = try_frame(s, (ks_frame_kind)kind, lines_only);
    }
    return ok;
}

static bool try_tolerances(search *s, bool lines_only) {
    static const int tolerances[] = {8, 32}; /* past the ripples that smoothing leaves */
    const bool is_smoothed = s->image->colour_count >= SMOOTHED_COLOURS;
    bool ok = true;
    s->best = (ks_drawing){0};
    for (int i = 0; ok && i <= is_smoothed && s->best.evidence == KS_NOT_DRAWN; i++) {
        s->tolerance = is_smoothed ? tolerances[i] : 0;
        ok = try_frames(s, lines_only);
    }
    return ok;
}

/* A symbol's outline can pass for the sides of smaller cells. Heavy lines are further apart. */
static bool splits_cells(const ks_drawing *fine, const ks_drawing *grid) {
    const double times = ks_cell_side(&grid->cells, 0) / ks_cell_side(&fine->cells, 0);
    return times > 1.5 && times < 4.5;
}

static bool search_for_cells(const ks_picture *image, ks_drawing *drawing, ks_error *error) {
    ks_pool pool = {0};
    search s = {.image = image, .error = error};
    for (int axis = 0; axis < 2; axis++) {
        const int size = axis ? image->height : image->width;
        s.lengths[axis] = KS_NEW(&pool, int, size);
        s.edges[axis] =
            (ks_edges){s.lengths[axis], .size = size, .seams = KS_NEW(&pool, ks_seam, size + 1)};
    }
    bool ok = ks_pool_check(&pool, error) && try_tolerances(&s, false);
    *drawing = s.best;
    const bool has_cells = drawing->evidence != KS_NOT_DRAWN;
    if (ok && (!has_cells || s.is_patchy)) {
        ok = try_tolerances(&s, true);
        if (s.best.evidence != KS_NOT_DRAWN && (!has_cells || splits_cells(drawing, &s.best))) {
            *drawing = s.best;
        }
    }
    ks_pool_release(&pool);
    return ok;
}

static int common_divisor(int a, int b) {
    while (b != 0) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The greatest common divisor of `divisor` and the lengths of a row's runs of one colour. */
static int divide_row(const uint8_t *row, int width, int divisor, int *shortest) {
    for (int x = 1, start = 0; x <= width; x++) {
        if (x == width || row[x] != row[start]) {
            divisor = common_divisor(divisor, x - start);
            *shortest = x - start < *shortest ? x - start : *shortest;
            start = x;
        }
    }
    return divisor;
}

/* How many times an image that shows no cells, such as a rib, may have been enlarged; or 1. */
static int enlargement(const ks_picture *image) {
    enum { LEAST = 3 }; /* blocks of two by two are everyday knitting */
    if (image->pixels == NULL || image->colour_count == 1) {
        return 1;
    }
    int cell = common_divisor(image->width, image->height);
    int narrowest = image->width, lowest = image->height;
    for (int y = 0, rows = 0; y < image->height && cell >= LEAST; y += rows) {
        rows = ks_picture_like_rows(image, y, image->height);
        cell = divide_row(image->pixels + ks_picture_row(image, y), image->width,
                          common_divisor(cell, rows), &narrowest);
        lowest = rows < lowest ? rows : lowest;
    }
    /* Broad bands in round numbers are no sign of it. */
    bool banded = (narrowest == image->width && lowest > cell) ||
                  (lowest == image->height && narrowest > cell);
    return cell >= LEAST && !banded ? cell : 1;
}

bool ks_find_drawing(const ks_picture *image, ks_drawing *drawing, ks_error *error) {
    const int width = image->width, height = image->height;
    *drawing = (ks_drawing){0};
    if ((int64_t)width * height <= MOST_SEARCHED && !search_for_cells(image, drawing, error)) {
        return false;
    }
    if (drawing->evidence == KS_NOT_DRAWN) {
        const int times = enlargement(image);
        drawing->evidence = times > 1 ? KS_PERHAPS_DRAWN : KS_NOT_DRAWN;
        drawing->cells = (ks_cells){{{0, width, width / times}, {0, height, height / times}}};
    }
    ks_cells_round(&drawing->cells, drawing->cell);
    drawing->is_cropped =
        drawing->cells.along[0].extent < width || drawing->cells.along[1].extent < height;
    return true;
}

void ks_drawing_advise(const ks_drawing *drawing, const char *path, char text[KS_MESSAGE_SIZE]) {
    if (drawing->evidence == KS_NOT_DRAWN) {
        return;
    }
    ks_append(text, KS_MESSAGE_SIZE,
              "%s looks like a chart of %d x %d stitches, drawn %s. If so, set `chart.cell: %s`",
              path, drawing->cells.along[0].count, drawing->cells.along[1].count,
              drawing->is_ruled ? "with grid lines" : "enlarged", ks_cell_text(drawing->cell).text);
    if (drawing->is_cropped) {
        ks_append(text, KS_MESSAGE_SIZE, " and `chart.crop: %s`",
                  ks_crop_text(&drawing->cells).text);
    }
    ks_append(text, KS_MESSAGE_SIZE, "; if each pixel is a stitch, `chart.cell: 1` says so");
    if (drawing->doubt != NULL) {
        ks_append(text, KS_MESSAGE_SIZE, ". %s", drawing->doubt);
    }
}

bool ks_drawing_read(const char *path, ks_pool *pool, ks_drawing *drawing, ks_picture *picture,
                     ks_error *error) {
    ks_picture image;
    if (!ks_picture_read(path, pool, &image, error) || !ks_find_drawing(&image, drawing, error)) {
        return false;
    }
    *picture = image;
    return drawing->evidence != KS_PLAINLY_DRAWN ||
           ks_picture_sample(&image, &drawing->cells, pool, picture, error);
}
