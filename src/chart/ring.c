/* A tube on the machine: its wales run up the front bed and back down the other. A loop that goes
 * round a fold takes half a twist, so wales keep their layer for as long as they can. */
#include <stdlib.h>

#include "chart/knitter.h"

/* Wales by which one layer may be the wider, and spare columns beside the widest. */
enum { MOST_UNEVEN = 2, MARGIN = 4 };

enum { LEFT = -1, RIGHT = 1 };

/* Lists the ring from the front layer's left end. */
static void list_ring(ks_knitter *k, bool with_next_course) {
    k->ring_count = k->front_count = 0;
    for (int step = 0; step < k->chart->wales; step++) {
        const int wale = (k->front_from + step) % k->chart->wales;
        if (with_next_course ? k->cells[wale].has_needle : k->cells[wale].type != KS_NONE) {
            k->ring[k->ring_count++] = wale;
            k->front_count += step < k->front_span;
        }
    }
}

/* Each layer is centred. */
static ks_station seat_of(const ks_knitter *k, int index) {
    const bool back = index >= k->front_count;
    const int count = back ? k->ring_count - k->front_count : k->front_count;
    return (ks_station){.column = k->chart->wales / 4 + MARGIN - count / 2 +
                                  (back ? k->ring_count - 1 - index : index),
                        .in_back_layer = back};
}

/* One wale at a time, which is all that the yarn between two loops allows. */
static bool slide_layer(ks_knitter *k, int first, int end, int way) {
    bool any = false;
    for (int i = first; i < end; i++) {
        const ks_station *station = &k->stations[k->ring[i]];
        if (station->loops == 0) {
            ks_restation(k, k->ring[i], seat_of(k, i));
        } else if ((seat_of(k, i).column - station->column) * way > 0) {
            ks_turn(k, k->ring[i], true);
            any = true;
        }
    }
    for (int i = first; i < end; i++) {
        ks_station to = k->stations[k->ring[i]];
        if (to.turned) {
            to.column += way;
            to.turned = false;
            ks_restation(k, k->ring[i], to);
        }
    }
    return any;
}

static bool slide(ks_knitter *k) {
    bool any = false;
    for (int way = LEFT; way <= RIGHT; way += 2) {
        any |= slide_layer(k, 0, k->front_count, way);
        any |= slide_layer(k, k->front_count, k->ring_count, way);
    }
    return any;
}

/* The outermost column of a layer, on one side; `otherwise` if it has no wale. */
static int end_of(const ks_knitter *k, bool back, int side, int otherwise) {
    const int first = back ? k->front_count : 0;
    int end = otherwise;
    for (int i = first; i < (back ? k->ring_count : k->front_count); i++) {
        const int column = k->stations[k->ring[i]].column;
        end = i == first || (column - end) * side > 0 ? column : end;
    }
    return end;
}

/* Takes the wale at one end of a layer round the fold, to the other. */
static void roll(ks_knitter *k, bool from_back, int side, bool with_next_course) {
    const int wales = k->chart->wales;
    const int wale = k->ring[side == RIGHT ? k->front_count - !from_back
                             : from_back   ? k->ring_count - 1
                                           : 0];
    const int column = end_of(k, !from_back, side, k->stations[wale].column - side) + side;
    ks_restation(k, wale, (ks_station){.column = column, .in_back_layer = !from_back});
    const int offset = (wale - k->front_from + wales) % wales;
    if (side == RIGHT) {
        k->front_span = offset + from_back;
    } else {
        k->front_span += from_back ? wales - offset : -(offset + 1);
        k->front_from = (wale + !from_back) % wales;
    }
    list_ring(k, with_next_course);
}

static bool even_up(ks_knitter *k, bool with_next_course) {
    const int excess = 2 * k->front_count - k->ring_count;
    if (abs(excess) <= MOST_UNEVEN) {
        return false;
    }
    const bool back = excess < 0;
    const int right = end_of(k, back, RIGHT, 0) - end_of(k, !back, RIGHT, 0);
    const int left = end_of(k, !back, LEFT, 0) - end_of(k, back, LEFT, 0);
    roll(k, back, right >= left ? RIGHT : LEFT, with_next_course);
    return true;
}

static void seat(ks_knitter *k, bool with_next_course) {
    for (int wale = 0; wale < k->chart->wales; wale++) {
        ks_turn(k, wale, false);
    }
    list_ring(k, with_next_course);
    for (bool busy = true; busy;) {
        busy = slide(k);
        busy |= even_up(k, with_next_course);
    }
}

void ks_seat_round(ks_knitter *k) {
    seat(k, false);
}

static void rotate(ks_knitter *k, int way) {
    roll(k, false, way, true);
    roll(k, true, -way, true);
    seat(k, true);
}

/* Marks each station from which some loop has yet to move to the next, or past it. */
static bool mark_spans(ks_knitter *k) {
    bool any = false;
    for (int i = 0; i < k->ring_count; i++) {
        k->stations[k->ring[i]].is_spanned = false;
        k->stations[k->ring[i]].is_ready = true;
    }
    for (int i = 0; i < k->ring_count; i++) {
        const int move = k->cells[k->ring[i]].move;
        for (int step = move < 0 ? move : 0; step < (move < 0 ? 0 : move); step++) {
            k->stations[ks_wale_beside(k, k->ring[i], step)].is_spanned = any = true;
        }
    }
    return any;
}

/* Moves that touch are made together, so all wait if one of them goes round the fold. */
static void hold_back(ks_knitter *k, int before_fold) {
    for (int way = -1; way <= 1; way += 2) {
        int wale = before_fold;
        for (int i = 0; i < k->ring_count && k->stations[wale].is_spanned; i++) {
            k->stations[wale].is_ready = false;
            k->stations[ks_wale_beside(k, wale, 1)].is_ready = false;
            wale = ks_wale_beside(k, wale, way);
        }
    }
}

static void refuse_long_moves(ks_knitter *k) {
    int wale = 0;
    while (k->cells[wale].move == 0) {
        wale++;
    }
    ks_refuse(k, wale,
              "the moves from here run on, with no break, round half the tube, and a machine "
              "makes them on one bed. Leave a stitch between them that no loop moves to or past");
}

/* The tube is turned until each group of moves has lain in one layer, and is then turned back. */
void ks_move_round(ks_knitter *k) {
    int turns = 0;
    seat(k, true);
    for (int tried = 0; !k->failed && mark_spans(k); tried++) {
        if (tried > k->ring_count / 2 + MOST_UNEVEN) {
            refuse_long_moves(k);
            return;
        }
        if (tried > 0) {
            rotate(k, RIGHT);
            turns++;
        }
        hold_back(k, k->ring[k->front_count - 1]);
        hold_back(k, k->ring[k->ring_count - 1]);
        ks_move_loops(k, false);
        ks_move_loops(k, true);
    }
    for (; turns > 0; turns--) {
        rotate(k, LEFT);
    }
}
