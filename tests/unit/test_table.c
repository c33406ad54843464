/* Tables of measurements, as people and spreadsheets save them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "input/table/swatch_headings.h"
#include "unit/team_test.h"

#define PATH "test_table.csv"

enum { HEIGHT, WIDTH, NAME };

static bool read_bytes(const char *bytes, size_t size, ks_pool *pool, ks_table *table,
                       ks_error *error) {
    static const ks_column columns[] = {
        {.name = "height", .dimension = KS_LENGTH},
        {.name = "full_width", .dimension = KS_LENGTH},
        {.name = "name", .is_text = true, .optional = true, .is_label = true},
        {0}};
    FILE *file = fopen(PATH, "wb");
    assert_true(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    bool ok = ks_table_read(PATH, columns, pool, table, error);
    assert_int_equal(remove(PATH), 0);
    return ok;
}

static void expect_the_sample(const char *bytes, size_t size) {
    ks_pool pool = {0};
    ks_table table;
    ks_error error;
    if (!read_bytes(bytes, size, &pool, &table, &error)) {
        fail_msg("%s\n%s", bytes, error.message);
    } else if (table.row_count != 2 || table.rows[0].values[HEIGHT] != 0 ||
               table.rows[0].values[WIDTH] != 402.5 || table.rows[1].values[HEIGHT] != 1250 ||
               table.rows[1].values[WIDTH] != 380) {
        fail_msg("misread: %s", bytes);
    }
    ks_pool_release(&pool);
}

static void every_spelling_gives_the_same_bits(void **state) {
    (void)state;
    static const char *const texts[] = {
        "height_mm,full_width_mm\n0,402.5\n1250,380",
        "\ufeffheight_mm;full_width_mm\r\n0;402,5\r\n1250;380\r\n",
        "Front, size M\r\rFull width (cm)\tNote\tHeight [m]\r40,25\t\t0\r38\tx\t1,25\r",
        "\"HEIGHT\",\"fullWidth\"\n\"0\",\"402,5 mm\"\n\"1,250.0 mm\",38cm\n,\nTotal,782\n",
        "# height_mm;full_width_mm\nheight in mm;full width/mm;\n0,0;'402,5;\n1.250;=\"380\";\n",
        "height_mm | full_width_mm\n0 | 4.025e2\nheight_mm | full_width_mm\n1\u00a0250 | 380\n",
        "M\xe5l\nheight_mm full_width_mm\n0   402.5\n1250   380\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        expect_the_sample(texts[i], strlen(texts[i]));
    }
    char wide[128] = "\xff\xfe";
    for (size_t i = 0; texts[0][i] != '\0'; i++) {
        wide[2 + 2 * i] = texts[0][i];
    }
    expect_the_sample(wide, 2 + 2 * strlen(texts[0]));
}

static void text_stays_text(void **state) {
    (void)state;
    const char *text = "name,height_mm,full_width_mm\n\"<b>=1+1&\"\"\xe9\"\",\n2\",1,2\n,3,4\n";
    ks_pool pool = {0};
    ks_table table;
    ks_error error;
    assert_true(read_bytes(text, strlen(text), &pool, &table, &error));
    assert_string_equal(table.rows[0].texts[NAME], "<b>=1+1&\"\u00e9\",\n2");
    assert_string_equal(table.rows[1].texts[NAME], "");
    assert_int_equal(table.rows[1].line, 4);
    ks_pool_release(&pool);
}

static void what_is_left_out_is_listed(void **state) {
    (void)state;
    const char *text = "Name\nname,height_mm,full_width_mm,note,,\n#1,1,2,x,y,\n#old,3,4\n\n"
                       "#2 was lost\nname,5,6\nMean,3,4\n";
    static const ks_unused expected[] = {{1, "row", "Name", ""},        {4, "row", "#old", ""},
                                         {6, "row", "#2 was lost", ""}, {8, "row", "Mean", ""},
                                         {2, "column", "note", ""},     {2, "column", "5", ""}};
    ks_pool pool = {0};
    ks_table table;
    ks_error error;
    assert_true(read_bytes(text, strlen(text), &pool, &table, &error));
    assert_int_equal(table.row_count, 2);
    assert_string_equal(table.rows[0].texts[NAME], "#1");
    assert_string_equal(table.rows[1].texts[NAME], "name");
    assert_int_equal(table.unused.count, sizeof expected / sizeof *expected);
    for (size_t i = 0; i < table.unused.count; i++) {
        assert_int_equal(table.unused.items[i].line, expected[i].line);
        assert_string_equal(table.unused.items[i].what, expected[i].what);
        assert_string_equal(table.unused.items[i].name, expected[i].name);
    }
    ks_pool_release(&pool);
}

static void a_gauge_heading_gives_its_span(void **state) {
    (void)state;
    static const struct {
        const char *heading;
        double wales, courses;
    } headings[] = {{"wales_per_10cm", 100, 0},
                    {"sts per 4 in", 101.6, 0},
                    {"Stitches / 4\"", 101.6, 0},
                    {"sts in 10 cm (4 in)", 100, 0},
                    {"WPI", 25.4, 0},
                    {"Wales (per 2,5 cm)", 25, 0},
                    {"rowsPer10cm", 0, 100},
                    {"courses_per_inch", 0, 25.4},
                    {"Row gauge [/cm]", 0, 10},
                    {"c.p.i.", 0, 25.4},
                    {"Wales per inch (WPI)", 25.4, 0},
                    {"CPI (courses per inch)", 0, 25.4},
                    {"Wale density (wales/cm)", 10, 0},
                    {"Course density (1/cm)", 0, 10},
                    {"Courses [cm\u207b\u00b9]", 0, 10},
                    {"No. of stitches per 10 cm", 100, 0},
                    {"Stitch density (stitches/cm2)", 0, 0},
                    {"wales per cm (wpi)", 0, 0},
                    {"wales per inch (cpi)", 0, 0},
                    {"sts 1/2 in", 0, 0},
                    {"rows", 0, 0},
                    {"row (cm)", 0, 0},
                    {"stitch_length_mm", 0, 0},
                    {"stitches per cm2", 0, 0},
                    {"sts per 10 cm / 2 in", 0, 0},
                    {"wales per 0 cm", 0, 0}};
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++) {
        if (fabs(ks_gauge_heading_span(headings[i].heading, 0) - headings[i].wales) > 1e-9 ||
            fabs(ks_gauge_heading_span(headings[i].heading, 1) - headings[i].courses) > 1e-9) {
            fail_msg("misread: %s", headings[i].heading);
        }
    }
}

static void what_is_unclear_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"height_mm;full_width_mm\n0;1.200\n", ":2: the full_width `1.200` can be read in two"},
        {"height_mm,full_width_mm\n0,402,5\n", ":2: more cells than headings"},
        {"height_mm,full_width\n0,402\n", "needs a unit"},
        {"height_mm,full_width_mm\n\n0,wide\n", ":3: the full_width `wide`"},
        {"height_mm,full_width_mm\n#REF!,2\n1,2\n", ":2: the height `#REF!`"},
        {"height_mm,full_width_mm\n0,1.2.3\n", ":2: the full_width"},
        {"height_mm,full_width_mm\n0,\n", ":2: the full_width is missing"},
        {"height_mm,full_width_mm,full_width_cm\n", ":1: two columns"},
        {"height_mm,full_width_mm\n", "no rows follow"},
        {"0,402\n", "`height_mm,full_width_mm`"},
        {"PK\x03\x04\x81", "spreadsheet"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        ks_pool pool = {0};
        ks_table table;
        ks_error error = {0};
        if (read_bytes(faults[i][0], strlen(faults[i][0]), &pool, &table, &error) ||
            strstr(error.message, faults[i][1]) == NULL) {
            fail_msg("%s gave: %s", faults[i][0], error.message);
        }
        ks_pool_release(&pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_spelling_gives_the_same_bits),
                                       cmocka_unit_test(text_stays_text),
                                       cmocka_unit_test(what_is_left_out_is_listed),
                                       cmocka_unit_test(a_gauge_heading_gives_its_span),
                                       cmocka_unit_test(what_is_unclear_is_refused_with_its_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
