/* Yarn goes from one loop to the next as a sinker, as a turn at an edge, or as a float. A float is
 * cut into pieces about a wale long, so that each lies in one block. */
#include "graph/piece.h"
#include "machine/table_draft.h"

/* In wales of yarn: less than this is part of a sinker, and more is no longer part of a turn. */
static const double SHORTEST_FLOAT = 0.75, LONGEST_TURN = 3.5;

/* In wales. Feet that start further apart need a piece of yarn between them, to keep their bends.
 */
static const double FURTHEST_FEET = 1.5;

/* In diameters. The two layers of a tube are further apart than this. */
static const double LAYERS_APART = 1;

/* In wales: yarn that is carried up an edge lies outside the turns there, each carrier's apart. */
static const double OUTSIDE_TURNS = 0.4, CARRIERS_APART = 0.15;

static const double CLEAR_OF_LOOP = 1.3; /* diameters from its neck */

static const double STEEPEST_COURSE = 8; /* courses a wale */

static const double LENGTH_FOR_SLOPE = 0.7; /* courses by which a sheared loop is drawn out */

typedef struct waypoint {
    ks_vec3 at;
    double along;   /* in wales */
    int32_t passed; /* the loop whose legs it passes there; or KS_NO_LOOP */
} waypoint;

typedef struct joiner {
    ks_table_draft *draft;
    int32_t *passed_at; /* for each node, a loop's number plus 1 */
    KS_LIST(waypoint) way;
} joiner;

/* The yarn between two loops. */
typedef struct run {
    int32_t from, to;
    ks_vec3 start, end; /* their feet */
    double wales;       /* that the carrier travels, climbs and lets go */
    int via_count;
    bool reverses;
} run;

static ks_vec3 foot_of(const ks_table_row *row, int sense) {
    ks_vec3 foot = ks_foot_of((ks_stitch_type)row->type, row->parent_count > 0,
                              row->type == KS_TUCK ? 0 : row->parent_count - row->held - 1);
    const double across = 0.5 * sense * row->direction;
    return ks_add(ks_unpack(row->neck),
                  (ks_vec3){across, foot.y + across * row->tilt[across > 0], row->face * foot.z});
}

static void add_waypoint(joiner *j, ks_vec3 at, int32_t passed) {
    waypoint next = {at, 0, passed};
    if (j->way.count > 0) {
        const waypoint *last = &j->way.items[j->way.count - 1];
        next.along = last->along + ks_span_in_wales(ks_sub(at, last->at));
    }
    KS_APPEND(&j->draft->pool, j->way, next);
}

static run survey_run(const ks_table_draft *d, int32_t from) {
    const ks_diagram *diagram = d->arrangement->diagram;
    const ks_made_loop *made = &d->history->loops.items[from];
    const ks_table_row *a = &d->rows.items[from];
    const ks_table_row *b = &d->rows.items[made->next];
    run r = {from,
             made->next,
             foot_of(a, 1),
             foot_of(b, -1),
             fabsf(diagram->stride[made->next]),
             .reverses = a->direction != b->direction};
    for (int32_t i = diagram->first_visit[from]; i < diagram->first_visit[from + 1]; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        r.via_count += ks_is_yarn(visit);
        r.wales += ks_is_yarn(visit) ? fabsf(visit->stride) : 0;
    }
    const double climb =
        ks_min(b->knitted_at.course - a->knitted_at.course, b->neck[1] - a->neck[1]);
    r.wales += ks_max(climb - 1, 0) / KS_WALE_IN_COURSES + made->slack / KS_FLOAT_SHARE;
    return r;
}

/* The edge of a flat tube, where the yarn goes on as a sinker into the other layer. */
static bool is_fold(const ks_table_draft *d, const run *r) {
    const ks_table_row *a = &d->rows.items[r->from];
    const ks_table_row *b = &d->rows.items[r->to];
    return r->reverses && a->holder != r->to &&
           r->wales <= SHORTEST_FLOAT + (a->face != b->face && !b->in_cable) &&
           fabsf(a->neck[2] - b->neck[2]) > LAYERS_APART && fabsf(b->neck[1] - a->neck[1]) < 1.5F;
}

/* A carrier goes with its last loop through a cable, if the yarn then goes on from above it. */
static bool follows_legs(const ks_table_draft *d, const run *r, ks_vec3 onwards) {
    const ks_table_row *a = &d->rows.items[r->from];
    return a->in_cable && a->via_count > 0 &&
           onwards.y > d->vias.items[a->first_via + a->via_count - 1].at[1] - 0.3;
}

static void add_legs(joiner *j, const run *r) {
    const ks_table_draft *d = j->draft;
    const ks_table_row *a = &d->rows.items[r->from];
    for (int end = 0; end < 2; end++) {
        const ks_vec3 via = ks_unpack(d->vias.items[a->first_via + a->via_count - 2 + end].at);
        const float tilt = (end == 0 ? a : &d->rows.items[a->holder])->tilt[a->direction > 0];
        add_waypoint(j, ks_beside_legs(via, a->direction, tilt), KS_NO_LOOP);
    }
}

/* Yarn that comes past the place from which a loop was moved meets its leaning legs, though no
 * needle holds it there. It stays on the side of them where its sinker will lie. */
static void clear_moved_legs(joiner *j, const run *r, ks_vec3 from, ks_vec3 to) {
    const ks_table_draft *d = j->draft;
    const ks_table_row *b = &d->rows.items[r->to];
    for (int i = 0; i < b->parent_count && b->type != KS_TUCK; i++) {
        const ks_table_row *parent = &d->rows.items[d->parents.items[b->first_parent + i]];
        const ks_vec3 foot = ks_unpack(parent->neck);
        const bool leans = (b->neck[0] - foot.x) * b->direction > SHORTEST_FLOAT;
        if (!leans || parent->head != KS_KNITTED || parent->in_cable ||
            (foot.x - from.x) * b->direction <= 0 || (to.x - foot.x) * b->direction <= 0) {
            continue;
        }
        ks_vec3 at = ks_lerp(from, to, (foot.x - from.x) / (to.x - from.x));
        if (at.y > foot.y - KS_RING_HEIGHT) {
            at.z = -b->face * ks_max(-b->face * at.z, -b->face * foot.z + CLEAR_OF_LOOP);
            add_waypoint(j, at, KS_NO_LOOP);
            return;
        }
    }
}

static void trace_way(joiner *j, const run *r) {
    const ks_table_draft *d = j->draft;
    const ks_diagram *diagram = d->arrangement->diagram;
    const int out = d->rows.items[r->from].direction;
    const int rail = d->history->names.feeds[ks_making_of(d->history, r->from)->feed].carriers[0];
    const double aside = OUTSIDE_TURNS + CARRIERS_APART * (rail % 4);
    j->way.count = 0;
    add_waypoint(j, r->start, KS_NO_LOOP);
    ks_vec3 last = r->start;
    for (int32_t i = diagram->first_visit[r->from]; i <= diagram->first_visit[r->from + 1]; i++) {
        const bool ends = i == diagram->first_visit[r->from + 1];
        const ks_visit *visit = ends ? NULL : &diagram->visits.items[i];
        if (!ends && !ks_is_yarn(visit)) {
            continue;
        }
        ks_vec3 at =
            ends ? r->end : ks_node_point(d->arrangement, visit->node, (ks_tier)visit->tier);
        at.y += ends ? 0 : KS_SINKER_HEIGHT;
        const double climb = at.y - last.y;
        if (j->way.count == 1 && follows_legs(d, r, at)) {
            add_legs(j, r);
        } else if (j->way.count == 1 && climb > 1.5 && (ends || visit->role == KS_LAID_YARN) &&
                   (at.x - last.x) * out < 0.5) {
            add_waypoint(j, ks_add(last, (ks_vec3){aside * out, 0.4, 0}), KS_NO_LOOP);
            add_waypoint(j, (ks_vec3){last.x + aside * out, at.y - 0.4, at.z}, KS_NO_LOOP);
        } else if (j->way.count == 1 && (at.x - last.x) * out < -0.2) {
            add_waypoint(j, (ks_vec3){last.x + 0.14 * out, last.y + 0.6 * climb, at.z}, KS_NO_LOOP);
        }
        if (d->pool.refused_bytes == 0) {
            clear_moved_legs(j, r, j->way.items[j->way.count - 1].at, at);
        }
        add_waypoint(j, at, ends ? KS_NO_LOOP : j->passed_at[visit->node] - 1);
        last = at;
    }
}

static void link_rows(ks_table_draft *d, int32_t from, int32_t to, ks_join join, ks_vec3 at) {
    ks_table_row *rows = d->rows.items;
    rows[from].next = to;
    rows[to].previous = from;
    rows[from].exit_join = rows[to].entry = (uint8_t)join;
    ks_pack(rows[from].exit, at);
}

/* It goes between whatever the carrier has passed. Yarn too short for a float stays in the loops.
 */
static void join_by_sinker(joiner *j, const run *r, double spare_wales) {
    ks_table_draft *d = j->draft;
    ks_table_row *a = &d->rows.items[r->from];
    ks_table_row *b = &d->rows.items[r->to];
    ks_vec3 at = ks_lerp(r->start, r->end, 0.5);
    if (r->reverses) {
        at.x = a->direction * ks_max(a->direction * r->start.x, a->direction * r->end.x);
    } else if (r->via_count > 0) {
        trace_way(j, r);
        at.z = d->pool.refused_bytes == 0 ? j->way.items[j->way.count - 2].at.z : at.z;
    }
    link_rows(d, r->from, r->to, KS_SINKER, at);
    const float share = (float)(KS_FLOAT_SHARE * ks_max(spare_wales, 0) / 2);
    a->length += share;
    b->length += share;
    if (a->type != KS_TUCK && b->type != KS_TUCK &&
        a->face * a->direction != b->face * b->direction) {
        a->crossings++;
        b->crossings++;
    }
}

/* `next` is a hint that only moves forward. */
static ks_vec3 point_along(const joiner *j, double along, size_t *next) {
    while (*next + 1 < j->way.count && j->way.items[*next].along < along) {
        ++*next;
    }
    const waypoint *to = &j->way.items[*next];
    const double span = to->along - to[-1].along;
    return ks_lerp(to[-1].at, to->at, span > 0 ? (along - to[-1].along) / span : 1);
}

static ks_place place_between(ks_place a, ks_place b, double across, double up) {
    return (ks_place){a.wale + (int)lround(across * (b.wale - a.wale)),
                      a.course + (int)lround(up * (b.course - a.course))};
}

static double share_of_way(double from, double at, double to) {
    return fabs(to - from) > 0.5 ? ks_clamp((at - from) / (to - from), 0, 1) : 1;
}

/* A float that passes a loop which is held through its course is a miss on that needle. */
static void note_miss(ks_table_draft *d, ks_table_row *row, int32_t passed) {
    const ks_table_row *held = &d->rows.items[passed];
    if (row->parent_count == 0 && held->head == KS_KNITTED && held->type != KS_TUCK &&
        d->rows.items[held->holder].knitted_at.wale == held->knitted_at.wale &&
        held->knitted_at.course < row->knitted_at.course &&
        d->rows.items[held->holder].knitted_at.course > row->knitted_at.course) {
        row->first_parent = (int32_t)d->parents.count;
        row->parent_count = 1;
        row->holder = held->holder;
        row->layer = 1;
        row->face = d->rows.items[held->holder].face;
        KS_APPEND(&d->pool, d->parents, passed);
    }
}

static ks_table_row float_at(const ks_table_draft *d, const run *r, ks_vec3 middle, double share) {
    const ks_table_row *a = &d->rows.items[r->from];
    const ks_table_row *b = &d->rows.items[r->to];
    const double across = share_of_way(a->neck[0], middle.x, b->neck[0]);
    const double up = r->reverses ? share_of_way(r->start.y, middle.y, r->end.y) : share;
    ks_table_row row = {.number = KS_NO_LOOP,
                        .holder = KS_NO_LOOP,
                        .first_via = (int32_t)d->vias.count,
                        .place = place_between(a->place, b->place, across, up),
                        .knitted_at = place_between(a->knitted_at, b->knitted_at, across, up),
                        .stitch_length = a->stitch_length,
                        .type = KS_MISS,
                        .zone = a->zone,
                        .head = KS_NO_HEAD,
                        .rise = 1,
                        .direction = b->direction,
                        .face = b->face};
    ks_pack(row.neck, (ks_vec3){middle.x, middle.y - KS_SINKER_HEIGHT, middle.z});
    return row;
}

static void join_by_float(joiner *j, const run *r, double wales) {
    ks_table_draft *d = j->draft;
    trace_way(j, r);
    if (d->pool.refused_bytes > 0) {
        return;
    }
    const double laid = j->way.items[j->way.count - 1].along;
    const int pieces = (int)ks_max(round(ks_min(ks_max(wales, laid - 1), 1.5 * wales)), 1);
    int32_t last = r->from;
    ks_vec3 start = r->start;
    size_t next = 1;
    for (int piece = 0; piece < pieces && d->pool.refused_bytes == 0; piece++) {
        size_t via = next;
        const double end = laid * (piece + 1) / pieces;
        ks_table_row row = float_at(d, r, point_along(j, laid * (piece + 0.5) / pieces, &next),
                                    (piece + 0.5) / pieces);
        const ks_vec3 finish = point_along(j, end, &next);
        for (; via < next; via++) {
            const waypoint *w = &j->way.items[via];
            if (w->passed != KS_NO_LOOP) {
                note_miss(d, &row, w->passed);
            }
            if (ks_min(end - w->along, w->along - laid * piece / pieces) > 0.05) {
                ks_draft_via(d, w->at, 0);
            }
        }
        row.via_count = ks_thin_vias(d, (size_t)row.first_via);
        row.length = (float)(KS_FLOAT_SHARE * wales / pieces);
        row.drawn_out = row.via_count > 1;
        KS_APPEND(&d->pool, d->rows, row);
        link_rows(d, last, (int32_t)d->rows.count - 1, KS_SINKER, start);
        last = (int32_t)d->rows.count - 1;
        start = finish;
    }
    link_rows(d, last, r->to, KS_SINKER, r->end);
}

static void join(joiner *j, int32_t from) {
    ks_table_draft *d = j->draft;
    const run r = survey_run(d, from);
    const bool turns = r.reverses && !is_fold(d, &r);
    if (turns && r.via_count == 0 && r.wales <= LONGEST_TURN && r.end.y > r.start.y &&
        r.end.y - r.start.y < 2.5) {
        link_rows(d, from, r.to, KS_TURN, r.end);
        d->rows.items[from].turn = (float)r.wales;
        return;
    }
    const double spare = r.wales + (turns ? KS_TURN_YARN / KS_FLOAT_SHARE : r.reverses ? -0.5 : -1);
    const ks_vec3 gap = ks_sub(r.end, r.start);
    const bool is_far = ks_span_in_wales(gap) > FURTHEST_FEET ||
                        (!r.reverses && gap.x * d->rows.items[from].direction < -SHORTEST_FLOAT);
    if (turns || spare >= SHORTEST_FLOAT || is_far) {
        join_by_float(j, &r, ks_max(spare, SHORTEST_FLOAT));
    } else {
        join_by_sinker(j, &r, spare);
    }
}

/* Towards the loop before or after it in its course; 0 if there is none. */
static float slope_to(const ks_table_draft *d, const ks_table_row *row, int32_t other, int sense) {
    if (other == KS_NO_LOOP || d->rows.items[other].direction != row->direction ||
        d->rows.items[other].knitted_at.course != row->knitted_at.course) {
        return 0;
    }
    const ks_vec3 span = ks_sub(ks_unpack(d->rows.items[other].neck), ks_unpack(row->neck));
    return span.x * sense * row->direction > 0.3
               ? (float)ks_clamp(span.y / span.x, -STEEPEST_COURSE, STEEPEST_COURSE)
               : 0;
}

/* Beside short rows a course is steep, and its loops must be sheared with it to stay apart. */
static void tilt_loop(ks_table_draft *d, int32_t loop) {
    ks_table_row *row = &d->rows.items[loop];
    const float before = slope_to(d, row, d->history->loops.items[loop].previous, -1);
    const float after = slope_to(d, row, d->history->loops.items[loop].next, 1);
    row->tilt[row->direction < 0] = before;
    row->tilt[row->direction > 0] = after;
    const double longer = floor(LENGTH_FOR_SLOPE * (fabsf(before) + fabsf(after)) / 2);
    row->drawn_out = (uint8_t)ks_min(row->drawn_out + longer, KS_MOST_DRAWN_OUT);
}

void ks_draft_yarn(ks_table_draft *draft) {
    const ks_diagram *diagram = draft->arrangement->diagram;
    const ks_history *history = draft->history;
    joiner j = {draft, .passed_at = KS_NEW(&draft->pool, int32_t, diagram->nodes.count)};
    for (size_t i = 0; j.passed_at != NULL && i < diagram->visits.count; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        if (visit->role == KS_LEGS && j.passed_at[visit->node] == 0) {
            j.passed_at[visit->node] = visit->loop + 1;
        }
    }
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        if (history->loops.items[loop].fate == KS_KEPT) {
            tilt_loop(draft, loop);
        }
    }
    for (int32_t loop = 0; loop < (int32_t)history->loops.count && draft->pool.refused_bytes == 0;
         loop++) {
        const ks_made_loop *own = &history->loops.items[loop];
        if (own->fate == KS_KEPT && own->next != KS_NO_LOOP) {
            join(&j, loop);
        }
    }
}
