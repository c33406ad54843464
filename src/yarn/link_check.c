/* Checks the interlooping from the geometry alone. Two strands that met on a needle are moved
 * straight from the start to where they now lie, and their signed crossings on the way are counted.
 * Each is a jump in their linking number. A strand that has only slid round the end of the other
 * crosses it too, but not if they are taken longer or shorter. So a link is broken if its strands
 * have crossed, wherever they are cut. */
#include "yarn/linking.h"
#include "yarn/trace.h"

/* Between two moments, bending changes a linking number by far less than a half. */
enum { MOMENTS = 16 };

/* The strands are cut at this many lengths, each a sixth of a loop longer at both ends. */
enum { CUTS = 3, CUTS_IN_A_LOOP = 6 };

typedef enum part { FIRST_LEG, SECOND_LEG, WHOLE } part;

/* A run of a trace's nodes. */
typedef struct arc {
    const ks_trace *of;
    int ends[2];
} arc;

static ks_polyline strand_at(arc a, int moment, ks_vec3 *room) {
    for (int i = a.ends[0]; i <= a.ends[1]; i++) {
        room[i] = ks_lerp(a.of->nodes[KS_AT_START][i], a.of->nodes[KS_AT_PRESENT][i],
                          (double)moment / MOMENTS);
    }
    return (ks_polyline){room + a.ends[0], a.ends[1] - a.ends[0]};
}

static double number_at(arc a, arc b, int moment) {
    ks_vec3 room[2][KS_MOST_TRACED];
    return ks_linking_number(strand_at(a, moment, room[0]), strand_at(b, moment, room[1]));
}

/* Most strands are linked much as they started, and their way need not be followed. */
static bool have_crossed(arc a, arc b) {
    double number = number_at(a, b, 0);
    const double change = round(number_at(a, b, MOMENTS) - number);
    double crossings = 0;
    for (int moment = 1; change != 0 && moment <= MOMENTS; moment++) {
        double next = number_at(a, b, moment);
        crossings += round(next - number);
        number = next;
    }
    return crossings * change > 0;
}

static int step_of(const ks_trace *trace) {
    return (trace->segments + CUTS_IN_A_LOOP - 1) / CUTS_IN_A_LOOP;
}

/* Where the yarn itself ends, a cut cannot be longer, so it is a little shorter. */
static arc arc_of(const ks_trace *trace, const int core[2], int steps, int cut, part which) {
    arc made = {trace, {0, 0}};
    for (int end = 0; end < 2; end++) {
        const int outwards = 2 * end - 1;
        const int wanted = core[end] + outwards * (steps + cut) * step_of(trace);
        const int last =
            trace->ends[end] - outwards * trace->is_cut[end] * cut * step_of(trace) / 2;
        made.ends[end] = (wanted - last) * outwards > 0 ? last : wanted;
    }
    if (which != WHOLE) {
        made.ends[1 - which] = (trace->sinkers[0] + trace->sinkers[1]) / 2;
    }
    return made;
}

/* Whether the yarn of `trace`, followed back or onwards, runs into that of `other`. */
static bool runs_into(const ks_trace *trace, int onwards, const ks_trace *other) {
    return ks_same_loop(trace->reached[onwards], other->loop.id) ||
           ks_same_loop(other->reached[1 - onwards], trace->loop.id);
}

/* Where the two are one yarn, neither may take in the other. */
static void keep_apart(arc *strand, part strand_part, arc *ring) {
    if (runs_into(strand->of, false, ring->of)) {
        ring->ends[1] = (int)ks_min(ring->ends[1], ring->of->sinkers[1] - 1);
        strand->ends[0] = strand_part == WHOLE ? strand->of->entered[0] : strand->ends[0];
    }
    if (runs_into(strand->of, true, ring->of)) {
        ring->ends[0] = (int)ks_max(ring->ends[0], ring->of->sinkers[0] + 1);
        strand->ends[1] = strand_part == WHOLE ? strand->of->entered[1] : strand->ends[1];
    }
}

/* Between a part of the strand that runs from loop to loop, and a part of a loop's ring. Tucks side
 * by side make one long ring. */
static bool is_pulled_through(const ks_trace *of_strand, part strand_part, const ks_trace *of_ring,
                              part ring_part) {
    for (int cut = 0; cut < CUTS; cut++) {
        arc strand = arc_of(of_strand, of_strand->entered, 1, cut, strand_part);
        arc ring = ks_forms_loop(of_ring->loop.type)
                       ? arc_of(of_ring, of_ring->sinkers, -1, cut, ring_part)
                       : arc_of(of_ring, of_ring->entered, 0, cut, ring_part);
        keep_apart(&strand, strand_part, &ring);
        if (!have_crossed(strand, ring)) {
            return false;
        }
    }
    return true;
}

/* At a selvedge, one leg of the holder is the ring's own yarn. Unless a knitted parent holds the
 * ring's foot, a twist can come and go there with nothing crossed, and the link rests on the other
 * leg. */
static bool may_twist(const ks_graph *graph, const ks_trace *own, const ks_trace *holder,
                      part leg) {
    const ks_loop *loop = &own->loop;
    if (!runs_into(holder, leg, own)) {
        return false;
    }
    if (!ks_forms_loop(loop->type) || ks_is_cast_on(loop) ||
        !ks_same_loop(leg == FIRST_LEG ? loop->next : loop->previous, holder->loop.id)) {
        return true;
    }
    const ks_loop parent = ks_graph_loop(graph, loop->parents[loop->held]);
    return ks_is_cast_on(&parent);
}

static bool is_held(const ks_graph *graph, const ks_trace *own, const ks_trace *holder) {
    for (part leg = FIRST_LEG; leg <= SECOND_LEG; leg++) {
        if (!may_twist(graph, own, holder, leg) && is_pulled_through(holder, leg, own, WHOLE)) {
            return false;
        }
    }
    return true;
}

/* Release 0.1 laid a passed-over loop with a half twist, so it cannot be compared with today's
 * start. It must still have its holder's far leg through it. */
static bool is_held_either_way(const ks_trace *own, const ks_trace *holder) {
    const part far_leg = runs_into(holder, FIRST_LEG, own) ? SECOND_LEG : FIRST_LEG;
    return fabs(number_at(arc_of(holder, holder->entered, 1, 0, far_leg),
                          arc_of(own, own->sinkers, -1, 0, WHOLE), MOMENTS)) > 0.5;
}

/* A tuck or a float that has passed through both legs of the held loop is outside its ring again.
 */
static bool lies_behind(const ks_trace *own, const ks_trace *held) {
    return !is_pulled_through(own, WHOLE, held, WHOLE) &&
           !(is_pulled_through(own, WHOLE, held, FIRST_LEG) &&
             is_pulled_through(own, WHOLE, held, SECOND_LEG));
}

static bool keeps_its_tail(const ks_trace *own) {
    arc tail = {own, {own->sinkers[1], own->ends[1]}};
    arc ring = {own, {own->sinkers[0], own->sinkers[1] - 1}};
    return !have_crossed(tail, ring);
}

static bool is_linked(ks_tracer *tracer, ks_loop_id id) {
    const ks_trace *own = ks_trace_loop(tracer, id, NULL);
    const ks_loop *loop = &own->loop;
    if (ks_has_holder(loop)) {
        const ks_trace *other = ks_trace_loop(tracer, loop->holder, own);
        const bool twisted =
            tracer->yarn->scene.started_by_first_release && loop->head == KS_PASSED_OVER;
        if (!(twisted ? is_held_either_way(own, other)
                      : is_held(&tracer->yarn->graph, own, other))) {
            return false;
        }
    }
    if (!ks_forms_loop(loop->type) && !ks_is_loose_float(loop)) {
        return lies_behind(own, ks_trace_loop(tracer, loop->parents[loop->held], own));
    }
    return loop->head != KS_FASTENED || keeps_its_tail(own);
}

static void want_strands(ks_tracer *tracer, const ks_loop *loop) {
    ks_tracer_want(tracer, loop->id);
    if (ks_has_holder(loop)) {
        ks_tracer_want(tracer, loop->holder);
    }
    if (!ks_forms_loop(loop->type) && !ks_is_loose_float(loop)) {
        ks_tracer_want(tracer, loop->parents[loop->held]);
    }
}

/* Lists the lowest places over all ranks, one reduction each. */
static void list_places(const ks_yarn *yarn, const bool *broken, ks_damage *damage) {
    const double wales = yarn->layout.grid.columns;
    for (double last = -1; damage->place_count < KS_MOST_DAMAGED_PLACES &&
                           damage->place_count < damage->links_broken;) {
        double negated = -INFINITY;
        for (size_t i = 0; broken != NULL && i < yarn->stitch_count; i++) {
            double number = yarn->stitches[i].row * wales + yarn->stitches[i].column;
            negated = broken[i] && number > last ? ks_max(negated, -number) : negated;
        }
        ks_team_reduce(yarn->layout.team, NULL, 0, &negated, 1);
        if (negated == -INFINITY) {
            return;
        }
        last = -negated;
        damage->places[damage->place_count++] =
            (ks_place){(int)fmod(last, wales), (int)(last / wales)};
    }
}

bool ks_yarn_find_damage(ks_yarn *yarn, const ks_vec3 *position, ks_damage *damage,
                         ks_error *error) {
    ks_tracer tracer;
    bool ok = ks_tracer_create(&tracer, yarn, error);
    bool *broken = KS_NEW(&tracer.pool, bool, yarn->stitch_count);
    for (size_t i = 0; ok && yarn->layout.team->size > 1 && i < yarn->stitch_count; i++) {
        const ks_loop stitch = *ks_tracer_loop(&tracer, ks_own_loop(yarn, i));
        want_strands(&tracer, &stitch);
    }
    ok = ok && ks_tracer_fetch(&tracer, position, error);
    *damage = (ks_damage){0};
    for (size_t i = 0; ok && i < yarn->stitch_count; i++) {
        broken[i] = !is_linked(&tracer, ks_own_loop(yarn, i));
        damage->links_broken += broken[i];
    }
    ks_team_add_integers(yarn->layout.team, &damage->links_broken, 1);
    list_places(yarn, broken, damage);
    ks_tracer_release(&tracer);
    return ok;
}
