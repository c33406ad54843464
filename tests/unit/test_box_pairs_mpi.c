/* Both stages of the search for close boxes, against trying every pair. */
#include "contact/box_pairs.h"
#include "contact/neighbourhood.h"
#include "unit/team_test.h"

static bool within(const ks_box *a, const ks_box *b, double reach) {
    ks_vec3 ahead = ks_sub(a->low, b->high);
    ks_vec3 behind = ks_sub(b->low, a->high);
    return ahead.x <= reach && ahead.y <= reach && ahead.z <= reach && behind.x <= reach &&
           behind.y <= reach && behind.z <= reach;
}

/* In sixteenths, so that many boxes are exactly the reach apart. */
static ks_vec3 random_point(uint64_t *seed, ks_vec3 room) {
    ks_vec3 p;
    p.x = floor(16 * room.x * next_random(seed)) / 16;
    p.y = floor(16 * room.y * next_random(seed)) / 16;
    p.z = floor(16 * room.z * next_random(seed)) / 16;
    return p;
}

static void check_pairs(ks_box_pairs *found, const ks_box *boxes, int32_t count, int32_t leading,
                        double reach) {
    ks_error error;
    assert_true(ks_box_pairs_find(found, boxes, count, leading, reach, &error));
    size_t seen = 0;
    for (int32_t i = 0; i < leading; i++) {
        for (int32_t k = i + 1; k < count; k++) {
            if (within(&boxes[i], &boxes[k], reach)) {
                assert_true(seen < found->count);
                assert_true(found->pairs[seen].first == i && found->pairs[seen].second == k);
                seen++;
            }
        }
    }
    assert_int_equal(seen, found->count);
}

static void box_pairs_match_brute_force(void **state) {
    (void)state;
    enum { COUNT = 400 };
    const ks_vec3 rooms[] = {{9, 9, 9}, {30, 30, 0}, {0, 0, 200}, {900, 1, 1}, {0, 0, 0}};
    ks_box boxes[COUNT];
    ks_box_pairs found = {0};
    uint64_t seed = 4;
    for (int trial = 0; trial < 20; trial++) {
        ks_vec3 size = ks_scale((ks_vec3){1, 2, 0.5}, trial % 3);
        for (int i = 0; i < COUNT; i++) {
            boxes[i].low = random_point(&seed, rooms[trial % 5]);
            boxes[i].high = ks_add(boxes[i].low, random_point(&seed, size));
        }
        if (trial >= 10) {
            boxes[3] = ks_box_empty();
            boxes[5].low.y = NAN;
            boxes[7] = boxes[9] = (ks_box){{-1e30, 1e12, 0}, {-1e30, 1e12, 0}};
        }
        check_pairs(&found, boxes, COUNT, trial % 4 == 0 ? COUNT / 3 : COUNT, 0.5 * (trial % 2));
        check_pairs(&found, boxes, trial, trial, 3);
    }
    ks_box_pairs_release(&found);
}

/* An item for each point, on a sheet that is rolled into a spiral of `turns`. */
static ks_item *roll_sheet(ks_layout *layout, double turns) {
    ks_item *items = KS_NEW(&layout->pool, ks_item, layout->first_id[layout->block_count]);
    uint64_t seed = 5;
    for (int block = 0; block < layout->block_count; block++) {
        ks_cell_range cells = ks_grid_block_cells(&layout->grid, block);
        for (ks_id id = layout->first_id[block]; id < layout->first_id[block + 1]; id++) {
            int column = cells.column + (int)(id - layout->first_id[block]) % cells.columns;
            int row = cells.row + (int)(id - layout->first_id[block]) / cells.columns;
            double angle = 2 * KS_PI * turns * column / layout->grid.columns;
            double radius = layout->grid.columns / (2 * KS_PI * turns) + angle / 8;
            ks_vec3 low = {radius * cos(angle), row, radius * sin(angle)};
            ks_vec3 high = ks_add(low, random_point(&seed, (ks_vec3){1.5, 1.5, 1.5}));
            items[id] = (ks_item){{low, high}, id, column, row};
        }
    }
    return items;
}

static size_t check_neighbours(ks_neighbourhood *found, ks_layout *layout, const ks_item *all) {
    const double reach = 0.4;
    ks_error error;
    ks_item *own = KS_NEW(&layout->pool, ks_item, layout->point_count);
    for (ks_index i = 0; i < layout->point_count; i++) {
        own[i] = all[id_of_index(layout, i)];
    }
    assert_true(
        ks_neighbourhood_find(found, layout, own, (size_t)layout->point_count, reach, &error));
    size_t seen = 0;
    for (int i = 0; i < layout->owned_count; i++) {
        const ks_id *first = &layout->first_id[layout->owned[i]];
        for (ks_id other = first[1]; other < layout->first_id[layout->block_count]; other++) {
            bool close = false;
            for (ks_id id = first[0]; id < first[1]; id++) {
                close = close || within(&all[id].box, &all[other].box, reach);
            }
            if (close) {
                assert_true(seen < found->first[i + 1]);
                assert_memory_equal(&found->items[seen++], &all[other], sizeof *all);
            }
        }
        assert_int_equal(seen, found->first[i + 1]);
    }
    return seen;
}

static void neighbourhoods_match_brute_force(void **state) {
    (void)state;
    const ks_grid grids[] = {{9, 3, 4, 4, false}, {50, 21, 4, 3, false}, {64, 30, 16, 16, false}};
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    ks_neighbourhood found = {0};
    ks_error error;
    for (const ks_grid *grid = grids; grid < grids + 3; grid++) {
        ks_layout layout;
        assert_true(ks_layout_create(&layout, &team, *grid, points_with_holes, grid, &error));
        int64_t flat = (int64_t)check_neighbours(&found, &layout, roll_sheet(&layout, 0.01));
        int64_t rolled = (int64_t)check_neighbours(&found, &layout, roll_sheet(&layout, 2.2));
        int64_t found_by_rolling = rolled - flat;
        ks_team_add_integers(&team, &found_by_rolling, 1);
        assert_true(found_by_rolling > 0);
        ks_layout_release(&layout);
    }
    ks_neighbourhood_release(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(box_pairs_match_brute_force),
        cmocka_unit_test(neighbourhoods_match_brute_force),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
