/* The way of a float. It is cut into pieces about a wale long, so that each lies in one block. */
#include "graph/piece.h"
#include "machine/joiner.h"

/* In wales: yarn that is carried up an edge lies outside the turns there, each carrier's apart. */
static const double OUTSIDE_TURNS = 0.4, CARRIERS_APART = 0.15;

static const double BEYOND_FOOT = 0.14; /* wales, where yarn turns outside a loop */

static const double CLEAR_OF_LOOP = 1.3; /* diameters from its neck */

static const double LEAST_LEAN = 0.75; /* wales by which a moved loop's legs are in the way */

static void add_waypoint(joiner *j, ks_vec3 at, int32_t passed) {
    waypoint next = {at, 0, passed};
    if (j->way.count > 0) {
        const waypoint *last = &j->way.items[j->way.count - 1];
        next.along = last->along + ks_span_in_wales(ks_sub(at, last->at));
    }
    KS_APPEND(&j->draft->pool, j->way, next);
}

/* A carrier goes with its last loop through a cable, if the yarn then goes on from above it. */
static bool follows_legs(const ks_table_draft *d, const run *r, ks_vec3 onwards) {
    const ks_loop_row *a = &d->rows.items[r->from];
    return a->in_cable && a->via_count > 0 &&
           onwards.y > d->vias.items[a->first_via + a->via_count - 1].at[1] - 0.3;
}

static void add_legs(joiner *j, const run *r) {
    const ks_table_draft *d = j->draft;
    const ks_loop_row *a = &d->rows.items[r->from];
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
    const ks_loop_row *b = &d->rows.items[r->to];
    for (int i = 0; i < b->parent_count && b->type != KS_TUCK; i++) {
        const ks_loop_row *parent = &d->rows.items[d->parents.items[b->first_parent + i]];
        const ks_vec3 foot = ks_unpack(parent->neck);
        const bool leans = (b->neck[0] - foot.x) * b->direction > LEAST_LEAN;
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

/* At a tube's fold, yarn may pass a purl on its knit side, before the loop is turned. It then goes
 * round the outside of that wale to the foot, and not through its legs. */
static void round_wale(joiner *j, const run *r, ks_vec3 from) {
    const ks_table_draft *d = j->draft;
    const ks_loop_row *b = &d->rows.items[r->to];
    if (ks_purled_fold(d->arrangement, r->from) != 0 && r->via_count > 0 &&
        (from.x - r->end.x) * b->direction > 0 && (from.z - b->neck[2]) * b->face > 0) {
        add_waypoint(j, (ks_vec3){r->end.x - BEYOND_FOOT * b->direction, r->end.y, from.z},
                     KS_NO_LOOP);
    }
}

void ks_trace_way(joiner *j, const run *r) {
    const ks_table_draft *d = j->draft;
    const ks_diagram *diagram = d->arrangement->diagram;
    const int out = (int)d->rows.items[r->from].direction;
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
            add_waypoint(j, (ks_vec3){last.x + BEYOND_FOOT * out, last.y + 0.6 * climb, at.z},
                         KS_NO_LOOP);
        }
        if (ends) {
            round_wale(j, r, last);
        }
        if (d->pool.refused_bytes == 0) {
            clear_moved_legs(j, r, j->way.items[j->way.count - 1].at, at);
        }
        add_waypoint(j, at, ends ? KS_NO_LOOP : j->passed_at[visit->node] - 1);
        last = at;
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
static void note_miss(ks_table_draft *d, ks_loop_row *row, int32_t passed) {
    const ks_loop_row *held = &d->rows.items[passed];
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

static ks_loop_row float_at(const ks_table_draft *d, const run *r, ks_vec3 middle, double share) {
    const ks_loop_row *a = &d->rows.items[r->from];
    const ks_loop_row *b = &d->rows.items[r->to];
    const double across = share_of_way(a->neck[0], middle.x, b->neck[0]);
    const double up = r->reverses ? share_of_way(r->start.y, middle.y, r->end.y) : share;
    ks_loop_row row = {.number = KS_NO_LOOP,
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

void ks_join_by_float(joiner *j, const run *r, double wales) {
    ks_table_draft *d = j->draft;
    ks_trace_way(j, r);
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
        ks_loop_row row = float_at(d, r, point_along(j, laid * (piece + 0.5) / pieces, &next),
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
