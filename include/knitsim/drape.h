/* Hanging or dropping a case's fabric as a sheet of particles. */
#ifndef KNITSIM_DRAPE_H
#define KNITSIM_DRAPE_H

#include "knitsim/run.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Collective. As ks_run, for a case with a `drape` section; `start_from` must be NULL. ks_export
 * then reads the folder, and ks_run can start from it. */
ks_status ks_drape(MPI_Comm comm, const ks_case *the_case, const ks_run_options *options,
                   ks_run_outcome *outcome, ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
