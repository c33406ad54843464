#include "input/table/swatches.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "input/knitout/knitout.h"
#include "input/table/swatch_headings.h"

enum {
    NAME,
    CHART,
    STITCH_LENGTH,
    WIDTH,
    LENGTH,
    HEIGHT,
    WALES,
    COURSES,
    WALE_GAUGE,
    COURSE_GAUGE,
    WEIGHT,
    COUNT
};

#define ALIASES(...)                                                                               \
    .aliases = (const char *const[]) {                                                             \
        __VA_ARGS__, NULL                                                                          \
    }

static bool is_wale_gauge(const char *heading, char unit[KS_HEADING_SIZE]) {
    unit[0] = '\0';
    return ks_gauge_heading_span(heading, 0) > 0;
}

static bool is_course_gauge(const char *heading, char unit[KS_HEADING_SIZE]) {
    unit[0] = '\0';
    return ks_gauge_heading_span(heading, 1) > 0;
}

static const ks_column COLUMNS[] = {
    [NAME] = {"name", .is_text = true, .optional = true, .is_label = true,
              ALIASES("swatch", "sample", "id", "swatch_name", "sample_name", "swatch_no",
                      "sample_no", "swatch_#", "sample_#")},
    [CHART] = {"chart", .is_text = true, .optional = true, ALIASES("program")},
    [STITCH_LENGTH] = {"stitch_length", KS_LENGTH, .optional = true, ALIASES("loop_length", "sl")},
    [WIDTH] = {"width", KS_LENGTH, .optional = true},
    [LENGTH] = {"length", KS_LENGTH, .optional = true},
    [HEIGHT] = {"height", KS_LENGTH, .optional = true},
    [WALES] = {"wales", .is_text = true, .optional = true, ALIASES("stitches", "sts")},
    [COURSES] = {"courses", .is_text = true, .optional = true, ALIASES("rows")},
    [WALE_GAUGE] = {"wales_per_10cm", KS_PURE_NUMBER, .optional = true, .grammar = is_wale_gauge},
    [COURSE_GAUGE] = {"courses_per_10cm", KS_PURE_NUMBER, .optional = true,
                      .grammar = is_course_gauge},
    [WEIGHT] = {"grams_per_m2", KS_AREAL_DENSITY, .optional = true, .is_vague = true,
                .grammar = ks_is_weight_heading},
    [COUNT] = {"count", KS_LINEAR_DENSITY, .optional = true, .grammar = ks_is_count_heading},
    {0},
};

static const double GAUGE_SPAN = 100;
static const double GRAM_PER_SQUARE_METRE = 1e-12; /* in tonne/mm^2 */

static bool has(const ks_table_row *row, int column) {
    return row->texts[column][0] != '\0';
}

/* A weight is in g/m^2, and a count in tex. */
static double value_of(const ks_table_row *row, int column) {
    double unit = column == WEIGHT ? GRAM_PER_SQUARE_METRE : column == COUNT ? KS_TEX : 1;
    return has(row, column) ? row->values[column] / unit : 0;
}

static bool has_size(const ks_table_row *row) {
    return has(row, WIDTH) || has(row, LENGTH) || has(row, HEIGHT);
}

static bool check_cells(const ks_table_row *row, ks_error *error) {
    for (int column = 0; COLUMNS[column].name != NULL; column++) {
        bool is_number = has(row, column) && !COLUMNS[column].is_text;
        if (is_number && !(value_of(row, column) >= 1e-3 && value_of(row, column) <= 1e7)) {
            return ks_fail(error, KS_BAD_INPUT,
                           "the %s cannot be %.60s. Give a positive value, or leave it empty",
                           COLUMNS[column].name, row->texts[column]);
        }
    }
    if (has(row, LENGTH) && has(row, HEIGHT)) {
        return ks_fail(error, KS_BAD_INPUT, "length and height are the same measure. Give one");
    }
    bool has_gauge = has(row, WALE_GAUGE) || has(row, COURSE_GAUGE);
    return (has_size(row) ? !has_gauge : has_gauge || has(row, WEIGHT)) ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s. A row gives either wales_per_10cm and courses_per_10cm, or width_mm and "
                   "length_mm; one of a pair will do, and so will grams_per_m2",
                   has_size(row) ? "a gauge and a size are both given" : "nothing is measured");
}

/* A range such as 13:72, or a count. */
static bool read_span(const ks_table_row *row, int column, int *first, int *last, double *count,
                      ks_error *error) {
    const char *text = row->texts[column];
    bool is_range = strchr(text, ':') != NULL;
    if (has(row, column) && !ks_range_parse(text, first, last)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "the %s are `%.60s`. Give the first and the last, as in 13:72, or a count",
                       COLUMNS[column].name, text);
    }
    if (has(row, column) && !is_range) {
        *count = *first;
        *first = *last = 0;
    }
    return true;
}

static bool read_size(const ks_table_row *row, ks_swatch *swatch, ks_error *error) {
    ks_region *region = &swatch->region;
    swatch->measured[0] = value_of(row, WIDTH);
    swatch->measured[1] = value_of(row, LENGTH) + value_of(row, HEIGHT);
    if (!read_span(row, WALES, &region->first_wale, &region->last_wale, &swatch->stitches[0],
                   error) ||
        !read_span(row, COURSES, &region->first_course, &region->last_course, &swatch->stitches[1],
                   error)) {
        return false;
    }
    for (int axis = 0; axis < 2 && ks_swatch_is_endless(swatch); axis++) {
        if (swatch->measured[axis] > 0 && swatch->stitches[axis] == 0) {
            return ks_fail(error, KS_BAD_INPUT,
                           "the %s are a count, but the %s are not. Give two counts, or two ranges "
                           "such as 13:72",
                           COLUMNS[COURSES - axis].name, COLUMNS[WALES + axis].name);
        }
    }
    return true;
}

static void read_gauge(const ks_table *table, const ks_table_row *row, ks_swatch *swatch) {
    swatch->is_gauge = true;
    for (int axis = 0; axis < 2; axis++) {
        if (has(row, WALE_GAUGE + axis)) {
            double span = ks_gauge_heading_span(table->headings[WALE_GAUGE + axis], axis);
            swatch->stitches[axis] = value_of(row, WALE_GAUGE + axis) * (GAUGE_SPAN / span);
            swatch->measured[axis] = GAUGE_SPAN;
        }
    }
}

static void leave_out_spans(const ks_table *table, const ks_table_row *row, ks_unused_list *unused,
                            ks_pool *pool) {
    for (int column = WALES; column <= COURSES; column++) {
        if (has(row, column)) {
            ks_unused_add(unused,
                          (ks_unused){row->line, "cell", table->headings[column],
                                      "it says what a size spans, and the row gives no size"},
                          pool);
        }
    }
}

static const char *beside(const char *path, const char *name, ks_pool *pool) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash != NULL && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    size_t size = (size_t)folder_length + strlen(name) + 1;
    char *joined = KS_NEW(pool, char, size);
    if (joined != NULL) {
        ks_append(joined, size, "%.*s%s", folder_length, path, name);
    }
    return joined;
}

static const char *name_of(const ks_table_row *row, ks_pool *pool) {
    if (has(row, NAME) || has(row, CHART)) {
        return row->texts[has(row, NAME) ? NAME : CHART];
    }
    char *name = KS_NEW(pool, char, KS_NUMBER_SIZE);
    if (name != NULL) {
        ks_append(name, KS_NUMBER_SIZE, "line %d", row->line);
    }
    return name;
}

bool ks_swatches_read(const char *path, ks_region region, ks_pool *pool,
                      ks_swatch swatches[KS_MOST_SWATCHES], int *count, ks_unused_list *unused,
                      ks_error *error) {
    ks_table table;
    bool ok = ks_table_read(path, COLUMNS, pool, &table, error);
    *unused = table.unused;
    if (!ok) {
        return false;
    }
    if (table.row_count > KS_MOST_SWATCHES) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s has %d swatches, past the limit of %d. A few unlike ones are enough",
                       path, table.row_count, KS_MOST_SWATCHES);
    }
    for (*count = 0; *count < table.row_count; ++*count) {
        const ks_table_row *row = &table.rows[*count];
        ks_swatch *swatch = &swatches[*count];
        *swatch = (ks_swatch){
            .line = row->line,
            .name = name_of(row, pool),
            .chart = has(row, CHART) ? beside(path, row->texts[CHART], pool) : NULL,
            .stitch_length = value_of(row, STITCH_LENGTH),
            .length_is_blank = table.headings[STITCH_LENGTH][0] != '\0' && !has(row, STITCH_LENGTH),
            .count = has(row, COUNT) ? row->values[COUNT] : 0,
            .region = region,
            .measured[KS_SWATCH_WEIGHT] = value_of(row, WEIGHT)};
        swatch->is_program = swatch->chart != NULL && ks_is_knitout_file(swatch->chart);
        bool is_gauge = !has_size(row);
        if (!check_cells(row, error) || (!is_gauge && !read_size(row, swatch, error))) {
            return ks_fail(error, KS_BAD_INPUT, "%s:%d: %s", path, row->line, error->message);
        }
        if (is_gauge) {
            read_gauge(&table, row, swatch);
            leave_out_spans(&table, row, unused, pool);
        }
    }
    return ks_pool_check(pool, error);
}
