#include <math.h>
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

/* What a trial is made of. */
typedef struct attempt {
    const ks_calibration *c;
    const double *values;
    const ks_swatch *swatch;
    int round;
    char folder[KS_ROUND_FOLDER_SIZE]; /* within the calibration's; empty for repeats */
} attempt;

/* The swatch's case at these values gives the key: the inputs say how the others differ from it. */
static bool try_values(attempt *a, int count, bool (*make)(void *, double *, ks_error *),
                       double *figures, ks_error *error) {
    const ks_calibration *c = a->c;
    char label[KS_MESSAGE_SIZE] = "";
    if (a->round > 0) {
        ks_append(label, sizeof label, "%s", a->folder);
    } else {
        ks_append(label, sizeof label, "repeats %.0f",
                  fmin((double)c->settings.solver.max_iterations, MOST_REPEAT_ITERATIONS));
    }
    for (int i = 0; i < c->parameter_count; i++) {
        ks_append(label, sizeof label, " %s %a", c->parameters[i].kind->name, a->values[i]);
    }
    ks_case loaded = {0};
    bool ok = c->team->rank != 0 || ks_swatch_load(c, a->swatch, a->values, true, &loaded, error) ||
              (a->round == 0 && ks_swatch_blame(c, a->swatch, error));
    ok = ks_team_agree(c->team, ok, error) &&
         ks_trials_try(c->trials, &(ks_trial){&loaded, label, count, make, a}, figures, error);
    ks_case_release(&loaded);
    return ok;
}

static bool share_out_repeats(void *context, double *figures, ks_error *error) {
    const attempt *a = context;
    const ks_calibration *c = a->c;
    ks_swatch_figures *sizes = (ks_swatch_figures *)figures;
    memset(sizes, 0, (size_t)c->swatch_count * sizeof *sizes);
    int i = c->team->rank;
    while (i < c->swatch_count && ks_trials_go_on(c->trials, error) &&
           (simulate_repeat(c, &c->swatches[i], a->values, sizes[i], error) ||
            ks_swatch_blame(c, &c->swatches[i], error))) {
        i += c->team->size;
    }
    /* The first swatch to fail speaks, as it would on one rank. */
    double most_left = c->swatch_count - i;
    ks_team_reduce(c->team, NULL, 0, &most_left, 1);
    if (!ks_team_agree(c->team, most_left <= 0 || c->swatch_count - i < most_left, error)) {
        return false;
    }
    ks_team_reduce(c->team, NULL, 0, figures, KS_SWATCH_MEASURES * c->swatch_count);
    return true;
}

bool ks_simulate_repeats(const ks_calibration *c, const double *values, ks_swatch_figures *sizes,
                         ks_error *error) {
    return try_values(&(attempt){.c = c, .values = values, .swatch = c->swatches},
                      KS_SWATCH_MEASURES * c->swatch_count, share_out_repeats, (double *)sizes,
                      error);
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

static bool simulate_chart(void *context, double *size, ks_error *error) {
    const attempt *a = context;
    const ks_calibration *c = a->c;
    if (c->trials->options.log != NULL) {
        (void)fprintf(c->trials->options.log, "\nround %d: %s\n", a->round, a->swatch->name);
    }
    char folder[KS_PATH_SIZE];
    ks_case loaded = {0};
    bool ok = ks_team_agree(c->team, ks_swatch_load(c, a->swatch, a->values, false, &loaded, error),
                            error);
    loaded.settings.output_every = (ks_interval){0};
    ok = ok && ks_trials_relax(c->trials, &loaded, a->folder, error) &&
         ks_path_join(folder, c->options->folder, a->folder, error) &&
         measure_run(c, a->swatch, folder, size, error);
    ks_case_release(&loaded);
    return ok;
}

void ks_round_folder(char folder[KS_ROUND_FOLDER_SIZE], int round, int swatch) {
    (void)snprintf(folder, KS_ROUND_FOLDER_SIZE, "round-%d/swatch-%d", round, swatch + 1);
}

bool ks_simulate_charts(const ks_calibration *c, const double *values, int round,
                        ks_swatch_figures *sizes, ks_error *error) {
    for (int i = 0; i < c->swatch_count; i++) {
        attempt a = {.c = c, .values = values, .swatch = &c->swatches[i], .round = round};
        ks_round_folder(a.folder, round, i);
        if (ks_is_run_whole(c, a.swatch) &&
            !try_values(&a, KS_SWATCH_MEASURES, simulate_chart, sizes[i], error)) {
            return ks_swatch_blame(c, a.swatch, error);
        }
    }
    return true;
}
