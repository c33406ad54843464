#include "store/slab_reader.h"

#include <inttypes.h>
#include <string.h>

#include "base/atomic_file.h"
#include "store/hdf5_slab.h"
#include "store/seal.h"

/* Opening a dataset costs more than reading a block of it, so the last few are kept open. */
enum { KEPT_OPEN = 16 };

typedef struct dataset {
    hid_t id;
    char name[128];
    int64_t rows, width;
} dataset;

struct ks_slab_reader {
    char path[KS_PATH_SIZE];
    hid_t file;
    dataset datasets[KEPT_OPEN];
    size_t opened; /* ever */
    ks_pool pool;
};

static bool unreadable(const ks_slab_reader *reader, const char *name, ks_error *error) {
    ks_error_set(error, KS_IO_FAILURE, "%s is damaged: `%s` is missing or has the wrong form",
                 reader->path, name);
    return false;
}

static bool check_format(ks_slab_reader *reader, const char *kind, int newest, ks_error *error) {
    const char *found = "";
    int64_t version = 0;
    if (!ks_slab_get_text(reader, "format", &found, error) ||
        !ks_slab_get_integer(reader, "version", &version, error)) {
        return false;
    }
    if (strcmp(found, kind) != 0) {
        return ks_fail(error, KS_BAD_INPUT, "%s is a %.40s file, where a %s file is needed",
                       reader->path, found, kind);
    }
    if (version > newest) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s has format version %" PRId64
                       ", and this knitsim reads up to version %d. Use a newer knitsim",
                       reader->path, version, newest);
    }
    return true;
}

bool ks_slab_open(ks_slab_reader **opened, ks_team *team, const char *path, const char *kind,
                  int newest_version, ks_error *error) {
    *opened = NULL;
    return ks_seal_check(team, path, error) &&
           ks_slab_open_verified(opened, team, path, kind, newest_version, error);
}

bool ks_slab_open_verified(ks_slab_reader **opened, ks_team *team, const char *path,
                           const char *kind, int newest_version, ks_error *error) {
    *opened = NULL;
    ks_pool pool = {0};
    ks_slab_reader *reader = KS_NEW(&pool, ks_slab_reader, 1);
    bool ok = ks_pool_check(&pool, error);
    if (reader != NULL) {
        hid_t access = ks_hdf5_access();
        reader->pool = pool;
        reader->file = H5Fopen(path, H5F_ACC_RDONLY, access);
        (void)H5Pclose(access);
        (void)snprintf(reader->path, sizeof reader->path, "%s", path);
        ok = check_format(reader, kind, newest_version, error);
    }
    if (!ks_team_agree(team, ok, error)) {
        ks_slab_close(reader);
        return false;
    }
    *opened = reader;
    return true;
}

void ks_slab_close(ks_slab_reader *reader) {
    if (reader != NULL) {
        for (size_t i = 0; i < reader->opened && i < KEPT_OPEN; i++) {
            (void)H5Dclose(reader->datasets[i].id);
        }
        (void)H5Fclose(reader->file);
        ks_pool_release(&reader->pool);
    }
}

bool ks_slab_has(const ks_slab_reader *reader, const char *name) {
    return H5Aexists(reader->file, name) > 0 || H5Lexists(reader->file, name, H5P_DEFAULT) > 0;
}

static bool read_attribute(hid_t file, const char *name, hid_t type, void *value) {
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    bool ok = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    (void)H5Sclose(space);
    (void)H5Aclose(attribute);
    return ok;
}

bool ks_slab_get_integer(ks_slab_reader *reader, const char *name, int64_t *value,
                         ks_error *error) {
    return read_attribute(reader->file, name, H5T_NATIVE_INT64, value) ||
           unreadable(reader, name, error);
}

bool ks_slab_get_real(ks_slab_reader *reader, const char *name, double *value, ks_error *error) {
    return read_attribute(reader->file, name, H5T_NATIVE_DOUBLE, value) ||
           unreadable(reader, name, error);
}

bool ks_slab_get_text(ks_slab_reader *reader, const char *name, const char **text,
                      ks_error *error) {
    hid_t attribute = H5Aopen(reader->file, name, H5P_DEFAULT);
    hid_t type = H5Aget_type(attribute);
    bool fixed_text = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
    char *copy = fixed_text ? KS_NEW(&reader->pool, char, H5Tget_size(type) + 1) : NULL;
    bool ok = copy != NULL && read_attribute(reader->file, name, type, copy);
    (void)H5Tclose(type);
    (void)H5Aclose(attribute);
    *text = ok ? copy : "";
    return ok || unreadable(reader, name, error);
}

static const dataset *open_dataset(ks_slab_reader *reader, const char *name) {
    for (size_t i = 0; i < reader->opened && i < KEPT_OPEN; i++) {
        if (strcmp(name, reader->datasets[i].name) == 0) {
            return &reader->datasets[i];
        }
    }
    dataset *set = &reader->datasets[reader->opened % KEPT_OPEN];
    if (reader->opened++ >= KEPT_OPEN) {
        (void)H5Dclose(set->id);
    }
    (void)snprintf(set->name, sizeof set->name, "%s", name);
    set->id = H5Dopen2(reader->file, name, H5P_DEFAULT);
    hsize_t shape[H5S_MAX_RANK] = {0};
    hid_t space = H5Dget_space(set->id);
    int dimensions = H5Sget_simple_extent_dims(space, shape, NULL);
    (void)H5Sclose(space);
    set->rows = (int64_t)shape[0];
    set->width = -1;
    if (dimensions == 1) {
        set->width = 1;
    } else if (dimensions == 2 && shape[1] != 1) {
        set->width = (int64_t)shape[1];
    }
    return set;
}

bool ks_slab_count_rows(ks_slab_reader *reader, const char *name, int width, int64_t *rows,
                        ks_error *error) {
    const dataset *set = open_dataset(reader, name);
    *rows = set->rows;
    return (set->width == width && set->rows >= 0) || unreadable(reader, name, error);
}

bool ks_slab_read(ks_slab_reader *reader, const char *name, ks_number_type type, int width,
                  int64_t first_row, int64_t rows, void *data, ks_error *error) {
    int64_t all_rows = 0;
    if (!ks_slab_count_rows(reader, name, width, &all_rows, error)) {
        return false;
    }
    bool ok = first_row >= 0 && rows >= 0 && rows <= all_rows - first_row;
    if (ok && rows > 0 && width > 0) {
        const hid_t id = open_dataset(reader, name)->id;
        ks_hdf5_slab slab = ks_hdf5_slab_select(id, first_row, rows, width);
        ok = H5Dread(id, ks_hdf5_type(type), slab.in_memory, slab.in_file, H5P_DEFAULT, data) >= 0;
        ks_hdf5_slab_release(slab);
    }
    return ok || unreadable(reader, name, error);
}

bool ks_slab_read_points(ks_slab_reader *reader, const char *name, const ks_layout *layout,
                         ks_number_type type, int width, void *data, ks_error *error) {
    int64_t rows = 0;
    bool ok = ks_slab_count_rows(reader, name, width, &rows, error) &&
              (rows == layout->first_id[layout->block_count] || unreadable(reader, name, error));
    const size_t row_size = (size_t)width * ks_number_size(type);
    for (int k = 0, end; ok && k < layout->owned_count; k = end) {
        end = ks_owned_run_end(layout, k);
        ok = ks_slab_read(reader, name, type, width, layout->first_id[layout->owned[k]],
                          layout->first_index[end] - layout->first_index[k],
                          (char *)data + (size_t)layout->first_index[k] * row_size, error);
    }
    return ok;
}
