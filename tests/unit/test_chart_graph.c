/* The loop graph of any chart that is accepted is a fabric that could be knitted. */
#include "support/graph_check.h"
#include "yarn_test.h"

static ks_loop_id place_of_cell(const ks_graph *graph, int n) {
    return (ks_loop_id){n % graph->wales, n / graph->wales, 0};
}

static int cell_count(const ks_graph *graph) {
    return graph->wales * graph->courses;
}

static ks_loop stitch_at(const ks_graph *graph, ks_loop_id place) {
    assert_int_not_equal(ks_graph_type_of(graph, place), KS_NONE);
    return ks_graph_loop(graph, place);
}

static void expect_mutual_joins(const ks_graph *graph, const ks_loop *stitch) {
    if (stitch->exit != KS_TIED_END) {
        ks_loop next = stitch_at(graph, stitch->next);
        assert_int_equal(next.entry, stitch->exit);
        assert_true(ks_same_loop(next.previous, stitch->id));
        assert_true(stitch->exit == KS_SINKER || (next.direction == -stitch->direction &&
                                                  next.id.course == stitch->id.course + 1));
    }
    if (stitch->entry != KS_TIED_END) {
        ks_loop previous = stitch_at(graph, stitch->previous);
        assert_int_equal(previous.exit, stitch->entry);
        assert_true(ks_same_loop(previous.next, stitch->id));
    }
}

static void expect_mutual_interlocks(const ks_graph *graph, const ks_loop *stitch) {
    assert_true(ks_forms_loop(stitch->type) || !ks_is_cast_on(stitch));
    assert_int_equal(stitch->head == KS_NO_HEAD, stitch->type == KS_MISS);
    if (!ks_is_cast_on(stitch) && ks_forms_loop(stitch->type)) {
        ks_loop parent = stitch_at(graph, stitch->parents[stitch->held]);
        assert_true(ks_forms_loop(parent.type) && parent.head == KS_KNITTED);
        assert_true(ks_same_loop(parent.holder, stitch->id));
    }
    if (stitch->head == KS_KNITTED) {
        ks_loop holder = stitch_at(graph, stitch->holder);
        assert_true(ks_forms_loop(holder.type) && !ks_is_cast_on(&holder));
        assert_true(ks_same_loop(holder.parents[holder.held],
                                 stitch->type == KS_TUCK ? stitch->parents[0] : stitch->id));
        assert_true(holder.parent_count > (stitch->type == KS_TUCK));
    }
}

/* Loop holds loop, without going round in a circle, up to a live or a fastened one. */
static void expect_secured(const ks_graph *graph, ks_loop stitch) {
    for (int links = 0; stitch.head != KS_FASTENED && stitch.head != KS_LIVE; links++) {
        assert_true(links < cell_count(graph));
        stitch = stitch_at(graph, stitch.holder);
        assert_int_not_equal(stitch.head, KS_NO_HEAD);
    }
    assert_true(stitch.exit == KS_TIED_END || stitch.head == KS_LIVE);
}

static void expect_whole_piece(const ks_graph *graph, const ks_loop *stitch) {
    ks_piece piece = ks_piece_of(graph, stitch);
    double length = 0;
    assert_in_range(piece.point_count, 3, KS_MAX_PIECE_POINTS);
    for (int point = 0; point < piece.point_count; point++) {
        length += ks_piece_rest_length(&piece, point);
    }
    assert_true(stitch->length > 0);
    expect_near("a piece's yarn", length, piece.loop_length + piece.extra_length, 1e-9);
}

/* Returns the number of yarns, which between them must make each stitch once. */
static int count_yarns(const ks_graph *graph) {
    int visits[MOST_CELLS] = {0};
    int yarns = 0;
    for (int n = 0; n < cell_count(graph); n++) {
        ks_loop_id place = place_of_cell(graph, n);
        bool more = ks_graph_type_of(graph, place) != KS_NONE &&
                    stitch_at(graph, place).entry == KS_TIED_END;
        for (yarns += more; more;) {
            ks_loop stitch = stitch_at(graph, place);
            assert_int_equal(visits[place.course * graph->wales + place.wale]++, 0);
            more = stitch.exit != KS_TIED_END;
            place = stitch.next;
        }
    }
    for (int n = 0; n < cell_count(graph); n++) {
        assert_int_equal(visits[n], ks_graph_type_of(graph, place_of_cell(graph, n)) != KS_NONE);
    }
    return yarns;
}

static void check_random_charts(ks_form form, double holes) {
    uint64_t seed = 7;
    for (int trial = 0; trial < 500; trial++) {
        drawing d;
        draw_at_random(&d, form, holes, &seed);
        ks_graph graph = graph_of(&d, form);
        graph.segments = trial % 2 == 0 ? 6 : 64;
        graph.bind_off = (ks_bind_off)(trial % 3);
        assert_true(
            check_graph(&graph, (ks_cell_range){0, 0, graph.wales, graph.courses}, &(ks_error){0}));
        for (int n = 0; n < cell_count(&graph); n++) {
            if (ks_graph_type_of(&graph, place_of_cell(&graph, n)) == KS_NONE) {
                continue;
            }
            ks_loop stitch = stitch_at(&graph, place_of_cell(&graph, n));
            expect_mutual_joins(&graph, &stitch);
            expect_mutual_interlocks(&graph, &stitch);
            expect_whole_piece(&graph, &stitch);
            if (form != KS_ENDLESS) {
                expect_secured(&graph, stitch);
            }
        }
        if (form != KS_ENDLESS) {
            assert_true(count_yarns(&graph) == 1 || holes > 0);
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
    ks_graph graph = graph_of(&d, KS_PANEL);
    assert_int_equal(count_yarns(&graph), 1);
    draw(&d, "kk..kk kk..kk kkkkkk kkkkkk");
    graph = graph_of(&d, KS_PANEL);
    assert_int_equal(count_yarns(&graph), 2);
}

static void test_refusals_name_the_wale_and_course(void **state) {
    (void)state;
    const struct {
        const char *rows;
        ks_form form;
        const char *place, *reason;
    } faults[] = {
        {"kkk kkk ktk k.k", KS_PANEL, "wale 2, course 2 ", "empty"},
        {"kkkk kkkm kkk. kkk.", KS_PANEL, "wale 4, course 3 ", "empty"},
        {"kk kt kt kt km km kt km kk", KS_PANEL, "wale 2, course 8 ", "more than 6"},
        {"kkt kkm", KS_ENDLESS, "wale 3, course 1 ", "only tucks and misses"},
        {"kk.k kk.k kk..", KS_PANEL, "wale 4, course 2 ", "no wale joins"},
        {"kkk ... kkk", KS_PANEL, "wale 1, course 3 ", "no wale joins"},
        {"kkkkk k..kk kkkkk", KS_TUBE, "wale 5, course 2 ", "four stitches"},
        {"kkkk .... kkkk", KS_TUBE, "wale 1, course 3 ", "no wale joins"},
        {"k. kk", KS_ENDLESS, "wale 2, course 2 ", "no edge"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        drawing d;
        draw(&d, faults[i].rows);
        ks_graph graph = graph_of(&d, faults[i].form);
        ks_error error = {0};
        assert_false(ks_chart_check(&graph, &error));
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
        ks_graph graphs[2] = {graph_of(&tiled, KS_PANEL), graph_of(&whole, KS_PANEL)};
        assert_int_equal(ks_chart_check(&graphs[0], &(ks_error){0}),
                         ks_chart_check(&graphs[1], &(ks_error){0}));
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
