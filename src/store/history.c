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

/* The length of the heading and the whole, regular rows up to `iteration`. */
static off_t length_to_keep(ks_history *history, int64_t iteration) {
    char line[512];
    if (iteration < 0 || fgets(line, sizeof line, history->stream) == NULL ||
        strcmp(line, heading) != 0) {
        return 0;
    }
    off_t length = (off_t)strlen(line);
    while (fgets(line, sizeof line, history->stream) != NULL && strchr(line, '\n') != NULL) {
        int64_t found = strtoll(line, NULL, 10);
        if (found <= history->last_iteration || found > iteration || !is_due(history, found)) {
            break;
        }
        history->last_iteration = found;
        length += (off_t)strlen(line);
    }
    return length;
}

bool ks_history_open(ks_history *history, const char *folder, int64_t iteration, int stride,
                     ks_error *error) {
    *history = (ks_history){.stride = stride > 0 ? stride : 1, .last_iteration = -1};
    if (!ks_path_join(history->path, folder, KS_HISTORY_FILE, error)) {
        return false;
    }
    history->stream = fopen(history->path, "a+");
    if (history->stream == NULL || fseek(history->stream, 0, SEEK_SET) != 0) {
        return ks_fail_io(error, "write", history->path, errno);
    }
    off_t length = length_to_keep(history, iteration);
    if (fflush(history->stream) != 0 || ftruncate(fileno(history->stream), length) != 0 ||
        fseek(history->stream, 0, SEEK_END) != 0) {
        return ks_fail_io(error, "write", history->path, errno);
    }
    if (length == 0) {
        fputs(heading, history->stream);
    }
    return true;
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
