/* Never calls MPI_Init, so any use of MPI by a team of one would abort it. */
#include "contact/neighbourhood.h"
#include "parallel/halo.h"
#include "unit/team_test.h"

typedef struct quality {
    double imbalance; /* the heaviest part over the mean */
    int empty_parts, cut_sides;
} quality;

static quality split(ks_grid grid, ks_block_point_counter *count, int64_t scale, int parts) {
    ks_pool pool = {0};
    ks_error error;
    int blocks = ks_grid_block_count(&grid);
    int across = ks_grid_blocks_across(&grid);
    int64_t *weight = KS_NEW(&pool, int64_t, blocks);
    int *owner = KS_NEW(&pool, int, blocks);
    double *load = KS_NEW(&pool, double, parts);
    double total = 0;
    for (int block = 0; block < blocks; block++) {
        weight[block] = scale * count(&grid, ks_grid_block_cells(&grid, block));
        total += (double)weight[block];
    }
    ks_team alone = ks_team_alone();
    assert_true(ks_partition(&alone, &grid, weight, parts, owner, &error));
    quality found = {0};
    for (int block = 0; block < blocks; block++) {
        assert_in_range(owner[block], 0, parts - 1);
        load[owner[block]] += (double)weight[block];
        found.cut_sides += block % across > 0 && owner[block] != owner[block - 1];
        found.cut_sides += block >= across && owner[block] != owner[block - across];
    }
    for (int part = 0; part < parts; part++) {
        found.imbalance = ks_max(found.imbalance, load[part] * parts / total);
        found.empty_parts += load[part] == 0;
    }
    ks_pool_release(&pool);
    return found;
}

static void two_parts_are_even_with_a_short_border(void **state) {
    (void)state;
    quality found = split((ks_grid){200, 200, 16, 16, false}, one_point_a_cell, 12, 2);
    assert_true(found.imbalance < 1.005);
    assert_in_range(found.cut_sides, 13, 18);
}

static void many_parts_are_within_a_block_of_even(void **state) {
    (void)state;
    quality found = split((ks_grid){1600, 1600, 16, 16, false}, one_point_a_cell, 12, 128);
    assert_true(found.imbalance <= 80 / (10000.0 / 128));
    assert_true(found.cut_sides < 2700); /* squares would cut 2,060 */
}

static void a_very_large_grid_is_split_as_well(void **state) {
    (void)state;
    quality found = split((ks_grid){5200, 5200, 16, 16, false}, one_point_a_cell, 12, 1000);
    assert_true(found.imbalance <= 1.03);
    assert_true(found.cut_sides < 27000); /* squares would cut 19,900 */
}

static void many_parts_may_outnumber_the_blocks(void **state) {
    (void)state;
    for (int side = 4; side <= 64; side *= 4) {
        quality found = split((ks_grid){side, side, 4, 4, false}, one_point_a_cell, 12, 300);
        assert_int_equal(found.empty_parts, 300 - side * side / 16);
    }
}

static void weights_may_pass_32_bits(void **state) {
    (void)state;
    assert_true(split((ks_grid){40, 40, 4, 4, false}, one_point_a_cell, 1000000000, 4).imbalance <
                1.001);
}

static void no_part_is_empty_while_another_has_two_blocks(void **state) {
    (void)state;
    for (int columns = 1; columns <= 20; columns += 3) {
        for (int parts = 1; parts <= 14; parts++) {
            ks_grid grid = {columns, 23, 4, 4, parts % 2 == 0};
            int filled = 0;
            for (int block = 0; block < ks_grid_block_count(&grid); block++) {
                filled += points_with_holes(&grid, ks_grid_block_cells(&grid, block)) > 0;
            }
            assert_int_equal(split(grid, points_with_holes, 1, parts).empty_parts,
                             parts > filled ? parts - filled : 0);
        }
    }
}

static void a_team_of_one_needs_no_mpi(void **state) {
    (void)state;
    ks_team team = ks_team_alone();
    ks_layout layout;
    ks_halo *halo = NULL;
    ks_neighbourhood found = {0};
    ks_error error;
    assert_true(ks_layout_create(&layout, &team, (ks_grid){2, 1, 1, 1, true}, one_point_a_cell,
                                 NULL, &error));
    assert_true(ks_halo_create(&halo, &layout, (ks_id[]){1, 0}, 2, 1, &error));
    double values[2] = {1, 2};
    ks_halo_fetch(halo, values, NULL, 1);
    ks_halo_return_begin(halo, NULL, 1);
    ks_halo_return_end(halo, values);
    ks_team_reduce(&team, NULL, 0, values, 2);
    assert_true(values[0] == 1 && values[1] == 2 && ks_halo_index_of(halo, 1) == 1);
    const ks_item items[] = {{.first_point = 0}, {.first_point = 1}};
    assert_true(ks_neighbourhood_find(&found, &layout, items, 2, 0, &error));
    assert_true(found.first[1] == 1 && found.first[2] == 1 && found.items[0].first_point == 1);
    ks_neighbourhood_release(&found);
    ks_halo_destroy(halo);
    ks_layout_release(&layout);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_parts_are_even_with_a_short_border),
        cmocka_unit_test(many_parts_are_within_a_block_of_even),
        cmocka_unit_test(a_very_large_grid_is_split_as_well),
        cmocka_unit_test(many_parts_may_outnumber_the_blocks),
        cmocka_unit_test(weights_may_pass_32_bits),
        cmocka_unit_test(no_part_is_empty_while_another_has_two_blocks),
        cmocka_unit_test(a_team_of_one_needs_no_mpi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
