#include "input/image/cell_survey.h"

#include "base/hash.h"
#include "input/image/margin.h"

/* The most by which the channels of a grey differ. */
enum { GREY_SPREAD = 32 };

typedef struct surveyor {
    const ks_picture *image;
    const ks_cells *cells;
    int tolerance;
    int count[2];
    uint8_t *labels; /* of each cell, from the top left: an index in `palette` */
    uint32_t palette[KS_MAX_ZONES];
    ks_cell_survey *survey;
} surveyor;

static bool alike(const surveyor *s, uint32_t a, uint32_t b) {
    return ks_colour_contrast(a, b) <= s->tolerance;
}

/* The number of colours, if it is like none of them. */
static int find_label(const surveyor *s, uint32_t colour) {
    int label = 0;
    while (label < s->survey->colours && !alike(s, s->palette[label], colour)) {
        label++;
    }
    return label;
}

static int label_at(const surveyor *s, int axis, int along, int across) {
    const int x = axis ? across : along, y = axis ? along : across;
    return s->labels[(size_t)y * (size_t)s->count[0] + (size_t)x];
}

static bool label_cells(surveyor *s) {
    ks_cell_survey *survey = s->survey;
    uint8_t *next = s->labels;
    bool inked[4] = {false};
    for (int y = 0; y < s->count[1]; y++) {
        for (int x = 0; x < s->count[0]; x++) {
            const uint32_t colour = ks_picture_at(s->image, ks_cell_middle(s->cells, 0, x),
                                                  ks_cell_middle(s->cells, 1, y));
            const int label = find_label(s, colour);
            if (label == KS_MAX_ZONES) {
                return false;
            }
            if (label == survey->colours) {
                s->palette[survey->colours++] = colour;
            }
            *next++ = (uint8_t)label;
            const bool is_paper = alike(s, colour, ks_paper_colour(s->image));
            const bool sides[] = {x == 0, y == 0, x == s->count[0] - 1, y == s->count[1] - 1};
            survey->is_tinted = survey->is_tinted || colour != s->palette[label];
            survey->has_paper = survey->has_paper || is_paper;
            for (int side = 0; side < 4; side++) {
                inked[side] = inked[side] || (sides[side] && !is_paper);
            }
        }
    }
    survey->blank_sides = 4 - inked[0] - inked[1] - inked[2] - inked[3];
    return true;
}

static int by_value(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static int count_distinct(const surveyor *s, int axis, uint64_t *hashes) {
    for (int along = 0; along < s->count[axis]; along++) {
        hashes[along] = 0;
        for (int across = 0; across < s->count[!axis]; across++) {
            const int32_t label = label_at(s, axis, along, across);
            hashes[along] += ks_hash_piece((uint64_t)across * sizeof label, &label, sizeof label);
        }
    }
    qsort(hashes, (size_t)s->count[axis], sizeof *hashes, by_value);
    int distinct = 1;
    for (int i = 1; i < s->count[axis]; i++) {
        distinct += hashes[i] != hashes[i - 1];
    }
    return distinct;
}

static void follow_outlines(const surveyor *s) {
    bool falls = true, rises = true;
    for (int y = 1; y < s->count[1]; y++) {
        for (int x = 1; x < s->count[0]; x++) {
            const int a = label_at(s, 0, x - 1, y - 1), b = label_at(s, 0, x, y - 1);
            const int c = label_at(s, 0, x - 1, y), d = label_at(s, 0, x, y);
            s->survey->corners += !(a == b && c == d) && !(a == c && b == d);
            falls = falls && a == d;
            rises = rises && b == c;
        }
    }
    s->survey->is_diagonal = falls || rises;
}

/* The pixel least like both, on the way from a cell to the next. False if all are like one. */
static bool find_line(const surveyor *s, int axis, int along, int across, uint32_t *line) {
    const uint32_t from = s->palette[label_at(s, axis, along, across)];
    const uint32_t to = s->palette[label_at(s, axis, along + 1, across)];
    const int aside = ks_cell_middle(s->cells, !axis, across);
    const int end = ks_cell_middle(s->cells, axis, along + 1);
    int most = s->tolerance;
    for (int i = ks_cell_middle(s->cells, axis, along); i < end; i++) {
        const uint32_t colour = ks_picture_at(s->image, axis ? aside : i, axis ? i : aside);
        const int a = ks_colour_contrast(colour, from), b = ks_colour_contrast(colour, to);
        if (a > most && b > most) {
            most = a < b ? a : b;
            *line = colour;
        }
    }
    return most > s->tolerance;
}

static bool is_grey(uint32_t colour) {
    const uint32_t turned = (colour >> 8 & 0xffff) | (colour & 0xff) << 16;
    return ks_colour_contrast(colour, turned) <= GREY_SPREAD;
}

typedef struct line_tally {
    int ways;                                      /* axes along which lines are seen */
    int seen, grey, paper, hidden;                 /* pieces of line, each between two cells */
    bool parts[KS_MAX_ZONES], hides[KS_MAX_ZONES]; /* between two cells of this colour */
} line_tally;

/* Whether a line or a change of colour shows anywhere after this column or row. */
static bool follow_line(const surveyor *s, int axis, int along, line_tally *tally) {
    const int hidden_before = tally->hidden;
    for (int across = 0; across < s->count[!axis]; across++) {
        const int label = label_at(s, axis, along, across);
        uint32_t line = 0;
        const bool shows = find_line(s, axis, along, across, &line);
        if (shows) {
            tally->seen++;
            tally->grey += is_grey(line) && find_label(s, line) == s->survey->colours;
            tally->paper += alike(s, line, ks_paper_colour(s->image));
        }
        if (label == label_at(s, axis, along + 1, across)) {
            (shows ? tally->parts : tally->hides)[label] = true;
            tally->hidden += !shows;
        }
    }
    return tally->hidden - hidden_before < s->count[!axis];
}

/* A line may be lost in cells of its colour, or by shrinking. But if only every other one shows,
 * the rest are symbols in cells twice the size. */
static bool may_be_ruled(const surveyor *s, int axis, line_tally *tally) {
    const int seen_before = tally->seen;
    bool two_running = s->count[axis] == 1, last_shows = s->count[axis] == 2;
    for (int along = 0; along + 1 < s->count[axis]; along++) {
        const bool shows = follow_line(s, axis, along, tally);
        two_running = two_running || (shows && last_shows);
        last_shows = shows;
    }
    tally->ways += tally->seen > seen_before || s->count[axis] == 1;
    return two_running;
}

/* A blur between unlike cells looks like a line, so cells that are alike decide, if there are any.
 */
static void look_for_lines(const surveyor *s) {
    ks_cell_survey *survey = s->survey;
    line_tally tally = {0};
    const bool across = may_be_ruled(s, 0, &tally), down = may_be_ruled(s, 1, &tally);
    bool parts = false;
    for (int label = 0; label < survey->colours; label++) {
        parts = parts || tally.parts[label];
        survey->is_patchy = survey->is_patchy || (tally.parts[label] && tally.hides[label]);
    }
    /* In a rib, lines of a stitch's colour show one way only. */
    const bool both_ways = tally.ways == 2 || (tally.hidden > 0 && !survey->is_patchy);
    const bool is_ruled =
        across && down && both_ways && tally.seen > 0 && (parts || tally.hidden == 0);
    const int paper = find_label(s, ks_paper_colour(s->image));
    survey->ruling = is_ruled ? KS_RULED : parts ? KS_PARTLY_RULED : KS_UNRULED;
    survey->lines_are_grey = 2 * tally.grey > tally.seen;
    survey->lines_are_paper =
        2 * tally.paper > tally.seen ||
        (paper < survey->colours && tally.hides[paper] && !tally.parts[paper]);
}

bool ks_survey_cells(const ks_picture *image, const ks_cells *cells, int tolerance,
                     ks_cell_survey *survey, ks_error *error) {
    const int columns = cells->along[0].count, rows = cells->along[1].count;
    ks_pool pool = {0};
    surveyor s = {image, cells, tolerance, {columns, rows}, .survey = survey};
    s.labels = KS_NEW(&pool, uint8_t, (size_t)columns * (size_t)rows);
    uint64_t *hashes = KS_NEW(&pool, uint64_t, columns + rows);
    const bool ok = ks_pool_check(&pool, error);
    *survey = (ks_cell_survey){0};
    if (ok && label_cells(&s)) {
        survey->distinct[0] = count_distinct(&s, 0, hashes);
        survey->distinct[1] = count_distinct(&s, 1, hashes);
        follow_outlines(&s);
        look_for_lines(&s);
    } else {
        *survey = (ks_cell_survey){0};
    }
    ks_pool_release(&pool);
    return ok;
}
