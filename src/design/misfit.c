#include "design/misfit.h"

#include <stdlib.h>

/* Counts change in steps, so a course may have the width that is wanted this many courses away. */
static const double COURSE_SLACK = 1.5;

/* No count is changed to undo the pull of a welt, so a width may be off by that pull, and by this
 * many times our estimate of it. */
static const double PULL_SLACK = 1.5;

/* A flare is so many courses deep, or this share of as many as its end has stitches. */
static const double LEAST_FLARE = 4, FLARE_REACH = 0.2;

typedef struct range {
    double low, high;
} range;

typedef struct judge {
    const ks_draft *draft;
    int section;   /* at the last height asked for */
    double bottom; /* of that section */
} judge;

/* The knitted width, without any neck. NAN where no width is wanted of a single course. */
static double wanted_at(judge *j, double height) {
    const ks_piece_section *sections = j->draft->sections;
    while (j->section > 0 && height < j->bottom) {
        j->bottom -= sections[--j->section].height;
    }
    while (j->section + 1 < j->draft->section_count &&
           height > j->bottom + sections[j->section].height) {
        j->bottom += sections[j->section++].height;
    }
    const ks_piece_section *own = &sections[j->section];
    const double share = ks_clamp((height - j->bottom) / own->height, 0, 1);
    return own->role == KS_BODY ? ks_between(own->widths, share) - ks_between(own->necks, share)
                                : NAN;
}

static range wanted_near(judge *j, double height, double reach) {
    range wanted = {INFINITY, -INFINITY};
    for (int step = -2; step <= 2; step++) {
        const double width = wanted_at(j, height + step * reach / 2);
        if (isnan(width)) {
            return (range){-INFINITY, INFINITY};
        }
        wanted = (range){ks_min(wanted.low, width), ks_max(wanted.high, width)};
    }
    return wanted;
}

/* The mean over a repeat, since a pattern's courses differ; and over a pair at least, since so do
 * those with and without a transfer. */
static double width_of(const ks_draft *draft, ks_shape shape, int course) {
    const int *start = &draft->starts[draft->courses[course].section];
    const double half = ks_min(ks_max(ks_draft_structure(draft, course)->pattern.up.step, 2) / 2,
                               ks_min(course - start[0], start[1] - 1 - course) + 0.5);
    double sum = 0;
    for (int n = -(int)half; n <= (int)half; n++) {
        sum += ks_min(1, half + 0.5 - abs(n)) * shape.courses.levels[course + n].width;
    }
    return sum / (2 * half);
}

static double pitch_of(const ks_draft *draft, ks_shape shape, int course) {
    return shape.courses.levels[course].width / ks_draft_stitches(draft, course);
}

/* What the cast-on or the bind-off adds to a course near it. Even shaping does not follow that. */
static double flare_of(const ks_draft *draft, ks_shape shape, int course) {
    const int last = draft->course_count - 1;
    const int end = 2 * course < last ? 0 : last;
    const int depth =
        (int)ks_min(ks_max(LEAST_FLARE, FLARE_REACH * ks_draft_stitches(draft, end)), last / 4.0);
    const double foot = pitch_of(draft, shape, abs(end - depth));
    return abs(course - end) < depth &&
                   draft->sections[draft->courses[course].section].trend != KS_STRAIGHT
               ? ks_max(pitch_of(draft, shape, course) - foot, 0) * ks_draft_stitches(draft, course)
               : 0;
}

double ks_welt_width(const ks_draft *draft, int section, ks_shape shape) {
    const int start = draft->starts[section];
    const int aimed = ks_draft_welt_courses(draft, section);
    const int courses = aimed > 0 ? aimed : draft->starts[section + 1] - start;
    double sum = 0;
    for (int course = start; course < start + courses; course++) {
        sum += shape.courses.levels[course].width * draft->courses[course].span /
               ks_draft_stitches(draft, course);
    }
    return sum / courses;
}

double ks_allowed_width(const ks_draft *draft) {
    double pitch = 0;
    for (int course = 0; course < draft->course_count; course++) {
        pitch += draft->courses[course].pitch / draft->course_count;
    }
    return draft->repeat * pitch;
}

static void note(ks_misfit *misfit, double off, double allowed, double height) {
    if (fabs(off) / allowed > misfit->worst) {
        *misfit = (ks_misfit){.width = off, .height = height, .worst = fabs(off) / allowed};
    }
}

static ks_misfit width_misfit(const ks_draft *draft, ks_shape shape, double *mean) {
    const double allowed = ks_allowed_width(draft);
    judge j = {.draft = draft};
    ks_misfit misfit = {0};
    double sum = 0;
    for (int course = 0; course < draft->course_count; course++) {
        const ks_draft_course *own = &draft->courses[course];
        const ks_piece_section *section = &draft->sections[own->section];
        const double height = shape.courses.levels[course].height;
        if (section->role == KS_BODY) {
            const range wanted = wanted_near(&j, height, COURSE_SLACK * own->rise);
            const double pull = PULL_SLACK * own->pull * ks_draft_stitches(draft, course);
            const double width = width_of(draft, shape, course);
            const double off =
                width - ks_clamp(width, wanted.low + ks_min(pull, 0),
                                 wanted.high + ks_max(pull, 0) + flare_of(draft, shape, course));
            note(&misfit, off, own->neck > 0 ? 2 * allowed : allowed, height);
            sum += fabs(off);
        } else if (section->welt_height > 0 && course == draft->starts[own->section]) {
            const double off =
                ks_welt_width(draft, own->section, shape) - section->widths[KS_BOTTOM];
            note(&misfit, off, allowed, height + (section->welt_height - own->rise) / 2);
            sum += fabs(off) * (draft->starts[own->section + 1] - course);
        }
    }
    if (mean != NULL) {
        *mean = sum / draft->course_count / allowed;
    }
    return misfit;
}

ks_misfit ks_draft_misfit(const ks_draft *draft, ks_shape shape, bool lengths_vary, double *mean) {
    ks_misfit misfit = width_misfit(draft, shape, mean);
    misfit.length = shape.length - ks_draft_wanted_length(draft);
    const int repeat = ks_draft_structure(draft, draft->course_count - 1)->pattern.up.step;
    const double allowed =
        shape.length * (lengths_vary ? KS_SIZE_TOLERANCE : (double)repeat / draft->course_count);
    misfit.worst = ks_max(misfit.worst, fabs(misfit.length) / allowed);
    return misfit;
}
