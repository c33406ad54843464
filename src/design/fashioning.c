#include "design/fashioning.h"

#include <stdlib.h>

#include "chart/compiler.h"

typedef struct drawing {
    ks_chart *chart;
    ks_palette palette;
    int outside; /* the zone of no stitch */
    bool is_tube;
} drawing;

static uint8_t *cell(const drawing *d, int wale, int course) {
    return &d->chart->tile[(size_t)course * (size_t)d->chart->wales + (size_t)wale];
}

static bool is_live(const drawing *d, int wale, int course) {
    return wale >= 0 && wale < d->chart->wales && course >= 0 && course < d->chart->courses &&
           *cell(d, wale, course) != d->outside;
}

static int move_at(const drawing *d, int wale, int course) {
    return is_live(d, wale, course) ? d->palette.zones[*cell(d, wale, course)].move : 0;
}

/* Makes a stitch a knit or a purl, with that move. */
static void make_loop(drawing *d, int wale, int course, int move) {
    if (!is_live(d, wale, course)) {
        return;
    }
    uint8_t *zone = cell(d, wale, course);
    int like = *zone;
    for (int other = 0; !ks_forms_loop(d->palette.zones[like].type) && other < d->palette.count;
         other++) {
        like = d->palette.zones[other].yarn == d->palette.zones[*zone].yarn ? other : like;
    }
    *zone = ks_palette_vary(&d->palette, like,
                            d->palette.zones[like].type == KS_PURL ? KS_PURL : KS_KNIT, move);
}

/* The first `count` stitches from `wale` on, round the tube. */
static void cut_wales(drawing *d, int course, int wale, int step, int count) {
    for (wale %= d->chart->wales; count > 0; wale = (wale + step) % d->chart->wales) {
        count -= is_live(d, wale, course);
        *cell(d, wale, course) = (uint8_t)d->outside;
    }
}

/* A piece is shaped at its edges, but above its widest round a tube may have several seams. Each
 * pair of decreases then goes to the next seam in turn. */
static void cut_course(drawing *d, int course, ks_draft_course own, int seams) {
    const int wales = d->chart->wales;
    const int pairs = (wales - own.span) / 2;
    for (int seam = 0; seam < seams; seam++) {
        const int half = (pairs + seams - 1 - seam) / seams;
        cut_wales(d, course, seam * wales / seams, 1, half);
        cut_wales(d, course, seam * wales / seams + wales - 1, wales - 1, half);
    }
    memset(cell(d, (wales - own.neck) / 2, course), d->outside, (size_t)own.neck);
}

static void draw_stitches(drawing *d, const ks_draft *draft) {
    const int wales = d->chart->wales;
    bool past_widest = false;
    int shift = 0;
    for (int course = 0; course < draft->course_count; course++) {
        const ks_draft_course own = draft->courses[course];
        const ks_pattern *pattern = &ks_draft_structure(draft, course)->pattern;
        if (own.in_band == 0) { /* a repeat starts at the edge of its first course */
            const int step = pattern->across.tiled ? pattern->across.step : 1;
            shift = step - (wales - own.span) / 2 % step +
                    (draft->is_tube ? 0 : ks_pattern_even_start(pattern, own.span));
            shift %= step;
        }
        for (int wale = 0; wale < wales; wale++) {
            *cell(d, wale, course) = (uint8_t)ks_pattern_zone_at(pattern, wales, own.band_courses,
                                                                 wale + shift, own.in_band);
        }
        past_widest = past_widest || own.span == wales;
        cut_course(d, course, own, past_widest ? draft->seams : 1);
    }
}

/* The pattern's own moves stop `depth` wales short of an edge, and no crossing is left by halves.
 */
static void clear_moves(drawing *d, int course, int edge, int inwards, int depth) {
    for (int n = 0; n < depth + KS_MAX_MOVE; n++) {
        const int move = move_at(d, edge + n * inwards, course) * inwards;
        if (move != 0 && (n < depth) != (n + move < depth)) {
            depth = (int)ks_max(n, n + move) + 1;
            n = -1;
        }
    }
    for (int n = 0; n < depth; n++) {
        if (move_at(d, edge + n * inwards, course) != 0) {
            make_loop(d, edge + n * inwards, course, 0);
        }
    }
}

/* How many wales, from `wale` on, are in one course and not in the other. */
static int lone_wales(const drawing *d, int wale, int way, int course, int other) {
    int count = 0;
    while (is_live(d, wale + count * way, course) && !is_live(d, wale + count * way, other)) {
        count++;
    }
    return count;
}

static int shared_wales(const drawing *d, int wale, int way, int course) {
    int count = 0;
    while (is_live(d, wale + count * way, course) && is_live(d, wale + count * way, course + 1)) {
        count++;
    }
    return count;
}

/* `edge` is the outermost wale that this course and the next both have. Returns how far the loops
 * there move outwards, or 0 if the edge is straight, bound off or cast on. */
static int step_at(const drawing *d, int edge, int outwards, int course) {
    const int begun = lone_wales(d, edge + outwards, outwards, course + 1, course);
    int ended = lone_wales(d, edge + outwards, outwards, course, course + 1);
    if (is_live(d, edge + (ended + 1) * outwards, course + 1) && ended > 0) {
        /* A neck opens here. Each side takes one of a V's point, and a wider one is bound off. */
        return ended <= 2 && !d->is_tube ? -(ended + (outwards > 0)) / 2 : 0;
    }
    if (begun == 1 && !is_live(d, edge + 2 * outwards, course + 1)) {
        return 1;
    }
    return ended <= KS_MOST_TRANSFERRED && !d->is_tube ? -ended : 0; /* a tube decreases itself */
}

static void fashion_edge(drawing *d, int edge, int outwards, int course, int loops) {
    const int step = step_at(d, edge, outwards, course);
    const int shared = shared_wales(d, edge, -outwards, course);
    const int room =
        d->is_tube ? shared / 4 - 2 : (shared - 1) / 2; /* each edge's loops keep to its side */
    const int moved = (int)ks_min(ks_max(loops, -step), room);
    const int outermost = edge - (step < 0 ? step : 0) * outwards;
    for (int n = 0; step != 0 && moved >= abs(step) && n < moved; n++) {
        make_loop(d, outermost - n * outwards, course, step * outwards);
        for (int below = 0; below < 2; below++) { /* where it leaves, and where it lands */
            const int wale = outermost + (below * step - n) * outwards;
            make_loop(d, wale, course + 1, move_at(d, wale, course + 1));
        }
    }
}

static bool is_edge(const drawing *d, int wale, int outwards, int course) {
    const int next = course + 1 < d->chart->courses ? course + 1 : course;
    return is_live(d, wale, course) && is_live(d, wale, next) &&
           !(is_live(d, wale + outwards, course) && is_live(d, wale + outwards, next));
}

static void clear_edges(drawing *d, int course, int loops) {
    for (int wale = 0; wale < d->chart->wales; wale++) {
        const bool ends = course + 1 < d->chart->courses && !is_live(d, wale, course + 1);
        const bool begins = course > 0 && !is_live(d, wale, course - 1);
        if (ends || begins) {
            make_loop(d, wale, course, ends ? 0 : move_at(d, wale, course));
        }
    }
    for (int wale = 0; wale < d->chart->wales; wale++) {
        for (int outwards = -1; outwards <= 1; outwards += 2) {
            if (is_edge(d, wale, outwards, course)) {
                clear_moves(d, course, wale, -outwards, loops + 1);
            }
        }
    }
}

static void fashion_edges(drawing *d, int course, int loops) {
    for (int wale = 0; wale < d->chart->wales; wale++) {
        for (int outwards = -1; outwards <= 1; outwards += 2) {
            if (is_edge(d, wale, outwards, course)) {
                fashion_edge(d, wale, outwards, course, loops);
            }
        }
    }
}

bool ks_draw_draft(const ks_draft *draft, const ks_palette *palette, int loops, ks_chart *chart,
                   ks_pool *pool, ks_error *error) {
    int wales = 0;
    for (int course = 0; course < draft->course_count; course++) {
        wales = (int)ks_max(wales, draft->courses[course].span);
    }
    *chart = (ks_chart){wales, draft->course_count, wales, draft->course_count,
                        .tile = KS_NEW(pool, uint8_t, (size_t)wales * (size_t)draft->course_count)};
    drawing d = {chart, ks_palette_copy(palette->zones, palette->count, pool), 0, draft->is_tube};
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (int zone = 0; draft->scale != 1 && zone < d.palette.count; zone++) {
        d.palette.zones[zone].length = ks_round_length(d.palette.zones[zone].length * draft->scale);
    }
    d.outside = ks_palette_find(&d.palette, (ks_zone){"outside", 0xffffff, .type = KS_NONE});
    draw_stitches(&d, draft);
    for (int course = 0; course < chart->courses; course++) {
        clear_edges(&d, course, loops);
    }
    for (int course = 0; loops > 0 && course + 1 < chart->courses; course++) {
        fashion_edges(&d, course, loops);
    }
    chart->zones = d.palette.zones;
    chart->zone_count = d.palette.count;
    return ks_palette_check(&d.palette, error);
}
