#include <math.h>
#include <string.h>

#include "parallel/halo.h"
#include "parallel/post.h"
#include "unit/team_test.h"

/* The first two leave ranks with nothing. */
static const ks_grid GRIDS[] = {{3, 3, 4, 4, false}, {9, 2, 4, 4, true}, {23, 17, 4, 3, false}};
enum { GRID_COUNT = sizeof GRIDS / sizeof *GRIDS, WANTED = 200, WIDTH = 2 };

static void all_get_the_error_of_the_lowest_failed_rank(void **state) {
    (void)state;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_error error;
    assert_true(ks_team_agree(&team, true, &error));
    ks_error_set(&error, KS_IO_FAILURE, "%d", team.rank);
    assert_false(ks_team_agree(&team, team.rank < team.size / 2, &error));
    assert_int_equal(strtol(error.message, NULL, 10), team.size / 2);
}

static void a_reduction_matches_one_rank_doing_it_all(void **state) {
    (void)state;
    enum { SUMS = 300 };
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_sum shared[SUMS] = {0};
    ks_sum whole[SUMS] = {0};
    uint64_t seed = 3;
    for (int i = 0; i < 7 * SUMS; i++) {
        double term = (next_random(&seed) - 0.5) * pow(10, i % 20);
        ks_sum_add(&whole[i / 7], term);
        ks_sum_add(&shared[i / 7], i % team.size == team.rank ? term : 0);
    }
    double maxima[] = {-1.0 - team.rank, team.rank == team.size / 2 ? NAN : INFINITY, team.rank};
    ks_team_reduce(&team, shared, SUMS, maxima, 3);
    assert_memory_equal(shared, whole, sizeof whole);
    assert_true(maxima[0] == -1 && isnan(maxima[1]) && maxima[2] == team.size - 1);
}

static bool writes_to(int sender, int receiver, int round) {
    return (round >> sender & 1) != 0 && (sender + receiver + round) % 4 != 0;
}

static void parcels_arrive_in_order_round_after_round(void **state) {
    (void)state;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_error error;
    for (int round = 0; round < 16; round++) {
        ks_pool pool = {0};
        size_t size = (size_t)round / 2 * 20000;
        char *bytes = memset(KS_NEW(&pool, char, size), team.rank + round, size);
        ks_parcel *outgoing = KS_NEW(&pool, ks_parcel, team.size);
        int count = 0;
        for (int rank = team.size - 1; rank >= 0; rank--) {
            outgoing[count] = (ks_parcel){rank, bytes, size};
            count += writes_to(team.rank, rank, round);
        }
        ks_parcel *incoming = NULL;
        assert_true(ks_post_exchange(&team, outgoing, count, &pool, &incoming, &count, &error));
        int seen = 0;
        for (int rank = 0; rank < team.size; rank++) {
            if (writes_to(rank, team.rank, round)) {
                assert_true(seen < count && incoming[seen].rank == rank);
                assert_int_equal(incoming[seen].size, size);
                assert_memory_equal(incoming[seen++].bytes, memset(bytes, rank + round, size),
                                    size);
            }
        }
        assert_int_equal(seen, count);
        ks_pool_release(&pool);
    }
}

static void a_parcel_without_room_fails_on_every_rank(void **state) {
    (void)state;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_pool pool = {0};
    ks_error error;
    ks_parcel huge = {team.size - 1, &pool, SIZE_MAX};
    ks_parcel *incoming = NULL;
    int count = 0;
    assert_false(ks_post_exchange(&team, &huge, team.rank == 0, &pool, &incoming, &count, &error));
    assert_int_equal(error.status, KS_BAD_INPUT);
    ks_pool_release(&pool);
}

static void each_point_has_one_owner_and_one_index(void **state) {
    (void)state;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_error error;
    for (const ks_grid *grid = GRIDS; grid < GRIDS + GRID_COUNT; grid++) {
        ks_layout layout;
        assert_true(ks_layout_create(&layout, &team, *grid, points_with_holes, grid, &error));
        ks_id id = 0;
        ks_index index = 0;
        for (int block = 0; block < layout.block_count; block++) {
            bool own = layout.owner[block] == team.rank;
            ks_id end = id + points_with_holes(grid, ks_grid_block_cells(grid, block));
            for (; id < end; id++) {
                assert_int_equal(ks_layout_block_of(&layout, id), block);
                assert_int_equal(ks_layout_index_of(&layout, id), own ? index++ : -1);
            }
        }
        assert_int_equal(index, layout.point_count);
        int64_t total = index;
        ks_team_add_integers(&team, &total, 1);
        assert_int_equal(total, id);
        ks_layout_release(&layout);
    }
}

static void list_wanted(const ks_layout *layout, int rank, ks_id wanted[WANTED]) {
    uint64_t seed = (uint64_t)rank;
    for (int i = 0; i < WANTED; i++) {
        wanted[i] = (ks_id)(next_random(&seed) * (double)layout->first_id[layout->block_count]);
    }
}

static bool wants(const ks_layout *layout, int rank, ks_id id) {
    ks_id wanted[WANTED];
    list_wanted(layout, rank, wanted);
    bool found = false;
    for (int i = 0; i < WANTED; i++) {
        found = found || wanted[i] == id;
    }
    return found;
}

static void check_halo(const ks_layout *layout, ks_halo *halo, double (*values)[WIDTH]) {
    ks_team *team = layout->team;
    for (ks_index i = 0; i < layout->point_count; i++) {
        values[i][0] = (double)id_of_index(layout, i);
        values[i][1] = 1;
    }
    int64_t unexplained_bytes = team->traffic.bytes;
    ks_halo_fetch(halo, values[0], values[layout->point_count], WIDTH);
    unexplained_bytes += ks_halo_ghost_count(halo) * (int64_t)sizeof *values - team->traffic.bytes;
    ks_team_add_integers(team, &unexplained_bytes, 1);
    assert_int_equal(unexplained_bytes, 0);
    for (ks_id id = 0; id < layout->first_id[layout->block_count]; id++) {
        ks_index index = ks_halo_index_of(halo, id);
        assert_int_equal(index >= 0,
                         ks_layout_index_of(layout, id) >= 0 || wants(layout, team->rank, id));
        assert_true(index < 0 || values[index][0] == (double)id);
    }

    ks_halo_return_begin(halo, values[layout->point_count], WIDTH);
    ks_halo_return_end(halo, values[0]);
    for (ks_index i = 0; i < layout->point_count; i++) {
        ks_id id = id_of_index(layout, i);
        double copies = 0;
        for (int rank = 0; rank < team->size; rank++) {
            copies += rank == team->rank || wants(layout, rank, id);
        }
        assert_true(values[i][0] == copies * (double)id && values[i][1] == copies);
    }
}

static void values_flow_out_and_forces_flow_back(void **state) {
    (void)state;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_error error;
    for (const ks_grid *grid = GRIDS; grid < GRIDS + GRID_COUNT; grid++) {
        ks_layout layout;
        ks_halo *halo = NULL;
        ks_id wanted[WANTED];
        assert_true(ks_layout_create(&layout, &team, *grid, points_with_holes, grid, &error));
        list_wanted(&layout, team.rank, wanted);
        assert_true(ks_halo_create(&halo, &layout, wanted, WANTED, WIDTH + 1, &error));
        check_halo(&layout, halo,
                   ks_pool_alloc(&layout.pool, (size_t)layout.point_count + WANTED,
                                 WIDTH * sizeof(double)));
        ks_halo_destroy(halo);
        ks_layout_release(&layout);
    }
}

static void a_team_makes_many_parts_as_one_rank_does(void **state) {
    (void)state;
    enum { SIDE = 48, BLOCKS = SIDE * SIDE, PARTS = 288 };
    const ks_grid grid = {SIDE, SIDE, 1, 1, false};
    static int64_t weight[BLOCKS];
    static int shared[BLOCKS];
    static int serial[BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        weight[block] = block % 7;
    }
    ks_error error;
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_team alone = ks_team_alone();
    assert_true(ks_partition_groups(PARTS) > 1);
    assert_true(ks_partition(&team, &grid, weight, PARTS, shared, &error));
    assert_true(ks_partition(&alone, &grid, weight, PARTS, serial, &error));
    assert_memory_equal(shared, serial, sizeof shared);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_get_the_error_of_the_lowest_failed_rank),
        cmocka_unit_test(a_reduction_matches_one_rank_doing_it_all),
        cmocka_unit_test(parcels_arrive_in_order_round_after_round),
        cmocka_unit_test(a_parcel_without_room_fails_on_every_rank),
        cmocka_unit_test(each_point_has_one_owner_and_one_index),
        cmocka_unit_test(a_team_makes_many_parts_as_one_rank_does),
        cmocka_unit_test(values_flow_out_and_forces_flow_back),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
