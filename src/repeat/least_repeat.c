#include "repeat/least_repeat.h"

/* A repeat is one block on one process. */
enum { MOST_STITCHES = 256 * 256 };

static bool repeats(const ks_chart *tile, int across, int up) {
    if (tile->wales % (across > 0 ? across : 1) != 0 || tile->courses % (up > 0 ? up : 1) != 0) {
        return false;
    }
    for (int course = 0; course + up < tile->courses; course++) {
        for (int wale = 0; wale + across < tile->wales; wale++) {
            if (ks_chart_zone_at(tile, wale, course) !=
                ks_chart_zone_at(tile, wale + across, course + up)) {
                return false;
            }
        }
    }
    return true;
}

bool ks_least_repeat(const ks_chart *chart, ks_chart *repeat, ks_pool *pool, ks_error *error) {
    ks_chart tile = *chart;
    tile.wales = chart->wales < chart->tile_wales ? chart->wales : chart->tile_wales;
    tile.courses = chart->courses < chart->tile_courses ? chart->courses : chart->tile_courses;
    int wales = 1;
    int courses = 1;
    while (!repeats(&tile, wales, 0)) {
        wales++;
    }
    while (!repeats(&tile, 0, courses)) {
        courses++;
    }
    if ((double)wales * courses > MOST_STITCHES) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "the chart's repeat is %d x %d stitches, and an endless fabric takes at most "
            "%d. Crop the chart to one repeat, or use `knitsim run`",
            wales, courses, MOST_STITCHES);
    }
    *repeat = (ks_chart){wales,
                         courses,
                         wales,
                         courses,
                         KS_NEW(pool, uint8_t, wales * courses),
                         chart->zone_count,
                         .zones = chart->zones};
    for (int n = 0; repeat->tile != NULL && n < wales * courses; n++) {
        repeat->tile[n] = (uint8_t)ks_chart_zone_at(chart, n % wales, n / wales);
    }
    return ks_pool_check(pool, error);
}

/* One way of looking at a repeat. */
typedef struct view {
    int wale, course; /* that come first */
    bool mirrored, from_behind;
} view;

static int zone_in(const ks_chart *repeat, view v, int n) {
    int across = n % repeat->wales;
    return ks_chart_zone_at(repeat, v.wale + (v.mirrored ? repeat->wales - across : across),
                            v.course + n / repeat->wales);
}

static ks_stitch_type type_in(const ks_zone *zone, view v) {
    bool turned = v.from_behind && (zone->type == KS_KNIT || zone->type == KS_PURL);
    return turned ? (ks_stitch_type)(KS_KNIT + KS_PURL - zone->type) : zone->type;
}

static bool comes_before(const ks_chart *repeat, view a, view b) {
    for (int n = 0; n < repeat->wales * repeat->courses; n++) {
        const ks_zone *in_a = &repeat->zones[zone_in(repeat, a, n)];
        const ks_zone *in_b = &repeat->zones[zone_in(repeat, b, n)];
        if (type_in(in_a, a) != type_in(in_b, b)) {
            return type_in(in_a, a) < type_in(in_b, b);
        }
        if (in_a->length != in_b->length) {
            return in_a->length < in_b->length;
        }
    }
    return false;
}

bool ks_standard_repeat(const ks_chart *chart, ks_chart *repeat, ks_pool *pool, ks_error *error) {
    ks_chart least;
    if (!ks_least_repeat(chart, &least, pool, error)) {
        return false;
    }
    const int stitches = least.wales * least.courses;
    view first = {0};
    for (int n = 1; n < 4 * stitches; n++) {
        view v = {n / 4 % least.wales, n / 4 / least.wales, n % 2 == 1, n % 4 >= 2};
        first = comes_before(&least, v, first) ? v : first;
    }
    *repeat = least;
    repeat->tile = KS_NEW(pool, uint8_t, stitches);
    repeat->zones = KS_NEW(pool, ks_zone, least.zone_count);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (int n = 0; n < stitches; n++) {
        repeat->tile[n] = (uint8_t)zone_in(&least, first, n);
    }
    for (int zone = 0; zone < least.zone_count; zone++) {
        repeat->zones[zone] = least.zones[zone];
        repeat->zones[zone].type = type_in(&least.zones[zone], first);
    }
    return true;
}
