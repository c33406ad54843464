/* history.csv. Which iterations get a row depends on nothing but their number, and no column holds
 * the clock, so a resumed run writes the bytes of an unbroken one. For one rank alone. */
#ifndef KS_STORE_HISTORY_H
#define KS_STORE_HISTORY_H

#include "base/atomic_file.h"
#include "solve/solver.h"

/* Zeroed, it is closed, and calls on it do nothing. */
typedef struct ks_history {
    FILE *stream;
    int64_t stride;
    int64_t last_iteration; /* with a row, or -1 */
    int failure;            /* an errno, or 0 */
    char path[KS_PATH_SIZE];
} ks_history;

/* Keeps the regular rows up to `iteration` (-1 for none), and warns in `log`, unless that is NULL,
 * if some are lost. Rows fall on multiples of `stride`. */
bool ks_history_open(ks_history *history, const char *folder, int64_t iteration, int stride,
                     FILE *log, ks_error *error);

/* Adds a row if one is due, or if it is the `last`. A failure shows at the next flush. */
void ks_history_add(ks_history *history, const ks_progress *progress, bool last);

/* If `durable`, right through to the disk. */
bool ks_history_flush(ks_history *history, bool durable, ks_error *error);

void ks_history_close(ks_history *history);

#endif
