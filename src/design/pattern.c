#include "design/pattern.h"

#include <string.h>

#include "base/vec3.h"
#include "start/motif.h"
#include "yarn/material.h"

/* A chart up to this size that shows no repeat is one repeat itself; a larger one is a picture. */
enum { LONGEST_BARE_REPEAT = 24 };

enum { LEAST_COUNT = 4 };

static int lesser(int a, int b) {
    return a < b ? a : b;
}

/* The stitches that differ from the one `shift` further along an axis, counted up to `enough`. */
static int64_t count_unlike(const ks_chart *chart, bool up, int shift, int64_t enough) {
    int across_shift = up ? 0 : shift;
    int up_shift = up ? shift : 0;
    int wales = lesser(chart->tile_wales, chart->wales - across_shift);
    int courses = lesser(chart->tile_courses, chart->courses - up_shift);
    int64_t unlike = 0;
    for (int course = 0; course < courses && unlike < enough; course++) {
        for (int wale = 0; wale < wales && unlike < enough; wale++) {
            unlike += ks_chart_zone_at(chart, wale, course) !=
                      ks_chart_zone_at(chart, wale + across_shift, course + up_shift);
        }
    }
    return unlike;
}

static ks_pattern_axis picture_axis(const ks_chart *chart, bool up) {
    ks_pattern_axis axis = {.source = up ? chart->courses : chart->wales, .step = 1};
    int64_t fewest = INT64_MAX;
    for (int shift = 1; shift <= lesser(KS_MOTIF_SIDE, axis.source / 4); shift++) {
        int64_t unlike = count_unlike(chart, up, shift, fewest);
        if (unlike < fewest) {
            fewest = unlike;
            axis.step = shift;
        }
    }
    return axis;
}

static ks_pattern_axis find_axis(const ks_chart *chart, bool up) {
    int side = up ? chart->courses : chart->wales;
    int tile = up ? chart->tile_courses : chart->tile_wales;
    int period = 1;
    while (period < tile && (2 * period > side || count_unlike(chart, up, period, 1) > 0)) {
        period++;
    }
    bool repeats = period < side || side <= LONGEST_BARE_REPEAT;
    ks_pattern_axis axis = repeats && !ks_chart_has_type(chart, KS_NONE)
                               ? (ks_pattern_axis){.tiled = true, .source = period, .step = period}
                               : picture_axis(chart, up);
    axis.least = axis.source % axis.step + (LEAST_COUNT + axis.step - 1) / axis.step * axis.step;
    return axis;
}

int ks_pattern_count(ks_pattern_axis axis, double wanted) {
    int most_steps = (KS_MAX_SIDE - axis.least) / axis.step;
    return axis.least +
           axis.step * (int)ks_clamp(round((wanted - axis.least) / axis.step), 0, most_steps);
}

static int source_of(ks_pattern_axis axis, int count, int index) {
    int strips = count / axis.step;
    int strip = index / axis.step;
    if (axis.tiled) {
        return index % axis.step;
    }
    if (strip == strips) {
        return axis.source - (count - index);
    }
    int source_strips = axis.source / axis.step;
    return (int)((strip + 0.5) * source_strips / strips) * axis.step + index % axis.step;
}

const float *ks_pattern_shares(const ks_pattern *pattern, int courses, int course) {
    return pattern->shares +
           (size_t)source_of(pattern->up, courses, course) * (size_t)pattern->chart->zone_count;
}

bool ks_pattern_create(ks_pattern *pattern, const ks_chart *chart, ks_pool *pool, ks_error *error) {
    *pattern = (ks_pattern){
        .chart = chart, .across = find_axis(chart, false), .up = find_axis(chart, true)};
    pattern->shares = KS_NEW(pool, float, (size_t)pattern->up.source *(size_t)chart->zone_count);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    float *shares = pattern->shares;
    for (int course = 0; course < pattern->up.source; course++, shares += chart->zone_count) {
        for (int wale = 0; wale < pattern->across.source; wale++) {
            shares[ks_chart_zone_at(chart, wale, course)]++;
        }
        for (int zone = 0; zone < chart->zone_count; zone++) {
            shares[zone] /= (float)pattern->across.source;
        }
    }
    return true;
}

int ks_pattern_zone_at(const ks_pattern *pattern, int wales, int courses, int wale, int course) {
    return ks_chart_zone_at(pattern->chart, source_of(pattern->across, wales, wale),
                            source_of(pattern->up, courses, course));
}

int ks_pattern_even_start(const ks_pattern *pattern, int wales) {
    const int step = pattern->across.step;
    for (int start = 0; pattern->across.tiled && start < step; start++) {
        bool mirrors = true;
        for (int n = 0; mirrors && n < step * pattern->up.source; n++) {
            const int wale = n % step;
            mirrors = ks_chart_zone_at(pattern->chart, (start + wale) % step, n / step) ==
                      ks_chart_zone_at(pattern->chart, (start + step + wales - 1 - wale) % step,
                                       n / step);
        }
        if (mirrors) {
            return start;
        }
    }
    return 0;
}

/* Scaling a shaped picture may leave a tuck or a miss with no loop beneath it. */
static void start_wales_with_loops(ks_chart *chart) {
    uint8_t loop = 0;
    while (!ks_forms_loop(chart->zones[loop].type)) {
        loop++;
    }
    const size_t wales = (size_t)chart->tile_wales;
    for (size_t n = wales; n < wales * (size_t)chart->tile_courses; n++) {
        ks_stitch_type type = chart->zones[chart->tile[n]].type;
        if ((type == KS_TUCK || type == KS_MISS) &&
            chart->zones[chart->tile[n - wales]].type == KS_NONE) {
            chart->tile[n] = loop;
        }
    }
}

bool ks_pattern_draw(const ks_pattern *pattern, int wales, int courses, ks_chart *chart,
                     ks_pool *pool, ks_error *error) {
    const ks_chart *source = pattern->chart;
    *chart = (ks_chart){.wales = wales,
                        .courses = courses,
                        .tile_wales = pattern->across.tiled ? pattern->across.step : wales,
                        .tile_courses = pattern->up.tiled ? pattern->up.step : courses,
                        .zone_count = source->zone_count,
                        .zones = KS_NEW(pool, ks_zone, source->zone_count)};
    chart->tile = KS_NEW(pool, uint8_t, (size_t)chart->tile_wales * (size_t)chart->tile_courses);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    memcpy(chart->zones, source->zones, (size_t)source->zone_count * sizeof(ks_zone));
    uint8_t *stitch = chart->tile;
    for (int course = 0; course < chart->tile_courses; course++) {
        for (int wale = 0; wale < chart->tile_wales; wale++) {
            *stitch++ = (uint8_t)ks_pattern_zone_at(pattern, wales, courses, wale, course);
        }
    }
    if (ks_longest_loop(chart) > 0) {
        start_wales_with_loops(chart);
    }
    return true;
}
