/* The constants are measured: docs/performance.md says how well they do. */
#include "study/forecast.h"

#include "chart/compiler.h"
#include "machine/loop_table.h"
#include "run/schedule.h"
#include "solve/dynamics.h"
#include "solve/minimizer.h"

/* The model's peak for each control point. */
static const double MODEL_BYTES = 135, MASS_BYTES = 160;

/* A core's seconds for each control point. Out of the plates, contacts change more. */
static const double FLAT_EVALUATION = 0.15e-6, FREE_EVALUATION = 0.35e-6, TIME_STEP = 0.05e-6;
static const double SETUP_AND_OUTPUT = 2.8e-6;

/* Seconds that more ranks do not shorten. */
static const double START = 0.2, LAUNCH = 1, READING_A_LOOP = 5e-6, ROUND_OF_REDUCTIONS = 50e-6;

static const double FILE_SYSTEM_BYTES_A_SECOND = 1e11;
static const double WORTHWHILE_EFFICIENCY = 0.7;

/* The bytes of a file for each control point and for each stitch: see docs/files.md. */
typedef struct file_size {
    double point, stitch;
} file_size;

static const file_size RESULT = {60, 68}, MESHES = {12.2, 8}, FRAME = {28, 0},
                       LIGHT_FRAME = {0, 32};
static const file_size MINIMIZING = {132, 32}, MOVING = {96, 32}, CONVERGED = {24, 32};
static const double SKELETON_BYTES = 16e3, HISTORY_ROW_BYTES = 100, LARGEST_PREVIEW = 4e6;

int64_t ks_fullest_share(const ks_case_report *report, int ranks) {
    const int64_t block = (int64_t)report->block_wales * report->block_courses;
    const int64_t share = report->stitches / ranks + (ranks > 1 ? block / 2 : 0);
    return (int64_t)ks_min(ks_max((double)share, (double)block), (double)report->stitches);
}

void ks_forecast_memory(const ks_case *the_case, int ranks, double points, ks_case_report *report) {
    const ks_settings *s = &the_case->settings;
    double solver = s->solver.method == KS_MINIMIZE
                        ? KS_MINIMIZER_BYTES_PER_POINT
                        : MASS_BYTES + (double)ks_dynamics_bytes_per_point(s->solver.integrator);
    double per_stitch = (MODEL_BYTES + solver) * points / (double)report->stitches;
    double per_rank =
        KS_IDLE_RANK_BYTES + (double)the_case->chart.tile_wales * the_case->chart.tile_courses;
    /* The ranks of a node share the table. */
    double table = the_case->chart.loops != NULL ? (double)the_case->chart.loops->size : 0;
    report->memory_bytes = ranks * per_rank + table + per_stitch * (double)report->stitches;
    report->rank_memory_bytes =
        per_rank + table / ranks + per_stitch * (double)report->most_rank_stitches;
}

/* The usual count for each kind of fabric. It hardly grows with the size. */
static double usual_evaluations(const ks_case *the_case) {
    const ks_settings *s = &the_case->settings;
    const ks_chart *chart = &the_case->chart;
    if (s->solver.method == KS_DYNAMIC) {
        return 35000;
    }
    if (s->support != KS_FLAT || s->tube) {
        return 1000;
    }
    if (chart->loops != NULL) {
        return 500;
    }
    const bool textured = ks_chart_has_type(chart, KS_TUCK) || ks_chart_has_type(chart, KS_MISS) ||
                          (ks_chart_has_type(chart, KS_KNIT) && ks_chart_has_type(chart, KS_PURL));
    return textured ? 300 : 160;
}

static double evaluations_of(const ks_case *the_case) {
    const ks_solver_settings *solver = &the_case->settings.solver;
    const double finer = ks_max(1 / solver->tolerance_scale, 1);
    const double coarser = ks_max(solver->tolerance_scale, 1);
    return ks_min(usual_evaluations(the_case) * pow(finer, 0.7) / pow(coarser, 0.25),
                  (double)solver->max_iterations + 1);
}

typedef struct run_plan {
    const ks_case *the_case;
    const ks_case_report *report;
    double points, evaluations;
} run_plan;

static double bytes_of(const run_plan *plan, file_size size) {
    return size.point * plan->points + size.stitch * (double)plan->report->stitches +
           SKELETON_BYTES;
}

static double seconds_on(const run_plan *plan, int ranks) {
    const ks_settings *s = &plan->the_case->settings;
    const double stitches = (double)plan->report->stitches;
    const double minimizing = s->support == KS_FLAT ? FLAT_EVALUATION : FREE_EVALUATION;
    const double evaluation = s->solver.method == KS_DYNAMIC ? TIME_STEP : minimizing;
    const double share = plan->points * (double)ks_fullest_share(plan->report, ranks) / stitches;
    const double closing_bytes =
        bytes_of(plan, RESULT) + bytes_of(plan, FRAME) + 2 * bytes_of(plan, CONVERGED);
    return START + (ranks > 1 ? LAUNCH : 0) +
           (plan->the_case->chart.loops != NULL ? READING_A_LOOP * stitches : 0) +
           share * (SETUP_AND_OUTPUT + plan->evaluations * evaluation) +
           plan->evaluations * log2(ranks) * ROUND_OF_REDUCTIONS +
           closing_bytes / FILE_SYSTEM_BYTES_A_SECOND;
}

static int suggest_ranks(const run_plan *plan) {
    const double alone = seconds_on(plan, 1);
    int ranks = 1;
    while (alone >= WORTHWHILE_EFFICIENCY * 2 * ranks * seconds_on(plan, 2 * ranks)) {
        ranks *= 2;
    }
    return ranks;
}

/* Between the start and the end. */
static double times_due(const ks_interval *interval, double iterations, double seconds) {
    if (interval->iterations > 0) {
        return floor(iterations / (double)interval->iterations);
    }
    return interval->seconds > 0 ? floor(ks_min(seconds / interval->seconds, iterations)) : 0;
}

static double bytes_of_frames(const run_plan *plan, double seconds) {
    const ks_interval *every = &plan->the_case->settings.output_every;
    double frames = 2 + times_due(every, plan->evaluations - 1, seconds);
    for (int64_t due = 1; every->iterations < 0 && (double)due < plan->evaluations; due *= 2) {
        frames += ks_automatic_frame_due(due, (int64_t)plan->points);
    }
    const bool light = ks_frames_are_light(&plan->the_case->settings, (int64_t)plan->points);
    return frames * bytes_of(plan, LIGHT_FRAME) + (light ? 2 : frames) * bytes_of(plan, FRAME);
}

void ks_forecast_time_and_disk(const ks_case *the_case, int ranks, double points,
                               ks_case_report *report) {
    const ks_settings *s = &the_case->settings;
    const run_plan plan = {the_case, report, points, evaluations_of(the_case)};
    report->force_evaluations = (int64_t)plan.evaluations;
    report->seconds = seconds_on(&plan, ranks);
    report->suggested_ranks = suggest_ranks(&plan);

    const bool moves = s->solver.method == KS_DYNAMIC;
    const double running = bytes_of(&plan, moves ? MOVING : MINIMIZING);
    const double result = bytes_of(&plan, RESULT);
    const double rest = bytes_of(&plan, MESHES) + SKELETON_BYTES +
                        bytes_of_frames(&plan, report->seconds) +
                        ks_min(plan.evaluations / (moves ? 20 : 1), 1e5) * HISTORY_ROW_BYTES +
                        ks_min(1e5 + 70 * points, LARGEST_PREVIEW);
    const bool keeps_earlier =
        times_due(&s->checkpoint_every, plan.evaluations, report->seconds) > 0;
    report->finished_disk_bytes =
        rest + result + bytes_of(&plan, moves ? MOVING : CONVERGED) + (keeps_earlier ? running : 0);
    /* Two checkpoints stay while a third is written, and a stop's result while the next is. */
    report->disk_bytes = rest + result + 2 * running + ks_max(running, result);
}
