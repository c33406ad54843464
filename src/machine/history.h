/* Every loop that a program makes, and what becomes of it. */
#ifndef KS_MACHINE_HISTORY_H
#define KS_MACHINE_HISTORY_H

#include <math.h>

#include "base/list.h"
#include "machine/needles.h"

enum { KS_MAX_PROGRAM_LOOPS = 100000000, KS_NEVER = INT32_MAX };

typedef enum ks_fate {
    KS_KEPT,
    KS_WASTE,     /* it is taken out, with its yarn */
    KS_UNRAVELLED /* it is let go, and its yarn stays in the course */
} ks_fate;

/* Loops are numbered in the order made. A member that names one may be KS_NO_LOOP. */
typedef struct ks_made_loop {
    int32_t operation;
    int32_t first_held;     /* where `held` lists what its needle held, from front to back */
    int32_t previous, next; /* along the yarn */
    int32_t holder;         /* that was knitted through it as it left the needles */
    int32_t splitter;       /* that was drawn through it before that, by a split */
    int32_t dropped_by;     /* an operation; or KS_NEVER */
    int32_t course;
    float gained, slack; /* yarn from unravelled loops, in itself and in the float after it */
    uint8_t held_count, fate;
} ks_made_loop;

typedef struct ks_history {
    ks_knitout names;
    const char *file;
    KS_LIST(ks_operation) operations;
    KS_LIST(ks_made_loop) loops;
    KS_LIST(int32_t) held;
    ks_pool pool;
} ks_history;

/* Follows the program on the needles. `file` names it, and is borrowed. */
bool ks_history_read(ks_history *history, FILE *stream, const char *file, ks_error *error);

/* The CSV of `knitsim loops`. */
void ks_history_write(const ks_history *history, FILE *stream);

/* waste.c: settles each loop's fate, and joins those that are kept to each other alone. */
bool ks_take_out_waste(ks_history *history, const bool is_waste[KS_MAX_CARRIERS], ks_error *error);

/* tags.c: after that, takes out what is knitted on the last loop of a bind-off. */
void ks_take_out_tags(ks_history *history);

/* courses.c: numbers the courses of the kept loops from 0, and returns their count. */
int ks_number_courses(ks_history *history);

/* courses.c: a pass is a run of loops that one yarn makes in one sweep. Returns the loop after the
 * last of the pass that starts at `first`. Loops that are not kept do not end it. */
int32_t ks_end_of_pass(const ks_history *history, int32_t first);

static inline int32_t ks_first_kept(const ks_history *history) {
    int32_t loop = 0;
    while (history->loops.items[loop].fate != KS_KEPT) {
        loop++;
    }
    return loop;
}

static inline const ks_operation *ks_making_of(const ks_history *history, int32_t loop) {
    return &history->operations.items[history->loops.items[loop].operation];
}

static inline const int32_t *ks_held_under(const ks_history *history, int32_t loop) {
    return history->held.items + history->loops.items[loop].first_held;
}

/* Where on the machine it was made. */
static inline int ks_made_x(const ks_history *history, int32_t loop) {
    return ks_needle_x(ks_making_of(history, loop)->needle, ks_making_of(history, loop)->rack);
}

/* Its wale on the machine, which may be negative, and its course. */
static inline ks_place ks_made_place(const ks_history *history, int32_t loop, int needles_a_wale) {
    const double wales = (double)ks_made_x(history, loop) / (KS_NEEDLE_PITCH * needles_a_wale);
    return (ks_place){(int)floor(wales), history->loops.items[loop].course};
}

/* +1 on the front bed, else -1. */
static inline int ks_made_face(const ks_history *history, int32_t loop) {
    return ks_is_front(ks_making_of(history, loop)->needle) ? 1 : -1;
}

/* A tuck on an empty needle makes the same loop as a knit there. */
static inline ks_stitch_type ks_made_type(const ks_history *history, int32_t loop) {
    const ks_operation *op = ks_making_of(history, loop);
    return op->action == KS_DO_TUCK && history->loops.items[loop].held_count > 0 ? KS_TUCK
           : ks_is_front(op->needle)                                             ? KS_KNIT
                                                                                 : KS_PURL;
}

/* Neither a tuck nor the first loop on a needle is. */
static inline bool ks_is_drawn_through(const ks_history *history, int32_t loop) {
    return history->loops.items[loop].held_count > 0 &&
           ks_making_of(history, loop)->action != KS_DO_TUCK;
}

static inline bool ks_is_kept_split(const ks_history *history, int32_t loop) {
    return history->loops.items[loop].fate == KS_KEPT &&
           ks_making_of(history, loop)->action == KS_DO_SPLIT;
}

/* Of what a loop's needle held, the one that came up its wale; or KS_NO_LOOP. */
static inline int32_t ks_oldest_under(const ks_history *history, int32_t loop) {
    int32_t oldest = KS_NO_LOOP;
    for (int i = 0; i < history->loops.items[loop].held_count; i++) {
        int32_t held = ks_held_under(history, loop)[i];
        oldest = i == 0 || held < oldest ? held : oldest;
    }
    return oldest;
}

#endif
