#include "made_up_fabric.h"
#include "measure_test.h"

enum { MOST_COURSES = 200 };

static void measure(made_up_fabric fabric) {
    forget_result();
    write_made_up(&team, fabric, folder, path);
    measure_result();
}

static void expect_outline(int polygons, double area, double share) {
    if (team.rank != 0) {
        return;
    }
    double total = 0;
    for (int polygon = 0; polygon < outline.polygon_count; polygon++) {
        size_t first = outline.first_point[polygon];
        size_t end = outline.first_point[polygon + 1];
        for (size_t i = first; i < end; i++) {
            total += ks_cross(outline.points[i], outline.points[i + 1 < end ? i + 1 : first]).z / 2;
        }
    }
    assert_int_equal(outline.polygon_count, polygons);
    assert_near(total, area, share * area);
}

static void a_plane_spans_whole_cells(void **state) {
    (void)state;
    measure((made_up_fabric){.wales = 10, .courses = 150, .place = on_plane});
    assert_near(found.size.width, 50, EXACT);
    assert_near(found.size.length, 600, EXACT);
    assert_near(found.size.projected_width, 50, EXACT);
    assert_near(found.size.projected_length, 600, EXACT);
    assert_int_equal(found.stitches, 1500);
    assert_near(found.yarn_length, 1500 * LOOP_LENGTH, EXACT);
    assert_near(found.zones[WHITE_KNIT].wales_per_10cm, 20, EXACT);
    assert_near(found.zones[WHITE_KNIT].courses_per_10cm, 25, EXACT);
    assert_true(found.zones[RED_KNIT].stitches == 0 && found.zones[RED_KNIT].wales_per_10cm == 0);
    assert_near(courses[100].height, 402, EXACT);
    ks_dimensions part = measure_range((ks_cell_range){2, 60, 3, 7});
    assert_near(part.width, 15, EXACT);
    assert_near(part.projected_length, 28, EXACT);
    expect_outline(1, 50 * 600, EXACT);
    assert_true(team.rank != 0 || outline.first_point[1] == 4);
}

static ks_vec3 tilted(double wale, double course) {
    ks_vec3 flat = on_plane(wale, course);
    return (ks_vec3){0.6 * flat.x, flat.y, 0.8 * flat.x};
}

static void a_tilt_shortens_only_the_projection(void **state) {
    (void)state;
    measure((made_up_fabric){.wales = 10, .courses = 6, .place = tilted, .support = KS_FREE});
    assert_near(found.size.width, 50, EXACT);
    assert_near(found.size.projected_width, 30, EXACT);
    assert_near(courses[2].projected_width, 30, EXACT);
    assert_near(found.zones[WHITE_KNIT].wales_per_10cm, 20, EXACT);
}

/* Sixteen wales make a turn. */
static const double RADIUS = 16 * WALE_PITCH / (2 * KS_PI);

static ks_vec3 rolled(double wale, double course) {
    ks_vec3 flat = on_plane(wale, course);
    return (ks_vec3){RADIUS * sin(flat.x / RADIUS), flat.y, RADIUS * cos(flat.x / RADIUS)};
}

static void a_roll_keeps_its_width_and_is_outlined_as_seen(void **state) {
    (void)state;
    measure((made_up_fabric){.wales = 14, .courses = 6, .place = rolled, .support = KS_TABLE});
    assert_near(found.size.width, 70, 1e-6);
    assert_near(found.size.projected_width, 2 * RADIUS, 0.025 * 2 * RADIUS);
    expect_outline(1, found.size.projected_width * 24, 1e-6);
}

static ks_vec3 helical(double wale, double course) {
    return rolled(wale, course + wale / 16);
}

static ks_vec3 ribbed_tube(double wale, double course) {
    ks_vec3 point = rolled(wale / 3, course);
    double swell = 3 + 0.15 * cos(KS_PI * wale);
    return (ks_vec3){swell * point.x, point.y, swell * point.z};
}

static int rib_width;

static int rib(int wale, int course) {
    (void)course;
    return wale / rib_width % 2 == 0 ? WHITE_KNIT : BLACK_PURL;
}

static void a_tube_measures_its_circumference(void **state) {
    (void)state;
    made_up_fabric tube = {16, 12, rolled, .support = KS_FREE, .tube = true};
    measure(tube);
    assert_near(found.size.width, 80, 1e-6);
    expect_outline(1, 2 * RADIUS * 48, 0.025);
    tube.place = helical;
    measure(tube);
    assert_near(courses[5].width, hypot(80, COURSE_PITCH), 0.01);
    rib_width = 1;
    measure((made_up_fabric){48, 4, ribbed_tube, rib, .support = KS_FREE, .tube = true});
    assert_near(found.size.width, 240, 0.7); /* through the centres it is 301 */
}

/* Forty wales on a tube whose top rolls outwards from course 30, sixteen courses to the turn. */
static const double GIRTH = 40 * WALE_PITCH;

static ks_vec3 brimmed(double wale, double course) {
    const double roll = 16 * COURSE_PITCH / (2 * KS_PI);
    const double angle = ks_max(course - 30, 0) * COURSE_PITCH / roll;
    const double radius = GIRTH / (2 * KS_PI) + roll * (1 - cos(angle));
    return (ks_vec3){radius * sin(wale * KS_PI / 20),
                     COURSE_PITCH * ks_min(course, 30) + roll * sin(angle),
                     radius * cos(wale * KS_PI / 20)};
}

static void a_rolled_brim_is_no_part_of_the_body_or_the_gauge(void **state) {
    (void)state;
    for (int count = 40; count <= 48; count += 4) {
        measure((made_up_fabric){40, count, brimmed, .support = KS_FREE, .tube = true});
        assert_near(found.size.width, GIRTH + 2 * 16 * COURSE_PITCH, 0.01);
        assert_near(found.size.length, count * COURSE_PITCH, 0.1);
        assert_near(found.body_width, GIRTH, 0.01);
        assert_near(found.zones[WHITE_KNIT].wales_per_10cm, 20, 0.01);
    }
}

static ks_vec3 corrugated(double wale, double course) {
    ks_vec3 point = on_plane(wale, course);
    point.z = 3 * sin(KS_PI * (wale + 0.5) / rib_width);
    return point;
}

static void rib_measures_its_lying_width(void **state) {
    (void)state;
    for (rib_width = 1; rib_width <= 4; rib_width++) {
        for (int wales = 4 * rib_width; wales <= 35; wales += 19) {
            measure((made_up_fabric){wales, 4, corrugated, rib, .support = KS_FREE});
            assert_near(found.size.width, wales * WALE_PITCH, 1e-6);
            assert_near(found.zones[BLACK_PURL].wales_per_10cm, 20, 1e-6);
        }
    }
}

static int garter(int wale, int course) {
    (void)wale;
    return course % 2 == 0 ? WHITE_KNIT : BLACK_PURL;
}

static ks_vec3 ridged(double wale, double course) {
    return ks_add(on_plane(wale, course), (ks_vec3){0, 0, 2 * cos(KS_PI * course)});
}

static void ridges_add_no_length(void **state) {
    (void)state;
    measure((made_up_fabric){4, 140, ridged, garter, .support = KS_FREE});
    assert_near(found.size.length, 140 * COURSE_PITCH, 1e-6);
    measure((made_up_fabric){4, 10, ridged, .support = KS_FLAT});
    assert_near(found.size.length, 10 * COURSE_PITCH, EXACT);
}

static int tucks(int wale, int course) {
    return wale % 2 == 1 && course == 3 ? BLUE_TUCK : WHITE_KNIT;
}

/* Tucks sink, the loops they hold rise, and the last course lies over to the right. */
static ks_vec3 displaced(double wale, double course) {
    double shift = (int)wale % 2 * ((course == 2) - (course == 3));
    return on_plane(wale + 0.6 * (course == 7), course + 0.4 * shift);
}

static void displaced_loops_do_not_count(void **state) {
    (void)state;
    measure((made_up_fabric){.wales = 12, .courses = 8, .place = displaced, .zone = tucks});
    assert_near(found.size.width, 60, EXACT);
    assert_near(found.size.projected_width, 60, EXACT);
    assert_near(found.size.length, 32, 0.15);
}

static ks_vec3 flared(double wale, double course) {
    return on_plane(course == 7 ? 1.1 * wale + 0.5 : wale, course);
}

static void a_loose_bind_off_is_wider_but_no_longer(void **state) {
    (void)state;
    measure((made_up_fabric){.wales = 12, .courses = 8, .place = flared});
    assert_near(courses[7].width, 66, EXACT);
    assert_near(found.size.length, 32, EXACT);
}

static int neck_and_buttonhole(int wale, int course) {
    bool neck = wale >= 6 && wale < 14 && course >= 60;
    bool hole = wale >= 9 && wale < 11 && course >= 10 && course < 13;
    return neck || hole || course >= 70 ? NO_STITCH : WHITE_KNIT;
}

static void gaps_are_not_fabric(void **state) {
    (void)state;
    measure((made_up_fabric){20, 72, on_plane, .zone = neck_and_buttonhole});
    assert_int_equal(found.stitches, 1400 - 80 - 6);
    assert_near(courses[65].width, 60, EXACT);
    assert_near(courses[65].projected_width, 100, EXACT);
    assert_near(courses[71].width, 0, 0);
    assert_near(found.size.length, 280, EXACT);
    assert_near(measure_range((ks_cell_range){0, 58, 20, 14}).width, 800.0 / 12, EXACT);
    expect_outline(2, (double)found.stitches * WALE_PITCH * COURSE_PITCH, 1e-3);
    ks_dimensions size;
    assert_false(ks_measure_range(&team, &result, (ks_cell_range){7, 62, 3, 3}, &size, &error));
    assert_int_equal(error.status, KS_BAD_INPUT);
}

static void one_course_has_a_length(void **state) {
    (void)state;
    measure((made_up_fabric){.wales = 60, .courses = 1, .place = on_plane});
    assert_near(found.size.width, 300, EXACT);
    assert_near(found.size.length, 2 * sqrt(3) * DIAMETER, EXACT);
}

static int two_bands(int wale, int course) {
    (void)wale;
    return course < 20 ? WHITE_KNIT : RED_KNIT;
}

/* The wales close up from 5 to 4 mm around course 20, and the two selvedges stand apart. */
static ks_vec3 narrowing(double wale, double course) {
    double pitch = 4.5 - ks_clamp((course - 19.5) / 6, -0.5, 0.5);
    return (ks_vec3){pitch * (wale - 9.5) + 2 * ((wale == 19) - (wale == 0)), 4 * course, 0};
}

static void gauge_is_taken_away_from_edges(void **state) {
    (void)state;
    measure((made_up_fabric){20, 40, narrowing, .zone = two_bands});
    assert_near(found.zones[WHITE_KNIT].wales_per_10cm, 20, EXACT);
    assert_near(found.zones[RED_KNIT].wales_per_10cm, 25, EXACT);
    assert_int_equal(found.zones[RED_KNIT].stitches, 400);
}

static int speckled(int wale, int course) {
    uint64_t seed = (uint64_t)wale * 1000 + (uint64_t)course;
    return (int)(4.05 * next_random(&seed));
}

static ks_vec3 crumpled(double wale, double course) {
    return ks_add(on_plane(wale, course), (ks_vec3){sin(course), cos(wale), sin(wale * course)});
}

static void one_rank_gets_the_same_bits(void **state) {
    (void)state;
    measure((made_up_fabric){11, MOST_COURSES, crumpled, speckled, .support = KS_FREE});
    ks_team alone = ks_team_alone();
    static ks_measures own;
    static ks_course_size own_courses[MOST_COURSES];
    ks_outline own_outline;
    assert_true(ks_measure_fabric(&alone, &result, &own, own_courses, &error));
    assert_memory_equal(&own, &found, sizeof own);
    assert_memory_equal(own_courses, courses, sizeof own_courses);
    assert_true(ks_measure_and_outline(&alone, &result, &own, NULL, &own_outline, &error));
    if (team.rank == 0) {
        assert_memory_equal(own_outline.points, outline.points,
                            own_outline.first_point[own_outline.polygon_count] * sizeof(ks_vec3));
    }
    ks_pool_release(&own_outline.pool);
}

int main(void) {
    start_measure_test();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_spans_whole_cells),
        cmocka_unit_test(a_tilt_shortens_only_the_projection),
        cmocka_unit_test(a_roll_keeps_its_width_and_is_outlined_as_seen),
        cmocka_unit_test(a_tube_measures_its_circumference),
        cmocka_unit_test(a_rolled_brim_is_no_part_of_the_body_or_the_gauge),
        cmocka_unit_test(rib_measures_its_lying_width),
        cmocka_unit_test(ridges_add_no_length),
        cmocka_unit_test(displaced_loops_do_not_count),
        cmocka_unit_test(a_loose_bind_off_is_wider_but_no_longer),
        cmocka_unit_test(gaps_are_not_fabric),
        cmocka_unit_test(one_course_has_a_length),
        cmocka_unit_test(gauge_is_taken_away_from_edges),
        cmocka_unit_test(one_rank_gets_the_same_bits),
    };
    return finish_measure_test(cmocka_run_group_tests(tests, NULL, NULL));
}
