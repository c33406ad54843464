#include "design/drafter.h"

#include <stdlib.h>

#include "design/misfit.h"
#include "design/pull.h"
#include "design/shaping.h"
#include "machine/history.h"

/* Heights depend on the counts of courses, and pulls on the counts of stitches. */
enum { PASSES = 3 };

/* Of what is allowed: how far a piece on the same needles may miss, before joins are tried. */
static const double JOIN_BEYOND = 0.9;

/* Stitch lengths are left alone for a smaller share of the length. */
static const double LEAST_RESCALING = 0.002;

/* A draft while it is being made. */
typedef struct work {
    const ks_drafter *drafter;
    ks_draft draft;
    ks_pitch *rest; /* of each course */
    ks_pulled_course *pulled;
    ks_level *levels;
    int *scratch;
    ks_pool *pool;
} work;

static int band_end(const ks_draft *draft, int section) {
    int end = section + 1;
    while (end < draft->section_count &&
           draft->sections[end].structure == draft->sections[section].structure) {
        end++;
    }
    return end;
}

/* Stacks a band's courses on `bottom`, and returns its top. They are stored if there is room. */
static double stack_band(work *w, int section, int count, double bottom) {
    const ks_structure *structure = w->draft.sections[section].structure;
    ks_pitch zones[KS_MAX_ZONES];
    ks_structure_pitches(structure, w->draft.scale, zones);
    for (int n = 0; n < count; n++) {
        const ks_pitch rest = ks_pitch_of_course(&structure->pattern, zones, count, n);
        const double rise =
            rest.course * ks_bias_at(w->drafter->bias.rise, bottom + rest.course / 2);
        if (w->draft.courses != NULL) {
            w->rest[w->draft.starts[section] + n] = rest;
            w->draft.courses[w->draft.starts[section] + n] = (ks_draft_course){
                .in_band = n, .band_courses = count, .height = bottom + rise / 2, .rise = rise};
        }
        bottom += rise;
    }
    return bottom;
}

/* Each band ends with a whole repeat, as near to its height as that allows. */
static void count_courses(work *w) {
    ks_draft *draft = &w->draft;
    double bottom = 0;
    for (int section = 0, end; section < draft->section_count; section = end) {
        end = band_end(draft, section);
        const ks_pattern_axis up = draft->sections[section].structure->pattern.up;
        const double wanted = ks_draft_top(draft, end - 1) /
                              (end == draft->section_count ? w->drafter->bias.length : 1);
        const int fewest = end - section + up.step - 1;
        int count = ks_pattern_count(up, fewest);
        for (int pass = 0; pass < PASSES; pass++) {
            const double rise = (stack_band(w, section, count, bottom) - bottom) / count;
            count = ks_pattern_count(up, ks_max((wanted - bottom) / rise, fewest));
        }
        bottom = stack_band(w, section, count, bottom);
        draft->starts[end] = draft->starts[section] + count;
    }
    draft->course_count = draft->starts[draft->section_count];
    draft->length = bottom * w->drafter->bias.length;
}

static void lay_courses(work *w) {
    ks_draft *draft = &w->draft;
    double bottom = 0;
    for (int first = 0, end; first < draft->section_count; first = end) {
        end = band_end(draft, first);
        bottom = stack_band(w, first, draft->starts[end] - draft->starts[first], bottom);
        for (int section = first, course = draft->starts[first]; section < end; section++) {
            const int last = draft->starts[end] - (end - section);
            const double top = section + 1 < end ? ks_draft_top(draft, section) : INFINITY;
            draft->starts[section] = course;
            do {
                draft->courses[course++].section = section;
            } while (course <= last && draft->courses[course].height < top);
        }
    }
}

static void find_pitches(work *w) {
    ks_draft *draft = &w->draft;
    for (int course = 0; course < draft->course_count; course++) {
        const double span = draft->courses[course].span;
        w->pulled[course] = (ks_pulled_course){.rest = w->rest[course],
                                               .stitches = draft->is_tube ? span / 2 : span};
    }
    for (int course = 0; course < draft->course_count;
         course += draft->courses[course].band_courses) {
        ks_find_pull(w->pulled + course, draft->courses[course].band_courses);
    }
    for (int course = 0; course < draft->course_count; course++) {
        draft->courses[course].pitch = w->pulled[course].pitch;
    }
    ks_find_pull(w->pulled, draft->course_count);
    for (int course = 0; course < draft->course_count; course++) {
        ks_draft_course *own = &draft->courses[course];
        const double bias =
            ks_bias_at(w->drafter->bias.width, ks_draft_aimed_height(draft, course));
        own->pull = (w->pulled[course].pitch - own->pitch) * bias;
        own->pitch *= bias;
    }
}

/* The length is the same on any count, so only the widths are judged. */
static ks_misfit try_cast_on(work *w, int cast_on, double *mean) {
    ks_draft *draft = &w->draft;
    ks_shape_draft(draft, cast_on, w->scratch);
    find_pitches(w);
    for (int course = 0; course < draft->course_count; course++) {
        const ks_draft_course *own = &draft->courses[course];
        w->levels[course] =
            (ks_level){own->height, (own->pitch + own->pull) * ks_draft_stitches(draft, course)};
    }
    const ks_shape shape = {{w->levels, draft->course_count}, ks_draft_wanted_length(draft)};
    return ks_draft_misfit(draft, shape, false, mean);
}

/* Tries the counts from the one that suits a welt to the one that suits the fabric above it. */
static double choose_cast_on(work *w) {
    const ks_draft *draft = &w->draft;
    const ks_piece_section *first = draft->sections;
    const ks_pattern_axis across = first->structure->pattern.across;
    const int step = first->trend == KS_STRAIGHT || draft->is_tube ? across.step : 1;
    double low = INFINITY;
    double high = 0;
    for (int section = 0; section < draft->section_count; section++) {
        const double count = ks_best_start(draft, section);
        low = fmin(low, count);
        high = fmax(high, count);
        if (low <= high && draft->sections[section].role != KS_WELT) {
            break;
        }
    }
    const int last = ks_pattern_count(across, high + across.step + 1);
    int best = last;
    double least = INFINITY;
    for (int count = ks_pattern_count(across, low - across.step - 1); count <= last;
         count += step) {
        double mean = 0;
        const double cost = try_cast_on(w, count, &mean).worst + mean;
        best = cost < least ? count : best;
        least = ks_min(least, cost);
    }
    return try_cast_on(w, best, NULL).worst;
}

static double widest_of(const ks_draft *draft) {
    double widest = 0;
    for (const ks_piece_section *s = draft->sections; s < draft->sections + draft->section_count;
         s++) {
        widest = fmax(widest, fmax(s->widths[KS_BOTTOM], s->widths[KS_TOP]));
    }
    return widest;
}

static void rescale(work *w) {
    ks_draft *draft = &w->draft;
    const double scale = ks_draft_wanted_length(draft) / draft->length;
    double least = 0;
    double most = INFINITY;
    for (const ks_piece_section *s = draft->sections; s < draft->sections + draft->section_count;
         s++) {
        for (int zone = 0; zone < s->structure->chart.zone_count; zone++) {
            least = ks_max(least, s->structure->gauges[zone].least_scale);
            most = ks_min(most, s->structure->gauges[zone].most_scale);
        }
    }
    if (fabs(scale - 1) > LEAST_RESCALING) {
        draft->scale = ks_clamp(scale, least, most);
        draft->length *= draft->scale;
    }
}

static bool check_size(const ks_draft *draft, double wales, ks_error *error) {
    return (wales < KS_MAX_NEEDLE && draft->course_count < KS_MAX_SIDE &&
            wales * draft->course_count < KS_MAX_PROGRAM_LOOPS) ||
           ks_fail(error, KS_BAD_INPUT,
                   "a piece of %g x %g mm is past what a machine program holds: under %d wales, "
                   "and %d stitches. Check the table's units, or use a thicker yarn",
                   widest_of(draft), ks_draft_wanted_length(draft), KS_MAX_NEEDLE,
                   KS_MAX_PROGRAM_LOOPS);
}

static bool prepare(work *w, ks_sections sections, ks_pool *lasting, ks_error *error) {
    ks_draft *draft = &w->draft;
    *draft = (ks_draft){.sections = KS_NEW(lasting, ks_piece_section, sections.count),
                        .starts = KS_NEW(lasting, int, sections.count + 1),
                        .section_count = (int)sections.count,
                        .is_tube = w->drafter->is_tube,
                        .repeat = 2,
                        .scale = 1};
    if (!ks_pool_check(lasting, error)) {
        return false;
    }
    for (size_t i = 0; i < sections.count; i++) {
        draft->sections[i] = sections.items[i];
        draft->repeat =
            (int)ks_max(draft->repeat, sections.items[i].structure->pattern.across.step);
    }
    count_courses(w);
    if (w->drafter->lengths_vary) {
        rescale(w);
    }
    if (!check_size(draft, 1, error)) {
        return false;
    }
    draft->courses = KS_NEW(lasting, ks_draft_course, draft->course_count);
    w->rest = KS_NEW(w->pool, ks_pitch, draft->course_count);
    w->pulled = KS_NEW(w->pool, ks_pulled_course, draft->course_count);
    w->levels = KS_NEW(w->pool, ks_level, draft->course_count);
    w->scratch = KS_NEW(w->pool, int, draft->course_count);
    return ks_pool_check(lasting, error) && ks_pool_check(w->pool, error);
}

static bool make_draft(ks_drafter *drafter, ks_sections sections, ks_draft *made, double *worst,
                       ks_error *error) {
    ks_pool pool = {0};
    work w = {.drafter = drafter, .pool = &pool};
    bool ok = prepare(&w, sections, &drafter->pool, error);
    if (ok) {
        lay_courses(&w);
        const double wales = widest_of(&w.draft) / w.rest[w.draft.course_count / 2].wale;
        ok = check_size(&w.draft, wales, error);
        for (int course = 0; ok && course < w.draft.course_count; course++) {
            w.draft.courses[course].span = (int)ceil(wales);
        }
    }
    for (int pass = 0; ok && pass < PASSES; pass++) {
        find_pitches(&w);
        *worst = choose_cast_on(&w);
    }
    *made = w.draft;
    ks_pool_release(&pool);
    return ok;
}

/* A join that changes the count by a repeat at most is not worth its shaping. */
static bool needs_joins(const ks_draft *draft) {
    bool needed = false;
    for (int section = 1; section < draft->section_count; section++) {
        const int change = draft->courses[draft->starts[section + 1] - 1].span -
                           draft->courses[draft->starts[section] - 1].span;
        needed |= draft->sections[section].role == KS_JOIN && abs(change) > draft->repeat;
    }
    return needed;
}

void ks_drafter_start(ks_drafter *drafter, ks_piece_goal goal, bool is_tube, bool lengths_vary) {
    *drafter = (ks_drafter){goal, is_tube, lengths_vary, .bias.length = 1};
}

bool ks_drafter_improve(ks_drafter *drafter, ks_error *error) {
    double worst = 0;
    if (!make_draft(drafter, drafter->goal.on_same_needles, &drafter->draft, &worst, error)) {
        return false;
    }
    if (worst > JOIN_BEYOND && drafter->goal.with_joins.count > 0) {
        ks_draft joined;
        double joined_worst = 0;
        if (!make_draft(drafter, drafter->goal.with_joins, &joined, &joined_worst, error)) {
            return false;
        }
        drafter->draft =
            joined_worst < JOIN_BEYOND * worst && needs_joins(&joined) ? joined : drafter->draft;
    }
    return true;
}
