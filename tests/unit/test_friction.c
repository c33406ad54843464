/* The incremental potential of friction, on a relaxed repeat of rib. */
#include "repeat/periodic_cell.h"
#include "unit/team_test.h"

enum { MOST_POINTS = 64, MOST_ITERATIONS = 5000 };

typedef struct rib {
    uint8_t tile[2];
    ks_zone zones[2];
    ks_chart chart;
    ks_material material;
    ks_periodic_cell cell;
} rib;

static void relax_and_anchor(rib *r, double friction) {
    *r = (rib){.tile = {0, 1},
               .zones = {{.type = KS_KNIT, .length = 20}, {.type = KS_PURL, .length = 20}}};
    r->chart = (ks_chart){2, 1, 2, 1, r->tile, 2, .zones = r->zones};
    ks_settings settings = {.yarn = {.diameter = 1.6,
                                     .core_diameter = 1,
                                     .firmness = 1,
                                     .linear_density = 6e-10,
                                     .bending = 0.045,
                                     .friction = friction,
                                     .set = 0.5},
                            .model = {.segments = 12, .spheres = 8, .grip = 1}};
    r->material = ks_material_of(&settings, &r->chart, 0);
    ks_periodic_state state;
    ks_error error;
    assert_true(ks_periodic_create(&r->cell, &r->chart, &r->material, 0.1, &error));
    assert_true(ks_periodic_relax(&r->cell, NULL, MOST_ITERATIONS, &state, &error));
    assert_true(ks_periodic_begin_step(&r->cell, &r->material, &error));
    assert_in_range(r->cell.solver.layout->point_count, 2, MOST_POINTS);
}

/* Moves from the cell's state by `step` along `direction`. Returns friction's share of the energy,
 * and sets `power` to its share of the force along that direction. */
static double rub(rib *r, const ks_vec3 *direction, double step, double *power) {
    ks_index count = r->cell.solver.layout->point_count;
    ks_vec3 position[MOST_POINTS];
    for (ks_index i = 0; i < count; i++) {
        position[i] = ks_add_scaled(r->cell.solver.position[i], direction[i], step);
    }
    const ks_system systems[2] = {ks_yarn_system(r->cell.yarn),
                                  ks_friction_system(&r->cell.friction)};
    ks_vec3 forces[2][MOST_POINTS];
    ks_evaluation found[2];
    ks_error error;
    for (int i = 0; i < 2; i++) {
        assert_true(
            systems[i].forces(systems[i].model, 0, position, NULL, forces[i], &found[i], &error));
    }
    *power = 0;
    for (ks_index i = 0; i < count; i++) {
        *power += ks_dot(ks_sub(forces[1][i], forces[0][i]), direction[i]);
    }
    return found[1].total_energy - found[0].total_energy;
}

static void pick_direction(ks_vec3 direction[MOST_POINTS]) {
    uint64_t seed = 5;
    for (int i = 0; i < MOST_POINTS; i++) {
        direction[i].x = next_random(&seed) - 0.5;
        direction[i].y = next_random(&seed) - 0.5;
        direction[i].z = next_random(&seed) - 0.5;
    }
}

static void the_force_is_the_slope_of_the_potential_stuck_or_sliding(void **state) {
    (void)state;
    rib r;
    relax_and_anchor(&r, 0.3);
    ks_vec3 direction[MOST_POINTS];
    pick_direction(direction);
    const double steps[] = {0.005, 0.05, 0.3};
    for (int i = 0; i < 3; i++) {
        const double nudge = 1e-5;
        double power;
        double rise = rub(&r, direction, steps[i] + nudge, &power) -
                      rub(&r, direction, steps[i] - nudge, &power);
        assert_true(rub(&r, direction, steps[i], &power) > 0 && power < 0);
        assert_true(fabs(rise / (2 * nudge) + power) < 1e-4 * -power);
    }
    ks_periodic_release(&r.cell);
}

static void moving_the_whole_fabric_rubs_nothing(void **state) {
    (void)state;
    rib r;
    relax_and_anchor(&r, 0.3);
    ks_vec3 direction[MOST_POINTS] = {0};
    for (ks_index i = 0; i + 1 < r.cell.solver.layout->point_count; i++) {
        direction[i] = (ks_vec3){1, 2, 3};
    }
    double power;
    assert_true(r.cell.friction.count > 0 && fabs(rub(&r, direction, 0.1, &power)) < 1e-12);
    ks_periodic_release(&r.cell);
}

static void the_work_grows_with_the_coefficient(void **state) {
    (void)state;
    ks_vec3 direction[MOST_POINTS];
    pick_direction(direction);
    double work[3];
    for (int i = 0; i < 3; i++) {
        rib r;
        double power;
        relax_and_anchor(&r, 0.2 * i);
        work[i] = rub(&r, direction, 0.3, &power);
        ks_periodic_release(&r.cell);
    }
    assert_true(work[0] == 0 && work[1] > 0 && fabs(work[2] / work[1] - 2) < 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_force_is_the_slope_of_the_potential_stuck_or_sliding),
        cmocka_unit_test(moving_the_whole_fabric_rubs_nothing),
        cmocka_unit_test(the_work_grows_with_the_coefficient)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
