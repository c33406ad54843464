#include "store/history.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/folder.h"

/* After so many rows they are ten times as far apart, and so on, which bounds the file. */
enum { ROWS_BEFORE_THINNING = 100000 };

static const char heading[] =
    "iteration,force_evaluations,time_s,total_energy,stretch_energy,bend_energy,contact_energy,"
    "grip_energy,external_energy,kinetic_energy,residual,width_mm,length_mm\n";

static bool is_due(const ks_history *history, int64_t iteration) {
    int64_t stride = history->stride;
    while (iteration / stride > ROWS_BEFORE_THINNING) {
        stride *= 10;
    }
    return iteration % stride == 0;
}

/* The whole, regular rows up to `iteration`. */
static void copy_rows(ks_history *history, int64_t iteration, FILE *old, FILE *copy) {
    char line[512];
    if (fgets(line, sizeof line, old) == NULL || strcmp(line, heading) != 0) {
        return;
    }
    while (fgets(line, sizeof line, old) != NULL && strchr(line, '\n') != NULL) {
        int64_t found = strtoll(line, NULL, 10);
        if (found <= history->last_iteration || found > iteration || !is_due(history, found)) {
            break;
        }
        history->last_iteration = found;
        fputs(line, copy);
    }
}

/* The row of `iteration` itself is about to be added. */
static void warn_of_lost_rows(const ks_history *history, int64_t iteration, FILE *log) {
    int64_t first = history->last_iteration + 1;
    while (first < iteration && !is_due(history, first)) {
        first++;
    }
    if (log != NULL && first < iteration) {
        fprintf(log,
                "knitsim: warning: %s is missing or damaged, and has lost its rows from iteration "
                "%" PRId64 ". It goes on from %" PRId64 "\n",
                history->path, first, iteration);
    }
}

/* The rows go to a new file, since the old one may be linked into a copy of the run. */
bool ks_history_open(ks_history *history, const char *folder, int64_t iteration, int stride,
                     FILE *log, ks_error *error) {
    *history = (ks_history){.stride = stride > 0 ? stride : 1, .last_iteration = -1};
    ks_atomic_file copy;
    if (!ks_path_join(history->path, folder, KS_HISTORY_FILE, error) ||
        !ks_atomic_open(&copy, history->path, error)) {
        return false;
    }
    fputs(heading, copy.stream);
    FILE *old = fopen(history->path, "r");
    bool ok = old != NULL || errno == ENOENT;
    if (old != NULL) {
        copy_rows(history, iteration, old, copy.stream);
        ok = !ferror(old);
        fclose(old);
    }
    if (!ok) {
        ks_error_set_io(error, "read", history->path, errno);
        ks_atomic_discard(&copy);
        return false;
    }
    warn_of_lost_rows(history, iteration, log);
    copy.unsynced = history->last_iteration < 0;
    if (!ks_atomic_commit(&copy, error)) {
        return false;
    }
    history->stream = fopen(history->path, "a");
    return history->stream != NULL || ks_fail_io(error, "write", history->path, errno);
}

void ks_history_add(ks_history *history, const ks_progress *progress, bool last) {
    if (history->stream == NULL || progress->iterations == history->last_iteration ||
        !(last || is_due(history, progress->iterations))) {
        return;
    }
    const ks_evaluation *state = &progress->evaluation;
    const double *energy = state->energy;
    int written =
        fprintf(history->stream,
                "%" PRId64 ",%" PRId64 ",%.9g,%.12g,%.7g,%.7g,%.7g,%.7g,%.7g,%.7g,%.5g,%.8g,%.8g\n",
                progress->iterations, progress->force_evaluations, progress->time,
                state->total_energy, energy[KS_STRETCH_ENERGY], energy[KS_BEND_ENERGY],
                energy[KS_CONTACT_ENERGY], energy[KS_GRIP_ENERGY], energy[KS_EXTERNAL_ENERGY],
                progress->kinetic_energy, state->residual, state->width, state->length);
    if (written < 0) {
        history->failure = errno;
    }
    history->last_iteration = progress->iterations;
}

bool ks_history_flush(ks_history *history, bool durable, ks_error *error) {
    if (history->stream != NULL &&
        (fflush(history->stream) != 0 || (durable && fsync(fileno(history->stream)) != 0))) {
        history->failure = errno;
    }
    return history->failure == 0 || ks_fail_io(error, "write", history->path, history->failure);
}

void ks_history_close(ks_history *history) {
    if (history->stream != NULL) {
        fclose(history->stream);
        history->stream = NULL;
    }
}
