#include "team_test.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch_layout.h"
#include "store/slab_reader.h"
#include "store/slab_writer.h"
#include "store/state_hash.h"

static ks_team team;
static ks_layout layout;
static ks_error error;
static char folder[KS_PATH_SIZE], path[KS_PATH_SIZE];
static ks_vec3 position[MOST_SCRATCH_POINTS];

static ks_vec3 position_of(ks_id id) {
    return (ks_vec3){(double)id, 0.1 * (double)id, -1};
}

static void place_points(const ks_layout *on, ks_vec3 *points) {
    for (ks_index i = 0; i < on->point_count; i++) {
        points[i] = position_of(id_of_index(on, i));
    }
}

static void write_sample(const char *to) {
    ks_slab_writer *writer = NULL;
    const int32_t odd_count[3] = {7, 8, 9};
    assert_true(ks_slab_create(&writer, &team, to, "sample", 2, &error));
    ks_slab_set_text(writer, "name", "<é>");
    ks_slab_set_real(writer, "size", 2.5);
    ks_slab_write_shared(writer, "odd", KS_INT32, 3, 1, odd_count);
    ks_slab_write_points(writer, "state/position", &layout, KS_FLOAT64, 3, position);
    ks_slab_write_shared(writer, "empty", KS_INT64, 0, 2, NULL);
    ks_slab_write_shared(writer, "late", KS_INT32, 1, 3, odd_count);
    if (!ks_slab_commit(writer, &error)) {
        fail_msg("%s", error.message);
    }
}

static void one_rank_reads_what_all_wrote(void **state) {
    (void)state;
    write_sample(path);
    ks_team alone = ks_team_alone();
    ks_slab_reader *reader = NULL;
    const char *name = NULL;
    double size = 0;
    int64_t rows = 0;
    ks_vec3 read[MOST_SCRATCH_POINTS];
    assert_true(ks_slab_open(&reader, &alone, path, "sample", 2, &error));
    assert_true(ks_slab_get_text(reader, "name", &name, &error));
    assert_string_equal(name, "<é>");
    assert_true(ks_slab_get_real(reader, "size", &size, &error) && size == 2.5);
    assert_true(ks_slab_count_rows(reader, "state/position", 3, &rows, &error));
    assert_int_equal(rows, layout.first_id[layout.block_count]);
    assert_true(ks_slab_read(reader, "state/position", KS_FLOAT64, 3, 0, rows, read, &error));
    for (ks_id id = 0; id < rows; id++) {
        assert_true(read[id].y == position_of(id).y);
    }
    assert_false(ks_slab_read(reader, "state/position", KS_FLOAT64, 3, 1, rows, read, &error));
    assert_false(ks_slab_read(reader, "state/position", KS_FLOAT64, 2, 0, 1, read, &error));
    assert_true(
        ks_slab_read_points(reader, "state/position", &layout, KS_FLOAT64, 3, read, &error));
    assert_true(ks_state_hash(&layout, read) == ks_state_hash(&layout, position));
    assert_true(ks_slab_has(reader, "empty") && !ks_slab_has(reader, "no/such"));
    ks_slab_close(reader);
}

static void other_kinds_and_newer_versions_are_refused(void **state) {
    (void)state;
    ks_slab_reader *reader = NULL;
    write_sample(path);
    assert_false(ks_slab_open(&reader, &team, path, "other", 2, &error));
    assert_false(ks_slab_open(&reader, &team, path, "sample", 1, &error));
    assert_non_null(strstr(error.message, "newer knitsim"));
}

static void a_flipped_bit_shows_anywhere(void **state) {
    (void)state;
    ks_slab_reader *reader = NULL;
    struct stat status;
    write_sample(path);
    assert_int_equal(stat(path, &status), 0);
    for (long offset = status.st_size - 1; offset >= 0; offset -= offset > 512 ? 397 : 31) {
        flip_bit(&team, path, offset);
        assert_false(ks_slab_open(&reader, &team, path, "sample", 2, &error));
        assert_int_equal(error.status, KS_IO_FAILURE);
        flip_bit(&team, path, offset);
    }
    assert_true(ks_slab_open(&reader, &team, path, "sample", 2, &error));
    ks_slab_close(reader);
}

static void rows_that_never_arrive_fail_the_commit_and_spare_the_old_file(void **state) {
    (void)state;
    ks_slab_writer *writer = NULL;
    ks_slab_reader *reader = NULL;
    write_sample(path);
    assert_true(ks_slab_create(&writer, &team, path, "other", 1, &error));
    ks_slab_write_points(writer, "position", &layout, KS_FLOAT64, 3, position);
    char partial[KS_PATH_SIZE];
    assert_true(ks_path_partial(partial, path, &error));
    assert_true(team.rank != 0 || truncate(partial, 0) == 0);
    assert_false(ks_slab_commit(writer, &error));
    assert_non_null(strstr(error.message, "does not read back"));
    assert_true(ks_slab_open(&reader, &team, path, "sample", 2, &error));
    ks_slab_close(reader);
}

static void long_paths_with_colons_work(void **state) {
    (void)state;
    char name[250] = {0};
    char deep[KS_PATH_SIZE];
    char file[KS_PATH_SIZE];
    memset(name, ':', sizeof name - 1);
    assert_true(ks_path_join(deep, folder, name, &error) &&
                ks_path_join(file, deep, "sample.h5", &error));
    (void)mkdir(deep, 0777);
    write_sample(file);
    assert_int_equal(access(file, R_OK), 0);
}

static void the_state_hash_ignores_the_ranks_but_not_the_order(void **state) {
    (void)state;
    ks_team alone = ks_team_alone();
    ks_layout whole;
    ks_vec3 all[MOST_SCRATCH_POINTS];
    assert_true(create_scratch_layout(&whole, &alone, &error));
    place_points(&whole, all);
    uint64_t hash = ks_state_hash(&layout, position);
    assert_true(hash == ks_state_hash(&whole, all));
    all[0] = position_of(1);
    all[1] = position_of(0);
    assert_true(hash != ks_state_hash(&whole, all));
    ks_layout_release(&whole);
}

int main(void) {
    start_team_test();
    team = ks_team_of(MPI_COMM_WORLD);
    create_scratch_folder(&team, folder);
    if (!create_scratch_layout(&layout, &team, &error) ||
        !ks_path_join(path, folder, "sample.h5", &error)) {
        return 1;
    }
    place_points(&layout, position);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_rank_reads_what_all_wrote),
        cmocka_unit_test(other_kinds_and_newer_versions_are_refused),
        cmocka_unit_test(a_flipped_bit_shows_anywhere),
        cmocka_unit_test(rows_that_never_arrive_fail_the_commit_and_spare_the_old_file),
        cmocka_unit_test(long_paths_with_colons_work),
        cmocka_unit_test(the_state_hash_ignores_the_ranks_but_not_the_order),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_scratch_folder(&team, folder);
    ks_layout_release(&layout);
    return finish_team_test(failures);
}
