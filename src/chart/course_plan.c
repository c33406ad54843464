/* What each needle is to do in one course. The direct compiler decides all that it can. */
#include <stdarg.h>
#include <stdlib.h>

#include "chart/knitter.h"

/* More wales than this that end side by side in a tube are bound off, and not decreased. */
enum { MOST_DECREASED = 4 };

void ks_refuse(ks_knitter *k, int wale, const char *format, ...) {
    char why[KS_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    k->failed = k->failed || !ks_chart_refuse(k->error, (ks_place){wale, k->course}, why);
}

const ks_zone *ks_zone_drawn(const ks_knitter *k, int wale, int course) {
    const ks_chart *chart = k->chart;
    if (wale < 0 || wale >= chart->wales || course < 0 || course >= chart->courses) {
        return NULL;
    }
    const ks_zone *zone = &chart->zones[ks_chart_zone_at(chart, wale, course)];
    return zone->type != KS_NONE ? zone : NULL;
}

static bool goes_on(const ks_knitter *k, int wale) {
    return ks_zone_drawn(k, wale, k->course + 1) != NULL;
}

int ks_wale_beside(const ks_knitter *k, int wale, int steps) {
    if (!ks_is_tube(k)) {
        return wale + steps;
    }
    const int way = steps > 0 ? 1 : -1;
    while (steps != 0) {
        wale = (wale + way + k->chart->wales) % k->chart->wales;
        steps -= k->cells[wale].has_needle ? way : 0;
    }
    return wale;
}

static ks_sequel sequel_of(const ks_loop *loop) {
    if (loop->head == KS_PASSED_OVER) {
        return loop->holder.wale - loop->id.wale == loop->direction ? KS_CHAINED_ON
                                                                    : KS_CHAINED_BACK;
    }
    return loop->head == KS_LIVE       ? KS_LEFT_LIVE
           : loop->head == KS_FASTENED ? KS_FASTENED_OFF
                                       : KS_KNITTED_ON;
}

static ks_chart_cell cell_at(const ks_knitter *k, int wale) {
    const ks_zone *zone = ks_zone_drawn(k, wale, k->course);
    if (zone == NULL) {
        return (ks_chart_cell){.type = KS_NONE, .has_needle = !ks_is_tube(k) || goes_on(k, wale)};
    }
    const ks_loop loop = ks_graph_loop(&k->graph, (ks_loop_id){wale, k->course, 0});
    return (ks_chart_cell){.type = loop.type,
                           .sequel = sequel_of(&loop),
                           .zone = loop.zone,
                           .yarn = zone->yarn,
                           .length = loop.substituted ? loop.stitch_length : zone->length,
                           .move = zone->move,
                           .purl = loop.face < 0,
                           .over = zone->over,
                           .loose = loop.loose,
                           .is_new = ks_zone_drawn(k, wale, k->course - 1) == NULL,
                           .has_needle = true};
}

static bool is_drawn_miss(const ks_knitter *k, const ks_chart_cell *cell) {
    return k->chart->zones[cell->zone].type == KS_MISS;
}

/* A miss has no yarn of its own: it is passed by that of the stitch before it. */
static void lend_yarn_to_misses(ks_knitter *k) {
    int first = 0;
    while (first < k->count && is_drawn_miss(k, ks_nth_cell(k, first))) {
        first++;
    }
    int lender = first < k->count ? ks_nth_cell(k, first)->zone : k->latest_zone;
    for (int i = 0; i < k->count; i++) {
        ks_chart_cell *cell = ks_nth_cell(k, i);
        lender = is_drawn_miss(k, cell) ? lender : cell->zone;
        if (cell->yarn != k->chart->zones[lender].yarn) {
            cell->yarn = k->chart->zones[lender].yarn;
            cell->zone = lender;
        }
    }
    k->latest_zone = lender;
}

static void check_colourwork(ks_knitter *k) {
    const ks_colourwork colourwork = k->settings->chart.colourwork;
    for (int i = 1; i < k->count && !k->failed; i++) {
        const int yarns[2] = {ks_nth_cell(k, i - 1)->yarn, ks_nth_cell(k, i)->yarn};
        if (yarns[0] != yarns[1] && colourwork == KS_NO_COLOURWORK) {
            ks_refuse(k, k->order[i],
                      "its course has two yarns, `%s` and `%s`. Set chart.colourwork to "
                      "`stranded`, for floats, or to `intarsia`",
                      ks_yarn_name(k->settings, yarns[0]), ks_yarn_name(k->settings, yarns[1]));
        } else if (yarns[0] != yarns[1] && colourwork == KS_INTARSIA && ks_is_tube(k)) {
            ks_refuse(k, k->order[i],
                      "intarsia turns each yarn at the edge of its area, and a tube goes one way "
                      "round. Set chart.colourwork to `stranded`, or knit a flat panel");
        }
    }
}

/* A move among stitches that are all bound off is left out, so that a repeat may end anywhere. */
static void plan_move(ks_knitter *k, int wale) {
    ks_chart_cell *cell = &k->cells[wale];
    const int target = ks_wale_beside(k, wale, cell->move);
    if (goes_on(k, target)) {
        cell->sequel = KS_KNITTED_ON;
        cell->loose = false;
    } else if (k->course + 1 == k->chart->courses ||
               (!goes_on(k, wale) && ks_zone_drawn(k, target, k->course) != NULL)) {
        cell->move = 0;
    } else if (target < 0 || target >= k->chart->wales) {
        ks_refuse(k, wale,
                  "`move: %d` takes its loop off the edge of the chart. Draw a stitch that stays "
                  "there, or widen the chart",
                  cell->move);
    } else {
        ks_refuse(k, wale,
                  "`move: %d` takes its loop to wale %d, which has no stitch in the next course. "
                  "Draw one there, or change the move",
                  cell->move, target + 1);
    }
}

/* A chain can only turn back from the very end of its run. */
static void straighten_chains(ks_knitter *k) {
    for (int i = k->count - 2; i >= 0; i--) {
        if (ks_nth_cell(k, i)->sequel == KS_CHAINED_BACK &&
            abs(k->order[i + 1] - k->order[i]) == 1 &&
            ks_nth_cell(k, i + 1)->sequel != KS_CHAINED_BACK) {
            ks_nth_cell(k, i)->sequel = KS_CHAINED_ON;
        }
    }
}

int ks_last_knitted(const ks_knitter *k, int first, int end) {
    int last = end - 1;
    while (last > first && ks_nth_cell(k, last)->sequel == KS_CHAINED_BACK) {
        last--;
    }
    return last;
}

static int steps_to_live_wale(const ks_knitter *k, int wale, int way) {
    int steps = 1;
    while (steps <= MOST_DECREASED && !goes_on(k, ks_wale_beside(k, wale, way * steps))) {
        steps++;
    }
    return steps;
}

/* Of two neighbours as near, the better is drawn beside the wale, and then is in its layer. */
static int cost_of_decrease(const ks_knitter *k, int wale, int steps) {
    const int onto = ks_wale_beside(k, wale, steps);
    return 4 * abs(steps) + 2 * ((onto - wale - steps) % k->chart->wales != 0) +
           (k->stations[onto].in_back_layer != k->stations[wale].in_back_layer);
}

static void decrease_in_tube(ks_knitter *k, int wale) {
    ks_chart_cell *cell = &k->cells[wale];
    const int back = steps_to_live_wale(k, wale, -1);
    const int on = steps_to_live_wale(k, wale, 1);
    if (back + on - 1 > MOST_DECREASED) {
        cell->sequel = KS_CHAINED_ON;
        return;
    }
    cell->move = cost_of_decrease(k, wale, -back) <= cost_of_decrease(k, wale, on) ? -back : on;
    cell->sequel = KS_KNITTED_ON;
    cell->loose = false;
}

/* A tube has no edge: its stitches are neighbours across any `none`. */
static void end_wales_in_tube(ks_knitter *k) {
    bool is_top = true;
    for (int wale = 0; wale < k->chart->wales; wale++) {
        is_top = is_top && !goes_on(k, wale);
    }
    for (int i = 0; i < k->count; i++) {
        ks_chart_cell *cell = ks_nth_cell(k, i);
        if (is_top) {
            cell->sequel = k->graph.bind_off == KS_HELD_BIND_OFF ? KS_LEFT_LIVE : KS_CHAINED_ON;
        } else if (cell->sequel != KS_KNITTED_ON) {
            decrease_in_tube(k, k->order[i]);
        }
    }
    ks_chart_cell *last = ks_nth_cell(k, k->count - 1);
    if (last->sequel == KS_CHAINED_ON && ks_nth_cell(k, 0)->sequel == KS_CHAINED_ON) {
        last->sequel = KS_FASTENED_OFF;
    }
}

void ks_plan_course(ks_knitter *k) {
    const int wales = k->chart->wales;
    k->count = 0;
    for (int step = 0; step < wales; step++) {
        const int wale = ks_course_direction(&k->graph, k->course) > 0 ? step : wales - 1 - step;
        k->cells[wale] = cell_at(k, wale);
        if (k->cells[wale].type != KS_NONE) {
            k->order[k->count++] = wale;
        }
    }
    lend_yarn_to_misses(k);
    check_colourwork(k);
    for (int wale = 0; wale < wales && !k->failed; wale++) {
        if (k->cells[wale].move != 0) {
            plan_move(k, wale);
        }
    }
    if (!ks_is_tube(k)) {
        straighten_chains(k);
    } else if (k->count > 0) {
        end_wales_in_tube(k);
    }
}
