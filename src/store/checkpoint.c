#include "store/checkpoint.h"

#include <inttypes.h>
#include <string.h>

#include "store/checkpoint_v1.h"
#include "store/folder.h"
#include "store/hdf5_slab.h"

#define KIND "knitsim-checkpoint"

enum { FORMAT_VERSION = 2, MARK_WIDTH = sizeof(ks_frame_mark) / sizeof(double), NAME_SIZE = 48 };

static void name_dataset(char name[NAME_SIZE], const ks_field *field) {
    snprintf(name, NAME_SIZE, "state/%.31s", field->name);
}

static void write_fields(ks_slab_writer *writer, const ks_solver *solver) {
    ks_field fields[KS_MAX_FIELDS];
    int count = solver->fields(solver->self, fields);
    for (const ks_field *field = fields; field < fields + count; field++) {
        char name[NAME_SIZE];
        name_dataset(name, field);
        if (field->per_point) {
            ks_slab_write_points(writer, name, solver->layout, field->type, field->width,
                                 field->data);
        } else {
            ks_slab_write_shared(writer, name, field->type, field->width, 1, field->data);
        }
    }
}

bool ks_checkpoint_write(const ks_solver *solver, const ks_series *series,
                         const ks_checkpoint_label *label, ks_error *error) {
    char path[KS_PATH_SIZE];
    ks_slab_writer *writer = NULL;
    int64_t iteration = solver->progress(solver->self).iterations;
    if (!ks_numbered_path(path, series->folder, KS_CHECKPOINTS, iteration, error) ||
        !ks_slab_create(&writer, series->team, path, KIND, FORMAT_VERSION, error)) {
        return false;
    }
    /* Hours of work may hang on it, unless the result is about to be written too. */
    ks_slab_assure(writer,
                   solver->progress(solver->self).converged ? KS_SYNCED : KS_READ_FROM_DISK);
    ks_slab_set_text(writer, "knitsim", KNITSIM_VERSION);
    ks_slab_set_text(writer, "physics", label->physics);
    ks_slab_set_integer(writer, "first_release", label->first_release);
    ks_slab_set_integer(writer, "iteration", iteration);
    ks_slab_write_shared(writer, "frames", KS_FLOAT64, (int64_t)series->count, MARK_WIDTH,
                         series->marks);
    ks_point_table_write(&label->points, writer);
    write_fields(writer, solver);
    if (!ks_slab_commit(writer, error)) {
        return false;
    }
    if (series->team->rank == 0) {
        int64_t previous = ks_numbered_before(series->folder, KS_CHECKPOINTS, iteration);
        ks_numbered_keep(series->folder, KS_CHECKPOINTS, previous, INT64_MAX);
    }
    return true;
}

static int64_t agreed_before(ks_team *team, const char *folder, int64_t bound) {
    int64_t number = team->rank == 0 ? ks_numbered_before(folder, KS_CHECKPOINTS, bound) : 0;
    ks_team_broadcast(team, &number, sizeof number);
    return number;
}

static bool check_physics(ks_slab_reader *reader, const char *folder, const char *physics,
                          ks_error *error) {
    const char *saved = NULL;
    if (!ks_slab_get_text(reader, "physics", &saved, error)) {
        return false;
    }
    return ks_case_same_physics(saved, physics, error) ||
           ks_fail(error, KS_BAD_INPUT,
                   "cannot resume %s, because the case has changed: %s. Restore it (the folder's "
                   "case.yaml is the one that ran), use another folder, or start again with "
                   "--overwrite",
                   folder, error->message);
}

static bool open_newest(ks_checkpoint *checkpoint, ks_team *team, const char *folder, FILE *log,
                        ks_error *error) {
    *checkpoint = (ks_checkpoint){.iteration = agreed_before(team, folder, INT64_MAX)};
    while (checkpoint->iteration >= 0) {
        char path[KS_PATH_SIZE];
        if (ks_numbered_path(path, folder, KS_CHECKPOINTS, checkpoint->iteration, error) &&
            ks_slab_open(&checkpoint->reader, team, path, KIND, FORMAT_VERSION, error)) {
            return ks_team_agree(
                team,
                ks_slab_get_integer(checkpoint->reader, "version", &checkpoint->version, error),
                error);
        }
        if (error->status != KS_IO_FAILURE) {
            return false;
        }
        checkpoint->iteration = agreed_before(team, folder, checkpoint->iteration);
        if (checkpoint->iteration < 0) {
            return ks_fail(error, KS_IO_FAILURE,
                           "%s. No good checkpoint is left: restore one from a copy, or start "
                           "again with --overwrite",
                           error->message);
        }
        if (log != NULL) {
            fprintf(log, "knitsim: warning: %s. Falling back to the checkpoint before\n",
                    error->message);
        }
    }
    return true;
}

bool ks_checkpoint_from_first_release(ks_team *team, const char *folder) {
    ks_checkpoint checkpoint;
    ks_error ignored;
    int64_t descends = 0;
    if (open_newest(&checkpoint, team, folder, NULL, &ignored) && checkpoint.reader != NULL) {
        descends = checkpoint.version == 1;
        if (!descends) {
            (void)ks_slab_get_integer(checkpoint.reader, "first_release", &descends, &ignored);
        }
    }
    ks_slab_close(checkpoint.reader);
    ks_team_broadcast(team, &descends, sizeof descends);
    return descends != 0;
}

bool ks_checkpoint_find(ks_checkpoint *checkpoint, ks_team *team, const char *folder,
                        const char *physics, FILE *log, ks_error *error) {
    return open_newest(checkpoint, team, folder, log, error) &&
           (checkpoint->reader == NULL ||
            ks_team_agree(team, check_physics(checkpoint->reader, folder, physics, error), error));
}

/* All that version 1 tells of its numbering. */
static bool compare_point_count(const ks_layout *layout, ks_slab_reader *reader, ks_error *error) {
    const int64_t points = layout->first_id[layout->block_count];
    int64_t rows = 0;
    return ks_slab_count_rows(reader, "state/position", 3, &rows, error) &&
           (rows == points ||
            ks_fail(error, KS_BAD_INPUT, "it has %" PRId64 " points, where the model has %" PRId64,
                    rows, points));
}

static bool check_numbering(const ks_checkpoint *checkpoint, const ks_point_table *points,
                            const char *folder, ks_error *error) {
    bool same = checkpoint->version == 1
                    ? compare_point_count(points->layout, checkpoint->reader, error)
                    : ks_point_table_compare(points, checkpoint->reader, error);
    if (same || error->status != KS_BAD_INPUT) {
        return same;
    }
    char name[KS_NUMBERED_NAME_SIZE];
    ks_numbered_name(name, KS_CHECKPOINTS, checkpoint->iteration);
    return ks_fail(error, KS_BAD_INPUT,
                   "cannot resume %s, because %s numbers its points in another way: %s. Use the "
                   "knitsim that wrote it, or start again with --overwrite",
                   folder, name, error->message);
}

/* Fields that older checkpoints lack, and whose owners can start from zero at any iteration. */
static bool may_be_absent(const ks_field *field) {
    return strncmp(field->name, "stall.", strlen("stall.")) == 0 ||
           strcmp(field->name, "minimizer.caution") == 0;
}

static bool read_field(const ks_checkpoint *checkpoint, const ks_layout *layout,
                       const ks_field *field, ks_error *error) {
    ks_slab_reader *reader = checkpoint->reader;
    char name[NAME_SIZE];
    name_dataset(name, field);
    if (field->per_point) {
        return ks_slab_read_points(reader, name, layout, field->type, field->width, field->data,
                                   error);
    }
    if (may_be_absent(field) && !ks_slab_has(reader, name)) {
        memset(field->data, 0, (size_t)field->width * ks_number_size(field->type));
        return true;
    }
    return checkpoint->version == 1
               ? ks_checkpoint_v1_read(reader, name, field, error)
               : ks_slab_read(reader, name, field->type, 1, 0, field->width, field->data, error);
}

static bool read_fields(const ks_checkpoint *checkpoint, const ks_solver *solver, bool per_point,
                        ks_error *error) {
    ks_field fields[KS_MAX_FIELDS];
    int count = solver->fields(solver->self, fields);
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = fields[i].per_point != per_point ||
             read_field(checkpoint, solver->layout, &fields[i], error);
    }
    return ok;
}

/* There is at most a frame an iteration, beside the undeformed one. */
static bool marks_are_sane(const ks_series *series, int64_t iteration) {
    double previous = -1;
    for (size_t i = 0; i < series->count; i++) {
        double number = series->marks[i].number;
        if (!(number >= previous + 1 && number <= (double)iteration + 1 && number < 1e15)) {
            return false;
        }
        previous = number;
    }
    return true;
}

static bool read_marks(const ks_checkpoint *checkpoint, ks_series *series, ks_error *error) {
    int64_t rows = 0;
    bool ok = ks_slab_count_rows(checkpoint->reader, "frames", MARK_WIDTH, &rows, error) &&
              ks_series_reserve(series, (size_t)rows, error) &&
              ks_slab_read(checkpoint->reader, "frames", KS_FLOAT64, MARK_WIDTH, 0, rows,
                           series->marks, error);
    series->count = ok ? (size_t)rows : 0;
    return ok;
}

bool ks_checkpoint_restore(const ks_checkpoint *checkpoint, const ks_solver *solver,
                           const ks_point_table *points, ks_series *series, ks_error *error) {
    bool ok = check_numbering(checkpoint, points, series->folder, error) &&
              read_fields(checkpoint, solver, false, error) &&
              read_fields(checkpoint, solver, true, error) && read_marks(checkpoint, series, error);
    if (ok && (solver->progress(solver->self).iterations != checkpoint->iteration ||
               !marks_are_sane(series, checkpoint->iteration))) {
        char name[KS_NUMBERED_NAME_SIZE];
        ks_numbered_name(name, KS_CHECKPOINTS, checkpoint->iteration);
        ok = ks_fail(error, KS_IO_FAILURE,
                     "%s in %s does not hold the iteration in its name. Give it its own name "
                     "back, or remove it",
                     name, series->folder);
    }
    return ks_team_agree(series->team, ok, error);
}
