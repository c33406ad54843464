/* One course, as the passes of its carriers. */
#include <stdlib.h>

#include "chart/knitter.h"
#include "graph/piece.h"

/* Stitches that follow each other on one layer, by their places in the course's order. */
typedef struct sweep {
    int first, end;
    int way; /* along the machine */
} sweep;

static void set_stitch_length(ks_knitter *k, int wale, double length) {
    int number = 0;
    while (number < k->length_count && k->lengths[number] != length) {
        number++;
    }
    if (number == KS_MAX_STITCH_NUMBERS - 1) {
        ks_refuse(k, wale, "a program has at most %d stitch lengths. Use fewer", number);
        return;
    }
    k->length_count += number == k->length_count;
    k->lengths[number] = length;
    if (k->stitch_number != number + 1) {
        k->stitch_number = number + 1;
        ks_emit(k, "x-stitch-number %d\n", k->stitch_number);
    }
}

static void operate(ks_knitter *k, const char *action, int way, int wale, int carrier) {
    const ks_needle needle = ks_needle_of(k, &k->stations[wale]);
    ks_set_rack(k, 0);
    ks_emit(k, "%s %c %s%d %d\n", action, way > 0 ? '+' : '-', ks_bed_name(needle), needle.number,
            carrier + 1);
    k->carriers[carrier].needle = needle.number;
}

static void miss(ks_knitter *k, int way, int wale, int carrier) {
    if (k->carriers[carrier].is_in) {
        operate(k, "miss", way, wale, carrier);
    }
}

/* `like` gives the loop's zone and length. A loose bind-off's extra yarn goes in the stitch number
 * alone, since a chart's loop table adds it by itself. */
static void make_loop(ks_knitter *k, bool tucks, int way, int wale, int carrier,
                      const ks_chart_cell *like) {
    set_stitch_length(k, wale, like->length * (like->loose && !tucks ? KS_LOOSE_CHAIN : 1));
    ks_bring_in(k, carrier);
    operate(k, tucks ? "tuck" : "knit", way, wale, carrier);
    k->stations[wale].loops = tucks ? k->stations[wale].loops : 0;
    ks_load_station(k, wale, 1);
    if (k->origins != NULL) {
        const ks_loop_origin origin = {{wale, k->course}, like->zone, like->length};
        KS_APPEND(k->origins->pool, k->origins->made, origin);
    }
}

/* An empty needle takes a yarn-over. One that starts a wale, or ends a pass, is worked against the
 * travel, as an e-wrap. At the start of a pass, the yarn's own turn wraps it. */
static void work(ks_knitter *k, const ks_area *area, int index, int way) {
    const int wale = k->order[index];
    const ks_chart_cell *cell = &k->cells[wale];
    if (cell->type == KS_MISS) {
        miss(k, way, wale, area->carrier);
        return;
    }
    const bool starts = !ks_is_tube(k) && index == area->first;
    const bool ends = !ks_is_tube(k) && index == area->end - 1;
    const bool wraps = k->stations[wale].loops == 0 &&
                       (starts ? !k->carriers[area->carrier].is_in : cell->is_new || ends);
    make_loop(k, cell->type == KS_TUCK, wraps ? -way : way, wale, area->carrier, cell);
}

/* Ties a yarn to the back of a stitch of another, if that is to be knitted through. */
static bool tie(ks_knitter *k, const ks_area *area, int index, int way) {
    const int wale = k->order[index];
    const ks_chart_cell *like = ks_nth_cell(k, area->last_own);
    if (k->cells[wale].sequel != KS_KNITTED_ON || k->stations[wale].loops == 0 ||
        like->type == KS_MISS) {
        return false;
    }
    ks_turn(k, wale, false);
    make_loop(k, true, way, wale, area->carrier, like);
    return true;
}

static bool knits_next(const ks_knitter *k, const ks_area *area, sweep whole) {
    const ks_zone *next = !ks_is_tube(k) ? ks_zone_drawn(k, k->order[whole.end - 1], k->course + 1)
                          : whole.end < k->count ? ks_zone_drawn(k, k->order[whole.end], k->course)
                                                 : ks_zone_drawn(k, k->order[0], k->course + 1);
    return next != NULL && next->type != KS_MISS && next->yarn == area->yarn;
}

/* A float that turns at a selvedge, or at a tube's fold, would cut the corner if it were free. */
static void catch_float(ks_knitter *k, const ks_area *area, sweep whole) {
    const ks_chart_cell *last = ks_nth_cell(k, whole.end - 1);
    if (!k->carriers[area->carrier].is_in || (last->yarn == area->yarn && last->type != KS_MISS)) {
        return;
    }
    const bool goes_on = area->last_own >= whole.end || ks_is_carried_on(k, area->yarn, k->course);
    if (!goes_on || knits_next(k, area, whole) || !tie(k, area, whole.end - 1, whole.way)) {
        miss(k, whole.way, k->order[whole.end - 1], area->carrier);
    }
}

/* Intarsia. A new yarn starts on its own stitch, and a chain joins what lies just under it. */
static bool needs_joining(const ks_knitter *k, const ks_area *area, sweep whole) {
    return area->first > whole.first && k->carriers[area->carrier].is_in &&
           (k->graph.bind_off == KS_HELD_BIND_OFF ||
            ks_zone_drawn(k, k->order[area->first - 1], k->course + 2) != NULL);
}

/* At a tube's fold the carrier may have to pass some of the next layer to reach its start. It does
 * so before a purl there is turned, or its yarn would go round the wrong side of that wale. */
static void round_fold(ks_knitter *k, const ks_area *area, sweep part) {
    for (int i = part.first; i < part.end; i++) {
        const ks_station *station = &k->stations[k->order[i]];
        const int ahead = ks_needle_of(k, station).number - k->carriers[area->carrier].needle;
        if (ahead * part.way < 0 && ks_nth_cell(k, i)->purl && station->loops > 0 &&
            !station->turned) {
            miss(k, -part.way, k->order[part.first], area->carrier);
            return;
        }
    }
}

/* The stitches of other yarns wait on the face's bed, so that floats pass behind them. */
static void knit_pass(ks_knitter *k, const ks_area *area, sweep part, sweep whole) {
    const int first = part.first > area->first ? part.first : area->first;
    const int end = part.end < area->end ? part.end : area->end;
    if (first >= end) {
        return;
    }
    if (ks_is_tube(k)) {
        round_fold(k, area, part);
    }
    for (int i = first; i < end; i++) {
        const ks_chart_cell *cell = ks_nth_cell(k, i);
        ks_turn(k, k->order[i], cell->purl && cell->yarn == area->yarn);
    }
    if (first == area->first && part.way == whole.way && needs_joining(k, area, whole)) {
        (void)tie(k, area, first - 1, part.way);
    }
    for (int i = first; i < end; i++) {
        if (ks_nth_cell(k, i)->yarn == area->yarn) {
            work(k, area, i, part.way);
        }
    }
    if (area->is_stranded && end == whole.end) {
        catch_float(k, area, whole);
    }
    ks_release_hook(k, area->carrier);
    for (int i = first; i < end && ks_is_tube(k); i++) {
        ks_turn(k, k->order[i], false);
    }
}

/* Of stranded yarns, that of the last stitch goes first, for the others to be caught on. */
static void knit_part(ks_knitter *k, sweep part, sweep whole) {
    const int last_yarn = ks_nth_cell(k, part.end - 1)->yarn;
    for (int late = 0; late <= 1; late++) {
        for (const ks_area *area = k->areas; area < k->areas + k->area_count; area++) {
            if ((area->is_stranded && area->yarn != last_yarn) == late) {
                knit_pass(k, area, part, whole);
            }
        }
    }
}

static void cut_yarn_at(ks_knitter *k, int index) {
    for (const ks_area *area = k->areas; area < k->areas + k->area_count; area++) {
        if (area->first <= index && index < area->end &&
            area->yarn == ks_nth_cell(k, index)->yarn) {
            ks_cut(k, area->carrier);
        }
    }
}

/* A chain needs yarn to go with, so one that runs against its course is knitted on the way back,
 * with the stitch that it ends on. */
static void chain_back(ks_knitter *k, sweep whole, int first) {
    if (whole.end - 1 - first > KS_MAX_EDGE_STEP) {
        cut_yarn_at(k, whole.end - 1);
    }
    for (int i = whole.end - 1; i >= first; i--) {
        knit_part(k, (sweep){i, i + 1, -whole.way}, whole);
        if (i > first) {
            ks_pass_over(k, k->order[i], k->order[i - 1]);
        }
    }
}

static void fasten_off(ks_knitter *k, int index) {
    ks_station *station = &k->stations[k->order[index]];
    const ks_needle needle = ks_needle_of(k, station);
    cut_yarn_at(k, index);
    ks_emit(k, "drop %s%d\n", ks_bed_name(needle), needle.number);
    station->loops = 0;
}

static void knit_sweep(ks_knitter *k, sweep whole) {
    const int turn = ks_last_knitted(k, whole.first, whole.end);
    const int tail = turn < whole.end - 1 ? turn : whole.end;
    for (int first = whole.first, last = first; last < tail; last++) {
        const ks_sequel sequel = ks_nth_cell(k, last)->sequel;
        if (sequel == KS_CHAINED_ON || last == tail - 1) {
            knit_part(k, (sweep){first, last + 1, whole.way}, whole);
            first = last + 1;
        }
        if (sequel == KS_CHAINED_ON) {
            ks_pass_over(k, k->order[last], k->order[(last + 1) % k->count]);
        } else if (sequel == KS_FASTENED_OFF) {
            fasten_off(k, last);
        }
    }
    chain_back(k, whole, tail);
}

/* A carrier that stands in the area before its own would be knitted in there. */
static void clear_the_way(ks_knitter *k) {
    const int way = ks_course_direction(&k->graph, k->course);
    for (const ks_area *area = k->areas; area < k->areas + k->area_count; area++) {
        const int start = k->order[area->first];
        if (area->first > 0 && k->order[area->first - 1] == start - way &&
            (start - k->carriers[area->carrier].stood_at) * way > 0) {
            miss(k, way, start - way, area->carrier);
        }
    }
}

static bool is_same_sweep(const ks_knitter *k, int wale, int next) {
    return ks_is_tube(k) ? k->stations[wale].in_back_layer == k->stations[next].in_back_layer &&
                               abs(k->stations[wale].column - k->stations[next].column) == 1
                         : abs(next - wale) == 1;
}

void ks_knit_course(ks_knitter *k) {
    clear_the_way(k);
    for (int first = 0, end = 1; first < k->count; end++) {
        if (end == k->count || !is_same_sweep(k, k->order[end - 1], k->order[end])) {
            const bool back = k->stations[k->order[first]].in_back_layer;
            const int way = back ? -1 : ks_course_direction(&k->graph, k->course);
            knit_sweep(k, (sweep){first, end, way});
            first = end;
        }
    }
}
