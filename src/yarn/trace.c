#include "yarn/trace.h"

enum { MOST_PIECES = 2 * KS_MOST_PASSED + 3 };

/* The pieces that a trace visits, in the order of the yarn. */
typedef struct itinerary {
    ks_loop_id ids[MOST_PIECES];
    ks_piece pieces[MOST_PIECES];
    int first, last;
} itinerary;

enum { OWN = KS_MOST_PASSED + 1 };

/* A loop is asked for by its neighbours and by what it holds, in its own course and the next. */
enum { TRACED_WALES = 16, TRACES = 2 * TRACED_WALES, KNOWN_WALES = 32, KNOWN_COURSES = 4 };

typedef struct known_loop {
    bool is_set;
    ks_loop_id id;
    ks_loop loop;
    ks_piece piece;
} known_loop;

struct ks_trace_memory {
    known_loop loops[KNOWN_COURSES][KNOWN_WALES];
    bool is_traced[TRACES + 1];
    ks_trace traces[TRACES + 1]; /* the last stands in for one that is being kept */
};

bool ks_tracer_create(ks_tracer *tracer, ks_yarn *yarn, ks_error *error) {
    *tracer = (ks_tracer){.yarn = yarn};
    tracer->memory = KS_NEW(&tracer->pool, ks_trace_memory, 1);
    return ks_team_agree(yarn->layout.team, ks_pool_check(&tracer->pool, error), error);
}

static const known_loop *look_up(ks_tracer *tracer, ks_loop_id id) {
    known_loop *known =
        &tracer->memory
             ->loops[(unsigned)id.course % KNOWN_COURSES][(unsigned)id.wale % KNOWN_WALES];
    if (!known->is_set || !ks_same_loop(known->id, id)) {
        known->is_set = true;
        known->id = id;
        known->loop = ks_graph_loop(&tracer->yarn->graph, id);
        known->piece = ks_piece_of(&tracer->yarn->graph, &known->loop);
    }
    return known;
}

const ks_loop *ks_tracer_loop(ks_tracer *tracer, ks_loop_id id) {
    return &look_up(tracer, id)->loop;
}

/* Returns the furthest piece in that sense. */
static int go_along(ks_tracer *tracer, ks_loop_id id, int sense, itinerary *way) {
    const ks_loop *loop = ks_tracer_loop(tracer, id);
    int at = OWN;
    while (ks_join_towards(loop, sense) != KS_TIED_END && at > 0 && at < MOST_PIECES - 1) {
        const known_loop *known = look_up(tracer, ks_loop_towards(loop, sense));
        loop = &known->loop;
        at += sense;
        way->ids[at] = loop->id;
        way->pieces[at] = known->piece;
        if (ks_forms_loop(loop->type)) {
            break;
        }
    }
    return at;
}

static void plan(ks_tracer *tracer, ks_loop_id id, itinerary *way) {
    way->ids[OWN] = id;
    way->pieces[OWN] = look_up(tracer, id)->piece;
    way->first = go_along(tracer, id, -1, way);
    way->last = go_along(tracer, id, 1, way);
}

void ks_tracer_want(ks_tracer *tracer, ks_loop_id id) {
    ks_yarn *yarn = tracer->yarn;
    itinerary way;
    plan(tracer, id, &way);
    for (int n = way.first; n <= way.last; n++) {
        ks_id first = ks_numbering_first_point(&yarn->numbering, way.ids[n]);
        int points = ks_layout_index_of(&yarn->layout, first) < 0 ? way.pieces[n].point_count : 0;
        for (ks_id point = first; point < first + points; point++) {
            KS_APPEND(&tracer->pool, tracer->wanted, point);
        }
    }
}

bool ks_tracer_fetch(ks_tracer *tracer, const ks_vec3 *position, ks_error *error) {
    ks_yarn *yarn = tracer->yarn;
    ks_vec3 *start = yarn->lent_room != NULL
                         ? yarn->lent_room
                         : KS_NEW(&tracer->pool, ks_vec3, yarn->layout.point_count);
    for (int state = 0; state < KS_TRACED_STATES; state++) {
        tracer->positions[state] = state == KS_AT_START ? start : position;
        tracer->ghosts[state] = KS_NEW(&tracer->pool, ks_vec3, tracer->wanted.count);
    }
    if (!ks_team_agree(yarn->layout.team, ks_pool_check(&tracer->pool, error), error) ||
        !ks_halo_create(&tracer->halo, &yarn->layout, tracer->wanted.items, tracer->wanted.count, 3,
                        error)) {
        return false;
    }
    ks_yarn_lay_on(yarn, yarn->scene.start, start);
    for (int state = 0; state < KS_TRACED_STATES; state++) {
        ks_halo_fetch(tracer->halo, (const double *)tracer->positions[state],
                      (double *)tracer->ghosts[state], 3);
    }
    return true;
}

static ks_vec3 control_point(const ks_tracer *tracer, int state, ks_loop_id id, ks_index index) {
    const ks_yarn *yarn = tracer->yarn;
    const ks_index owned = yarn->layout.point_count;
    if (yarn->graph.form == KS_ENDLESS) {
        return ks_endless_point(yarn, tracer->positions[state], ks_place_of(id), index);
    }
    return index < owned ? tracer->positions[state][index] : tracer->ghosts[state][index - owned];
}

/* A B-spline passes inside its control points. */
static void move_onto_curve(const ks_material *material, ks_vec3 *points, const int ends[2]) {
    const double share = 2 * ks_basis_weights(material->model.basis, 0, 0).of[0];
    ks_vec3 before = points[ends[0] - 1];
    for (int i = ends[0]; i <= ends[1]; i++) {
        ks_vec3 here = points[i];
        points[i] = ks_lerp(here, ks_lerp(before, points[i + 1], 0.5), share);
        before = here;
    }
}

static void follow(ks_tracer *tracer, ks_loop_id id, ks_trace *trace) {
    ks_yarn *yarn = tracer->yarn;
    itinerary way;
    trace->loop = *ks_tracer_loop(tracer, id);
    trace->segments = yarn->graph.segments;
    plan(tracer, id, &way);
    int count = 0;
    for (int n = way.first; n <= way.last; n++) {
        const ks_piece *piece = &way.pieces[n];
        int exit_sinker = piece->lead + piece->loop_segments;
        int from = n == way.first && n < OWN ? piece->lead + piece->loop_segments / 2 - 1 : 0;
        int end = n == way.last && n > OWN ? piece->loop_segments / 2 + 2 : piece->point_count;
        if (n == OWN) {
            trace->sinkers[0] = count + piece->lead;
            trace->sinkers[1] = count + exit_sinker;
        }
        trace->entered[0] = n == way.first ? exit_sinker - from : trace->entered[0];
        trace->entered[1] = count;
        ks_index first =
            ks_halo_index_of(tracer->halo, ks_numbering_first_point(&yarn->numbering, way.ids[n]));
        for (int i = from; i < end; i++, count++) {
            for (int state = 0; state < KS_TRACED_STATES; state++) {
                trace->nodes[state][count] = control_point(tracer, state, way.ids[n], first + i);
            }
        }
    }
    trace->reached[0] = way.ids[way.first];
    trace->reached[1] = way.ids[way.last];
    trace->is_cut[0] = way.first == OWN;
    trace->is_cut[1] = way.last == OWN && trace->loop.head != KS_FASTENED;
    trace->ends[0] = 1;
    trace->ends[1] = count - 2;
    trace->entered[1] = way.last == OWN ? trace->ends[1] : trace->entered[1];
    trace->entered[0] = way.first == OWN ? trace->ends[0] : trace->entered[0];
    for (int state = 0; state < KS_TRACED_STATES; state++) {
        move_onto_curve(&yarn->material, trace->nodes[state], trace->ends);
    }
}

const ks_trace *ks_trace_loop(ks_tracer *tracer, ks_loop_id id, const ks_trace *kept) {
    ks_trace_memory *memory = tracer->memory;
    unsigned slot = (unsigned)id.course % 2 * TRACED_WALES + (unsigned)id.wale % TRACED_WALES;
    slot = &memory->traces[slot] == kept ? TRACES : slot;
    if (!memory->is_traced[slot] || !ks_same_loop(memory->traces[slot].loop.id, id)) {
        memory->is_traced[slot] = true;
        follow(tracer, id, &memory->traces[slot]);
    }
    return &memory->traces[slot];
}

void ks_tracer_release(ks_tracer *tracer) {
    ks_halo_destroy(tracer->halo);
    ks_pool_release(&tracer->pool);
}
