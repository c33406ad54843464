#include "run/timers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* The figures that follow the phases' seconds. */
enum {
    OUTPUT = KS_PHASES,
    TOTAL,
    WAIT,
    POINTS,
    MEMORY,
    SOLVING, /* the first of the counts of traffic */
    OTHERWISE = SOLVING + KS_TRAFFIC_COUNTS,
    FIGURES = OTHERWISE + KS_TRAFFIC_COUNTS
};
_Static_assert((int)FIGURES == (int)KS_LEDGER_FIGURES, "one spread for each figure");

typedef struct label {
    int figure;
    const char *text;
} label;

ks_timers ks_timers_start(ks_team *team) {
    return (ks_timers){
        .team = team, .phase = KS_SETUP_PHASE, .entered = ks_clock(), .on_entry = team->traffic};
}

void ks_timers_enter(ks_timers *timers, ks_phase phase) {
    const ks_traffic *traffic = &timers->team->traffic;
    double now = ks_clock();
    timers->seconds[timers->phase] += now - timers->entered;
    ks_traffic *total = timers->phase == KS_SOLVE_PHASE ? &timers->solving : &timers->otherwise;
    total->messages += traffic->messages - timers->on_entry.messages;
    total->bytes += traffic->bytes - timers->on_entry.bytes;
    total->reductions += traffic->reductions - timers->on_entry.reductions;
    total->reduced_bytes += traffic->reduced_bytes - timers->on_entry.reduced_bytes;
    total->received_bytes += traffic->received_bytes - timers->on_entry.received_bytes;
    total->exchanges += traffic->exchanges - timers->on_entry.exchanges;
    total->wait_seconds += traffic->wait_seconds - timers->on_entry.wait_seconds;
    timers->phase = phase;
    timers->entered = now;
    timers->on_entry = *traffic;
}

/* Not from getrusage, whose figure starts at the size of the process that launched this one. */
static double peak_memory(void) {
    const char key[] = "VmHWM:";
    char line[256];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    if (status == NULL) {
        return 0;
    }
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, key, strlen(key)) == 0) {
            kibibytes = strtod(line + strlen(key), NULL);
        }
    }
    fclose(status);
    return 1024 * kibibytes;
}

static const char *const COUNT_NAMES[KS_TRAFFIC_COUNTS] = {
    "messages", "bytes", "reductions", "reduced_bytes", "received_bytes", "exchanges"};

static void list_counts(const ks_traffic *t, double *figures) {
    const int64_t counts[KS_TRAFFIC_COUNTS] = {t->messages,      t->bytes,          t->reductions,
                                               t->reduced_bytes, t->received_bytes, t->exchanges};
    for (int i = 0; i < KS_TRAFFIC_COUNTS; i++) {
        figures[i] = (double)counts[i];
    }
}

void ks_timers_settle(ks_timers *timers, int64_t points) {
    ks_timers_enter(timers, timers->phase);
    double extremes[2 * FIGURES] = {
        [WAIT] = timers->solving.wait_seconds,
        [POINTS] = (double)points,
        [MEMORY] = peak_memory(),
    };
    list_counts(&timers->solving, &extremes[SOLVING]);
    list_counts(&timers->otherwise, &extremes[OTHERWISE]);
    for (int phase = 0; phase < KS_PHASES; phase++) {
        extremes[phase] = timers->seconds[phase];
        extremes[TOTAL] += timers->seconds[phase];
        extremes[OUTPUT] += phase > KS_SOLVE_PHASE ? timers->seconds[phase] : 0;
    }
    ks_sum sums[FIGURES] = {0};
    for (int i = 0; i < FIGURES; i++) {
        ks_sum_add(&sums[i], extremes[i]);
        extremes[FIGURES + i] = -extremes[i];
    }
    ks_team_reduce(timers->team, sums, FIGURES, extremes, 2 * FIGURES);
    for (int i = 0; i < FIGURES; i++) {
        double sum = ks_sum_value(&sums[i]);
        timers->figures[i] =
            (ks_spread){fabs(extremes[FIGURES + i]), sum / timers->team->size, extremes[i], sum};
    }
}

static void write_figure(ks_json *json, const char *key, double value) {
    ks_json_number(json, key, round(value * 1e6) / 1e6);
}

static void write_spread(ks_json *json, const char *key, const ks_spread *spread) {
    ks_json_begin_object(json, key);
    write_figure(json, "min", spread->least);
    write_figure(json, "mean", spread->mean);
    write_figure(json, "max", spread->greatest);
    ks_json_end_object(json);
}

void ks_timers_write_json(const ks_timers *timers, ks_json *json) {
    static const label seconds[] = {{TOTAL, "total"},
                                    {KS_SETUP_PHASE, "setup"},
                                    {KS_SOLVE_PHASE, "solve"},
                                    {OUTPUT, "output"},
                                    {0, NULL}};
    static const label per_rank[] = {{POINTS, "points"},
                                     {MEMORY, "peak_memory_bytes"},
                                     {KS_SOLVE_PHASE, "solve_seconds"},
                                     {WAIT, "wait_seconds"},
                                     {KS_CHECKPOINT_PHASE, "checkpoint_seconds"},
                                     {0, NULL}};
    ks_json_begin_object(json, "seconds");
    for (const label *row = seconds; row->text != NULL; row++) {
        write_figure(json, row->text, timers->figures[row->figure].mean);
    }
    ks_json_end_object(json);
    ks_json_integer(json, "peak_memory_bytes", (int64_t)timers->figures[MEMORY].sum);
    ks_json_begin_object(json, "per_rank");
    for (const label *row = per_rank; row->text != NULL; row++) {
        write_spread(json, row->text, &timers->figures[row->figure]);
    }
    for (int figure = SOLVING; figure < FIGURES; figure++) {
        char key[32];
        (void)snprintf(key, sizeof key, "%s%s", figure < OTHERWISE ? "" : "other_",
                       COUNT_NAMES[(figure - SOLVING) % KS_TRAFFIC_COUNTS]);
        write_spread(json, key, &timers->figures[figure]);
    }
    ks_json_end_object(json);
}

void ks_timers_print(const ks_timers *timers, FILE *stream) {
    static const label rows[] = {{KS_SETUP_PHASE, "set-up"},
                                 {KS_SOLVE_PHASE, "solve"},
                                 {WAIT, "  of which waiting"},
                                 {KS_FRAME_PHASE, "frames"},
                                 {KS_CHECKPOINT_PHASE, "checkpoints"},
                                 {KS_RESULT_PHASE, "results"},
                                 {TOTAL, "total"},
                                 {0, NULL}};
    fprintf(stream, "\n%-20s%10s%10s%10s%8s\n", "seconds a rank", "min", "mean", "max", "share");
    for (const label *row = rows; row->text != NULL; row++) {
        const ks_spread *spread = &timers->figures[row->figure];
        fprintf(stream, "%-20s%10.2f%10.2f%10.2f%7.0f%%\n", row->text, spread->least, spread->mean,
                spread->greatest, 100 * spread->mean / timers->figures[TOTAL].mean);
    }
    fprintf(stream, "peak memory %.0f MB on %d rank%s\n", timers->figures[MEMORY].sum / 1e6,
            timers->team->size, timers->team->size == 1 ? "" : "s");
}
