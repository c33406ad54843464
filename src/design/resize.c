#include "design/resize.h"

#include <stdlib.h>

#include "base/text.h"

/* With counts and lengths both free, lengths move in such steps until whole counts fit. Each step
 * costs a little of the allowance, so that of two good fits the nearer wins. */
static const double SCALE_STEP = 0.001, STEP_COST = 0.005;
enum { MOST_SCALE_STEPS = 700, COUNT_PASSES = 3, LENGTH_SWEEPS = 200 };

static int zone_count(const ks_resizer *r) {
    return r->pattern->chart->zone_count;
}

static void scale_zone(ks_resizer *r, int zone, double scale) {
    const ks_zone_gauges *gauges = &r->gauges[zone];
    r->design.scales[zone] = ks_clamp(scale, gauges->least_scale, gauges->most_scale);
    r->design.pitches[zone] = ks_gauges_at(gauges, r->design.scales[zone]);
}

static void scale_all(ks_resizer *r, double scale) {
    for (int zone = 0; zone < zone_count(r); zone++) {
        scale_zone(r, zone, scale);
    }
}

static double share_below(const ks_resizer *r, int course) {
    return (course + 0.5) / r->design.courses;
}

static double width_bias_at(const ks_resizer *r, int course) {
    return r->width_bias.count > 0 ? ks_profile_at(r->width_bias, share_below(r, course)) : 1;
}

static bool predict(ks_resizer *r, ks_error *error) {
    ks_resized *design = &r->design;
    size_t count = (size_t)design->courses;
    ks_level *levels = ks_pool_reserve(&r->pool, design->predicted.courses.levels,
                                       &r->level_capacity, count, sizeof *levels);
    if (!ks_pool_check(&r->pool, error)) {
        return false;
    }
    double length = 0;
    for (int course = 0; course < design->courses; course++) {
        ks_pitch pitch = ks_pitch_of_course(r->pattern, design->pitches, design->courses, course);
        double rise = pitch.course * r->length_bias;
        levels[course] =
            (ks_level){length + rise / 2, pitch.wale * width_bias_at(r, course) * design->wales};
        length += rise;
    }
    design->predicted = (ks_shape){{levels, design->courses}, length};
    return true;
}

/* The last course whose middle is not above `height`, or the first. */
static int course_at(ks_shape shape, double height) {
    int course = 0;
    while (course + 1 < shape.courses.count && shape.courses.levels[course + 1].height <= height) {
        course++;
    }
    return course;
}

/* With fixed counts and no length asked for, the fabric need only reach the table's top. */
static double wanted_length(const ks_resizer *r, double found) {
    ks_profile profile = r->goal.profile;
    double top = profile.count > 0 ? profile.levels[profile.count - 1].height : 0;
    return r->goal.length > 0 ? r->goal.length : ks_max(found, top);
}

ks_misfit ks_resizer_judge(const ks_resizer *resizer, ks_shape shape) {
    const ks_size_goal *goal = &resizer->goal;
    bool by_counts = goal->vary == KS_VARY_COUNTS;
    double width = ks_shape_width(shape);
    double across = resizer->pattern->across.step * width / resizer->design.wales;
    double up = resizer->pattern->up.step * shape.length / resizer->design.courses;

    ks_misfit misfit = {.length = shape.length - wanted_length(resizer, shape.length)};
    double worst = 0;
    if (goal->width > 0) {
        misfit.width = width - goal->width;
        worst = fabs(misfit.width) / (by_counts ? across : KS_SIZE_TOLERANCE * goal->width);
    }
    for (int i = 0; i < goal->profile.count; i++) {
        ks_level level = goal->profile.levels[i];
        double off = ks_profile_at(shape.courses, level.height) - level.width;
        double share = fabs(off) / (KS_SIZE_TOLERANCE * level.width);
        if (share > worst) {
            worst = share;
            misfit.width = off;
            misfit.height = level.height;
        }
    }
    misfit.worst =
        ks_max(worst, fabs(misfit.length) / (by_counts ? up : KS_SIZE_TOLERANCE * shape.length));
    return misfit;
}

static bool choose_counts(ks_resizer *r, ks_error *error) {
    ks_resized *design = &r->design;
    bool ok = predict(r, error);
    for (int pass = 0; ok && pass < COUNT_PASSES; pass++) {
        double length = design->predicted.length;
        design->courses =
            ks_pattern_count(r->pattern->up, design->courses * wanted_length(r, length) / length);
        double growth = r->goal.width > 0 ? r->goal.width / ks_shape_width(design->predicted) : 1;
        design->wales = ks_pattern_count(r->pattern->across, design->wales * growth);
        ok = predict(r, error);
    }
    return ok;
}

/* Tries ever further from the present stitch lengths, on alternate sides. */
static bool choose_both(ks_resizer *r, ks_error *error) {
    double middle = 0;
    for (int zone = 0; zone < zone_count(r); zone++) {
        middle += r->design.scales[zone] / zone_count(r);
    }
    double best_scale = middle;
    double best = INFINITY;
    for (int turn = 1; turn <= 2 * MOST_SCALE_STEPS && turn * STEP_COST / 2 < best; turn++) {
        int steps = turn % 2 == 0 ? turn / 2 : -turn / 2;
        double scale = middle * exp(steps * SCALE_STEP);
        scale_all(r, scale);
        if (!choose_counts(r, error)) {
            return false;
        }
        double cost = ks_resizer_judge(r, r->design.predicted).worst + STEP_COST * abs(steps);
        if (cost < best) {
            best = cost;
            best_scale = scale;
        }
        if ((double)r->design.wales * r->design.courses > KS_MAX_SIDE) {
            break; /* a stitch is far under the tolerance */
        }
    }
    scale_all(r, best_scale);
    return choose_counts(r, error);
}

typedef struct votes {
    double growth[KS_MAX_ZONES], weight[KS_MAX_ZONES];
} votes;

static void vote(const ks_resizer *r, int course, double ratio, double weight, votes *tally) {
    const float *shares = ks_pattern_shares(r->pattern, r->design.courses, course);
    for (int zone = 0; zone < zone_count(r); zone++) {
        tally->growth[zone] += weight * shares[zone] * log(ratio);
        tally->weight[zone] += weight * shares[zone];
    }
}

/* Each wanted size asks the zones that make it up to grow by what it lacks. Repeated, this reaches
 * the least squares of the relative errors. Zones that lie alike, as in a rib, grow alike. */
static void sweep_lengths(ks_resizer *r) {
    ks_shape shape = r->design.predicted;
    votes tally = {0};
    double length = wanted_length(r, shape.length);
    bool length_counts = r->goal.length > 0 || length > shape.length;
    for (int course = 0; course < shape.courses.count; course++) {
        double weight = 1.0 / shape.courses.count;
        vote(r, course, length / shape.length, length_counts ? weight : 0, &tally);
    }
    double width = r->goal.width > 0 ? ks_shape_width(shape) : 0;
    for (int course = 0; width > 0 && course < shape.courses.count; course++) {
        vote(r, course, r->goal.width / width, 1.0 / shape.courses.count, &tally);
    }
    for (int i = 0; i < r->goal.profile.count; i++) {
        ks_level level = r->goal.profile.levels[i];
        double found = ks_profile_at(shape.courses, level.height);
        int course = course_at(shape, level.height);
        /* Over a repeat, so that the zones of its other courses follow, unless they are bands. */
        int repeat = 4 * r->pattern->up.step <= shape.courses.count ? r->pattern->up.step : 1;
        for (int n = 0; found > 0 && n < repeat; n++) {
            int other = (int)ks_min(course - course % repeat + n, shape.courses.count - 1);
            vote(r, other, level.width / found, 1.0 / repeat, &tally);
        }
    }
    for (int zone = 0; zone < zone_count(r); zone++) {
        double growth = tally.weight[zone] > 0 ? tally.growth[zone] / tally.weight[zone] : 0;
        scale_zone(r, zone, r->design.scales[zone] * exp(growth / 2));
    }
}

bool ks_resizer_improve(ks_resizer *resizer, ks_error *error) {
    if (resizer->goal.vary != KS_VARY_LENGTHS) {
        return (resizer->goal.vary == KS_VARY_BOTH ? choose_both : choose_counts)(resizer, error);
    }
    bool ok = predict(resizer, error);
    for (int sweep = 0; ok && sweep < LENGTH_SWEEPS; sweep++) {
        sweep_lengths(resizer);
        ok = predict(resizer, error);
    }
    return ok;
}

bool ks_resizer_learn(ks_resizer *resizer, ks_shape measured, ks_error *error) {
    ks_shape predicted = resizer->design.predicted;
    ks_profile bias = {KS_NEW(&resizer->pool, ks_level, measured.courses.count),
                       measured.courses.count};
    for (int course = 0; bias.levels != NULL && course < bias.count; course++) {
        double expected = predicted.courses.levels[course].width;
        double ratio = expected > 0 ? measured.courses.levels[course].width / expected : 1;
        bias.levels[course] =
            (ks_level){share_below(resizer, course), ratio * width_bias_at(resizer, course)};
    }
    resizer->width_bias = bias;
    resizer->length_bias *= measured.length / predicted.length;
    return ks_pool_check(&resizer->pool, error);
}

void ks_resizer_start(ks_resizer *resizer, const ks_structure *structure, ks_size_goal goal) {
    *resizer = (ks_resizer){
        .goal = goal,
        .pattern = &structure->pattern,
        .gauges = structure->gauges,
        .design = {.wales = structure->chart.wales, .courses = structure->chart.courses},
        .length_bias = 1};
    scale_all(resizer, 1);
}

bool ks_resizer_draw(const ks_resizer *resizer, ks_chart *chart, ks_pool *pool, ks_error *error) {
    const ks_resized *design = &resizer->design;
    if (!ks_pattern_draw(resizer->pattern, design->wales, design->courses, chart, pool, error)) {
        return false;
    }
    for (int zone = 0; zone < chart->zone_count; zone++) {
        double *length = &chart->zones[zone].length;
        *length =
            design->scales[zone] != 1 ? ks_round_length(*length * design->scales[zone]) : *length;
    }
    return true;
}

/* The width at `height`, or the greatest without a table, and the length. */
static ks_level size_at_scale(ks_resizer *r, double scale, double height) {
    ks_error ignored;
    scale_all(r, scale);
    if (!predict(r, &ignored)) {
        return (ks_level){0};
    }
    ks_shape shape = r->design.predicted;
    return (ks_level){shape.length, r->goal.profile.count > 0 ? ks_profile_at(shape.courses, height)
                                                              : ks_shape_width(shape)};
}

void ks_resizer_tell_reach(ks_resizer *resizer, char message[KS_MESSAGE_SIZE]) {
    ks_resized *design = &resizer->design;
    ks_vary vary = resizer->goal.vary;
    double height = ks_resizer_judge(resizer, design->predicted).height;
    if (vary != KS_VARY_LENGTHS) {
        design->wales = resizer->pattern->across.least;
        design->courses = resizer->pattern->up.least;
    }
    ks_level least = size_at_scale(resizer, 0, height);
    ks_level most = size_at_scale(resizer, INFINITY, height);
    if (vary != KS_VARY_LENGTHS) {
        const ks_pitch pitch = {most.width / design->wales, most.height / design->courses};
        const double wales = ks_clamp(resizer->goal.width / pitch.wale, design->wales, KS_MAX_SIDE);
        ks_append(message, KS_MESSAGE_SIZE,
                  "The reachable range is about %.1f to %.0f mm in width and, at a width of %.1f "
                  "mm, %.1f to %.0f mm in length, in steps of %d x %d stitches. A piece has %d "
                  "stitches at most. Ask for a size in that range, or change the yarn",
                  least.width, pitch.wale * KS_MAX_SIDE, pitch.wale * wales, least.height,
                  pitch.course * ks_min(KS_MAX_SIDE, KS_MAX_STITCHES / wales),
                  resizer->pattern->across.step, resizer->pattern->up.step, KS_MAX_STITCHES);
        return;
    }
    ks_append(message, KS_MESSAGE_SIZE,
              "With %d x %d stitches the reachable range is about %.1f to %.1f mm in width%s and "
              "%.1f to %.1f mm in length, and a zone's width and length grow together. Free the "
              "counts with --vary both",
              design->wales, design->courses, least.width, most.width,
              resizer->goal.profile.count > 0 ? " there" : "", least.height, most.height);
}
