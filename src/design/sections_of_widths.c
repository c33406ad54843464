/* A table of widths says nothing of sections, so they are read from it: a welt, if the chart has
 * one, and then the fewest stretches over which the count of stitches changes evenly. */
#include <stdlib.h>

#include "base/text.h"
#include "design/pull.h"
#include "design/sections.h"

/* A table marks a welt's top no higher than this many times the height that the chart gives it. */
static const double TALLEST_WELT = 3;

/* A welt flares into the body by this share of its width at least, and by this much a mm. */
static const double LEAST_FLARE = 0.05, LEAST_FLARE_SLOPE = 0.6;

/* Stitches by which the count may leave a section's line. */
static const double STRAIGHTNESS = 0.5;

/* Courses under which a change of width is a step, and no section. */
static const double STEP_COURSES = 2;

/* A height, and the stitches that the table asks for there. */
typedef struct node {
    double height, stitches;
    bool is_corner;
} node;

typedef struct reading {
    ks_profile widths;
    const ks_structure *body;
    ks_pitch pitch; /* the body's mean */
    ks_pool *pool;
} reading;

bool ks_split_off_welt(const ks_chart *given, ks_structure **body, ks_structure **welt,
                       ks_pool *pool, ks_error *error) {
    *welt = NULL;
    *body = ks_structure_of_chart(given, 0, given->courses, "the case's chart", pool, error);
    const int courses = *body != NULL && !(*body)->pattern.up.tiled ? ks_welt_courses(given) : 0;
    if (courses > 0) {
        *welt = ks_structure_of_chart(given, 0, courses, "the chart's welt", pool, error);
        *body = ks_structure_of_chart(given, courses, given->courses - courses, "the chart's body",
                                      pool, error);
    }
    return *body != NULL && (courses == 0 || *welt != NULL);
}

static ks_pitch mean_pitch(const ks_structure *structure) {
    ks_pitch zones[KS_MAX_ZONES];
    ks_structure_pitches(structure, 1, zones);
    const int courses = structure->pattern.up.source;
    ks_pitch mean = {0};
    for (int course = 0; course < courses; course++) {
        const ks_pitch own = ks_pitch_of_course(&structure->pattern, zones, courses, course);
        mean = (ks_pitch){mean.wale + own.wale / courses, mean.course + own.course / courses};
    }
    return mean;
}

/* The body's wale pitch by height. Only a picture's varies enough to be shaped for. */
static ks_profile pitch_profile(const reading *r, double bottom, double top) {
    const ks_pattern *pattern = &r->body->pattern;
    const int count =
        pattern->up.tiled ? 1 : ks_pattern_count(pattern->up, (top - bottom) / r->pitch.course);
    ks_level *levels = KS_NEW(r->pool, ks_level, count);
    ks_pulled_course *courses = KS_NEW(r->pool, ks_pulled_course, count);
    if (levels == NULL || courses == NULL) {
        return (ks_profile){0};
    }
    ks_pitch zones[KS_MAX_ZONES];
    ks_structure_pitches(r->body, 1, zones);
    double below = bottom;
    for (int i = 0; i < count; i++) {
        const ks_pitch rest = count > 1 ? ks_pitch_of_course(pattern, zones, count, i) : r->pitch;
        levels[i].height = ks_min(below + rest.course / 2, top);
        courses[i] = (ks_pulled_course){
            .rest = rest, .stitches = ks_profile_at(r->widths, levels[i].height) / rest.wale};
        below += rest.course;
    }
    ks_find_pull(courses, count);
    for (int i = 0; i < count; i++) {
        levels[i].width = courses[i].pitch;
    }
    return (ks_profile){levels, count};
}

static int by_height(const void *left, const void *right) {
    const node *a = left;
    const node *b = right;
    return (a->height > b->height) - (a->height < b->height);
}

/* Douglas and Peucker's rule: the furthest node from a chord is a corner, until all are near. */
static void mark_corners(node *nodes, int count) {
    nodes[0].is_corner = nodes[count - 1].is_corner = true;
    for (node *first = nodes; first < nodes + count - 1;) {
        node *last = first + 1;
        while (!last->is_corner) {
            last++;
        }
        const double slope = (last->stitches - first->stitches) / (last->height - first->height);
        node *furthest = NULL;
        double most = STRAIGHTNESS;
        for (node *n = first + 1; n < last; n++) {
            const double off =
                fabs(n->stitches - first->stitches - slope * (n->height - first->height));
            furthest = off > most ? n : furthest;
            most = ks_max(most, off);
        }
        if (furthest != NULL) {
            furthest->is_corner = true;
        } else {
            first = last;
        }
    }
}

static int list_nodes(const reading *r, double bottom, double top, node **listed) {
    const ks_profile pitches = pitch_profile(r, bottom, top);
    node *nodes = *listed = KS_NEW(r->pool, node, 2 + r->widths.count + pitches.count);
    if (nodes == NULL || pitches.count == 0) {
        return 0;
    }
    int count = 0;
    nodes[count++].height = bottom;
    nodes[count++].height = top;
    for (int i = 0; i < r->widths.count + pitches.count; i++) {
        const int course = i - r->widths.count;
        const double height = (course < 0 ? r->widths.levels[i] : pitches.levels[course]).height;
        if (height > bottom && height < top && (course < 0 || pitches.count > 1)) {
            nodes[count++].height = height;
        }
    }
    qsort(nodes, (size_t)count, sizeof *nodes, by_height);
    for (node *n = nodes; n < nodes + count; n++) {
        n->stitches = ks_profile_at(r->widths, n->height) / ks_profile_at(pitches, n->height);
    }
    mark_corners(nodes, count);
    return count;
}

static void add_body(const reading *r, double bottom, double top, ks_sections *sections) {
    static const char *const names[] = {"narrowing", "straight", "widening"};
    node *nodes = NULL;
    const int count = list_nodes(r, bottom, top, &nodes);
    const size_t first_section = sections->count;
    double stepped = 0; /* the height of a step, which the sections on either side share */
    for (int first = 0, last = 1; last < count; last++) {
        if (!nodes[last].is_corner) {
            continue;
        }
        const node from = nodes[first];
        const node to = nodes[last];
        first = last;
        const bool has_below = sections->count > first_section;
        if (stepped + to.height - from.height < STEP_COURSES * r->pitch.course && has_below &&
            last < count - 1) {
            stepped += to.height - from.height;
            continue;
        }
        const double growth = to.stitches - from.stitches;
        ks_piece_section section = {
            .structure = r->body,
            .trend = (ks_trend)((growth > STRAIGHTNESS) - (growth < -STRAIGHTNESS)),
            .steps = stepped > 0,
            .height = to.height - from.height + stepped / 2,
            .widths = {ks_profile_at(r->widths, from.height), ks_profile_at(r->widths, to.height)}};
        section.widths[KS_BOTTOM] -= (section.widths[KS_TOP] - section.widths[KS_BOTTOM]) *
                                     stepped / 2 / (to.height - from.height);
        ks_append(section.name, KS_NAME_SIZE, "%s", names[section.trend - KS_NARROWS]);
        if (has_below) {
            sections->items[sections->count - 1].height += stepped / 2;
        }
        KS_APPEND(r->pool, *sections, section);
        stepped = 0;
    }
}

/* The level at which the table leaves a welt by a short, steep flare; or NULL. */
static const ks_level *find_flare(ks_profile widths, double highest) {
    for (const ks_level *level = widths.levels; level + 1 < widths.levels + widths.count; level++) {
        const double rise = level[1].height - level->height;
        const double growth = level[1].width - level->width;
        if (level->height <= highest && rise <= level->height &&
            growth >= ks_max(LEAST_FLARE * level->width, LEAST_FLARE_SLOPE * rise)) {
            return level;
        }
    }
    return NULL;
}

static double straight_foot(ks_profile widths) {
    const ks_level *level = widths.levels;
    while (level + 1 < widths.levels + widths.count && level[1].width == level->width) {
        level++;
    }
    return level->height;
}

/* On the same needles, the flare is the welt's own, as the body holds it open. */
static void add_welt_and_body(const reading *r, const ks_structure *welt, double length,
                              ks_piece_goal *goal) {
    const double drawn =
        length * welt->chart.courses / (welt->chart.courses + r->body->chart.courses);
    const double highest = ks_min(TALLEST_WELT * drawn, length / 2);
    const ks_level *flare = find_flare(r->widths, highest);
    const double foot = straight_foot(r->widths);
    flare = flare != NULL && flare[1].height < length ? flare : NULL;
    const double height = flare != NULL                 ? flare->height
                          : foot > 0 && foot <= highest ? foot
                                                        : drawn;
    const double width = ks_profile_at(r->widths, height / 2);
    ks_piece_section band = {.name = "welt",
                             .structure = welt,
                             .role = KS_WELT,
                             .height = flare != NULL ? flare[1].height : height,
                             .widths = {width, width},
                             .welt_height = flare != NULL ? height : 0};
    KS_APPEND(r->pool, goal->on_same_needles, band);
    add_body(r, band.height, length, &goal->on_same_needles);
    if (flare != NULL) {
        const ks_piece_section join = {
            .name = "from the welt to the body",
            .structure = r->body,
            .role = KS_JOIN,
            .trend = KS_EITHER_WAY,
            .height = ks_max(band.height - height,
                             ks_min(KS_JOIN_HEIGHT * flare[1].width, (length - height) / 2)),
            .widths = {NAN, NAN}};
        band.height = height;
        KS_APPEND(r->pool, goal->with_joins, band);
        KS_APPEND(r->pool, goal->with_joins, join);
        add_body(r, height + join.height, length, &goal->with_joins);
    }
}

bool ks_goal_of_widths(ks_profile widths, double length, const ks_structure *body,
                       const ks_structure *welt, ks_piece_goal *goal, ks_pool *pool,
                       ks_error *error) {
    const reading r = {widths, body, mean_pitch(body), pool};
    *goal = (ks_piece_goal){0};
    if (length == 0) { /* one width, and no length: the chart's own */
        length = r.pitch.course * (body->chart.courses + (welt != NULL ? welt->chart.courses : 0));
    }
    if (welt != NULL) {
        add_welt_and_body(&r, welt, length, goal);
    } else {
        add_body(&r, 0, length, &goal->on_same_needles);
    }
    return ks_pool_check(pool, error);
}
