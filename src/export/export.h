/* One export, whichever kind of folder it is made from. */
#ifndef KS_EXPORT_EXPORT_H
#define KS_EXPORT_EXPORT_H

#include "knitsim/result.h"
#include "measure/silhouette.h"
#include "store/result.h"

typedef enum ks_export_format {
    KS_EXPORT_BCC,
    KS_EXPORT_OBJ,
    KS_EXPORT_PLY,
    KS_EXPORT_SVG,
    KS_EXPORT_DXF,
    KS_EXPORT_PNG,
    KS_EXPORT_KNITOUT,
} ks_export_format;

typedef struct ks_export_job {
    ks_team *team;
    const char *path;
    ks_export_format format;
    ks_export_options options; /* with the defaults filled in */
} ks_export_job;

/* Finds the format, and refuses options that are out of range or of no use to it. */
bool ks_export_prepare(ks_export_job *job, ks_team *team, const char *path,
                       ks_export_options options, ks_error *error);

/* Collective. For every format but knitout, which needs no result. */
bool ks_export_knitting(const ks_export_job *job, const ks_result *result, ks_error *error);

bool ks_region_is_whole(ks_region region);

/* Refuses a region that leaves the grid. */
bool ks_region_cells(ks_region region, const ks_grid *grid, ks_cell_range *cells, ks_error *error);

#endif
