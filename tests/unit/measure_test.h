/* What the tests of measuring have in common: a scratch result, and all that is found in it. */
#ifndef KS_TESTS_MEASURE_TEST_H
#define KS_TESTS_MEASURE_TEST_H

#include "measure/measure.h"
#include "scratch_layout.h"

enum { ROOM_FOR_COURSES = 300 };
static const double EXACT = 1e-9;

static ks_team team;
static ks_error error;
static char folder[KS_PATH_SIZE], path[KS_PATH_SIZE];

/* Of the fabric last measured. */
static ks_result result;
static ks_measures found;
static ks_course_size courses[ROOM_FOR_COURSES];
static ks_outline outline;

static inline void start_measure_test(void) {
    start_team_test();
    team = ks_team_of(MPI_COMM_WORLD);
    create_scratch_folder(&team, folder);
}

static inline void forget_result(void) {
    ks_result_close(&result);
    ks_pool_release(&outline.pool);
}

static inline int finish_measure_test(int failures) {
    forget_result();
    remove_scratch_folder(&team, folder);
    return finish_team_test(failures);
}

/* Of the file at `path`. */
static inline void measure_result(void) {
    assert_true(ks_result_open(&result, &team, path, &error));
    assert_true(ks_measure_fabric(&team, &result, &found, courses, &error));
    assert_true(ks_measure_and_outline(&team, &result, &found, NULL, &outline, &error));
}

static inline ks_dimensions measure_range(ks_cell_range range) {
    ks_dimensions size;
    assert_true(ks_measure_range(&team, &result, range, &size, &error));
    return size;
}

#endif
