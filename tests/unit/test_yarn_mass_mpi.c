/* The mass matrix, solved in overlapping pieces on many ranks, against one serial banded solve. */
#include "support/yarn_reference.h"
#include "yarn/mass.h"
#include "yarn_test.h"

enum { BAND = 3 };

/* Entry k of row i is in column i + k - BAND. */
typedef struct band {
    double at[2 * BAND + 1];
} band;

/* Four-point Gauss quadrature is exact for the product of two cubics. */
static band *assemble(const thread *row, const ks_material *m, ks_pool *pool) {
    const double nodes[] = {0.0694318442029737, 0.3300094782075719, 0.6699905217924281,
                            0.9305681557970263};
    const double weights[] = {0.1739274225687269, 0.3260725774312731, 0.3260725774312731,
                              0.1739274225687269};
    band *matrix = KS_NEW(pool, band, row->count);
    for (int slot = 0; slot + 3 < row->count; slot++) {
        double mass = m->linear_density * row->rest_length[slot];
        for (int n = 0; n < 4 * 16; n++) {
            ks_weights b = spline_weights(m->model.basis, nodes[n / 16]);
            int i = n / 4 % 4;
            int j = n % 4;
            matrix[slot + i].at[BAND + j - i] += mass * weights[n / 16] * b.of[i] * b.of[j];
        }
        /* The two points at each end of a yarn carry its knot. */
        bool starts = slot == 0 || row->rest_length[slot - 1] == 0;
        bool ends = row->rest_length[slot + 1] == 0;
        for (int i = 0; i < 4; i++) {
            matrix[slot + i].at[BAND] += (i < 2 ? starts : ends) * mass / 2;
        }
    }
    return matrix;
}

static ks_vec3 product_at(const band *matrix, const ks_vec3 *vector, int count, int i) {
    ks_vec3 sum = {0};
    for (int j = i < BAND ? 0 : i - BAND; j <= i + BAND && j < count; j++) {
        push(&sum, vector[j], matrix[i].at[BAND + j - i]);
    }
    return sum;
}

/* Gaussian elimination, in place. */
static void solve(band *matrix, ks_vec3 *vector, int count) {
    for (int i = 0; i < count; i++) {
        for (int down = 1; down <= BAND && i + down < count; down++) {
            double factor = matrix[i + down].at[BAND - down] / matrix[i].at[BAND];
            for (int k = 0; k <= BAND; k++) {
                matrix[i + down].at[BAND - down + k] -= factor * matrix[i].at[BAND + k];
            }
            push(&vector[i + down], vector[i], -factor);
        }
    }
    for (int i = count - 1; i >= 0; i--) {
        for (int k = 1; k <= BAND && i + k < count; k++) {
            push(&vector[i], vector[i + k], -matrix[i].at[BAND + k]);
        }
        vector[i] = ks_scale(vector[i], 1 / matrix[i].at[BAND]);
    }
}

static void expect_field(const char *what, const ks_layout *layout, const ks_vec3 *field,
                         const thread *row, const ks_vec3 *expected) {
    double squares = 0;
    for (int slot = 0; slot < row->count; slot++) {
        squares += ks_dot(expected[slot], expected[slot]);
    }
    for (ks_index i = 0; i < layout->point_count; i++) {
        ks_vec3 serial = expected[row->slot_of[id_of_index(layout, i)]];
        expect_near(what, ks_distance(field[i], serial), 0, 1e-5 * sqrt(squares / row->count));
    }
}

static void compare_masses(const char *rows, ks_form form, ks_basis basis, int segments) {
    drawing d;
    draw(&d, rows);
    ks_settings s = default_settings();
    s.model.basis = basis;
    s.model.segments = segments;
    ks_yarn_plan plan = plan_of(&d, form, &s);
    plan.has_mass = true;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_team alone = ks_team_alone();
    ks_yarn *shared = knit(&team, &plan);
    ks_yarn *whole = knit(&alone, &plan);
    const ks_layout *layout = &shared->layout;
    ks_pool pool = {0};
    thread row = follow_yarn(whole, &pool);
    band *matrix = assemble(&row, &plan.material, &pool);

    ks_vec3 *serial = KS_NEW(&pool, ks_vec3, row.count);
    ks_vec3 *serial_product = KS_NEW(&pool, ks_vec3, row.count);
    ks_vec3 *parallel = KS_NEW(&pool, ks_vec3, layout->point_count);
    ks_vec3 *parallel_product = KS_NEW(&pool, ks_vec3, layout->point_count);
    for (int slot = 0; slot < row.count; slot++) {
        serial[slot] = random_at(&whole->layout, row.point[slot], 1, 1);
    }
    for (int slot = 0; slot < row.count; slot++) {
        serial_product[slot] = product_at(matrix, serial, row.count, slot);
    }
    for (ks_index i = 0; i < layout->point_count; i++) {
        parallel[i] = random_at(layout, i, 1, 1);
        const double *entries = matrix[row.slot_of[id_of_index(layout, i)]].at;
        double lumped = 0;
        for (int k = 0; k <= 2 * BAND; k++) {
            lumped += entries[k];
        }
        expect_near("a lumped mass", ks_lumped_mass(shared->mass)[i], lumped, 1e-6 * lumped);
    }
    ks_mass_add_product(shared->mass, parallel, 1, parallel_product);
    expect_field("the product's error", layout, parallel_product, &row, serial_product);
    ks_mass_solve(shared->mass, parallel);
    solve(matrix, serial, row.count);
    expect_field("the solution's error", layout, parallel, &row, serial);

    ks_pool_release(&pool);
    ks_yarn_destroy(shared);
    ks_yarn_destroy(whole);
}

static void test_mass_matches_a_serial_banded_solve(void **state) {
    (void)state;
    for (ks_basis basis = KS_B_SPLINE; basis <= KS_CATMULL_ROM; basis++) {
        compare_masses(MIXED_ROWS, KS_PANEL, basis, 12);
        compare_masses(MIXED_ROWS, KS_PANEL, basis, 6);
        compare_masses("kkpkk kmktk kkkkk kpkpk", KS_TUBE, basis, 8);
        compare_masses("k", KS_PANEL, basis, 12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_mass_matches_a_serial_banded_solve)};
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
