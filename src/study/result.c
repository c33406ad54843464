/* The public calls on a finished run's folder. */
#include "knitsim/result.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/atomic_file.h"
#include "base/text.h"
#include "export/export.h"
#include "export/knitout.h"
#include "export/sheet_export.h"
#include "measure/measure.h"
#include "store/condition.h"
#include "store/ownership.h"

static bool holds(const char *folder, const char *name) {
    char path[KS_PATH_SIZE];
    struct stat status;
    ks_error too_long;
    return ks_path_join(path, folder, name, &too_long) &&
           (stat(path, &status) == 0 || errno != ENOENT);
}

static bool check_folder(const char *folder, ks_error *error) {
    struct stat status;
    if (stat(folder, &status) != 0 && errno != ENOENT) {
        return ks_fail_io(error, "read", folder, errno);
    }
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is not a folder. Name the one that was given to `knitsim run -o`",
                       folder);
    }
    if (holds(folder, KS_RESULT_NAME)) {
        return true;
    }
    return ks_fail(error, KS_BAD_INPUT, "%s holds no " KS_RESULT_NAME ". %s", folder,
                   holds(folder, "case.yaml")
                       ? "Let its run end, or continue it with --resume"
                       : "Name the folder that was given to `knitsim run -o`");
}

static bool holds_sheet(ks_team *team, const char *folder) {
    bool sheet = team->rank == 0 && ks_draped_is_in(folder);
    ks_team_broadcast(team, &sheet, sizeof sheet);
    return sheet;
}

static bool open_folder(ks_result *result, ks_team *team, const char *folder,
                        char path[KS_PATH_SIZE], ks_error *error) {
    if (holds_sheet(team, folder)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s holds a draped sheet, whose sizes are in its summary.json. Name the "
                       "folder of a `knitsim run`",
                       folder);
    }
    bool found = ks_path_join(path, folder, KS_RESULT_NAME, error) && check_folder(folder, error);
    return ks_team_agree(team, found, error) && ks_result_open(result, team, path, error);
}

/* Neither a drape's result nor one of release 0.1 records it. */
static ks_condition condition_of(ks_team *team, const ks_result *result, const char *folder) {
    return result->condition.status[0] != '\0' ? result->condition
                                               : ks_condition_in_summary(team, folder);
}

static bool measure_region(ks_team *team, const ks_result *result, ks_region region,
                           ks_measurement *piece, ks_error *error) {
    ks_append(piece->relaxation, KS_RELAXATION_SIZE, "%s", ks_relaxation_name(result->relaxation));
    if (!ks_region_is_whole(region)) {
        ks_cell_range cells;
        bool ok = ks_region_cells(region, &result->grid, &cells, error) &&
                  ks_measure_range(team, result, cells, &piece->size, error);
        piece->body_width = piece->size.width;
        return ok;
    }
    ks_measures measures;
    if (!ks_measure_fabric(team, result, &measures, NULL, error)) {
        return false;
    }
    piece->size = measures.size;
    piece->body_width = measures.body_width;
    piece->yarn_length = measures.yarn_length;
    piece->grams = measures.grams;
    piece->grams_per_square_metre = measures.grams_per_square_metre;
    return true;
}

ks_status ks_measure_piece(MPI_Comm comm, const char *folder, ks_region region,
                           ks_measurement *piece, ks_error *error) {
    *piece = (ks_measurement){0};
    ks_team team = ks_team_of(comm);
    char path[KS_PATH_SIZE];
    ks_result result = {0};
    bool ok = open_folder(&result, &team, folder, path, error) &&
              measure_region(&team, &result, region, piece, error);
    if (ok) {
        piece->condition = condition_of(&team, &result, folder);
    }
    ks_result_close(&result);
    return ok ? KS_OK : error->status;
}

ks_status ks_measure(MPI_Comm comm, const char *folder, ks_region region, ks_dimensions *size,
                     ks_error *error) {
    ks_measurement piece;
    ks_status status = ks_measure_piece(comm, folder, region, &piece, error);
    if (status == KS_OK) {
        *size = piece.size;
    }
    return status;
}

static bool export_run(const ks_export_job *job, const ks_result *result, const char *folder,
                       ks_error *error) {
    return job->format == KS_EXPORT_KNITOUT ? ks_export_knitout(job, folder, error)
                                            : ks_export_knitting(job, result, error);
}

ks_status ks_export_piece(MPI_Comm comm, const char *folder, const char *path,
                          const ks_export_options *options, ks_condition *condition,
                          ks_error *error) {
    ks_team team = ks_team_of(comm);
    char result_path[KS_PATH_SIZE];
    ks_result result = {0};
    ks_export_job job;
    bool ok =
        ks_export_prepare(&job, &team, path, options ? *options : (ks_export_options){0}, error) &&
        ks_team_agree(
            &team, team.rank != 0 || ks_may_write_file(path, folder, (const char *[]){NULL}, error),
            error) &&
        (holds_sheet(&team, folder) ? ks_export_sheet(&job, folder, error)
                                    : open_folder(&result, &team, folder, result_path, error) &&
                                          export_run(&job, &result, folder, error));
    *condition = ok ? condition_of(&team, &result, folder) : (ks_condition){0};
    ks_result_close(&result);
    return ok ? KS_OK : error->status;
}

ks_status ks_export(MPI_Comm comm, const char *folder, const char *path,
                    const ks_export_options *options, ks_error *error) {
    ks_condition unwanted;
    return ks_export_piece(comm, folder, path, options, &unwanted, error);
}
