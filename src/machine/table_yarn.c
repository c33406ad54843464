/* Yarn goes from one loop to the next as a sinker, as a turn at an edge, or as a float. */
#include "graph/piece.h"
#include "machine/joiner.h"

/* In wales of yarn: less than this is part of a sinker, and more is no longer part of a turn. */
static const double SHORTEST_FLOAT = 0.75, LONGEST_TURN = 3.5;

/* In wales. Feet that start further apart need a piece of yarn between them, to keep their bends.
 */
static const double FURTHEST_FEET = 1.5;

/* In diameters. The two layers of a tube are further apart than this. */
static const double LAYERS_APART = 1;

/* In wales. A purl's feet are on the outside of a tube, so a fold must clear its parent's head. */
static const double ROUND_PURL = 0.25;

static const double STEEPEST_COURSE = 8; /* courses a wale */

static const double LENGTH_FOR_SLOPE = 0.7; /* courses by which a sheared loop is drawn out */

static ks_vec3 foot_of(const ks_loop_row *row, int sense) {
    ks_vec3 foot = ks_foot_of((ks_stitch_type)row->type, row->parent_count > 0,
                              row->type == KS_TUCK ? 0 : row->parent_count - row->held - 1);
    const double across = 0.5 * sense * row->direction;
    return ks_add(ks_unpack(row->neck),
                  (ks_vec3){across, foot.y + across * row->tilt[across > 0], row->face * foot.z});
}

static run survey_run(const ks_table_draft *d, int32_t from) {
    const ks_diagram *diagram = d->arrangement->diagram;
    const ks_made_loop *made = &d->history->loops.items[from];
    const ks_loop_row *a = &d->rows.items[from];
    const ks_loop_row *b = &d->rows.items[made->next];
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
    const ks_loop_row *a = &d->rows.items[r->from];
    const ks_loop_row *b = &d->rows.items[r->to];
    const bool is_purled_link =
        a->head == KS_PASSED_OVER && ks_purled_fold(d->arrangement, r->from) != 0;
    return r->reverses && (a->holder != r->to || is_purled_link) &&
           r->wales <= SHORTEST_FLOAT + (a->face != b->face && !b->in_cable) &&
           fabsf(a->neck[2] - b->neck[2]) > LAYERS_APART && fabsf(b->neck[1] - a->neck[1]) < 1.5F;
}

/* It goes between whatever the carrier has passed. Yarn too short for a float stays in the loops.
 */
static void join_by_sinker(joiner *j, const run *r, double spare_wales) {
    ks_table_draft *d = j->draft;
    ks_loop_row *a = &d->rows.items[r->from];
    ks_loop_row *b = &d->rows.items[r->to];
    ks_vec3 at = ks_lerp(r->start, r->end, 0.5);
    if (r->reverses) {
        at.x = a->direction * ks_max(a->direction * r->start.x, a->direction * r->end.x);
        if (ks_purled_fold(d->arrangement, r->from) != 0) {
            at.x += a->direction * ROUND_PURL;
            at.z = (a->neck[2] + b->neck[2]) / 2;
        }
    } else if (r->via_count > 0) {
        ks_trace_way(j, r);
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
        ks_join_by_float(j, &r, ks_max(spare, SHORTEST_FLOAT));
    } else {
        join_by_sinker(j, &r, spare);
    }
}

/* Towards the loop before or after it in its course; 0 if there is none. */
static float slope_to(const ks_table_draft *d, const ks_loop_row *row, int32_t other, int sense) {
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
    ks_loop_row *row = &d->rows.items[loop];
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
