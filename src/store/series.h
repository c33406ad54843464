/* The time series of a run: the files in frames/, and series.xdmf, which lists only frames that are
 * whole. A series of yarn has a light copy beside it. Calls are collective, and a failure is
 * agreed. */
#ifndef KS_STORE_SERIES_H
#define KS_STORE_SERIES_H

#include "case/case.h"
#include "store/folder.h"
#include "store/frame_file.h"

/* Doubles, so that the list is one table in a checkpoint. */
typedef struct ks_frame_mark {
    double number, iteration, time;
} ks_frame_mark;

/* One copy of the series: a subfolder of frames, with their mesh and their index. */
typedef struct ks_reel {
    ks_numbered kind;
    const char *mesh_name, *index_name;
    ks_frame sample; /* for its shape; its arrays are gone */
    ks_mesh_size mesh;
} ks_reel;

/* Start with the first four members, and all else zero. */
typedef struct ks_series {
    ks_team *team;
    const char *folder;
    const ks_case *the_case; /* for the yarn's diameter and colours */
    FILE *log;               /* for warnings; NULL but on rank 0 */
    ks_frame_mark *marks;
    size_t count, capacity;
    size_t indexed; /* frames that series.xdmf lists */
    size_t synced;  /* frames known to be on the disk */
    ks_reel full, light;
    ks_layout light_layout;
    ks_pool pool;
} ks_series;

/* Makes room for `count` marks. Not collective. */
bool ks_series_reserve(ks_series *series, size_t count, ks_error *error);

/* Writes the mesh, and makes the folder match the marks (none, or a checkpoint's): later frames are
 * removed, and those that are damaged or deleted are forgotten, with a warning. */
bool ks_series_begin(ks_series *series, const ks_frame *frame, ks_error *error);

/* A sheet has no light series, so its frames are always written whole. */
bool ks_series_add(ks_series *series, const ks_frame *frame, bool light_only,
                   const ks_progress *progress, ks_error *error);

/* Whether the last frame is a whole one of that iteration. */
bool ks_series_shows(const ks_series *series, int64_t iteration);

/* In a long series the index lags a little, until this call. */
bool ks_series_flush(ks_series *series, ks_error *error);

/* Waits until the frames are on the disk, as they must be before a checkpoint lists them. */
bool ks_series_sync(ks_series *series, ks_error *error);

void ks_series_release(ks_series *series);

#endif
