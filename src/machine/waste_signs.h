/* Plain evidence that a carrier knits nothing but waste. A stripe of colour gives none. */
#ifndef KS_MACHINE_WASTE_SIGNS_H
#define KS_MACHINE_WASTE_SIGNS_H

#include "machine/history.h"

typedef enum ks_waste_sign {
    KS_NO_SIGN,
    KS_DRAW_THREAD,
    KS_UNDER_DRAW_THREAD,
    KS_ONLY_ANCHORED /* it is brought in on another yarn's cast-on, and never knits */
} ks_waste_sign;

/* All are for a history whose waste is not yet out. */
void ks_find_waste_signs(const ks_history *history, ks_waste_sign signs[KS_MAX_CARRIERS]);

/* A draw thread is a single course of one yarn, knitted on one bed as the other bed's loops are
 * dropped. The waste rows lie under it, and the piece is cast on over it. */
typedef struct ks_waste_rows {
    int32_t first, thread, end; /* loops; all 0 if the program has no draw thread */
    bool takes_feed[KS_MAX_FEEDS];
} ks_waste_rows;

/* Those of the first draw thread. */
ks_waste_rows ks_find_waste_rows(const ks_history *history);

static inline bool ks_is_in_waste_rows(const ks_history *history, const ks_waste_rows *rows,
                                       int32_t loop) {
    return loop >= rows->first && loop < rows->end &&
           rows->takes_feed[ks_making_of(history, loop)->feed];
}

#endif
