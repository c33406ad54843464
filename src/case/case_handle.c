/* The public face of a case. */
#include "knitsim/case.h"

#include <errno.h>
#include <string.h>

#include "case/case.h"
#include "case/chart_draft.h"

ks_status ks_case_open(MPI_Comm comm, const char *path, const char *const *overrides,
                       ks_case **the_case, ks_error *error) {
    ks_team team = comm == MPI_COMM_NULL ? ks_team_alone() : ks_team_of(comm);
    ks_case loaded;
    *the_case = NULL;
    if (!ks_case_load(&team, path, overrides, &loaded, error)) {
        return error->status;
    }
    ks_case *handle = KS_NEW(&loaded.pool, ks_case, 1);
    if (!ks_team_agree(&team, ks_pool_check(&loaded.pool, error), error) || handle == NULL) {
        ks_case_release(&loaded);
        return error->status;
    }
    *handle = loaded;
    *the_case = handle;
    return KS_OK;
}

void ks_case_close(ks_case *the_case) {
    if (the_case != NULL) {
        ks_case loaded = *the_case; /* the handle lies in its own pool */
        ks_case_release(&loaded);
    }
}

const char *ks_case_warning(const ks_case *the_case) {
    return the_case->warning;
}

int ks_case_wales(const ks_case *the_case) {
    return the_case->chart.wales;
}

int ks_case_courses(const ks_case *the_case) {
    return the_case->chart.courses;
}

int ks_case_zone_count(const ks_case *the_case) {
    return the_case->chart.zone_count;
}

const char *ks_case_zone_name(const ks_case *the_case, int zone) {
    return zone >= 0 && zone < the_case->chart.zone_count ? the_case->chart.zones[zone].name : NULL;
}

ks_status ks_write_chart_case(const char *path, const char *image, FILE *stream, FILE *log,
                              ks_error *error) {
    char warning[KS_MESSAGE_SIZE] = "";
    bool ok = ks_draft_chart_case(path, image != NULL ? image : path, stream, warning, error);
    if (log != NULL) {
        ks_print_warnings(log, warning);
    }
    ok = ok && ((fflush(stream) == 0 && !ferror(stream)) ||
                ks_fail(error, KS_IO_FAILURE, "cannot write the output: %s", strerror(errno)));
    return ok ? KS_OK : error->status;
}
