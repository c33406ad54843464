/* A damaged or random program is refused with a message, or else gives a case from `init`, a list
 * of loops, and a table whose joins are sound. */
#include "base/text.h"
#include "case/case.h"
#include "fuzz/mutator.h"
#include "knitsim/program.h"
#include "machine/loop_table.h"
#include "start/scene_setup.h"
#include "study/check.h"
#include "support/graph_check.h"

enum { CAPACITY = 16384, NEEDLES = 7 };

#define PROGRAM "fuzz_knitout.k"

static const char *const PROGRAMS[] = {
    ";!knitout-2\r\n;;Gauge: 15\r\n;;Carriers: 1 2 3\r\n;;X-Stitch-Length-5: 7.2 mm\r\n"
    ";;X-Carrier-Yarn-2: \u00e9cru\r\nx-vis-color #00e4ff 2\r\ninhook 1\r\nx-stitch-number 5\r\n"
    "tuck - f3 1\ntuck - f1 1\ntuck + f2 1\nreleasehook 1\nknit - f3 1\nknit - f2 1\nknit - f1 1\n"
    "xfer f2 bs2 ;!source: a.js:1\nrack +1\nxfer bs2 f3\nrack 0\nin 2\nstitch 20 35\n"
    "knit + f1 1 2\nknit + f2 1 2\nsplit + f3 b3 1 2\nrack 0.25\nknit - b3 2\nknit - f3 2\n"
    "miss - f2 2\nknit - f1 2\namiss f2\npause\nouthook 1 2\ndrop f1\n",

    "in A\nknit - f4 A\nknit - f3 A\nknit - f2 A\nknit - f1 A\n"
    "knit + b1 A\nknit + b2 A\nknit + b3 A\nknit + b4 A\n"
    "knit - b4 A\nknit - b3 A\nknit - b2 A\nknit - b1 A\ndrop b1\ndrop b2\ndrop b3\ndrop b4\n"
    "in L3\nknit + f1 L3\nknit + f2 L3\nknit + f3 L3\nknit + f4 L3\nout L3\n"
    "knit + f1 A\nknit + f2 A\nknit + f3 A\nknit + f4 A\n"
    "knit - f4 A\nknit - f3 A\nknit - f2 A\nknit - f1 A\n",
};

static const char *const WORDS[] = {"\n",
                                    "\r",
                                    " ",
                                    ";",
                                    ";;",
                                    "-",
                                    "+",
                                    "9",
                                    "999",
                                    ".5",
                                    "e9",
                                    "b",
                                    "s",
                                    "\nx-",
                                    "\nin 3\n",
                                    "\nout 1\n",
                                    "\nrack -1\n",
                                    "\ndrop f2\n",
                                    "\ntuck + f1 1\n",
                                    "\nxfer f1 b1\n",
                                    "\u00b5",
                                    NULL};

static void add_transfer(mutator *m, char *text) {
    const int front = (int)pick(m, NEEDLES);
    const int rack = (int)pick(m, 5) - 2;
    const bool forwards = pick(m, 2);
    ks_append(text, CAPACITY, "rack %d\nxfer %c%d %c%d\n", rack, "fb"[forwards],
              forwards ? front - rack : front, "bf"[forwards], forwards ? front : front - rack);
}

static void add_pass(mutator *m, char *text, bool rightwards) {
    static const char *const feeds[] = {"1", "1", "1", "2", "3", "1 2"};
    static const char *const others[] = {"tuck", "miss", "split"};
    const char *feed = feeds[pick(m, sizeof feeds / sizeof *feeds)];
    const size_t backs = pick(m, 4); /* in three */
    const bool staggered = pick(m, 4) == 0;
    ks_append(text, CAPACITY, "rack %s\n", staggered ? "0.25" : "0");
    for (int i = pick(m, 4) > 0 ? 0 : (int)pick(m, NEEDLES); i < NEEDLES; i++) {
        const int needle = rightwards ? i : NEEDLES - 1 - i;
        const bool back = pick(m, 3) < backs;
        const char *op = pick(m, 5) > 0 ? "knit" : others[pick(m, staggered ? 2 : 3)];
        ks_append(text, CAPACITY, "%s %c %c%d", op, "-+"[rightwards], "fb"[back], needle);
        if (strcmp(op, "split") == 0) {
            ks_append(text, CAPACITY, " %c%d", "bf"[back], needle);
        }
        ks_append(text, CAPACITY, " %s\n", feed);
    }
}

/* Damage seldom leaves a program that a machine could knit, so these go further. */
static void make_random(mutator *m, sample *s) {
    char *text = (char *)s->bytes;
    (void)snprintf(text, CAPACITY, ";;Carriers: 1 2 3\nin 1 2 3\n");
    for (size_t pass = 0, passes = 1 + pick(m, 12); pass < passes; pass++) {
        add_pass(m, text, (pass + (pick(m, 8) == 0)) % 2);
        for (size_t n = pick(m, 2) * pick(m, 5); n > 0; n--) {
            add_transfer(m, text);
        }
        if (pick(m, 4) == 0) {
            ks_append(text, CAPACITY, "drop %c%zu\n", "fb"[pick(m, 2)], pick(m, NEEDLES));
        }
        ks_append(text, CAPACITY, "%s", pick(m, 8) == 0 ? "out 1\nin 1\n" : "");
    }
    s->size = strlen(text);
}

/* Returns the case that `init` prints, for the caller to free; or NULL. */
static char *draft(const mutator *m) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    FILE *nowhere = fopen("/dev/null", "w");
    require(m, stream != NULL && nowhere != NULL, "streams");
    ks_error error = {0};
    const ks_status listed = ks_write_loops(PROGRAM, NULL, nowhere, nowhere, &error);
    require(m, ks_write_program_case(PROGRAM, NULL, stream, nowhere, &error) == listed,
            "init to take what loops takes");
    require(m, fclose(stream) == 0 && fclose(nowhere) == 0, "the case to be written");
    if (listed == KS_OK) {
        return text;
    }
    require_refusal(m, &error);
    free(text);
    return NULL;
}

static void check_table(const mutator *m, const ks_loop_table *table) {
    const ks_loop_row *rows = ks_table_rows(table);
    for (int32_t i = 0; i < table->row_count; i++) {
        const ks_loop_row *row = &rows[i];
        require(m,
                row->place.wale >= 0 && row->place.wale < table->wales && row->place.course >= 0 &&
                    row->place.course < table->courses,
                "a place in the lattice");
        require(m, row->length > 0 && isfinite(row->length + row->robbed + row->turn),
                "some yarn in each row");
        for (int axis = 0; axis < 3; axis++) {
            require(m, isfinite(row->neck[axis] + row->exit[axis]), "a finite start");
        }
    }
}

static bool knits(const mutator *m, const char *text, const char *override) {
    ks_team team = ks_team_alone();
    ks_case loaded;
    ks_error error = {0};
    if (!ks_case_parse(&team, text, strlen(text), "case", (const char *[]){override, NULL}, &loaded,
                       &error)) {
        require_refusal(m, &error);
        require(m, strstr(error.message, PROGRAM) != NULL, error.message);
        return false;
    }
    check_table(m, loaded.chart.loops);
    const ks_graph graph = ks_graph_of(&loaded);
    const ks_cell_range all = {0, 0, graph.wales, graph.courses};
    require(m, check_graph(&graph, all, &error), error.message);
    ks_case_report report;
    if (!ks_study_check(&loaded, 2, &report, &error)) {
        require_refusal(m, &error);
    }
    ks_case_release(&loaded);
    return true;
}

int main(int argc, char **argv) {
    static uint8_t bytes[CAPACITY + 1];
    enum { SAMPLES = sizeof PROGRAMS / sizeof *PROGRAMS };
    mutator m = mutator_from(argc, argv, 1500);
    m.words = WORDS;
    sample s = {bytes, 0, CAPACITY};
    long accepted = 0;
    for (; m.round < m.rounds; m.round++) {
        const char *whole = PROGRAMS[m.round % SAMPLES];
        const bool is_whole = m.round < SAMPLES;
        const bool is_random = !is_whole && pick(&m, 3) == 0;
        if (is_whole) {
            s.size = (size_t)snprintf((char *)bytes, CAPACITY, "%s", whole);
        } else if (is_random) {
            make_random(&m, &s);
        } else {
            mutate(&m, &s, whole, strlen(whole));
        }
        save_sample(&m, &s, PROGRAM);
        char *text = draft(&m);
        const char *override = is_random && pick(&m, 3) == 0 ? "program.carriers.2=waste" : NULL;
        const bool ok = text != NULL && knits(&m, text, override);
        require(&m, ok || !is_whole, "a whole program to be knitted");
        accepted += ok;
        free(text);
    }
    (void)remove(PROGRAM);
    printf("%ld damaged or random programs: %ld knitted, the rest refused\n", m.rounds, accepted);
    return 0;
}
