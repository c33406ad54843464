#include "export/sheet_export.h"

bool ks_export_sheet(const ks_export_job *job, const char *folder, ks_error *error) {
    const bool mesh = job->format == KS_EXPORT_OBJ || job->format == KS_EXPORT_PLY;
    if ((!mesh && job->format != KS_EXPORT_PNG) || !ks_region_is_whole(job->options.region)) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "%s holds a draped sheet, which has no yarn, stitches or flat outline. Export "
            "all of it as .obj, .ply or .png",
            folder);
    }
    ks_draped draped;
    bool ok = ks_draped_read(&draped, job->team, folder, error);
    if (ok && mesh) {
        ks_mesh_format format = job->format == KS_EXPORT_OBJ ? KS_MESH_OBJ : KS_MESH_PLY;
        ok = job->team->rank != 0 ||
             ks_sheet_mesh_write(&draped, job->options.rings, job->path, format, error);
        ok = ks_team_agree(job->team, ok, error);
    } else if (ok) {
        ok = ks_sheet_picture_write(job->team, &draped, job->options.view, job->options.pixels,
                                    job->path, error);
    }
    ks_draped_release(&draped);
    return ok;
}
