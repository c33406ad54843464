#include "measure/gauge.h"

/* Lower grades are let in until the sample is this share of the zone. */
static const double SMALLEST_SAMPLE = 0.1;

static int zones_in(const ks_surface_cell *cell) {
    return (int)ks_clamp(cell->loops, 1, KS_CELL_ZONES);
}

static bool has_zone(const ks_surface_cell *cell, int zone) {
    bool found = false;
    for (int i = 0; i < zones_in(cell); i++) {
        found = found || cell->zones[i] == zone;
    }
    return found;
}

/* A tube's courses turn all the way round it, and that is no roll. */
static bool is_in_roll(const ks_surface *tile, const ks_surface_cell *cell) {
    return ks_curl_of(tile, cell, KS_ALONG_WALE) > KS_ROLLED_TURN ||
           (!tile->result->grid.wraps && ks_curl_of(tile, cell, KS_ALONG_COURSE) > KS_ROLLED_TURN);
}

static int grade_of(const ks_surface *tile, int wale, int course, int zone) {
    bool one_zone = true;
    for (int distance = 1; distance <= KS_GAUGE_MARGIN; distance++) {
        for (int up = -distance; up <= distance; up++) {
            int stride = up == -distance || up == distance ? 1 : 2 * distance;
            for (int across = -distance; across <= distance; across += stride) {
                const ks_surface_cell *cell = ks_surface_at(tile, wale + across, course + up);
                if (cell == NULL) {
                    return distance - 1;
                }
                one_zone = one_zone && has_zone(cell, zone);
            }
        }
    }
    return KS_GAUGE_MARGIN + one_zone +
           (one_zone && !is_in_roll(tile, ks_surface_at(tile, wale, course)));
}

void ks_gauge_count(ks_gauge_tally *tallies, const ks_surface *tile, int wale, int course) {
    const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
    const double share = 1.0 / zones_in(cell);
    for (int i = 0; i < zones_in(cell); i++) {
        ks_gauge_tally *tally = &tallies[cell->zones[i]];
        int grade = grade_of(tile, wale, course, cell->zones[i]);
        ks_sum_add(&tally->grade[grade].cells, share);
        ks_sum_add(&tally->grade[grade].width, share * cell->along[KS_ALONG_COURSE].pitch);
        ks_sum_add(&tally->grade[grade].height, share * cell->along[KS_ALONG_WALE].pitch);
        ks_sum_add(&tally->grade[grade].yarn, share * cell->weighed_yarn);
    }
}

static ks_zone_gauge gauge_of(const ks_gauge_tally *tally) {
    double total = 0;
    for (int grade = 0; grade < KS_GAUGE_GRADES; grade++) {
        total += ks_sum_value(&tally->grade[grade].cells);
    }
    double sample = 0;
    double width = 0;
    double height = 0;
    double yarn = 0;
    for (int grade = KS_GAUGE_GRADES - 1; grade >= 0 && sample < SMALLEST_SAMPLE * total; grade--) {
        sample += ks_sum_value(&tally->grade[grade].cells);
        width += ks_sum_value(&tally->grade[grade].width);
        height += ks_sum_value(&tally->grade[grade].height);
        yarn += ks_sum_value(&tally->grade[grade].yarn);
    }
    return (ks_zone_gauge){0, width > 0 ? 100 * sample / width : 0,
                           height > 0 ? 100 * sample / height : 0, total,
                           sample > 0 ? yarn / sample : 0};
}

void ks_gauge_conclude(ks_team *team, ks_gauge_tally *tallies, int zone_count,
                       ks_zone_gauge *gauges) {
    ks_team_reduce(team, (ks_sum *)tallies, zone_count * (int)(sizeof *tallies / sizeof(ks_sum)),
                   NULL, 0);
    for (int zone = 0; zone < zone_count; zone++) {
        gauges[zone] = gauge_of(&tallies[zone]);
    }
}

double ks_yarn_per_area(const ks_zone_gauge *gauges, int zone_count) {
    double yarn = 0;
    double area = 0;
    for (const ks_zone_gauge *zone = gauges; zone < gauges + zone_count; zone++) {
        double density = zone->wales_per_10cm * zone->courses_per_10cm / (100 * 100);
        if (density > 0) {
            yarn += zone->cells * zone->cell_yarn;
            area += zone->cells / density;
        }
    }
    return area > 0 ? yarn / area : 0;
}
