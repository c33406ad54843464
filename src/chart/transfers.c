/* Loops from needle to needle. A loop that lands on a needle lies inside those that are there, and
 * racking carries a lifted loop inside its layer, so what lands first is on the face. */
#include <stdarg.h>
#include <stdlib.h>

#include "chart/knitter.h"

void ks_emit(ks_knitter *k, const char *format, ...) {
    if (k->stream != NULL) {
        va_list arguments;
        va_start(arguments, format);
        (void)vfprintf(k->stream, format, arguments);
        va_end(arguments);
    }
}

void ks_set_rack(ks_knitter *k, int rack) {
    if (rack != k->rack) {
        ks_emit(k, "rack %d\n", rack);
        k->rack = rack;
    }
}

/* At half gauge each layer faces empty needles. At full gauge it only has the other's sliders. */
ks_needle ks_needle_of(const ks_knitter *k, const ks_station *station) {
    const bool front = station->in_back_layer == station->turned;
    const bool slider = station->turned && ks_is_tube(k) && k->needles_a_wale == 1;
    const int number = 1 + k->needles_a_wale * station->column +
                       (station->in_back_layer ? k->needles_a_wale - 1 : 0);
    return (ks_needle){(int16_t)(front ? KS_FRONT_BED + slider : KS_BACK_BED - slider),
                       (int16_t)number};
}

const char *ks_bed_name(ks_needle needle) {
    static const char *const names[KS_BEDS] = {"f", "fs", "bs", "b"};
    return names[needle.bed];
}

static void transfer(ks_knitter *k, const ks_station *source, const ks_station *target) {
    const ks_needle from = ks_needle_of(k, source);
    const ks_needle to = ks_needle_of(k, target);
    if (source->loops > 0) {
        ks_set_rack(k, (ks_is_front(from) ? 1 : -1) * (from.number - to.number));
        ks_emit(k, "xfer %s%d %s%d\n", ks_bed_name(from), from.number, ks_bed_name(to), to.number);
    }
}

void ks_load_station(ks_knitter *k, int wale, int loops) {
    k->stations[wale].loops += loops;
    if (k->stations[wale].loops > KS_MAX_PARENTS) {
        ks_refuse(k, wale,
                  "its needle would hold more than %d loops. Move or tuck fewer onto it before it "
                  "is knitted",
                  KS_MAX_PARENTS);
    }
}

void ks_restation(ks_knitter *k, int wale, ks_station to) {
    ks_station *station = &k->stations[wale];
    transfer(k, station, &to);
    station->column = to.column;
    station->in_back_layer = to.in_back_layer;
    station->turned = to.turned;
}

void ks_turn(ks_knitter *k, int wale, bool turned) {
    ks_station to = k->stations[wale];
    if (to.turned != turned) {
        to.turned = turned;
        ks_restation(k, wale, to);
    }
}

/* The two meet on the bed that the stitch is not knitted on. At a tube's fold they already face. */
void ks_pass_over(ks_knitter *k, int wale, int onto) {
    ks_station *from = &k->stations[wale];
    const bool in_one_layer = from->in_back_layer == k->stations[onto].in_back_layer;
    ks_turn(k, wale, in_one_layer && k->cells[onto].purl);
    ks_turn(k, onto, in_one_layer && !k->cells[onto].purl);
    transfer(k, from, &k->stations[onto]);
    ks_load_station(k, onto, from->loops);
    from->loops = 0;
}

static bool moves_now(const ks_knitter *k, int wale, bool in_back_layer) {
    const ks_station *station = &k->stations[wale];
    return k->cells[wale].move != 0 && station->is_ready && station->in_back_layer == in_back_layer;
}

static bool mark_crossed(ks_knitter *k, bool in_back_layer) {
    bool any = false;
    for (int wale = 0; wale < k->chart->wales; wale++) {
        const ks_chart_cell *cell = &k->cells[wale];
        const int steps = moves_now(k, wale, in_back_layer) ? abs(cell->move) : -1;
        for (int step = 0; step <= steps; step++) {
            ks_station *passed =
                &k->stations[ks_wale_beside(k, wale, cell->move > 0 ? step : -step)];
            passed->is_crossed = any = true;
            passed->is_covered |= cell->over;
        }
    }
    return any;
}

/* A loop that stays is lifted too, if another is to lie over it. */
static void lift(ks_knitter *k, int wale) {
    ks_station *station = &k->stations[wale];
    const ks_chart_cell *cell = &k->cells[wale];
    ks_turn(k, wale, cell->move != 0 || (station->is_covered && !cell->over));
    if (station->turned) {
        station->lifted = station->loops;
        station->loops = 0;
        station->turned = false;
    }
}

static void land(ks_knitter *k, int wale) {
    ks_station from = k->stations[wale];
    from.turned = true;
    from.loops = from.lifted;
    const int target = ks_wale_beside(k, wale, k->cells[wale].move);
    transfer(k, &from, &k->stations[target]);
    ks_load_station(k, target, from.loops);
    k->stations[wale].lifted = 0;
}

/* From the face: loops that are `over`, those that stay, and the rest. */
enum { DEPTHS = 3 };

static int depth_of(const ks_chart_cell *cell) {
    return cell->over ? 0 : cell->move == 0 ? 1 : 2;
}

void ks_move_loops(ks_knitter *k, bool in_back_layer) {
    const int wales = k->chart->wales;
    if (!mark_crossed(k, in_back_layer)) {
        return;
    }
    for (int wale = 0; wale < wales; wale++) {
        if (k->stations[wale].is_crossed) {
            lift(k, wale);
        }
    }
    for (int depth = 0; depth < DEPTHS; depth++) {
        for (int move = KS_MAX_MOVE; move >= -KS_MAX_MOVE; move--) {
            for (int wale = 0; wale < wales; wale++) {
                const ks_chart_cell *cell = &k->cells[wale];
                if (k->stations[wale].lifted > 0 && cell->move == move && depth_of(cell) == depth) {
                    land(k, wale);
                }
            }
        }
    }
    for (int wale = 0; wale < wales; wale++) {
        ks_station *station = &k->stations[wale];
        k->cells[wale].move = station->is_crossed ? 0 : k->cells[wale].move;
        station->is_crossed = station->is_covered = false;
    }
}
