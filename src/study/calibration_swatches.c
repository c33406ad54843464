#include <string.h>

#include "base/atomic_file.h"
#include "base/text.h"
#include "start/scene_setup.h"
#include "study/calibration.h"
#include "study/gauge.h"
#include "yarn/material.h"

/* A repeat that needs more is at values that the fit should leave. */
enum { MOST_REPEAT_ITERATIONS = 4000 };

static bool size_of_repeat(ks_case repeat, const double stitches[2], ks_swatch_figures size,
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
    size[KS_SWATCH_WEIGHT] = gauge.grams_per_square_metre;
    return true;
}

/* A program's gauge is that of the middle half of its wales and courses. */
static bool find_cells(const ks_swatch *swatch, const ks_chart *chart, ks_cell_range *cells,
                       ks_error *error) {
    const int margins[] = {chart->wales / 4, chart->courses / 4};
    *cells = (ks_cell_range){margins[0], margins[1], chart->wales - 2 * margins[0],
                             chart->courses - 2 * margins[1]};
    return ks_swatch_is_endless(swatch) ||
           ks_region_cells(swatch->region,
                           &(ks_grid){.columns = chart->wales, .rows = chart->courses}, cells,
                           error);
}

/* The motif at the region's middle stands for it; or plain knit, if that cannot be repeated. */
static void choose_motif(const ks_case *loaded, ks_swatch_design *design) {
    const ks_model_settings *model = &loaded->settings.model;
    ks_graph graph =
        design->has_loops ? ks_graph_of(loaded) : ks_chart_graph(&loaded->chart, KS_PANEL, model);
    ks_texture texture = ks_texture_of(&graph, design->cells);
    design->mean_loop = texture.filled > 0 ? texture.loop_length : ks_longest_loop(&loaded->chart);
    design->motif = ks_motif_at(&graph, design->cells);
    ks_zone zones[KS_NONE];
    ks_chart repeat = ks_motif_chart(&design->motif, design->mean_loop, zones);
    graph = ks_chart_graph(&repeat, KS_ENDLESS, model);
    ks_error ignored;
    if (!ks_chart_check(&graph, &ignored)) {
        design->motif = (ks_motif){1, 1, {KS_KNIT}};
    }
}

bool ks_survey_design(const ks_swatch *swatch, const ks_case *loaded, ks_swatch_design *design,
                      ks_error *error) {
    *design = (ks_swatch_design){.is_program = loaded->settings.has_program,
                                 .has_loops = loaded->chart.loops != NULL,
                                 .stitch_length = ks_case_stitch_length(loaded)};
    if (ks_longest_loop(&loaded->chart) == 0) {
        return ks_fail(error, KS_BAD_INPUT, "the chart has no knit or purl stitch. Give it some");
    }
    if (!find_cells(swatch, &loaded->chart, &design->cells, error)) {
        return false;
    }
    if (!ks_swatch_is_endless(swatch) || design->is_program) {
        choose_motif(loaded, design);
    }
    return true;
}

static bool size_of_motif(const ks_swatch *swatch, ks_swatch_design design, ks_case stand_in,
                          ks_swatch_figures size, ks_error *error) {
    const double scale = stand_in.scaled_from > 0 ? stand_in.scaled_to / stand_in.scaled_from : 1;
    const double cells[] = {design.cells.columns, design.cells.rows};
    ks_zone zones[KS_NONE];
    stand_in.chart = ks_motif_chart(&design.motif, scale * design.mean_loop, zones);
    return size_of_repeat(stand_in, ks_swatch_is_endless(swatch) ? swatch->stitches : cells, size,
                          error);
}

static bool simulate_repeat(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                            ks_swatch_figures size, ks_error *error) {
    const bool by_motif = ks_is_run_whole(c, swatch);
    ks_case loaded;
    if (!ks_swatch_load(c, swatch, values, by_motif, &loaded, error)) {
        return false;
    }
    bool ok = by_motif ? size_of_motif(swatch, *ks_design_of(c, swatch), loaded, size, error)
                       : size_of_repeat(loaded, swatch->stitches, size, error);
    ks_case_release(&loaded);
    return ok;
}

bool ks_simulate_repeats(const ks_calibration *c, const double *values, ks_swatch_figures *sizes,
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
    ks_team_reduce(c->team, NULL, 0, (double *)sizes, KS_SWATCH_MEASURES * c->swatch_count);
    return true;
}

static bool measure_run(const ks_calibration *c, const ks_swatch *swatch, const char *folder,
                        ks_swatch_figures size, ks_error *error) {
    const ks_swatch_design *design = ks_design_of(c, swatch);
    const ks_cell_range cells = design->cells;
    const ks_region middle = {cells.column + 1, cells.column + cells.columns, cells.row + 1,
                              cells.row + cells.rows};
    const bool counted = ks_swatch_is_endless(swatch);
    ks_dimensions found;
    if (ks_measure(c->team->comm, folder, counted ? middle : swatch->region, &found, error) !=
        KS_OK) {
        return false;
    }
    size[0] = found.projected_width * (counted ? swatch->stitches[0] / cells.columns : 1);
    size[1] = found.projected_length * (counted ? swatch->stitches[1] / cells.rows : 1);
    if (!design->has_loops || swatch->measured[KS_SWATCH_WEIGHT] == 0) {
        return true;
    }
    ks_measurement piece;
    const bool ok = ks_measure_piece(c->team->comm, folder, (ks_region){0}, &piece, error) == KS_OK;
    size[KS_SWATCH_WEIGHT] = piece.grams_per_square_metre;
    return ok;
}

static bool simulate_chart(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                           const char *folder, ks_swatch_figures size, ks_error *error) {
    ks_case loaded = {0};
    bool ok =
        ks_team_agree(c->team, ks_swatch_load(c, swatch, values, false, &loaded, error), error);
    loaded.settings.output_every = loaded.settings.checkpoint_every = (ks_interval){0};
    ks_run_options options = {.folder = folder, .overwrite = true, .log = c->options->log};
    ok = ok && ks_run(c->team->comm, &loaded, &options, NULL, error) == KS_OK &&
         measure_run(c, swatch, folder, size, error);
    ks_case_release(&loaded);
    return ok;
}

bool ks_simulate_charts(const ks_calibration *c, const double *values, int round,
                        ks_swatch_figures *sizes, ks_error *error) {
    for (int i = 0; i < c->swatch_count; i++) {
        const ks_swatch *swatch = &c->swatches[i];
        if (!ks_is_run_whole(c, swatch)) {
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
