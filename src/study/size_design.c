#include "study/size_design.h"

#include <stdlib.h>

#include "base/text.h"

static const double TOLERANCE = 0.01; /* when stitch lengths are free */

/* With counts and lengths both free, lengths move in such steps until whole counts fit. Each step
 * costs a little of the allowance, so that of two good fits the nearer wins. */
static const double SCALE_STEP = 0.001, STEP_COST = 0.005;
enum { MOST_SCALE_STEPS = 700, COUNT_PASSES = 3, LENGTH_SWEEPS = 200 };

static int zone_count(const ks_designer *d) {
    return d->pattern.chart->zone_count;
}

static bool is_shaped_here(const ks_designer *d) {
    return d->goal.profile.count > 0 && d->goal.vary != KS_VARY_LENGTHS;
}

static void scale_zone(ks_designer *d, int zone, double scale) {
    const ks_zone_gauges *gauges = &d->gauges[zone];
    d->design.scales[zone] = ks_clamp(scale, gauges->least_scale, gauges->most_scale);
    d->design.pitches[zone] = ks_gauges_at(gauges, d->design.scales[zone]);
}

static void scale_all(ks_designer *d, double scale) {
    for (int zone = 0; zone < zone_count(d); zone++) {
        scale_zone(d, zone, scale);
    }
}

double ks_designer_stitch_length(const ks_designer *designer, int zone) {
    double length = designer->pattern.chart->zones[zone].length;
    char digits[KS_NUMBER_SIZE];
    (void)snprintf(digits, sizeof digits, "%.3e", length * designer->design.scales[zone]);
    return designer->design.scales[zone] == 1 ? length : strtod(digits, NULL);
}

static double share_below(const ks_designer *d, int course) {
    return (course + 0.5) / d->design.courses;
}

static double width_bias_at(const ks_designer *d, int course) {
    return d->width_bias.count > 0 ? ks_profile_at(d->width_bias, share_below(d, course)) : 1;
}

/* The mean cell of a course: across all its wales, and up those that are knitted. */
static ks_pitch pitch_of_course(const ks_designer *d, int course) {
    const float *shares = ks_pattern_shares(&d->pattern, d->design.courses, course);
    ks_pitch sum = {0};
    double knitted = 0;
    for (int zone = 0; zone < zone_count(d); zone++) {
        ks_pitch pitch = d->design.pitches[zone];
        sum.wale += shares[zone] * pitch.wale;
        sum.course += shares[zone] * pitch.course;
        knitted += pitch.course > 0 ? shares[zone] : 0;
    }
    return (ks_pitch){sum.wale * width_bias_at(d, course),
                      knitted > 0 ? sum.course / knitted * d->length_bias : 0};
}

/* `levels` hold each course's wale pitch. The widest courses take whole repeats. */
static void choose_spans(ks_designer *d, const ks_level *levels) {
    ks_design *design = &d->design;
    double widest = 0;
    for (int course = 0; course < design->courses; course++) {
        double span = ks_profile_at(d->goal.profile, levels[course].height) / levels[course].width;
        design->spans[course] = (int)ks_clamp(round(span), 2, KS_MAX_SIDE);
        widest = ks_max(widest, design->spans[course]);
    }
    design->wales = ks_pattern_count(d->pattern.across, widest);
    for (int *span = design->spans; span < design->spans + design->courses; span++) {
        *span = *span >= ks_min(widest, design->wales) ? design->wales : *span;
    }
}

static bool predict(ks_designer *d, ks_error *error) {
    ks_design *design = &d->design;
    size_t count = (size_t)design->courses;
    ks_level *levels = ks_pool_reserve(&d->pool, design->predicted.courses.levels,
                                       &d->level_capacity, count, sizeof *levels);
    if (is_shaped_here(d)) {
        design->spans =
            ks_pool_reserve(&d->pool, design->spans, &d->span_capacity, count, sizeof(int));
    }
    if (!ks_pool_check(&d->pool, error)) {
        return false;
    }
    double length = 0;
    for (int course = 0; course < design->courses; course++) {
        ks_pitch pitch = pitch_of_course(d, course);
        levels[course] = (ks_level){length + pitch.course / 2, pitch.wale};
        length += pitch.course;
    }
    if (design->spans != NULL) {
        choose_spans(d, levels);
    }
    for (int course = 0; course < design->courses; course++) {
        levels[course].width *= design->spans != NULL ? design->spans[course] : design->wales;
    }
    design->predicted = (ks_shape){{levels, design->courses}, length};
    return true;
}

double ks_shape_width(ks_shape shape) {
    double width = 0;
    for (int course = 0; course < shape.courses.count; course++) {
        width = ks_max(width, shape.courses.levels[course].width);
    }
    return width;
}

/* The last course whose middle is not above `height`, or the first. */
static int course_at(ks_shape shape, double height) {
    int course = 0;
    while (course + 1 < shape.courses.count && shape.courses.levels[course + 1].height <= height) {
        course++;
    }
    return course;
}

/* Shaped widths change in steps, so any between those of the courses on either side is met. */
static double stepped_width_error(ks_shape shape, ks_level wanted) {
    int course = course_at(shape, wanted.height);
    const ks_level *below = &shape.courses.levels[course];
    const ks_level *above =
        below + (course + 1 < shape.courses.count && below->height <= wanted.height);
    return ks_clamp(wanted.width, ks_min(below->width, above->width),
                    ks_max(below->width, above->width)) -
           wanted.width;
}

/* With fixed counts and no length asked for, the fabric need only reach the table's top. */
static double wanted_length(const ks_designer *d, double found) {
    ks_profile profile = d->goal.profile;
    double top = profile.count > 0 ? profile.levels[profile.count - 1].height : 0;
    if (d->goal.length > 0) {
        return d->goal.length;
    }
    return is_shaped_here(d) && top > 0 ? top : ks_max(found, top);
}

ks_misfit ks_designer_judge(const ks_designer *designer, ks_shape shape) {
    const ks_size_goal *goal = &designer->goal;
    bool by_counts = goal->vary == KS_VARY_COUNTS;
    double width = ks_shape_width(shape);
    double across = designer->pattern.across.step * width / designer->design.wales;
    double up = designer->pattern.up.step * shape.length / designer->design.courses;

    ks_misfit misfit = {.length = shape.length - wanted_length(designer, shape.length)};
    double worst = 0;
    if (goal->width > 0) {
        misfit.width = width - goal->width;
        worst = fabs(misfit.width) / (by_counts ? across : TOLERANCE * goal->width);
    }
    for (int i = 0; i < goal->profile.count; i++) {
        ks_level level = goal->profile.levels[i];
        double off = is_shaped_here(designer)
                         ? stepped_width_error(shape, level)
                         : ks_profile_at(shape.courses, level.height) - level.width;
        double share = fabs(off) / (is_shaped_here(designer) ? across : TOLERANCE * level.width);
        if (share > worst) {
            worst = share;
            misfit.width = off;
            misfit.height = level.height;
        }
    }
    misfit.worst = ks_max(worst, fabs(misfit.length) / (by_counts ? up : TOLERANCE * shape.length));
    return misfit;
}

static bool choose_counts(ks_designer *d, ks_error *error) {
    ks_design *design = &d->design;
    bool ok = predict(d, error);
    for (int pass = 0; ok && pass < COUNT_PASSES; pass++) {
        double length = design->predicted.length;
        design->courses =
            ks_pattern_count(d->pattern.up, design->courses * wanted_length(d, length) / length);
        if (design->spans == NULL) {
            double growth =
                d->goal.width > 0 ? d->goal.width / ks_shape_width(design->predicted) : 1;
            design->wales = ks_pattern_count(d->pattern.across, design->wales * growth);
        }
        ok = predict(d, error);
    }
    return ok;
}

/* Tries ever further from the present stitch lengths, on alternate sides. */
static bool choose_both(ks_designer *d, ks_error *error) {
    double middle = 0;
    for (int zone = 0; zone < zone_count(d); zone++) {
        middle += d->design.scales[zone] / zone_count(d);
    }
    double best_scale = middle;
    double best = INFINITY;
    for (int turn = 1; turn <= 2 * MOST_SCALE_STEPS && turn * STEP_COST / 2 < best; turn++) {
        int steps = turn % 2 == 0 ? turn / 2 : -turn / 2;
        double scale = middle * exp(steps * SCALE_STEP);
        scale_all(d, scale);
        if (!choose_counts(d, error)) {
            return false;
        }
        ks_misfit misfit = ks_designer_judge(d, d->design.predicted);
        double length_share = fabs(misfit.length) / (TOLERANCE * d->design.predicted.length);
        /* Shaping meets each width to half a stitch, whatever the scale. */
        double cost =
            (d->design.spans != NULL ? length_share : misfit.worst) + STEP_COST * abs(steps);
        if (cost < best) {
            best = cost;
            best_scale = scale;
        }
        if ((double)d->design.wales * d->design.courses > KS_MAX_SIDE) {
            break; /* a stitch is far under the tolerance */
        }
    }
    scale_all(d, best_scale);
    return choose_counts(d, error);
}

typedef struct votes {
    double growth[KS_MAX_ZONES], weight[KS_MAX_ZONES];
} votes;

static void vote(const ks_designer *d, int course, double ratio, double weight, votes *tally) {
    const float *shares = ks_pattern_shares(&d->pattern, d->design.courses, course);
    for (int zone = 0; zone < zone_count(d); zone++) {
        tally->growth[zone] += weight * shares[zone] * log(ratio);
        tally->weight[zone] += weight * shares[zone];
    }
}

/* Each wanted size asks the zones that make it up to grow by what it lacks. Repeated, this reaches
 * the least squares of the relative errors. Zones that lie alike, as in a rib, grow alike. */
static void sweep_lengths(ks_designer *d) {
    ks_shape shape = d->design.predicted;
    votes tally = {0};
    double length = wanted_length(d, shape.length);
    bool length_counts = d->goal.length > 0 || length > shape.length;
    for (int course = 0; course < shape.courses.count; course++) {
        double weight = 1.0 / shape.courses.count;
        vote(d, course, length / shape.length, length_counts ? weight : 0, &tally);
    }
    double width = d->goal.width > 0 ? ks_shape_width(shape) : 0;
    for (int course = 0; width > 0 && course < shape.courses.count; course++) {
        vote(d, course, d->goal.width / width, 1.0 / shape.courses.count, &tally);
    }
    for (int i = 0; i < d->goal.profile.count; i++) {
        ks_level level = d->goal.profile.levels[i];
        double found = ks_profile_at(shape.courses, level.height);
        int course = course_at(shape, level.height);
        /* Over a repeat, so that the zones of its other courses follow, unless they are bands. */
        int repeat = 4 * d->pattern.up.step <= shape.courses.count ? d->pattern.up.step : 1;
        for (int n = 0; found > 0 && n < repeat; n++) {
            int other = (int)ks_min(course - course % repeat + n, shape.courses.count - 1);
            vote(d, other, level.width / found, 1.0 / repeat, &tally);
        }
    }
    for (int zone = 0; zone < zone_count(d); zone++) {
        double growth = tally.weight[zone] > 0 ? tally.growth[zone] / tally.weight[zone] : 0;
        scale_zone(d, zone, d->design.scales[zone] * exp(growth / 2));
    }
}

bool ks_designer_improve(ks_designer *designer, ks_error *error) {
    if (designer->goal.vary != KS_VARY_LENGTHS) {
        return (designer->goal.vary == KS_VARY_BOTH ? choose_both : choose_counts)(designer, error);
    }
    bool ok = predict(designer, error);
    for (int sweep = 0; ok && sweep < LENGTH_SWEEPS; sweep++) {
        sweep_lengths(designer);
        ok = predict(designer, error);
    }
    return ok;
}

bool ks_designer_learn(ks_designer *designer, ks_shape measured, ks_error *error) {
    ks_shape predicted = designer->design.predicted;
    ks_profile bias = {KS_NEW(&designer->pool, ks_level, measured.courses.count),
                       measured.courses.count};
    for (int course = 0; bias.levels != NULL && course < bias.count; course++) {
        double expected = predicted.courses.levels[course].width;
        double ratio = expected > 0 ? measured.courses.levels[course].width / expected : 1;
        bias.levels[course] =
            (ks_level){share_below(designer, course), ratio * width_bias_at(designer, course)};
    }
    designer->width_bias = bias;
    designer->length_bias *= measured.length / predicted.length;
    return ks_pool_check(&designer->pool, error);
}

bool ks_designer_create(ks_designer *designer, const ks_case *the_case, ks_size_goal goal,
                        ks_error *error) {
    *designer = (ks_designer){
        .goal = goal,
        .design = {.wales = the_case->chart.wales, .courses = the_case->chart.courses},
        .length_bias = 1};
    designer->gauges = KS_NEW(&designer->pool, ks_zone_gauges, the_case->chart.zone_count);
    return ks_pattern_create(&designer->pattern, &the_case->chart, &designer->pool, error);
}

void ks_designer_start(ks_designer *designer) {
    scale_all(designer, 1);
}

/* The width at `height`, or the greatest without a table, and the length. */
static ks_level size_at_scale(ks_designer *d, double scale, double height) {
    ks_error ignored;
    scale_all(d, scale);
    if (!predict(d, &ignored)) {
        return (ks_level){0};
    }
    ks_shape shape = d->design.predicted;
    return (ks_level){shape.length, d->goal.profile.count > 0 ? ks_profile_at(shape.courses, height)
                                                              : ks_shape_width(shape)};
}

void ks_designer_tell_reach(ks_designer *designer, char message[KS_MESSAGE_SIZE]) {
    ks_design *design = &designer->design;
    ks_vary vary = designer->goal.vary;
    double height = ks_designer_judge(designer, design->predicted).height;
    if (vary != KS_VARY_LENGTHS) {
        designer->goal.profile.count = 0;
        design->spans = NULL;
        design->wales = designer->pattern.across.least;
        design->courses = designer->pattern.up.least;
    }
    ks_level least = size_at_scale(designer, 0, height);
    ks_level most = size_at_scale(designer, INFINITY, height);
    if (vary != KS_VARY_LENGTHS) {
        ks_append(message, KS_MESSAGE_SIZE,
                  "The reachable range is about %.1f to %.0f mm in width and %.1f to %.0f mm in "
                  "length, in steps of %d x %d stitches, with %d stitches at most. Ask for "
                  "a size in it, or change the yarn",
                  least.width, most.width / design->wales * KS_MAX_SIDE, least.height,
                  most.height / design->courses * KS_MAX_SIDE, designer->pattern.across.step,
                  designer->pattern.up.step, KS_MAX_STITCHES);
        return;
    }
    ks_append(message, KS_MESSAGE_SIZE,
              "With %d x %d stitches the reachable range is about %.1f to %.1f mm in width%s and "
              "%.1f to %.1f mm in length, and a zone's width and length grow together. Free the "
              "counts with --vary both",
              design->wales, design->courses, least.width, most.width,
              designer->goal.profile.count > 0 ? " there" : "", least.height, most.height);
}
