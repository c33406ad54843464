#include "unit/chain.h"

static bool stop_at_a_wall(void *model, double step, const ks_vec3 *before, ks_vec3 *position,
                           ks_vec3 *velocity, ks_error *error) {
    (void)before;
    (void)error;
    for (ks_index i = 0; i < ((const chain *)model)->layout.point_count; i++) {
        double push = ks_max(position[i].y - 0.1, 0);
        position[i].y -= push;
        velocity[i].y -= push / step;
    }
    return true;
}

/* Copies the state of the lone `whole` to `part` as a checkpoint would; or compares them. */
static void match_fields(chain *whole, chain *part, bool copy) {
    ks_field from[KS_MAX_FIELDS];
    ks_field to[KS_MAX_FIELDS];
    int count = whole->solver.fields(whole->solver.self, from);
    assert_int_equal(part->solver.fields(part->solver.self, to), count);
    for (int k = 0; k < count; k++) {
        size_t size = (size_t)from[k].width * sizeof(double);
        for (ks_index i = 0; i < (from[k].per_point ? part->layout.point_count : 1); i++) {
            ks_id id = from[k].per_point ? id_of_index(&part->layout, i) : 0;
            const char *source = (const char *)from[k].data + (size_t)id * size;
            char *target = (char *)to[k].data + (size_t)i * size;
            if (copy) {
                memcpy(target, source, size);
            } else {
                assert_memory_equal(target, source, size);
            }
        }
    }
}

static void ranks_and_restarts_change_no_bit(void **state) {
    (void)state;
    ks_error error;
    for (int method = 0; method <= KS_RK4; method++) {
        chain whole = {.stiffness = 1,
                       .damping = 1,
                       .gravity = 3,
                       .floor_stiffness = 3000,
                       .shaking = 1,
                       .block = method % 2 == 0 ? 4 : 6, /* 6 leaves a rank with nothing */
                       .system.constrain = stop_at_a_wall};
        chain shared = whole;
        chain resumed = whole;
        ks_dynamics_options options = {.integrator = (ks_integrator)method,
                                       .max_motion = 0.01,
                                       .tolerances.window = 70,
                                       .evaluate_every = 9};
        chain_start(&whole, ks_team_alone(), 1, options);
        chain_start(&shared, ks_team_of(MPI_COMM_WORLD), 1, options);
        chain_start(&resumed, ks_team_of(MPI_COMM_WORLD), 0, options);
        assert_true(chain_run(&whole, 397, &error) && chain_run(&shared, 397, &error));
        match_fields(&whole, &shared, false);
        match_fields(&whole, &resumed, true);
        assert_true(chain_run(&whole, 520, &error) && chain_run(&resumed, 520, &error));
        match_fields(&whole, &resumed, false);
        assert_true(whole.position[5].y <= 0.1 + 1e-12);
        chain_release(&whole);
        chain_release(&shared);
        chain_release(&resumed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_and_restarts_change_no_bit)};
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
