/* A sheet with a hole and two materials: its forces, and its search for near pairs. */
#include "sheet/forces.h"
#include "sheet/near_pairs.h"
#include "sheet/patches.h"
#include "unit/team_test.h"

enum { COLUMNS = 13, ROWS = 11, SITES = COLUMNS * ROWS, CELLS = (COLUMNS - 1) * (ROWS - 1) };

typedef struct fixture {
    ks_team team;
    ks_cloth_material materials[2];
    int16_t cells[CELLS];
    ks_drape_settings settings;
    ks_cloth cloth;
    ks_stage stage;
    ks_sheet sheet;
    ks_vec3 at_site[SITES], position[SITES];
} fixture;

static ks_vec3 random_vector(uint64_t *seed, double size) {
    ks_vec3 v;
    v.x = next_random(seed) - 0.5;
    v.y = next_random(seed) - 0.5;
    v.z = next_random(seed) - 0.5;
    return ks_scale(v, size);
}

static void take_positions(fixture *f) {
    for (ks_index i = 0; i < f->sheet.owned; i++) {
        f->position[i] = f->at_site[f->sheet.sites[i].row * COLUMNS + f->sheet.sites[i].column];
    }
    ks_sheet_share(&f->sheet, f->position);
}

static int set_up_with(void **state, double bending) {
    fixture *f = *state = calloc(1, sizeof *f);
    f->team = ks_team_of(MPI_COMM_WORLD);
    f->materials[0] =
        (ks_cloth_material){{10, 9}, 2e-10, {0.05, 0.1}, 0.004, {0.003, 0.01}, {0, 0}};
    f->materials[1] =
        (ks_cloth_material){{8, 11}, 3e-10, {0.02, 0.2}, 0.002, {0.02, 0.005}, {3, 8}};
    uint64_t seed = 7;
    for (int i = 0; i < CELLS; i++) {
        f->cells[i] = (int16_t)(next_random(&seed) < 0.15 ? -1 : i > CELLS / 2);
    }
    f->settings = (ks_drape_settings){.sheet.bending = bending, .gravity = {100, 0, -KS_GRAVITY}};
    f->cloth =
        (ks_cloth){.columns = COLUMNS, .rows = ROWS, .materials = f->materials, .cells = f->cells};
    ks_error error;
    assert_true(ks_cloth_lay_flat(&f->cloth, &error) &&
                ks_stage_create(&f->stage, &f->cloth, &f->settings, &error) &&
                ks_sheet_create(&f->sheet, &f->team, &f->stage, &error));
    for (int i = 0; i < SITES; i++) {
        ks_vec3 flat = ks_stage_start(&f->stage, (ks_site){i % COLUMNS, i / COLUMNS});
        ks_vec3 folded = {fabs(flat.x), flat.y, flat.x / 10};
        f->at_site[i] = ks_add(folded, random_vector(&seed, 5));
    }
    take_positions(f);
    return 0;
}

static int set_up(void **state) {
    return set_up_with(state, 0);
}

static int set_up_struts(void **state) {
    return set_up_with(state, 0.1);
}

static int tear_down(void **state) {
    fixture *f = *state;
    ks_sheet_release(&f->sheet);
    ks_stage_release(&f->stage);
    ks_cloth_release(&f->cloth);
    free(f);
    return 0;
}

static double energy_moved(fixture *f, int site, ks_vec3 move) {
    const ks_vec3 was = f->at_site[site];
    f->at_site[site] = ks_add(was, move);
    take_positions(f);
    f->at_site[site] = was;
    return ks_sheet_evaluate(&f->sheet).total_energy;
}

static void forces_are_the_slope_of_the_energy(void **state) {
    fixture *f = *state;
    ks_sheet_forces forces;
    ks_error error;
    assert_true(ks_sheet_forces_create(&forces, &f->sheet, &f->sheet.pool, &error));
    ks_sheet_forces_find(&forces, &f->sheet, 0, NULL, f->sheet.sums);
    uint64_t seed = 1;
    for (int site = 0; site < SITES; site++) {
        const ks_vec3 move = random_vector(&seed, 1e-4);
        double work = (energy_moved(f, site, ks_scale(move, -1)) - energy_moved(f, site, move)) / 2;
        ks_index i = ks_sheet_index(&f->sheet, (ks_site){site % COLUMNS, site / COLUMNS});
        if (i >= 0 && i < f->sheet.owned) {
            assert_true(fabs(ks_dot(f->sheet.sums[i], move) - work) < 2e-11 + 1e-5 * fabs(work));
        }
    }
}

static double bent_energy(const ks_sheet *sheet, double angle) {
    const double radius = 500;
    const ks_vec3 along = {cos(angle), sin(angle), 0};
    for (ks_index i = 0; i < sheet->count; i++) {
        const ks_vec3 flat = ks_stage_start(sheet->stage, sheet->sites[i]);
        const double arc = ks_dot(flat, along);
        sheet->points[i] = ks_add_scaled(flat, along, radius * sin(arc / radius) - arc);
        sheet->points[i].z = radius * (1 - cos(arc / radius));
    }
    return ks_sheet_evaluate(sheet).energy[KS_BEND_ENERGY] * 2 * radius * radius;
}

static void plain_cloth_has_its_rigidity_in_every_direction(void **state) {
    (void)state;
    const ks_drape_settings settings = {
        .sheet = {.size = {300, 200}, .particles = {81, 61}, .rigidity = 0.01}};
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_cloth cloth = {0};
    ks_stage stage = {0};
    ks_sheet sheet = {0};
    ks_error error;
    assert_true(ks_cloth_make_plain(&cloth, &settings.sheet, false, &error) &&
                ks_stage_create(&stage, &cloth, &settings, &error) &&
                ks_sheet_create(&sheet, &team, &stage, &error));
    for (int step = 0; step < 6; step++) {
        assert_true(fabs(bent_energy(&sheet, step * KS_PI / 8) / (0.01 * 300 * 200) - 1) < 0.02);
    }
    ks_sheet_release(&sheet);
    ks_stage_release(&stage);
    ks_cloth_release(&cloth);
}

static ks_vec3 point_of_part(const ks_vec3 *corners, int count, uint64_t *seed) {
    ks_vec3 p = corners[0];
    for (int k = 1; k < count; k++) {
        p = ks_lerp(p, corners[k], ks_clamp(1.4 * next_random(seed) - 0.2, 0, 1));
    }
    return p;
}

static void no_two_points_are_closer_than_the_closest(void **state) {
    (void)state;
    uint64_t seed = 2;
    const ks_index four[4] = {0, 1, 2, 3};
    for (int trial = 0; trial < 400; trial++) {
        const int kind = 1 + trial % 2;
        ks_vec3 points[4];
        for (int k = 0; k < 4; k++) {
            points[k] = random_vector(&seed, 1);
        }
        if (trial % 8 == 1) { /* parallel edges */
            points[3] = ks_add(points[2], ks_sub(points[1], points[0]));
        }
        double weights[4];
        ks_vec3 shortest = ks_closest_approach((ks_pair_kind)kind, points, four, weights);
        ks_vec3 rebuilt = {0, 0, 0};
        for (int k = 0; k < 4; k++) {
            assert_true(k < kind ? weights[k] >= 0 : weights[k] <= 0);
            rebuilt = ks_add_scaled(rebuilt, points[k], weights[k]);
        }
        assert_true(ks_distance(rebuilt, shortest) < 1e-9);
        for (int sample = 0; sample < 300; sample++) {
            ks_vec3 first = point_of_part(points, kind, &seed);
            assert_true(ks_distance(first, point_of_part(points + kind, 4 - kind, &seed)) >
                        ks_norm(shortest) - 1e-9);
        }
    }
}

typedef struct mesh {
    ks_index triangles[2 * CELLS][3];
    int triangle_count;
    bool joined[SITES][SITES];
} mesh;

static void list_mesh(const ks_cloth *cloth, mesh *all) {
    for (int i = 0; i < 2 * SITES; i++) {
        const ks_site cell = {i / 2 % COLUMNS, i / 2 / COLUMNS};
        if (ks_cloth_cell(cloth, cell) != NULL) {
            ks_index *corners = all->triangles[all->triangle_count++];
            for (int k = 0; k < 3; k++) {
                ks_site corner = ks_cell_corner(cell, KS_CELL_TRIANGLES[i % 2][k]);
                corners[k] = corner.row * COLUMNS + corner.column;
            }
            for (int k = 0; k < 9; k++) {
                all->joined[corners[k / 3]][corners[k % 3]] = true;
            }
        }
    }
}

static bool within(ks_pair_kind kind, const ks_vec3 *points, const ks_index i[4], double reach) {
    double weights[4];
    return i[0] != i[1] && i[0] != i[2] && i[0] != i[3] && i[1] != i[2] && i[1] != i[3] &&
           ks_norm(ks_closest_approach(kind, points, i, weights)) < reach;
}

static int64_t count_by_brute_force(const fixture *f, const mesh *all, double reach) {
    int64_t count = 0;
    for (ks_index a = 0; a < SITES; a++) {
        for (int t = 0; t < all->triangle_count && all->joined[a][a]; t++) {
            const ks_index *c = all->triangles[t];
            count +=
                within(KS_POINT_AND_TRIANGLE, f->at_site, (ks_index[]){a, c[0], c[1], c[2]}, reach);
        }
        for (ks_index b = a + 1; b < SITES; b++) {
            for (int other = (a + 1) * SITES; all->joined[a][b] && other < SITES * SITES; other++) {
                const ks_index c = other / SITES;
                const ks_index d = other % SITES;
                count += c < d && all->joined[c][d] &&
                         within(KS_TWO_EDGES, f->at_site, (ks_index[]){a, b, c, d}, reach);
            }
        }
    }
    return count;
}

static void each_near_pair_is_listed_once(void **state) {
    fixture *f = *state;
    static mesh all;
    list_mesh(&f->cloth, &all);
    const double reach = ks_contact_reach(&f->cloth, 0);
    ks_near_pairs near = {0};
    uint64_t seed = 3;
    for (int step = 0; step < 12; step++) {
        ks_error error;
        assert_true(ks_near_pairs_update(&near, &f->sheet, f->position, &error));
        int64_t count = 0;
        for (size_t i = 0; i < near.count; i++) {
            count += within(near.pairs[i].kind, near.points, near.pairs[i].particles, reach);
        }
        ks_team_add_integers(&f->team, &count, 1);
        assert_true(count > 100);
        assert_int_equal(count, count_by_brute_force(f, &all, reach));
        for (int i = 0; i < SITES; i++) {
            f->at_site[i] = ks_add(f->at_site[i], random_vector(&seed, 0.6));
        }
        take_positions(f);
    }
    ks_near_pairs_release(&near);
}

static void patches_follow_a_cylinder(void **state) {
    (void)state;
    const double step = 0.3;
    ks_patches patches;
    ks_error error;
    assert_true(ks_patches_create(&patches, COLUMNS, ROWS, false, &error));
    for (int i = 0; i < SITES; i++) {
        const ks_site site = {i % COLUMNS, i / COLUMNS};
        ks_patches_set(&patches, site.column, site.row,
                       (ks_vec3){site.column, sin(step * site.row), cos(step * site.row)});
    }
    ks_patches_extend(&patches);
    uint64_t seed = 4;
    for (int trial = 0; trial < 200; trial++) {
        double column = (COLUMNS + 1) * next_random(&seed) - 1;
        double row = 1 + (ROWS - 3) * next_random(&seed);
        ks_vec3 normal;
        ks_vec3 p = ks_patches_at(&patches, column, row, &normal);
        assert_true(ks_distance(p, (ks_vec3){column, sin(step * row), cos(step * row)}) < 1e-3);
        assert_true(ks_distance(normal, (ks_vec3){0, p.y, p.z}) < 1e-2);
    }
    ks_patches_release(&patches);
}

int main(void) {
    start_team_test();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(forces_are_the_slope_of_the_energy, set_up, tear_down),
        cmocka_unit_test_setup_teardown(forces_are_the_slope_of_the_energy, set_up_struts,
                                        tear_down),
        cmocka_unit_test(plain_cloth_has_its_rigidity_in_every_direction),
        cmocka_unit_test(no_two_points_are_closer_than_the_closest),
        cmocka_unit_test_setup_teardown(each_near_pair_is_listed_once, set_up, tear_down),
        cmocka_unit_test(patches_follow_a_cylinder),
    };
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
