#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "parallel/memory_limit.h"
#include "unit/scratch_layout.h"

static char folder[KS_PATH_SIZE];

/* Without a text, makes a folder. */
static void put(const char *name, const char *text) {
    char path[KS_PATH_SIZE];
    ks_error error;
    assert_true(ks_path_join(path, folder, name, &error));
    if (text == NULL) {
        assert_int_equal(mkdir(path, 0700), 0);
        return;
    }
    FILE *file = fopen(path, "w");
    assert_true(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static double limit_for(const char *membership) {
    char path[KS_PATH_SIZE];
    ks_error error;
    put("cgroup", membership);
    assert_true(ks_path_join(path, folder, "cgroup", &error));
    return ks_cgroup_memory_limit(path, folder);
}

static void the_tightest_group_above_the_process_counts(void **state) {
    (void)state;
    put("job", NULL);
    put("job/step", NULL);
    put("memory", NULL);
    put("job/memory.max", "4000000000\n");
    put("job/step/memory.max", "max\n");
    put("memory/memory.limit_in_bytes", "2000000000\n");
    assert_true(limit_for("0::/job/step\n") == 4e9);
    assert_true(limit_for("5:cpu:/job\n4:memory:/container\n0::/\n") == 2e9);
    assert_true(isinf(limit_for("0::/other\n")));
}

static void more_than_a_node_has_is_refused_with_the_estimate(void **state) {
    (void)state;
    ks_team team = ks_team_alone();
    ks_error error;
    assert_true(ks_memory_check(&team, 1e6, 1e6, "do less", &error));
    assert_false(ks_memory_check(&team, 2.5e15, 2.5e15, "do less", &error));
    assert_non_null(strstr(error.message, "2.5 PB"));
}

int main(void) {
    ks_team team = ks_team_alone();
    create_scratch_folder(&team, folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_group_above_the_process_counts),
        cmocka_unit_test(more_than_a_node_has_is_refused_with_the_estimate),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_scratch_folder(&team, folder);
    return failures;
}
