/* What a drape will take of memory, from its case alone. The constants are measured on the scenes
 * of inputs/drape, at 200 and 400 particles a side. */
#include "knitsim/drape.h"

#include "case/case.h"
#include "sheet/cloth.h"
#include "solve/dynamics.h"
#include "study/forecast.h"

/* For each particle: on the rank that owns it, and on every rank to draw the preview. */
static const double SHAPING_BYTES = 600, STEPPING_BYTES = 750, SELF_CONTACT_BYTES = 250;
static const double PREVIEW_BYTES = 180;

static double owned_bytes(const ks_settings *settings) {
    const ks_drape_settings *drape = &settings->drape;
    if (drape->method == KS_CATENARY || drape->method == KS_SLEEVE) {
        return SHAPING_BYTES;
    }
    const size_t integrator =
        drape->method == KS_SPRINGS ? ks_dynamics_bytes_per_point(settings->solver.integrator) : 0;
    return STEPPING_BYTES + (double)integrator + (drape->self_collision ? SELF_CONTACT_BYTES : 0);
}

/* A knit's size is not known until its repeats are relaxed. It matters only where the counts are
 * `auto`, and those are small, so its stitches are taken to be square. */
static int64_t count_particles(const ks_case *the_case) {
    const ks_settings *settings = &the_case->settings;
    ks_cloth cloth = {.wraps = settings->tube || settings->drape.method == KS_SLEEVE};
    double size[2] = {the_case->chart.wales, the_case->chart.courses};
    if (the_case->chart.wales == 0) {
        ks_cloth_plain_size(&settings->drape.sheet, cloth.wraps, size);
    }
    ks_cloth_choose_lattice(&cloth, &settings->drape.sheet, size, 0);
    return (int64_t)cloth.columns * cloth.rows;
}

ks_status ks_check_drape(const ks_case *the_case, int ranks, ks_drape_report *report,
                         ks_error *error) {
    *report = (ks_drape_report){0};
    if (ranks < 1) {
        ks_error_set(error, KS_BAD_INPUT, "a drape needs at least one rank");
        return error->status;
    }
    if (the_case->settings.has_drape) {
        report->particles = count_particles(the_case);
        report->rank_memory_bytes =
            KS_IDLE_RANK_BYTES +
            (double)report->particles * (PREVIEW_BYTES + owned_bytes(&the_case->settings) / ranks);
        report->memory_bytes = ranks * report->rank_memory_bytes;
    }
    return KS_OK;
}
