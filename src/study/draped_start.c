#include "study/draped_start.h"

#include "start/surfaces.h"

static bool check_fit(const ks_draped *draped, const ks_case *the_case, const char *folder,
                      ks_error *error) {
    const ks_chart *chart = &the_case->chart;
    if (draped->wales != chart->wales || draped->courses != chart->courses ||
        draped->surface.wraps != the_case->settings.tube) {
        char found[96] = "plain cloth";
        if (draped->wales > 0) {
            (void)snprintf(found, sizeof found, "a %s of %d x %d stitches",
                           draped->surface.wraps ? "tube" : "panel", draped->wales,
                           draped->courses);
        }
        return ks_fail(error, KS_BAD_INPUT,
                       "--start-from %s: that is a drape of %s, and %s is a %s of %d x %d. Run "
                       "`knitsim drape` on this case first",
                       folder, found, the_case->path, the_case->settings.tube ? "tube" : "panel",
                       chart->wales, chart->courses);
    }
    if (draped->arm_radius > 0 ||
        (ks_norm(draped->gravity) > 0 && draped->pin_count + draped->obstacle_count == 0)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "--start-from %s: that drape has no pin or obstacle to hold the yarn up. "
                       "Drape it with some, by any method but `sleeve`",
                       folder);
    }
    return true;
}

bool ks_draped_start_read(ks_draped *draped, ks_team *team, const ks_case *the_case,
                          const char *folder, ks_error *error) {
    if (!ks_case_require_plain_chart(the_case, "--start-from", error) ||
        !ks_team_agree(
            team,
            team->rank != 0 || ks_draped_is_in(folder) ||
                ks_fail(error, KS_BAD_INPUT,
                        "--start-from %s: it holds no draped sheet. Name the folder that "
                        "was given to `knitsim drape -o`",
                        folder),
            error)) {
        return false;
    }
    return ks_draped_read(draped, team, folder, error) &&
           check_fit(draped, the_case, folder, error);
}

/* Stitches to a cell of the sheet, along each axis. */
static ks_pitch cell_in_stitches(const ks_draped *draped) {
    const ks_patches *surface = &draped->surface;
    return (ks_pitch){(double)draped->wales / (surface->columns - !surface->wraps),
                      (double)draped->courses / (surface->rows - 1)};
}

/* A tube is knitted in a spiral, which climbs a course in each turn. */
static ks_vec3 point_on_sheet(const void *context, double wale, double course, double depth) {
    const ks_draped *draped = context;
    const ks_pitch cell = cell_in_stitches(draped);
    course += draped->surface.wraps ? wale / draped->wales - 0.5 : 0;
    ks_vec3 normal;
    ks_vec3 p = ks_patches_at(&draped->surface, wale / cell.wale, course / cell.course, &normal);
    return ks_add_scaled(p, normal, depth);
}

/* A pinned particle holds the stitches whose mass it carried, and always the nearest. */
static bool is_under_pin(const void *context, ks_place place) {
    const ks_draped *draped = context;
    const ks_patches *surface = &draped->surface;
    const ks_pitch cell = cell_in_stitches(draped);
    const double column = (place.wale + 0.5) / cell.wale;
    const double row = (place.course + 0.5) / cell.course;
    const double across = ks_max(1, 1 / cell.wale) / 2 + 1e-9;
    const double up = ks_max(1, 1 / cell.course) / 2 + 1e-9;
    for (int r = (int)ceil(row - up); r <= (int)(row + up) && r < surface->rows; r++) {
        for (int c = (int)ceil(column - across); c <= (int)(column + across); c++) {
            if (draped->is_pinned[r * surface->columns + c % surface->columns]) {
                return true;
            }
        }
    }
    return false;
}

void ks_draped_start_apply(const ks_draped *draped, const ks_case *the_case, ks_yarn_plan *plan) {
    const ks_chart *chart = &the_case->chart;
    plan->scene = (ks_scene){.start = {draped, point_on_sheet},
                             .gravity = draped->gravity,
                             .obstacles = draped->obstacles,
                             .obstacle_count = draped->obstacle_count,
                             .is_pinned = is_under_pin,
                             .context = draped};
    /* Each wale hangs by two strands. With nothing to rest on, the pins bear all the weight. */
    const double stitch =
        ks_norm(draped->gravity) * the_case->settings.yarn.linear_density * ks_longest_loop(chart);
    const ks_pitch cell = cell_in_stitches(draped);
    double load = stitch * ks_max(chart->wales, chart->courses) / 2;
    if (draped->obstacle_count == 0 && draped->pin_count > 0) {
        double strands = 2 * draped->pin_count * ks_max(cell.wale, 1);
        load = ks_max(load, stitch * chart->wales * chart->courses / strands);
    }
    plan->material = ks_material_of(&the_case->settings, chart, load);
}
