#include <png.h>
#include <string.h>

#include "export/composite.h"
#include "export/png_file.h"
#include "scratch_layout.h"
#include "team_test.h"

static char folder[KS_PATH_SIZE];
static ks_error error;

static void libpng_reads_back_every_pixel(void **state) {
    (void)state;
    static uint8_t pixels[3 * 50000 * 3];
    static uint8_t found[sizeof pixels];
    const int shapes[][2] = {{1, 1}, {1, 40000}, {50000, 3}, {333, 401}};
    char path[KS_PATH_SIZE];
    assert_true(ks_path_join(path, folder, "picture.png", &error));
    for (int i = 0; i < 4; i++) {
        const int *shape = shapes[i];
        const size_t size = 3 * (size_t)shape[0] * (size_t)shape[1];
        uint64_t seed = 1;
        for (size_t n = 0; n < size; n++) {
            pixels[n] = (uint8_t)(256 * next_random(&seed));
        }
        ks_png_file file;
        assert_true(ks_png_open(&file, path, shape[0], shape[1], &error));
        ks_png_add_rows(&file, pixels, shape[1] / 2);
        ks_png_add_rows(&file, pixels + 3 * shape[0] * (shape[1] / 2), shape[1] - shape[1] / 2);
        assert_true(ks_png_commit(&file, &error));
        png_image png = {.version = PNG_IMAGE_VERSION};
        assert_true(png_image_begin_read_from_file(&png, path));
        assert_true((int)png.width == shape[0] && (int)png.height == shape[1]);
        assert_true(png_image_finish_read(&png, NULL, found, 0, NULL));
        assert_int_equal(png.warning_or_error, 0);
        assert_memory_equal(found, pixels, size);
    }
}

/* The top of a row of spheres from a to b; -INFINITY beside them. */
static double depth_of_spheres(ks_vec3 a, ks_vec3 b, double radius, int column, int row) {
    double depth = -INFINITY;
    for (int i = 0; i <= 400; i++) {
        const ks_vec3 centre = ks_lerp(a, b, i / 400.0);
        const double room = radius * radius - pow(column - centre.x, 2) - pow(row - centre.y, 2);
        depth = room > 0 ? ks_max(depth, centre.z + sqrt(room)) : depth;
    }
    return depth;
}

static void check_capsule(ks_canvas *canvas, ks_vec3 a, ks_vec3 b, double radius) {
    const double slack = 0.01;
    ks_canvas_clear(canvas, 5, 26);
    ks_canvas_capsule(canvas, a, b, radius, 0x123456);
    for (int row = canvas->first_row; row < canvas->end_row; row++) {
        for (int column = -canvas->margin; column < canvas->stride - canvas->margin; column++) {
            const double depth = canvas->samples.depth[ks_sample_at(canvas, column, row)];
            if (column < 0 || column >= canvas->columns) {
                assert_true(depth == -INFINITY);
            } else {
                assert_true(depth >= depth_of_spheres(a, b, radius - slack, column, row));
                assert_true(depth <= depth_of_spheres(a, b, radius + slack, column, row));
            }
        }
    }
}

static void a_capsule_is_its_row_of_spheres_cut_off_at_the_edges(void **state) {
    (void)state;
    ks_pool pool = {0};
    ks_canvas canvas = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, .scale = 1, .columns = 30};
    ks_canvas_make_room(&canvas, 21, 1, &pool);
    assert_true(ks_pool_check(&pool, &error));
    uint64_t seed = 7;
    for (int i = 0; i < 160; i++) {
        ks_vec3 ends[2];
        for (int end = 0; end < 2; end++) {
            ends[end].x = 40 * next_random(&seed) - 5;
            ends[end].y = 30 * next_random(&seed);
            ends[end].z = 10 * next_random(&seed);
        }
        /* Some are upright, some level, some seen end on and some are balls. */
        ends[1].x = i & 1 ? ends[0].x : ends[1].x;
        ends[1].y = i & 2 ? ends[0].y : ends[1].y;
        ends[1].z = i & 4 ? ends[0].z : ends[1].z;
        check_capsule(&canvas, ends[0], ends[1], 0.8 + 7 * next_random(&seed));
    }
    ks_pool_release(&pool);
}

/* Solids 0 to 3 meet at one depth: mirrored ones with other normals, and twins of other colours. */
static void draw_tied_solid(ks_canvas *canvas, int solid) {
    const double x = solid % 2 == 0 ? 12 : 16;
    ks_canvas_capsule(canvas, (ks_vec3){x, 4, 0}, (ks_vec3){x, 12, 0}, 4, 1 + (uint32_t)solid / 2);
}

static void ties_do_not_depend_on_the_order_of_drawing_or_merging(void **state) {
    (void)state;
    ks_pool pool = {0};
    ks_canvas canvases[3];
    for (int i = 0; i < 3; i++) {
        canvases[i] = (ks_canvas){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, .scale = 1, .columns = 30};
        ks_canvas_make_room(&canvases[i], 18, 1, &pool);
        assert_true(ks_pool_check(&pool, &error));
    }
    for (int first = 0; first < 4; first++) {
        ks_sample_runs runs = {0};
        for (int solid = 0; solid < 4; solid++) {
            ks_canvas_clear(&canvases[2], 0, 18);
            draw_tied_solid(&canvases[2], solid ^ first);
            ks_composite_pack(&runs, &canvases[2], &pool);
        }
        for (int i = 0; i < 3; i++) {
            ks_canvas_clear(&canvases[i], 0, 18);
        }
        for (int solid = 0; solid < 4; solid++) {
            draw_tied_solid(&canvases[0], solid);
            draw_tied_solid(&canvases[1], solid ^ first);
        }
        ks_composite_merge(&canvases[2], &(ks_parcel){0, runs.bytes, runs.size});
        const size_t size = 18 * (size_t)canvases->stride * sizeof(float);
        for (int i = 1; i < 3; i++) {
            assert_memory_equal(canvases[i].samples.depth, canvases->samples.depth, size);
            assert_memory_equal(canvases[i].samples.right, canvases->samples.right, size);
            assert_memory_equal(canvases[i].samples.down, canvases->samples.down, size);
            assert_memory_equal(canvases[i].samples.colour, canvases->samples.colour, size);
        }
    }
    ks_pool_release(&pool);
}

int main(void) {
    start_team_test();
    ks_team team = ks_team_of(MPI_COMM_WORLD);
    create_scratch_folder(&team, folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libpng_reads_back_every_pixel),
        cmocka_unit_test(a_capsule_is_its_row_of_spheres_cut_off_at_the_edges),
        cmocka_unit_test(ties_do_not_depend_on_the_order_of_drawing_or_merging),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_scratch_folder(&team, folder);
    return finish_team_test(failures);
}
