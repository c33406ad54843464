#include "design/structure.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "chart/compiler.h"

enum { WIDEST_RIB = 12, MOST_NAMED_STITCHES = 2 * WIDEST_RIB };

/* A welt repeats within so many courses, after as many of set-up at most. */
enum { WELT_REPEAT = 4 };

/* A repeat from the cast-on up, with `k` for knit and `p` for purl. */
typedef struct named_repeat {
    const char *name;
    int wales;
    char stitches[MOST_NAMED_STITCHES + 1];
} named_repeat;

static const named_repeat NAMED[] = {{"jersey", 1, "k"},
                                     {"singlejersey", 1, "k"},
                                     {"plain", 1, "k"},
                                     {"stockinette", 1, "k"},
                                     {"stockingstitch", 1, "k"},
                                     {"reversejersey", 1, "p"},
                                     {"reversestockinette", 1, "p"},
                                     {"garter", 1, "kp"},
                                     {"seed", 2, "kppk"},
                                     {"moss", 2, "kpkppkpk"},
                                     {"rib", 2, "kp"}};

static ks_structure *finish(ks_structure *structure, const char *name, ks_pool *pool,
                            ks_error *error) {
    ks_append(structure->name, KS_NAME_SIZE, "%s", name);
    structure->gauges = KS_NEW(pool, ks_zone_gauges, structure->chart.zone_count);
    return ks_pattern_create(&structure->pattern, &structure->chart, pool, error) ? structure
                                                                                  : NULL;
}

static ks_structure *blank(int wales, int courses, ks_pool *pool, ks_error *error) {
    ks_structure *structure = KS_NEW(pool, ks_structure, 1);
    uint8_t *tile = KS_NEW(pool, uint8_t, (size_t)wales * (size_t)courses);
    if (!ks_pool_check(pool, error)) {
        return NULL;
    }
    structure->chart = (ks_chart){wales, courses, wales, courses, .tile = tile};
    return structure;
}

static ks_structure *copy_courses(const ks_chart *chart, int first_course, int courses,
                                  ks_pool *pool, ks_error *error) {
    const bool is_whole = courses == chart->courses;
    ks_structure *structure =
        blank(chart->tile_wales, is_whole ? chart->tile_courses : courses, pool, error);
    if (structure == NULL) {
        return NULL;
    }
    ks_chart *own = &structure->chart;
    for (int course = 0; course < own->tile_courses; course++) {
        memcpy(own->tile + (size_t)course * (size_t)own->tile_wales,
               chart->tile + (size_t)((first_course + course) % chart->tile_courses) *
                                 (size_t)own->tile_wales,
               (size_t)own->tile_wales);
    }
    own->wales = chart->wales;
    own->courses = courses;
    own->zones = chart->zones;
    own->zone_count = chart->zone_count;
    return structure;
}

ks_structure *ks_structure_of_chart(const ks_chart *chart, int first_course, int courses,
                                    const char *name, ks_pool *pool, ks_error *error) {
    ks_structure *structure = copy_courses(chart, first_course, courses, pool, error);
    return structure != NULL ? finish(structure, name, pool, error) : NULL;
}

/* In lower case, without spaces or signs, and with `x` for a multiplication sign. */
static void squeeze(const char *name, char word[KS_NAME_SIZE]) {
    size_t size = 0;
    for (; *name != '\0' && size + 1 < KS_NAME_SIZE; name++) {
        if (strncmp(name, "\u00d7", strlen("\u00d7")) == 0) {
            word[size++] = 'x';
        } else if ((unsigned char)*name < 0x80 && isalnum((unsigned char)*name)) {
            word[size++] = (char)tolower((unsigned char)*name);
        }
    }
    word[size] = '\0';
}

static const char *after(const char *word, const char *start) {
    return strncmp(word, start, strlen(start)) == 0 ? word + strlen(start) : word;
}

/* `2x2rib`, `rib2x2` or `k2p2`. */
static bool read_rib(const char *word, named_repeat *repeat) {
    char *rest = NULL;
    const long knits = strtol(after(after(word, "rib"), "k"), &rest, 10);
    if (*rest != 'x' && *rest != 'p') {
        return false;
    }
    const long purls = strtol(rest + 1, &rest, 10);
    if (*after(rest, "rib") != '\0' || knits < 1 || knits > WIDEST_RIB || purls < 1 ||
        purls > WIDEST_RIB) {
        return false;
    }
    *repeat = (named_repeat){.wales = (int)(knits + purls)};
    memset(repeat->stitches, 'k', (size_t)knits);
    memset(repeat->stitches + knits, 'p', (size_t)purls);
    return true;
}

static bool find_repeat(const char *word, named_repeat *repeat) {
    for (size_t i = 0; i < sizeof NAMED / sizeof *NAMED; i++) {
        const char *rest = after(word, NAMED[i].name);
        if (rest != word && *after(rest, "stitch") == '\0') {
            *repeat = NAMED[i];
            return true;
        }
    }
    return read_rib(word, repeat);
}

/* The commonest zone of a type in a chart, or -1. */
static int commonest(const ks_chart *chart, ks_stitch_type type) {
    int64_t uses[KS_MAX_ZONES] = {0};
    for (size_t n = 0; n < (size_t)chart->tile_wales * (size_t)chart->tile_courses; n++) {
        uses[chart->tile[n]]++;
    }
    int best = -1;
    for (int zone = 0; zone < chart->zone_count; zone++) {
        if (chart->zones[zone].type == type && (best < 0 || uses[zone] > uses[best])) {
            best = zone;
        }
    }
    return best;
}

static uint8_t with_length(ks_palette *palette, int zone, double length) {
    ks_zone changed = palette->zones[zone];
    if (isnan(length) || length == changed.length) {
        return (uint8_t)zone;
    }
    changed.length = length;
    return ks_palette_find(palette, changed);
}

static uint8_t zone_for(const ks_chart *given, ks_stitch_type type, double length,
                        ks_palette *palette) {
    int zone = commonest(given, type);
    zone = zone >= 0 ? zone : commonest(given, type == KS_KNIT ? KS_PURL : KS_KNIT);
    return with_length(palette, ks_palette_vary(palette, zone >= 0 ? zone : 0, type, 0), length);
}

/* The chart's stitches keep their proportions, and the longest takes the length. */
static void set_length(ks_chart *chart, double length, ks_palette *palette) {
    const double scale = length / ks_longest_loop(chart);
    uint8_t changed[KS_MAX_ZONES] = {0};
    for (int zone = 0; zone < chart->zone_count; zone++) {
        changed[zone] =
            with_length(palette, zone, ks_round_length(chart->zones[zone].length * scale));
    }
    for (size_t n = 0; n < (size_t)chart->tile_wales * (size_t)chart->tile_courses; n++) {
        chart->tile[n] = changed[chart->tile[n]];
    }
}

ks_structure *ks_structure_named(const char *name, double stitch_length, const ks_chart *given,
                                 ks_palette *palette, ks_pool *pool, ks_error *error) {
    char word[KS_NAME_SIZE];
    named_repeat repeat;
    ks_structure *structure = NULL;
    squeeze(name, word);
    if (*name == '\0' || strcmp(word, "chart") == 0) {
        name = "the case's chart";
        structure = copy_courses(given, 0, given->courses, pool, error);
        if (structure != NULL && !isnan(stitch_length)) {
            set_length(&structure->chart, stitch_length, palette);
        }
    } else if (find_repeat(word, &repeat)) {
        const int count = (int)strlen(repeat.stitches);
        structure = blank(repeat.wales, count / repeat.wales, pool, error);
        for (int n = 0; structure != NULL && n < count; n++) {
            structure->chart.tile[n] = zone_for(
                given, repeat.stitches[n] == 'k' ? KS_KNIT : KS_PURL, stitch_length, palette);
        }
    } else {
        ks_error_set(error, KS_BAD_INPUT,
                     "no structure is called `%s`. Write jersey, reverse jersey, a rib such as "
                     "2x2 rib, garter, seed or moss; or draw it as the case's chart, and write "
                     "chart",
                     name);
    }
    if (structure == NULL || !ks_palette_check(palette, error)) {
        return NULL;
    }
    structure->chart.zones = palette->zones;
    structure->chart.zone_count = palette->count;
    return finish(structure, name, pool, error);
}

void ks_structure_pitches(const ks_structure *structure, double scale,
                          ks_pitch pitches[KS_MAX_ZONES]) {
    for (int zone = 0; zone < structure->chart.zone_count; zone++) {
        pitches[zone] = ks_gauges_at(&structure->gauges[zone], scale);
    }
}

static bool are_alike(const ks_chart *chart, int course, int other) {
    int wale = 0;
    while (wale < chart->tile_wales &&
           ks_chart_zone_at(chart, wale, course) == ks_chart_zone_at(chart, wale, other)) {
        wale++;
    }
    return wale == chart->tile_wales;
}

static bool is_textured(const ks_chart *chart, int first_course, int courses) {
    const ks_stitch_type type = chart->zones[ks_chart_zone_at(chart, 0, first_course)].type;
    bool differs = false;
    for (int course = first_course; course < first_course + courses; course++) {
        for (int wale = 0; wale < chart->tile_wales; wale++) {
            differs |= chart->zones[ks_chart_zone_at(chart, wale, course)].type != type;
        }
    }
    return differs;
}

int ks_welt_courses(const ks_chart *chart) {
    const int most = chart->tile_courses / 2;
    int welt = 0;
    for (int start = 0; start < WELT_REPEAT; start++) {
        for (int repeat = 1; repeat <= WELT_REPEAT; repeat++) {
            int end = start + repeat;
            while (end <= most && are_alike(chart, end, end - repeat)) {
                end++;
            }
            if (end <= most && end > welt && end - start >= 2 * repeat &&
                is_textured(chart, start, repeat)) {
                welt = end;
            }
        }
    }
    return welt;
}
