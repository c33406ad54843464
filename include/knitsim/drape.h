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

/* What a drape would take. All is 0 for a case without a `drape` section. */
typedef struct ks_drape_report {
    int64_t particles;        /* of the whole lattice; rough for a knit whose counts are `auto` */
    double memory_bytes;      /* at the peak, summed over the ranks */
    double rank_memory_bytes; /* of one rank */
    uint64_t reserved[5];
} ks_drape_report;

/* Builds no sheet; needs no MPI. */
ks_status ks_check_drape(const ks_case *the_case, int ranks, ks_drape_report *report,
                         ks_error *error);

#ifdef __cplusplus
}
#endif

#endif
