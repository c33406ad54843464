#include "contact/obstacle.h"
#include "unit/team_test.h"

static const ks_vec3 ORIGIN = {1, -2, 3};
static const ks_vec3 AXIS = {0.6, 0, 0.8};
static const ks_vec3 ACROSS = {0.48, 0.8, -0.36};
static const double RADIUS = 2;

static ks_vec3 place(double across, double along) {
    return ks_add_scaled(ks_add_scaled(ORIGIN, ACROSS, across), AXIS, along);
}

/* The surface's section through its axis. */
static ks_vec3 on_surface(ks_obstacle_shape shape, double t) {
    const ks_vec3 points[] = {[KS_PLANE] = place(t, 0),
                              [KS_SPHERE] = place(RADIUS * cos(t), RADIUS * sin(t)),
                              [KS_CYLINDER] = place(RADIUS, t),
                              [KS_PARABOLOID] = place(t, -t * t / (2 * RADIUS))};
    return points[shape];
}

static void check_point(ks_obstacle_shape shape, double across, double along) {
    const bool inside[] = {[KS_PLANE] = along < 0,
                           [KS_SPHERE] = hypot(across, along) < RADIUS,
                           [KS_CYLINDER] = across < RADIUS,
                           [KS_PARABOLOID] = along < -across * across / (2 * RADIUS)};
    ks_obstacle obstacle = {shape, ORIGIN, AXIS, RADIUS, 0};
    ks_vec3 p = place(across, along);
    double nearest = INFINITY;
    for (int i = -10000; i <= 10000; i++) {
        nearest = ks_min(nearest, ks_distance(p, on_surface(shape, i * 1e-3)));
    }
    ks_vec3 normal;
    double distance = ks_obstacle_distance(&obstacle, p, &normal);
    assert_true(fabs(distance - (inside[shape] ? -nearest : nearest)) < 2e-3);
    assert_true(fabs(ks_norm(normal) - 1) < 1e-12);
    ks_vec3 foot = ks_add_scaled(p, normal, -distance);
    assert_true(fabs(ks_obstacle_distance(&obstacle, foot, &normal)) < 1e-9);
}

static void distances_match_a_search_of_the_surface(void **state) {
    (void)state;
    uint64_t seed = 6;
    for (int shape = KS_PLANE; shape <= KS_PARABOLOID; shape++) {
        for (int i = 0; i < 50; i++) {
            double across = 6 * next_random(&seed);
            check_point((ks_obstacle_shape)shape, across, 12 * next_random(&seed) - 8);
        }
        for (int along = -6; along <= 2; along++) {
            check_point((ks_obstacle_shape)shape, 0, along);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances_match_a_search_of_the_surface)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
