/* The filter spares a rigid motion and takes most of the stretch out of any other. */
#include "solve/float_vectors.h"
#include "solve/minimizer.h"
#include "yarn/precondition/stretch_filter.h"
#include "yarn_test.h"

static ks_yarn *knit_in_blocks(ks_team *team, drawing *d, int side) {
    const ks_settings settings = default_settings();
    draw(d, MIXED_ROWS);
    ks_yarn_plan plan = plan_of(d, KS_PANEL, &settings);
    plan.block_side = side;
    return knit(team, &plan);
}

static ks_vec3 point_of(const float *vector, ks_index i) {
    const float *point = vector + 3 * (size_t)i;
    return (ks_vec3){point[0], point[1], point[2]};
}

static void filter_motion(ks_yarn *yarn, ks_vec3 *motion) {
    const ks_layout *layout = &yarn->layout;
    float *vector = KS_NEW(&yarn->pool, float, 3 * layout->point_count + KS_FLOATS_PADDING);
    ks_stretch_filter filter;
    assert_true(ks_stretch_filter_create(&filter, yarn, &(ks_error){0}));
    ks_filter_fetch_forces(&filter, motion);
    ks_floats_from(motion, 0, layout->point_count, vector);
    for (int owned = 0; owned < layout->owned_count; owned++) {
        ks_filter_block(&filter, owned, vector);
    }
    for (ks_index i = 0; i < layout->point_count; i++) {
        motion[i] = point_of(vector, i);
    }
    ks_stretch_filter_release(&filter);
}

static void test_a_rigid_motion_passes_unchanged(void **state) {
    (void)state;
    const ks_vec3 slide = {1, -2, 0.5};
    const ks_vec3 spin = {0.03, 0.05, -0.07};
    drawing d;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_yarn *yarn = knit_in_blocks(&team, &d, 2);
    ks_vec3 *motion = KS_NEW(&yarn->pool, ks_vec3, yarn->layout.point_count);
    for (ks_index i = 0; i < yarn->layout.point_count; i++) {
        motion[i] = ks_add(slide, ks_cross(spin, yarn->position[i]));
    }
    filter_motion(yarn, motion);
    for (ks_index i = 0; i < yarn->layout.point_count; i++) {
        const ks_vec3 rigid = ks_add(slide, ks_cross(spin, yarn->position[i]));
        expect_near("the change", ks_distance(motion[i], rigid), 0, 1e-4);
    }
    ks_yarn_destroy(yarn);
}

/* The second difference of the stretching energy along a motion. */
static double stretching_by(ks_yarn *yarn, const ks_vec3 *motion) {
    static const double WEIGHTS[] = {1, -2, 1};
    const ks_index count = yarn->layout.point_count;
    ks_vec3 *force = KS_NEW(&yarn->pool, ks_vec3, count);
    ks_vec3 *moved = KS_NEW(&yarn->pool, ks_vec3, count);
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        for (ks_index i = 0; i < count; i++) {
            moved[i] = ks_add_scaled(yarn->position[i], motion[i], k - 1);
        }
        ks_evaluation found;
        assert_true(ks_yarn_forces(yarn, 0, moved, NULL, force, &found, &(ks_error){0}));
        sum += WEIGHTS[k] * found.energy[KS_STRETCH_ENERGY];
    }
    return sum;
}

static void test_a_rough_motion_loses_most_of_its_stretch(void **state) {
    (void)state;
    for (int side = 2; side <= 16; side *= 8) {
        drawing d;
        ks_team team = ks_team_of(MPI_COMM_WORLD);
        ks_yarn *yarn = knit_in_blocks(&team, &d, side);
        ks_system system = ks_yarn_system(yarn);
        ks_tolerances tolerances = ks_yarn_tolerances(30);
        ks_solver solver;
        ks_error error = {0};
        assert_true(ks_minimizer_create(&solver, &system, yarn->position, &tolerances, &error) &&
                    ks_solve(&solver, 1000, &error));
        solver.destroy(solver.self);
        ks_vec3 *motion = KS_NEW(&yarn->pool, ks_vec3, yarn->layout.point_count);
        for (ks_index i = 0; i < yarn->layout.point_count; i++) {
            motion[i] = random_at(&yarn->layout, i, 7, 0.03);
        }
        const double before = stretching_by(yarn, motion);
        filter_motion(yarn, motion);
        assert_true(before > 0 && stretching_by(yarn, motion) < 0.15 * before);
        ks_yarn_destroy(yarn);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rigid_motion_passes_unchanged),
        cmocka_unit_test(test_a_rough_motion_loses_most_of_its_stretch),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
