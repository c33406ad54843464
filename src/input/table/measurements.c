#include "input/table/measurements.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/table/table.h"

enum {
    HEIGHT,
    WIDTH,
    SIZE,
    PIECE,
    SECTION,
    STRUCTURE,
    TOP_WIDTH,
    NECK,
    TOP_NECK,
    STITCH_LENGTH,
    COLUMNS
};

#define ALIASES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define LENGTH_IF_GIVEN .dimension = KS_LENGTH, .optional = true
#define TEXT_IF_GIVEN .is_text = true, .optional = true

static const ks_column LEVEL_COLUMNS[] = {[HEIGHT] = {"height", KS_LENGTH},
                                          [WIDTH] = {"width", KS_LENGTH},
                                          [SIZE] = {"size", TEXT_IF_GIVEN},
                                          {0}};

static const ks_column SECTION_COLUMNS[COLUMNS + 1] = {
    [HEIGHT] = {"height", KS_LENGTH, .aliases = ALIASES("length", "depth")},
    [WIDTH] = {"width", LENGTH_IF_GIVEN, .aliases = ALIASES("bottom_width", "start_width")},
    [SIZE] = {"size", TEXT_IF_GIVEN},
    [PIECE] = {"piece", TEXT_IF_GIVEN, .aliases = ALIASES("panel", "part")},
    [SECTION] = {"section", TEXT_IF_GIVEN, .aliases = ALIASES("name")},
    [STRUCTURE] = {"structure", TEXT_IF_GIVEN, .aliases = ALIASES("stitch", "pattern")},
    [TOP_WIDTH] = {"top_width", LENGTH_IF_GIVEN, .aliases = ALIASES("end_width")},
    [NECK] = {"neck", LENGTH_IF_GIVEN, .aliases = ALIASES("bottom_neck", "start_neck")},
    [TOP_NECK] = {"top_neck", LENGTH_IF_GIVEN, .aliases = ALIASES("end_neck")},
    [STITCH_LENGTH] = {"stitch_length", LENGTH_IF_GIVEN}};

/* A row while it is being sorted. */
typedef struct entry {
    ks_measurement_row row;
    int first_line; /* of its piece */
    double order;   /* within that */
} entry;

static bool is_same_piece(const ks_measurement_row *a, const ks_measurement_row *b) {
    return strcasecmp(a->piece, b->piece) == 0 && strcasecmp(a->size, b->size) == 0;
}

static int by_piece_then_order(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    if (a->first_line != b->first_line) {
        return a->first_line - b->first_line;
    }
    return a->order != b->order ? (a->order > b->order ? 1 : -1) : a->row.line - b->row.line;
}

/* A spreadsheet saves a merged cell in its first row alone, so a blank label is the one above. */
static bool copy_label(char label[KS_CAPTION_SIZE], const char *text, const char *above) {
    text = text != NULL && *text != '\0' ? text : above;
    ks_append(label, KS_CAPTION_SIZE, "%s", text);
    for (char *c = label; *c != '\0'; c++) {
        *c = (unsigned char)*c < ' ' ? ' ' : *c;
    }
    return strlen(text) < KS_CAPTION_SIZE;
}

static bool read_row(const ks_table_row *cells, ks_table_form form, const ks_measurement_row *above,
                     ks_measurement_row *row) {
    const double *values = cells->values;
    row->line = cells->line;
    row->height = values[HEIGHT];
    row->widths[KS_BOTTOM] = values[WIDTH];
    if (form == KS_WIDTHS_BY_HEIGHT) {
        return copy_label(row->size, cells->texts[SIZE], above->size);
    }
    row->widths[KS_TOP] = values[TOP_WIDTH];
    row->necks[KS_BOTTOM] = values[NECK];
    row->necks[KS_TOP] = values[TOP_NECK];
    row->stitch_length = values[STITCH_LENGTH];
    return copy_label(row->size, cells->texts[SIZE], above->size) &&
           copy_label(row->piece, cells->texts[PIECE], above->piece) &&
           copy_label(row->section, cells->texts[SECTION], "") &&
           copy_label(row->structure, cells->texts[STRUCTURE], "");
}

static bool check_level(const char *path, const ks_measurement_row *row,
                        const ks_measurement_row *below, ks_error *error) {
    if (row->height < 0 || row->widths[KS_BOTTOM] <= 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s:%d: a width must be above 0, and a height counts up from the "
                       "cast-on. Correct the row",
                       path, row->line);
    }
    return below == NULL || row->height != below->height ||
           row->widths[KS_BOTTOM] == below->widths[KS_BOTTOM] ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s:%d: line %d has another width at this height. For a step, put the "
                   "upper width a little higher",
                   path, row->line, below->line);
}

static bool check_section(const char *path, const ks_measurement_row *row, ks_error *error) {
    return !(row->height <= 0 || row->widths[KS_BOTTOM] <= 0 || row->widths[KS_TOP] <= 0 ||
             row->stitch_length <= 0 || row->necks[KS_BOTTOM] < 0 || row->necks[KS_TOP] < 0) ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s:%d: a section's height, widths and stitch length must be above 0, and a "
                   "neck may be 0. Correct the row",
                   path, row->line);
}

static bool sort_rows(const char *path, ks_table_form form, const ks_table *table, entry *entries,
                      ks_error *error) {
    static const ks_measurement_row unlabelled;
    for (int i = 0; i < table->row_count; i++) {
        ks_measurement_row *row = &entries[i].row;
        if (!read_row(&table->rows[i], form, i > 0 ? &entries[i - 1].row : &unlabelled, row)) {
            return ks_fail(error, KS_BAD_INPUT, "%s:%d: a name has over %d bytes. Shorten it", path,
                           row->line, KS_CAPTION_SIZE - 1);
        }
        int alike = i - 1;
        while (alike >= 0 && !is_same_piece(&entries[alike].row, row)) {
            alike--;
        }
        entries[i].first_line = alike >= 0 ? entries[alike].first_line : row->line;
        entries[i].order = form == KS_SECTIONS ? 0 : row->height;
    }
    qsort(entries, (size_t)table->row_count, sizeof *entries, by_piece_then_order);
    bool ok = true;
    for (const entry *e = entries; ok && e < entries + table->row_count; e++) {
        const bool goes_on = e > entries && e[-1].first_line == e->first_line;
        ok = form == KS_SECTIONS ? check_section(path, &e->row, error)
                                 : check_level(path, &e->row, goes_on ? &e[-1].row : NULL, error);
    }
    return ok;
}

static bool read_entries(const char *path, ks_table_form form, FILE *log, ks_pool *pool,
                         entry **entries, int *count, ks_error *error) {
    ks_table table = {0};
    bool ok = ks_table_read(path, form == KS_SECTIONS ? SECTION_COLUMNS : LEVEL_COLUMNS, pool,
                            &table, error);
    ks_unused_warn(&table.unused, path, "knitsim: ", log);
    *count = ok ? table.row_count : 0;
    *entries = KS_NEW(pool, entry, *count);
    return ok && ks_pool_check(pool, error) && sort_rows(path, form, &table, *entries, error);
}

bool ks_measurements_read(ks_team *team, const char *path, ks_table_form form, FILE *log,
                          ks_pool *pool, ks_measurements *measurements, ks_error *error) {
    ks_pool scratch = {0};
    entry *entries = NULL;
    int count = 0;
    bool ok = team->rank != 0 || read_entries(path, form, log, &scratch, &entries, &count, error);
    ks_team_broadcast(team, &count, sizeof count);
    ks_measurement_row *rows = KS_NEW(pool, ks_measurement_row, count);
    *measurements = (ks_measurements){KS_NEW(pool, ks_piece_table, count), 0};
    ok = ks_team_agree(team, ok && ks_pool_check(pool, error), error);
    for (int i = 0; ok && entries != NULL && i < count; i++) {
        memcpy(&rows[i], &entries[i].row, sizeof *rows);
    }
    ks_pool_release(&scratch);
    if (!ok) {
        return false;
    }
    ks_team_broadcast(team, rows, (size_t)count * sizeof *rows);
    for (int i = 0; i < count; i++) {
        if (i == 0 || !is_same_piece(&rows[i - 1], &rows[i])) {
            measurements->pieces[measurements->count++] = (ks_piece_table){path, &rows[i], 0};
        }
        measurements->pieces[measurements->count - 1].count++;
    }
    return true;
}

static bool is_named(const char *label, const char *wanted) {
    return wanted == NULL || strcasecmp(label, wanted) == 0;
}

bool ks_measurements_pick(ks_measurements *measurements, const char *piece, const char *size,
                          ks_error *error) {
    char offered[KS_MESSAGE_SIZE / 2] = "";
    const char *path = measurements->pieces[0].path;
    int kept = 0;
    for (int i = 0; i < measurements->count; i++) {
        const ks_measurement_row *row = measurements->pieces[i].rows;
        const bool has_both = *row->piece != '\0' && *row->size != '\0';
        ks_append(offered, sizeof offered, "%s%s%s%s", i > 0 ? ", " : "", row->piece,
                  has_both ? " " : "", row->size);
        if (is_named(row->piece, piece) && is_named(row->size, size)) {
            measurements->pieces[kept++] = measurements->pieces[i];
        }
    }
    measurements->count = kept;
    return kept > 0 ||
           ks_fail(error, KS_BAD_INPUT, "%s has no such piece or size. %s%s", path,
                   *offered != '\0' ? "Choose among: " : "It names none, so leave out the choice",
                   offered);
}
