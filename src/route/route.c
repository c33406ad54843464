/* Every loop goes by one rule. Its legs come through the stack of heads that its needle held, from
 * the back of that stack to its own face. They then travel to its holder's neck, wherever that is,
 * and meet in a ring round it, in the loop's own layer of the holder's stack. A plain loop's
 * waypoints trace relaxed jersey 17 diameters long. */
#include "route/route.h"

/* A ring's half width, and the depth by which it leans back over a course. */
static const double RING_WIDTH = 0.37, RING_LEAN = 1.75;

/* Between two necks, legs bulge this far towards the face, and clear the heads at this height. */
static const double BULGE = 0.62, CLEAR_OF_HEADS = 0.37;

/* In wales. A chain has forms of nearly one energy, so a program's must start as a chart's does. */
static const double LONGEST_PLAIN_LINK = 1.1;

typedef struct side {
    ks_vec3 points[KS_MAX_WAYPOINTS / 2]; /* from the sinker up to the apex, without either */
    int count, neck, shoulder;
    int sign; /* -1 on the left */
} side;

static void add(side *s, double across, double up, double depth) {
    s->points[s->count++] = (ks_vec3){0.5 + s->sign * across, up, depth};
}

/* A stitch, and how it lies. */
typedef struct subject {
    const ks_graph *graph;
    const ks_loop *stitch;
    bool is_laid; /* by its source, which then has allowed for the depth of tucks and floats */
    ks_lay lay;
} subject;

/* How many heads behind the held loop's a tuck or a miss lies, or a loop's feet. */
static double layers_of_stack(const ks_loop *stitch, bool is_laid) {
    return ks_forms_loop(stitch->type) ? ks_max(stitch->parent_count - stitch->held - 1, 0)
           : is_laid                   ? 0
                                       : stitch->layer;
}

/* Where the stitch would have its sinkers, if its neighbours agreed. */
static ks_vec3 sinker_of(const ks_loop *stitch, bool is_laid, double x) {
    const ks_vec3 foot =
        ks_foot_of(stitch->type, stitch->parent_count > 0, layers_of_stack(stitch, is_laid));
    return (ks_vec3){x, foot.y, stitch->face * foot.z};
}

static ks_vec3 from_neck(ks_vec3 point) {
    return (ks_vec3){0.5 + point.x, point.y, point.z};
}

static ks_vec3 end_of_loop(const subject *s, ks_beds beds, int sense) {
    const ks_loop *stitch = s->stitch;
    const ks_join join = ks_join_towards(stitch, sense);
    const double x = 0.5 + 0.5 * sense * stitch->direction;
    if (join != KS_SINKER) {
        ks_vec3 foot = sinker_of(stitch, s->is_laid, x);
        foot.y += (x - 0.5) * s->lay.tilts[0][x > 0.5];
        return foot;
    }
    if (s->is_laid) {
        return from_neck(sense > 0 ? s->lay.exit : s->lay.entry);
    }
    ks_loop neighbour = ks_graph_loop(s->graph, ks_loop_towards(stitch, sense));
    neighbour.face = beds == KS_ON_ONE_BED ? stitch->face : neighbour.face;
    return ks_lerp(sinker_of(stitch, false, x), sinker_of(&neighbour, false, x), 0.5);
}

/* An e-wrap: each leg comes from the far sinker, one in front of the other. */
static void wrap_needle(side *s, const ks_loop *stitch) {
    const double apart = -0.5 * s->sign * stitch->holder_face;
    if (stitch->parent_count > 0) {
        add(s, -0.12, -0.36, apart - 0.6 * stitch->face);
        add(s, 0.1, -0.2, 0.9 * apart - 0.5 * stitch->face);
        return;
    }
    add(s, -0.15, 0, apart);
    s->neck = s->count;
    add(s, 0.17, 0.24, 0.12 * stitch->holder_face + 0.9 * apart);
}

static void pass_through_stack(side *s, const ks_loop *stitch) {
    const double behind = KS_LAYER * layers_of_stack(stitch, false);
    const double in_front = KS_LAYER * stitch->held;
    const int face = stitch->face;
    if (behind > 0) { /* clear of the tuck's leg, whichever way the sinker goes on */
        add(s, 0.46, -0.33, face * (-0.5 - behind));
    }
    if (!stitch->wrapped) {
        add(s, 0.26, -0.26, face * (-0.5 - behind));
    }
    if (behind > 0) {
        add(s, 0.13, 0, face * -behind);
    }
    s->neck = s->count;
    add(s, 0.13, 0.03, 0);
    if (in_front > 0) {
        add(s, 0.12, 0.08, face * in_front);
    }
    add(s, in_front > 0 ? 0.13 : 0.17, 0.31, face * (0.45 + 1.2 * in_front));
}

/* Where a loop's head lies, from its own neck. */
typedef struct ring {
    ks_vec3 centre;
    ks_vec3 along; /* the way that its legs arrive, as a unit vector */
    int face;
    double shear; /* wales by which an upright ring lies to one side */
} ring;

static ring ring_of(const subject *s) {
    const ks_loop *stitch = s->stitch;
    const ks_vec3 centre = s->lay.head;
    ring r = {centre, {0, 1, 0}, stitch->holder_face, centre.x};
    if (stitch->head == KS_PASSED_OVER) {
        r = (ring){{centre.x, 0, centre.z}, {centre.x > 0 ? 1 : -1, 0, 0}, r.face, 0};
    }
    r.centre.z -= r.face * KS_LAYER * stitch->layer;
    return r;
}

/* `across` and `along` are in wales and courses, as they would be if it stood upright. */
static ks_vec3 on_ring(const ring *r, double across, double along) {
    double u = across / RING_WIDTH;
    double v = along / KS_RING_HEIGHT;
    double y = KS_RING_HEIGHT * (v * r->along.y - u * r->along.x);
    double lean = ks_clamp(-RING_LEAN * (y + 0.03), KS_SINKER_DEPTH, 0.45);
    return ks_add(r->centre, (ks_vec3){0.5 + RING_WIDTH * (v * r->along.x + u * r->along.y), y,
                                       r->face * lean});
}

/* A leg passes over to its ring's side of the fabric as soon as it is clear of the heads. */
static void travel(side *s, const subject *of, const ring *r) {
    const ks_loop *stitch = of->stitch;
    for (const ks_via *via = of->lay.vias; via < of->lay.vias + of->lay.via_count; via++) {
        s->points[s->count++] =
            from_neck(ks_add(via->at, (ks_vec3){s->sign * via->half_width, 0, 0}));
    }
    if (of->lay.via_count > 0) {
        return;
    }
    const double leaving = stitch->face * (BULGE + KS_LAYER * stitch->held);
    const double arriving = r->centre.z + r->face * BULGE;
    const double span = hypot(r->centre.x - r->shear, r->centre.y);
    const double half_width = s->sign * 0.125 * (1 + r->along.y);
    const int stops =
        span > 2 * BULGE ? 2 : ks_forms_loop(stitch->type) && stitch->parent_count > 0;
    for (int stop = 0; stop < stops; stop++) {
        double gone = stops == 1 ? span / 2 : stop == 0 ? BULGE : span - BULGE;
        double aside =
            r->shear * (stops == 1 ? 0.5 : (gone - KS_RING_HEIGHT) / (span - 2 * KS_RING_HEIGHT));
        s->points[s->count++] = (ks_vec3){
            0.5 + gone * r->along.x + half_width * r->along.y + aside,
            ks_max(gone * r->along.y, CLEAR_OF_HEADS) - half_width * r->along.x,
            stops == 1 ? (leaving + arriving) / 2 : arriving - (stop == 0) * of->lay.head.z};
    }
}

static void circle_holder(side *s, const ring *r) {
    s->points[s->count++] = on_ring(r, s->sign * 0.33, -0.31);
    s->shoulder = s->count;
    s->points[s->count++] = on_ring(r, s->sign * RING_WIDTH, -0.03);
    s->points[s->count++] = on_ring(r, s->sign * 0.24, 0.26);
}

static void append(ks_route *route, ks_vec3 point) {
    route->points[route->count++] = point;
}

static void append_side(ks_route *route, const side *s, bool upwards) {
    int which = s->sign < 0 ? KS_LEFT : KS_RIGHT;
    for (int step = 0; step < s->count; step++) {
        int i = upwards ? step : s->count - 1 - step;
        if (i == s->neck) {
            route->marks.neck[which] = route->count;
        }
        if (i == s->shoulder) {
            route->marks.shoulder[which] = route->count;
        }
        append(route, s->points[i]);
    }
}

static void append_loop(ks_route *route, const subject *of) {
    const ks_loop *stitch = of->stitch;
    const ring head = ring_of(of);
    int first = stitch->wrapped ? stitch->direction : -stitch->direction;
    side sides[2] = {{.sign = first}, {.sign = -first}};
    for (side *s = sides; s < sides + 2; s++) {
        if (stitch->wrapped) {
            wrap_needle(s, stitch);
        }
        if (stitch->type == KS_TUCK) {
            add(s, 0.36, -0.15,
                stitch->face * (0.35 - KS_LAYER * layers_of_stack(stitch, of->is_laid)));
        } else if (stitch->parent_count > 0) {
            pass_through_stack(s, stitch);
        } else if (!stitch->wrapped) {
            add(s, 0.33, 0.2, 0.3 * stitch->holder_face);
        }
        travel(s, of, &head);
        circle_holder(s, &head);
    }
    append_side(route, &sides[0], true);
    route->marks.apex = route->count;
    append(route, on_ring(&head, 0, KS_RING_HEIGHT));
    append_side(route, &sides[1], false);
}

static void append_float(ks_route *route, const subject *of) {
    const ks_loop *stitch = of->stitch;
    if (of->is_laid) {
        for (int i = 0; i < of->lay.via_count; i++) {
            append(route, from_neck(of->lay.vias[i].at));
        }
        return;
    }
    const double depth = stitch->face * (0.3 - KS_LAYER * stitch->layer);
    append(route, (ks_vec3){0.5 - 0.28 * stitch->direction, -0.3, depth});
    append(route, (ks_vec3){0.5 + 0.28 * stitch->direction, -0.3, depth});
    route->marks = (ks_landmarks){{1, 2}, {1, 2}, 1};
}

/* Round the outside of the selvedge, and over a decrease or under an increase. */
static void append_turn(ks_route *route, const subject *of) {
    const ks_loop *stitch = of->stitch;
    const int out = stitch->direction;
    const ks_vec3 from = route->points[route->count - 1];
    ks_vec3 to = from_neck(of->lay.exit);
    if (!of->is_laid) {
        const ks_loop next = ks_graph_loop(of->graph, stitch->next);
        to = sinker_of(&next, false, from.x + stitch->turn_step);
        to.y += 1;
    }
    if (stitch->in_cable && of->lay.via_count > 0) { /* it was carried along beside the legs */
        for (int end = 0; end < 2; end++) {
            const ks_vec3 via = of->lay.vias[of->lay.via_count - 2 + end].at;
            append(route, from_neck(ks_beside_legs(via, out, of->lay.tilts[end][out > 0])));
        }
        append(route, to);
        return;
    }
    const double step = round(to.x - from.x);
    const double higher = of->lay.climb - 1;
    append(route,
           (ks_vec3){from.x + 0.14 * out, from.y + 0.5 * of->lay.climb, (from.z + to.z) / 2});
    if (step * out < 0) {
        append(route, (ks_vec3){from.x - 0.18 * out, 0.76 + higher, 1.5 * to.z});
        append(route, (ks_vec3){to.x + 0.3 * out, 0.8 + higher, 1.2 * to.z});
    } else if (step != 0) {
        append(route, (ks_vec3){to.x - 0.1 * out, 0.4 + higher, to.z});
        append(route, (ks_vec3){to.x + 0.15 * out, 0.65 + higher, to.z});
    }
    append(route, to);
}

static void append_tail(ks_route *route, const ks_loop *stitch) {
    int out = stitch->direction;
    append(route, (ks_vec3){0.5 + 0.8 * out, 0.1, -0.8 * stitch->face});
    append(route, (ks_vec3){0.5 + 0.42 * out, 0.85, -1.1 * stitch->face});
    append(route, (ks_vec3){0.5 + 0.08 * out, 1.0, -0.5 * stitch->face});
    append(route, (ks_vec3){0.5, 1.15, 0.6 * stitch->face});
}

/* Shears a loop with its own course at its neck, and with its holder's at its head. */
static void tilt_loop(ks_route *route, const subject *of) {
    const ks_lay *lay = &of->lay;
    for (int i = 1; i < route->count; i++) {
        const double x = route->points[i].x - 0.5;
        const double along =
            of->stitch->head == KS_PASSED_OVER
                ? 2 * x / lay->head.x
                : (route->points[i].y - KS_RING_HEIGHT) / (lay->head.y - 2 * KS_RING_HEIGHT);
        const double share = ks_clamp(along, 0, 1);
        const double across = x - share * lay->head.x;
        route->lifts[i] =
            across * ((1 - share) * lay->tilts[0][across > 0] + share * lay->tilts[1][across > 0]);
        route->lifts[i] += of->stitch->head == KS_PASSED_OVER ? share * lay->head.y : 0;
    }
}

ks_route ks_route_of(const ks_graph *graph, const ks_loop *stitch, ks_beds beds) {
    subject of = {graph,
                  stitch,
                  beds == KS_AS_KNITTED && graph->source->lay != NULL,
                  {.head = {stitch->to_holder.wale, stitch->to_holder.course, 0}, .climb = 1}};
    if (of.is_laid) {
        of.lay = graph->source->lay(graph, stitch->id);
    }
    const bool is_plain_link = stitch->head == KS_PASSED_OVER && of.lay.via_count == 0 &&
                               ks_span_in_wales(of.lay.head) < LONGEST_PLAIN_LINK;
    ks_route route = {.may_be_long = of.is_laid && !is_plain_link, .shift = of.lay.shift};
    append(&route, end_of_loop(&of, beds, -1));
    if (stitch->type == KS_MISS) {
        append_float(&route, &of);
    } else {
        append_loop(&route, &of);
        tilt_loop(&route, &of);
    }
    route.loop_end = route.count;
    append(&route, end_of_loop(&of, beds, 1));
    if (stitch->exit == KS_TURN) {
        append_turn(&route, &of);
    } else if (stitch->head == KS_FASTENED) {
        append_tail(&route, stitch);
    }
    return route;
}
