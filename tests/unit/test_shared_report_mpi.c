/* Sizes, outlines and pictures depend neither on the ranks nor on where a fabric is cut. */
#include <png.h>

#include "export/yarn_parts.h"
#include "export/yarn_picture.h"
#include "machine_fabric.h"
#include "measure/measure.h"

enum { WALES = 200, COURSES = 110, LARGE_SIDE = 520 };
static const double ROUNDING = 1e-9;

static ks_team team, alone;
static ks_error error;
static char folder[KS_PATH_SIZE], path[KS_PATH_SIZE];

typedef struct report {
    ks_measures measures;
    ks_course_size courses[LARGE_SIDE];
    ks_outline outline;
} report;

static void measure(ks_team *by, const ks_result *result, int across, int up, report *into) {
    ks_pool_release(&into->outline.pool);
    memset(into, 0, sizeof *into);
    const ks_tiling tiling = {result->grid.columns, result->grid.rows, across, up};
    assert_true(ks_measure_tiles(by, result, tiling, &into->measures, into->courses, &into->outline,
                                 &error));
}

static size_t points_of(const ks_outline *outline) {
    assert_true(outline->polygon_count > 0);
    return outline->first_point[outline->polygon_count];
}

static void expect_near(const report *cut, const report *whole) {
    const ks_measures *a = &cut->measures;
    const ks_measures *b = &whole->measures;
    assert_near(a->size.width, b->size.width, ROUNDING);
    assert_near(a->size.length, b->size.length, ROUNDING);
    assert_near(a->size.projected_width, b->size.projected_width, ROUNDING);
    assert_near(a->size.projected_length, b->size.projected_length, ROUNDING);
    assert_near(a->body_width, b->body_width, ROUNDING);
    assert_near(a->grams_per_square_metre, b->grams_per_square_metre, ROUNDING);
    assert_true(a->stitches == b->stitches && a->yarn_length == b->yarn_length);
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        assert_near(a->zones[zone].wales_per_10cm, b->zones[zone].wales_per_10cm, ROUNDING);
        assert_near(a->zones[zone].courses_per_10cm, b->zones[zone].courses_per_10cm, ROUNDING);
    }
    for (int i = 0; i < LARGE_SIDE; i++) {
        assert_near(cut->courses[i].height, whole->courses[i].height, ROUNDING);
        assert_near(cut->courses[i].width, whole->courses[i].width, ROUNDING);
        assert_near(cut->courses[i].projected_width, whole->courses[i].projected_width, ROUNDING);
    }
    assert_int_equal(points_of(&cut->outline), points_of(&whole->outline));
    for (size_t i = 0; i < points_of(&cut->outline); i++) {
        assert_near(ks_distance(cut->outline.points[i], whole->outline.points[i]), 0, ROUNDING);
    }
}

static void check_sizes(const ks_result *result) {
    static report shared;
    static report own;
    measure(&team, result, 5, 3, &shared);
    if (team.rank != 0) {
        return;
    }
    if (team.size > 1) {
        measure(&alone, result, 5, 3, &own);
        assert_memory_equal(&own, &shared, offsetof(report, outline));
        assert_int_equal(points_of(&own.outline), points_of(&shared.outline));
        assert_memory_equal(own.outline.points, shared.outline.points,
                            points_of(&own.outline) * sizeof(ks_vec3));
    } else {
        measure(&alone, result, 1, 1, &own);
        expect_near(&shared, &own);
    }
}

/* Gives rank 0 the pixels. */
static uint8_t *draw(ks_team *by, const ks_result *result, ks_camera camera, size_t *size,
                     ks_pool *pool) {
    char picture[KS_PATH_SIZE];
    const ks_cell_range all = {0, 0, result->grid.columns, result->grid.rows};
    assert_true(ks_path_join(picture, folder, "picture.png", &error));
    assert_true(ks_yarn_picture_write(by, result, all, camera, picture, &error));
    if (team.rank != 0) {
        return NULL;
    }
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&png, picture));
    png.format = PNG_FORMAT_RGB;
    *size = 3 * (size_t)png.width * png.height;
    uint8_t *pixels = KS_NEW(pool, uint8_t, *size);
    assert_true(png_image_finish_read(&png, NULL, pixels, 0, NULL));
    return pixels;
}

static void check_picture(const ks_result *result, ks_view view, int pixels) {
    ks_pool pool = {0};
    size_t size = 0;
    const uint8_t *shared = draw(&team, result, ks_camera_of(view, pixels), &size, &pool);
    if (team.rank == 0) {
        assert_memory_equal(draw(&alone, result, ks_camera_of(view, pixels), &size, &pool), shared,
                            size);
    }
    ks_pool_release(&pool);
}

static void check_result(ks_view view, int pixels) {
    ks_result result;
    assert_true(ks_result_open(&result, &team, path, &error));
    check_sizes(&result);
    if (team.size > 1) {
        check_picture(&result, view, pixels);
    }
    ks_result_close(&result);
}

/* The bind-off leans unevenly, so that its mean over a tile is not that over the course. */
static ks_vec3 wavy(double wale, double course) {
    const double lean = course > COURSES - 1.5 ? 0.3 + wale / WALES : 0;
    return ks_add(on_plane(wale + lean, course),
                  (ks_vec3){0.4 * sin(0.7 * wale), 0.3 * cos(0.4 * course), sin(wale + course)});
}

static int patterned(int wale, int course) {
    return wale % 12 < 5 ? BLACK_PURL : course % 11 < 2 ? RED_KNIT : WHITE_KNIT;
}

static void a_panel(void **state) {
    (void)state;
    write_made_up(&team, (made_up_fabric){WALES, COURSES, wavy, patterned, .support = KS_FREE},
                  folder, path);
    check_result(KS_VIEW_FACE, 1500); /* in several rounds */
}

static ks_vec3 helix(double wale, double course) {
    const ks_vec3 flat = wavy(wale, course);
    const double radius = WALES * WALE_PITCH / (2 * KS_PI);
    return (ks_vec3){(radius + flat.z) * cos(flat.x / radius), flat.y + COURSE_PITCH * wale / WALES,
                     (radius + flat.z) * sin(flat.x / radius)};
}

static void a_tube(void **state) {
    (void)state;
    write_made_up(&team, (made_up_fabric){WALES, COURSES, helix, patterned, KS_FREE, .tube = true},
                  folder, path);
    check_result(KS_VIEW_OBLIQUE, 300);
}

/* A neck and a slot, whose lower edges are bind-offs that end inside other tiles. */
static int with_openings(int wale, int course) {
    const bool neck = course > 80 && wale > 50 && wale < 135;
    const bool slot = course > 30 && course < 40 && wale > 83 && wale < 115;
    return neck || slot ? NO_STITCH : patterned(wale, course);
}

static void a_shaped_piece(void **state) {
    (void)state;
    write_made_up(&team, (made_up_fabric){WALES, COURSES, wavy, with_openings, .support = KS_FLAT},
                  folder, path);
    check_result(KS_VIEW_BACK, 64); /* as specks */
}

/* In front, the top has closed over 90 empty wales. Behind, half the wales wait for 50 courses. */
static int two_layers(int wale, int course, made_piece *pieces) {
    int count = 0;
    if (course < 70 || wale < 35 || wale >= 125) {
        pieces[count++] = (made_piece){wavy(wale - 90 * (course >= 70 && wale >= 125), course),
                                       .live = course == 69};
    }
    const bool waits = wale < WALES / 2 && course >= 20;
    if (!waits || course >= 70) {
        pieces[count++] =
            (made_piece){wavy(0.9 * wale, course - 50 * waits), BACK_ZONE, .surface = 1};
    }
    return count;
}

static void a_program(void **state) {
    (void)state;
    write_machine_fabric(&team, (machine_fabric){WALES, COURSES, .at = two_layers}, folder, path);
    check_result(KS_VIEW_FACE, 300);
}

static int one_layer(int wale, int course, made_piece *pieces) {
    pieces[0] = (made_piece){wavy(wale, course), .zone = (wale / 9 + course / 7) % MACHINE_ZONES};
    return 1;
}

/* Three ranks can keep their shares between passes. One cannot, and reads again. */
static void a_share_too_large_to_keep(void **state) {
    (void)state;
    write_machine_fabric(&team, (machine_fabric){LARGE_SIDE, LARGE_SIDE, .at = one_layer}, folder,
                         path);
    check_result(KS_VIEW_FACE, 600);
}

static void specks_look_like_the_yarn_from_afar(void **state) {
    (void)state;
    write_made_up(&team, (made_up_fabric){WALES, COURSES, .place = on_plane, .zone = patterned},
                  folder, path);
    ks_result result;
    assert_true(ks_result_open(&result, &team, path, &error));
    ks_pool pool = {0};
    double means[2] = {0, 0};
    for (int i = 0; i < 2; i++) { /* a loop is 3.8 samples long, and then 4.2 */
        size_t size = 0;
        const uint8_t *pixels =
            draw(&team, &result, ks_camera_of(KS_VIEW_FACE, 100 + 12 * i), &size, &pool);
        for (size_t k = 0; pixels != NULL && k < size; k++) {
            means[i] += pixels[k] / (double)size;
        }
    }
    assert_near(means[0], means[1], 0.03 * 255);
    ks_pool_release(&pool);
    ks_result_close(&result);
}

static void check_shares(int wales, int courses) {
    enum { RANKS = 4096, SIDE = 16 };
    const double even = (double)wales * courses / RANKS;
    const ks_tiling tiling = ks_tiling_of(wales, courses);
    const ks_grid parts = ks_yarn_parts_of(&(ks_grid){wales, courses, SIDE, SIDE, false});
    double total = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        const ks_team many = {.rank = rank, .size = RANKS};
        double measured = 0;
        double held = 0;
        ks_cell_range tile;
        for (int turn = 0; ks_tile_for(&tiling, &many, turn, &tile); turn++) {
            measured += tile.columns * tile.rows;
            held += ks_min(tile.columns + 2 * KS_LINE_REACH, wales) *
                    ks_min(tile.rows + 2 * KS_LINE_REACH, courses);
        }
        double drawn = 0;
        int reads = 0;
        for (int part = rank; part < ks_grid_block_count(&parts); part += RANKS, reads++) {
            const ks_cell_range cells = ks_grid_block_cells(&parts, part);
            drawn += cells.columns * cells.rows;
        }
        assert_near(measured / even, 1, 0.02);
        assert_true(held < 2 * even);
        assert_true(drawn > 0.7 * even && drawn < 1.15 * even);
        assert_true(reads <= 8);
        total += measured;
    }
    assert_true(total == (double)wales * courses);
}

static void thousands_of_ranks_get_even_shares(void **state) {
    (void)state;
    check_shares(10000, 10000);
    check_shares(400, 250000);
    check_shares(250000, 400);
    check_shares(40, 2500000);
}

int main(void) {
    start_team_test();
    team = ks_team_of(MPI_COMM_WORLD);
    alone = ks_team_alone();
    create_scratch_folder(&team, folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_panel),
        cmocka_unit_test(a_tube),
        cmocka_unit_test(a_shaped_piece),
        cmocka_unit_test(a_program),
        cmocka_unit_test(a_share_too_large_to_keep),
        cmocka_unit_test(specks_look_like_the_yarn_from_afar),
        cmocka_unit_test(thousands_of_ranks_get_even_shares),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_scratch_folder(&team, folder);
    return finish_team_test(failures);
}
