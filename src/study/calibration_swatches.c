#include <string.h>

#include "base/atomic_file.h"
#include "base/text.h"
#include "export/export.h"
#include "study/calibration.h"
#include "study/gauge.h"
#include "yarn/material.h"
#include "yarn/motif.h"

/* A repeat that needs more is at values that the fit should leave. */
enum { MOST_REPEAT_ITERATIONS = 4000 };

static const char *override_of(const char *section, const char *name, const char *value,
                               ks_pool *pool) {
    size_t size = strlen(section) + strlen(name) + strlen(value) + sizeof ".=";
    char *text = KS_NEW(pool, char, size);
    if (text != NULL) {
        ks_append(text, size, "%s.%s=%s", section, name, value);
    }
    return text;
}

/* As overrides, the values also move whatever the case derives from them. */
static const char **list_overrides(const ks_calibration *c, const ks_swatch *swatch,
                                   const double *values, ks_pool *pool) {
    const char *const *given = c->options->overrides;
    int count = 0;
    while (given != NULL && given[count] != NULL) {
        count++;
    }
    const char **list = KS_NEW(pool, const char *, count + c->parameter_count + 2);
    if (list == NULL) {
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        list[i] = given[i];
    }
    if (swatch->chart != NULL) {
        /* A value that starts with a bracket or a quote would be read as YAML. */
        const char *lead = strchr("[{\"'", swatch->chart[0]) != NULL ? "./" : "";
        char path[KS_PATH_SIZE] = "";
        ks_append(path, sizeof path, "%s%s", lead, swatch->chart);
        list[count++] = override_of("chart", "image", path, pool);
    }
    for (int i = 0; values != NULL && i < c->parameter_count; i++) {
        const ks_parameter_kind *kind = c->parameters[i].kind;
        char value[KS_QUANTITY_SIZE];
        ks_quantity_format(value, values[i], kind->dimension);
        if (kind->section != NULL) {
            list[count++] = override_of(kind->section, kind->name, value, pool);
        }
    }
    return list;
}

static void scale_stitches(ks_chart *chart, double from, double to) {
    for (int zone = 0; zone < chart->zone_count; zone++) {
        chart->zones[zone].length = to * (chart->zones[zone].length / from);
    }
}

static bool find_cells(const ks_swatch *swatch, const ks_chart *chart, ks_cell_range *cells,
                       ks_error *error) {
    return ks_region_cells(
        swatch->region, &(ks_grid){.columns = chart->wales, .rows = chart->courses}, cells, error);
}

bool ks_swatch_load(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                    ks_case *loaded, ks_error *error) {
    ks_team alone = ks_team_alone();
    ks_pool pool = {0};
    const char **overrides = list_overrides(c, swatch, values, &pool);
    bool ok = ks_pool_check(&pool, error) &&
              ks_case_load(&alone, c->options->case_path, overrides, loaded, error);
    ks_pool_release(&pool);
    if (!ok) {
        return false;
    }
    ks_cell_range cells;
    ks_chart *chart = &loaded->chart;
    if (!ks_case_require_fabric(loaded, error) ||
        (!ks_swatch_is_endless(swatch) && !find_cells(swatch, chart, &cells, error)) ||
        (ks_longest_loop(chart) == 0 &&
         !ks_fail(error, KS_BAD_INPUT, "the chart has no knit or purl stitch. Give it some"))) {
        ks_case_release(loaded);
        return false;
    }
    if (swatch->stitch_length > 0) {
        scale_stitches(chart, ks_longest_loop(chart), swatch->stitch_length);
    }
    for (int i = 0; values != NULL && swatch->stitch_length == 0 && i < c->parameter_count; i++) {
        if (c->parameters[i].kind->section == NULL) {
            scale_stitches(chart, c->case_stitch_length, values[i]);
        }
    }
    return true;
}

bool ks_swatch_blame(const ks_calibration *c, const ks_swatch *swatch, ks_error *error) {
    return ks_fail(error, error->status, "%s:%d: %s", c->options->swatches, swatch->line,
                   error->message);
}

static bool size_of_repeat(ks_case repeat, const double stitches[2], double size[2],
                           ks_error *error) {
    ks_solver_settings *solver = &repeat.settings.solver;
    if (solver->max_iterations > MOST_REPEAT_ITERATIONS) {
        solver->max_iterations = MOST_REPEAT_ITERATIONS;
    }
    ks_gauge gauge;
    if (!ks_study_gauge(&repeat, &gauge, error)) {
        return false;
    }
    size[0] = 100 * stitches[0] / gauge.wales_per_10cm;
    size[1] = 100 * stitches[1] / gauge.courses_per_10cm;
    return true;
}

/* The motif at the region's middle stands for it; or plain knit, if that cannot be repeated. */
static bool size_of_motif(const ks_swatch *swatch, ks_case stand_in, double size[2],
                          ks_error *error) {
    const ks_chart chart = stand_in.chart;
    ks_fabric fabric = {.chart = &chart, .segments = stand_in.settings.model.segments};
    ks_cell_range cells;
    if (!find_cells(swatch, &chart, &cells, error)) {
        return false;
    }
    ks_texture texture = ks_texture_of(&fabric, cells);
    ks_motif motif = ks_motif_at(&fabric, cells);
    ks_zone zones[KS_NONE];
    double loop = texture.filled > 0 ? texture.loop_length : ks_longest_loop(&chart);
    stand_in.chart = ks_motif_chart(&motif, loop, zones);
    fabric = (ks_fabric){&stand_in.chart, KS_ENDLESS, .segments = fabric.segments};
    if (!ks_fabric_check(&fabric, error)) {
        motif = (ks_motif){1, 1, {KS_KNIT}};
        stand_in.chart = ks_motif_chart(&motif, loop, zones);
    }
    return size_of_repeat(stand_in, (double[]){cells.columns, cells.rows}, size, error);
}

static bool simulate_repeat(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                            double size[2], ks_error *error) {
    ks_case loaded;
    if (!ks_swatch_load(c, swatch, values, &loaded, error)) {
        return false;
    }
    bool ok = ks_swatch_is_endless(swatch) ? size_of_repeat(loaded, swatch->stitches, size, error)
                                           : size_of_motif(swatch, loaded, size, error);
    ks_case_release(&loaded);
    return ok;
}

bool ks_simulate_repeats(const ks_calibration *c, const double *values, double (*sizes)[2],
                         ks_error *error) {
    memset(sizes, 0, (size_t)c->swatch_count * sizeof *sizes);
    bool ok = true;
    for (int i = c->team->rank; ok && i < c->swatch_count; i += c->team->size) {
        ok = simulate_repeat(c, &c->swatches[i], values, sizes[i], error) ||
             ks_swatch_blame(c, &c->swatches[i], error);
    }
    if (!ks_team_agree(c->team, ok, error)) {
        return false;
    }
    ks_team_reduce(c->team, NULL, 0, (double *)sizes, 2 * c->swatch_count);
    return true;
}

static bool simulate_chart(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                           const char *folder, double size[2], ks_error *error) {
    ks_case loaded = {0};
    bool ok = ks_team_agree(c->team, ks_swatch_load(c, swatch, values, &loaded, error), error);
    loaded.settings.output_every = loaded.settings.checkpoint_every = (ks_interval){0};
    ks_run_options options = {.folder = folder, .overwrite = true, .log = c->options->log};
    ks_dimensions found = {0};
    ok = ok && ks_run(c->team->comm, &loaded, &options, NULL, error) == KS_OK &&
         ks_measure(c->team->comm, folder, swatch->region, &found, error) == KS_OK;
    size[0] = found.projected_width;
    size[1] = found.projected_length;
    ks_case_release(&loaded);
    return ok;
}

bool ks_simulate_charts(const ks_calibration *c, const double *values, int round,
                        double (*sizes)[2], ks_error *error) {
    for (int i = 0; i < c->swatch_count; i++) {
        const ks_swatch *swatch = &c->swatches[i];
        if (ks_swatch_is_endless(swatch)) {
            continue;
        }
        if (c->options->log != NULL && c->team->rank == 0) {
            (void)fprintf(c->options->log, "\nround %d: %s\n", round, swatch->name);
        }
        char name[2 * KS_NUMBER_SIZE] = "";
        char folder[KS_PATH_SIZE];
        ks_append(name, sizeof name, "round-%d/swatch-%d", round, i + 1);
        if (!ks_path_join(folder, c->options->folder, name, error) ||
            !simulate_chart(c, swatch, values, folder, sizes[i], error)) {
            return ks_swatch_blame(c, swatch, error);
        }
    }
    return true;
}
