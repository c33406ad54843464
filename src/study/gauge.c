#include "study/gauge.h"

#include "base/text.h"
#include "repeat/least_repeat.h"
#include "repeat/periodic_cell.h"
#include "study/check.h"
#include "study/swatch_gauge.h"

/* A repeat is cheap, and other figures are fitted to it, so it is relaxed further than a panel. */
static const double CLOSER = 0.1;

/* A yarn that fills its loops has no size of its own. So its repeat is relaxed at one stitch length
 * and one modulus, and takes the same form at every other. Returns the unit of length, in mm. */
static double bring_to_standard_size(ks_settings *settings, ks_chart *repeat) {
    const double standard_loop = 16; /* a power of two keeps ratios exact */
    const double unit = ks_longest_loop(repeat) / standard_loop;
    const double force = settings->yarn.bending / (unit * unit);
    for (int zone = 0; zone < repeat->zone_count; zone++) {
        repeat->zones[zone].length /= unit;
    }
    const double bending = settings->yarn.bending;
    for (int i = 0; i <= settings->further_yarn_count; i++) {
        ks_yarn_settings *yarn = i == 0 ? &settings->yarn : &settings->further_yarns[i - 1].yarn;
        yarn->diameter /= unit;
        yarn->core_diameter /= unit;
        yarn->bending /= bending;
        yarn->stretching /= force;
    }
    settings->model.contact_stiffness /= force / unit;
    settings->model.bed_gap /= unit;
    settings->model.gap /= unit;
    return unit;
}

bool ks_check_repeat(int64_t links_broken, bool stalled, bool converged, int64_t max_iterations,
                     ks_error *error) {
    if (links_broken > 0) {
        return ks_fail(
            error, KS_NOT_CONVERGED,
            "%lld loops of the repeat came unlinked. Try longer stitches or more model.segments",
            (long long)links_broken);
    }
    if (stalled) {
        return ks_fail(
            error, KS_NOT_CONVERGED,
            "the repeat has stalled short of its tolerance. Raise solver.tolerance_scale");
    }
    if (!converged) {
        return ks_fail(error, KS_NOT_CONVERGED,
                       "the repeat has not settled after %lld iterations. Raise "
                       "solver.max_iterations or solver.tolerance_scale",
                       (long long)max_iterations);
    }
    return true;
}

static bool relax_repeat(const ks_settings *given, ks_chart *repeat, ks_gauge *gauge,
                         ks_error *error) {
    ks_settings standard = *given;
    const ks_settings *settings = &standard;
    const double unit = given->yarn.fill > 0 ? bring_to_standard_size(&standard, repeat) : 1;
    ks_material material = ks_material_of(settings, repeat, 0);
    ks_periodic_cell cell;
    ks_periodic_state state;
    ks_damage damage = {0};
    bool ok = ks_periodic_create(&cell, repeat, &material,
                                 CLOSER * settings->solver.tolerance_scale, error) &&
              ks_periodic_relax(&cell, NULL, settings->solver.max_iterations, &state, error) &&
              ks_yarn_find_damage(cell.yarn, cell.solver.position, &damage, error);
    ks_periodic_release(&cell);
    if (!ok || !ks_check_repeat(damage.links_broken, state.stalled, state.converged,
                                settings->solver.max_iterations, error)) {
        return false;
    }
    ks_pitch pitch = {unit * state.pitch.wale, unit * state.pitch.course};
    double area = pitch.wale * pitch.course * repeat->wales * repeat->courses;
    *gauge = (ks_gauge){.wales_per_10cm = 100 / pitch.wale,
                        .courses_per_10cm = 100 / pitch.course,
                        .thickness = unit * state.checks.thickness,
                        .grams_per_square_metre = KS_GRAMS_PER_M2 * material.linear_density * unit *
                                                  state.weighed_length / area};
    ks_append(gauge->relaxation, KS_RELAXATION_SIZE, "%s",
              ks_relaxation_name(settings->relaxation));
    return true;
}

bool ks_study_gauge(const ks_case *the_case, ks_gauge *gauge, ks_error *error) {
    ks_pool pool = {0};
    ks_chart repeat;
    bool ok = ks_check_yarn_fits(&the_case->settings, &the_case->chart, error) &&
              ks_check_resolution(&the_case->settings, &the_case->chart, error) &&
              (ks_chart_needs_machine(&the_case->chart, KS_PANEL)
                   ? ks_swatch_gauge(the_case, gauge, error)
                   : ks_standard_repeat(&the_case->chart, &repeat, &pool, error) &&
                         relax_repeat(&the_case->settings, &repeat, gauge, error));
    ks_pool_release(&pool);
    return ok || ks_fail(error, error->status, "%s: %s", the_case->path, error->message);
}
