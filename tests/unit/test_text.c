#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "unit/team_test.h"

static void assert_writes(void (*write)(FILE *, const char *), const char *text,
                          const char *expected) {
    char written[256] = "";
    FILE *stream = fmemopen(written, sizeof written, "w");
    write(stream, text);
    fclose(stream);
    assert_string_equal(written, expected);
}

static void markup_stays_text(void **state) {
    (void)state;
    const char *name = "<b>=1+1&\"\u00e9\"";
    assert_writes(ks_write_json_string, name, "\"<b>=1+1&\\\"\u00e9\\\"\"");
    assert_writes(ks_write_csv_field, name, "\"<b>=1+1&\"\"\u00e9\"\"\"");
}

static void a_csv_field_is_never_a_formula(void **state) {
    (void)state;
    assert_writes(ks_write_csv_field, "=1+1", "\"'=1+1\"");
    assert_writes(ks_write_csv_field, " @SUM(A1)", "\"' @SUM(A1)\"");
    assert_writes(ks_write_csv_field, "rib-2", "rib-2");
    assert_writes(ks_write_csv_field, "", "");
}

static void bad_bytes_are_replaced(void **state) {
    (void)state;
    assert_writes(ks_write_json_string, "\n\\\xe9 \U0001f9f6", "\"\\u000a\\\\\ufffd \U0001f9f6\"");
    assert_writes(ks_write_csv_field, "\xc0\x80\xed\xa0\x80\xe2", "\ufffd\ufffd\ufffd");
}

static void write_document(FILE *stream, const char *name) {
    ks_json json = {.stream = stream};
    ks_json_begin_object(&json, NULL);
    ks_json_begin_array(&json, "none");
    ks_json_end_array(&json);
    ks_json_begin_array(&json, name);
    ks_json_number(&json, NULL, 0.1 + 0.2);
    ks_json_number(&json, NULL, NAN);
    ks_json_end_array(&json);
    ks_json_boolean(&json, "done", true);
    ks_json_end_object(&json);
}

static void json_nests_and_is_exact(void **state) {
    (void)state;
    assert_writes(write_document, "a",
                  "{\n  \"none\": [],\n  \"a\": [\n    0.30000000000000004,\n    null\n  ],\n"
                  "  \"done\": true\n}\n");
}

static void assert_suggests(const char *typed, const char *expected) {
    ks_suggestion suggestion = {.typed = typed};
    ks_suggestion_offer(&suggestion, "core_diameter");
    ks_suggestion_offer(&suggestion, "diameter");
    ks_suggestion_offer(&suggestion, "set");
    assert_string_equal(suggestion.best, expected);
}

static void only_a_near_word_is_suggested(void **state) {
    (void)state;
    assert_suggests("diamter", "diameter");
    assert_suggests("DIAMETRE", "diameter");
    assert_suggests("core", "core_diameter");
    assert_suggests("colour", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_stays_text),
        cmocka_unit_test(a_csv_field_is_never_a_formula),
        cmocka_unit_test(bad_bytes_are_replaced),
        cmocka_unit_test(json_nests_and_is_exact),
        cmocka_unit_test(only_a_near_word_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
