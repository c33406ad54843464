#include "study/ledger.h"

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
    MESSAGES,
    BYTES,
    REDUCTIONS,
    REDUCED_BYTES,
    FIGURES
};
_Static_assert((int)FIGURES == (int)KS_LEDGER_FIGURES, "one spread for each figure");

typedef struct label {
    int figure;
    const char *text;
} label;

ks_ledger ks_ledger_start(ks_team *team) {
    return (ks_ledger){.team = team, .phase = KS_SETUP_PHASE, .entered = ks_clock()};
}

void ks_ledger_enter(ks_ledger *ledger, ks_phase phase) {
    const ks_traffic *traffic = &ledger->team->traffic;
    double now = ks_clock();
    ledger->seconds[ledger->phase] += now - ledger->entered;
    if (ledger->phase == KS_SOLVE_PHASE) {
        ledger->solving.messages += traffic->messages - ledger->on_entry.messages;
        ledger->solving.bytes += traffic->bytes - ledger->on_entry.bytes;
        ledger->solving.reductions += traffic->reductions - ledger->on_entry.reductions;
        ledger->solving.reduced_bytes += traffic->reduced_bytes - ledger->on_entry.reduced_bytes;
        ledger->solving.wait_seconds += traffic->wait_seconds - ledger->on_entry.wait_seconds;
    }
    ledger->phase = phase;
    ledger->entered = now;
    ledger->on_entry = *traffic;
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

void ks_ledger_settle(ks_ledger *ledger, int64_t points) {
    ks_ledger_enter(ledger, ledger->phase);
    double extremes[2 * FIGURES] = {
        [WAIT] = ledger->solving.wait_seconds,
        [POINTS] = (double)points,
        [MEMORY] = peak_memory(),
        [MESSAGES] = (double)ledger->solving.messages,
        [BYTES] = (double)ledger->solving.bytes,
        [REDUCTIONS] = (double)ledger->solving.reductions,
        [REDUCED_BYTES] = (double)ledger->solving.reduced_bytes,
    };
    for (int phase = 0; phase < KS_PHASES; phase++) {
        extremes[phase] = ledger->seconds[phase];
        extremes[TOTAL] += ledger->seconds[phase];
        extremes[OUTPUT] += phase > KS_SOLVE_PHASE ? ledger->seconds[phase] : 0;
    }
    ks_sum sums[FIGURES] = {0};
    for (int i = 0; i < FIGURES; i++) {
        ks_sum_add(&sums[i], extremes[i]);
        extremes[FIGURES + i] = -extremes[i];
    }
    ks_team_reduce(ledger->team, sums, FIGURES, extremes, 2 * FIGURES);
    for (int i = 0; i < FIGURES; i++) {
        double sum = ks_sum_value(&sums[i]);
        ledger->figures[i] =
            (ks_spread){fabs(extremes[FIGURES + i]), sum / ledger->team->size, extremes[i], sum};
    }
}

static void write_figure(ks_json *json, const char *key, double value) {
    ks_json_number(json, key, round(value * 1e6) / 1e6);
}

void ks_ledger_write_json(const ks_ledger *ledger, ks_json *json) {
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
                                     {MESSAGES, "messages"},
                                     {BYTES, "bytes"},
                                     {REDUCTIONS, "reductions"},
                                     {REDUCED_BYTES, "reduced_bytes"},
                                     {0, NULL}};
    ks_json_begin_object(json, "seconds");
    for (const label *row = seconds; row->text != NULL; row++) {
        write_figure(json, row->text, ledger->figures[row->figure].mean);
    }
    ks_json_end_object(json);
    ks_json_integer(json, "peak_memory_bytes", (int64_t)ledger->figures[MEMORY].sum);
    ks_json_begin_object(json, "per_rank");
    for (const label *row = per_rank; row->text != NULL; row++) {
        ks_json_begin_object(json, row->text);
        write_figure(json, "min", ledger->figures[row->figure].least);
        write_figure(json, "mean", ledger->figures[row->figure].mean);
        write_figure(json, "max", ledger->figures[row->figure].greatest);
        ks_json_end_object(json);
    }
    ks_json_end_object(json);
}

void ks_ledger_print(const ks_ledger *ledger, FILE *stream) {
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
        const ks_spread *spread = &ledger->figures[row->figure];
        fprintf(stream, "%-20s%10.2f%10.2f%10.2f%7.0f%%\n", row->text, spread->least, spread->mean,
                spread->greatest, 100 * spread->mean / ledger->figures[TOTAL].mean);
    }
    fprintf(stream, "peak memory %.0f MB on %d rank%s\n", ledger->figures[MEMORY].sum / 1e6,
            ledger->team->size, ledger->team->size == 1 ? "" : "s");
}
