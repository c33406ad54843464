#include "export/knitout.h"

#include <errno.h>

#include "base/atomic_file.h"
#include "case/case.h"
#include "chart/chart_program.h"

static bool copy_program(FILE *stream, const char *path, ks_error *error) {
    FILE *source = fopen(path, "rb");
    if (source == NULL) {
        return ks_fail_io(error, "read", path, errno);
    }
    char bytes[1 << 14];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, source)) > 0;) {
        (void)fwrite(bytes, 1, size, stream);
    }
    const bool ok = !ferror(source) || ks_fail_io(error, "read", path, errno);
    (void)fclose(source);
    return ok;
}

static bool write_program(const ks_case *loaded, const char *path, ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open(&file, path, error)) {
        return false;
    }
    if (loaded->settings.has_program ? copy_program(file.stream, loaded->design_path, error)
                                     : ks_case_require_fabric(loaded, error) &&
                                           ks_chart_write_program(file.stream, &loaded->chart,
                                                                  &loaded->settings, NULL, error)) {
        return ks_atomic_commit(&file, error);
    }
    ks_atomic_discard(&file);
    return false;
}

bool ks_export_knitout(const ks_export_job *job, const char *folder, ks_error *error) {
    char path[KS_PATH_SIZE];
    ks_case loaded;
    if (!ks_path_join(path, folder, "case.yaml", error) ||
        !ks_case_load_unknitted(job->team, path, NULL, &loaded, error)) {
        return false;
    }
    const bool ok = job->team->rank != 0 || write_program(&loaded, job->path, error);
    ks_case_release(&loaded);
    return ks_team_agree(job->team, ok, error);
}
