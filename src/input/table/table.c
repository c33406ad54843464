#include "input/table/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/table/csv.h"

enum { WORDS_SIZE = KS_HEADING_SIZE };

static const char DIGITS[] = "0123456789";

typedef struct reader {
    const char *path;
    const ks_column *columns;
    int column_count;
    ks_pool *pool;
    ks_table *table;
    ks_csv csv;
    ks_csv_record heading;
    int places[KS_MAX_TABLE_COLUMNS]; /* in a record, or -1 */
    char units[KS_MAX_TABLE_COLUMNS][WORDS_SIZE];
    bool filled[KS_MAX_CSV_COLUMNS]; /* whether any row has something at that place */
} reader;

void ks_unused_add(ks_unused_list *list, ks_unused item, ks_pool *pool) {
    ks_unused *items =
        ks_pool_reserve(pool, list->items, &list->capacity, list->count + 1, sizeof item);
    if (items != NULL) {
        list->items = items;
        items[list->count++] = item;
    }
}

void ks_unused_warn(const ks_unused_list *list, const char *path, const char *prefix, FILE *log) {
    enum { MOST_SHOWN = 100 };
    for (size_t i = 0; log != NULL && i < list->count; i++) {
        const ks_unused *item = &list->items[i];
        int shown = (int)fmin((double)strcspn(item->name, "\n"), MOST_SHOWN);
        (void)fprintf(log, "%swarning: %s:%d: the %s `%.*s` is not used: %s\n", prefix, path,
                      item->line, item->what, shown, item->name, item->reason);
    }
}

/* The place of the first cell that is not empty, or the count. */
static int first_filled(const ks_csv_record *record) {
    int first = 0;
    while (first < record->count && record->cells[first][0] == '\0') {
        first++;
    }
    return first;
}

static void leave_out_row(const reader *r, const ks_csv_record *record, const char *reason) {
    int first = first_filled(record);
    if (first < record->count) {
        ks_unused_add(&r->table->unused,
                      (ks_unused){record->line, "row", record->cells[first], reason}, r->pool);
    }
}

static void leave_out_column(const reader *r, const char *name, const char *reason) {
    ks_unused_add(&r->table->unused, (ks_unused){r->heading.line, "column", name, reason}, r->pool);
}

/* If the heading is `name` and perhaps a unit for the column, returns true with the unit. */
static bool is_heading_of(const ks_column *column, const char *name, const char *heading,
                          char unit[WORDS_SIZE]) {
    static const char gaps[] = " _-\n";
    for (const char *c = name; *c != '\0'; c++) {
        heading += strspn(heading, gaps);
        if (*c != '_' && tolower((unsigned char)*heading++) != *c) {
            return false;
        }
    }
    heading += strspn(heading, " _-\n([/,");
    heading += strncasecmp(heading, "in ", 3) == 0 ? 3 : 0;
    (void)snprintf(unit, WORDS_SIZE, "%.*s", (int)strcspn(heading, ")]"), heading);
    for (char *c = unit; column->dimension == KS_LENGTH && *c != '\0'; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    char sample[2 * WORDS_SIZE] = "1 ";
    ks_append(sample, sizeof sample, "%s", unit);
    double value;
    ks_error ignored;
    return unit[0] == '\0' ||
           (!column->is_text && ks_quantity_parse(sample, column->dimension, &value, &ignored));
}

typedef enum likeness { UNLIKE, BY_OTHER_WORDS, BY_NAME } likeness;

static likeness match(const ks_column *column, const char *heading, char unit[WORDS_SIZE]) {
    bool named = is_heading_of(column, column->name, heading, unit);
    bool found = named;
    for (const char *const *alias = column->aliases; !found && alias && *alias; alias++) {
        found = is_heading_of(column, *alias, heading, unit);
    }
    char said[WORDS_SIZE] = "";
    if (column->grammar != NULL && column->grammar(heading, said)) {
        memcpy(unit, said, sizeof said);
        found = true;
    }
    return named ? BY_NAME : found ? BY_OTHER_WORDS : UNLIKE;
}

/* How many columns the record in `heading` names; or 0, if it lacks one that is needed. */
static int place_columns(reader *r, const char **doubled) {
    const char *first = r->heading.cells[0];
    bool complete = first[0] != '#' || (first[1] == '\0' && r->csv.delimiter != ' ');
    int placed = 0;
    *doubled = NULL;
    for (int column = 0; column < r->column_count; column++) {
        likeness best = UNLIKE;
        bool tied = false;
        r->places[column] = -1;
        for (int place = 0; place < r->heading.count; place++) {
            char unit[WORDS_SIZE];
            likeness found = match(&r->columns[column], r->heading.cells[place], unit);
            tied = found > best ? false : tied || (found == best && found != UNLIKE);
            if (found > best) {
                best = found;
                r->places[column] = place;
                memcpy(r->units[column], unit, sizeof unit);
            }
        }
        *doubled = tied && !r->columns[column].is_label ? r->columns[column].name : *doubled;
        placed += best != UNLIKE;
        complete = complete && (best != UNLIKE || r->columns[column].optional);
    }
    return complete ? placed : 0;
}

/* Leaves the reader after the heading, which is on that line. */
static bool take_heading(reader *r, int line, ks_error *error) {
    while (ks_csv_next(&r->csv, &r->heading) && r->heading.line < line) {
        leave_out_row(r, &r->heading, "it is above the heading");
    }
    const char *doubled;
    (void)place_columns(r, &doubled);
    for (int column = 0; column < r->column_count; column++) {
        int place = r->places[column];
        r->table->headings[column] = place >= 0 ? r->heading.cells[place] : "";
    }
    return doubled == NULL ||
           ks_fail(error, KS_BAD_INPUT, "%s:%d: two columns hold the %s. Keep one", r->path, line,
                   doubled);
}

/* The heading and the delimiter are those that name the most columns, since a title may name one
 * by chance. Spaces would split a title into more, so they come last. */
static bool find_heading(reader *r, const char *text, char *copy, ks_error *error) {
    int most = 0, line = 0;
    char chosen = '\0';
    for (const char *delimiter = ",;\t| "; *delimiter != (most > 0 ? ' ' : '\0') && *delimiter;
         delimiter++) {
        r->csv = (ks_csv){memcpy(copy, text, strlen(text) + 1), *delimiter, 0};
        for (const char *doubled; ks_csv_next(&r->csv, &r->heading);) {
            int placed = place_columns(r, &doubled);
            if (placed > most) {
                most = placed;
                line = r->heading.line;
                chosen = *delimiter;
            }
        }
    }
    if (most > 0) {
        r->csv = (ks_csv){memcpy(copy, text, strlen(text) + 1), chosen, 0};
        return take_heading(r, line, error);
    }
    char example[KS_MESSAGE_SIZE / 2] = "";
    bool all_optional = true;
    for (const ks_column *column = r->columns; column->name != NULL; column++) {
        all_optional = all_optional && column->optional;
    }
    for (const ks_column *column = r->columns; column->name != NULL; column++) {
        if (all_optional || !column->optional) {
            ks_append(example, sizeof example, "%s%s%s", example[0] != '\0' ? "," : "",
                      column->name, column->dimension == KS_LENGTH ? "_mm" : "");
        }
    }
    return ks_fail(error, KS_BAD_INPUT, "%s: no row names the columns. Start the table with %s`%s`",
                   r->path, all_optional ? "some of " : "", example);
}

static bool is_one_of(const char *text, const char *const *words) {
    while (*words != NULL && strcasecmp(text, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

static const ks_column *column_at(const reader *r, int place) {
    for (int column = 0; column < r->column_count; column++) {
        if (r->places[column] == place) {
            return &r->columns[column];
        }
    }
    return NULL;
}

/* Such as `#1`, where no measurement belongs, in a row that has more. */
static bool is_numbered(const reader *r, const ks_csv_record *record, int place) {
    const ks_column *column = column_at(r, place);
    const char *number = record->cells[place] + 1 + (record->cells[place][1] == ' ');
    size_t digits = strspn(number, DIGITS);
    bool has_more = false;
    for (int later = place + 1; later < record->count; later++) {
        has_more = has_more || record->cells[later][0] != '\0';
    }
    return has_more && digits > 0 && (column != NULL ? column->is_label : number[digits] == '\0');
}

/* What a spreadsheet leaves of a failed formula starts with # too. */
static bool is_comment(const reader *r, const ks_csv_record *record, int first) {
    static const char *const failures[] = {"#N/A",   "#VALUE!", "#DIV/0!", "#REF!",
                                           "#NAME?", "#NUM!",   "#NULL!",  NULL};
    return record->cells[first][0] == '#' && !is_one_of(record->cells[first], failures) &&
           !is_numbered(r, record, first);
}

static bool repeats_heading(const reader *r, const ks_csv_record *record) {
    bool same = true;
    for (int place = 0; same && place < record->count && place < r->heading.count; place++) {
        same = strcmp(record->cells[place], r->heading.cells[place]) == 0;
    }
    return same;
}

/* Not an empty row, a comment, a sum, or the heading again. */
static bool holds_data(const reader *r, const ks_csv_record *record) {
    static const char *const sums[] = {"total", "sum", "mean", "average", NULL};
    int first = first_filled(record);
    if (first == record->count || repeats_heading(r, record)) {
        return false;
    }
    const char *reason = is_comment(r, record, first)            ? "# starts a comment"
                         : is_one_of(record->cells[first], sums) ? "it sums up other rows"
                                                                 : NULL;
    if (reason != NULL) {
        leave_out_row(r, record, reason);
    }
    return reason == NULL;
}

static bool take_row(const reader *r, const ks_csv_record *record, ks_table_row *row,
                     ks_error *error) {
    static const char *const blanks[] = {"-", "\u2013", "na", "n/a", "#n/a", "nan", "null", NULL};
    for (int place = r->heading.count; place < record->count; place++) {
        if (record->cells[place][0] != '\0') {
            return ks_fail(error, KS_BAD_INPUT,
                           "%s:%d: more cells than headings. With decimal commas, separate the "
                           "columns by semicolons",
                           r->path, record->line);
        }
    }
    row->line = record->line;
    for (int column = 0; column < r->column_count; column++) {
        int place = r->places[column];
        const char *text = place >= 0 && place < record->count ? record->cells[place] : "";
        row->texts[column] = is_one_of(text, blanks) ? "" : text;
        row->values[column] = NAN;
        if (row->texts[column][0] == '\0' && !r->columns[column].optional) {
            return ks_fail(error, KS_BAD_INPUT,
                           "%s:%d: the %s is missing. Fill it in, or start the line with #",
                           r->path, record->line, r->columns[column].name);
        }
    }
    return true;
}

static bool is_thousands(const char *mark) {
    return strspn(mark + 1, DIGITS) == 3;
}

/* As in 1.200, which is 1200 to some and 1.2 to others. */
static bool is_ambiguous(const char *text) {
    return text[0] >= '1' && text[0] <= '9' && (text[1] == '.' || text[1] == ',') &&
           is_thousands(text + 1) && strspn(text + 5, ".,eE") == 0;
}

static const char *last_mark(const char *text) {
    const char *last = NULL;
    for (; *text != '\0' && !isalpha((unsigned char)*text); text++) {
        last = *text == '.' || *text == ',' ? text : last;
    }
    return last;
}

/* The decimal mark that the column's other numbers, or else the delimiter, show; or 0. */
static char decimal_mark(const reader *r, const ks_table *table, int column) {
    for (int row = 0; row < table->row_count; row++) {
        const char *text = table->rows[row].texts[column];
        if (last_mark(text) != NULL && !is_ambiguous(text)) {
            return *last_mark(text);
        }
    }
    return r->csv.delimiter == ',' ? '.' : '\0';
}

/* With a decimal point, no grouping, and the heading's unit unless it has its own. */
static void spell_plainly(const char *text, char decimal, const char *unit, char *plain) {
    const char *mark = last_mark(text);
    mark = mark != NULL && is_ambiguous(text) && *mark != decimal ? NULL : mark;
    const char *c = text;
    for (; *c != '\0' && strchr("0123456789+-.,' eE", *c) != NULL; c++) {
        bool groups = strchr(".,' ", *c) != NULL && c != mark && is_thousands(c) &&
                      (mark == NULL || *c != *mark);
        ks_append(plain, WORDS_SIZE, "%.*s", !groups, c == mark ? "." : c);
    }
    bool bare = c[strspn(c, "/0123456789s")] == '\0'; /* also a count such as 30/1 or 30s */
    ks_append(plain, WORDS_SIZE, "%s%s%s", c, bare ? " " : "", bare ? unit : "");
}

static bool convert_column(const reader *r, ks_table *table, int column, ks_error *error) {
    const ks_column *wanted = &r->columns[column];
    char decimal = decimal_mark(r, table, column);
    for (ks_table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        const char *text = row->texts[column];
        if (text[0] == '\0') {
            continue;
        }
        if (decimal == '\0' && is_ambiguous(text)) {
            return ks_fail(error, KS_BAD_INPUT,
                           "%s:%d: the %s `%.60s` can be read in two ways. Write %c%.3s or %.5s0",
                           r->path, row->line, wanted->name, text, text[0], text + 2, text);
        }
        char plain[WORDS_SIZE] = "";
        spell_plainly(text, decimal, r->units[column], plain);
        if (!ks_quantity_parse(plain, wanted->dimension, &row->values[column], error)) {
            bool unitless = wanted->dimension == KS_LENGTH && r->units[column][0] == '\0';
            return ks_fail(error, KS_BAD_INPUT, "%s:%d: the %s %s%s", r->path, row->line,
                           wanted->name, error->message,
                           unitless ? ", or end its heading with a unit, as in _mm" : "");
        }
    }
    return true;
}

static void leave_out_other_columns(const reader *r) {
    for (int place = 0; place < r->heading.count; place++) {
        const char *name = r->heading.cells[place];
        if (column_at(r, place) != NULL || (name[0] == '\0' && !r->filled[place])) {
            continue;
        }
        const char *reason = "its heading is not one that is read";
        for (int column = 0; column < r->column_count; column++) {
            char unit[WORDS_SIZE];
            if (match(&r->columns[column], name, unit) != UNLIKE) {
                reason = "another column holds the same measure";
            }
        }
        char *number = name[0] == '\0' ? KS_NEW(r->pool, char, KS_NUMBER_SIZE) : NULL;
        if (number != NULL) {
            ks_append(number, KS_NUMBER_SIZE, "%d", place + 1);
        }
        leave_out_column(r, number != NULL ? number : name,
                         number != NULL ? "it has no heading" : reason);
    }
}

static bool leave_out_if_vague(const reader *r, int column) {
    if (!r->columns[column].is_vague || r->units[column][0] != '\0') {
        return false;
    }
    for (int row = 0; row < r->table->row_count; row++) {
        r->table->rows[row].texts[column] = "";
        r->table->rows[row].values[column] = NAN;
    }
    leave_out_column(r, r->table->headings[column],
                     "neither its heading nor all of its cells give a unit that fits");
    return true;
}

static bool take_rows(reader *r, ks_pool *pool, ks_table *table, ks_error *error) {
    size_t capacity = 0;
    for (ks_csv_record record; ks_csv_next(&r->csv, &record);) {
        if (!holds_data(r, &record)) {
            continue;
        }
        for (int place = 0; place < record.count; place++) {
            r->filled[place] = r->filled[place] || record.cells[place][0] != '\0';
        }
        table->rows = ks_pool_reserve(pool, table->rows, &capacity, (size_t)table->row_count + 1,
                                      sizeof *table->rows);
        if (!ks_pool_check(pool, error) ||
            !take_row(r, &record, &table->rows[table->row_count++], error)) {
            return false;
        }
    }
    leave_out_other_columns(r);
    return table->row_count > 0 ||
           ks_fail(error, KS_BAD_INPUT, "%s:%d: no rows follow the heading. Add the measurements",
                   r->path, r->heading.line);
}

bool ks_table_read(const char *path, const ks_column *columns, ks_pool *pool, ks_table *table,
                   ks_error *error) {
    *table = (ks_table){0};
    reader r = {.path = path, .columns = columns, .pool = pool, .table = table};
    while (columns[r.column_count].name != NULL) {
        r.column_count++;
    }
    char *text = NULL;
    if (!ks_csv_load(path, pool, &text, error)) {
        return false;
    }
    char *copy = KS_NEW(pool, char, strlen(text) + 1);
    bool ok = ks_pool_check(pool, error) && find_heading(&r, text, copy, error) &&
              take_rows(&r, pool, table, error);
    for (int column = 0; ok && column < r.column_count; column++) {
        ok = columns[column].is_text || convert_column(&r, table, column, error) ||
             leave_out_if_vague(&r, column);
    }
    return ok && ks_pool_check(pool, error);
}
