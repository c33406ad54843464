/* The tuned, distributed forces against the scalar reference over all pairs of segments. */
#include <stdlib.h>

#include "support/yarn_reference.h"
#include "yarn/search/contact_kernels.h"
#include "yarn_test.h"

/* One fabric on the whole team, and again on each rank alone. */
typedef struct trial {
    ks_team team, alone;
    ks_yarn *shared, *whole;
    thread row;
    reference scalar;
    ks_pair *pairs;
    size_t pair_count, pair_capacity;
    ks_vec3 *force, *whole_force;
    ks_pool pool;
} trial;

static void begin(trial *t, const ks_yarn_plan *plan) {
    *t = (trial){.team = ks_team_of(MPI_COMM_WORLD), .alone = ks_team_alone()};
    t->shared = knit(&t->team, plan);
    t->whole = knit(&t->alone, plan);
    t->row = follow_yarn(t->whole, &t->pool);
    /* A patch repeats a few points of each piece, so it can be longer than the row. */
    t->scalar = reference_of(&t->whole->material, 2 * t->row.count, &t->pool);
    t->force = KS_NEW(&t->pool, ks_vec3, t->row.count);
    t->whole_force = KS_NEW(&t->pool, ks_vec3, t->row.count);
}

static void end(trial *t) {
    ks_yarn_destroy(t->shared);
    ks_yarn_destroy(t->whole);
    ks_pool_release(&t->pool);
}

static double radius_of(const reference *r, int slot) {
    const ks_vec3 *spheres = r->sphere_position + slot * r->material->model.spheres;
    double radius = 0;
    for (int i = 1; i < r->material->model.spheres; i++) {
        radius = ks_max(radius, ks_distance(spheres[i], spheres[0]));
    }
    return radius;
}

static void search_all_pairs(trial *t) {
    reference *r = &t->scalar;
    const thread *row = &t->row;
    int spheres = r->material->model.spheres;
    double widest = 0;
    r->slot_count = row->count;
    r->rest_length = row->rest_length;
    r->graph = &t->whole->graph;
    r->place = row->place;
    for (int slot = 0; slot < row->count; slot++) {
        r->position[slot] = t->whole->position[row->point[slot]];
    }
    reference_place_spheres(r);
    for (int slot = 0; slot < row->count; slot++) {
        widest = ks_max(widest, radius_of(r, slot));
    }
    t->pair_count = 0;
    for (int a = 0; a < row->count; a++) {
        double range = r->material->reach + radius_of(r, a) + widest;
        for (int b = a + 1; b < row->count && row->rest_length[a] > 0; b++) {
            ks_vec3 apart =
                ks_sub(r->sphere_position[a * spheres], r->sphere_position[b * spheres]);
            double between = row->along[b] - row->along[a] - row->rest_length[a];
            if (ks_dot(apart, apart) < range * range && row->rest_length[b] > 0 &&
                between >= KS_PI / 2 *
                               (r->material->fill > 0 ? reference_shell(r, (ks_pair){a, b})
                                                      : r->material->diameter)) {
                t->pairs = ks_pool_reserve(&t->pool, t->pairs, &t->pair_capacity, t->pair_count + 1,
                                           sizeof(ks_pair));
                t->pairs[t->pair_count++] = (ks_pair){a, b};
            }
        }
    }
}

static void add_fastenings(trial *t, int owned) {
    const ks_patch *patch = &t->whole->patches[owned];
    const int *slot_of = t->row.slot_of;
    for (int i = 0; i < patch->grip_count; i++) {
        ks_grip grip = patch->grips[i];
        for (int n = 0; n < 4; n++) {
            grip.slots[n / 2][n % 2] = slot_of[patch->point[grip.slots[n / 2][n % 2]]];
        }
        reference_grip(&t->scalar, &grip);
    }
    for (int i = 0; i < patch->posture_count; i++) {
        ks_posture posture = patch->postures[i];
        for (int side = 0; side < 2; side++) {
            posture.neck[side] = slot_of[patch->point[posture.neck[side]]];
            posture.course[side] = slot_of[patch->point[posture.course[side]]];
            posture.shoulder[side] = slot_of[patch->point[posture.shoulder[side]]];
        }
        reference_posture(&t->scalar, &posture);
    }
    for (int i = 0; i < patch->tie_count; i++) {
        ks_tie tie = patch->ties[i];
        for (int n = 0; n < 2; n++) {
            tie.slots[n] = slot_of[patch->point[tie.slots[n]]];
        }
        reference_tie(&t->scalar, &tie);
    }
    for (int i = 0; t->whole->set_loops != NULL && i < patch->own_spans; i++) {
        size_t number = t->whole->first_stitch[owned] + (size_t)i;
        reference_set(&t->scalar, &t->whole->set_loops[number],
                      slot_of[patch->point[patch->spans[i].first_slot]], patch->spans[i].segments);
    }
}

/* With new lists, made and pressed by the kernels of so many lanes. */
static ks_evaluation evaluate_afresh(ks_yarn *yarn, const char *lanes, const ks_vec3 *velocity,
                                     ks_vec3 *force) {
    assert_int_equal(setenv("KNITSIM_KERNELS", lanes, 1), 0);
    yarn->fringes_stale = true;
    const ks_evaluation evaluation = evaluate(yarn, velocity, force);
    assert_int_equal(unsetenv("KNITSIM_KERNELS"), 0);
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        assert_int_equal(yarn->patches[owned].list.kernels->breadth, strtol(lanes, NULL, 10));
    }
    return evaluation;
}

static void expect_reference_forces(trial *t, bool moving) {
    reference *r = &t->scalar;
    const ks_layout *layout = &t->shared->layout;
    double speed = 2 * r->material->sticking_speed;
    ks_vec3 *velocity = moving ? KS_NEW(&t->pool, ks_vec3, layout->point_count) : NULL;
    for (ks_index i = 0; moving && i < layout->point_count; i++) {
        velocity[i] = random_at(layout, i, 5, speed);
    }
    for (int slot = 0; slot < t->row.count; slot++) {
        r->velocity[slot] = random_at(&t->whole->layout, t->row.point[slot], 5, speed);
    }
    r->moving = moving;
    r->bound_off = t->row.bound_off;
    search_all_pairs(t);
    reference_segments(r, &t->whole->scene, r->slot_count);
    reference_contacts(r, t->pairs, t->pair_count);
    for (int owned = 0; owned < t->whole->layout.owned_count; owned++) {
        add_fastenings(t, owned);
    }

    ks_evaluation tuned = evaluate_afresh(t->shared, "8", velocity, t->force);
    ks_evaluation broad = evaluate_afresh(t->shared, "16", velocity, t->whole_force);
    assert_memory_equal(&tuned, &broad, sizeof tuned);
    assert_memory_equal(t->force, t->whole_force, (size_t)layout->point_count * sizeof(ks_vec3));
    for (int term = 0; term < KS_ENERGY_TERMS; term++) {
        assert_true(r->energy[term] != 0);
        expect_near("an energy", tuned.energy[term], r->energy[term], 1e-5 * fabs(r->energy[term]));
    }
    for (ks_index i = 0; i < layout->point_count; i++) {
        ks_vec3 expected = r->force[t->row.slot_of[id_of_index(layout, i)]];
        expect_near("a force's error", ks_distance(t->force[i], expected), 0,
                    1e-4 * (ks_norm(expected) + r->material->force_scale));
    }
}

static void compare_model(const ks_settings *settings, bool moving) {
    static const ks_obstacle ball = {KS_SPHERE, {20, 10, -30}, .radius = 29};
    drawing d;
    draw(&d, MIXED_ROWS);
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, settings);
    plan.has_mass = moving;
    plan.material.damping = 0; /* drag goes through the mass matrix, and is tested with it */
    plan.scene.gap = 2.4;
    plan.scene.spares_bind_off = settings->model.basis == KS_B_SPLINE;
    plan.scene.gravity = (ks_vec3){3e6, -4e6, 5e6};
    plan.scene.obstacles = &ball;
    plan.scene.obstacle_count = 1;
    trial t;
    begin(&t, &plan);
    jitter(t.shared, 1, 0.1);
    jitter(t.whole, 1, 0.1);
    expect_reference_forces(&t, moving);
    end(&t);
}

static void test_rods_for_each_basis_and_stretch_law(void **state) {
    (void)state;
    for (int n = 0; n < 8; n++) {
        ks_settings s = default_settings();
        s.model.basis = n & 1 ? KS_CATMULL_ROM : KS_B_SPLINE;
        s.model.stretch = n & 2 ? KS_STRETCH_SPEED : KS_STRETCH_LENGTH;
        s.model.segments = n & 4 ? 9 : 12;
        s.yarn.stretching = n % 3 == 0 ? 0.5 : 0;
        compare_model(&s, false);
    }
}

static void test_set(void **state) {
    (void)state;
    const int segments[] = {7, 8, 12, 16};
    for (int n = 0; n < 4; n++) {
        ks_settings s = default_settings();
        s.yarn.set = 0.7;
        s.model.basis = n == 1 ? KS_CATMULL_ROM : KS_B_SPLINE;
        s.model.segments = segments[n];
        compare_model(&s, false);
    }
}

static void test_each_contact_law_at_rest_and_rubbing(void **state) {
    (void)state;
    const int spheres[] = {8, 5, 11, 8};
    for (int n = 0; n < 12; n++) {
        ks_settings s = default_settings();
        bool moving = n % 4 >= 2;
        s.model.spheres = spheres[n % 4];
        s.model.basis = n % 4 == 2 ? KS_CATMULL_ROM : KS_B_SPLINE;
        s.model.contact = n / 4 == 1 ? KS_SPHERE_CONTACT : KS_SMOOTH_CONTACT;
        s.yarn.core_diameter = n / 4 == 2 ? 0.9 : 1.2;
        s.model.contact_damping = moving ? 2e-6 : 0;
        s.yarn.friction = moving ? 0.4 : 0;
        compare_model(&s, moving);
    }
}

static void test_a_reach_for_each_stitch(void **state) {
    (void)state;
    for (int n = 0; n < 6; n++) {
        ks_settings s = soft_settings((ks_relaxation)(n % 3));
        bool moving = n >= 3;
        s.model.spheres = n == 4 ? 11 : s.model.spheres;
        s.yarn.core_diameter = n == 2 ? 1.15 : s.yarn.core_diameter; /* above the least core */
        s.model.contact_damping = moving ? 2e-6 : 0;
        s.yarn.friction = moving ? 0.4 : 0;
        compare_model(&s, moving);
    }
}

/* Doubled over along a slanting crease, so that parts far apart in the chart meet. */
typedef struct fold {
    double crease, slant, radius;
    ks_vec3 shift;
} fold;

static ks_vec3 folded_point(const void *context, double wale, double course, double depth) {
    const fold *f = context;
    ks_vec3 across = {cos(f->slant), sin(f->slant), 0};
    ks_vec3 p = {wale * TEST_PITCH.wale, course * TEST_PITCH.course, 0};
    double beyond = ks_max(ks_dot(p, across) - f->crease, 0);
    double angle = ks_min(beyond / f->radius, KS_PI);
    double out = (f->radius - depth) * sin(angle) - (beyond - angle * f->radius);
    p = ks_add_scaled(p, across, out - beyond);
    p.z = f->radius - (f->radius - depth) * cos(angle);
    return ks_add(p, f->shift);
}

static bool touches(const reference *r, ks_pair pair) {
    return reference_closest(r, pair) <
           pow(reference_law_of(r, pair).reach / r->material->reach, 2);
}

static void expect_complete_lists(trial *t) {
    ks_yarn *yarn = t->shared;
    const ks_index own = yarn->layout.point_count;
    double *ids = KS_NEW(&t->pool, double, own + ks_halo_ghost_count(yarn->halo));
    for (ks_index i = 0; i < own; i++) {
        ids[i] = (double)id_of_index(&yarn->layout, i);
    }
    ks_halo_fetch(yarn->halo, ids, ids + own, 1);
    search_all_pairs(t);
    int64_t listed = 0;
    for (const ks_patch *p = yarn->patches; p < yarn->patches + yarn->layout.owned_count; p++) {
        for (size_t i = 0, count = ks_spell_pairs(p, KS_NEAR, &yarn->work); i < count; i++) {
            const ks_pair slots = yarn->work.pairs[i];
            listed +=
                touches(&t->scalar, (ks_pair){t->row.slot_of[(ks_id)ids[p->point[slots.first]]],
                                              t->row.slot_of[(ks_id)ids[p->point[slots.second]]]});
        }
    }
    ks_team_add_integers(&t->team, &listed, 1);
    int64_t touching = 0;
    for (size_t i = 0; i < t->pair_count; i++) {
        touching += touches(&t->scalar, t->pairs[i]);
    }
    assert_int_equal(listed, touching);
}

/* The team keeps its lists for as long as it may, and the rank alone searches afresh, in
 * other lanes. */
static void expect_bits_of_fresh_lists(trial *t) {
    ks_evaluation kept = evaluate(t->shared, NULL, t->force);
    ks_evaluation fresh = evaluate_afresh(t->whole, "16", NULL, t->whole_force);
    assert_memory_equal(&kept, &fresh, sizeof kept);
    for (ks_index i = 0; i < t->shared->layout.point_count; i++) {
        ks_id id = id_of_index(&t->shared->layout, i);
        expect_near("a force's change with the lists", ks_distance(t->force[i], t->whole_force[id]),
                    0, 0);
    }
}

static bool touches_itself(const trial *t) {
    for (size_t i = 0; i < t->pair_count; i++) {
        ks_pair pair = t->pairs[i];
        if (t->row.along[pair.second] - t->row.along[pair.first] > 1000 &&
            touches(&t->scalar, pair)) {
            return true;
        }
    }
    return false;
}

static void fold_and_wander(ks_settings s, ks_basis basis, int block_side, uint64_t seed) {
    drawing d;
    draw_plain(&d, 9, 12);
    s.model.basis = basis;
    ks_yarn_plan plan = plan_of(&d, KS_PANEL, &s);
    plan.block_side = block_side;
    trial t;
    begin(&t, &plan);
    fold f = {.crease = 24, .slant = 1.3, .radius = 4};
    for (int step = 0; step < 40; step++) {
        /* Steps within a thin skin, within a thick one, and beyond the fringe's margin. */
        const double paces[] = {0.005, 0.005, 0.005, 0.04, 0.04, 0.04, 0.1, 1};
        double pace = paces[step % 8];
        f.radius = ks_max(1.3, f.radius - pace * 0.7);
        f.crease += pace * (next_random(&seed) - 0.5);
        f.shift = ks_add(f.shift, random_vector(&seed, 2 * pace));
        for (int twin = 0; twin < 2; twin++) {
            ks_yarn *yarn = twin ? t.whole : t.shared;
            ks_yarn_lay_on(yarn, (ks_embedding){&f, folded_point}, yarn->position);
            jitter(yarn, (uint64_t)step, ks_min(pace, 0.1));
        }
        expect_bits_of_fresh_lists(&t);
        expect_complete_lists(&t);
    }
    assert_true(touches_itself(&t));
    end(&t);
}

static void test_lists_hold_every_contact_of_a_moving_fold(void **state) {
    (void)state;
    fold_and_wander(default_settings(), KS_B_SPLINE, 4, 1);
    fold_and_wander(default_settings(), KS_CATMULL_ROM, 2, 2);
    ks_settings soft = soft_settings(KS_WET_RELAXED);
    soft.model.segments = 14; /* two bights to a loop */
    fold_and_wander(soft, KS_B_SPLINE, 8, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rods_for_each_basis_and_stretch_law),
        cmocka_unit_test(test_set),
        cmocka_unit_test(test_each_contact_law_at_rest_and_rubbing),
        cmocka_unit_test(test_a_reach_for_each_stitch),
        cmocka_unit_test(test_lists_hold_every_contact_of_a_moving_fold),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
