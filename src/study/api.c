/* The public face of the studies of one fabric. */
#include "study/api.h"

#include "knitsim/run.h"
#include "parallel/memory_limit.h"
#include "run/session.h"
#include "study/check.h"
#include "study/gauge.h"
#include "study/relax.h"

_Static_assert((int)KS_REPORT_ZONES == (int)KS_MAX_ZONES, "a report has room for every zone");

ks_status ks_check(const ks_case *the_case, int ranks, ks_case_report *report, ks_error *error) {
    *report = (ks_case_report){0};
    bool ok = (ranks > 0 || ks_fail(error, KS_BAD_INPUT, "a run needs at least one rank")) &&
              ks_case_require_fabric(the_case, error) &&
              ks_study_check(the_case, ranks, report, error);
    return ok ? KS_OK : error->status;
}

bool ks_study_fits(ks_team *team, const ks_case *the_case, ks_error *error) {
    ks_case_report report = {0};
    bool ok = team->rank != 0 || (ks_case_require_fabric(the_case, error) &&
                                  ks_study_vet(the_case, team->size, &report, error));
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    ks_team_broadcast(team, &report, sizeof report);
    return ks_memory_check(team, report.memory_bytes, report.rank_memory_bytes,
                           "relax a smaller piece", error) ||
           ks_fail(error, error->status, "%s: %s", the_case->path, error->message);
}

ks_status ks_run(MPI_Comm comm, const ks_case *the_case, const ks_run_options *options,
                 ks_run_outcome *outcome, ks_error *error) {
    ks_run_outcome unwanted;
    outcome = outcome != NULL ? outcome : &unwanted;
    *outcome = (ks_run_outcome){0};
    if (options == NULL || options->folder == NULL) {
        ks_error_set(error, KS_BAD_INPUT, "a run needs a folder. Set it in the options");
        return error->status;
    }
    /* Our messages must not meet the caller's. */
    MPI_Comm own;
    MPI_Comm_dup(comm, &own);
    ks_team team = ks_team_of(own);
    ks_case meant;
    bool ok = ks_session_case(&team, the_case, options, &meant, error) &&
              ks_study_fits(&team, &meant, error) &&
              ks_study_relax(&team, &meant, options, outcome, error);
    MPI_Comm_free(&own);
    return ok ? KS_OK : error->status;
}

ks_status ks_find_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error) {
    *gauge = (ks_gauge){0};
    bool ok = (!the_case->settings.has_program ||
               ks_case_require_chart(the_case, "`knitsim gauge`", error)) &&
              ks_case_require_fabric(the_case, error) && ks_study_gauge(the_case, gauge, error);
    return ok ? KS_OK : error->status;
}
