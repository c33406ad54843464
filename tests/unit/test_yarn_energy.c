/* Each conservative force is the gradient of its energy, and the others only take energy away. */
#include "yarn_test.h"

/* Terms are switched off by a factor, since some stiffnesses are divided by. */
static const double OFF = 1e-12;

static ks_material without_stiffness(ks_material m) {
    double *stiffnesses[] = {&m.stretching,     &m.bending,          &m.contact_stiffness,
                             &m.core_stiffness, &m.grip_stiffness,   &m.posture_stiffness,
                             &m.tie_stiffness,  &m.barrier_stiffness};
    for (size_t i = 0; i < sizeof stiffnesses / sizeof *stiffnesses; i++) {
        *stiffnesses[i] *= OFF;
    }
    m.set = 0;
    return m;
}

static double energy_along(ks_yarn *yarn, const ks_vec3 *from, const ks_vec3 *direction,
                           double step, ks_vec3 *scratch) {
    for (ks_index i = 0; i < yarn->layout.point_count; i++) {
        yarn->position[i] = ks_add_scaled(from[i], direction[i], step);
    }
    return evaluate(yarn, NULL, scratch).total_energy;
}

/* Along random directions of the points from `first` on. The first direction goes with every force,
 * so that an error in their size cannot cancel. */
static void expect_gradient(const char *what, ks_yarn *yarn, ks_index first) {
    const double step = 1e-3;
    ks_pool pool = {0};
    ks_index count = yarn->layout.point_count;
    ks_vec3 *from = KS_NEW(&pool, ks_vec3, count);
    ks_vec3 *force = KS_NEW(&pool, ks_vec3, count);
    ks_vec3 *direction = KS_NEW(&pool, ks_vec3, count);
    ks_vec3 *scratch = KS_NEW(&pool, ks_vec3, count);
    memcpy(from, yarn->position, (size_t)count * sizeof *from);
    evaluate(yarn, NULL, force);
    for (uint64_t seed = 0; seed < 6; seed++) {
        double work = 0;
        double size = 0;
        for (ks_index i = first; i < count; i++) {
            direction[i] = random_at(&yarn->layout, i, seed, 1);
            if (seed == 0 && ks_dot(direction[i], force[i]) < 0) {
                direction[i] = ks_scale(direction[i], -1);
            }
            work += ks_dot(force[i], direction[i]);
            size += ks_dot(force[i], force[i]);
        }
        double slope = (energy_along(yarn, from, direction, step, scratch) -
                        energy_along(yarn, from, direction, -step, scratch)) /
                       (2 * step);
        assert_true(sqrt(size) > 1e-3 * yarn->material.force_scale);
        expect_near(what, work, -slope, 2e-3 * sqrt(size));
    }
    ks_pool_release(&pool);
}

static void check_plan(const char *what, const ks_yarn_plan *plan) {
    ks_team team = ks_team_alone();
    ks_yarn *yarn = knit(&team, plan);
    jitter(yarn, 100, 0.1);
    expect_gradient(what, yarn, 0);
    ks_yarn_destroy(yarn);
}

static void check_inner_terms(const ks_settings *settings) {
    drawing d;
    draw(&d, MIXED_ROWS);
    d.zones[KS_PURL].yarn = settings->further_yarn_count;
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, settings);
    const ks_material full = plan.material;
    ks_material *m = &plan.material;

    *m = without_stiffness(full);
    m->stretching = full.stretching;
    check_plan("stretching", &plan);

    *m = without_stiffness(full);
    m->bending = full.bending;
    check_plan("bending", &plan);

    *m = without_stiffness(full);
    m->contact_stiffness = full.contact_stiffness;
    m->core_stiffness = full.core_stiffness;
    check_plan("contact", &plan);

    *m = without_stiffness(full);
    m->grip_stiffness = full.grip_stiffness;
    check_plan("grip", &plan);

    *m = without_stiffness(full);
    m->tie_stiffness = full.tie_stiffness;
    check_plan("ties", &plan);

    if (full.barrier_stiffness > 0) {
        *m = without_stiffness(full);
        m->barrier_stiffness = full.barrier_stiffness;
        m->clearance = 0.8 * full.hard_diameter; /* so that many pairs meet it */
        check_plan("the barrier", &plan);
    }
}

static void test_default_model(void **state) {
    (void)state;
    ks_settings s = default_settings();
    check_inner_terms(&s);
}

static void test_compressible_yarn(void **state) {
    (void)state;
    ks_settings s = default_settings();
    s.yarn.diameter = 1.6;
    s.yarn.core_diameter = 0.8;
    check_inner_terms(&s);
}

static void test_yarn_that_fills_its_loops(void **state) {
    (void)state;
    ks_settings s = soft_settings(KS_DRY_RELAXED);
    check_inner_terms(&s);
}

static void test_two_yarns(void **state) {
    (void)state;
    for (int fills = 0; fills < 2; fills++) {
        ks_settings s = fills ? soft_settings(KS_WET_RELAXED) : default_settings();
        ks_yarn_settings *other = &s.further_yarns[s.further_yarn_count++].yarn;
        *other = s.yarn;
        other->diameter *= 1.2;
        other->core_diameter *= 1.2;
        other->bending *= 3;
        check_inner_terms(&s);
    }
}

static void test_published_model(void **state) {
    (void)state;
    ks_settings s = default_settings();
    s.yarn.stretching = 0.09;
    s.model = (ks_model_settings){.basis = KS_CATMULL_ROM,
                                  .segments = 8,
                                  .spheres = 11,
                                  .contact = KS_SPHERE_CONTACT,
                                  .stretch = KS_STRETCH_SPEED,
                                  .grip = 1};
    check_inner_terms(&s);
}

/* Two neighbouring points change places, so that the control polygon doubles back twice. */
static void test_folded_spline(void **state) {
    (void)state;
    drawing d;
    draw(&d, MIXED_ROWS);
    const ks_settings settings = default_settings();
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, &settings);
    const double stretching = plan.material.stretching;
    plan.material = without_stiffness(plan.material);
    plan.material.stretching = stretching;
    ks_team team = ks_team_alone();
    ks_yarn *yarn = knit(&team, &plan);
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        ks_vec3 *p = yarn->position + yarn->stitches[i].first + 1;
        const ks_vec3 first = p[0];
        p[0] = p[1];
        p[1] = first;
    }
    jitter(yarn, 100, 0.1);
    expect_gradient("folds", yarn, 0);
    ks_yarn_destroy(yarn);
}

static void test_set(void **state) {
    (void)state;
    drawing d;
    draw(&d, MIXED_ROWS);
    ks_settings s = default_settings();
    s.yarn.set = 0.8;
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, &s);
    ks_team team = ks_team_alone();
    ks_yarn *yarn = knit(&team, &plan);
    /* The rest shapes came from the whole material, and now act alone. */
    yarn->material = without_stiffness(plan.material);
    jitter(yarn, 100, 0.1);
    expect_gradient("set", yarn, 0);
    ks_yarn_destroy(yarn);

    double posture_stiffness = plan.material.posture_stiffness;
    plan.material = without_stiffness(plan.material);
    plan.material.posture_stiffness = posture_stiffness;
    check_plan("posture", &plan);
}

static bool on_top_course(const void *context, ks_place place) {
    return place.course == ((const ks_chart *)context)->courses - 1;
}

static void test_forces_from_outside(void **state) {
    (void)state;
    const ks_obstacle obstacles[] = {
        {KS_PLANE, {0, 0, -0.5}, {0, 0, 1}, 0, 0},
        {KS_SPHERE, {20, 10, -10}, {0, 0, 1}, 11, 0},
        {KS_CYLINDER, {20, 10, -10}, {0.6, 0.8, 0}, 11, 0},
        {KS_PARABOLOID, {20, 10, 1}, {0, 0, 1}, 11, 0},
    };
    drawing d;
    draw(&d, MIXED_ROWS);
    ks_settings s = default_settings();
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, &s);
    ks_embedding flat = plan.scene.start;
    plan.material = without_stiffness(plan.material);

    plan.scene = (ks_scene){.start = flat, .gap = 2};
    check_plan("plates", &plan);
    plan.scene = (ks_scene){.start = flat, .gravity = {3e6, -4e6, 5e6}};
    check_plan("weight", &plan);
    plan.scene = (ks_scene){.start = flat, .is_pinned = on_top_course, .context = &d.chart};
    check_plan("pins", &plan);
    for (int i = 0; i < 4; i++) {
        plan.scene = (ks_scene){.start = flat, .obstacles = &obstacles[i], .obstacle_count = 1};
        check_plan("an obstacle", &plan);
    }
}

static void test_heading(void **state) {
    (void)state;
    drawing d;
    draw(&d, MIXED_ROWS);
    ks_settings s = default_settings();
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, &s);
    plan.material = without_stiffness(plan.material);
    for (int all = 0; all < 2; all++) {
        ks_team team = ks_team_alone();
        plan.scene.steadied_axes = (ks_vec3){all, all, 1};
        ks_yarn *yarn = knit(&team, &plan);
        for (ks_vec3 *p = yarn->position; p < yarn->position + yarn->layout.point_count; p++) {
            *p = ks_add(*p, ks_cross((ks_vec3){0.1, -0.2, 0.15}, *p));
        }
        expect_gradient("the heading", yarn, 0);
        ks_yarn_destroy(yarn);
    }
}

static ks_yarn *knit_endless(ks_team *team, drawing *d, const char *rows) {
    draw(d, rows);
    ks_settings s = default_settings();
    s.yarn.set = 0.5;
    ks_yarn_plan plan = plan_of(d, KS_ENDLESS, &s);
    plan.scene.loads[0].force = 0.02;
    plan.scene.loads[1].force = 0.03;
    ks_yarn *yarn = knit(team, &plan);
    yarn->position[ks_pitch_point(yarn)].z = 0.2;
    return yarn;
}

static void test_endless_fabric_with_its_pitches_and_loads(void **state) {
    (void)state;
    const char *repeats[] = {"k", "kp", "ktp mkk"};
    for (int i = 0; i < 3; i++) {
        ks_team team = ks_team_alone();
        drawing d;
        ks_yarn *yarn = knit_endless(&team, &d, repeats[i]);
        jitter(yarn, 100, 0.1);
        expect_gradient("an endless fabric", yarn, 0);
        expect_gradient("its pitches", yarn, ks_pitch_point(yarn));
        ks_yarn_destroy(yarn);
    }
}

/* An image that is missed or counted twice would tell the two apart. */
static void test_energy_of_a_repeat_does_not_depend_on_how_many_are_drawn(void **state) {
    (void)state;
    const char *repeats[2] = {"kt pk", "ktktkt pkpkpk ktktkt pkpkpk"};
    const ks_vec3 pitches[] = {{4.9, 3.8, 0}, {2.5, 2.2, 0.7}, {4, 3, -1.5}};
    for (int p = 0; p < 3; p++) {
        double each[2];
        for (int i = 0; i < 2; i++) {
            ks_team team = ks_team_alone();
            drawing d;
            ks_yarn *yarn = knit_endless(&team, &d, repeats[i]);
            yarn->position[ks_pitch_point(yarn)] = pitches[p];
            ks_vec3 *force = KS_NEW(&yarn->pool, ks_vec3, yarn->layout.point_count);
            each[i] = evaluate(yarn, NULL, force).total_energy / (double)yarn->stitch_count;
            ks_yarn_destroy(yarn);
        }
        expect_near("the energy of a stitch", each[1], each[0], 1e-5 * fabs(each[0]));
    }
}

/* The work done each second by all that resists a random motion of this size on top of `drift`. */
static double power_of(ks_yarn *yarn, uint64_t seed, double size, ks_vec3 drift) {
    ks_pool pool = {0};
    ks_index count = yarn->layout.point_count;
    ks_vec3 *velocity = KS_NEW(&pool, ks_vec3, count);
    ks_vec3 *at_rest = KS_NEW(&pool, ks_vec3, count);
    ks_vec3 *moving = KS_NEW(&pool, ks_vec3, count);
    evaluate(yarn, velocity, at_rest);
    for (ks_index i = 0; i < count; i++) {
        velocity[i] = ks_add(drift, random_at(&yarn->layout, i, seed, size));
    }
    evaluate(yarn, velocity, moving);
    double power = 0;
    for (ks_index i = 0; i < count; i++) {
        power += ks_dot(ks_sub(moving[i], at_rest[i]), velocity[i]);
    }
    ks_pool_release(&pool);
    return power;
}

static void test_drag_viscosity_and_friction_only_take_energy(void **state) {
    (void)state;
    enum { DRAG, VISCOSITY, FRICTION, KINDS };
    drawing d;
    draw(&d, MIXED_ROWS);
    for (int n = 0; n < 2 * KINDS; n++) {
        int kind = n % KINDS;
        ks_settings s = default_settings();
        s.model.contact = n < KINDS ? KS_SMOOTH_CONTACT : KS_SPHERE_CONTACT;
        s.model.contact_damping = kind == VISCOSITY ? 2e-6 : 0;
        s.yarn.friction = kind == FRICTION ? 0.4 : 0;
        ks_yarn_plan plan = plan_of(&d, KS_PANEL, &s);
        plan.has_mass = true;
        plan.material.damping *= kind == DRAG;
        ks_team team = ks_team_alone();
        ks_yarn *yarn = knit(&team, &plan);
        double speed = plan.material.sticking_speed;
        for (uint64_t seed = 0; seed < 12; seed++) {
            jitter(yarn, seed + 100, 0.05);
            double size = speed * pow(10, (double)(seed % 4) - 2);
            assert_true(power_of(yarn, seed, size, (ks_vec3){0}) < 0);
        }
        double drifting = power_of(yarn, 0, 0, (ks_vec3){speed, -speed, speed});
        assert_true(kind == DRAG ? drifting < 0 : drifting == 0);
        ks_yarn_destroy(yarn);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_default_model),
        cmocka_unit_test(test_compressible_yarn),
        cmocka_unit_test(test_yarn_that_fills_its_loops),
        cmocka_unit_test(test_two_yarns),
        cmocka_unit_test(test_published_model),
        cmocka_unit_test(test_folded_spline),
        cmocka_unit_test(test_set),
        cmocka_unit_test(test_forces_from_outside),
        cmocka_unit_test(test_heading),
        cmocka_unit_test(test_endless_fabric_with_its_pitches_and_loads),
        cmocka_unit_test(test_energy_of_a_repeat_does_not_depend_on_how_many_are_drawn),
        cmocka_unit_test(test_drag_viscosity_and_friction_only_take_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
