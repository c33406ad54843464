#include "study/size_run.h"

#include <stdlib.h>

#include "base/text.h"
#include "input/image/chart_write.h"
#include "measure/measure.h"
#include "store/folder.h"

/* In the folder, while a run that will copy it is being set up. */
static const char SCRATCH_IMAGE[] = ".knitsim-chart.png";

typedef struct chart_run {
    const ks_size_runner *runner;
    ks_case designed;
    char folder[KS_PATH_SIZE];
    bool is_announced;
} chart_run;

/* A trial's figures start with these. The yarns' amounts follow, and then three for each course. */
enum { LENGTH, WIDTH, BODY_WIDTH, YARNS, LEVELS = YARNS + 2 * (1 + KS_MAX_YARNS) };

/* Through its text, so that what is run is exactly what case.yaml will say. */
static bool open_case(chart_run *s, const ks_chart *chart, const char *image, ks_error *error) {
    char override[KS_PATH_SIZE + sizeof "chart.image=./"] = "";
    ks_append(override, sizeof override, "chart.image=%s%s", image[0] == '/' ? "" : "./", image);
    ks_case changed = *s->runner->given;
    changed.chart = *chart;
    changed.settings.chart =
        (ks_chart_settings){.size = {chart->wales, chart->courses},
                            .cell = {1, 1},
                            .colourwork = s->runner->given->settings.chart.colourwork};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream != NULL) {
        ks_case_write(stream, &changed, SCRATCH_IMAGE);
    }
    bool ok =
        (stream != NULL && fclose(stream) == 0) || ks_fail(error, KS_BAD_INPUT, "out of memory");
    ok = ks_team_agree(s->runner->trials->team, ok, error) &&
         ks_case_parse(s->runner->trials->team, text, size, s->runner->given->path,
                       (const char *[]){override, NULL}, &s->designed, error);
    free(text);
    return ok;
}

static bool relax(chart_run *s, ks_error *error) {
    const ks_size_runner *runner = s->runner;
    const ks_chart *chart = &s->designed.chart;
    FILE *log = runner->trials->options.log;
    if (s->is_announced && log != NULL) {
        (void)fprintf(log, "size: %s%srun %d, of %d wales x %d courses\n", runner->subfolder,
                      *runner->subfolder != '\0' ? ", " : "", runner->runs, chart->wales,
                      chart->courses);
    }
    return ks_trials_relax(runner->trials, &s->designed, runner->subfolder, error) ||
           (error->status == KS_NOT_CONVERGED &&
            ks_fail(error, KS_NOT_CONVERGED,
                    "no size is given, since the run of %d wales x %d courses failed: %s",
                    chart->wales, chart->courses, error->message));
}

static void list_figures(const ks_measures *measures, const ks_course_size *sizes, int courses,
                         double *figures) {
    figures[LENGTH] = measures->size.length;
    figures[WIDTH] = measures->size.width;
    figures[BODY_WIDTH] = measures->body_width;
    memcpy(figures + YARNS, (double[]){measures->yarn_length, measures->grams}, 2 * sizeof(double));
    memcpy(figures + YARNS + 2, measures->yarns, sizeof measures->yarns);
    for (int course = 0; course < courses; course++) {
        figures[LEVELS + 2 * course] = sizes[course].height;
        figures[LEVELS + 2 * course + 1] = sizes[course].body_width;
        figures[LEVELS + 2 * courses + course] = sizes[course].width;
    }
}

static bool relax_and_measure(void *context, double *figures, ks_error *error) {
    chart_run *s = context;
    ks_team *team = s->runner->trials->team;
    const int courses = s->designed.chart.courses;
    ks_course_size *sizes = KS_NEW(s->runner->pool, ks_course_size, courses);
    char path[KS_PATH_SIZE];
    ks_result result = {0};
    ks_measures measures;
    bool ok = ks_team_agree(team, ks_pool_check(s->runner->pool, error), error) &&
              relax(s, error) && ks_path_join(path, s->folder, KS_RESULT_NAME, error) &&
              ks_result_open(&result, team, path, error) &&
              ks_measure_fabric(team, &result, &measures, sizes, error);
    ks_result_close(&result);
    if (ok) {
        list_figures(&measures, sizes, courses, figures);
    }
    return ok;
}

/* Two pieces of a set may have one chart, and each needs a run of its own. */
static bool try_here(chart_run *s, const char *what, ks_trial trial, double *figures,
                     ks_error *error) {
    char label[KS_PATH_SIZE] = "";
    ks_append(label, sizeof label, "%s %s", what, s->runner->subfolder);
    trial.the_case = &s->designed;
    trial.label = label;
    trial.context = s;
    return ks_trials_try(s->runner->trials, &trial, figures, error);
}

static bool find_sizes(chart_run *s, ks_sized *sized, ks_error *error) {
    const int courses = s->designed.chart.courses;
    const ks_trial run = {.count = LEVELS + 3 * courses, .make = relax_and_measure};
    ks_pool *pool = s->runner->pool;
    double *figures = KS_NEW(pool, double, run.count);
    ks_level *levels = KS_NEW(pool, ks_level, courses);
    if (!ks_team_agree(s->runner->trials->team, ks_pool_check(pool, error), error) ||
        !try_here(s, "sizes", run, figures, error)) {
        return false;
    }
    *sized = (ks_sized){.shape = {{levels, courses}, figures[LENGTH]},
                        .flared = figures + LEVELS + 2 * courses,
                        .width = figures[WIDTH],
                        .body_width = figures[BODY_WIDTH],
                        .all = {figures[YARNS], figures[YARNS + 1]}};
    memcpy(sized->yarns, figures + YARNS + 2, sizeof sized->yarns);
    memcpy(levels, figures + LEVELS, (size_t)courses * sizeof *levels);
    return true;
}

static bool relax_for_good(void *context, double *figures, ks_error *error) {
    figures[0] = 1;
    return relax(context, error);
}

/* The trials can only go on with their last run, so the journal says which pieces are finished. */
static bool keep(chart_run *s, ks_error *error) {
    if (*s->runner->subfolder == '\0') {
        return relax(s, error);
    }
    ks_team *team = s->runner->trials->team;
    double kept = 0;
    if (!try_here(s, "kept", (ks_trial){.count = 1, .make = relax_for_good}, &kept, error)) {
        return false;
    }
    bool is_there = team->rank == 0 && ks_folder_holds_results(s->folder);
    ks_team_broadcast(team, &is_there, sizeof is_there);
    return is_there || relax(s, error);
}

/* `sized` is NULL if only the run is wanted. */
static bool run_chart(chart_run *s, const ks_chart *chart, ks_sized *sized, ks_error *error) {
    ks_trials *trials = s->runner->trials;
    const bool leads = trials->team->rank == 0;
    char image[KS_PATH_SIZE];
    if (!ks_path_join(image, trials->options.folder, SCRATCH_IMAGE, error) ||
        !ks_path_join(s->folder, trials->options.folder, s->runner->subfolder, error)) {
        return false;
    }
    bool ok = ks_team_agree(trials->team, !leads || ks_chart_write(chart, image, error), error) &&
              open_case(s, chart, image, error) &&
              (sized != NULL ? find_sizes(s, sized, error) : keep(s, error));
    ks_case_release(&s->designed);
    if (leads) {
        (void)remove(image);
    }
    return ok;
}

bool ks_size_try(ks_size_runner *runner, const ks_chart *chart, ks_sized *sized, ks_error *error) {
    runner->runs++;
    return run_chart(&(chart_run){.runner = runner, .is_announced = true}, chart, sized, error);
}

bool ks_size_keep(ks_size_runner *runner, const ks_chart *chart, bool is_latest, ks_error *error) {
    runner->runs += !is_latest;
    return run_chart(&(chart_run){.runner = runner, .is_announced = !is_latest}, chart, NULL,
                     error);
}
