/* The public face of a program. */
#include "knitsim/program.h"

#include <errno.h>
#include <string.h>

#include "case/program_draft.h"
#include "case/program_load.h"
#include "chart/chart_program.h"

/* Releases the history. */
static ks_status conclude(bool ok, ks_history *history, FILE *stream, FILE *log, ks_error *error) {
    if (ok && log != NULL) {
        ks_print_warnings(log, history->names.warning);
    }
    ks_pool_release(&history->pool);
    ok = ok && ((fflush(stream) == 0 && !ferror(stream)) ||
                ks_fail(error, KS_IO_FAILURE, "cannot write the output: %s", strerror(errno)));
    return ok ? KS_OK : error->status;
}

static bool follow_chart(const ks_case *loaded, ks_history *history, ks_error *error) {
    return ks_case_require_fabric(loaded, error) &&
           (ks_chart_history(history, &loaded->chart, &loaded->settings, error) ||
            ks_fail(error, error->status, "%s: %s", loaded->path, error->message));
}

static bool follow_case(const char *path, const char *const *overrides, ks_case *loaded,
                        ks_history *history, ks_error *error) {
    ks_team alone = ks_team_alone();
    return ks_case_load_unknitted(&alone, path, overrides, loaded, error) &&
           (loaded->settings.has_program ? ks_program_read(loaded->design_path, history, error)
                                         : follow_chart(loaded, history, error));
}

ks_status ks_write_loops(const char *path, const char *const *overrides, FILE *stream, FILE *log,
                         ks_error *error) {
    ks_case loaded = {0};
    ks_history history = {0};
    const bool is_program = ks_is_knitout(path, "") && (overrides == NULL || *overrides == NULL);
    const bool ok = is_program ? ks_program_read(path, &history, error)
                               : follow_case(path, overrides, &loaded, &history, error);
    if (ok) {
        ks_history_write(&history, stream);
    }
    ks_case_release(&loaded);
    return conclude(ok, &history, stream, log, error);
}

ks_status ks_write_program_case(const char *path, const char *file, FILE *stream, FILE *log,
                                ks_error *error) {
    ks_history history = {0};
    const bool ok = ks_program_read(path, &history, error) &&
                    ks_draft_case(&history, file != NULL ? file : path, stream, error);
    return conclude(ok, &history, stream, log, error);
}
