#include <png.h>
#include <string.h>

#include "export/picture.h"
#include "export/strands.h"
#include "knitsim/result.h"
#include "made_up_fabric.h"

enum { WALES = 19, COURSES = 11, PIXELS = 240 };

static ks_team team;
static ks_error error;
static char folder[KS_PATH_SIZE], result_path[KS_PATH_SIZE], path[KS_PATH_SIZE];

static const char *path_of(const char *name) {
    assert_true(ks_path_join(path, folder, name, &error));
    return path;
}

/* White on the left and black on the right, with a red corner at the top left and a neck. */
static int shaped(int wale, int course) {
    if (course >= 8 && wale >= 8 && wale < 11) {
        return NO_STITCH;
    }
    if (course >= 8 && wale < 4) {
        return RED_KNIT;
    }
    return wale < 10 ? WHITE_KNIT : BLACK_PURL;
}

static const made_up_fabric SHAPED = {WALES, COURSES, on_plane, .zone = shaped};

typedef struct strand_log {
    int strands, nodes, nodes_in_strand;
    ks_vec3 last;
    double longest_step;
} strand_log;

static void log_node(void *context, ks_vec3 position, ks_yarn_look look) {
    (void)look;
    strand_log *log = context;
    if (log->nodes_in_strand++ > 0) {
        log->longest_step = ks_max(log->longest_step, ks_distance(position, log->last));
    }
    log->last = position;
    log->nodes++;
}

static void log_end(void *context) {
    strand_log *log = context;
    log->strands += log->nodes_in_strand > 0;
    log->nodes_in_strand = 0;
}

static bool follow(made_up_fabric fabric, ks_cell_range range, strand_log *log) {
    write_made_up(&team, fabric, folder, result_path);
    ks_result result;
    assert_true(ks_result_open(&result, &team, result_path, &error));
    *log = (strand_log){0};
    bool ok =
        ks_strands_follow(&result, range, &(ks_strand_visitor){log_node, log_end, log}, &error);
    ks_result_close(&result);
    return ok;
}

static void each_length_of_yarn_is_one_strand(void **state) {
    (void)state;
    strand_log log;
    assert_true(follow(SHAPED, (ks_cell_range){0, 0, WALES, COURSES}, &log));
    assert_int_equal(log.strands, 2);
    assert_int_equal(log.nodes, (WALES * COURSES - 9) * LOOP_NODES);
    assert_true(log.longest_step <= COURSE_PITCH + 1e-9);
    assert_true(follow(SHAPED, (ks_cell_range){6, 1, 5, 3}, &log));
    assert_int_equal(log.strands, 3);
    assert_int_equal(log.nodes, 15 * LOOP_NODES);
}

static int fault;

static void spoil(ks_stitch_record *stitch) {
    if (stitch->wale == 9 && stitch->course == 2) {
        ks_stitch_record spoilt[] = {*stitch, *stitch, *stitch, *stitch, *stitch, *stitch};
        spoilt[0].next_node = 0;
        spoilt[1].next_node = -1;
        spoilt[2].next_node = 1;
        spoilt[3].zone = ZONE_COUNT;
        spoilt[4].node_count = 100000;
        spoilt[5].centre.y = NAN;
        *stitch = spoilt[fault];
    }
}

static void records_that_make_no_sense_are_refused(void **state) {
    (void)state;
    made_up_fabric fabric = SHAPED;
    fabric.spoil = spoil;
    for (fault = 0; fault < 6; fault++) {
        strand_log log;
        assert_false(follow(fabric, (ks_cell_range){0, 0, WALES, COURSES}, &log));
        assert_int_equal(error.status, KS_IO_FAILURE);
        assert_non_null(strstr(error.message, "result.h5 is unusable"));
    }
}

typedef struct image {
    int width, height;
    uint8_t pixels[3 * PIXELS * PIXELS];
} image;

static void read_image(const char *name, image *into) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&png, path_of(name)));
    assert_true(png.width <= PIXELS && png.height <= PIXELS);
    png.format = PNG_FORMAT_RGB;
    *into = (image){.width = (int)png.width, .height = (int)png.height};
    assert_true(png_image_finish_read(&png, NULL, into->pixels, 0, NULL));
}

/* The mean place of the strongly red pixels, as shares of the picture from its top left. */
static ks_vec3 middle_of_red(const image *picture) {
    ks_vec3 total = {0, 0, 0};
    for (int row = 0; row < picture->height; row++) {
        for (int column = 0; column < picture->width; column++) {
            const uint8_t *pixel = &picture->pixels[3 * (row * picture->width + column)];
            if (pixel[0] > 2 * pixel[2]) {
                total = ks_add(total, (ks_vec3){column + 0.5, row + 0.5, 1});
            }
        }
    }
    return (ks_vec3){total.x / total.z / picture->width, total.y / total.z / picture->height,
                     total.z};
}

static void the_face_is_seen_as_in_the_chart_and_the_back_mirrored(void **state) {
    (void)state;
    static image face;
    static image back;
    write_made_up(&team, SHAPED, folder, result_path);
    ks_export_options options = {.pixels = PIXELS};
    assert_int_equal(ks_export(team.comm, folder, path_of("face.png"), &options, &error), KS_OK);
    options.view = KS_VIEW_BACK;
    assert_int_equal(ks_export(team.comm, folder, path_of("back.png"), &options, &error), KS_OK);
    read_image("face.png", &face);
    read_image("back.png", &back);
    assert_true(middle_of_red(&face).x < 0.2 && middle_of_red(&face).y < 0.25);
    assert_true(middle_of_red(&back).x > 0.8 && middle_of_red(&back).y < 0.25);
}

static void one_rank_draws_the_same_picture(void **state) {
    (void)state;
    static image together;
    static image alone;
    write_made_up(&team, SHAPED, folder, result_path);
    ks_export_options options = {.pixels = PIXELS, .view = KS_VIEW_OBLIQUE};
    assert_int_equal(ks_export(team.comm, folder, path_of("all.png"), &options, &error), KS_OK);
    if (team.rank == 0) {
        assert_int_equal(ks_export(MPI_COMM_SELF, folder, path_of("one.png"), &options, &error),
                         KS_OK);
        read_image("all.png", &together);
        read_image("one.png", &alone);
        assert_memory_equal(&together, &alone, sizeof alone);
    }
}

/* A square with a red face and a blue back, whose right half is behind a green one. */
static bool draw_squares(void *context, int part, ks_canvas *canvas, ks_error *unused) {
    (void)context, (void)unused;
    const ks_vec3 normals[3] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    ks_vec3 corners[5] = {{5 * part, 0, part}, {10, 0, part}, {10, 10, part}, {5 * part, 10, part}};
    corners[4] = corners[0];
    for (int first = 0; first <= 2; first += 2) {
        ks_canvas_triangle(canvas, corners + first, normals, part ? 0x00ff00 : 0xff0000, 0x0000ff);
    }
    return true;
}

static void triangles_hide_what_is_behind_and_have_two_sides(void **state) {
    (void)state;
    static image picture;
    ks_view_scene scene = {2, draw_squares, NULL, 0.1, 0};
    assert_true(ks_picture_write(&team, &scene, ks_camera_of(KS_VIEW_FACE, PIXELS),
                                 path_of("front.png"), &error));
    read_image("front.png", &picture);
    double side = PIXELS * 10 / 10.8;
    assert_near(middle_of_red(&picture).z, side * side / 2, 2 * side);
    assert_near(middle_of_red(&picture).x, 0.5 - side / 4 / PIXELS, 0.005);
    assert_true(ks_picture_write(&team, &scene, ks_camera_of(KS_VIEW_BACK, PIXELS),
                                 path_of("behind.png"), &error));
    read_image("behind.png", &picture);
    assert_true(middle_of_red(&picture).z == 0);
}

int main(void) {
    start_team_test();
    team = ks_team_of(MPI_COMM_WORLD);
    create_scratch_folder(&team, folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_length_of_yarn_is_one_strand),
        cmocka_unit_test(records_that_make_no_sense_are_refused),
        cmocka_unit_test(the_face_is_seen_as_in_the_chart_and_the_back_mirrored),
        cmocka_unit_test(one_rank_draws_the_same_picture),
        cmocka_unit_test(triangles_hide_what_is_behind_and_have_two_sides),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_scratch_folder(&team, folder);
    return finish_team_test(failures);
}
