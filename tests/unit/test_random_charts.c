/* Seeded charts converge with every link. `test_random_charts FIRST END` tries those seeds of each
 * kind; without arguments it tries a few. */
#include <stdlib.h>

#include "staged_swatch.h"

enum { MIXED_A_CARD = 5, WATCHED_STEPS = 10 };

/* The letters are those of the zones. Capitals have the longer stitch. */
static const char LETTERS[] = "kptm.KP";
enum { LONG_KNIT = KS_NONE + 1, LONG_PURL, ZONES };

static int first_seed = 0, end_seed = 20;

typedef struct design {
    ks_chart chart;
    uint8_t tile[MOST_CELLS];
    ks_zone zones[ZONES];
} design;

static void begin(design *d, int wales, int courses, uint64_t *seed) {
    *d = (design){.chart = {wales, courses, wales, courses, d->tile, ZONES, .zones = d->zones}};
    const double length = 18 + 4 * next_random(seed);
    const double longer = length * (1 + next_random(seed));
    for (ks_stitch_type type = KS_KNIT; type <= KS_NONE; type++) {
        d->zones[type] = (ks_zone){.type = type, .length = type < KS_MISS ? length : 0};
    }
    d->zones[LONG_KNIT] = (ks_zone){.type = KS_KNIT, .length = longer};
    d->zones[LONG_PURL] = (ks_zone){.type = KS_PURL, .length = longer};
}

/* Each edge wanders by up to two wales a course. */
static void shape_edges(design *d, uint64_t *seed) {
    const int wales = d->chart.wales;
    for (int side = 0; side < 2; side++) {
        int inset = random_below(seed, 3);
        for (int course = 0; course < d->chart.courses; course++) {
            inset += next_random(seed) < 0.4 ? random_below(seed, 5) - 2 : 0;
            int deepest = (wales - 2) / 2;
            inset = (int)ks_clamp(inset, 0, deepest);
            for (int i = 0; i < inset; i++) {
                d->tile[course * wales + (side == 0 ? i : wales - 1 - i)] = KS_NONE;
            }
        }
    }
}

static void draw_mixed(design *d, uint64_t *seed) {
    const int wales = 6 + random_below(seed, 7);
    const int courses = 6 + random_below(seed, 7);
    begin(d, wales, courses, seed);
    const double purls = random_below(seed, 4) / 6.0;
    const double tucks = 0.2 * next_random(seed);
    const double misses = 0.15 * next_random(seed);
    const double holes = 0.03 * random_below(seed, 3);
    const int lengthened = random_below(seed, 4); /* nowhere, in bands, at one side, or anywhere */
    for (int n = 0; n < wales * courses; n++) {
        const bool longer[] = {false, n / wales / 2 % 2, n % wales < wales / 2,
                               next_random(seed) < 0.3};
        const double pick = next_random(seed);
        int loop = (next_random(seed) < purls) + (longer[lengthened] ? LONG_KNIT : KS_KNIT);
        d->tile[n] = (uint8_t)(pick < holes                    ? KS_NONE
                               : pick < holes + tucks          ? KS_TUCK
                               : pick < holes + tucks + misses ? KS_MISS
                                                               : loop);
    }
    if (next_random(seed) < 0.5) {
        shape_edges(d, seed);
    }
    for (int n = wales; n < wales * courses; n++) { /* an empty needle has no loop to hold */
        if (d->tile[n - wales] == KS_NONE && (d->tile[n] == KS_TUCK || d->tile[n] == KS_MISS)) {
            d->tile[n] = KS_KNIT;
        }
    }
}

/* Blocks of tucks or misses, up to three wide and four deep, on a plain ground. */
static void draw_card(design *d, uint64_t *seed) {
    const int wales = 4 + random_below(seed, 3);
    const int courses = 5 + random_below(seed, 4);
    begin(d, wales, courses, seed);
    const uint8_t type = next_random(seed) < 0.6 ? KS_TUCK : KS_MISS;
    for (int blocks = 1 + random_below(seed, 3); blocks > 0; blocks--) {
        const int wide = 1 + random_below(seed, 3);
        const int deep = 1 + random_below(seed, 4);
        const int wale = random_below(seed, wales);
        const int course = 1 + random_below(seed, courses - deep);
        bool clear = true;
        for (int n = 0; n < (wide + 2) * (deep + 2); n++) {
            int across = (wale + wales - 1 + n % (wide + 2)) % wales;
            int up = (course - 1 + n / (wide + 2)) % courses;
            bool beside = n % (wide + 2) == 0 || n % (wide + 2) == wide + 1;
            bool beyond = n < wide + 2 || n >= (wide + 2) * (deep + 1);
            clear = clear && ((beside && beyond) || d->tile[up * wales + across] == KS_KNIT);
        }
        for (int n = 0; clear && n < wide * deep; n++) {
            d->tile[(course + n / wide) * wales + (wale + n % wide) % wales] = type;
        }
    }
    d->chart.wales = 2 * wales + 1;
    d->chart.courses = 2 * courses + 2;
}

static void print_design(const design *d) {
    for (int course = d->chart.courses - 1; course >= 0; course--) {
        for (int wale = 0; wale < d->chart.wales; wale++) {
            fputc(LETTERS[ks_chart_zone_at(&d->chart, wale, course)], stdout);
        }
        fputc(' ', stdout);
    }
    printf("%.3f %.3f\n", d->zones[KS_KNIT].length, d->zones[LONG_KNIT].length);
}

static bool stays_knitted(void (*draw_design)(design *, uint64_t *), int number) {
    uint64_t seed = 2654435761U * (uint64_t)(number + 1);
    const ks_settings settings = everyday_settings();
    design d;
    ks_graph graph;
    do {
        draw_design(&d, &seed);
        graph = ks_chart_graph(&d.chart, KS_PANEL, &settings.model);
    } while (!ks_chart_check(&graph, &(ks_error){0}));
    swatch s;
    cast_on(&s, ks_team_alone(), &d.chart, settings);
    const relaxing done = relax(&s, number % MIXED_A_CARD == 0 ? WATCHED_STEPS : 0);
    const ks_damage damage = damage_of(&s);
    release(&s);
    bool sound = done.converged && done.crossings == 0 && damage.links_broken == 0;
    if (!sound) {
        printf("seed %d: %d steps, %d crossings, %d broken links from wale %d, course %d: ", number,
               done.steps, done.crossings, (int)damage.links_broken, damage.places[0].wale + 1,
               damage.places[0].course + 1);
        print_design(&d);
    }
    return sound;
}

static void test_mixed_charts(void **state) {
    (void)state;
    int failures = 0;
    for (int number = first_seed; number < end_seed; number++) {
        failures += !stays_knitted(draw_mixed, number);
    }
    assert_int_equal(failures, 0);
}

static void test_punch_cards(void **state) {
    (void)state;
    int failures = 0;
    for (int number = first_seed / MIXED_A_CARD; number < end_seed / MIXED_A_CARD; number++) {
        failures += !stays_knitted(draw_card, number);
    }
    assert_int_equal(failures, 0);
}

int main(int count, char **arguments) {
    if (count == 3) {
        first_seed = (int)strtol(arguments[1], NULL, 10);
        end_seed = (int)strtol(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_mixed_charts),
                                       cmocka_unit_test(test_punch_cards)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
