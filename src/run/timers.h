/* Where a run's time went, and how evenly the ranks shared the work. */
#ifndef KS_RUN_TIMERS_H
#define KS_RUN_TIMERS_H

#include "base/json.h"
#include "parallel/team.h"

typedef enum ks_phase {
    KS_SETUP_PHASE,
    KS_SOLVE_PHASE,
    KS_FRAME_PHASE,
    KS_CHECKPOINT_PHASE,
    KS_RESULT_PHASE,
    KS_PHASES
} ks_phase;

enum { KS_TRAFFIC_COUNTS = 6 };
enum { KS_LEDGER_FIGURES = KS_PHASES + 5 + 2 * KS_TRAFFIC_COUNTS };

typedef struct ks_spread {
    double least, mean, greatest, sum;
} ks_spread;

typedef struct ks_timers {
    ks_team *team;
    ks_phase phase;
    double entered;
    ks_traffic on_entry;
    double seconds[KS_PHASES];
    ks_traffic solving, otherwise;
    ks_spread figures[KS_LEDGER_FIGURES]; /* over the ranks, once settled */
} ks_timers;

/* In the set-up phase. */
ks_timers ks_timers_start(ks_team *team);

void ks_timers_enter(ks_timers *timers, ks_phase phase);

/* Collective; precedes the two calls below. `points` are this rank's. */
void ks_timers_settle(ks_timers *timers, int64_t points);

/* The members `seconds`, `peak_memory_bytes` and `per_rank`. */
void ks_timers_write_json(const ks_timers *timers, ks_json *json);

void ks_timers_print(const ks_timers *timers, FILE *stream);

#endif
