/* What a chart's zones say, whatever their places. */
#include "base/vec3.h"
#include "chart/compiler.h"

bool ks_chart_has_type(const ks_chart *chart, ks_stitch_type type) {
    for (int zone = 0; zone < chart->zone_count; zone++) {
        if (chart->zones[zone].type == type) {
            return true;
        }
    }
    return false;
}

bool ks_chart_has_moves(const ks_chart *chart) {
    for (int zone = 0; zone < chart->zone_count; zone++) {
        if (chart->zones[zone].move != 0) {
            return true;
        }
    }
    return false;
}

static bool has_several_yarns(const ks_chart *chart) {
    const ks_zone *first = NULL;
    for (const ks_zone *zone = chart->zones; zone < chart->zones + chart->zone_count; zone++) {
        first = first == NULL && zone->type != KS_NONE ? zone : first;
        if (zone->type != KS_NONE && zone->yarn != first->yarn) {
            return true;
        }
    }
    return false;
}

/* Whether the moved stitches from `wale` on reach an edge of their course, or of the next. */
static bool moves_with_edge(const ks_chart *chart, int wale, int course, int way) {
    for (; wale >= 0 && wale < chart->wales; wale += way) {
        const ks_zone *zone = &chart->zones[ks_chart_zone_at(chart, wale, course)];
        if (zone->move == 0) {
            return zone->type == KS_NONE;
        }
        if (course + 1 < chart->courses &&
            chart->zones[ks_chart_zone_at(chart, wale, course + 1)].type == KS_NONE) {
            return true;
        }
    }
    return true;
}

bool ks_chart_is_only_fashioned(const ks_chart *chart) {
    bool fashioned = ks_chart_has_type(chart, KS_NONE) && !has_several_yarns(chart);
    for (int course = 0; fashioned && course < chart->tile_courses; course++) {
        for (int wale = 0; fashioned && wale < chart->tile_wales; wale++) {
            fashioned = chart->zones[ks_chart_zone_at(chart, wale, course)].move == 0 ||
                        moves_with_edge(chart, wale, course, -1) ||
                        moves_with_edge(chart, wale, course, 1);
        }
    }
    return fashioned;
}

bool ks_chart_needs_machine(const ks_chart *chart, ks_form form) {
    return ks_chart_has_moves(chart) || has_several_yarns(chart) ||
           (form == KS_TUBE && ks_chart_has_type(chart, KS_NONE));
}

double ks_shortest_loop(const ks_chart *chart) {
    double shortest = ks_longest_loop(chart);
    for (int i = 0; i < chart->zone_count; i++) {
        if (ks_forms_loop(chart->zones[i].type)) {
            shortest = ks_min(shortest, chart->zones[i].length);
        }
    }
    return shortest;
}

double ks_longest_loop(const ks_chart *chart) {
    double longest = 0;
    for (int i = 0; i < chart->zone_count; i++) {
        if (ks_forms_loop(chart->zones[i].type)) {
            longest = ks_max(longest, chart->zones[i].length);
        }
    }
    return longest;
}
