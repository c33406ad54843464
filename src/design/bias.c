#include "design/bias.h"

#include "design/misfit.h"

enum { SMOOTHED_COURSES = 5 }; /* either way */

double ks_bias_at(ks_profile bias, double height) {
    return bias.count > 0 ? ks_profile_at(bias, height) : 1;
}

/* Measured over predicted, across some courses of a section: the next draft's shapings will fall on
 * others. A shoulder's few stitches also set the width of its neck, so there it takes them all. */
static double width_ratio(const ks_draft *draft, ks_shape measured, int course) {
    const int *start = &draft->starts[draft->courses[course].section];
    const int reach =
        (int)ks_min(SMOOTHED_COURSES, ks_min(course - start[0], start[1] - 1 - course));
    double found = 0;
    double expected = 0;
    const bool has_neck = draft->courses[course].neck > 0;
    for (int n = has_neck ? start[0] : course - reach;
         n < (has_neck ? start[1] : course + reach + 1); n++) {
        found += measured.courses.levels[n].width;
        expected +=
            (draft->courses[n].pitch + draft->courses[n].pull) * ks_draft_stitches(draft, n);
    }
    return found / expected;
}

bool ks_bias_learn(ks_bias *bias, const ks_draft *draft, ks_shape measured, ks_pool *pool,
                   ks_error *error) {
    const ks_profile widths = {KS_NEW(pool, ks_level, draft->course_count), draft->course_count};
    const ks_profile rises = {KS_NEW(pool, ks_level, widths.count), widths.count};
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    double bottom = 0;
    for (const int *start = draft->starts; start < draft->starts + draft->section_count; start++) {
        /* One ratio for a section's rises keeps their sum, wherever the next courses fall. */
        const double foot = bottom;
        double unbiased = 0;
        for (int course = start[0]; course < start[1]; course++) {
            const ks_draft_course *own = &draft->courses[course];
            bottom += 2 * (measured.courses.levels[course].height - bottom);
            unbiased += own->rise / ks_bias_at(bias->rise, own->height);
        }
        for (int course = start[0]; course < start[1]; course++) {
            const double aimed = ks_draft_aimed_height(draft, course);
            widths.levels[course] = (ks_level){aimed, width_ratio(draft, measured, course) *
                                                          ks_bias_at(bias->width, aimed)};
            rises.levels[course] = (ks_level){aimed, (bottom - foot) / unbiased};
        }
    }
    /* New shaping moves the length, so once corrected widths will do, only the courses change. */
    const ks_shape of_any_length = {measured.courses, ks_draft_wanted_length(draft)};
    if (bias->width.count == 0 || ks_draft_misfit(draft, of_any_length, false, NULL).worst > 1) {
        bias->width = widths;
    }
    bias->rise = rises;
    bias->length = measured.length / bottom;
    return true;
}
