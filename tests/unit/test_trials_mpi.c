/* A made-up search, which asks for the trials 0, 1, 2 ... of one case. */
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "study/trials.h"
#include "unit/team_test.h"

enum { TRIALS = 6, FAILING = 2, MOST_BYTES = 1 << 14 };

typedef struct search {
    ks_team team;
    ks_case the_case;
    char folder[KS_PATH_SIZE], journal[KS_PATH_SIZE];
    int number, made;
    int signal, signal_in; /* the last rank raises it during that trial */
    ks_error error;
} search;

static bool make_trial(void *context, double *figures, ks_error *error) {
    search *s = context;
    s->made++;
    if (s->signal != 0 && s->number == s->signal_in && s->team.rank == s->team.size - 1) {
        assert_int_equal(raise(s->signal), 0);
    }
    figures[0] = s->number / 7.0;
    return s->number != FAILING || ks_fail(error, KS_NOT_CONVERGED, "it would not settle");
}

static void list_inputs(const void *context, FILE *stream) {
    (void)context;
    (void)fputs("command: test\n", stream);
}

/* Like a fit, it goes on past any trial that fails. */
static ks_status run_search(search *s, double max_seconds) {
    ks_trials trials;
    ks_trials_begin(
        &trials, &s->team,
        (ks_run_options){.folder = s->folder, .resume = true, .max_seconds = max_seconds});
    const bool ok = ks_trials_open(&trials, &s->the_case, list_inputs, NULL, &s->error) &&
                    ks_trials_start_writing(&trials, &s->error);
    s->made = 0;
    for (s->number = 0; ok && s->number < TRIALS; s->number++) {
        const char label[] = {(char)('0' + s->number), '\0'};
        double figure = -1;
        if (ks_trials_try(&trials, &(ks_trial){&s->the_case, label, 1, make_trial, s}, &figure,
                          &s->error)) {
            assert_true(s->number != FAILING && figure == s->number / 7.0);
        } else if (s->error.status != KS_STOPPED) {
            assert_int_equal(s->number, FAILING);
            assert_string_equal(s->error.message, "it would not settle");
        }
    }
    return ks_trials_end(&trials, ok, &s->error) ? KS_OK : s->error.status;
}

static int set_up(void **state) {
    static search s;
    s = (search){.team = ks_team_of(MPI_COMM_WORLD), .folder = "/tmp/knitsim-trials-XXXXXX"};
    assert_true(s.team.rank != 0 || mkdtemp(s.folder) != NULL);
    ks_team_broadcast(&s.team, s.folder, sizeof s.folder);
    assert_true(ks_path_join(s.journal, s.folder, KS_JOURNAL_FILE, &s.error));
    *state = &s;
    return 0;
}

/* Fails if anything but the journal is left. */
static int tear_down(void **state) {
    const search *s = *state;
    assert_true(s->team.rank != 0 || (unlink(s->journal) == 0 && rmdir(s->folder) == 0));
    return 0;
}

static void the_shortest_limit_allows_one_trial_and_none_is_made_twice(void **state) {
    search *s = *state;
    for (int start = 1; start <= TRIALS; start++) {
        assert_int_equal(run_search(s, 1e-9), start < TRIALS ? KS_STOPPED : KS_OK);
        assert_int_equal(s->made, 1);
    }
    assert_int_equal(run_search(s, 1e-9), KS_OK);
    assert_int_equal(s->made, 0);
}

static void a_signal_to_one_rank_stops_all_after_the_trial(void **state) {
    static const int signals[] = {SIGUSR1, SIGTERM, SIGINT};
    search *s = *state;
    for (int i = 0; i < KS_STOP_SIGNALS; i++) {
        s->signal = signals[i];
        s->signal_in = i + 1;
        assert_int_equal(run_search(s, 0), KS_STOPPED);
        char expected[KS_MESSAGE_SIZE] = "";
        ks_append(expected, sizeof expected,
                  "stopped by %s, with %d finished trials. Continue with --resume",
                  ks_signal_name(s->signal), i + 2);
        assert_string_equal(s->error.message, expected);
    }
    assert_int_equal(run_search(s, 0), KS_OK);
    assert_int_equal(s->made, TRIALS - KS_STOP_SIGNALS - 1);
}

static void a_run_within_a_search_hears_an_earlier_signal(void **state) {
    (void)state;
    ks_signals outer, inner;
    ks_signals_listen(&outer);
    assert_int_equal(raise(SIGUSR1), 0);
    ks_signals_listen(&inner);
    assert_int_equal(ks_signals_received(), SIGUSR1);
    ks_signals_restore(&inner);
    ks_signals_restore(&outer);
    ks_signals_listen(&outer);
    assert_int_equal(ks_signals_received(), 0);
    ks_signals_restore(&outer);
}

static void put_bytes(const char *path, const char *bytes, size_t size) {
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

/* Returns whether it is damaged. Whatever it still gives must be right. */
static bool read_back(const char *path, const char *bytes, size_t size) {
    ks_journal journal = {0};
    ks_error error;
    ks_append(journal.path, sizeof journal.path, "%s", path);
    put_bytes(path, bytes, size);
    assert_true(ks_journal_read(&journal, &error));
    int found = 0;
    for (uint64_t key = 0; key < TRIALS; key++) {
        const char *failure = NULL;
        double figure = (double)key;
        found += ks_journal_find(&journal, key, &figure, 1, &failure);
        assert_true(failure == NULL && figure == (double)key);
    }
    assert_true(journal.damaged || found == TRIALS);
    ks_pool_release(&journal.pool);
    return journal.damaged;
}

static void every_cut_and_every_changed_byte_is_noticed(void **state) {
    search *s = *state;
    if (s->team.rank != 0) {
        return;
    }
    ks_journal journal = {.inputs = "command: test\n"};
    memcpy(journal.path, s->journal, sizeof journal.path);
    for (uint64_t key = 0; key < TRIALS; key++) {
        ks_journal_add(&journal, key, &(double){(double)key}, 1, NULL);
    }
    assert_true(ks_journal_write(&journal, &s->error));
    ks_pool_release(&journal.pool);
    char bytes[MOST_BYTES];
    FILE *stream = fopen(s->journal, "rb");
    assert_non_null(stream);
    const size_t size = fread(bytes, 1, sizeof bytes, stream);
    (void)fclose(stream);
    assert_false(read_back(s->journal, bytes, size));
    for (size_t i = 0; i < size; i++) {
        assert_true(read_back(s->journal, bytes, i));
        bytes[i] ^= 1;
        assert_true(read_back(s->journal, bytes, size));
        bytes[i] ^= 1;
    }
}

static void a_later_format_is_refused(void **state) {
    static const char line[] = "knitsim-trials 2";
    search *s = *state;
    char text[KS_MESSAGE_SIZE] = "";
    ks_append(text, sizeof text, "%016llx %s\n",
              (unsigned long long)ks_hash_piece(0, line, strlen(line)), line);
    if (s->team.rank == 0) {
        put_bytes(s->journal, text, strlen(text));
    }
    assert_int_equal(run_search(s, 0), KS_BAD_INPUT);
    assert_non_null(strstr(s->error.message, "has format 2"));
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(the_shortest_limit_allows_one_trial_and_none_is_made_twice),
        IN_A_FOLDER(a_signal_to_one_rank_stops_all_after_the_trial),
        cmocka_unit_test(a_run_within_a_search_hears_an_earlier_signal),
        IN_A_FOLDER(every_cut_and_every_changed_byte_is_noticed),
        IN_A_FOLDER(a_later_format_is_refused),
    };
    start_team_test();
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
