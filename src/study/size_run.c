#include "study/size_run.h"

#include <stdlib.h>

#include "base/text.h"
#include "input/image/chart_write.h"
#include "measure/measure.h"

/* In the folder, while a run that will copy it is being set up. */
static const char SCRATCH_IMAGE[] = ".knitsim-chart.png";

typedef struct chart_run {
    ks_trials *trials;
    const ks_case *given;
    ks_case designed;
    int number;
    ks_pool *pool;
} chart_run;

/* Through its text, so that what is run is exactly what case.yaml will say. */
static bool open_case(chart_run *s, const ks_chart *chart, const char *image, ks_error *error) {
    char override[KS_PATH_SIZE + sizeof "chart.image=./"] = "";
    ks_append(override, sizeof override, "chart.image=%s%s", image[0] == '/' ? "" : "./", image);
    ks_case changed = *s->given;
    changed.chart = *chart;
    changed.settings.chart = (ks_chart_settings){.size = {chart->wales, chart->courses},
                                                 .cell = {1, 1},
                                                 .colourwork = s->given->settings.chart.colourwork};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream != NULL) {
        ks_case_write(stream, &changed, SCRATCH_IMAGE);
    }
    bool ok =
        (stream != NULL && fclose(stream) == 0) || ks_fail(error, KS_BAD_INPUT, "out of memory");
    ok = ks_team_agree(s->trials->team, ok, error) &&
         ks_case_parse(s->trials->team, text, size, s->given->path,
                       (const char *[]){override, NULL}, &s->designed, error);
    free(text);
    return ok;
}

static bool relax(chart_run *s, ks_error *error) {
    const ks_chart *chart = &s->designed.chart;
    return ks_trials_relax(s->trials, &s->designed, "", error) ||
           (error->status == KS_NOT_CONVERGED &&
            ks_fail(error, KS_NOT_CONVERGED,
                    "no size is given, since the run of %d wales x %d courses failed: %s",
                    chart->wales, chart->courses, error->message));
}

void ks_size_announce(const ks_trials *trials, const ks_chart *chart, int number) {
    if (trials->options.log != NULL) {
        (void)fprintf(trials->options.log, "size: run %d, of %d wales x %d courses\n", number,
                      chart->wales, chart->courses);
    }
}

/* The figures are the length, and then each course's height and width. */
static bool relax_and_measure(void *context, double *figures, ks_error *error) {
    chart_run *s = context;
    const int courses = s->designed.chart.courses;
    ks_course_size *sizes = KS_NEW(s->pool, ks_course_size, courses);
    char path[KS_PATH_SIZE];
    ks_result result = {0};
    ks_measures measures;
    ks_size_announce(s->trials, &s->designed.chart, s->number);
    bool ok = ks_team_agree(s->trials->team, ks_pool_check(s->pool, error), error) &&
              relax(s, error) &&
              ks_path_join(path, s->trials->options.folder, KS_RESULT_NAME, error) &&
              ks_result_open(&result, s->trials->team, path, error) &&
              ks_measure_fabric(s->trials->team, &result, &measures, sizes, error);
    ks_result_close(&result);
    figures[0] = ok ? measures.size.length : 0;
    for (int course = 0; ok && course < courses; course++) {
        figures[1 + 2 * course] = sizes[course].height;
        figures[2 + 2 * course] = sizes[course].width;
    }
    return ok;
}

static bool find_shape(chart_run *s, ks_shape *shape, ks_error *error) {
    const int courses = s->designed.chart.courses;
    const ks_trial run = {&s->designed, "shape", 1 + 2 * courses, relax_and_measure, s};
    double *figures = KS_NEW(s->pool, double, run.count);
    ks_level *levels = KS_NEW(s->pool, ks_level, courses);
    if (!ks_team_agree(s->trials->team, ks_pool_check(s->pool, error), error) ||
        !ks_trials_try(s->trials, &run, figures, error)) {
        return false;
    }
    for (int course = 0; course < courses; course++) {
        levels[course] = (ks_level){figures[1 + 2 * course], figures[2 + 2 * course]};
    }
    *shape = (ks_shape){{levels, courses}, figures[0]};
    return true;
}

/* `shape` is NULL if only the run is wanted. */
static bool run_chart(chart_run *s, const ks_chart *chart, ks_shape *shape, ks_error *error) {
    const bool leads = s->trials->team->rank == 0;
    char image[KS_PATH_SIZE];
    if (!ks_path_join(image, s->trials->options.folder, SCRATCH_IMAGE, error)) {
        return false;
    }
    bool ok =
        ks_team_agree(s->trials->team, !leads || ks_chart_write(chart, image, error), error) &&
        open_case(s, chart, image, error) &&
        (shape != NULL ? find_shape(s, shape, error) : relax(s, error));
    ks_case_release(&s->designed);
    if (leads) {
        (void)remove(image);
    }
    return ok;
}

bool ks_size_try(ks_trials *trials, const ks_case *given, const ks_chart *chart, int number,
                 ks_pool *pool, ks_shape *shape, ks_error *error) {
    return run_chart(&(chart_run){.trials = trials, .given = given, .number = number, .pool = pool},
                     chart, shape, error);
}

bool ks_size_keep(ks_trials *trials, const ks_case *given, const ks_chart *chart, ks_error *error) {
    return run_chart(&(chart_run){.trials = trials, .given = given}, chart, NULL, error);
}
