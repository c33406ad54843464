#include "chart/compiler.h"

#include "base/vec3.h"
#include "graph/piece.h"

_Static_assert((int)KS_MAX_HELD_COURSES + 3 <= (int)KS_MAX_PARENTS, "a loop's parents fit");

static ks_loop_id moved(ks_loop_id place, int wales, int courses) {
    return (ks_loop_id){place.wale + wales, place.course + courses, 0};
}

static const ks_zone *zone_at(const ks_graph *graph, ks_loop_id place) {
    static const ks_zone outside = {.type = KS_NONE};
    const ks_chart *chart = graph->design;
    place = graph->form == KS_ENDLESS ? ks_graph_home(graph, place) : place;
    if (place.wale < 0 || place.wale >= chart->wales || place.course < 0 ||
        place.course >= chart->courses) {
        return &outside;
    }
    return &chart->zones[ks_chart_zone_at(chart, place.wale, place.course)];
}

static bool exists(const ks_graph *graph, ks_loop_id place) {
    return zone_at(graph, place)->type != KS_NONE;
}

static const ks_zone *loop_on_needle(const ks_graph *graph, ks_loop_id place) {
    for (int distance = 1; distance <= 2 * KS_MAX_HELD_COURSES + 2; distance++) {
        const ks_zone *below = zone_at(graph, moved(place, 0, -distance));
        const ks_zone *zone =
            ks_forms_loop(below->type) ? below : zone_at(graph, moved(place, 0, distance));
        if (ks_forms_loop(zone->type)) {
            return zone;
        }
    }
    return NULL;
}

static bool meets_bind_off(const ks_graph *graph, ks_loop_id place) {
    for (int side = -1; side <= 1; side++) {
        if (!exists(graph, moved(place, side, 1)) && exists(graph, moved(place, side, 0))) {
            return true;
        }
    }
    return false;
}

static ks_stitch_type type_of(const ks_graph *graph, ks_loop_id place) {
    ks_stitch_type drawn = zone_at(graph, place)->type;
    if (drawn != KS_TUCK && drawn != KS_MISS) {
        return drawn;
    }
    /* A cast-on knits every needle, and so does a bind-off that passes or lifts a loop onto it. */
    bool cast_on = graph->form != KS_ENDLESS && place.course == 0;
    if (!cast_on && !meets_bind_off(graph, place)) {
        return drawn;
    }
    const ks_zone *loop = loop_on_needle(graph, place);
    return loop != NULL ? loop->type : KS_KNIT;
}

static double stitch_length(const ks_graph *graph, ks_loop_id place) {
    const ks_zone *zone = zone_at(graph, place);
    zone = ks_forms_loop(zone->type) ? zone : loop_on_needle(graph, place);
    return zone != NULL ? zone->length : 0;
}

static double length_of(const ks_graph *graph, ks_loop_id place, ks_stitch_type type) {
    const ks_zone *zone = zone_at(graph, place);
    if (zone->type == type && type != KS_MISS) {
        return zone->length;
    }
    double loop = stitch_length(graph, place);
    if (type != KS_MISS) {
        return loop;
    }
    double span = KS_FLOAT_SHARE * loop;
    return zone->length > 0 && zone->length < span ? zone->length : span;
}

/* From the end of a run on `side`, finds the matching end in the course `rise` away. */
static bool find_turn(const ks_graph *graph, ks_loop_id end, int side, int rise,
                      ks_loop_id *other) {
    bool outwards = exists(graph, moved(end, 0, rise));
    for (int step = 0; step <= KS_MAX_EDGE_STEP; step++) {
        int offset = outwards ? step * side : -step * side;
        if (step > 0 && exists(graph, moved(end, offset, 0)) == outwards) {
            return false;
        }
        *other = moved(end, offset, rise);
        if (exists(graph, *other) && !exists(graph, moved(*other, side, 0))) {
            return true;
        }
    }
    return false;
}

/* `sense` is +1 to follow the yarn and -1 to go back along it. */
static ks_join find_join(const ks_graph *graph, ks_loop_id place, int sense, ks_loop_id *other) {
    int side = sense * ks_course_direction(graph, place.course);
    *other = moved(place, side, 0);
    if (exists(graph, *other)) {
        return KS_SINKER;
    }
    if (graph->form == KS_TUBE) {
        *other = moved(*other, -sense * graph->wales, sense);
        return exists(graph, *other) ? KS_SINKER : KS_TIED_END;
    }
    return find_turn(graph, place, side, sense, other) ? KS_TURN : KS_TIED_END;
}

static bool run_continues_on(const ks_graph *graph, ks_loop_id place, int side) {
    bool has_course_above = place.course + 1 < graph->courses;
    for (place.wale += side; has_course_above && exists(graph, place); place.wale += side) {
        if (exists(graph, moved(place, 0, 1))) {
            return true;
        }
    }
    return false;
}

static bool is_left_live(const ks_graph *graph, ks_loop_id place) {
    return graph->bind_off == KS_HELD_BIND_OFF && place.course == graph->courses - 1;
}

/* A chain of bound-off loops runs with the yarn, unless only the other way leads to a live wale. */
static int way_of_chain(const ks_graph *graph, ks_loop_id place) {
    int side = ks_course_direction(graph, place.course);
    return !run_continues_on(graph, place, side) && run_continues_on(graph, place, -side) ? -side
                                                                                          : side;
}

static bool receives_from(const ks_graph *graph, ks_loop_id place, int side) {
    ks_loop_id neighbour = moved(place, side, 0);
    return !exists(graph, moved(neighbour, 0, 1)) && exists(graph, neighbour) &&
           !is_left_live(graph, place) && way_of_chain(graph, neighbour) == -side;
}

static void find_parents(const ks_graph *graph, ks_loop *stitch) {
    for (int side = 1; side >= -1; side -= 2) {
        if (receives_from(graph, stitch->id, side)) {
            stitch->parents[stitch->parent_count++] = moved(stitch->id, side, 0);
        }
    }
    stitch->held = stitch->parent_count;
    ks_loop_id held = moved(stitch->id, 0, -1);
    ks_stitch_type type = type_of(graph, held);
    for (; type == KS_TUCK || type == KS_MISS; type = type_of(graph, held)) {
        held.course--;
    }
    if (type == KS_NONE) {
        return;
    }
    stitch->parents[stitch->parent_count++] = held;
    while (++held.course < stitch->id.course) {
        if (type_of(graph, held) == KS_TUCK) {
            stitch->parents[stitch->parent_count++] = held;
        }
    }
}

static void bind_off(const ks_graph *graph, ks_loop *stitch) {
    if (is_left_live(graph, stitch->id)) {
        stitch->holder = stitch->id;
        stitch->head = KS_LIVE;
        return;
    }
    int side = way_of_chain(graph, stitch->id);
    stitch->holder = moved(stitch->id, side, 0);
    stitch->head = KS_PASSED_OVER;
    stitch->layer = side < 0 && receives_from(graph, stitch->holder, -1) ? -2 : -1;
    stitch->loose =
        graph->bind_off == KS_LOOSE_BIND_OFF && !exists(graph, moved(stitch->holder, 0, 1));
    if (!exists(graph, stitch->holder)) {
        stitch->holder = stitch->id;
        stitch->head = KS_FASTENED;
        stitch->layer = 0;
    }
}

static void find_holder(const ks_graph *graph, ks_loop *stitch) {
    stitch->holder = moved(stitch->id, 0, 1);
    if (!exists(graph, stitch->holder)) {
        bind_off(graph, stitch);
        return;
    }
    while (!ks_forms_loop(type_of(graph, stitch->holder))) {
        stitch->holder.course++;
    }
    stitch->head = stitch->type == KS_MISS ? KS_NO_HEAD : KS_KNITTED;
    stitch->layer = ks_forms_loop(stitch->type) ? 0 : stitch->parent_count;
}

static void find_spans(ks_loop *stitch) {
    stitch->wrapped = ks_is_cast_on(stitch);
    stitch->to_holder = (ks_place){0, 1};
    if (ks_has_holder(stitch)) {
        stitch->to_holder = (ks_place){stitch->holder.wale - stitch->id.wale,
                                       stitch->holder.course - stitch->id.course};
    }
    stitch->drawn_out = stitch->head == KS_KNITTED ? stitch->to_holder.course - 1 : 0;
    stitch->turn_step = stitch->exit == KS_TURN ? stitch->next.wale - stitch->id.wale : 0;
    stitch->turn_wales = fabs((double)stitch->turn_step);
}

/* On how many sides the course crosses to the other face. */
static int count_crossings(const ks_graph *graph, const ks_loop *stitch) {
    int crossings = 0;
    for (int side = -1; side <= 1 && ks_forms_loop(stitch->type); side += 2) {
        ks_stitch_type type = type_of(graph, ks_loop_towards(stitch, side));
        bool joined = ks_join_towards(stitch, side) == KS_SINKER;
        crossings += joined && ks_forms_loop(type) && type != stitch->type;
    }
    return crossings;
}

static double robbed_yarn(const ks_graph *graph, const ks_loop *stitch) {
    if (stitch->type == KS_TUCK) {
        return -KS_ROBBED_SHARE * stitch->length;
    }
    double yarn = 0;
    for (ks_loop_id above = moved(stitch->id, 0, 1);
         stitch->head == KS_KNITTED && above.course < stitch->holder.course; above.course++) {
        yarn +=
            type_of(graph, above) == KS_TUCK ? KS_ROBBED_SHARE * zone_at(graph, above)->length : 0;
    }
    return yarn;
}

static ks_loop loop_at(const ks_graph *graph, ks_loop_id place) {
    const ks_zone *zone = zone_at(graph, place);
    ks_loop stitch = {.id = place,
                      .number = -1,
                      .knitted_at = ks_place_of(place),
                      .type = type_of(graph, place),
                      .zone = (int)(zone - ((const ks_chart *)graph->design)->zones),
                      .direction = ks_course_direction(graph, place.course),
                      .stitch_length = stitch_length(graph, place)};
    stitch.substituted = stitch.type != zone->type;
    stitch.length = length_of(graph, place, stitch.type);
    stitch.entry = find_join(graph, place, -1, &stitch.previous);
    stitch.exit = find_join(graph, place, 1, &stitch.next);
    find_parents(graph, &stitch);
    find_holder(graph, &stitch);
    find_spans(&stitch);
    int crossings = count_crossings(graph, &stitch);
    stitch.length += crossings * graph->bed_gap / 2;
    stitch.robbed = robbed_yarn(graph, &stitch);
    stitch.in_rib =
        crossings > 0 &&
        type_of(graph, ks_is_cast_on(&stitch) ? stitch.holder : stitch.parents[stitch.held]) ==
            stitch.type;
    stitch.holder_face = type_of(graph, stitch.holder) == KS_PURL ? -1 : 1;
    stitch.face = !ks_forms_loop(stitch.type) ? stitch.holder_face
                  : stitch.type == KS_PURL    ? -1
                                              : 1;
    return stitch;
}

static int count_at(const ks_graph *graph, ks_place place) {
    return exists(graph, (ks_loop_id){place.wale, place.course, 0});
}

/* Two tiles each way show every opening that a tiled chart has. */
static double narrowest_along(const ks_graph *graph, bool across) {
    const ks_chart *chart = graph->design;
    int lines = across ? chart->tile_courses : chart->tile_wales;
    int length = (int)(across ? ks_min(chart->wales, 2.0 * chart->tile_wales)
                              : ks_min(chart->courses, 2.0 * chart->tile_courses));
    double narrowest = INFINITY;
    for (int line = 0; line < lines && ks_chart_has_type(chart, KS_NONE); line++) {
        for (int i = 0, last = -1; i < length; i++) {
            if (count_at(graph, across ? (ks_place){i, line} : (ks_place){line, i}) > 0) {
                narrowest = last >= 0 && i > last + 1 ? ks_min(narrowest, i - last - 1) : narrowest;
                last = i;
            }
        }
    }
    return narrowest;
}

static double narrowest_opening(const ks_graph *graph) {
    return ks_min(narrowest_along(graph, true), narrowest_along(graph, false));
}

ks_graph ks_chart_graph(const ks_chart *chart, ks_form form, const ks_model_settings *model) {
    static const ks_graph_source source = {count_at, loop_at, type_of, stitch_length,
                                           .narrowest_opening = narrowest_opening};
    return (ks_graph){.source = &source,
                      .design = chart,
                      .form = form,
                      .wales = chart->wales,
                      .courses = chart->courses,
                      .shortest_loop = ks_shortest_loop(chart),
                      .longest_loop = ks_longest_loop(chart),
                      .segments = model->segments,
                      .bind_off = model->bind_off,
                      .bed_gap = model->bed_gap,
                      .transfer_stretch = model->transfer_stretch};
}
