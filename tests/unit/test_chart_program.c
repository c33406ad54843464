/* A chart's program is read back, and its loops are held against what the chart means. */
#include <stdlib.h>

#include "chart/chart_program.h"
#include "machine/diagram.h"
#include "yarn_test.h"

typedef struct knitted {
    ks_history history;
    ks_origin_list origins;
} knitted;

static ks_settings settings = {.model.segments = 12, .further_yarn_count = 2};

static bool follow(knitted *k, const ks_chart *chart, bool tube, ks_error *error) {
    settings.tube = tube;
    *k = (knitted){.origins.pool = &k->history.pool};
    FILE *stream = tmpfile();
    assert_non_null(stream);
    const bool ok = ks_chart_write_program(stream, chart, &settings, &k->origins, error);
    assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
    if (ok && !ks_history_read(&k->history, stream, "program", error)) {
        fail_msg("%s", error->message);
    }
    assert_int_equal(fclose(stream), 0);
    assert_int_equal(k->history.loops.count, k->origins.made.count);
    return ok;
}

/* No stitch that the program drops may run. */
static void take_off(knitted *k) {
    static const bool no_waste[KS_MAX_CARRIERS];
    assert_true(k->history.loops.count == 0 ||
                ks_take_out_waste(&k->history, no_waste, &(ks_error){0}));
    assert_string_equal(k->history.names.warning, "");
    ks_pool_release(&k->history.pool);
}

static ks_loop_id cell_of(const knitted *k, int32_t loop) {
    const ks_place place = k->origins.made.items[loop].place;
    return (ks_loop_id){place.wale, place.course, 0};
}

static void compare_loop(const knitted *k, const ks_graph *graph, int32_t loop) {
    const ks_made_loop *made = &k->history.loops.items[loop];
    const ks_loop direct = ks_graph_loop(graph, cell_of(k, loop));
    const ks_operation *op = ks_making_of(&k->history, loop);
    const bool in_back_layer = graph->form == KS_TUBE && direct.id.wale >= (graph->wales + 1) / 2;
    assert_int_equal(op->action == KS_DO_TUCK, direct.type == KS_TUCK);
    assert_int_equal(ks_is_front(op->needle) != in_back_layer, direct.face > 0);
    if (!ks_has_holder(&direct)) {
        assert_int_equal(made->holder, KS_NO_LOOP);
        return;
    }
    const ks_loop_id holder = direct.holder;
    assert_true(ks_same_loop(cell_of(k, made->holder), holder));
    /* Where two chains end on one stitch, the later lies on the face. */
    if (graph->form == KS_PANEL && (direct.layer >= 0 || ks_graph_loop(graph, holder).held < 2)) {
        const int count = k->history.loops.items[made->holder].held_count;
        const ks_loop above = ks_graph_loop(graph, holder);
        const int depth = above.held + direct.layer;
        assert_int_equal(count, above.parent_count);
        assert_int_equal(
            ks_held_under(&k->history, made->holder)[above.face > 0 ? depth : count - 1 - depth],
            loop);
    }
}

static void test_a_plain_chart_is_knitted_as_it_is_compiled(void **state) {
    (void)state;
    uint64_t seed = 12;
    for (int trial = 0; trial < 600; trial++) {
        const ks_form form = trial % 3 == 0 ? KS_TUBE : KS_PANEL;
        drawing d;
        do {
            draw_at_random(&d, form, trial % 3 == 1 ? 0.2 : 0, &seed);
        } while (d.chart.courses < 3 || d.chart.wales < 3);
        d.chart.zone_count -= form == KS_TUBE;
        const ks_graph graph = graph_of(&d, form);
        knitted k;
        assert_true(follow(&k, &d.chart, form == KS_TUBE, &(ks_error){0}));
        size_t stitches = 0;
        for (int n = 0; n < graph.wales * graph.courses; n++) {
            stitches +=
                ks_graph_type_at(&graph, (ks_place){n % graph.wales, n / graph.wales}) <= KS_TUCK;
        }
        assert_int_equal(k.history.loops.count, stitches);
        for (int32_t loop = 0; loop < (int32_t)stitches; loop++) {
            compare_loop(&k, &graph, loop);
        }
        take_off(&k);
    }
}

/* Zones 0 and 1 are knit and purl, 2 is none, and the rest move by -2, -1, 1 or 2. */
typedef struct lace {
    ks_chart chart;
    uint8_t tile[MOST_CELLS];
    ks_zone zones[11];
} lace;

static void draw_lace(lace *d, int wales, int courses, double moving, uint64_t *seed) {
    *d = (lace){.chart = {wales, courses, wales, courses, d->tile, 11, .zones = d->zones}};
    for (int zone = 0; zone < 11; zone++) {
        static const int moves[] = {-2, -1, 1, 2};
        d->zones[zone] = (ks_zone){.type = zone == 1 ? KS_PURL : KS_KNIT,
                                   .length = 20,
                                   .move = zone > 2 ? moves[zone % 4] : 0,
                                   .over = zone > 6};
    }
    d->zones[2].type = KS_NONE;
    for (int n = 0; n < wales * courses; n++) {
        const bool moves = next_random(seed) < moving && n / wales % 2 == 1;
        d->tile[n] = (uint8_t)(moves ? 3 + random_below(seed, 8) : random_below(seed, 4) == 0);
    }
}

static const ks_zone *zone_of(const knitted *k, const lace *d, int32_t loop) {
    return &d->zones[k->origins.made.items[loop].zone];
}

/* No loop that is `over` lies under one that is not. */
static void check_stack(const knitted *k, const lace *d, int32_t loop) {
    for (int i = 1; i < k->history.loops.items[loop].held_count; i++) {
        const int32_t *pair = ks_held_under(&k->history, loop) + i - 1;
        assert_true(zone_of(k, d, pair[0])->over >= zone_of(k, d, pair[1])->over);
    }
}

static int check_crossings(knitted *k, const lace *d) {
    ks_diagram diagram;
    (void)ks_number_courses(&k->history);
    assert_true(ks_diagram_draw(&diagram, &k->history, 1, &(ks_error){0}));
    const int count = (int)diagram.cables.count;
    for (int i = 0; i < count; i++) {
        const ks_cable cable = diagram.cables.items[i];
        assert_true(zone_of(k, d, cable.front)->over >= zone_of(k, d, cable.back)->over);
    }
    ks_pool_release(&diagram.pool);
    return count;
}

static void test_a_loop_goes_where_it_is_moved(void **state) {
    (void)state;
    uint64_t seed = 5;
    int counts[2] = {0};
    int crossings = 0;
    for (int trial = 0; trial < 600; trial++) {
        const bool tube = trial % 2;
        const int wales = 12 + random_below(&seed, 12);
        lace d;
        knitted k;
        ks_error error;
        draw_lace(&d, wales, 7, 0.25, &seed);
        const bool ok = follow(&k, &d.chart, tube, &error);
        assert_true(ok || strstr(error.message, tube ? "half the tube" : "off the edge") != NULL);
        counts[tube] += ok;
        for (int32_t loop = 0; loop < 6 * wales && ok; loop++) {
            const ks_loop_id cell = cell_of(&k, loop);
            const int target = (cell.wale + zone_of(&k, &d, loop)->move + wales) % wales;
            assert_true(ks_same_loop(cell_of(&k, k.history.loops.items[loop].holder),
                                     (ks_loop_id){target, cell.course + 1, 0}));
            assert_int_equal(ks_making_of(&k.history, loop)->needle.number,
                             ks_making_of(&k.history, loop % wales)->needle.number +
                                 (tube || cell.course % 2 == 0 ? 0 : cell.wale - loop % wales));
            if (!tube) {
                check_stack(&k, &d, loop);
            }
        }
        crossings += ok && !tube ? check_crossings(&k, &d) : 0;
        take_off(&k);
    }
    assert_true(counts[0] > 50 && counts[1] > 200 && crossings > 100);
}

static void test_a_tube_closes_up_as_its_wales_end(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (int trial = 0; trial < 300; trial++) {
        const int wales = 10 + random_below(&seed, 30);
        lace d;
        draw_lace(&d, wales, 12, 0, &seed);
        for (int n = wales; n < wales * 12; n++) {
            const bool ended = d.tile[n - wales] == 2;
            const bool changes = next_random(&seed) < (ended ? 0.03 : 0.05 + 0.1 * (trial % 4));
            d.tile[n] = n % wales >= 4 && ended != changes ? 2 : d.tile[n];
        }
        knitted k;
        assert_true(follow(&k, &d.chart, true, &(ks_error){0}));
        for (int32_t loop = 0; loop + 1 < (int32_t)k.history.loops.count; loop++) {
            const int32_t holder = k.history.loops.items[loop].holder;
            assert_int_equal(k.history.loops.items[loop].next, loop + 1);
            assert_true(holder > loop &&
                        cell_of(&k, holder).course <= cell_of(&k, loop).course + 1);
            if (cell_of(&k, loop).course == cell_of(&k, loop + 1).course) {
                const int step = ks_made_x(&k.history, loop + 1) - ks_made_x(&k.history, loop);
                assert_in_range(abs(step), 1, 3 * KS_NEEDLE_PITCH);
            }
        }
        take_off(&k);
    }
}

/* Zones 3 to 6 become a tuck, a miss, and a knit and a purl of other yarns. */
static void draw_medley(lace *d, bool shaped, uint64_t *seed) {
    const int wales = 6 + random_below(seed, 10);
    const int courses = 3 + random_below(seed, 7);
    draw_lace(d, wales, courses, 0, seed);
    for (int zone = 3; zone <= 6; zone++) {
        static const ks_stitch_type types[] = {KS_TUCK, KS_MISS, KS_KNIT, KS_PURL};
        d->zones[zone] =
            (ks_zone){.type = types[zone - 3], .length = 18, .yarn = zone / 5 + zone / 6};
    }
    for (int n = 0; n < wales * courses; n++) {
        static const uint8_t zones[] = {0, 0, 0, 0, 1, 1, 3, 4, 5, 5, 5, 6};
        const double chance = next_random(seed);
        d->tile[n] = chance < 0.04             ? (uint8_t)(7 + random_below(seed, 4))
                     : shaped && chance < 0.14 ? 2
                     : n > 0 && chance < 0.5   ? d->tile[n - 1] % 7
                                               : zones[random_below(seed, sizeof zones)];
    }
}

static void test_any_mixture_is_refused_or_loses_no_stitch(void **state) {
    (void)state;
    uint64_t seed = 9;
    int knitted_count = 0;
    for (int trial = 0; trial < 6000; trial++) {
        const bool tube = trial % 3 == 0;
        settings.chart.colourwork = trial % 3 == 1 ? KS_INTARSIA : KS_STRANDED;
        lace d;
        knitted k;
        ks_error error;
        draw_medley(&d, trial % 2, &seed);
        const bool ok = follow(&k, &d.chart, tube, &error);
        assert_true(ok || strstr(error.message, "cannot be knitted") != NULL);
        knitted_count += ok;
        for (int32_t loop = 0; loop < (int32_t)k.history.loops.count; loop++) {
            const ks_made_loop *made = &k.history.loops.items[loop];
            const ks_loop_id cell = cell_of(&k, loop);
            if (cell.course + 1 < d.chart.courses &&
                ks_chart_zone_at(&d.chart, cell.wale, cell.course + 1) != 2) {
                assert_int_not_equal(made->holder, KS_NO_LOOP);
            }
            assert_true(made->next == KS_NO_LOOP ||
                        zone_of(&k, &d, loop)->yarn == zone_of(&k, &d, made->next)->yarn);
        }
        take_off(&k);
    }
    assert_true(knitted_count > 1500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_plain_chart_is_knitted_as_it_is_compiled),
        cmocka_unit_test(test_a_loop_goes_where_it_is_moved),
        cmocka_unit_test(test_a_tube_closes_up_as_its_wales_end),
        cmocka_unit_test(test_any_mixture_is_refused_or_loses_no_stitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
