#include "input/image/lattice.h"

#include <math.h>
#include <stdlib.h>

#include "base/vec3.h"
#include "input/chart.h"

/* Blocks of two by two are everyday knitting. */
static const double LEAST_SIDE = 3;

/* How far, in pixels, scaling and rounding may move a seam from its place. */
static const double SLACK = 1;

/* Some spacing fits any few edges roughly, so a fit must be less likely than this by chance. */
static const double MOST_CHANCE = 0.02;

/* Below this, every pixel is within the slack of some side, or nearly. */
static const double LEAST_ROUGH_SIDE = 4.9;

/* The cells' sides are at origin + i * side. */
typedef struct spacing {
    double origin, side;
} spacing;

static double centre(ks_seam seam) {
    return (seam.first + seam.last) / 2.0;
}

static int width(ks_seam seam) {
    return seam.last - seam.first;
}

static double nearest(spacing s, double place) {
    return round((place - s.origin) / s.side);
}

static double miss(spacing s, ks_seam seam) {
    return fabs(s.origin + s.side * nearest(s, centre(seam)) - centre(seam));
}

static int gather_seams(const ks_edges *edges, int gap) {
    int count = 0;
    for (int i = edges->low; i <= edges->high; i++) {
        if (i > edges->low && i < edges->high && edges->lengths[i] < edges->shortest) {
            continue;
        }
        if (count == 0 || i - edges->seams[count - 1].last > gap) {
            edges->seams[count++].first = i;
        }
        edges->seams[count - 1].last = i;
    }
    return count;
}

/* By least squares. False if a seam is far from the first guess. */
static bool refine(const ks_seam *seams, int count, spacing *s) {
    double sum_i = 0, sum_ii = 0, sum_x = 0, sum_ix = 0, last = -1;
    for (const ks_seam *seam = seams; seam < seams + count; seam++) {
        const double i = nearest(*s, centre(*seam));
        if (i == last || miss(*s, *seam) > ks_max(0.4 * s->side, 2 * SLACK)) {
            return false;
        }
        last = i;
        sum_i += i;
        sum_ii += i * i;
        sum_x += centre(*seam);
        sum_ix += i * centre(*seam);
    }
    s->side = (count * sum_ix - sum_i * sum_x) / (count * sum_ii - sum_i * sum_i);
    s->origin = (sum_x - s->side * sum_i) / count;
    return true;
}

static int widest_of(const ks_seam *seams, int count) {
    int widest = 0;
    for (int i = 0; i < count; i++) {
        widest = width(seams[i]) > widest ? width(seams[i]) : widest;
    }
    return widest;
}

/* A narrow seam may be one side of a line, whose other side is lost in cells of its colour. */
static bool fits(const ks_seam *seams, int count, int cells, spacing s) {
    double chance = cells - count + 2; /* so many spacings have been tried */
    const int widest = widest_of(seams, count);
    bool is_exact = true;
    for (const ks_seam *seam = seams; seam < seams + count; seam++) {
        const double off = miss(s, *seam);
        if (off > SLACK + ks_max(width(*seam), widest - width(*seam)) / 2 ||
            widest > 0.6 * s.side) {
            return false;
        }
        is_exact = is_exact && off < 1e-6;
        chance *= ks_min((1 + 2 * off) / s.side, 1);
    }
    const bool is_whole = fabs(s.side - round(s.side)) < 1e-6;
    return (is_exact && is_whole) || (chance < MOST_CHANCE && s.side >= LEAST_ROUGH_SIDE);
}

static bool find_spacing(const ks_seam *seams, int count, spacing *s) {
    const double span = centre(seams[count - 1]) - centre(seams[0]);
    for (int cells = count - 1; cells * LEAST_SIDE <= span; cells++) {
        *s = (spacing){centre(seams[0]), span / cells};
        if (refine(seams, count, s) && fits(seams, count, cells, *s)) {
            return s->side <= KS_MAX_CELL;
        }
    }
    return false;
}

/* In whole pixels, and in cells of whole pixels if those will do. The outer lines may be missing,
 * so the cells may have to move or shrink a little to stay in the image. */
static ks_cell_line place_cells(const ks_edges *edges, double start, double side, int count) {
    int extent = (int)lround(side * count);
    const int framed = edges->high - edges->low, even = (int)lround(side) * count;
    extent = abs(even - extent) <= 1 ? even : abs(framed - extent) <= 1 ? framed : extent;
    extent = extent < edges->size ? extent : edges->size;
    const double first = floor(start + (side * count - extent) / 2 + 0.25);
    return (ks_cell_line){(int)ks_clamp(first, 0, edges->size - extent), extent, count};
}

static bool has_clear_middles(const ks_cells *cells, int axis, const ks_seam *seams, int count) {
    for (int cell = 0, i = 0; cell < cells->along[axis].count; cell++) {
        const int middle = ks_cell_middle(cells, axis, cell);
        while (i < count && seams[i].last <= middle) {
            i++;
        }
        if (i < count && seams[i].first <= middle) {
            return false;
        }
    }
    return true;
}

bool ks_lattice_fit(const ks_edges *edges, int axis, int gap, ks_lattice *lattice) {
    const int count = gather_seams(edges, gap);
    const ks_seam *seams = edges->seams;

    /* An outer seam may be a thick frame or half a line, so it places nothing if others can. */
    const int outer = count >= 4;
    spacing s;
    if (count < 2 || !find_spacing(seams + outer, count - 2 * outer, &s)) {
        return false;
    }
    const int inner = count - 2 * outer, widest = widest_of(seams + outer, inner);
    bool all_wide = true;
    for (int i = outer; i < count - outer; i++) {
        all_wide = all_wide && width(seams[i]) > 0;
    }
    const double reach = ks_min(SLACK + (widest + 0.5) / 2, s.side / 2 - SLACK / 2);
    const double first = ceil((edges->low - reach - s.origin) / s.side);
    const int cells = (int)(floor((edges->high + reach - s.origin) / s.side) - first);
    if (cells < 1) {
        return false;
    }
    const double start = s.origin + first * s.side;
    lattice->cells.along[axis] = place_cells(edges, start, s.side, cells);
    lattice->span[axis] = cells * s.side;
    lattice->is_cut[axis] =
        start > seams[0].last + reach || start + cells * s.side < seams[count - 1].first - reach;
    const double sides = nearest(s, centre(seams[count - 1 - outer])) + 1;
    lattice->is_lined[axis] = all_wide && sides == inner && widest <= s.side / 2;
    lattice->is_sparse[axis] = sides > 2 * inner;
    return has_clear_middles(&lattice->cells, axis, seams, count);
}
