/* Several yarns: each does in a mixed fabric what it does alone. */
#include "study/check.h"
#include "yarn/mass.h"
#include "yarn_test.h"

#define ROWS "kkkkkk kpkpkk kkmkkk kkkpkk kkkkkk"

static ks_yarn_settings *add_yarn(ks_settings *settings) {
    ks_named_yarn *added = &settings->further_yarns[settings->further_yarn_count++];
    *added = (ks_named_yarn){"other", settings->yarn};
    return &added->yarn;
}

/* The second yarn knits all zones but one. It lies on a ball, under gravity. */
static ks_yarn_plan plan_with_yarn(drawing *d, const ks_settings *settings, int but) {
    static const ks_obstacle ball = {KS_SPHERE, {15, 10, -30}, .radius = 29};
    draw(d, ROWS);
    for (int zone = 0; zone < KS_NONE; zone++) {
        d->zones[zone].yarn = zone != but;
    }
    ks_yarn_plan plan = plan_of(d, KS_PANEL, settings);
    plan.scene.gravity = (ks_vec3){0, -9810, 0};
    plan.scene.obstacles = &ball;
    plan.scene.obstacle_count = 1;
    plan.has_mass = true;
    return plan;
}

static void expect_same_forces(const ks_yarn_plan *mixed, const ks_yarn_plan *alone) {
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_pool pool = {0};
    ks_yarn *yarns[2] = {knit(&team, mixed), knit(&team, alone)};
    const ks_index points = yarns[0]->layout.point_count;
    ks_vec3 *forces[2] = {KS_NEW(&pool, ks_vec3, points), KS_NEW(&pool, ks_vec3, points)};
    jitter(yarns[1], 3, 0.1);
    memcpy(yarns[0]->position, yarns[1]->position, (size_t)points * sizeof(ks_vec3));
    ks_evaluation found = evaluate(yarns[0], NULL, forces[0]);
    ks_evaluation expected = evaluate(yarns[1], NULL, forces[1]);
    for (int term = 0; term < KS_ENERGY_TERMS; term++) {
        assert_true(expected.energy[term] != 0);
        expect_near("an energy", found.energy[term], expected.energy[term],
                    1e-4 * fabs(expected.energy[term]));
    }
    for (ks_index i = 0; i < points; i++) {
        expect_near("a force's error", ks_distance(forces[0][i], forces[1][i]), 0,
                    1e-3 * (ks_norm(forces[1][i]) + alone->material.force_scale));
        const double mass = ks_lumped_mass(yarns[1]->mass)[i];
        expect_near("a mass", ks_lumped_mass(yarns[0]->mass)[i], mass, 1e-6 * mass);
    }
    ks_yarn_destroy(yarns[0]);
    ks_yarn_destroy(yarns[1]);
    ks_pool_release(&pool);
}

/* The chart has no tuck, so its tuck zone's yarn makes the material mixed and knits nothing. */
static void compare_with_yarn_alone(ks_settings settings) {
    ks_yarn_settings *knitted = add_yarn(&settings);
    knitted->stretching = 2;
    knitted->nesting = knitted->fill > 0 ? 0.1 : 0;
    settings.yarn.diameter *= 1.2;
    settings.yarn.core_diameter *= 1.1;
    settings.yarn.bending *= 3;
    settings.yarn.stretching = 9;
    settings.yarn.linear_density *= 2;
    settings.yarn.firmness *= 1.5;
    settings.yarn.fill *= 1.2;
    drawing drawings[2];
    ks_yarn_plan mixed = plan_with_yarn(&drawings[0], &settings, KS_TUCK);
    ks_yarn_plan alone = plan_with_yarn(&drawings[1], &settings, KS_NONE);
    ks_material *m = &mixed.material;
    assert_true(m->mixed && !alone.material.mixed);

    /* These are the whole fabric's, and only stand in for things that are rigid. */
    m->core_stiffness = alone.material.core_stiffness;
    m->barrier_stiffness = alone.material.barrier_stiffness;
    m->support_stiffness = alone.material.support_stiffness;
    m->tie_stiffness = alone.material.tie_stiffness = 0;
    if (settings.model.contact == KS_SPHERE_CONTACT) {
        m->contact_stiffness = alone.material.contact_stiffness;
    }
    expect_same_forces(&mixed, &alone);
}

static void test_yarn_that_fills_its_loops(void **state) {
    (void)state;
    compare_with_yarn_alone(soft_settings(KS_WET_RELAXED));
}

static void test_yarn_that_keeps_its_diameter(void **state) {
    (void)state;
    ks_settings settings = default_settings();
    settings.yarn.core_diameter = 0.8;
    compare_with_yarn_alone(settings);
}

static void test_published_model(void **state) {
    (void)state;
    ks_settings settings = default_settings();
    settings.model.basis = KS_CATMULL_ROM;
    settings.model.contact = KS_SPHERE_CONTACT;
    settings.model.stretch = KS_STRETCH_SPEED;
    settings.model.spheres = 11;
    compare_with_yarn_alone(settings);
}

static void test_like_or_unused_yarns_make_no_mixture(void **state) {
    (void)state;
    ks_settings settings = soft_settings(KS_WET_RELAXED);
    strcpy(add_yarn(&settings)->colour, "#ff0000");
    add_yarn(&settings)->bending *= 5;
    drawing d;
    ks_material material = plan_with_yarn(&d, &settings, KS_PURL).material;
    assert_false(material.mixed);
    assert_true(material.bending == settings.yarn.bending);
}

static void test_each_zone_must_fit_its_own_yarn(void **state) {
    (void)state;
    ks_settings settings = soft_settings(KS_WET_RELAXED);
    add_yarn(&settings)->diameter = 9;
    drawing d;
    draw(&d, ROWS);
    ks_error error;
    assert_true(ks_check_yarn_fits(&settings, &d.chart, &error));
    d.zones[KS_PURL].yarn = 1;
    assert_false(ks_check_yarn_fits(&settings, &d.chart, &error));
    assert_non_null(strstr(error.message, "yarns.other is too thick"));
    assert_non_null(strstr(error.message, "make yarns.other.diameter at most 3.48 mm"));
}

int main(void) {
    start_team_test();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_yarn_that_fills_its_loops),
        cmocka_unit_test(test_yarn_that_keeps_its_diameter),
        cmocka_unit_test(test_published_model),
        cmocka_unit_test(test_like_or_unused_yarns_make_no_mixture),
        cmocka_unit_test(test_each_zone_must_fit_its_own_yarn),
    };
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
