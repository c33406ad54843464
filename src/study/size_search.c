#include "study/size_search.h"

#include "base/text.h"
#include "case/chart_load.h"
#include "design/drafter.h"
#include "design/fashioning.h"
#include "design/misfit.h"
#include "study/size_files.h"

enum { MOST_RUNS = 6 };

/* Shares of what is allowed. Within the first, another run would gain little. */
static const double NEAR_ENOUGH = 0.6, ALLOWED = 1;

/* A size that the sum of pitches misses by this share, and by more than is allowed, is out of reach
 * whatever the edges do. */
static const double HOPELESS = 0.08;

/* A design drawn as a chart, and how it came out. */
typedef struct trial {
    ks_chart chart;
    ks_draft draft;
    ks_sized sized;
    ks_misfit misfit;
} trial;

typedef struct search {
    ks_size_runner runner;
    const ks_size_piece *piece;
    ks_resizer resizer; /* or */
    ks_drafter drafter;
    trial trials[MOST_RUNS];
    ks_pool pool;
} search;

static bool refuse(search *s, ks_status status, ks_shape nearest, ks_misfit misfit,
                   ks_error *error) {
    const ks_case *given = s->runner.given;
    ks_error_set(error, status, "%s: %s%sthe size cannot be reached: the nearest is %.1f x %.1f mm",
                 given->path, s->piece->title, *s->piece->title != '\0' ? ": " : "",
                 ks_shape_width(nearest), nearest.length);
    if (s->piece->table.count > 0) {
        ks_append(error->message, KS_MESSAGE_SIZE, ", and %+.1f mm off at the height of %.4g mm",
                  misfit.width, misfit.height);
    }
    ks_append(error->message, KS_MESSAGE_SIZE, " (relaxation: %s). ",
              ks_relaxation_name(given->settings.relaxation));
    if (s->piece->is_drafted) {
        ks_append(error->message, KS_MESSAGE_SIZE,
                  "A section is shaped evenly, and a welt has one count. Compare " KS_SCHEDULE_FILE
                  " with the table, and change a width, a height or a structure there");
    } else {
        ks_resizer_tell_reach(&s->resizer, error->message);
    }
    return false;
}

static bool check_reach(search *s, ks_error *error) {
    const ks_resized *design = &s->resizer.design;
    ks_misfit misfit = ks_resizer_judge(&s->resizer, design->predicted);
    double share = ks_max(fabs(misfit.width) / ks_shape_width(design->predicted),
                          fabs(misfit.length) / design->predicted.length);
    if ((double)design->wales * design->courses > KS_MAX_STITCHES) {
        ks_error_set(
            error, KS_BAD_INPUT,
            "%s: the size cannot be reached: %d wales x %d courses are too many stitches. ",
            s->runner.given->path, design->wales, design->courses);
        ks_resizer_tell_reach(&s->resizer, error->message);
        return false;
    }
    return misfit.worst <= ALLOWED || share < HOPELESS ||
           refuse(s, KS_BAD_INPUT, design->predicted, misfit, error);
}

static bool design(search *s, trial *next, ks_error *error) {
    const ks_size_piece *piece = s->piece;
    if (!piece->is_drafted) {
        return ks_resizer_improve(&s->resizer, error) &&
               (next > s->trials || check_reach(s, error)) &&
               ks_resizer_draw(&s->resizer, &next->chart, &s->pool, error);
    }
    const bool ok = ks_drafter_improve(&s->drafter, error) &&
                    ks_draw_draft(&s->drafter.draft, &piece->palette, piece->fashioned_loops,
                                  &next->chart, &s->pool, error);
    next->draft = s->drafter.draft;
    return ok || ks_fail(error, error->status, "%s:%d: %s", piece->table.path,
                         piece->table.rows[0].line, error->message);
}

/* A straight end aims at its body, clear of its flare. Shaping aims at the widths as
 * they are, and the body of a whole chart leaves out any shaping at its ends. */
static void choose_widths(const search *s, trial *done) {
    const ks_profile courses = done->sized.shape.courses;
    const ks_draft *draft = &done->draft;
    int first_shaping = courses.count;
    int after_shaping = 0;
    for (int section = draft->section_count - 1; section >= 0; section--) {
        if (draft->sections[section].trend != KS_STRAIGHT) {
            first_shaping = draft->starts[section];
            after_shaping = after_shaping > 0 ? after_shaping : draft->starts[section + 1];
        }
    }
    for (int n = 0; n < courses.count; n++) {
        double *width = &courses.levels[n].width;
        if (s->piece->table.count == 0) {
            *width = ks_min(*width, done->sized.body_width);
        } else if (!s->piece->is_drafted || (n >= first_shaping && n < after_shaping)) {
            *width = done->sized.flared[n];
        }
    }
}

static bool learn(search *s, trial *done, ks_error *error) {
    const ks_shape shape = done->sized.shape;
    choose_widths(s, done);
    if (!s->piece->is_drafted) {
        done->misfit = ks_resizer_judge(&s->resizer, shape);
        return ks_resizer_learn(&s->resizer, shape, error);
    }
    done->misfit = ks_draft_misfit(&done->draft, shape, s->drafter.lengths_vary, NULL);
    return ks_bias_learn(&s->drafter.bias, &done->draft, shape, &s->pool, error);
}

static bool is_same_chart(const ks_chart *a, const ks_chart *b) {
    bool same = a->wales == b->wales && a->courses == b->courses &&
                a->zone_count == b->zone_count && ks_chart_hash(a) == ks_chart_hash(b);
    for (int zone = 0; same && zone < a->zone_count; zone++) {
        same = a->zones[zone].length == b->zones[zone].length;
    }
    return same;
}

/* Stops when a run is near enough, or the design has nothing new. Paired shaping is a stitch off by
 * its nature, so a draft that has been corrected once is kept if it is allowed. */
static bool try_designs(search *s, const trial **best, ks_error *error) {
    ks_team *team = s->runner.trials->team;
    for (trial *next = s->trials; next < s->trials + MOST_RUNS; next++) {
        if (!ks_team_agree(team, design(s, next, error), error)) {
            return false;
        }
        for (const trial *earlier = s->trials; earlier < next; earlier++) {
            if (is_same_chart(&earlier->chart, &next->chart)) {
                return true;
            }
        }
        if (!ks_size_try(&s->runner, &next->chart, &next->sized, error) ||
            !ks_team_agree(team, learn(s, next, error), error)) {
            return false;
        }
        const bool is_corrected_draft = s->piece->is_drafted && next > s->trials;
        const double near_enough = is_corrected_draft ? ALLOWED : NEAR_ENOUGH;
        const bool gains = next == s->trials || next->misfit.worst < (*best)->misfit.worst;
        *best = gains || next->misfit.worst <= near_enough ? next : *best;
        if (next->misfit.worst <= near_enough || (!gains && (*best)->misfit.worst <= ALLOWED)) {
            return true;
        }
    }
    return true;
}

static void report(const search *s, const trial *best, ks_size_outcome *outcome) {
    const ks_case *given = s->runner.given;
    *outcome = (ks_size_outcome){.written = true,
                                 .wales = best->chart.wales,
                                 .courses = best->chart.courses,
                                 .width = best->sized.width,
                                 .length = best->sized.shape.length,
                                 .width_error = best->misfit.width,
                                 .length_error = best->misfit.length,
                                 .runs = s->runner.runs,
                                 .body_width = best->sized.body_width,
                                 .yarn_length = best->sized.all.length,
                                 .grams = best->sized.all.grams};
    ks_append(outcome->relaxation, KS_RELAXATION_SIZE, "%s",
              ks_relaxation_name(given->settings.relaxation));
    for (int zone = 0; zone < given->chart.zone_count; zone++) {
        outcome->stitch_lengths[zone] = best->chart.zones[zone].length;
    }
}

static bool find_size(search *s, ks_size_outcome *outcome, ks_error *error) {
    const ks_size_piece *piece = s->piece;
    const trial *best = s->trials;
    if (!try_designs(s, &best, error) ||
        !ks_size_keep(&s->runner, &best->chart, best == &s->trials[s->runner.runs - 1], error)) {
        return false;
    }
    const ks_finished_design finished = {.title = piece->title,
                                         .given = s->runner.given,
                                         .chart = &best->chart,
                                         .draft = piece->is_drafted ? &best->draft : NULL,
                                         .sized = &best->sized,
                                         .fashioned_loops = piece->fashioned_loops};
    if (!ks_size_write_piece(s->runner.trials, piece->subfolder, &finished, error)) {
        return false;
    }
    report(s, best, outcome);
    return best->misfit.worst <= ALLOWED ||
           refuse(s, KS_NOT_CONVERGED, best->sized.shape, best->misfit, error);
}

bool ks_size_search(ks_trials *trials, const ks_case *given, const ks_size_piece *piece,
                    ks_size_outcome *outcome, ks_error *error) {
    search s = {.runner = {trials, given, piece->subfolder, &s.pool}, .piece = piece};
    *outcome = (ks_size_outcome){0};
    if (piece->is_drafted) {
        ks_drafter_start(&s.drafter, piece->sections, given->settings.tube,
                         piece->goal.vary == KS_VARY_BOTH);
    } else {
        ks_resizer_start(&s.resizer, piece->structures[0], piece->goal);
    }
    const bool ok = find_size(&s, outcome, error);
    ks_pool_release(&s.resizer.pool);
    ks_pool_release(&s.drafter.pool);
    ks_pool_release(&s.pool);
    return ok;
}
