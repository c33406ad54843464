#include "run/verdict.h"

#include <inttypes.h>

#include "base/text.h"

static bool report_damage(const ks_ending *ending, ks_error *error) {
    ks_error_set(error, KS_NOT_CONVERGED, "the fabric is damaged: %s. %s holds it as it is",
                 ending->damage, ending->folder);
    if (!ending->progress.converged) {
        ks_append(error->message, KS_MESSAGE_SIZE, ", %s after %" PRId64 " iterations",
                  ending->progress.stall != KS_MOVING ? "stalled" : "not converged",
                  ending->progress.iterations);
    }
    return false;
}

static bool report_stall(const ks_ending *ending, ks_error *error) {
    const ks_progress *now = &ending->progress;
    return ks_fail(error, KS_NOT_CONVERGED,
                   "not converged: the solver stalled at iteration %" PRId64 " (residual %.2g), "
                   "where %s. More iterations will not help. %s holds the state so far; to accept "
                   "it, raise solver.tolerance_scale and continue with --resume. If yarn is "
                   "jammed, try longer stitches or less load",
                   now->iterations, now->evaluation.residual,
                   now->stall == KS_NO_WAY_DOWN
                       ? "every step that it tries raises the energy"
                       : "neither the energy nor the residual is falling any more",
                   ending->folder);
}

bool ks_verdict(const ks_ending *ending, ks_error *error) {
    if (ending->damage != NULL && ending->status != KS_STOPPED) {
        return report_damage(ending, error);
    }
    if (ending->progress.stall != KS_MOVING) {
        return report_stall(ending, error);
    }
    switch (ending->status) {
    case KS_OK:
        return true;
    case KS_STOPPED:
        return ks_fail(error, KS_STOPPED,
                       "stopped by %s, with a checkpoint at iteration %" PRId64
                       ". Continue with --resume",
                       ending->stopped_by, ending->progress.iterations);
    default:
        return ks_fail(error, KS_NOT_CONVERGED,
                       "not converged after %" PRId64 " iterations (residual %.2g). %s holds the "
                       "state so far; raise solver.max_iterations and continue with --resume",
                       ending->progress.iterations, ending->progress.evaluation.residual,
                       ending->folder);
    }
}
