#include "store/result.h"

#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "store/result_format.h"
#include "store/slab_reader.h"

bool ks_result_require(const ks_result *result, bool sound, const char *fault, ks_error *error) {
    return sound || ks_fail(error, KS_IO_FAILURE, "%s is unusable: %s. Run the case again",
                            result->path, fault);
}

static bool read_count(const ks_result *result, const char *name, int *count, ks_error *error) {
    int64_t value = 0;
    bool ok =
        ks_slab_get_integer(result->file, name, &value, error) &&
        ks_result_require(result, value >= 1 && value <= INT_MAX / 4, "its size is absurd", error);
    *count = (int)value;
    return ok;
}

/* A result that names no state is in the default one. */
static bool read_relaxation(ks_result *result, ks_error *error) {
    const char *name = ks_relaxation_name(KS_WET_RELAXED);
    if (ks_slab_has(result->file, "relaxation") &&
        !ks_slab_get_text(result->file, "relaxation", &name, error)) {
        return false;
    }
    result->relaxation = KS_WET_RELAXED;
    while (strcmp(name, ks_relaxation_name(result->relaxation)) != 0) {
        if (result->relaxation++ == KS_FULLY_RELAXED) {
            return ks_result_require(result, false, "its relaxation is of no known kind", error);
        }
    }
    return true;
}

static bool read_condition(ks_result *result, ks_error *error) {
    if (!ks_slab_has(result->file, "status")) {
        return true;
    }
    ks_condition *condition = &result->condition;
    const char *status = "";
    int64_t wale = 0;
    int64_t course = 0;
    bool ok = ks_slab_get_text(result->file, "status", &status, error) &&
              ks_slab_get_integer(result->file, "links_broken", &condition->links_broken, error) &&
              ks_slab_get_integer(result->file, "broken_wale", &wale, error) &&
              ks_slab_get_integer(result->file, "broken_course", &course, error);
    ks_append(condition->status, sizeof condition->status, "%s", status);
    if (wale >= 0 && wale < result->grid.columns && course >= 0 && course < result->grid.rows) {
        condition->wale = (int32_t)wale + 1;
        condition->course = (int32_t)course + 1;
    }
    return ok;
}

static bool check_diameter(const ks_result *result, double diameter, ks_error *error) {
    return ks_result_require(result, diameter > 0 && diameter < KS_FURTHEST,
                             "its yarn has no diameter", error);
}

static bool read_layers(ks_result *result, ks_error *error) {
    int64_t machine = 0;
    int64_t moves = 0;
    int64_t surfaces = 1;
    bool ok = !ks_slab_has(result->file, "surfaces") ||
              (ks_slab_get_integer(result->file, "machine_knitted", &machine, error) &&
               ks_slab_get_integer(result->file, "moves_loops", &moves, error) &&
               ks_slab_get_integer(result->file, "surfaces", &surfaces, error));
    result->machine_knitted = machine != 0;
    result->moves_loops = moves != 0;
    result->surface_count = (int)surfaces;
    return ok && ks_result_require(result, surfaces >= 1 && surfaces <= KS_MAX_SURFACES,
                                   "it has too many surfaces", error);
}

static bool read_description(ks_result *result, ks_error *error) {
    ks_grid *grid = &result->grid;
    int64_t tube = 0;
    const char *support = "";
    bool ok = read_count(result, "wales", &grid->columns, error) &&
              read_count(result, "courses", &grid->rows, error) &&
              read_count(result, "block_wales", &grid->block_columns, error) &&
              read_count(result, "block_courses", &grid->block_rows, error) &&
              ks_slab_get_integer(result->file, "tube", &tube, error) &&
              ks_slab_get_text(result->file, "support", &support, error) &&
              ks_slab_get_real(result->file, "diameter_mm", &result->diameter, error) &&
              ks_slab_get_real(result->file, "linear_density_tex", &result->tex, error) &&
              read_relaxation(result, error) && read_condition(result, error) &&
              read_layers(result, error);
    grid->wraps = tube != 0;
    result->flat = strcmp(support, "flat") == 0;
    return ok && check_diameter(result, result->diameter, error);
}

/* An older result has one yarn, which its attributes describe. */
static bool read_yarns(ks_result *result, ks_error *error) {
    ks_slab_reader *file = result->file;
    int64_t count = 1;
    int32_t colours[KS_MAX_YARNS] = {KS_TRANSPARENT};
    double diameters[KS_MAX_YARNS] = {result->diameter};
    double texes[KS_MAX_YARNS] = {result->tex};
    bool ok = !ks_slab_has(file, "yarns") ||
              (ks_slab_count_rows(file, "yarns/tex", 1, &count, error) &&
               ks_result_require(result, count <= KS_MAX_YARNS, "it has too many yarns", error) &&
               ks_slab_read(file, "yarns/tex", KS_FLOAT64, 1, 0, count, texes, error) &&
               ks_slab_read(file, "yarns/diameter", KS_FLOAT64, 1, 0, count, diameters, error) &&
               ks_slab_read(file, "yarns/colour", KS_INT32, 1, 0, count, colours, error));
    for (int i = 0; ok && i < count; i++) {
        ok = check_diameter(result, diameters[i], error);
        result->yarns[result->yarn_count++] =
            (ks_result_yarn){diameters[i], texes[i], (uint32_t)colours[i]};
    }
    return ok;
}

static bool read_zones(ks_result *result, ks_error *error) {
    int64_t count = 0;
    int32_t colours[KS_MAX_ZONES];
    int32_t types[KS_MAX_ZONES];
    int32_t yarns[KS_MAX_ZONES] = {0};
    double lengths[KS_MAX_ZONES];
    bool ok = ks_slab_count_rows(result->file, "zones/colour", 1, &count, error) &&
              ks_result_require(result, count <= KS_MAX_ZONES, "it has too many zones", error) &&
              ks_slab_read(result->file, "zones/colour", KS_INT32, 1, 0, count, colours, error) &&
              ks_slab_read(result->file, "zones/type", KS_INT32, 1, 0, count, types, error) &&
              ks_slab_read(result->file, "zones/length", KS_FLOAT64, 1, 0, count, lengths, error) &&
              (!ks_slab_has(result->file, "yarns") ||
               ks_slab_read(result->file, "zones/yarn", KS_INT32, 1, 0, count, yarns, error));
    for (int i = 0; ok && i < count; i++) {
        ok = ks_result_require(result, types[i] >= KS_KNIT && types[i] <= KS_NONE,
                               "a zone is of no known type", error) &&
             ks_result_require(result, yarns[i] >= 0 && yarns[i] < result->yarn_count,
                               "a zone is of no known yarn", error);
        result->zones[result->zone_count++] =
            (ks_result_zone){(uint32_t)colours[i], (ks_stitch_type)types[i], lengths[i], yarns[i]};
    }
    return ok;
}

static bool read_blocks(ks_result *result, ks_error *error) {
    const ks_grid *grid = &result->grid;
    int64_t down = (grid->rows + grid->block_rows - 1) / grid->block_rows;
    if (!ks_result_require(result, down * ks_grid_blocks_across(grid) < INT_MAX,
                           "its size is absurd", error)) {
        return false;
    }
    result->block_count = ks_grid_block_count(grid);
    return ks_slab_read(result->file, "blocks/first_stitch", KS_INT64, 1, result->block_count, 1,
                        &result->stitch_count, error) &&
           ks_slab_read(result->file, "blocks/first_node", KS_INT64, 1, result->block_count, 1,
                        &result->node_count, error) &&
           ks_result_require(result, result->stitch_count > 0, "it holds no stitch", error);
}

static bool read_heading(ks_result *result, ks_team *team, ks_error *error) {
    bool ok = read_description(result, error) && read_yarns(result, error) &&
              read_zones(result, error) && read_blocks(result, error);
    if (!ks_team_agree(team, ok, error)) {
        ks_result_close(result);
        return false;
    }
    return true;
}

bool ks_result_open(ks_result *result, ks_team *team, const char *path, ks_error *error) {
    *result = (ks_result){.path = path};
    return ks_slab_open(&result->file, team, path, KS_RESULT_KIND, KS_RESULT_VERSION, error) &&
           read_heading(result, team, error);
}

bool ks_result_reopen(ks_result *result, ks_team *team, const char *path, ks_error *error) {
    *result = (ks_result){.path = path};
    return ks_slab_open_verified(&result->file, team, path, KS_RESULT_KIND, KS_RESULT_VERSION,
                                 error) &&
           read_heading(result, team, error);
}

void ks_result_close(ks_result *result) {
    ks_slab_close(result->file);
    *result = (ks_result){0};
}
