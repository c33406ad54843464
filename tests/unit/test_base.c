#include <math.h>

#include "base/pool.h"
#include "base/sum.h"
#include "unit/team_test.h"

static double sum_of(const double *terms, int count) {
    ks_sum sum = {0};
    for (int i = 0; i < count; i++) {
        ks_sum_add(&sum, terms[i]);
    }
    return ks_sum_value(&sum);
}

static void a_sum_keeps_what_doubles_cancel(void **state) {
    (void)state;
    assert_true(sum_of((double[]){1e20, -3e-20, -1e20}, 3) == -3e-20);
    assert_true(sum_of((double[]){0.0, -0.0, 1e-300}, 3) == 0);
    assert_true(sum_of((double[]){-1, 0.25}, 2) == -0.75);
}

static void a_sum_does_not_depend_on_order(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    double terms[COUNT];
    double shuffled[COUNT];
    long double expected = 0;
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        double mantissa = next_random(&seed) - 0.5;
        terms[i] = shuffled[i * 7 % COUNT] = ldexp(mantissa, (int)(120 * next_random(&seed)) - 60);
        expected += terms[i];
    }
    assert_true(sum_of(terms, COUNT) == sum_of(shuffled, COUNT));
    assert_true(fabs(sum_of(terms, COUNT) / (double)expected - 1) < 1e-15);
}

static void a_sum_shows_terms_it_cannot_hold(void **state) {
    (void)state;
    assert_true(isnan(sum_of((double[]){1, NAN}, 2)));
    assert_true(isnan(sum_of((double[]){1, -INFINITY}, 2)));
    assert_true(isnan(sum_of((double[]){1e60}, 1)));
}

static void quantised_values_add_exactly(void **state) {
    (void)state;
    double rounder = ks_rounder(0.01);
    uint64_t seed = 2;
    for (int i = 0; i < 1000; i++) {
        double raw = 0.01 * next_random(&seed);
        double a = ks_quantise(raw, rounder);
        double b = ks_quantise(-100 * next_random(&seed), rounder);
        double c = ks_quantise(next_random(&seed), rounder);
        assert_true(fabs(a - raw) <= 0.01 * 0x1p-32);
        assert_true((a + b) + c == a + (b + c));
    }
}

static void a_pool_grows_an_array_among_others(void **state) {
    (void)state;
    ks_pool pool = {0};
    int *values = NULL;
    size_t capacity = 0;
    for (int i = 0; i < 500; i++) {
        const char *other = KS_NEW(&pool, char, i);
        assert_true(other != NULL && (uintptr_t)other % 64 == 0 && (i == 0 || other[i - 1] == 0));
        values = ks_pool_reserve(&pool, values, &capacity, (size_t)i + 1, sizeof *values);
        values[i] = i;
    }
    for (int i = 0; i < 500; i++) {
        assert_int_equal(values[i], i);
    }
    ks_pool_release(&pool);
    assert_null(pool.newest);
}

static void a_pool_remembers_a_failure_until_released(void **state) {
    (void)state;
    ks_pool pool = {0};
    ks_error error;
    assert_null(KS_NEW(&pool, double, SIZE_MAX / 4));
    assert_non_null(KS_NEW(&pool, double, 1));
    assert_false(ks_pool_check(&pool, &error));
    assert_int_equal(error.status, KS_BAD_INPUT);
    ks_pool_release(&pool);
    assert_true(ks_pool_check(&pool, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_keeps_what_doubles_cancel),
        cmocka_unit_test(a_sum_does_not_depend_on_order),
        cmocka_unit_test(a_sum_shows_terms_it_cannot_hold),
        cmocka_unit_test(quantised_values_add_exactly),
        cmocka_unit_test(a_pool_grows_an_array_among_others),
        cmocka_unit_test(a_pool_remembers_a_failure_until_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
