#include "sheet/forces.h"

#include <string.h>

static const double AIR_DENSITY = 1.2e-12;
static const double PRESSURE_DRAG = 1.2; /* of a flat plate */
static const double SKIN_DRAG = 0.1;     /* of both faces together */

/* Only the method `springs` has any. */
static size_t spring_count(const ks_sheet *sheet) {
    return sheet->settings->method == KS_SPRINGS ? sheet->first_link[KS_LINK_COLOURS] : 0;
}

static void add_springs(const ks_sheet *sheet, ks_vec3 *restrict force) {
    const ks_vec3 *points = sheet->points;
    const ks_link *end = sheet->links + spring_count(sheet);
    for (const ks_link *link = sheet->links; link < end; link++) {
        ks_vec3 span = ks_sub(points[link->second], points[link->first]);
        double length = ks_max(ks_norm(span), 1e-30);
        ks_vec3 pull = ks_scale(span, link->stiffness * (1 - link->rest / length));
        force[link->first] = ks_add(force[link->first], pull);
        force[link->second] = ks_sub(force[link->second], pull);
    }
}

static void add_hinges(const ks_sheet *sheet, ks_vec3 *restrict force) {
    for (size_t i = 0; i < sheet->hinge_count; i++) {
        ks_hinge_straighten(&sheet->hinges[i], sheet->points, sheet->hinges[i].stiffness, force);
    }
}

/* Gusts are two waves that travel with the wind and swing it from side to side. */
static ks_vec3 wind_at(const ks_sheet *sheet, ks_vec3 sideways, ks_vec3 p, double time) {
    const ks_vec3 wind = sheet->settings->wind;
    const double width = 2 * sheet->cloth->x[ks_cloth_cells_across(sheet->cloth)];
    const double speed = ks_norm(wind);
    double phase = (ks_dot(p, wind) / speed - speed * time / 4) / width;
    double up = ks_dot(p, ks_cross(wind, sideways)) / (speed * width);
    double swing = 0.7 * sin(11 * phase + 4 * up) + 0.3 * sin(19.3 * phase - 7 * up);
    return ks_add_scaled(wind, sideways, sheet->settings->gusts * speed * swing);
}

static void add_wind(const ks_sheet *sheet, double time, const ks_vec3 *velocity, ks_vec3 *force) {
    const ks_vec3 *points = sheet->points;
    ks_vec3 sideways = ks_unit(ks_cross((ks_vec3){0, 0, 1}, sheet->settings->wind));
    sideways = ks_norm(sideways) > 0 ? sideways : (ks_vec3){1, 0, 0};
    for (ks_index i = 0; i < sheet->owned; i++) {
        const ks_index *around = sheet->around[i];
        /* A particle at an edge is its own neighbour there, which halves its area, as it should. */
        ks_vec3 area = ks_scale(ks_cross(ks_sub(points[around[1]], points[around[0]]),
                                         ks_sub(points[around[3]], points[around[2]])),
                                0.25);
        ks_vec3 air = ks_sub(wind_at(sheet, sideways, points[i], time), velocity[i]);
        ks_vec3 drag = ks_add_scaled(ks_scale(air, SKIN_DRAG * ks_norm(area)), ks_unit(area),
                                     PRESSURE_DRAG * ks_dot(air, area));
        force[i] = ks_add_scaled(force[i], drag, AIR_DENSITY * ks_norm(air) / 2);
    }
}

void ks_sheet_forces(const ks_sheet *sheet, double time, const ks_vec3 *velocity, ks_vec3 *force) {
    const ks_vec3 gravity = sheet->settings->gravity;
    const double damping = sheet->settings->sheet.damping;
    for (ks_index i = 0; i < sheet->owned; i++) {
        force[i] =
            ks_scale(velocity == NULL ? gravity : ks_add_scaled(gravity, velocity[i], -damping),
                     sheet->mass[i]);
    }
    memset(force + sheet->owned, 0, (size_t)(sheet->count - sheet->owned) * sizeof *force);
    add_springs(sheet, force);
    add_hinges(sheet, force);
    if (velocity != NULL && ks_norm(sheet->settings->wind) > 0) {
        add_wind(sheet, time, velocity, force);
    }
}

ks_evaluation ks_sheet_evaluate(const ks_sheet *sheet) {
    const ks_vec3 *points = sheet->points;
    ks_sum energy[KS_ENERGY_TERMS] = {0};
    for (size_t i = 0; i < spring_count(sheet); i++) {
        const ks_link *link = &sheet->links[i];
        if (link->first < sheet->owned) {
            double stretch = ks_distance(points[link->first], points[link->second]) - link->rest;
            bool bends = i >= sheet->first_link[KS_EDGE_AND_SHEAR_COLOURS];
            ks_sum_add(&energy[bends ? KS_BEND_ENERGY : KS_STRETCH_ENERGY],
                       link->stiffness * stretch * stretch / 2);
        }
    }
    for (size_t i = 0; i < sheet->hinge_count; i++) {
        const ks_hinge *hinge = &sheet->hinges[i];
        if (hinge->middle < sheet->owned) {
            ks_vec3 off = ks_hinge_offset(hinge, points);
            ks_sum_add(&energy[KS_BEND_ENERGY], hinge->stiffness * ks_dot(off, off) / 2);
        }
    }
    ks_box box = ks_box_empty();
    for (ks_index i = 0; i < sheet->owned; i++) {
        ks_sum_add(&energy[KS_EXTERNAL_ENERGY],
                   -sheet->mass[i] * ks_dot(sheet->settings->gravity, points[i]));
        box = ks_box_include(box, points[i]);
    }
    double bounds[4] = {box.high.x, -box.low.x, box.high.z, -box.low.z};
    ks_team_reduce(sheet->layout.team, energy, KS_ENERGY_TERMS, bounds, 4);
    ks_evaluation evaluation = {.width = bounds[0] + bounds[1], .length = bounds[2] + bounds[3]};
    for (int term = 0; term < KS_ENERGY_TERMS; term++) {
        evaluation.energy[term] = ks_sum_value(&energy[term]);
        evaluation.total_energy += evaluation.energy[term];
    }
    return evaluation;
}
