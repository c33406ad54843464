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
