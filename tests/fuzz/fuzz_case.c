/* A damaged case or override is refused with a message, or else read into values that survive being
 * written out and read again. */
#include "case/case.h"
#include "fuzz/image_samples.h"

enum { CAPACITY = 4096 };

#define IMAGE "fuzz_case.png"

static const char *const CASES[] = {
    "chart: {image: " IMAGE ", size: [12, 4], cell: 2, mirror: yes}\n"
    "yarn: {count: Nm 2/28, ends: 8, preset: wool}\n"
    "stitches:\n"
    "  \"#ff0000\": &loop {name: \"\u00e9cru\", length: 2.03 cm}\n"
    "  transparent: {<<: *loop, type: purl}\n",

    "chart:\n  image: " IMAGE "\n  tube: true\n"
    "yarn:\n  diameter: 1.2 mm\n  bending: 45 dyn cm^2\n  friction: 30%\n"
    "stitches:\n  ff0000:\n    length: 1 in\n  transparent:\n    type: miss\n",

    "support: hanging\npins: {edges: [left, right], width: 0.4 m}\n"
    "model: {basis: catmull-rom, segments: 8, damping: 0.8 g/cm/s, gap: auto}\n"
    "solver: {method: dynamic, time_step: 40 us, max_iterations: 1e5}\n"
    "parallel: {block: 8}\ncheckpoint: {every: 3 h}\noutput: {every: 250}\n",

    "drape:\n  sheet: {size: [0.5 m, 400 mm]}\n  wind: [7 m/s, 0, 0]\n"
    "  pins: [{at: left}, {at: top-right, move: [-5 cm, 0, 0]}]\n"
    "  obstacles:\n    - {shape: sphere, radius: 100 mm}\n",
};

static const char *const OVERRIDES[] = {"stitches.\u00e9cru.length=19 mm", "pins.edges.1=right",
                                        "yarn={count: 30 tex x 2}", "chart.size=[3, 7]",
                                        "solver.method=null"};

static const char *const WORDS[] = {
    "{",     "}",    "[",  "]", ": ",    ", ", "\n",  "\n  ", "- ",  "&a ",    "*a",
    "*loop", "<<: ", "\"", "#", "---\n", "? ", "|\n", "!!x ", "~",   "auto",   "1e308",
    "e-320", "-",    "0",  "9", "999",   "/",  "^4",  ".",    "\\0", "\u00b5", NULL};

static char *written(const mutator *m, const ks_case *loaded) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    require(m, stream != NULL, "a stream");
    ks_case_write(stream, loaded, loaded->settings.chart.image);
    require(m, fclose(stream) == 0, "the case to be written");
    return text;
}

static bool loads(const mutator *m, const char *text, size_t size, const char *override) {
    ks_team team = ks_team_alone();
    ks_case first, second;
    ks_error error = {0};
    if (!ks_case_parse(&team, text, size, "case", (const char *[]){override, NULL}, &first,
                       &error)) {
        require_refusal(m, &error);
        return false;
    }
    char *filled = written(m, &first);
    require(m, ks_case_parse(&team, filled, strlen(filled), "filled", NULL, &second, &error),
            error.message);
    /* Both were zeroed whole, so their padding is alike too. */
    require(m,
            memcmp((char *)&first.settings, (char *)&second.settings, sizeof first.settings) == 0,
            "the same bits");
    require(m,
            ks_case_same_physics(ks_case_physics(&first, &first.pool),
                                 ks_case_physics(&second, &second.pool), &error),
            error.message);
    free(filled);
    ks_case_release(&first);
    ks_case_release(&second);
    return true;
}

int main(int argc, char **argv) {
    static uint8_t bytes[CAPACITY + 1];
    mutator m = mutator_from(argc, argv, 12000);
    m.words = WORDS;
    sample damaged = {bytes, 0, CAPACITY};
    make_png(&damaged, 1);
    save_sample(&m, &damaged, IMAGE);
    long accepted = 0;
    for (; m.round < m.rounds; m.round++) {
        const char *text = CASES[pick(&m, sizeof CASES / sizeof *CASES)];
        require(&m, m.round > 20 || loads(&m, text, strlen(text), NULL), "a whole case to load");
        if (pick(&m, 4) > 0) {
            mutate(&m, &damaged, text, strlen(text));
            accepted += loads(&m, (const char *)bytes, damaged.size, NULL);
        } else {
            const char *override = OVERRIDES[pick(&m, sizeof OVERRIDES / sizeof *OVERRIDES)];
            mutate(&m, &damaged, override, strlen(override));
            bytes[damaged.size] = '\0';
            accepted += loads(&m, text, strlen(text), (const char *)bytes);
        }
    }
    (void)remove(IMAGE);
    printf("%ld damaged cases: %ld read, the rest refused\n", m.rounds, accepted);
    return 0;
}
