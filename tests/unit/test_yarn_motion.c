/* The bound on a patch's motion, by which its contact list is kept or remade. */
#include "yarn/search/snapshot.h"
#include "yarn_test.h"

typedef struct swatch {
    drawing d;
    ks_team team;
    ks_yarn *yarn;
    ks_vec3 *start, *force;
    ks_pool pool;
} swatch;

/* One block, listed where it starts. */
static void begin(swatch *s) {
    *s = (swatch){.team = ks_team_alone()};
    draw_plain(&s->d, 6, 6);
    const ks_settings settings = soft_settings(KS_WET_RELAXED);
    ks_yarn_plan plan = plan_of(&s->d, KS_PANEL, &settings);
    plan.block_side = 8;
    s->yarn = knit(&s->team, &plan);
    const ks_index points = s->yarn->layout.point_count;
    s->force = KS_NEW(&s->pool, ks_vec3, points);
    s->start = KS_NEW(&s->pool, ks_vec3, points);
    memcpy(s->start, s->yarn->position, (size_t)points * sizeof(ks_vec3));
    evaluate(s->yarn, NULL, s->force);
}

static void end(swatch *s) {
    ks_yarn_destroy(s->yarn);
    ks_pool_release(&s->pool);
}

/* Shortens the start along `squeeze` by that share, then turns it about `turn` by that angle. */
static void move(swatch *s, ks_vec3 squeeze, ks_vec3 turn) {
    const ks_vec3 axis = ks_unit(turn);
    for (ks_index i = 0; i < s->yarn->layout.point_count; i++) {
        const ks_vec3 p =
            ks_add_scaled(s->start[i], squeeze, -ks_dot(s->start[i], ks_unit(squeeze)));
        const ks_vec3 across = ks_cross(axis, p);
        s->yarn->position[i] = ks_add_scaled(ks_add_scaled(p, across, sin(ks_norm(turn))),
                                             ks_cross(axis, across), 1 - cos(ks_norm(turn)));
    }
}

static ks_motion_bound bound_of(swatch *s) {
    ks_yarn *yarn = s->yarn;
    ks_gather_patch(yarn, yarn->patches, yarn->position);
    return ks_motion_since(&yarn->patches->at_listing, &yarn->material, yarn->patches, &yarn->work);
}

static void test_a_rigid_turn_closes_no_gap(void **state) {
    (void)state;
    swatch s;
    begin(&s);
    uint64_t seed = 1;
    for (int n = 0; n < 20; n++) {
        move(&s, (ks_vec3){0}, random_vector(&seed, 1.5));
        const ks_motion_bound bound = bound_of(&s);
        assert_true(bound.relative < s.yarn->patches->skin * s.yarn->material.length_scale);
        assert_true(bound.absolute > s.yarn->material.length_scale);
    }
    end(&s);
}

static void test_no_two_points_close_by_more_than_the_bound(void **state) {
    (void)state;
    swatch s;
    begin(&s);
    const ks_vec3 *position = s.yarn->position;
    uint64_t seed = 2;
    for (int n = 0; n < 24; n++) {
        const ks_vec3 squeeze = random_vector(&seed, n % 3 * 0.05);
        move(&s, squeeze, random_vector(&seed, n % 2));
        jitter(s.yarn, seed, n % 4 < 2 ? 0 : 0.02);
        double closed = 0;
        for (ks_index i = 0; i < s.yarn->layout.point_count; i++) {
            for (ks_index j = 0; j < i; j++) {
                const double before =
                    ks_min(ks_distance(s.start[i], s.start[j]), s.yarn->material.reach);
                closed = ks_max(closed, before - ks_distance(position[i], position[j]));
            }
        }
        assert_true(closed <= bound_of(&s).relative);
    }
    end(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rigid_turn_closes_no_gap),
        cmocka_unit_test(test_no_two_points_close_by_more_than_the_bound),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
