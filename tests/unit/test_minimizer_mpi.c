/* The minimiser and its multilevel preconditioner, on problems with known answers. */
#include "solve/float_vectors.h"
#include "solve/minimizer.h"
#include "solve/stall.h"
#include "yarn_test.h"

/* A lattice with one point in each cell. It must not move. */
typedef struct lattice {
    ks_team team;
    ks_layout layout;
    ks_multilevel *multilevel;
    ks_pool pool;
} lattice;

static void create_lattice(lattice *l, ks_team team, ks_grid grid, bool rows_wrap) {
    ks_error error = {0};
    *l = (lattice){.team = team};
    assert_true(ks_layout_create(&l->layout, &l->team, grid, one_point_a_cell, NULL, &error));
    ks_cell_points *cells = KS_NEW(&l->pool, ks_cell_points, l->layout.point_count);
    ks_cell_position *positions = KS_NEW(&l->pool, ks_cell_position, l->layout.point_count);
    size_t *first_cell = KS_NEW(&l->pool, size_t, l->layout.owned_count + 1);
    for (int owned = 0; owned < l->layout.owned_count; owned++) {
        ks_cell_range range = ks_grid_block_cells(&grid, l->layout.owned[owned]);
        for (int n = 0; n < range.columns * range.rows; n++) {
            ks_index point = l->layout.first_index[owned] + n;
            ks_vec3 within = random_at(&l->layout, point, 99, 0.9);
            cells[point] = (ks_cell_points){range.column + n % range.columns,
                                            range.row + n / range.columns, point, 1};
            positions[point] = (ks_cell_position){(float)(0.5 + within.x), (float)(0.5 + within.y)};
        }
        first_cell[owned + 1] = (size_t)l->layout.first_index[owned + 1];
    }
    ks_lattice plan = {.layout = &l->layout,
                       .grid = l->layout.grid,
                       .cells = cells,
                       .first_cell = first_cell,
                       .positions = positions,
                       .rows_wrap = rows_wrap,
                       .force_scale = 1};
    for (int level = 0; level < KS_MAX_LEVELS; level++) {
        plan.compliance[level] = (ks_vec3){1, 0.5, ldexp(1, -level)};
    }
    assert_true(ks_multilevel_create(&l->multilevel, &plan, &error));
}

static void release_lattice(lattice *l) {
    ks_multilevel_destroy(l->multilevel);
    ks_layout_release(&l->layout);
    ks_pool_release(&l->pool);
}

static void apply_hats(void *model, const ks_vec3 *force, float *vector) {
    lattice *l = model;
    ks_floats_from(force, 0, l->layout.point_count, vector);
    ks_multilevel_clear(l->multilevel);
    for (int owned = 0; owned < l->layout.owned_count; owned++) {
        ks_multilevel_restrict(l->multilevel, owned, vector);
    }
    ks_multilevel_total(l->multilevel);
    memset(vector, 0, 3 * (size_t)l->layout.point_count * sizeof *vector);
    for (int owned = 0; owned < l->layout.owned_count; owned++) {
        ks_multilevel_prolong(l->multilevel, owned, vector);
    }
}

enum { PROBES = 4 };

/* Random probes and the operator's answers to them, which stay in `pool`. */
static void expect_symmetric_and_positive(const ks_system *system, float *answers[PROBES],
                                          ks_pool *pool) {
    const ks_layout *layout = system->layout;
    ks_vec3 *probes[PROBES];
    double dots[PROBES][PROBES];
    for (int p = 0; p < PROBES; p++) {
        probes[p] = KS_NEW(pool, ks_vec3, layout->point_count);
        answers[p] = KS_NEW(pool, float, 3 * layout->point_count + KS_FLOATS_PADDING);
        for (ks_index i = 0; i < layout->point_count; i++) {
            probes[p][i] = random_at(layout, i, (uint64_t)p, system->force_scale);
        }
        system->precondition(system->model, probes[p], answers[p]);
    }
    for (int p = 0; p < PROBES; p++) {
        ks_floats_dot(layout, probes[p], (const float *const *)answers, PROBES, dots[p]);
        assert_true(dots[p][p] > 0);
        for (int q = 0; q < p; q++) {
            double size = sqrt(dots[p][p] * dots[q][q]);
            expect_near("a dot product", dots[p][q], dots[q][p], 1e-5 * size);
            assert_true(fabs(dots[p][q]) <= size);
        }
    }
}

static void test_hats_are_symmetric_positive_and_the_same_on_any_ranks(void **state) {
    (void)state;
    const ks_grid grids[] = {{1, 1, 4, 4, false},
                             {5, 3, 2, 2, false},
                             {16, 16, 4, 4, false},
                             {67, 45, 8, 8, false},
                             {3, 700, 4, 4, false}};
    for (int n = 0; n < 5 * 3; n++) {
        ks_grid grid = grids[n / 3];
        grid.wraps = n % 3 > 0;
        lattice twins[2];
        float *answers[2][PROBES];
        for (int t = 0; t < 2; t++) {
            lattice *l = &twins[t];
            create_lattice(l, t ? ks_team_alone() : ks_team_of(MPI_COMM_WORLD), grid, n % 3 == 2);
            ks_system system = {
                .layout = &l->layout, .model = l, .force_scale = 1, .precondition = apply_hats};
            expect_symmetric_and_positive(&system, answers[t], &l->pool);
        }
        for (ks_index i = 0; i < twins[0].layout.point_count; i++) {
            assert_memory_equal(answers[0][0] + 3 * i,
                                answers[1][0] + 3 * id_of_index(&twins[0].layout, i),
                                sizeof(float[3]));
        }
        release_lattice(&twins[0]);
        release_lattice(&twins[1]);
    }
}

static void test_the_yarn_preconditioner_is_symmetric_and_positive(void **state) {
    (void)state;
    const char *rows[] = {
        [KS_PANEL] = MIXED_ROWS, [KS_TUBE] = "kkpkk kmktk kkkkk", [KS_ENDLESS] = "ktp mkk"};
    ks_settings s = default_settings();
    for (int n = 0; n < 2 * 3; n++) {
        const ks_form form = (ks_form)(n / 2);
        drawing d;
        draw(&d, rows[form]);
        ks_team team = form == KS_ENDLESS ? ks_team_alone() : ks_team_of(MPI_COMM_WORLD);
        ks_yarn_plan plan = plan_of(&d, form, &s);
        plan.scene.gap = 5 * (n % 2); /* hats turn only where there are no plates */
        ks_yarn *yarn = knit(&team, &plan);
        ks_system system = ks_yarn_system(yarn);
        expect_symmetric_and_positive(&system, (float *[PROBES]){0}, &yarn->pool);
        ks_yarn_destroy(yarn);
    }
}

/* Each point lies in a curved valley of its own, after Rosenbrock. */
static ks_vec3 bottom_of_valley(const ks_layout *layout, ks_index point) {
    ks_vec3 p = random_at(layout, point, 42, 1);
    return (ks_vec3){p.x, p.x * p.x, p.z};
}

static const double VALLEY_SCALE = 0.2;

static bool valley_forces(void *model, double time, const ks_vec3 *position,
                          const ks_vec3 *velocity, ks_vec3 *force, ks_evaluation *evaluation,
                          ks_error *error) {
    (void)time, (void)velocity, (void)error;
    lattice *l = model;
    ks_sum sums[2] = {0};
    for (ks_index i = 0; i < l->layout.point_count; i++) {
        ks_vec3 p = position[i];
        ks_vec3 off = ks_sub(p, bottom_of_valley(&l->layout, i));
        double wall = p.y - p.x * p.x;
        force[i] = (ks_vec3){40 * wall * p.x - 2 * off.x, -20 * wall, -2 * off.z};
        ks_sum_add(&sums[0], off.x * off.x + 10 * wall * wall + off.z * off.z);
        ks_sum_add(&sums[1], ks_dot(force[i], force[i]));
    }
    ks_team_reduce(&l->team, sums, 2, NULL, 0);
    *evaluation = (ks_evaluation){.total_energy = ks_sum_value(&sums[0]),
                                  .residual = sqrt(ks_sum_value(&sums[1])),
                                  .width = 1,
                                  .length = 1,
                                  .clearance = VALLEY_SCALE / 4};
    return true;
}

static void leave_alone(void *model, const ks_vec3 *force, float *pull) {
    ks_floats_from(force, 0, ((const lattice *)model)->layout.point_count, pull);
}

static double greatest_motion(void *model, const float *direction, double enough) {
    double greatest = enough;
    for (int i = 0; i < 3 * ((lattice *)model)->layout.point_count; i++) {
        greatest = ks_max(greatest, fabsf(direction[i]));
    }
    return greatest;
}

/* The forces lead over a cliff that they do not know of: every point starts at z = 2. */
static bool cliff_forces(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                         ks_vec3 *force, ks_evaluation *evaluation, ks_error *error) {
    lattice *l = model;
    double furthest = 0;
    for (ks_index i = 0; i < l->layout.point_count; i++) {
        furthest = ks_max(furthest, fabs(position[i].z - 2));
    }
    ks_team_reduce(&l->team, NULL, 0, &furthest, 1);
    bool ok = valley_forces(model, time, position, velocity, force, evaluation, error);
    evaluation->total_energy += furthest > 1e-14 ? 1e-2 + 1e4 * furthest : 0;
    return ok;
}

static bool energy_lost_in_rounding(void *model, double time, const ks_vec3 *position,
                                    const ks_vec3 *velocity, ks_vec3 *force,
                                    ks_evaluation *evaluation, ks_error *error) {
    bool ok = valley_forces(model, time, position, velocity, force, evaluation, error);
    evaluation->total_energy += 1e12;
    evaluation->residual = 1;
    return ok;
}

/* As in yarn that has yielded: all points slide down a very long slope in x, and a level force
 * draws each to a groove of its own in z. */
static bool slope_forces(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                         ks_vec3 *force, ks_evaluation *evaluation, ks_error *error) {
    (void)time, (void)velocity, (void)error;
    lattice *l = model;
    ks_sum energy = {0};
    for (ks_index i = 0; i < l->layout.point_count; i++) {
        const double x = position[i].x;
        const double off = position[i].z - bottom_of_valley(&l->layout, i).z;
        const double height = hypot(off, VALLEY_SCALE);
        force[i] = (ks_vec3){1 - 1e-4 * x, 0, -off / height};
        ks_sum_add(&energy, height - x + 0.5e-4 * x * x);
    }
    ks_team_reduce(&l->team, &energy, 1, NULL, 0);
    *evaluation = (ks_evaluation){
        .total_energy = ks_sum_value(&energy), .residual = 1, .clearance = VALLEY_SCALE / 4};
    return true;
}

typedef bool force_law(void *, double, const ks_vec3 *, const ks_vec3 *, ks_vec3 *, ks_evaluation *,
                       ks_error *);

static ks_solver solver_of(lattice *l, ks_team team, force_law *forces) {
    create_lattice(l, team, (ks_grid){5, 3, 2, 2, false}, false);
    ks_system system = {.layout = &l->layout,
                        .model = l,
                        .force_scale = 1,
                        .length_scale = VALLEY_SCALE,
                        .forces = forces,
                        .precondition = leave_alone,
                        .relative_motion = greatest_motion};
    ks_vec3 *position = KS_NEW(&l->pool, ks_vec3, l->layout.point_count);
    for (ks_index i = 0; i < l->layout.point_count; i++) {
        position[i] = (ks_vec3){-1.2, 1, 2};
    }
    ks_solver solver;
    assert_true(ks_minimizer_create(&solver, &system, position,
                                    &(ks_tolerances){1e-7, INFINITY, 1, 10}, &(ks_error){0}));
    return solver;
}

static ks_solver valley_solver(lattice *l, ks_team team) {
    return solver_of(l, team, valley_forces);
}

static void test_it_takes_no_uphill_step_and_soon_gives_up(void **state) {
    (void)state;
    lattice l;
    ks_solver solver = solver_of(&l, ks_team_of(MPI_COMM_WORLD), cliff_forces);
    ks_error error = {0};
    assert_true(ks_solve(&solver, 0, &error));
    double energy = solver.progress(solver.self).evaluation.total_energy;
    assert_true(ks_solve(&solver, 20000, &error));
    ks_progress end = solver.progress(solver.self);
    assert_false(end.converged);
    assert_int_equal(end.stall, KS_NO_WAY_DOWN);
    assert_in_range(end.iterations, 2, 10);
    expect_near("the energy", end.evaluation.total_energy, energy, 1e-9);
    solver.destroy(solver.self);
    release_lattice(&l);
}

static void test_it_gives_up_when_nothing_falls(void **state) {
    (void)state;
    lattice l;
    ks_solver solver = solver_of(&l, ks_team_alone(), energy_lost_in_rounding);
    assert_true(ks_solve(&solver, 20000, &(ks_error){0}));
    ks_progress end = solver.progress(solver.self);
    assert_int_equal(end.stall, KS_NO_GAIN);
    assert_in_range(end.iterations, 100, 1000);
    solver.destroy(solver.self);
    release_lattice(&l);
}

static void test_points_heed_their_own_forces_while_all_have_far_to_go(void **state) {
    (void)state;
    lattice l;
    ks_solver solver = solver_of(&l, ks_team_of(MPI_COMM_WORLD), slope_forces);
    assert_true(ks_solve(&solver, 100, &(ks_error){0}));
    for (ks_index i = 0; i < l.layout.point_count; i++) {
        expect_near("z", solver.position[i].z, bottom_of_valley(&l.layout, i).z, VALLEY_SCALE / 4);
    }
    solver.destroy(solver.self);
    release_lattice(&l);
}

static void test_slow_gains_are_no_stall(void **state) {
    (void)state;
    const ks_tolerances tolerances = {.residual = 1e-9};
    ks_stall_watch by_energy = {0};
    ks_stall_watch by_residual = {0};
    for (int i = 0; i < 20000; i++) {
        ks_evaluation sinking = {.total_energy = 1 - 1e-8 * i, .residual = 1};
        ks_evaluation easing = {.total_energy = 1, .residual = pow(0.9995, i)};
        ks_stall_update(&by_energy, &sinking, 1e-6, true);
        ks_stall_update(&by_residual, &easing, 1e-6, i % 3 == 0);
        assert_int_equal(ks_stall_of(&by_energy, &tolerances, &sinking), KS_MOVING);
        assert_int_equal(ks_stall_of(&by_residual, &tolerances, &easing), KS_MOVING);
    }
}

static void test_it_goes_down_to_the_known_minimum_in_short_steps(void **state) {
    (void)state;
    lattice l;
    ks_solver solver = valley_solver(&l, ks_team_of(MPI_COMM_WORLD));
    ks_error error = {0};
    assert_true(solver.start(solver.self, &error));
    for (ks_progress now = solver.progress(solver.self); !now.converged;) {
        ks_vec3 before[15];
        double energy = now.evaluation.total_energy;
        memcpy(before, solver.position, (size_t)l.layout.point_count * sizeof *before);
        assert_true(solver.step(solver.self, &error));
        now = solver.progress(solver.self);
        assert_true(now.evaluation.total_energy <=
                    energy + 1e-6 * (1 + energy)); /* float rounding */
        assert_true(now.force_evaluations < 600);  /* steepest descent takes thousands */
        for (ks_index i = 0; i < l.layout.point_count; i++) {
            assert_true(fabs(solver.position[i].z - before[i].z) < VALLEY_SCALE / 2);
        }
    }
    for (ks_index i = 0; i < l.layout.point_count; i++) {
        expect_near("the distance", ks_distance(solver.position[i], bottom_of_valley(&l.layout, i)),
                    0, 1e-6);
    }
    solver.destroy(solver.self);
    release_lattice(&l);
}

/* From a rank alone to the whole team. */
static void restore(const ks_solver *from, const ks_solver *to) {
    ks_field saved[KS_MAX_FIELDS];
    ks_field fields[KS_MAX_FIELDS];
    int count = from->fields(from->self, saved);
    assert_int_equal(to->fields(to->self, fields), count);
    for (int f = 0; f < count; f++) {
        bool narrow = fields[f].type == KS_FLOAT32 || fields[f].type == KS_INT32;
        size_t size = (size_t)fields[f].width * (narrow ? 4 : 8);
        for (ks_index i = 0; i < (fields[f].per_point ? to->layout->point_count : 1); i++) {
            size_t id = fields[f].per_point ? (size_t)id_of_index(to->layout, i) : 0;
            memcpy((char *)fields[f].data + (size_t)i * size, (char *)saved[f].data + id * size,
                   size);
        }
    }
}

static void test_restored_fields_give_the_bits_of_an_unbroken_run(void **state) {
    (void)state;
    ks_error error = {0};
    for (int stop = 0; stop < 20; stop += 3) {
        lattice lattices[2];
        ks_solver unbroken = valley_solver(&lattices[0], ks_team_alone());
        ks_solver resumed = valley_solver(&lattices[1], ks_team_of(MPI_COMM_WORLD));
        assert_true(ks_solve(&unbroken, stop, &error));
        restore(&unbroken, &resumed);
        for (int i = 0; i < 15; i++) {
            assert_true(unbroken.step(unbroken.self, &error) && resumed.step(resumed.self, &error));
        }
        assert_int_equal(resumed.progress(resumed.self).force_evaluations,
                         unbroken.progress(unbroken.self).force_evaluations);
        for (ks_index i = 0; i < resumed.layout->point_count; i++) {
            assert_memory_equal(&resumed.position[i],
                                &unbroken.position[id_of_index(resumed.layout, i)],
                                sizeof(ks_vec3));
        }
        unbroken.destroy(unbroken.self);
        resumed.destroy(resumed.self);
        release_lattice(&lattices[0]);
        release_lattice(&lattices[1]);
    }
}

static void test_an_energy_that_is_no_number_is_a_failure(void **state) {
    (void)state;
    lattice l;
    ks_solver solver = valley_solver(&l, ks_team_of(MPI_COMM_WORLD));
    ks_error error = {0};
    if (l.layout.owned_count > 0 && l.layout.owned[0] == 0) {
        solver.position[0].x = NAN;
    }
    assert_false(ks_solve(&solver, 100, &error));
    assert_int_equal(error.status, KS_NOT_CONVERGED);
    solver.destroy(solver.self);
    release_lattice(&l);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hats_are_symmetric_positive_and_the_same_on_any_ranks),
        cmocka_unit_test(test_the_yarn_preconditioner_is_symmetric_and_positive),
        cmocka_unit_test(test_it_goes_down_to_the_known_minimum_in_short_steps),
        cmocka_unit_test(test_it_takes_no_uphill_step_and_soon_gives_up),
        cmocka_unit_test(test_it_gives_up_when_nothing_falls),
        cmocka_unit_test(test_points_heed_their_own_forces_while_all_have_far_to_go),
        cmocka_unit_test(test_slow_gains_are_no_stall),
        cmocka_unit_test(test_restored_fields_give_the_bits_of_an_unbroken_run),
        cmocka_unit_test(test_an_energy_that_is_no_number_is_a_failure),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
