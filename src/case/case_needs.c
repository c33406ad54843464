/* What a job needs of a case. */
#include "case/case.h"

#include "chart/compiler.h"

bool ks_case_require_fabric(const ks_case *loaded, ks_error *error) {
    return loaded->chart.wales > 0 ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s has no `chart`, `yarn` or `stitches`, so there is nothing to knit. "
                   "`knitsim init IMAGE` writes a case",
                   loaded->path);
}

bool ks_case_require_chart(const ks_case *loaded, const char *job, ks_error *error) {
    if (loaded->settings.has_program) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s: %s takes a chart, and not a program, whose needles and courses are "
                       "fixed. Draw its structure as a chart, or relax the program with `knitsim "
                       "run` alone: the summary gives its size and gauges",
                       loaded->path, job);
    }
    return loaded->chart.loops == NULL ||
           ks_fail(
               error, KS_BAD_INPUT,
               "%s: %s does not take a chart with moves, several yarns or a shaped tube. Remove "
               "those, or relax it with `knitsim run` alone",
               loaded->path, job);
}

bool ks_case_require_plain_chart(const ks_case *loaded, const char *job, ks_error *error) {
    const ks_settings *settings = &loaded->settings;
    const bool is_fashioned_panel =
        !settings->has_program && !settings->tube && ks_chart_is_only_fashioned(&loaded->chart);
    if (!is_fashioned_panel && !ks_case_require_chart(loaded, job, error)) {
        return false;
    }
    for (int zone = 0; zone < loaded->chart.zone_count; zone++) {
        const ks_zone *own = &loaded->chart.zones[zone];
        if (own->yarn != 0 && own->type != KS_NONE) {
            return ks_fail(error, KS_BAD_INPUT,
                           "%s: %s takes one yarn, and zone \"%s\" is of another. Remove that "
                           "zone's `yarn`, or relax the chart with `knitsim run` alone",
                           loaded->path, job, own->name);
        }
    }
    return true;
}

double ks_case_stitch_length(const ks_case *loaded) {
    const double given = loaded->settings.program.length;
    return given > 0 ? given : ks_longest_loop(&loaded->chart);
}
