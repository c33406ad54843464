#include "export/export.h"

#include <string.h>
#include <strings.h>

#include "export/bcc.h"
#include "export/outline.h"
#include "export/tubes.h"
#include "export/yarn_picture.h"
#include "measure/measure.h"

enum { DEFAULT_SIDES = 8, DEFAULT_RINGS = 2 };

static const char *const EXTENSIONS[] = {
    [KS_EXPORT_BCC] = ".bcc",   [KS_EXPORT_OBJ] = ".obj", [KS_EXPORT_PLY] = ".ply",
    [KS_EXPORT_SVG] = ".svg",   [KS_EXPORT_DXF] = ".dxf", [KS_EXPORT_PNG] = ".png",
    [KS_EXPORT_KNITOUT] = ".k",
};

bool ks_region_is_whole(ks_region region) {
    return region.first_wale == 0 && region.last_wale == 0 && region.first_course == 0 &&
           region.last_course == 0;
}

static bool find_interval(const char *lines, int first, int last, int total, int *start, int *count,
                          ks_error *error) {
    bool all = first == 0 && last == 0;
    if (!all && (first < 1 || first > last || last > total)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s %d:%d are not a part of this fabric, which has %d %s. Give FIRST:LAST "
                       "within 1:%d",
                       lines, first, last, total, lines, total);
    }
    *start = all ? 0 : first - 1;
    *count = all ? total : last - first + 1;
    return true;
}

bool ks_region_cells(ks_region region, const ks_grid *grid, ks_cell_range *cells, ks_error *error) {
    return find_interval("wales", region.first_wale, region.last_wale, grid->columns,
                         &cells->column, &cells->columns, error) &&
           find_interval("courses", region.first_course, region.last_course, grid->rows,
                         &cells->row, &cells->rows, error);
}

static bool find_format(ks_export_job *job, ks_error *error) {
    const char *extension = strrchr(job->path, '.');
    if (extension != NULL && strcasecmp(extension, ".knitout") == 0) {
        extension = EXTENSIONS[KS_EXPORT_KNITOUT];
    }
    for (int format = 0; extension != NULL && format <= KS_EXPORT_KNITOUT; format++) {
        if (strcasecmp(extension, EXTENSIONS[format]) == 0) {
            job->format = (ks_export_format)format;
            return true;
        }
    }
    return ks_fail(error, KS_BAD_INPUT,
                   "cannot tell the format of %s. End its name in .bcc (centre lines), .obj or "
                   ".ply (tubes), .svg or .dxf (outline), .png (picture), or .k (knitout)",
                   job->path);
}

/* Zero is the default, and always passes. */
static bool check_option(const ks_export_job *job, const char *name, bool applies, int value,
                         int least, int most, ks_error *error) {
    if (value != 0 && !applies) {
        return ks_fail(error, KS_BAD_INPUT, "a %s file has no use for %s. Leave that out",
                       EXTENSIONS[job->format], name);
    }
    return value == 0 || (value >= least && value <= most) ||
           ks_fail(error, KS_BAD_INPUT, "%s cannot be %d. Choose from %d to %d", name, value, least,
                   most);
}

static bool is_outline(ks_export_format format) {
    return format == KS_EXPORT_SVG || format == KS_EXPORT_DXF;
}

bool ks_export_prepare(ks_export_job *job, ks_team *team, const char *path,
                       ks_export_options options, ks_error *error) {
    *job = (ks_export_job){.team = team, .path = path, .options = options};
    job->options.sides = options.sides != 0 ? options.sides : DEFAULT_SIDES;
    job->options.rings = options.rings != 0 ? options.rings : DEFAULT_RINGS;
    if (!find_format(job, error)) {
        return false;
    }
    bool mesh = job->format == KS_EXPORT_OBJ || job->format == KS_EXPORT_PLY;
    bool picture = job->format == KS_EXPORT_PNG;
    bool whole = is_outline(job->format) || job->format == KS_EXPORT_KNITOUT;
    return check_option(job, "wales or courses", !whole, !ks_region_is_whole(options.region), 1, 1,
                        error) &&
           check_option(job, "sides", mesh, options.sides, KS_FEWEST_SIDES, KS_MOST_SIDES, error) &&
           check_option(job, "rings", mesh, options.rings, 1, KS_MOST_RINGS, error) &&
           check_option(job, "frames", mesh, (int)options.frames, 0, KS_FRENET, error) &&
           check_option(job, "view", picture, (int)options.view, 0, KS_VIEW_OBLIQUE, error) &&
           check_option(job, "pixels", picture, options.pixels, KS_FEWEST_PIXELS, KS_MOST_PIXELS,
                        error);
}

static bool write_outline(const ks_export_job *job, const ks_outline *outline,
                          const char *relaxation, ks_error *error) {
    bool ok =
        job->team->rank != 0 ||
        (job->format == KS_EXPORT_SVG ? ks_outline_write_svg(outline, relaxation, job->path, error)
                                      : ks_outline_write_dxf(outline, job->path, error));
    return ks_team_agree(job->team, ok, error);
}

static bool export_silhouette(const ks_export_job *job, const ks_result *result, ks_error *error) {
    ks_measures measures;
    ks_outline outline = {0};
    bool ok = ks_measure_and_outline(job->team, result, &measures, NULL, &outline, error) &&
              write_outline(job, &outline, ks_relaxation_name(result->relaxation), error);
    ks_pool_release(&outline.pool);
    return ok;
}

static bool export_strands(const ks_export_job *job, const ks_result *result, ks_cell_range cells,
                           ks_error *error) {
    if (job->format == KS_EXPORT_BCC) {
        return ks_bcc_write(result, cells, job->path, error);
    }
    ks_tube_style style = {job->options.sides, job->options.rings, job->options.frames};
    return ks_tubes_write(result, cells, style,
                          job->format == KS_EXPORT_OBJ ? KS_MESH_OBJ : KS_MESH_PLY, job->path,
                          error);
}

bool ks_export_knitting(const ks_export_job *job, const ks_result *result, ks_error *error) {
    ks_cell_range cells;
    if (!ks_region_cells(job->options.region, &result->grid, &cells, error)) {
        return false;
    }
    if (is_outline(job->format)) {
        return export_silhouette(job, result, error);
    }
    if (job->format == KS_EXPORT_PNG) {
        ks_camera camera = ks_camera_of(job->options.view, job->options.pixels);
        return ks_yarn_picture_write(job->team, result, cells, camera, job->path, error);
    }
    /* A yarn can only be followed from one end, so one rank does it. */
    return ks_team_agree(job->team,
                         job->team->rank != 0 || export_strands(job, result, cells, error), error);
}
