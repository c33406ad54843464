/* Seeded tables of sections give even, paired shaping, in charts that a machine can knit. The
 * gauges are made up, so nothing is relaxed. */
#include <stdlib.h>

#include "chart/chart_program.h"
#include "design/cadence.h"
#include "design/drafter.h"
#include "design/fashioning.h"
#include "yarn_test.h"

enum { MOST_SECTIONS = 5, MOST_SHAPINGS = 200, SEEDS = 400 };
enum { KNIT, TUCK, RIGHT, LEFT, FAR_RIGHT, FAR_LEFT, ZONES };

static ks_zone zones[ZONES] = {[KNIT] = {"knit", 1, KS_KNIT, 20},
                               [TUCK] = {"tuck", 2, KS_TUCK, 20},
                               [RIGHT] = {"right", 3, KS_KNIT, 20, .move = 1},
                               [LEFT] = {"left", 4, KS_KNIT, 20, .move = -1},
                               [FAR_RIGHT] = {"far right", 5, KS_KNIT, 20, .move = 2, .over = true},
                               [FAR_LEFT] = {"far left", 6, KS_KNIT, 20, .move = -2}};

/* From the cast-on up: a tuck, an eyelet and a cable. */
static uint8_t fancy[4][6] = {{KNIT},
                              {KNIT, KNIT, TUCK, KNIT, KNIT, TUCK},
                              {KNIT, RIGHT, KNIT, KNIT, LEFT, KNIT},
                              {KNIT, FAR_RIGHT, FAR_RIGHT, FAR_LEFT, FAR_LEFT, KNIT}};

typedef struct piece {
    ks_measurement_row rows[MOST_SECTIONS];
    ks_structure *structures[MOST_SECTIONS];
    ks_palette palette;
    ks_drafter drafter;
    ks_pool pool;
} piece;

static double between(uint64_t *seed, double low, double high) {
    return low + (high - low) * next_random(seed);
}

static int make_rows(ks_measurement_row *rows, bool is_tube, uint64_t *seed) {
    static const char *const names[] = {"jersey", "jersey", "chart", "2x2 rib", "k2p1", "moss"};
    const int count = 1 + random_below(seed, MOST_SECTIONS);
    for (int i = 0; i < count; i++) {
        const double width = between(seed, 30, 400);
        rows[i] = (ks_measurement_row){
            .height = between(seed, 2, 120),
            .widths = {i == 0 || next_random(seed) < 0.4 ? width : NAN,
                       next_random(seed) < 0.6 ? width * between(seed, 0.6, 1.4) : NAN},
            .necks = {NAN, NAN},
            .stitch_length = NAN};
        const bool changes = i == 0 || next_random(seed) < 0.4;
        (void)snprintf(rows[i].structure, sizeof rows[i].structure, "%s",
                       changes ? names[random_below(seed, 6)] : rows[i - 1].structure);
        if (i > 0 && i == count - 1 && !is_tube && next_random(seed) < 0.5) {
            rows[i].necks[KS_BOTTOM] = 8 * random_below(seed, 2);
            rows[i].necks[KS_TOP] = between(seed, 8, 17);
        }
    }
    return count;
}

static void draft_piece(piece *p, int count, bool is_tube) {
    static const ks_chart given = {6, 4, 6, 4, &fancy[0][0], ZONES, zones, NULL};
    const ks_piece_table table = {"table", p->rows, count};
    ks_piece_goal goal;
    ks_error error;
    p->palette = ks_palette_copy(zones, ZONES, &p->pool);
    assert_true(
        ks_structures_of_sections(table, &given, &p->palette, p->structures, &p->pool, &error));
    for (int i = 0; i < count; i++) {
        const ks_structure *structure = p->structures[i];
        for (int zone = 0; zone < structure->chart.zone_count; zone++) {
            const double wale = strchr(structure->name, '2') != NULL ? 3 : 5;
            structure->gauges[zone] = (ks_zone_gauges){1, 1, {{wale, 4}}};
        }
    }
    assert_true(ks_goal_of_sections(table, p->structures, is_tube, &goal, &p->pool, &error));
    ks_drafter_start(&p->drafter, goal, is_tube, false);
    assert_true(ks_drafter_improve(&p->drafter, &error));
}

/* A step at the section's foot is no part of its rhythm. */
static void check_section(const ks_draft *draft, int section) {
    int way = 0;
    int latest = 0;
    int shortest = INT32_MAX;
    int longest = 0;
    for (int course = draft->starts[section] + 1; course < draft->starts[section + 1]; course++) {
        const int gain = draft->courses[course].span - draft->courses[course - 1].span;
        assert_true(gain % 2 == 0 && gain * way >= 0);
        if (gain != 0 && latest != 0) {
            shortest = (int)ks_min(shortest, course - latest);
            longest = (int)ks_max(longest, course - latest);
        }
        way = gain != 0 ? gain : way;
        latest = gain != 0 ? course : latest;
    }
    assert_true(longest - 1 <= shortest);
    assert_true(way == 0 || draft->sections[section].trend != KS_STRAIGHT);
}

static bool is_stitch(const ks_chart *chart, int wale, int course) {
    return chart->zones[ks_chart_zone_at(chart, wale, course)].type != KS_NONE;
}

static void check_chart(const ks_chart *chart, const ks_draft *draft) {
    for (int course = 0; course < chart->courses; course++) {
        int stitches = 0;
        for (int wale = 0; wale < chart->wales; wale++) {
            stitches += is_stitch(chart, wale, course);
            assert_true(draft->seams > 1 || is_stitch(chart, wale, course) ==
                                                is_stitch(chart, chart->wales - 1 - wale, course));
        }
        assert_int_equal(stitches, ks_draft_stitches(draft, course));
    }
}

static void test_random_pieces_can_be_knitted(void **state) {
    (void)state;
    FILE *nowhere = fopen("/dev/null", "w");
    static ks_settings settings;
    int failures = 0;
    for (uint64_t number = 1; number <= SEEDS; number++) {
        uint64_t seed = number * UINT64_C(0x9e3779b97f4a7c15);
        piece p = {0};
        settings.tube = number % 3 == 0;
        draft_piece(&p, make_rows(p.rows, settings.tube, &seed), settings.tube);
        const ks_draft *draft = &p.drafter.draft;
        for (int section = 0; section < draft->section_count; section++) {
            check_section(draft, section);
        }
        ks_chart chart;
        ks_error error;
        assert_true(
            ks_draw_draft(draft, &p.palette, random_below(&seed, 5), &chart, &p.pool, &error));
        check_chart(&chart, draft);
        if (!ks_chart_write_program(nowhere, &chart, &settings, NULL, &error)) {
            print_error("seed %d%s: %s\n", (int)number, settings.tube ? ", a tube" : "",
                        error.message);
            failures++;
        }
        ks_pool_release(&p.drafter.pool);
        ks_pool_release(&p.pool);
    }
    (void)fclose(nowhere);
    assert_int_equal(failures, 0);
}

static void test_any_taper_is_within_a_pair_of_its_line(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (int n = 0; n < SEEDS; n++) {
        const double height = between(&seed, 100, 2000);
        const double widths[2] = {between(&seed, 100, 1500), between(&seed, 100, 1500)};
        piece p = {.rows = {{.structure = "jersey",
                             .height = height,
                             .widths = {widths[0], widths[1]},
                             .necks = {NAN, NAN},
                             .stitch_length = NAN}}};
        draft_piece(&p, 1, false);
        const ks_draft *draft = &p.drafter.draft;
        assert_true(fabs(4 * draft->course_count - height) <= 2);
        const double slack = 1.5 * fabs(widths[1] - widths[0]) / draft->course_count;
        for (int course = 0; course < draft->course_count; course++) {
            const double wanted = ks_between(widths, ks_draft_share(draft, course));
            assert_true(fabs(5 * draft->courses[course].span - wanted) <= 2 * 5 + slack);
        }
        ks_pool_release(&p.drafter.pool);
        ks_pool_release(&p.pool);
    }
}

static void test_a_cadence_is_simple_where_it_can_be(void **state) {
    (void)state;
    int courses[MOST_SHAPINGS];
    ks_choose_cadence((ks_wanted_cadence){4, 4 + 11 * 8.1, 12, 1, 99}, courses);
    for (int i = 1; i < 12; i++) {
        assert_int_equal(courses[i] - courses[i - 1], 8);
    }
    ks_choose_cadence((ks_wanted_cadence){1, 1 + 150 * 1.5, 151, 1, 226}, courses);
    for (int i = 2; i < 151; i++) {
        assert_int_equal(courses[i] - courses[i - 2], 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_pieces_can_be_knitted),
        cmocka_unit_test(test_any_taper_is_within_a_pair_of_its_line),
        cmocka_unit_test(test_a_cadence_is_simple_where_it_can_be)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
