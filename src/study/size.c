/* Designs, runs the design, and corrects it by what the run measured. */
#include "knitsim/size.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "case/chart_load.h"
#include "chart/compiler.h"
#include "study/size_run.h"

enum { MOST_RUNS = 6 };

/* Shares of what is allowed. Within the first, another run would gain little. */
static const double NEAR_ENOUGH = 0.6, ALLOWED = 1;

/* A size that the sum of pitches misses by this share, and by more than is allowed, is out of reach
 * whatever the edges do. */
static const double HOPELESS = 0.08;

/* A design drawn as a chart, and how it came out. */
typedef struct trial {
    ks_chart chart;
    ks_shape shape;
    ks_misfit misfit;
} trial;

typedef struct sizing {
    ks_team team;
    const ks_case *given;
    ks_trials record;
    ks_designer designer;
    trial trials[MOST_RUNS];
    int runs;
    ks_pool pool;
} sizing;

static bool check_request(const ks_case *given, const ks_size_request *request, ks_error *error) {
    const ks_settings *settings = &given->settings;
    bool shapes = request->widths != NULL && request->vary != KS_VARY_LENGTHS;
    const char *fault = NULL;
    if (!(request->width >= 0 && request->length >= 0) || request->vary > KS_VARY_BOTH ||
        (request->width == 0 && request->length == 0 && request->widths == NULL)) {
        fault = "no size is wanted. Give --width, --length or --widths";
    } else if (request->width > 0 && request->widths != NULL) {
        fault = "--width and --widths both set the width. Give one";
    } else if (settings->pins.width > 0 || settings->pins.length > 0) {
        fault = "its pins hold it to a size. Remove pins.width and pins.length";
    } else if (shapes && (settings->tube || ks_chart_has_type(&given->chart, KS_NONE) ||
                          given->chart.zone_count == KS_MAX_ZONES)) {
        fault = "a table of widths can only shape a flat, rectangular chart. Use such a chart, or "
                "--vary lengths";
    }
    return fault == NULL || ks_fail(error, KS_BAD_INPUT, "%s: %s", given->path, fault);
}

static bool refuse(sizing *s, ks_status status, ks_shape nearest, ks_error *error) {
    ks_misfit misfit = ks_designer_judge(&s->designer, nearest);
    ks_error_set(error, status, "%s: the size cannot be reached: the nearest is %.1f x %.1f mm",
                 s->given->path, ks_shape_width(nearest), nearest.length);
    if (s->designer.goal.profile.count > 0) {
        ks_append(error->message, KS_MESSAGE_SIZE, ", and %+.1f mm off at the height of %g mm",
                  misfit.width, misfit.height);
    }
    ks_append(error->message, KS_MESSAGE_SIZE, " (relaxation: %s). ",
              ks_relaxation_name(s->given->settings.relaxation));
    ks_designer_tell_reach(&s->designer, error->message);
    return false;
}

static bool check_reach(sizing *s, ks_error *error) {
    const ks_design *design = &s->designer.design;
    ks_misfit misfit = ks_designer_judge(&s->designer, design->predicted);
    double share = ks_max(fabs(misfit.width) / ks_shape_width(design->predicted),
                          fabs(misfit.length) / design->predicted.length);
    bool too_many = (double)design->wales * design->courses > KS_MAX_STITCHES;
    return (!too_many && (misfit.worst <= ALLOWED || share < HOPELESS)) ||
           refuse(s, KS_BAD_INPUT, design->predicted, error);
}

static bool draw_design(sizing *s, ks_chart *chart, ks_error *error) {
    const ks_design *design = &s->designer.design;
    if (!ks_pattern_draw(&s->designer.pattern, design->wales, design->courses, design->spans, chart,
                         &s->pool, error)) {
        return false;
    }
    for (int zone = 0; zone < s->given->chart.zone_count; zone++) {
        chart->zones[zone].length = ks_designer_stitch_length(&s->designer, zone);
    }
    return true;
}

static bool is_same_chart(const ks_chart *a, const ks_chart *b) {
    bool same =
        a->wales == b->wales && a->courses == b->courses && ks_chart_hash(a) == ks_chart_hash(b);
    for (int zone = 0; same && zone < a->zone_count; zone++) {
        same = a->zones[zone].length == b->zones[zone].length;
    }
    return same;
}

/* Stops when a run is near enough, or the designer has nothing new. */
static bool try_designs(sizing *s, const trial **best, ks_error *error) {
    for (trial *next = s->trials; next < s->trials + MOST_RUNS; next++) {
        bool ok = ks_designer_improve(&s->designer, error) &&
                  (s->runs > 0 || check_reach(s, error)) && draw_design(s, &next->chart, error);
        if (!ks_team_agree(&s->team, ok, error)) {
            return false;
        }
        for (const trial *earlier = s->trials; earlier < next; earlier++) {
            if (is_same_chart(&earlier->chart, &next->chart)) {
                return true;
            }
        }
        s->runs++;
        if (!ks_size_try(&s->record, s->given, &next->chart, s->runs, &s->pool, &next->shape,
                         error) ||
            !ks_team_agree(&s->team, ks_designer_learn(&s->designer, next->shape, error), error)) {
            return false;
        }
        next->misfit = ks_designer_judge(&s->designer, next->shape);
        bool gains = next == s->trials || next->misfit.worst < (*best)->misfit.worst;
        *best = gains ? next : *best;
        if (next->misfit.worst <= NEAR_ENOUGH || (!gains && (*best)->misfit.worst <= ALLOWED)) {
            return true;
        }
    }
    return true;
}

static bool find_size(sizing *s, ks_size_outcome *outcome, ks_error *error) {
    const trial *best = s->trials;
    if (!try_designs(s, &best, error)) {
        return false;
    }
    if (best != &s->trials[s->runs - 1]) {
        s->runs++;
        ks_size_announce(&s->record, &best->chart, s->runs);
    }
    if (!ks_size_keep(&s->record, s->given, &best->chart, error)) {
        return false;
    }
    *outcome = (ks_size_outcome){.written = true,
                                 .wales = best->chart.wales,
                                 .courses = best->chart.courses,
                                 .width = ks_shape_width(best->shape),
                                 .length = best->shape.length,
                                 .width_error = best->misfit.width,
                                 .length_error = best->misfit.length,
                                 .runs = s->runs};
    ks_append(outcome->relaxation, KS_RELAXATION_SIZE, "%s",
              ks_relaxation_name(s->given->settings.relaxation));
    for (int zone = 0; zone < s->given->chart.zone_count; zone++) {
        outcome->stitch_lengths[zone] = best->chart.zones[zone].length;
    }
    return best->misfit.worst <= ALLOWED || refuse(s, KS_NOT_CONVERGED, best->shape, error);
}

static void list_goal(const void *context, FILE *stream) {
    static const char *const words[] = {
        [KS_VARY_COUNTS] = "counts", [KS_VARY_LENGTHS] = "lengths", [KS_VARY_BOTH] = "both"};
    const ks_size_goal *goal = context;
    (void)fprintf(stream, "command: size\n--vary: %s\n", words[goal->vary]);
    ks_trials_list_quantity(stream, "--width", goal->width, KS_LENGTH);
    ks_trials_list_quantity(stream, "--length", goal->length, KS_LENGTH);
    if (goal->profile.count > 0) {
        (void)fprintf(
            stream, "--widths: table %016" PRIx64 "\n",
            ks_hash_piece(0, goal->profile.levels, (size_t)goal->profile.count * sizeof(ks_level)));
    }
}

static bool blame_case(sizing *s, bool ok, ks_error *error) {
    return ks_team_agree(
        &s->team, ok || ks_fail(error, error->status, "%s: %s", s->given->path, error->message),
        error);
}

static bool find_gauges(void *context, double *figures, ks_error *error) {
    sizing *s = context;
    const ks_designer *d = &s->designer;
    return blame_case(s,
                      ks_gauges_find(s->given, &d->pattern, d->goal.vary != KS_VARY_COUNTS,
                                     (ks_zone_gauges *)figures, error),
                      error);
}

static bool start_designer(sizing *s, ks_size_goal goal, ks_error *error) {
    const int count = s->given->chart.zone_count * (int)(sizeof(ks_zone_gauges) / sizeof(double));
    const ks_trial gauges = {s->given, "gauges", count, find_gauges, s};
    if (!blame_case(s, ks_designer_create(&s->designer, s->given, goal, error), error) ||
        !ks_trials_open(&s->record, s->given, list_goal, &goal, error) ||
        !ks_trials_try(&s->record, &gauges, (double *)s->designer.gauges, error)) {
        return false;
    }
    ks_designer_start(&s->designer);
    return true;
}

static bool prepare(sizing *s, const ks_size_request *request, ks_error *error) {
    ks_size_goal goal = {.width = request->width, .length = request->length, .vary = request->vary};
    if (!ks_case_require_fabric(s->given, error) ||
        !ks_case_require_chart(s->given, "`knitsim size`", error) ||
        !check_request(s->given, request, error) ||
        (request->widths != NULL &&
         !ks_profile_read(&s->team, request->widths, &s->pool, &goal.profile, error))) {
        return false;
    }
    double top = goal.profile.count > 0 ? goal.profile.levels[goal.profile.count - 1].height : 0;
    if (goal.length > 0 && top > goal.length) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s goes up to %g mm, beyond the wanted length of %g mm. Correct either",
                       request->widths, top, goal.length);
    }
    ks_trials_reads(&s->record, request->widths);
    ks_trials_runs_in(&s->record, "");
    return start_designer(s, goal, error);
}

ks_status ks_find_size(MPI_Comm comm, const ks_case *the_case, const ks_size_request *request,
                       const ks_run_options *options, ks_size_outcome *outcome, ks_error *error) {
    *outcome = (ks_size_outcome){0};
    if (options == NULL || options->folder == NULL) {
        ks_error_set(error, KS_BAD_INPUT, "sizing needs a folder. Set it in the options");
        return error->status;
    }
    MPI_Comm own; /* our messages must not meet the caller's */
    MPI_Comm_dup(comm, &own);
    sizing s = {.team = ks_team_of(own), .given = the_case};
    ks_trials_begin(&s.record, &s.team, *options);
    bool ok = prepare(&s, request, error) && find_size(&s, outcome, error);
    ok = ks_trials_end(&s.record, ok, error);
    outcome->written = outcome->written && (ok || error->status == KS_NOT_CONVERGED);
    ks_pool_release(&s.designer.pool);
    ks_pool_release(&s.pool);
    MPI_Comm_free(&own);
    return ok ? KS_OK : error->status;
}
