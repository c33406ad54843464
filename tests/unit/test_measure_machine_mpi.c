/* Measuring what only a machine knits: layers, two faces, floats, held wales and crowns. */
#include "machine_fabric.h"
#include "measure_test.h"

static const double JERSEY_WEIGHT = TEX * LOOP_LENGTH / (WALE_PITCH * COURSE_PITCH);

static void measure(machine_fabric fabric) {
    forget_result();
    write_machine_fabric(&team, fabric, folder, path);
    measure_result();
}

static void expect_polygons(int count) {
    assert_int_equal(outline.polygon_count, team.rank == 0 ? count : 0);
}

static made_piece loop_at(double wale, double course) {
    return (made_piece){.centre = on_plane(wale, course)};
}

/* The back sheet is two wales wider, and the front one ten courses longer. */
static int two_sheets(int wale, int course, made_piece *pieces) {
    int count = 0;
    if (wale < 10) {
        pieces[count++] = loop_at(wale, course);
    }
    if (course < 70) {
        pieces[count++] = (made_piece){on_plane(wale, course), BACK_ZONE, .surface = 1};
    }
    return count;
}

static void each_layer_is_measured_by_itself(void **state) {
    (void)state;
    measure((machine_fabric){12, 80, .at = two_sheets});
    assert_near(found.size.width, 12 * WALE_PITCH, EXACT);
    assert_near(found.size.length, 80 * COURSE_PITCH, EXACT);
    assert_near(courses[75].width, 10 * WALE_PITCH, EXACT);
    assert_near(courses[75].height, 75.5 * COURSE_PITCH, EXACT);
    assert_near(found.grams_per_square_metre, JERSEY_WEIGHT, 1e-6);
    assert_int_equal(found.stitches, 10 * 80 + 12 * 70);
    assert_near(measure_range((ks_cell_range){8, 10, 4, 5}).width, 4 * WALE_PITCH, EXACT);
    expect_polygons(1);
    assert_true(team.rank != 0 || outline.first_point[1] == 6);
}

static int all_needle_rib(int wale, int course, made_piece *pieces) {
    pieces[0] = loop_at(wale - 0.25, course);
    pieces[1] = (made_piece){on_plane(wale + 0.25, course), .zone = BACK_ZONE};
    return 2;
}

static void two_faces_are_one_surface(void **state) {
    (void)state;
    measure((machine_fabric){12, 20, .at = all_needle_rib});
    assert_near(found.size.width, 12 * WALE_PITCH, EXACT);
    assert_near(found.bounds.low.x, 0, EXACT);
    assert_near(found.grams_per_square_metre, 2 * JERSEY_WEIGHT, 1e-6);
    for (int zone = FRONT_ZONE; zone <= BACK_ZONE; zone++) {
        assert_int_equal(found.zones[zone].stitches, 12 * 20);
        assert_near(found.zones[zone].wales_per_10cm, 100 / WALE_PITCH, EXACT);
    }
}

/* A float of the heavy yarn lies low behind every place, and wale 5 has nothing else. */
static int stranded(int wale, int course, made_piece *pieces) {
    const int loops = wale != 5;
    pieces[0] = loop_at(wale, course);
    pieces[loops] =
        (made_piece){on_plane(wale, course - 0.4 * loops), HEAVY_ZONE, .is_float = true};
    return loops + 1;
}

static void floats_are_yarn_and_fabric_but_no_stitches(void **state) {
    (void)state;
    measure((machine_fabric){12, 20, .at = stranded});
    assert_int_equal(found.stitches, 11 * 20);
    assert_int_equal(found.zones[HEAVY_ZONE].stitches, 0);
    assert_near(found.size.width, 12 * WALE_PITCH, EXACT);
    assert_near(found.bounds.low.y, 0, EXACT);
    expect_polygons(1);
    const double micrograms[2] = {11 * 20 * LOOP_LENGTH * TEX, 12 * 20 * FLOAT_LENGTH * HEAVY_TEX};
    assert_near(found.yarns[1].length, 12 * 20 * FLOAT_LENGTH, EXACT);
    assert_near(found.yarns[1].grams, micrograms[1] / 1e6, EXACT);
    assert_near(found.grams, (micrograms[0] + micrograms[1]) / 1e6, EXACT);
    assert_near(found.grams_per_square_metre,
                (micrograms[0] + micrograms[1]) / (12 * 20 * WALE_PITCH * COURSE_PITCH), 1e-6);
}

enum { HOLD_FROM = 30 };
static int held_courses;

/* Wales 0 to 5 wait, and then the others do, so all have as many loops. */
static int short_rows(int wale, int course, made_piece *pieces) {
    const int first = HOLD_FROM + (wale < 6 ? 0 : held_courses);
    pieces[0] = loop_at(wale, course < first ? course : course - held_courses);
    return course < first || course >= first + held_courses;
}

static void a_held_wale_is_unbroken(void **state) {
    (void)state;
    for (held_courses = 3; held_courses < 120; held_courses += 55) {
        const int loops = HOLD_FROM + held_courses + 10;
        measure((machine_fabric){12, loops + held_courses, .at = short_rows});
        assert_near(found.size.length, loops * COURSE_PITCH, EXACT);
        expect_polygons(1);
    }
}

/* One loop lies between every two holds, so none has a neighbour in the lattice. */
static int sparse_wales(int wale, int course, made_piece *pieces) {
    pieces[0] = loop_at(wale, floor(course / 70.0));
    return course % 70 == 0;
}

static void a_hold_may_outlast_a_band(void **state) {
    (void)state;
    measure((machine_fabric){6, 281, .at = sparse_wales});
    assert_near(found.size.length, 5 * COURSE_PITCH, EXACT);
    assert_near(found.size.projected_length, 5 * COURSE_PITCH, EXACT);
}

static int with_a_window(int wale, int course, made_piece *pieces) {
    pieces[0] = loop_at(wale, course);
    return wale < 4 || wale >= 8 || course < 6 || course >= 12;
}

static void an_opening_is_not_closed_over(void **state) {
    (void)state;
    measure((machine_fabric){12, 20, .at = with_a_window});
    assert_near(courses[8].width, 8 * WALE_PITCH, EXACT);
    assert_near(measure_range((ks_cell_range){5, 0, 2, 20}).length, 14 * COURSE_PITCH, EXACT);
    expect_polygons(2);
}

/* From course 10, every other wale has ended and the rest have closed up. */
static int crown(int wale, int course, made_piece *pieces) {
    const double radius = (course < 10 ? 48 : 24) * WALE_PITCH / (2 * KS_PI);
    const double angle = 2 * KS_PI * wale / 48;
    pieces[0] =
        (made_piece){.centre = {radius * cos(angle), course * COURSE_PITCH, radius * sin(angle)},
                     .live = course == 9 || course == 19};
    return course < 10 || wale % 2 == 1;
}

static void a_crown_measures_its_girth(void **state) {
    (void)state;
    measure((machine_fabric){48, 20, crown, KS_FREE, .tube = true});
    assert_near(courses[5].width, 48 * WALE_PITCH, 1e-6);
    assert_near(courses[15].width, 24 * WALE_PITCH, 1e-6);
}

static bool top_is_live;

static int shifted_top(int wale, int course, made_piece *pieces) {
    pieces[0] = loop_at(wale + (course == 9 ? 0.6 : 0), course);
    pieces[0].live = top_is_live && course == 9;
    return 1;
}

static void only_a_bind_off_is_straightened(void **state) {
    (void)state;
    top_is_live = false;
    measure((machine_fabric){12, 10, .at = shifted_top});
    assert_near(found.size.projected_width, 12 * WALE_PITCH, EXACT);
    top_is_live = true;
    measure((machine_fabric){12, 10, .at = shifted_top});
    assert_true(found.size.projected_width > 12.5 * WALE_PITCH);
}

/* The two halves of a cable of six pass each other. */
static int cable(int wale, int course, made_piece *pieces) {
    const bool crosses = course == 10 && wale >= 12 && wale < 18;
    pieces[0] = loop_at(wale + (crosses ? (wale < 15 ? 1.5 : -1.5) : 0), course);
    return 1;
}

static void a_cable_adds_no_width(void **state) {
    (void)state;
    measure((machine_fabric){30, 20, cable, .moves_loops = true});
    assert_near(found.size.width, 30 * WALE_PITCH, EXACT);
    assert_near(found.size.length, 20 * COURSE_PITCH, 0.02 * 20 * COURSE_PITCH);
    measure((machine_fabric){30, 20, cable, .support = KS_FREE, .moves_loops = true});
    assert_near(found.size.width, 30 * WALE_PITCH, EXACT);
}

/* Course 19 is a flared bind-off, from whose end a tag of two wales goes on. */
static int tagged(int wale, int course, made_piece *pieces) {
    pieces[0] = loop_at(course == 19 ? 6.5 + 1.2 * (wale - 6.5) : wale, course);
    return course < 20 || wale < 2;
}

static void a_tag_does_not_hide_the_bind_off(void **state) {
    (void)state;
    measure((machine_fabric){12, 32, .at = tagged});
    assert_near(found.size.width, 1.2 * 12 * WALE_PITCH, 0.01);
    assert_near(found.body_width, 12 * WALE_PITCH, EXACT);
}

int main(void) {
    start_measure_test();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layer_is_measured_by_itself),
        cmocka_unit_test(two_faces_are_one_surface),
        cmocka_unit_test(floats_are_yarn_and_fabric_but_no_stitches),
        cmocka_unit_test(a_held_wale_is_unbroken),
        cmocka_unit_test(a_hold_may_outlast_a_band),
        cmocka_unit_test(an_opening_is_not_closed_over),
        cmocka_unit_test(a_crown_measures_its_girth),
        cmocka_unit_test(only_a_bind_off_is_straightened),
        cmocka_unit_test(a_cable_adds_no_width),
        cmocka_unit_test(a_tag_does_not_hide_the_bind_off),
    };
    return finish_measure_test(cmocka_run_group_tests(tests, NULL, NULL));
}
