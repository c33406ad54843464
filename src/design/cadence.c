#include "design/cadence.h"

#include <stdint.h>

#include "base/vec3.h"

/* A shaping may stray from its place by this share of an interval, or by this many courses. */
static const double STRAY_SHARE = 0.4, STRAY_COURSES = 1;

/* Shifts the courses to where they stray least, and tells whether that is little enough. */
static bool settle(ks_wanted_cadence wanted, double interval, int *courses) {
    double early = INFINITY;
    double late = -INFINITY;
    for (int i = 0; i < wanted.count; i++) {
        early = ks_min(early, courses[i] - (wanted.first + i * interval));
        late = ks_max(late, courses[i] - (wanted.first + i * interval));
    }
    const int room = wanted.highest - courses[wanted.count - 1];
    const int shift = (int)ks_min(ks_max(round(-(early + late) / 2), wanted.lowest), room);
    for (int i = 0; i < wanted.count; i++) {
        courses[i] += shift;
    }
    return shift >= wanted.lowest &&
           ks_max(late + shift, -(early + shift)) <= ks_max(STRAY_COURSES, STRAY_SHARE * interval);
}

/* Every `cycle` intervals come to the same number of courses. */
static bool try_cycle(ks_wanted_cadence wanted, double interval, int cycle, int *courses) {
    const int64_t total = (int64_t)round(cycle * interval);
    for (int i = 0; i < wanted.count; i++) {
        courses[i] = (int)((2 * total * i + cycle) / (2 * cycle));
    }
    return settle(wanted, interval, courses);
}

/* The knitters' "magic formula": so many short intervals, and then the rest one course longer. */
static bool try_two_intervals(ks_wanted_cadence wanted, double interval, int *courses) {
    const int shorter = (int)interval;
    bool found = false; /* fewer long ones leave room to start later */
    for (int longer = (int)round((interval - shorter) * (wanted.count - 1)); !found && longer > 0;
         longer--) {
        courses[0] = 0;
        for (int i = 1; i < wanted.count; i++) {
            courses[i] = courses[i - 1] + shorter + (i >= wanted.count - longer);
        }
        found = settle(wanted, interval, courses);
    }
    return found;
}

void ks_choose_cadence(ks_wanted_cadence wanted, int *courses) {
    const int intervals = wanted.count - 1;
    wanted.first = ks_clamp(wanted.first, wanted.lowest, wanted.highest - intervals);
    wanted.last = ks_clamp(wanted.last, wanted.first + intervals, wanted.highest);
    const double interval = intervals > 0 ? (wanted.last - wanted.first) / intervals : 1;
    bool found =
        try_cycle(wanted, interval, 1, courses) || try_two_intervals(wanted, interval, courses);
    for (int cycle = 2; !found && cycle < intervals; cycle++) {
        found = try_cycle(wanted, interval, cycle, courses);
    }
    for (int i = 0; !found && i < wanted.count; i++) {
        courses[i] = (int)round(wanted.first + i * interval);
    }
}
