#include "measure/silhouette.h"

#include "parallel/overlay.h"

enum { WORD_BITS = 64, MOST_PIXELS = 1 << 24, LONGEST_SIDE = 1 << 17 };

/* In pixels: how far a polygon may stray from the staircase it replaces. */
static const double STRAIGHTENING = 1.5;

static int pixels_along(double extent, double pixel) {
    return (int)ks_clamp(ceil(extent / pixel), 1, LONGEST_SIDE);
}

bool ks_silhouette_begin(ks_silhouette *silhouette, ks_box bounds, double finest, ks_error *error) {
    double width = ks_max(bounds.high.x - bounds.low.x, finest);
    double height = ks_max(bounds.high.y - bounds.low.y, finest);
    double pixel = ks_max(finest, sqrt(width * height / MOST_PIXELS));
    int columns = pixels_along(width, pixel);
    int rows = pixels_along(height, pixel);
    *silhouette = (ks_silhouette){
        .bounds = {bounds.low, {bounds.low.x + width, bounds.low.y + height, bounds.high.z}},
        .columns = columns,
        .rows = rows,
        .row_words = (columns + WORD_BITS - 1) / WORD_BITS,
        .pixel_width = width / columns,
        .pixel_height = height / rows,
    };
    silhouette->bits = KS_NEW(&silhouette->pool, uint64_t, (size_t)rows * silhouette->row_words);
    return ks_pool_check(&silhouette->pool, error);
}

static size_t word_of(const ks_silhouette *silhouette, int column, int row) {
    return (size_t)row * (size_t)silhouette->row_words + (size_t)column / WORD_BITS;
}

static void fill_row(ks_silhouette *silhouette, int row, double left, double right) {
    int first = (int)ks_clamp(ceil(left), 0, silhouette->columns);
    int last = (int)ks_clamp(floor(right), -1, silhouette->columns - 1);
    while (first <= last) {
        int room = WORD_BITS - first % WORD_BITS;
        int count = last - first + 1 < room ? last - first + 1 : room;
        silhouette->bits[word_of(silhouette, first, row)] |= (UINT64_MAX >> (WORD_BITS - count))
                                                             << (first % WORD_BITS);
        first += count;
    }
}

void ks_silhouette_add(ks_silhouette *silhouette, ks_vec3 a, ks_vec3 b, ks_vec3 c) {
    ks_vec3 corners[3] = {a, b, c};
    ks_box box = ks_box_empty();
    for (int i = 0; i < 3; i++) { /* so that pixel centres fall on whole numbers */
        corners[i].x = (corners[i].x - silhouette->bounds.low.x) / silhouette->pixel_width - 0.5;
        corners[i].y = (corners[i].y - silhouette->bounds.low.y) / silhouette->pixel_height - 0.5;
        box = ks_box_include(box, corners[i]);
    }
    int last = (int)ks_clamp(floor(box.high.y), -1, silhouette->rows - 1);
    for (int row = (int)ks_clamp(ceil(box.low.y), 0, silhouette->rows); row <= last; row++) {
        double left = INFINITY;
        double right = -INFINITY;
        for (int i = 0; i < 3; i++) {
            /* Both triangles at an edge take it upwards, so no pixel falls between them. */
            bool rising = corners[i].y < corners[(i + 1) % 3].y;
            ks_vec3 low = corners[rising ? i : (i + 1) % 3];
            ks_vec3 high = corners[rising ? (i + 1) % 3 : i];
            if (low.y <= row && row <= high.y && low.y < high.y) {
                double x = low.x + (high.x - low.x) * (row - low.y) / (high.y - low.y);
                left = ks_min(left, x);
                right = ks_max(right, x);
            }
        }
        fill_row(silhouette, row, left, right);
    }
}

static bool covered(const ks_silhouette *silhouette, int column, int row) {
    return column >= 0 && column < silhouette->columns && row >= 0 && row < silhouette->rows &&
           (silhouette->bits[word_of(silhouette, column, row)] >> (column % WORD_BITS) & 1) != 0;
}

typedef struct turning_point {
    int x, y;
} turning_point;

typedef struct tracer {
    ks_silhouette *silhouette;
    uint64_t *traced; /* pixels whose bottom edge is in a polygon already */
    turning_point *border;
    size_t border_count, border_capacity;
    ks_outline *outline;
    size_t point_count, point_capacity, polygon_capacity;
} tracer;

static bool add_turn(tracer *trace, int x, int y) {
    trace->border =
        ks_pool_reserve(&trace->silhouette->pool, trace->border, &trace->border_capacity,
                        trace->border_count + 1, sizeof *trace->border);
    if (trace->border != NULL) {
        trace->border[trace->border_count++] = (turning_point){x, y};
    }
    return trace->border != NULL;
}

/* Walks pixel edges with the fabric on the left, from a pixel's bottom left corner back to it. */
static bool follow_border(tracer *trace, int column, int row) {
    static const turning_point STEP[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static const turning_point AHEAD_LEFT[4] = {{0, 0}, {-1, 0}, {-1, -1}, {0, -1}};
    const ks_silhouette *silhouette = trace->silhouette;
    int x = column;
    int y = row;
    int heading = 0;
    trace->border_count = 0;
    bool ok = add_turn(trace, x, y);
    do {
        if (heading == 0) {
            trace->traced[word_of(silhouette, x, y)] |= UINT64_C(1) << (x % WORD_BITS);
        }
        x += STEP[heading].x;
        y += STEP[heading].y;
        int right = (heading + 3) % 4;
        if (!covered(silhouette, x + AHEAD_LEFT[heading].x, y + AHEAD_LEFT[heading].y)) {
            heading = (heading + 1) % 4;
            ok = ok && add_turn(trace, x, y);
        } else if (covered(silhouette, x + AHEAD_LEFT[right].x, y + AHEAD_LEFT[right].y)) {
            heading = right;
            ok = ok && add_turn(trace, x, y);
        }
    } while (x != column || y != row || heading != 0);
    return ok;
}

static double distance_from_chord(turning_point point, turning_point from, turning_point to) {
    ks_vec3 chord = {to.x - from.x, to.y - from.y, 0};
    ks_vec3 offset = {point.x - from.x, point.y - from.y, 0};
    double share = ks_clamp(ks_dot(offset, chord) / ks_max(ks_dot(chord, chord), 1), 0, 1);
    return ks_distance(offset, ks_scale(chord, share));
}

/* Douglas and Peucker's rule: the furthest point from `first` that a chord can reach, when each
 * chord that strays is cut at its worst point. */
static size_t next_corner(const tracer *trace, size_t first, size_t *cuts, size_t *cut_count) {
    for (;;) {
        size_t last = cuts[*cut_count - 1];
        size_t worst = last;
        double worst_distance = STRAIGHTENING;
        for (size_t i = first + 1; i < last; i++) {
            double distance =
                distance_from_chord(trace->border[i], trace->border[first], trace->border[last]);
            if (distance > worst_distance) {
                worst = i;
                worst_distance = distance;
            }
        }
        if (worst == last) {
            return cuts[--*cut_count];
        }
        cuts[(*cut_count)++] = worst;
    }
}

static bool add_polygon(tracer *trace, ks_error *error) {
    const ks_silhouette *silhouette = trace->silhouette;
    ks_outline *outline = trace->outline;
    size_t first_point = trace->point_count;
    ks_pool scratch = {0};
    size_t *cuts = KS_NEW(&scratch, size_t, trace->border_count);
    outline->points = ks_pool_reserve(&outline->pool, outline->points, &trace->point_capacity,
                                      first_point + trace->border_count, sizeof(ks_vec3));
    outline->first_point =
        ks_pool_reserve(&outline->pool, outline->first_point, &trace->polygon_capacity,
                        (size_t)outline->polygon_count + 2, sizeof(size_t));
    bool ok = ks_pool_check(&scratch, error) && ks_pool_check(&outline->pool, error);
    if (ok) {
        size_t count = 0;
        size_t cut_count = 1;
        cuts[0] = trace->border_count - 1;
        for (size_t at = 0; cut_count > 0; at = next_corner(trace, at, cuts, &cut_count)) {
            outline->points[first_point + count++] = (ks_vec3){
                silhouette->bounds.low.x + trace->border[at].x * silhouette->pixel_width,
                silhouette->bounds.low.y + trace->border[at].y * silhouette->pixel_height, 0};
        }
        if (count >= 3) { /* a speck straightens to nothing */
            trace->point_count += count;
            outline->first_point[++outline->polygon_count] = trace->point_count;
        }
    }
    ks_pool_release(&scratch);
    return ok;
}

static bool trace_polygons(ks_silhouette *silhouette, ks_outline *outline, ks_error *error) {
    size_t row_words = (size_t)silhouette->row_words;
    size_t words = (size_t)silhouette->rows * row_words;
    tracer trace = {.silhouette = silhouette,
                    .traced = KS_NEW(&silhouette->pool, uint64_t, words),
                    .outline = outline};
    bool ok = ks_pool_check(&silhouette->pool, error);
    for (size_t word = 0; ok && word < words; word++) {
        uint64_t below = word < row_words ? 0 : silhouette->bits[word - row_words];
        uint64_t bottoms = silhouette->bits[word] & ~below;
        while (ok && (bottoms & ~trace.traced[word]) != 0) {
            int bit = __builtin_ctzll(bottoms & ~trace.traced[word]);
            bool followed = follow_border(&trace, (int)(word % row_words) * WORD_BITS + bit,
                                          (int)(word / row_words));
            ok = ks_pool_check(&silhouette->pool, error) && followed && add_polygon(&trace, error);
        }
    }
    return ok;
}

bool ks_silhouette_trace(ks_silhouette *silhouette, ks_team *team, ks_outline *outline,
                         ks_error *error) {
    *outline = (ks_outline){.bounds = silhouette->bounds};
    ks_team_overlay(team, silhouette->bits,
                    (size_t)silhouette->rows * (size_t)silhouette->row_words * sizeof(uint64_t));
    return ks_team_agree(team, team->rank != 0 || trace_polygons(silhouette, outline, error),
                         error);
}
