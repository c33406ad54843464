#include "design/gauges.h"

#include <stdlib.h>

#include "base/text.h"

ks_pitch ks_gauges_at(const ks_zone_gauges *gauges, double scale) {
    double range = log(gauges->most_scale / gauges->least_scale);
    double place = range > 0 ? log(scale / gauges->least_scale) / range * (KS_GAUGE_SCALES - 1) : 0;
    int level = (int)ks_clamp(place, 0, KS_GAUGE_SCALES - 2);
    ks_pitch low = gauges->pitches[level];
    ks_pitch high = gauges->pitches[level + 1];
    return (ks_pitch){low.wale + (place - level) * (high.wale - low.wale),
                      low.course + (place - level) * (high.course - low.course)};
}

ks_pitch ks_pitch_of_course(const ks_pattern *pattern, const ks_pitch *zones, int courses,
                            int course) {
    const float *shares = ks_pattern_shares(pattern, courses, course);
    ks_pitch sum = {0};
    double knitted = 0;
    for (int zone = 0; zone < pattern->chart->zone_count; zone++) {
        sum.wale += shares[zone] * zones[zone].wale;
        sum.course += shares[zone] * zones[zone].course;
        knitted += zones[zone].course > 0 ? shares[zone] : 0;
    }
    return (ks_pitch){sum.wale, knitted > 0 ? sum.course / knitted : 0};
}

double ks_round_length(double length) {
    char digits[KS_NUMBER_SIZE];
    (void)snprintf(digits, sizeof digits, "%.3e", length);
    return strtod(digits, NULL);
}
