/* The yarn knows its fabric through the loop graph alone. This source is no chart: it puts two
 * separate sheets at the same addresses. */
#include "support/graph_check.h"
#include "yarn_test.h"

static const ks_graph *sheet_of(const ks_graph *graph) {
    return graph->design;
}

static int count_twice(const ks_graph *graph, ks_place place) {
    return 2 * ks_graph_count_at(sheet_of(graph), place);
}

static ks_loop loop_of_either_sheet(const ks_graph *graph, ks_loop_id id) {
    ks_loop loop = ks_graph_loop(sheet_of(graph), (ks_loop_id){id.wale, id.course, 0});
    loop.id.index = loop.previous.index = loop.next.index = loop.holder.index = id.index;
    for (int i = 0; i < loop.parent_count; i++) {
        loop.parents[i].index = id.index;
    }
    return loop;
}

static ks_stitch_type type_of(const ks_graph *graph, ks_loop_id id) {
    return loop_of_either_sheet(graph, id).type;
}

static double stitch_length(const ks_graph *graph, ks_loop_id id) {
    return loop_of_either_sheet(graph, id).stitch_length;
}

static double narrowest_opening(const ks_graph *graph) {
    return sheet_of(graph)->source->narrowest_opening(sheet_of(graph));
}

static const ks_graph_source TWO_SHEETS = {count_twice, loop_of_either_sheet, type_of,
                                           stitch_length, .narrowest_opening = narrowest_opening};

static ks_graph doubled(const ks_graph *sheet, const ks_graph_source *source) {
    ks_graph graph = *sheet;
    graph.source = source;
    graph.design = sheet;
    return graph;
}

static ks_evaluation energies_of(const ks_yarn_plan *plan) {
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_yarn *yarn = knit(&team, plan);
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        for (int k = 0; k < yarn->stitches[i].count; k++) {
            yarn->position[yarn->stitches[i].first + k].z += 20.0 * ks_own_loop(yarn, i).index;
        }
    }
    ks_pool pool = {0};
    ks_evaluation found = evaluate(yarn, NULL, KS_NEW(&pool, ks_vec3, yarn->layout.point_count));
    ks_damage damage;
    assert_true(ks_yarn_find_damage(yarn, yarn->position, &damage, &(ks_error){0}));
    assert_int_equal(damage.links_broken, 0);
    ks_pool_release(&pool);
    ks_yarn_destroy(yarn);
    return found;
}

static void test_two_sheets_apart_hold_twice_the_energy_of_one(void **state) {
    (void)state;
    drawing d;
    draw(&d, MIXED_ROWS);
    ks_settings s = soft_settings(KS_WET_RELAXED);
    s.yarn.set = 0.42;
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, &s);
    const ks_graph sheet = plan.graph;
    ks_evaluation one = energies_of(&plan);
    plan.graph = doubled(&sheet, &TWO_SHEETS);
    ks_evaluation two = energies_of(&plan);
    for (int term = 0; term < KS_EXTERNAL_ENERGY; term++) {
        assert_true(one.energy[term] > 0);
        expect_near("an energy", two.energy[term], 2 * one.energy[term], 1e-4 * one.energy[term]);
    }
}

/* One loop names the other sheet's as its holder. */
static ks_loop loop_with_a_fault(const ks_graph *graph, ks_loop_id id) {
    ks_loop loop = loop_of_either_sheet(graph, id);
    loop.holder.index ^= id.wale == 1 && id.course == 0;
    return loop;
}

static void test_a_join_that_is_not_returned_is_named(void **state) {
    (void)state;
    drawing d;
    draw(&d, "kkk kkk kkk");
    const ks_graph sheet = graph_of(&d, KS_PANEL);
    const ks_cell_range all = {0, 0, 3, 3};
    ks_graph_source source = TWO_SHEETS;
    ks_graph graph = doubled(&sheet, &source);
    ks_error error = {0};
    assert_true(check_graph(&graph, all, &error));
    source.loop = loop_with_a_fault;
    assert_false(check_graph(&graph, all, &error));
    assert_non_null(strstr(error.message, "wale 2, course 1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_two_sheets_apart_hold_twice_the_energy_of_one),
        cmocka_unit_test(test_a_join_that_is_not_returned_is_named),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
