#include "store/series.h"

#include <errno.h>

#include "store/light_frame.h"
#include "store/seal.h"
#include "store/striping.h"
#include "store/xdmf.h"

/* The index is rewritten whenever it lacks this share of the frames, so its cost stays linear. */
enum { INDEX_LAG = 128 };

static bool has_light_frames(const ks_series *series) {
    return series->full.sample.faces.corners == 0;
}

bool ks_series_flush(ks_series *series, ks_error *error) {
    if (series->indexed == series->count) {
        return true;
    }
    series->indexed = series->count;
    const bool ok = series->team->rank != 0 ||
                    (ks_xdmf_write(series, &series->full, error) &&
                     (!has_light_frames(series) || ks_xdmf_write(series, &series->light, error)));
    return ks_team_agree(series->team, ok, error);
}

bool ks_series_reserve(ks_series *series, size_t count, ks_error *error) {
    ks_frame_mark *marks =
        ks_pool_reserve(&series->pool, series->marks, &series->capacity, count, sizeof *marks);
    if (marks != NULL) {
        series->marks = marks;
    }
    return ks_pool_check(&series->pool, error);
}

static int64_t next_number(const ks_series *series) {
    return series->count > 0 ? (int64_t)series->marks[series->count - 1].number + 1 : 0;
}

static void set_damaged_frames_aside(const ks_series *series, ks_numbered kind) {
    ks_team *team = series->team;
    /* One past the marks is the frame with which the last start closed. */
    for (size_t i = 0; i <= series->count; i++) {
        const int64_t number =
            i < series->count ? (int64_t)series->marks[i].number : next_number(series);
        bool there = team->rank == 0 && ks_numbered_exists(series->folder, kind, number);
        ks_team_broadcast(team, &there, sizeof there);
        char path[KS_PATH_SIZE];
        ks_error fault;
        if (there && ks_numbered_path(path, series->folder, kind, number, &fault) &&
            !ks_seal_check(team, path, &fault) && team->rank == 0) {
            ks_numbered_set_aside(series->folder, kind, number);
            if (series->log != NULL) {
                (void)fprintf(series->log, "knitsim: warning: %s. %s\n", fault.message,
                              i < series->count ? "The series goes on without it"
                                                : "The last frame is made anew");
            }
        }
    }
}

static void forget_missing_frames(ks_series *series) {
    size_t kept = 0;
    for (size_t i = 0; series->team->rank == 0 && i < series->count; i++) {
        const int64_t number = (int64_t)series->marks[i].number;
        if (ks_numbered_exists(series->folder, KS_FRAMES, number) ||
            ks_numbered_exists(series->folder, KS_LIGHT_FRAMES, number)) {
            series->marks[kept++] = series->marks[i];
        }
    }
    if (series->log != NULL && kept < series->count) {
        (void)fprintf(series->log,
                      "knitsim: warning: %s has lost %zu of its %zu frames. The series goes on "
                      "without them\n",
                      series->folder, series->count - kept, series->count);
    }
    ks_team_broadcast(series->team, &kept, sizeof kept);
    ks_team_broadcast(series->team, series->marks, kept * sizeof *series->marks);
    series->count = series->synced = kept;
}

static bool begin_reel(const ks_series *series, ks_reel *reel, ks_error *error) {
    char path[KS_PATH_SIZE];
    const bool ok =
        ks_path_join(path, series->folder, reel->mesh_name, error) &&
        (series->team->rank != 0 || ks_folder_make_subfolder(series->folder, reel->kind, error));
    return ks_team_agree(series->team, ok, error) &&
           ks_mesh_write(&reel->sample, path, &reel->mesh, error);
}

static bool begin_light_reel(ks_series *series, const ks_frame *frame, ks_error *error) {
    ks_pool pool = {0};
    ks_reel *reel = &series->light;
    *reel = (ks_reel){KS_LIGHT_FRAMES, KS_LIGHT_MESH_FILE, .index_name = KS_LIGHT_SERIES_FILE};
    const bool ok = ks_light_layout(&series->light_layout, frame, &series->pool, error) &&
                    ks_light_frame(&reel->sample, &series->light_layout, frame, &pool, error) &&
                    begin_reel(series, reel, error);
    ks_pool_release(&pool);
    return ok;
}

bool ks_series_begin(ks_series *series, const ks_frame *frame, ks_error *error) {
    series->full = (ks_reel){KS_FRAMES, KS_MESH_FILE, KS_SERIES_FILE, .sample = *frame};
    set_damaged_frames_aside(series, KS_FRAMES);
    set_damaged_frames_aside(series, KS_LIGHT_FRAMES);
    forget_missing_frames(series);
    bool ok = begin_reel(series, &series->full, error) &&
              (!has_light_frames(series) || begin_light_reel(series, frame, error)) &&
              ks_series_flush(series, error);
    if (ok && series->team->rank == 0) {
        ks_numbered_keep(series->folder, KS_FRAMES, 0, next_number(series) - 1);
        ks_numbered_keep(series->folder, KS_LIGHT_FRAMES, 0, next_number(series) - 1);
    }
    return ks_team_agree(series->team, ok, error);
}

/* Simulated seconds, or iterations when minimising. Viewers need it to rise. */
static double time_of(const ks_series *series, const ks_progress *progress) {
    double time = progress->time > 0 ? progress->time : (double)progress->iterations;
    bool rises = series->count == 0 || time > series->marks[series->count - 1].time;
    return rises ? time : series->marks[series->count - 1].time + 1;
}

static bool write_frame(const ks_series *series, ks_numbered kind, const ks_frame *frame,
                        const ks_progress *progress, ks_error *error) {
    char path[KS_PATH_SIZE];
    return ks_numbered_path(path, series->folder, kind, next_number(series), error) &&
           ks_frame_write(frame, path, progress, error);
}

static bool write_light_frame(const ks_series *series, const ks_frame *frame,
                              const ks_progress *progress, ks_error *error) {
    ks_pool pool = {0};
    ks_frame light = {0};
    const bool ok = ks_light_frame(&light, &series->light_layout, frame, &pool, error) &&
                    write_frame(series, KS_LIGHT_FRAMES, &light, progress, error);
    ks_pool_release(&pool);
    return ok;
}

bool ks_series_add(ks_series *series, const ks_frame *frame, bool light_only,
                   const ks_progress *progress, ks_error *error) {
    const bool whole = !light_only || !has_light_frames(series);
    ks_frame_mark mark = {(double)next_number(series), (double)progress->iterations,
                          time_of(series, progress)};
    if (!ks_team_agree(series->team, ks_series_reserve(series, series->count + 1, error), error) ||
        (whole && !write_frame(series, KS_FRAMES, frame, progress, error)) ||
        (has_light_frames(series) && !write_light_frame(series, frame, progress, error))) {
        return false;
    }
    series->marks[series->count++] = mark;
    return (series->count - series->indexed) * INDEX_LAG < series->count ||
           ks_series_flush(series, error);
}

bool ks_series_shows(const ks_series *series, int64_t iteration) {
    bool shows = series->team->rank == 0 && series->count > 1 &&
                 series->marks[series->count - 1].iteration == (double)iteration &&
                 ks_numbered_exists(series->folder, KS_FRAMES, next_number(series) - 1);
    ks_team_broadcast(series->team, &shows, sizeof shows);
    return shows;
}

static bool sync_frame(const ks_series *series, ks_numbered kind, int64_t number, ks_error *error) {
    char path[KS_PATH_SIZE];
    return ks_numbered_path(path, series->folder, kind, number, error) &&
           (ks_path_sync(path) || errno == ENOENT || ks_fail_io(error, "write", path, errno));
}

/* Each node has a cache of its own, so each writer syncs. */
bool ks_series_sync(ks_series *series, ks_error *error) {
    ks_striping striping;
    bool ok = ks_striping_choose(&striping, series->team, series->folder, error);
    for (; ok && series->synced < series->count; series->synced++) {
        int64_t number = (int64_t)series->marks[series->synced].number;
        ok = !ks_is_writer(&striping, series->team) ||
             (sync_frame(series, KS_FRAMES, number, error) &&
              sync_frame(series, KS_LIGHT_FRAMES, number, error));
    }
    return ks_team_agree(series->team, ok, error);
}

void ks_series_release(ks_series *series) {
    ks_pool_release(&series->pool);
}
