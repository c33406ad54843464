#include "measure/line_sizes.h"

#include <stdlib.h>

#include "parallel/deal.h"

/* Neighbouring lines that one rank completes. More would spare messages, but load a few ranks with
 * a narrow roll's wales. */
enum { LINES_TOGETHER = 16 };

/* The heights of a machine's fabric are taken up this share of its wales, in the middle, and so
 * many wales clear of an edge. Further out, fashioning stretches the loops and a welt slants them.
 */
static const double MIDDLE = 0.2;
enum { FASHIONED_WALES = 4 };

typedef struct ks_line_part {
    int rank; /* for ks_deal: the one that completes the line */
    int line, surface;
    int stitches;
    int held; /* empty places that its loops span */
    int first_place, last_place, first_kind, last_kind;
    int inner; /* stitches that heights are taken from, if there are any */
    double size, size_across, inner_across;
    double curl; /* of the lines that cross it */
    double start, end;
} line_part;

/* A machine's zones also tell moves and carriers apart, which make no band of the fabric. */
static int kind_of(const ks_result *result, int zone) {
    const ks_result_zone *zones = result->zones;
    int first = result->machine_knitted ? 0 : zone;
    while (zones[first].type != zones[zone].type || zones[first].length < zones[zone].length ||
           zones[first].length > zones[zone].length) {
        first++;
    }
    return first;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

/* `next` lies further along the line. */
static void extend(line_part *part, const line_part *next) {
    if (part->stitches == 0) {
        *part = *next;
        return;
    }
    part->stitches += next->stitches;
    part->held += next->held;
    part->last_place = next->last_place;
    part->first_kind = smaller(part->first_kind, next->first_kind);
    part->last_kind = larger(part->last_kind, next->last_kind);
    part->size += next->size;
    part->size_across += next->size_across;
    part->inner += next->inner;
    part->inner_across += next->inner_across;
    part->curl += next->curl;
    part->start = ks_min(part->start, next->start);
    part->end = ks_max(part->end, next->end);
}

static line_part part_of_cell(const ks_surface *tile, const ks_surface_cell *cell, int place,
                              ks_direction direction) {
    const bool course = direction == KS_ALONG_COURSE;
    const ks_direction other = course ? KS_ALONG_WALE : KS_ALONG_COURSE;
    const ks_extent *span = &cell->along[direction];
    const double start = course ? span->start.x : span->start.y;
    const double end = course ? span->end.x : span->end.y;
    const int kind = kind_of(tile->result, cell->zones[0]);
    return (line_part){.stitches = 1,
                       .first_place = place,
                       .last_place = place,
                       .first_kind = kind,
                       .last_kind = kind,
                       .size = span->size,
                       .size_across = cell->along[other].size,
                       .curl = ks_curl_of(tile, cell, other),
                       .start = ks_min(start, end),
                       .end = ks_max(start, end)};
}

static bool is_inner(const ks_surface *tile, int wale, int course) {
    return !tile->result->machine_knitted ||
           (fabs((wale + 0.5) / tile->result->grid.columns - 0.5) <= MIDDLE / 2 &&
            ks_surface_at(tile, wale - FASHIONED_WALES, course) != NULL &&
            ks_surface_at(tile, wale + FASHIONED_WALES, course) != NULL);
}

/* `cells` is one course or one wale. */
static void tally_line(ks_line_tally *tally, const ks_surface *tile, ks_cell_range cells,
                       ks_direction direction) {
    const bool along_course = direction == KS_ALONG_COURSE;
    line_part part = {0};
    for (int course = cells.row; course < cells.row + cells.rows; course++) {
        for (int wale = cells.column; wale < cells.column + cells.columns; wale++) {
            const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
            if (cell != NULL) {
                line_part next = part_of_cell(tile, cell, along_course ? wale : course, direction);
                if (!along_course && cell->below > 1 && cell->below <= course - tally->range.row) {
                    next.held = cell->below - 1;
                }
                next.inner = along_course && is_inner(tile, wale, course);
                next.inner_across = next.inner * next.size_across;
                extend(&part, &next);
            }
        }
    }
    if (part.stitches > 0) {
        part.line = along_course ? cells.row - tally->range.row
                                 : tally->range.rows + cells.column - tally->range.column;
        part.rank = part.line / LINES_TOGETHER % tally->team->size;
        part.surface = tile->number;
        KS_APPEND(&tally->pool, tally->parts, part);
    }
}

void ks_tally_lines(ks_line_tally *tally, const ks_surface *tile) {
    const ks_cell_range own = tile->own;
    const ks_cell_range range = tally->range;
    const int left = larger(own.column, range.column);
    const int right = smaller(own.column + own.columns, range.column + range.columns);
    const int bottom = larger(own.row, range.row);
    const int top = smaller(own.row + own.rows, range.row + range.rows);
    for (int course = bottom; course < top; course++) {
        tally_line(tally, tile, (ks_cell_range){left, course, right - left, 1}, KS_ALONG_COURSE);
    }
    for (int wale = left; wale < right; wale++) {
        tally_line(tally, tile, (ks_cell_range){wale, bottom, 1, top - bottom}, KS_ALONG_WALE);
    }
}

static ks_line_size size_of(const line_part *whole) {
    ks_line_size size = {.line = whole->line,
                         .make_up = whole->last_kind * KS_MAX_ZONES + whole->first_kind,
                         .stitches = whole->stitches,
                         .size = whole->size,
                         .projected = whole->end - whole->start,
                         .across = whole->inner > 0 ? whole->inner_across / whole->inner
                                                    : whole->size_across / whole->stitches,
                         .curl = whole->curl / whole->stitches};
    /* Smoothing must not leave an unbroken line shorter than its own shadow. */
    if (whole->stitches + whole->held == whole->last_place - whole->first_place + 1) {
        size.size = ks_max(size.size, size.projected);
    }
    return size;
}

/* Parts are added in this order, whichever ranks they came from. */
static int compare_parts(const void *one, const void *other) {
    const line_part *a = one;
    const line_part *b = other;
    return a->line != b->line         ? a->line - b->line
           : a->surface != b->surface ? a->surface - b->surface
                                      : a->first_place - b->first_place;
}

ks_line_size *ks_complete_lines(ks_line_tally *tally, size_t *count, ks_error *error) {
    size_t part_count = 0;
    line_part *parts = ks_deal(tally->team, tally->parts.items, tally->parts.count, sizeof *parts,
                               &tally->pool, &part_count, error);
    ks_line_size *sizes = KS_NEW(&tally->pool, ks_line_size, part_count);
    if (parts == NULL || !ks_team_agree(tally->team, ks_pool_check(&tally->pool, error), error)) {
        return NULL;
    }
    qsort(parts, part_count, sizeof *parts, compare_parts);
    *count = 0;
    for (size_t i = 0; i < part_count;) {
        line_part whole = parts[i++];
        while (i < part_count && parts[i].line == whole.line && parts[i].surface == whole.surface) {
            extend(&whole, &parts[i++]);
        }
        const ks_line_size size = size_of(&whole);
        if (*count == 0 || sizes[*count - 1].line != size.line) {
            sizes[(*count)++] = size;
        } else if (size.size > sizes[*count - 1].size) {
            sizes[*count - 1] = size;
        }
    }
    return sizes;
}
