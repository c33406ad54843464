/* The stitch graph of any chart that is accepted is a fabric that could be knitted. */
#include "yarn_test.h"

static ks_place place_of_cell(const ks_fabric *fabric, int n) {
    return (ks_place){n % fabric->chart->wales, n / fabric->chart->wales};
}

static int cell_count(const ks_fabric *fabric) {
    return fabric->chart->wales * fabric->chart->courses;
}

static ks_stitch stitch_at(const ks_fabric *fabric, ks_place place) {
    assert_int_not_equal(ks_fabric_type(fabric, place), KS_NONE);
    return ks_fabric_stitch(fabric, place);
}

static void expect_mutual_joins(const ks_fabric *fabric, const ks_stitch *stitch) {
    if (stitch->exit != KS_TIED_END) {
        ks_stitch next = stitch_at(fabric, stitch->next);
        assert_int_equal(next.entry, stitch->exit);
        assert_true(ks_same_place(next.previous, stitch->place));
        assert_true(stitch->exit == KS_SINKER || (next.direction == -stitch->direction &&
                                                  next.place.course == stitch->place.course + 1));
    }
    if (stitch->entry != KS_TIED_END) {
        ks_stitch previous = stitch_at(fabric, stitch->previous);
        assert_int_equal(previous.exit, stitch->entry);
        assert_true(ks_same_place(previous.next, stitch->place));
    }
}

static void expect_mutual_interlocks(const ks_fabric *fabric, const ks_stitch *stitch) {
    assert_true(ks_forms_loop(stitch->type) || !stitch->cast_on);
    assert_int_equal(stitch->head == KS_NO_HEAD, stitch->type == KS_MISS);
    if (!stitch->cast_on && ks_forms_loop(stitch->type)) {
        ks_stitch parent = stitch_at(fabric, stitch->parent);
        assert_true(ks_forms_loop(parent.type) && parent.head == KS_KNITTED);
        assert_true(ks_same_place(parent.holder, stitch->place));
    }
    if (stitch->head == KS_KNITTED) {
        ks_stitch holder = stitch_at(fabric, stitch->holder);
        assert_true(ks_forms_loop(holder.type) && !holder.cast_on);
        assert_true(
            ks_same_place(holder.parent, stitch->type == KS_TUCK ? stitch->parent : stitch->place));
        assert_true(holder.tucks_below >= (stitch->type == KS_TUCK));
    }
}

/* Loop holds loop, without going round in a circle, up to one that a tail is drawn through. */
static void expect_secured(const ks_fabric *fabric, ks_stitch stitch) {
    for (int links = 0; stitch.head != KS_FASTENED; links++) {
        assert_true(links < cell_count(fabric));
        stitch = stitch_at(fabric, stitch.holder);
        assert_int_not_equal(stitch.head, KS_NO_HEAD);
    }
    assert_int_equal(stitch.exit, KS_TIED_END);
}

static void expect_whole_piece(const ks_fabric *fabric, const ks_stitch *stitch) {
    ks_piece piece = ks_piece_of(fabric, stitch);
    double length = 0;
    assert_in_range(piece.point_count, 3, KS_MAX_PIECE_POINTS);
    for (int point = 0; point < piece.point_count; point++) {
        length += ks_piece_rest_length(&piece, point);
    }
    assert_true(stitch->length > 0);
    expect_near("a piece's yarn", length, piece.loop_length + piece.extra_length, 1e-9);
}

/* Returns the number of yarns, which between them must make each stitch once. */
static int count_yarns(const ks_fabric *fabric) {
    int visits[MOST_CELLS] = {0};
    int yarns = 0;
    for (int n = 0; n < cell_count(fabric); n++) {
        ks_place place = place_of_cell(fabric, n);
        bool more = ks_fabric_type(fabric, place) != KS_NONE &&
                    stitch_at(fabric, place).entry == KS_TIED_END;
        for (yarns += more; more;) {
            ks_stitch stitch = stitch_at(fabric, place);
            assert_int_equal(visits[place.course * fabric->chart->wales + place.wale]++, 0);
            more = stitch.exit != KS_TIED_END;
            place = stitch.next;
        }
    }
    for (int n = 0; n < cell_count(fabric); n++) {
        assert_int_equal(visits[n], ks_fabric_type(fabric, place_of_cell(fabric, n)) != KS_NONE);
    }
    return yarns;
}

static void check_random_charts(ks_form form, double holes) {
    uint64_t seed = 7;
    for (int trial = 0; trial < 500; trial++) {
        drawing d;
        draw_at_random(&d, form, holes, &seed);
        ks_fabric fabric = fabric_of(&d, form);
        fabric.segments = trial % 2 == 0 ? 6 : 64;
        for (int n = 0; n < cell_count(&fabric); n++) {
            if (ks_fabric_type(&fabric, place_of_cell(&fabric, n)) == KS_NONE) {
                continue;
            }
            ks_stitch stitch = stitch_at(&fabric, place_of_cell(&fabric, n));
            expect_mutual_joins(&fabric, &stitch);
            expect_mutual_interlocks(&fabric, &stitch);
            expect_whole_piece(&fabric, &stitch);
            if (form != KS_ENDLESS) {
                expect_secured(&fabric, stitch);
            }
        }
        if (form != KS_ENDLESS) {
            assert_true(count_yarns(&fabric) == 1 || holes > 0);
        }
    }
}

static void test_rectangles_are_one_secured_yarn(void **state) {
    (void)state;
    check_random_charts(KS_PANEL, 0);
    check_random_charts(KS_TUBE, 0);
}

static void test_shaped_panels_are_secured(void **state) {
    (void)state;
    check_random_charts(KS_PANEL, 0.1);
    check_random_charts(KS_PANEL, 0.3);
}

static void test_endless_repeats_link_to_their_images(void **state) {
    (void)state;
    check_random_charts(KS_ENDLESS, 0);
}

static void test_yarn_is_cut_only_where_a_knitter_would_cut_it(void **state) {
    (void)state;
    drawing d;
    draw(&d, "..kk.. .kkkk. kkkkkk .kkkk. ..kk..");
    ks_fabric fabric = fabric_of(&d, KS_PANEL);
    assert_int_equal(count_yarns(&fabric), 1);
    draw(&d, "kk..kk kk..kk kkkkkk kkkkkk");
    assert_int_equal(count_yarns(&fabric), 2);
}

static void test_refusals_name_the_wale_and_course(void **state) {
    (void)state;
    const struct {
        const char *rows;
        ks_form form;
        const char *place, *reason;
    } faults[] = {
        {"kkk kkk ktk", KS_PANEL, "wale 2, course 1 ", "empty"},
        {"kkkk kkkm kkk. kkk.", KS_PANEL, "wale 4, course 3 ", "empty"},
        {"kk kt kt kt km km kt km kk", KS_PANEL, "wale 2, course 8 ", "more than 6"},
        {"kkt kkm", KS_ENDLESS, "wale 3, course 1 ", "only tucks and misses"},
        {"kk.k kk.k kk..", KS_PANEL, "wale 4, course 2 ", "no wale joins"},
        {"kkk ... kkk", KS_PANEL, "wale 1, course 3 ", "no wale joins"},
        {"kkkkk kk.kk kkkkk", KS_TUBE, "wale 3, course 2 ", "no edge"},
        {"k. kk", KS_ENDLESS, "wale 2, course 2 ", "no edge"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        drawing d;
        draw(&d, faults[i].rows);
        ks_fabric fabric = fabric_of(&d, faults[i].form);
        ks_error error = {0};
        assert_false(ks_fabric_check(&fabric, &error));
        assert_int_equal(error.status, KS_BAD_INPUT);
        if (strstr(error.message, faults[i].place) == NULL ||
            strstr(error.message, faults[i].reason) == NULL) {
            fail_msg("%s gave: %s", faults[i].rows, error.message);
        }
    }
}

/* Only the first repeats of a tiled chart are looked at. */
static void test_a_tiled_chart_is_judged_as_if_drawn_out(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 2000; trial++) {
        drawing tiled;
        drawing whole;
        draw_plain(&tiled, 1 + random_below(&seed, 3), 1 + random_below(&seed, 9));
        for (int n = 0; n < tiled.chart.wales * tiled.chart.courses; n++) {
            bool cast_on = n < tiled.chart.wales;
            tiled.tile[n] = (uint8_t)random_below(&seed, cast_on ? KS_TUCK : KS_NONE + trial % 2);
        }
        tiled.chart.wales = 1 + random_below(&seed, 8);
        tiled.chart.courses = 1 + random_below(&seed, 30);
        draw_plain(&whole, tiled.chart.wales, tiled.chart.courses);
        for (int n = 0; n < whole.chart.wales * whole.chart.courses; n++) {
            whole.tile[n] = (uint8_t)ks_chart_zone_at(&tiled.chart, n % whole.chart.wales,
                                                      n / whole.chart.wales);
        }
        ks_fabric fabrics[2] = {fabric_of(&tiled, KS_PANEL), fabric_of(&whole, KS_PANEL)};
        assert_int_equal(ks_fabric_check(&fabrics[0], &(ks_error){0}),
                         ks_fabric_check(&fabrics[1], &(ks_error){0}));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rectangles_are_one_secured_yarn),
        cmocka_unit_test(test_shaped_panels_are_secured),
        cmocka_unit_test(test_endless_repeats_link_to_their_images),
        cmocka_unit_test(test_yarn_is_cut_only_where_a_knitter_would_cut_it),
        cmocka_unit_test(test_refusals_name_the_wale_and_course),
        cmocka_unit_test(test_a_tiled_chart_is_judged_as_if_drawn_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
