#include <string.h>

#include "case/case.h"
#include "unit/scratch_layout.h"

/* Three by two pixels, bottom row first: red, blue, blue; red, red, red. */
static const uint8_t BITMAP[] = {'B',      'M',      [10] = 32,  [14] = 12, [18] = 3,    [20] = 2,
                                 [22] = 1, [24] = 1, [28] = 255, 255,       [32] = 0x60, [39] = 0};

static const char CASE[] = "chart: {image: two.bmp, size: [7, 4]}\n"
                           "yarn: {count: Nm 2/28, ends: 8}\n"
                           "stitches:\n"
                           "  \"#00ff00\": {length: 30 mm}\n"
                           "  \"#0000FF\": {name: \"<b>\\\"\u00e9\", length: 1 in, type: purl}\n"
                           "  \"#ff0000\": {name: red, length: 2.03 cm}\n";

static ks_team team;
static char folder[KS_PATH_SIZE];
static ks_error error;

static void put_file(const char *name, const void *bytes, size_t size) {
    ks_atomic_file file;
    if (team.rank == 0) {
        assert_true(ks_atomic_open_in(&file, folder, name, &error));
        fwrite(bytes, 1, size, file.stream);
        assert_true(ks_atomic_commit(&file, &error));
    }
}

static ks_status try_open(const char *name, const char *override, ks_case **opened) {
    char path[KS_PATH_SIZE];
    assert_true(ks_path_join(path, folder, name, &error));
    return ks_case_open(team.comm, path, (const char *[]){override, NULL}, opened, &error);
}

static ks_case *open_with(const char *override) {
    ks_case *opened;
    if (try_open("given.yaml", override, &opened) != KS_OK) {
        fail_msg("%s", error.message);
    }
    return opened;
}

static void every_rank_gets_the_tiled_chart_and_the_zones_it_uses(void **state) {
    (void)state;
    ks_case *plain = open_with(NULL), *mirrored = open_with("chart.mirror=true");
    assert_int_equal(ks_case_zone_count(plain), 2);
    assert_string_equal(ks_case_zone_name(plain, 1), "red");
    for (int wale = 0; wale < ks_case_wales(plain); wale++) {
        assert_int_equal(ks_chart_zone_at(&plain->chart, wale, 2), wale % 3 == 0);
        assert_int_equal(ks_chart_zone_at(&mirrored->chart, wale, 2), wale % 3 == 2);
        assert_int_equal(ks_chart_zone_at(&plain->chart, wale, 3), 1);
    }
    ks_case_close(plain);
    ks_case_close(mirrored);
}

static void every_rank_gets_the_error_that_rank_0_met(void **state) {
    (void)state;
    ks_case *opened;
    assert_int_equal(try_open("given.yaml", "chart.image=absent.png", &opened), KS_BAD_INPUT);
    assert_null(opened);
    assert_non_null(strstr(error.message, "absent.png"));
}

static void a_yarn_follows_from_its_count_or_its_diameter(void **state) {
    (void)state;
    ks_case *counted = open_with("yarn={count: 75 tex, ends: 2}");
    ks_case *measured = open_with("yarn={diameter: 1.2 mm}");
    assert_true(counted->settings.yarn.diameter == 0.6);
    assert_true(counted->settings.yarn.bending == 0.018);
    assert_true(measured->settings.yarn.linear_density == 6e-10);
    assert_true(measured->settings.yarn.bending == 0.072);
    ks_case_close(counted);
    ks_case_close(measured);
}

static void a_hard_yarn_keeps_the_modulus_of_the_first_release(void **state) {
    (void)state;
    ks_case *counted = open_with("yarn={count: 75 tex, ends: 2, fill: 0}");
    ks_case *measured = open_with("yarn={diameter: 1.2 mm, core_diameter: 1.2 mm}");
    assert_true(counted->settings.yarn.bending == 0.01125);
    assert_true(measured->settings.yarn.bending == 0.045);
    ks_case_close(counted);
    ks_case_close(measured);
}

static void defaults_follow_other_keys(void **state) {
    (void)state;
    ks_case *tube = open_with("chart.tube=yes"), *hanging = open_with("support=hanging");
    ks_case *dynamic = open_with("solver.method=dynamic");
    assert_int_equal(tube->settings.support, KS_FREE);
    assert_int_equal(hanging->settings.pins.edges, KS_TOP_EDGE);
    assert_int_equal(dynamic->settings.solver.start, KS_START_UNIFORM);
    assert_int_equal(tube->settings.solver.start, KS_START_RELAXED);
    ks_case_close(tube);
    ks_case_close(hanging);
    ks_case_close(dynamic);
}

static bool same_physics(ks_case *before, ks_case *now) {
    bool same = ks_case_same_physics(ks_case_physics(before, &before->pool),
                                     ks_case_physics(now, &now->pool), &error);
    ks_case_close(before);
    ks_case_close(now);
    return same;
}

static void a_saved_case_is_the_same_case(void **state) {
    (void)state;
    ks_case *given = open_with("chart.mirror=true"), *saved;
    assert_true(team.rank != 0 || ks_case_save(given, folder, false, &error));
    assert_int_equal(try_open("case.yaml", NULL, &saved), KS_OK);
    assert_string_equal(saved->settings.chart.image, "chart.bmp");
    assert_memory_equal(&given->settings.yarn, &saved->settings.yarn, sizeof given->settings.yarn);
    assert_memory_equal(given->chart.zones, saved->chart.zones, 2 * sizeof(ks_zone));
    assert_true(same_physics(given, saved));
}

static void a_change_of_physics_is_named_and_a_limit_is_none(void **state) {
    (void)state;
    static const char *const limits[] = {"solver.max_iterations=7", "solver.tolerance_scale=0.1",
                                         "output.every=5", "checkpoint.every=never",
                                         "stitches.red.name=rot"};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        assert_true(same_physics(open_with(NULL), open_with(limits[i])));
    }
    assert_false(same_physics(open_with(NULL), open_with("stitches.FF0000.length=21 mm")));
    assert_string_equal(error.message, "stitches.#ff0000.length was 20.3 mm and is now 21 mm");
    assert_false(same_physics(open_with(NULL), open_with("chart.mirror=true")));
    assert_non_null(strstr(error.message, "chart.image"));
}

static void a_newer_key_may_have_only_its_older_meaning(void **state) {
    (void)state;
    static const char before[] = "support: flat\n";
    assert_true(ks_case_same_physics(
        before, "yarn.fill: 0\nyarn.nesting: 0\nsupport: flat\nrelaxation: wet\n", &error));
    assert_false(ks_case_same_physics(before, "support: flat\nyarn.fill: 0.1\n", &error));
    assert_string_equal(error.message, "yarn.fill was 0 and is now 0.1");
    assert_false(ks_case_same_physics(before, "support: flat\npins.width: 0\n", &error));
    assert_string_equal(error.message, "pins.width was not set and is now 0");
    assert_false(ks_case_same_physics("relaxation: dry\n", "relaxation: wet\n", &error));
    assert_string_equal(error.message, "relaxation was dry and is now wet");
}

static void reading_as_the_first_release_keeps_overrides_and_chart(void **state) {
    (void)state;
    ks_case *given = open_with("yarn.friction=0.25");
    ks_case again = *given;
    assert_true(ks_case_read_as_first_release(&again, &error));
    assert_true(again.settings.yarn.first_release && !given->settings.yarn.first_release);
    assert_true(again.settings.yarn.friction == 0.25);
    assert_memory_equal(&again.settings.chart, &given->settings.chart, sizeof again.settings.chart);
    ks_case_close(given);
}

static void the_drafted_case_opens(void **state) {
    (void)state;
    char path[KS_PATH_SIZE], text[2048] = "";
    assert_true(ks_path_join(path, folder, "two.bmp", &error));
    if (team.rank == 0) {
        FILE *stream = fmemopen(text, sizeof text - 1, "w");
        assert_int_equal(ks_write_chart_case(path, "two.bmp", stream, NULL, &error), KS_OK);
        assert_int_equal(ks_write_chart_case(folder, NULL, stream, NULL, &error), KS_BAD_INPUT);
        assert_int_equal(fclose(stream), 0);
    }
    put_file("drafted.yaml", text, strlen(text));
    ks_case *opened;
    assert_int_equal(try_open("drafted.yaml", NULL, &opened), KS_OK);
    assert_int_equal(ks_case_wales(opened), 3);
    assert_int_equal(ks_case_zone_count(opened), 2);
    ks_case_close(opened);
}

int main(void) {
    start_team_test();
    team = ks_team_of(MPI_COMM_WORLD);
    create_scratch_folder(&team, folder);
    put_file("two.bmp", BITMAP, sizeof BITMAP);
    put_file("given.yaml", CASE, strlen(CASE));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_gets_the_tiled_chart_and_the_zones_it_uses),
        cmocka_unit_test(every_rank_gets_the_error_that_rank_0_met),
        cmocka_unit_test(a_yarn_follows_from_its_count_or_its_diameter),
        cmocka_unit_test(a_hard_yarn_keeps_the_modulus_of_the_first_release),
        cmocka_unit_test(defaults_follow_other_keys),
        cmocka_unit_test(a_saved_case_is_the_same_case),
        cmocka_unit_test(a_change_of_physics_is_named_and_a_limit_is_none),
        cmocka_unit_test(a_newer_key_may_have_only_its_older_meaning),
        cmocka_unit_test(reading_as_the_first_release_keeps_overrides_and_chart),
        cmocka_unit_test(the_drafted_case_opens),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_scratch_folder(&team, folder);
    return finish_team_test(failures);
}
