#include "sheet/forces.h"

enum { RUN = 128, RUN_BATCHES = RUN / KS_LANES };

static const double AIR_DENSITY = 1.2e-12;
static const double PRESSURE_DRAG = 1.2; /* of a flat plate */
static const double SKIN_DRAG = 0.1;     /* of both faces together */

/* The share of an edge that a bow of a quarter turn takes up. The lattice shows a deeper fold. */
static const float DEEPEST_BOW = 0.1F;

/* Spare lanes are zeroed, and pull on nothing. */
typedef struct ks_spring_batch {
    ks_index first[KS_LANES], second[KS_LANES];
    ks_wide rest, stiffness, stiffening, buckling;
} spring_batch;

/* Only the method `springs` has any. */
static size_t spring_count(const ks_sheet *sheet) {
    const int colours = ks_sheet_buckles(sheet) ? KS_EDGE_COLOURS : KS_LINK_COLOURS;
    return sheet->settings->method == KS_SPRINGS ? sheet->first_link[colours] : 0;
}

bool ks_sheet_forces_create(ks_sheet_forces *forces, const ks_sheet *sheet, ks_pool *pool,
                            ks_error *error) {
    forces->batch_count = (spring_count(sheet) + KS_LANES - 1) / KS_LANES;
    forces->batches = KS_NEW(pool, spring_batch, forces->batch_count);
    forces->points = KS_NEW(pool, ks_double_quad, sheet->count);
    forces->sums = KS_NEW(pool, ks_quad, sheet->count);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (size_t i = 0; i < spring_count(sheet); i++) {
        const ks_link *link = &sheet->links[i];
        spring_batch *batch = &forces->batches[i / KS_LANES];
        batch->first[i % KS_LANES] = link->first;
        batch->second[i % KS_LANES] = link->second;
        batch->rest[i % KS_LANES] = (float)link->rest;
        batch->stiffness[i % KS_LANES] = link->stiffness;
        batch->stiffening[i % KS_LANES] = link->stiffening;
        batch->buckling[i % KS_LANES] = link->buckling;
    }
    return true;
}

KS_KERNEL void find_pulls(const spring_batch *batch, const ks_double_quad *points,
                          ks_quad pulls[KS_LANES]) {
    ks_quad spans[KS_LANES];
    for (int i = 0; i < KS_LANES; i++) {
        spans[i] = ks_narrow(points[batch->second[i]] - points[batch->first[i]]);
    }
    const ks_wide3 span = ks_from_quads(spans);
    const ks_wide length = ks_wide_sqrt(ks_wide3_dot(span, span) + 1e-30F);
    const ks_wide bow =
        ks_wide_min(ks_wide_max(batch->rest - length - batch->buckling, ks_splat(0)),
                    batch->rest * DEEPEST_BOW);
    const ks_wide stretch = length - batch->rest + bow;
    const ks_wide taut = ks_wide_max(stretch, ks_splat(0));
    const ks_wide factor = (batch->stiffness + batch->stiffening * taut * taut) * stretch / length;
    ks_to_quads(ks_wide3_scale(span, factor), pulls);
}

/* A run of pulls is found before any is added, so that the additions never wait for a root. */
static void add_springs(const ks_sheet_forces *forces) {
    ks_quad *restrict sums = forces->sums;
    ks_quad pulls[RUN_BATCHES][KS_LANES];
    for (size_t first = 0; first < forces->batch_count; first += RUN_BATCHES) {
        const spring_batch *batches = forces->batches + first;
        const int count = (int)ks_min(RUN_BATCHES, (double)(forces->batch_count - first));
        for (int b = 0; b < count; b++) {
            find_pulls(&batches[b], forces->points, pulls[b]);
        }
        for (int b = 0; b < count; b++) {
            for (int i = 0; i < KS_LANES; i++) {
                sums[batches[b].first[i]] += pulls[b][i];
                sums[batches[b].second[i]] -= pulls[b][i];
            }
        }
    }
}

/* With q = 2 - 2 cos of a turn, its square is q + q^2 / 12 + q^3 / 90 + ... The first term alone
 * would let a sharp fold collapse into a crease. */
static double turn_squared_over_q(double q) {
    return 1 + q * (1.0 / 12 + q / 90);
}

static float slope_of_turn_squared(float q) {
    return 1 + q * (1.0F / 6 + q * (1.0F / 30));
}

static void add_hinges(const ks_sheet_forces *forces, const ks_sheet *sheet) {
    const ks_double_quad *points = forces->points;
    ks_quad *restrict sums = forces->sums;
    ks_quad pulls[RUN];
    for (size_t first = 0; first < sheet->hinge_count; first += RUN) {
        const ks_hinge *hinges = sheet->hinges + first;
        const int count = (int)ks_min(RUN, (double)(sheet->hinge_count - first));
        for (int i = 0; i < count; i++) {
            const ks_double_quad before = points[hinges[i].before];
            const ks_double_quad chord = points[hinges[i].after] - before;
            const ks_quad off =
                ks_narrow(points[hinges[i].middle] - before - chord * hinges[i].share);
            const ks_quad squares = off * off;
            const float q = hinges[i].turning * (squares[0] + squares[1] + squares[2]);
            pulls[i] = off * (hinges[i].stiffness * slope_of_turn_squared(q));
        }
        for (int i = 0; i < count; i++) {
            const ks_quad on_after = pulls[i] * hinges[i].share;
            sums[hinges[i].middle] -= pulls[i];
            sums[hinges[i].before] += pulls[i] - on_after;
            sums[hinges[i].after] += on_after;
        }
    }
}

static void add_panels(const ks_sheet_forces *forces, const ks_sheet *sheet) {
    const ks_double_quad *points = forces->points;
    ks_quad *restrict sums = forces->sums;
    for (size_t i = 0; i < sheet->panel_count; i++) {
        const ks_panel *panel = &sheet->panels[i];
        const ks_index *corner = panel->corners;
        const ks_double_quad bottom = points[corner[1]] - points[corner[0]];
        const ks_double_quad top = points[corner[3]] - points[corner[2]];
        const ks_quad rising = ks_narrow(points[corner[3]] - points[corner[0]]);
        const ks_quad falling = ks_narrow(points[corner[2]] - points[corner[1]]);
        const ks_quad squares = (rising - falling) * (rising + falling);
        const float shear = 2 * panel->shearing * (squares[0] + squares[1] + squares[2]);
        const ks_quad twist = ks_narrow(top - bottom) * panel->twisting;
        sums[corner[0]] += rising * shear - twist;
        sums[corner[3]] -= rising * shear + twist;
        sums[corner[1]] -= falling * shear - twist;
        sums[corner[2]] += falling * shear + twist;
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

void ks_sheet_forces_find(const ks_sheet_forces *forces, const ks_sheet *sheet, double time,
                          const ks_vec3 *velocity, ks_vec3 *force) {
    for (ks_index i = 0; i < sheet->count; i++) {
        const ks_vec3 p = sheet->points[i];
        forces->points[i] = (ks_double_quad){p.x, p.y, p.z, 0};
        forces->sums[i] = (ks_quad){0};
    }
    add_springs(forces);
    add_hinges(forces, sheet);
    add_panels(forces, sheet);
    const ks_vec3 gravity = sheet->settings->gravity;
    const double damping = sheet->settings->sheet.damping;
    for (ks_index i = 0; i < sheet->owned; i++) {
        const ks_quad sum = forces->sums[i];
        force[i] = ks_add_scaled((ks_vec3){sum[0], sum[1], sum[2]},
                                 velocity == NULL ? gravity
                                                  : ks_add_scaled(gravity, velocity[i], -damping),
                                 sheet->mass[i]);
    }
    if (velocity != NULL && ks_norm(sheet->settings->wind) > 0) {
        add_wind(sheet, time, velocity, force);
    }
}

static double spring_energy(const ks_link *link, const ks_vec3 *points) {
    const double length = ks_distance(points[link->first], points[link->second]);
    const double bow = ks_clamp(link->rest - length - link->buckling, 0, DEEPEST_BOW * link->rest);
    const double stretch = length - link->rest + bow;
    const double taut = ks_max(stretch, 0);
    return (link->stiffness / 2 + link->stiffening * taut * taut / 4) * stretch * stretch +
           bow * link->buckling * link->stiffness;
}

static void add_panel_energy(const ks_panel *panel, const ks_vec3 *points, ks_sum *energy) {
    const ks_index *corner = panel->corners;
    const ks_vec3 rising = ks_sub(points[corner[3]], points[corner[0]]);
    const ks_vec3 falling = ks_sub(points[corner[2]], points[corner[1]]);
    const ks_vec3 twist = ks_sub(ks_sub(points[corner[3]], points[corner[2]]),
                                 ks_sub(points[corner[1]], points[corner[0]]));
    const double shear = ks_dot(rising, rising) - ks_dot(falling, falling);
    ks_sum_add(&energy[KS_STRETCH_ENERGY], panel->shearing * shear * shear / 2);
    ks_sum_add(&energy[KS_BEND_ENERGY], panel->twisting * ks_dot(twist, twist) / 2);
}

ks_evaluation ks_sheet_evaluate(const ks_sheet *sheet) {
    const ks_vec3 *points = sheet->points;
    ks_sum energy[KS_ENERGY_TERMS] = {0};
    for (size_t i = 0; i < spring_count(sheet); i++) {
        const ks_link *link = &sheet->links[i];
        if (link->first < sheet->owned) {
            bool bends = i >= sheet->first_link[KS_EDGE_AND_SHEAR_COLOURS];
            ks_sum_add(&energy[bends ? KS_BEND_ENERGY : KS_STRETCH_ENERGY],
                       spring_energy(link, points));
        }
    }
    for (size_t i = 0; i < sheet->hinge_count; i++) {
        const ks_hinge *hinge = &sheet->hinges[i];
        if (hinge->middle < sheet->owned) {
            ks_vec3 off = ks_hinge_offset(hinge, points);
            const double squared = ks_dot(off, off);
            ks_sum_add(&energy[KS_BEND_ENERGY], hinge->stiffness * squared / 2 *
                                                    turn_squared_over_q(hinge->turning * squared));
        }
    }
    for (size_t i = 0; i < sheet->panel_count; i++) {
        if (sheet->panels[i].corners[0] < sheet->owned) {
            add_panel_energy(&sheet->panels[i], points, energy);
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
