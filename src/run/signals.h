/* Turns USR1, TERM and INT into a request to stop with a checkpoint. */
#ifndef KS_RUN_SIGNALS_H
#define KS_RUN_SIGNALS_H

#include <signal.h>

enum { KS_STOP_SIGNALS = 3 };

/* What the process did with them before. */
typedef struct ks_signals {
    struct sigaction actions[KS_STOP_SIGNALS];
    sigset_t blocked;
} ks_signals;

/* At first only to USR1, since TERM and INT should at once end a run with nothing to save. A
 * run within a search listens too, and hears what the search has received. */
void ks_signals_listen(ks_signals *before);
void ks_signals_listen_to_all(void);

void ks_signals_restore(const ks_signals *before);

/* The last that this process received while listening, or 0. */
int ks_signals_received(void);

const char *ks_signal_name(int number);

#endif
