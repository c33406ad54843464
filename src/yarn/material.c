#include "yarn/material.h"

#include "yarn/blend.h"

/* A jersey loop of about this many diameters just touches its neighbours. */
static const double SNUG_LOOP = 17;

/* A shorter one is squeezed by them, and the forces in it rise steeply. */
static const double JAMMED_LOOP = 15.5, JAMMING_POWER = 12;

/* With no weight, the relaxed shape does not depend on these so long as strain and overlap stay
 * small, and stiffer only costs iterations. Each is in force scales and length scales. */
static const double STRETCHING = 40;
static const double HARD_CONTACT = 14;
static const double GRIP = 2;
static const double SUPPORT = 0.7;
static const double POSTURE = 2, TIE = 5, PIN = 10, YIELD_STRAIN = 0.1;

/* The tension that a relaxed loop carries anyway. */
static const double RELAXED_TENSION = 0.4;

/* The smooth law starts so gently that it must start a little outside the hard diameter. */
static const double HARD_REACH = 1.05;

/* In hard diameters, and against the core's stiffness. Relaxed strands stay well outside it. */
static const double CLEARANCE = 0.5, BARRIER = 1.5;

/* Of a yarn that fills its loops, in stitch lengths. However fine it is, strands this close meet a
 * hard core, which keeps them from passing through each other. */
static const double LEAST_CORE = 0.042;

/* The same yarn's reach between loops that knitting has not pressed together. It is what stops a
 * rib from closing. */
static const double UNPRESSED_REACH = 0.2;

/* It is set with this much slant wherever it crosses between the faces, so that ribs do close. */
static const double LEAST_BED_GAP = 0.04;

/* As a fabric is wetted and tumbled its yarn swells, and the fibres of loops that lie side by side
 * work into each other. Each row makes jersey of the default yarn meet Munden's constants for that
 * state. */
static const struct {
    double swelling, nesting, take_down;
} STATES[] = {
    [KS_DRY_RELAXED] = {0.86, -0.5, 0.21},
    [KS_WET_RELAXED] = {1, 0.055, 0.06},
    [KS_FULLY_RELAXED] = {1.05, 0.245, -0.12},
};

/* Hooke spheres and the smooth law bear the same force at 10% overlap if their stiffnesses are in
 * this ratio, with lengths in reaches. */
static const double SMOOTH_OVER_HOOKE = 0.73;

/* `model.contact_stiffness` and `contact_damping` are for a pair of spheres at the paper's spacing,
 * so that the number of spheres does not change the material. */
static const double PAPER_SPHERES_PER_LOOP = 88;

/* The speed of a stretching wave in jersey, in cells a second for each length scale a second that
 * a wave runs along taut yarn. */
static const double FABRIC_WAVE = 0.05;

static double sphere_parameter(const ks_material *material, int sphere) {
    return (sphere + 0.5) / material->model.spheres;
}

static void splat_weights(ks_weights weights, ks_wide splatted[3]) {
    float of_difference[3];
    ks_difference_weights(weights, of_difference);
    for (int k = 0; k < 3; k++) {
        splatted[k] = ks_splat(of_difference[k]);
    }
}

static void tabulate_quadrature(ks_material *m) {
    /* A long or a Catmull-Rom segment varies too much in speed for one panel of Simpson's rule. */
    m->quadrature_count = m->model.basis == KS_B_SPLINE && m->model.segments >= 12 ? 3 : 5;
    for (int i = 0; i < m->quadrature_count; i++) {
        double s = (double)i / (m->quadrature_count - 1);
        m->quadrature_weight[i] = (float)ks_simpson_weight(i, m->quadrature_count);
        splat_weights(ks_basis_weights(m->model.basis, s, 1), m->velocity[i]);
        splat_weights(ks_basis_weights(m->model.basis, s, 2), m->acceleration[i]);
    }
}

static void tabulate_spheres(ks_material *m) {
    int count = m->model.spheres;
    const int groups = (count + KS_LANES - 1) / KS_LANES;
    m->inverse_reach = (float)(1 / m->reach);
    for (int i = 0; i < groups * KS_LANES; i++) {
        ks_sphere *sphere = &m->spheres[i];
        ks_weights weights =
            ks_basis_weights(m->model.basis, sphere_parameter(m, i < count ? i : count - 1), 0);
        splat_weights(weights, sphere->of_step);
        for (int k = 0; k < 4; k++) {
            sphere->of_point[k] = ks_splat((float)weights.of[k]);
        }
        for (int j = 0; i < count && j < count; j++) {
            m->sphere_pairs[i / KS_LANES][j / KS_LANES] |=
                UINT64_C(1) << (i % KS_LANES * KS_LANES + j % KS_LANES);
        }
    }
}

/* Chebyshev polynomials stay within 1, so a cubic's coefficients in them are half-axes. */
static void tabulate_box(ks_material *m) {
    double half_range = 0.5 - sphere_parameter(m, 0);
    for (int order = 0; order < 4; order++) {
        ks_weights coefficient = {{0}};
        for (int node = 0; node < 4; node++) {
            double angle = KS_PI * (node + 0.5) / 4;
            ks_weights at = ks_basis_weights(m->model.basis, 0.5 + half_range * cos(angle), 0);
            for (int point = 0; point < 4; point++) {
                coefficient.of[point] += at.of[point] * cos(order * angle) / (order == 0 ? 4 : 2);
            }
        }
        ks_difference_weights(coefficient, m->box[order]);
    }
}

double ks_hard_diameter(const ks_yarn_settings *yarn, double stitch_length) {
    return ks_max(yarn->core_diameter,
                  yarn->fill > 0 ? LEAST_CORE * stitch_length / HARD_REACH : 0);
}

double ks_fullest_nesting(ks_relaxation relaxation, double fill) {
    return 1 - LEAST_CORE / (STATES[relaxation].swelling * fill) - STATES[relaxation].nesting;
}

static void fill_loops(ks_material *m, const ks_settings *settings, const ks_yarn_settings *yarn) {
    double nesting = STATES[settings->relaxation].nesting + yarn->nesting;
    m->fill = STATES[settings->relaxation].swelling * yarn->fill;
    m->reach_of_kin[KS_SIDE_BY_SIDE] = (float)(1 - nesting);
    m->reach_of_kin[KS_UNRELATED] = (float)ks_max(UNPRESSED_REACH / m->fill, 1);
    m->core_share = LEAST_CORE / m->fill;
    m->take_down += STATES[settings->relaxation].take_down;
    m->least_bed_gap = LEAST_BED_GAP;
}

static double greatest_reach(const ks_material *m, double longest_loop) {
    double multiple = ks_max(m->reach_of_kin[KS_SIDE_BY_SIDE], m->reach_of_kin[KS_UNRELATED]);
    return m->fill > 0 ? ks_max(multiple * m->fill * longest_loop, m->core_reach) : m->diameter;
}

static void choose_contact(ks_material *m, const ks_yarn_settings *yarn, ks_loop_range loops) {
    double spacing = loops.shortest / PAPER_SPHERES_PER_LOOP;
    double core = m->hard_diameter;
    double hooke = m->model.contact_stiffness / (spacing * spacing);
    if (hooke == 0) {
        hooke = HARD_CONTACT * m->force_scale / (SMOOTH_OVER_HOOKE * core * core * core);
    }
    m->contact_damping = m->model.contact_damping / (spacing * spacing);
    m->friction = yarn->friction;
    m->clearance = CLEARANCE * core;
    if (m->model.contact == KS_SPHERE_CONTACT) {
        m->reach = m->diameter;
        m->contact_stiffness = hooke;
        return;
    }
    m->reach = HARD_REACH * m->core_diameter;
    m->contact_stiffness = SMOOTH_OVER_HOOKE * hooke * core * core;
    m->barrier_stiffness = BARRIER * m->contact_stiffness;
    if (m->fill > 0 || m->diameter > m->reach) {
        m->core_reach = m->reach;
        m->core_stiffness = m->contact_stiffness;
        m->reach = greatest_reach(m, loops.longest);
        m->contact_stiffness = yarn->firmness * m->bending / pow(m->reach, 3);
    }
}

ks_material ks_lone_material(const ks_settings *settings, const ks_yarn_settings *yarn,
                             const ks_chart *chart, ks_loop_range loops, double load) {
    double loop = loops.shortest;
    ks_material m = {.model = settings->model,
                     .diameter = yarn->diameter,
                     .core_diameter = yarn->core_diameter,
                     .linear_density = yarn->linear_density,
                     .length_scale = ks_max(yarn->core_diameter, loop / SNUG_LOOP),
                     .bending = yarn->bending,
                     .set = yarn->set,
                     .take_down = settings->model.take_down,
                     .reach_of_kin = {1, 1, 1},
                     .hard_diameter = ks_hard_diameter(yarn, loop)};
    if (yarn->fill > 0) {
        fill_loops(&m, settings, yarn);
    }
    double scale = m.length_scale;
    double relaxed_force = m.bending / (scale * scale);
    m.force_scale = ks_max(relaxed_force, load / RELAXED_TENSION);
    m.force_scale = ks_max(
        m.force_scale, relaxed_force * pow(JAMMED_LOOP * m.core_diameter / loop, JAMMING_POWER));
    m.stretching = yarn->stretching > 0 ? yarn->stretching : STRETCHING * m.force_scale;
    m.yield_strain = yarn->stretching > 0 ? INFINITY : YIELD_STRAIN;
    if (yarn->stretching > 0) {
        m.force_scale = ks_max(m.force_scale, m.stretching / STRETCHING);
    }
    choose_contact(&m, yarn, loops);

    double stiffness = m.force_scale / scale;
    m.grip_stiffness = GRIP * settings->model.grip * stiffness;
    m.posture_stiffness = POSTURE * m.set * m.bending / scale;
    m.tie_stiffness = TIE * stiffness;
    m.pin_stiffness = PIN * stiffness;
    m.support_stiffness = SUPPORT * stiffness / scale;

    double wave_speed = sqrt(relaxed_force / m.linear_density);
    m.slowest_frequency =
        KS_PI * FABRIC_WAVE * wave_speed / (scale * ks_max(chart->wales, chart->courses));
    m.damping = m.model.damping > 0 ? m.model.damping : 2 * m.slowest_frequency * m.linear_density;
    m.sticking_speed = 0.02 * wave_speed;
    return m;
}

ks_material ks_material_of(const ks_settings *settings, const ks_chart *chart, double load) {
    ks_material m = ks_blend_yarns(settings, chart, load);
    tabulate_quadrature(&m);
    tabulate_spheres(&m);
    tabulate_box(&m);
    return m;
}
