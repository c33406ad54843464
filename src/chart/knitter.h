/* The state of a V-bed machine while a chart is written for it. Only src/chart includes this. */
#ifndef KS_CHART_KNITTER_H
#define KS_CHART_KNITTER_H

#include "chart/chart_program.h"
#include "chart/compiler.h"

/* What becomes of a needle's loops once their course is knitted. */
typedef enum ks_sequel {
    KS_KNITTED_ON,   /* where they are, or after a move */
    KS_CHAINED_ON,   /* passed over the next stitch of the course */
    KS_CHAINED_BACK, /* passed over the one before */
    KS_FASTENED_OFF,
    KS_LEFT_LIVE
} ks_sequel;

/* One wale of the course in hand. */
typedef struct ks_chart_cell {
    ks_stitch_type type; /* as it is worked */
    ks_sequel sequel;
    int zone, yarn;
    double length;
    int move; /* steps of ks_wale_beside; 0 once it is done */
    bool purl, over, loose;
    bool is_new;     /* it has no stitch below it */
    bool has_needle; /* for the moves: in a tube, only with a stitch here or above */
} ks_chart_cell;

/* Where a wale is on the machine. A panel is one layer, whose columns are its wales. */
typedef struct ks_station {
    int column, loops;
    bool in_back_layer;
    bool turned; /* its loops are on the needle that faces its own */

    /* Of the moves in hand. */
    int lifted;
    bool is_ready, is_crossed, is_covered, is_spanned;
} ks_station;

/* The stitches of a course that one carrier knits: those of its yarn from `first` to `end`. */
typedef struct ks_area {
    int first, end, last_own; /* in the course's order */
    int yarn, carrier;
    bool is_stranded; /* another yarn shares them */
} ks_area;

typedef struct ks_yarn_carrier {
    int yarn;
    uint32_t colour;
    bool is_in, is_hooked, is_taken, at_selvedge;
    int course, wale, low, high; /* where its latest area ended, and the wales that it spanned */
    int stood_at;                /* `wale`, as it was before the course in hand */
    int needle;                  /* that it last worked or missed */
} ks_yarn_carrier;

typedef struct ks_knitter {
    const ks_chart *chart;
    const ks_settings *settings;
    ks_graph graph;
    FILE *stream;            /* NULL in a rehearsal */
    ks_origin_list *origins; /* or NULL */
    int needles_a_wale;

    int course, latest_zone;
    ks_chart_cell *cells; /* by wale */
    int *order, count;    /* the wales that have a stitch, as the yarn comes to them */
    ks_area *areas;
    int area_count;

    ks_station *stations;       /* by wale */
    int front_from, front_span; /* the wales of a tube's front layer, which may wrap round */
    int *ring, ring_count, front_count;

    int rack, stitch_number;
    int carrier_count, length_count;
    ks_yarn_carrier carriers[KS_MAX_CARRIERS];
    double lengths[KS_MAX_STITCH_NUMBERS - 1];

    bool failed;
    ks_error *error;
} ks_knitter;

static inline bool ks_is_tube(const ks_knitter *k) {
    return k->graph.form == KS_TUBE;
}

static inline ks_chart_cell *ks_nth_cell(const ks_knitter *k, int index) {
    return &k->cells[k->order[index]];
}

/* course_plan.c */

/* Keeps the first fault, and names that wale of the course in hand. */
void ks_refuse(ks_knitter *k, int wale, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fills `cells` and `order`. */
void ks_plan_course(ks_knitter *k);

/* Of those places in the order, the one that is knitted last, since a chain may turn back. */
int ks_last_knitted(const ks_knitter *k, int first, int end);

/* The next wale that has a needle. */
int ks_wale_beside(const ks_knitter *k, int wale, int steps);

/* NULL where there is no stitch. */
const ks_zone *ks_zone_drawn(const ks_knitter *k, int wale, int course);

/* transfers.c */

void ks_emit(ks_knitter *k, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ks_set_rack(ks_knitter *k, int rack);
ks_needle ks_needle_of(const ks_knitter *k, const ks_station *station);
const char *ks_bed_name(ks_needle needle);
void ks_load_station(ks_knitter *k, int wale, int loops);
void ks_turn(ks_knitter *k, int wale, bool turned);

/* To a place on the other bed, which is empty. */
void ks_restation(ks_knitter *k, int wale, ks_station to);

/* One link of a chain: the loop comes to lie on the face of the stitch that is knitted `onto`. */
void ks_pass_over(ks_knitter *k, int wale, int onto);

/* Makes the moves of the stations that are ready, in one layer. */
void ks_move_loops(ks_knitter *k, bool in_back_layer);

/* ring.c: a tube as two layers. */

/* Brings the wales of the course in hand to neighbouring needles, and closes up the rest. */
void ks_seat_round(ks_knitter *k);
void ks_move_round(ks_knitter *k);

/* carriers.c */

/* Fills `areas`, and takes out the carriers that are done. */
void ks_assign_carriers(ks_knitter *k);

/* Whether a yarn is needed soon enough after `course`, and from that side, to be left in. */
bool ks_is_carried_on(const ks_knitter *k, int yarn, int course);

void ks_bring_in(ks_knitter *k, int carrier);
void ks_release_hook(ks_knitter *k, int carrier);
void ks_cut(ks_knitter *k, int carrier);

/* passes.c */

void ks_knit_course(ks_knitter *k);

#endif
