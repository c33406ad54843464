#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "measure/body.h"

enum { COURSES = 300 };

/* Stitches 2 mm wide, and up to half as wide again at the ends. */
static double body_of(int count, double depth, int first_stitches, int last_stitches) {
    ks_body_course courses[COURSES];
    for (int i = 0; i < count; i++) {
        int stitches = first_stitches + (last_stitches - first_stitches) * i / (count - 1);
        double pitch = 2 + 0.3 * exp(-i / depth) + exp(-(count - 1 - i) / depth);
        courses[i] = (ks_body_course){.stitches = stitches, .width = pitch * stitches};
    }
    return ks_body_width(courses, count);
}

static void test_a_flare_of_any_depth_is_left_out(void **state) {
    (void)state;
    assert_float_equal(body_of(20, 1, 20, 20), 40, 0.4);
    assert_float_equal(body_of(60, 5, 20, 20), 40, 0.4);
    assert_float_equal(body_of(COURSES, 30, 200, 200), 400, 5);
}

static void test_shaping_is_no_flare(void **state) {
    (void)state;
    assert_float_equal(body_of(61, 5, 20, 80), 2 * 78, 1.5);
    assert_float_equal(body_of(61, 5, 80, 20), 2 * 78, 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_flare_of_any_depth_is_left_out),
        cmocka_unit_test(test_shaping_is_no_flare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
