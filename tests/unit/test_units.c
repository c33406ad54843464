#include <math.h>
#include <string.h>

#include "base/units.h"
#include "base/vec3.h"
#include "unit/team_test.h"

static double parsed(const char *text, ks_dimension dimension) {
    double value = NAN;
    ks_error error;
    if (!ks_quantity_parse(text, dimension, &value, &error)) {
        fail_msg("%s", error.message);
    }
    return value;
}

static void metric_spellings_give_the_same_bits(void **state) {
    (void)state;
    static const char *const lengths[] = {"25.1mm",        "2.51 cm",        "0.0251 m",
                                          "25100 \u00b5m", "2.51e1\u00a0mm", " +25.1 mm "};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        assert_true(parsed(lengths[i], KS_LENGTH) == 25.1);
    }
    assert_true(parsed("1 in", KS_LENGTH) == 25.4);
    assert_true(parsed("45 dyn cm^2", KS_BENDING) == 0.045);
    assert_true(parsed("0.045 N\u00b7mm\u00b2", KS_BENDING) == 0.045);
    assert_true(parsed("6000 dyn/cm", KS_STIFFNESS) == 0.006);
    assert_true(parsed("0.8 g/(cm s)", KS_DAMPING_PER_LENGTH) == 8e-8);
    assert_true(parsed("200 g m-2", KS_AREAL_DENSITY) == 2e-10);
    assert_true(parsed("5 1/s", KS_RATE) == 5);
    assert_true(parsed("1.5h", KS_TIME) == 5400);
    assert_true(parsed("30%", KS_PURE_NUMBER) == 0.3);
    assert_true(parsed("0", KS_SPEED) == 0);
    assert_float_equal(parsed("90\u00b0", KS_ANGLE), KS_PI / 2, 1e-6);
}

static void yarn_counts_convert_to_tex(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double tex;
    } counts[] = {{"600 tex", 600},    {"167 dtex", 16.7},   {"150 denier", 16.667},
                  {"Nm 14", 71.429},   {"Nm 2/28", 71.429},  {"28/2 Nm", 71.429},
                  {"Ne 30/1", 19.685}, {"NeW 2/30", 59.054}, {"30 tex x 2", 60},
                  {"2 x 30 tex", 60},  {"Nm 0.5/2", 4000},   {"0.006 g/cm", 600}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        assert_float_equal(parsed(counts[i].text, KS_LINEAR_DENSITY) / KS_TEX, counts[i].tex, 1e-3);
    }
}

static void a_refusal_names_the_fault(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"25", "needs a unit"},       {"25 s", "wrong kind"},     {"25 furlong", "unknown unit"},
        {"25,1 mm", "comma"},         {"1e999 mm", "too large"},  {"nan mm", "not understood"},
        {"", "not understood"},       {"1/2 in", "unknown unit"}, {"1 200 mm", "unknown unit"},
        {"2 1/2 in", "unknown unit"}, {"0x10 mm", "unknown unit"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        double value;
        ks_error error;
        assert_false(ks_quantity_parse(faults[i][0], KS_LENGTH, &value, &error));
        assert_non_null(strstr(error.message, faults[i][1]));
    }
}

static void whole_numbers_are_not_guessed(void **state) {
    (void)state;
    long long value;
    ks_error error;
    assert_true(ks_integer_parse("2e4", &value, &error) && value == 20000);
    assert_true(ks_integer_parse("20_000", &value, &error) && value == 20000);
    assert_false(ks_integer_parse("20.000", &value, &error));
    assert_false(ks_integer_parse("20,000", &value, &error));
    assert_false(ks_integer_parse("2.5", &value, &error));
    assert_false(ks_integer_parse("1e30", &value, &error));
}

static void a_written_quantity_reads_back_exactly(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 4000; i++) {
        ks_dimension dimension = (ks_dimension)(i % (KS_DENSITY + 1));
        double mantissa = next_random(&seed) - 0.5;
        double value = ldexp(mantissa, (int)(120 * next_random(&seed)) - 80);
        char text[KS_QUANTITY_SIZE];
        ks_quantity_format(text, value, dimension);
        assert_true(parsed(text, dimension) == value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metric_spellings_give_the_same_bits),
        cmocka_unit_test(yarn_counts_convert_to_tex),
        cmocka_unit_test(a_refusal_names_the_fault),
        cmocka_unit_test(whole_numbers_are_not_guessed),
        cmocka_unit_test(a_written_quantity_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
