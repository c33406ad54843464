#include "sheet/motion.h"

#include <string.h>

#include "sheet/sweeps.h"

enum { MOST_ROUNDS = 100, SWEEPS_A_ROUND = 4, MOST_HALVINGS = 8, MOST_RETREATS = 200 };

/* Sweeps aim under the stretch limit, so that they reach it in a few rounds. */
static const double AIM = 0.9;

/* Rigid diagonals would let a sheet bend only along its rows or only along its columns. */
static const double DIAGONAL_SHARE = 0.01;

/* How far its own weight may stretch a hanging sheet that only sweeps hold together. */
static const double SWEEP_STRAIN = 0.002;

/* Springs that buckle and snap taut would rattle for ever, and shake the sheet off what it lies on.
 * So they are viscous: the stiffest ripple has this share of critical damping. */
static const double RIPPLE_DAMPING = 0.1;

/* The longest step, in radians of that ripple. A measured frequency would miss buckled springs. */
static const double RIPPLE_PHASE = 1.4;

/* A sweep acts as a spring of mass / step^2, and the speed limit should allow a free fall through
 * the sheet's own size. */
double ks_sheet_longest_step(const ks_sheet *sheet) {
    const ks_drape_settings *settings = sheet->settings;
    const ks_cloth *cloth = sheet->cloth;
    const double gravity = ks_max(ks_norm(settings->gravity), KS_GRAVITY);
    const double in_line = ks_cloth_diagonal(cloth) / cloth->spacing;
    double step = ks_self_contact_stride(cloth) / sqrt(gravity * ks_cloth_diagonal(cloth));
    if (settings->method == KS_CONSTRAINTS) {
        step = ks_min(step,
                      sqrt(SWEEP_STRAIN * settings->sweeps * cloth->spacing / (in_line * gravity)));
    }
    return ks_sheet_buckles(sheet) ? ks_min(step, RIPPLE_PHASE / cloth->frequency) : step;
}

/* Elastic forces found a moment ahead hold a viscous part, which rigid motion does not feel. */
static void share_ahead(ks_sheet *sheet, const ks_vec3 *position, const ks_vec3 *velocity) {
    const double lead = 2 * RIPPLE_DAMPING / sheet->cloth->frequency;
    for (ks_index i = 0; i < sheet->owned; i++) {
        sheet->points[i] = ks_add_scaled(position[i], velocity[i], lead);
    }
    ks_sheet_share(sheet, NULL);
}

static bool forces(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                   ks_vec3 *force, ks_evaluation *evaluation, ks_error *error) {
    (void)error;
    const ks_sheet_motion *motion = model;
    ks_sheet *sheet = motion->sheet;
    if (velocity != NULL && ks_sheet_buckles(sheet)) {
        share_ahead(sheet, position, velocity);
    } else {
        ks_sheet_share(sheet, position);
    }
    ks_sheet_forces_find(&motion->forces, sheet, time, velocity, force);
    if (evaluation != NULL) {
        ks_sheet_share(sheet, position);
        *evaluation = ks_sheet_evaluate(sheet);
    }
    return true;
}

static void divide_by_mass(void *model, ks_vec3 *force) {
    const ks_sheet *sheet = ((ks_sheet_motion *)model)->sheet;
    for (ks_index i = 0; i < sheet->owned; i++) {
        force[i] = ks_scale(force[i], sheet->mobility[i]);
    }
}

/* Each limit can undo those before it, so the ones that must never fail come last. */
static void enforce_limits(ks_sheet_motion *motion, const ks_vec3 *before, int round) {
    ks_sheet *sheet = motion->sheet;
    const ks_drape_settings *settings = sheet->settings;
    if (settings->self_collision) {
        ks_self_contact_push(&motion->contact, sheet);
    }
    ks_sheet_share(sheet, NULL);
    for (int i = 0; i < settings->sweeps && round == 0 && settings->method == KS_CONSTRAINTS; i++) {
        ks_sheet_restore_lengths(sheet, DIAGONAL_SHARE);
    }
    for (int i = 0; i < (round == 0 ? 1 : SWEEPS_A_ROUND) && settings->stretch_limit > 0; i++) {
        ks_sheet_limit_strain(sheet, KS_EDGE_AND_SHEAR_COLOURS, AIM * settings->stretch_limit);
    }
    ks_sheet_clear_obstacles(sheet, before);
    if (settings->self_collision) {
        ks_self_contact_forbid_crossing(&motion->contact, sheet);
    }
}

/* 0 if there is no limit to compare it with. */
static double strain_reached(ks_sheet *sheet) {
    if (sheet->settings->stretch_limit == 0) {
        return 0;
    }
    ks_sheet_share(sheet, NULL);
    return ks_sheet_greatest_strain(sheet, KS_EDGE_AND_SHEAR_COLOURS);
}

/* Where the limits fight each other, the sheet goes only part of the way, or none: it kept them all
 * before the step. */
static double retreat(ks_sheet *sheet, const ks_vec3 *before) {
    double strain = INFINITY;
    for (int halving = 0; halving <= MOST_HALVINGS && strain > sheet->settings->stretch_limit;
         halving++) {
        for (ks_index i = 0; i < sheet->owned; i++) {
            sheet->points[i] =
                ks_lerp(before[i], sheet->points[i], halving < MOST_HALVINGS ? 0.5 : 0);
        }
        strain = strain_reached(sheet);
    }
    return strain;
}

static bool keep_limits(ks_sheet_motion *motion, const ks_vec3 *before, ks_error *error) {
    const double limit = motion->sheet->settings->stretch_limit;
    double strain = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && strain > limit; round++) {
        enforce_limits(motion, before, round);
        strain = strain_reached(motion->sheet);
    }
    motion->retreats += strain > limit ? 1 : -0.1 * (motion->retreats > 0);
    strain = strain > limit ? retreat(motion->sheet, before) : strain;
    motion->peak_strain = ks_max(motion->peak_strain, strain);
    return motion->retreats < MOST_RETREATS ||
           ks_fail(error, KS_NOT_CONVERGED,
                   "at %.3g s the sheet is pulled harder than it can follow within its stretch "
                   "limit. Give the pins more slack, shorten solver.time_step or raise "
                   "drape.stretch_limit",
                   motion->time);
}

static bool constrain(void *model, double step, const ks_vec3 *before, ks_vec3 *position,
                      ks_vec3 *velocity, ks_error *error) {
    ks_sheet_motion *motion = model;
    ks_sheet *sheet = motion->sheet;
    if (sheet->settings->self_collision &&
        !ks_self_contact_find(&motion->contact, sheet, before, error)) {
        return false;
    }
    memcpy(sheet->points, position, (size_t)sheet->owned * sizeof *position);
    ks_sheet_hold_pins(sheet, motion->time + step);
    if (!keep_limits(motion, before, error)) {
        return false;
    }
    const double rate = 1 / step;
    for (ks_index i = 0; i < sheet->owned; i++) {
        velocity[i] = ks_add_scaled(velocity[i], ks_sub(sheet->points[i], position[i]), rate);
        position[i] = sheet->points[i];
    }
    return true;
}

ks_system ks_sheet_system(ks_sheet_motion *motion) {
    const ks_sheet *sheet = motion->sheet;
    const ks_drape_settings *settings = sheet->settings;
    const double spacing = sheet->cloth->spacing;
    bool limited = settings->method == KS_CONSTRAINTS || settings->self_collision ||
                   settings->stretch_limit > 0 || settings->obstacle_count > 0 ||
                   sheet->stage->pin_time > 0;
    return (ks_system){
        .layout = &sheet->layout,
        .model = motion,
        .force_scale = sheet->cloth->materials->density * spacing * spacing * KS_GRAVITY,
        .length_scale = spacing,
        .mass = sheet->mass,
        .forces = forces,
        .divide_by_mass = divide_by_mass,
        .constrain = limited ? constrain : NULL,
    };
}
