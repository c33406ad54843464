/* Angles around a ring count from the inside of the elbow. */
#include "sheet/sleeve.h"

enum { CORNERS = 3, SMOOTHING_SAMPLES = 4 };

static const double ARM_SHARE = 0.8;  /* of the room in the sleeve, by default */
static const double FOLD_PITCH = 1.1; /* cloth in one fold, in radii */
static const double SMOOTHING = 0.2;  /* corners are averaged over this angle either side */

/* Cloth takes up this much shrinkage without folding. The polygon's other corners stand where the
 * shrinkage has gone these shares of the way from there to its greatest. */
static const double FIRST_THRESHOLD = 0.15;
static const double THRESHOLD_SHARES[CORNERS] = {0, 0.65, 0.94};

typedef struct ring {
    ks_vec3 centre, inward;
} ring;

static double sleeve_radius(const ks_cloth *cloth) {
    return cloth->x[cloth->columns] / KS_PI;
}

bool ks_sleeve_check(const ks_stage *stage, ks_error *error) {
    double room = sleeve_radius(stage->cloth) - stage->clearance;
    if (stage->settings->arm_radius > room || room <= 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "the sleeve has room for an arm of radius %.1f mm. Lower "
                       "drape.sleeve.arm_radius, or make the sleeve wider",
                       room);
    }
    return true;
}

/* An elbow bends more tightly the further it goes, but leaves room for the folds. */
ks_sleeve ks_sleeve_bent(const ks_stage *stage, double angle) {
    const double radius = sleeve_radius(stage->cloth);
    const double arm = stage->settings->arm_radius;
    angle = ks_max(angle, 1e-9);
    double bend_radius = radius * (1.5 + 1 / angle);
    return (ks_sleeve){.stage = stage,
                       .radius = radius,
                       .arm_radius = arm > 0 ? arm : ARM_SHARE * (radius - stage->clearance),
                       .angle = angle,
                       .bend_radius = bend_radius,
                       .bend_length = angle * (bend_radius + radius),
                       .shrinkage = 2 * radius / (bend_radius + radius)};
}

static ring ring_at(const ks_sleeve *sleeve, double y) {
    const ks_vec3 *axes = sleeve->stage->axes;
    const double half = sleeve->bend_length / 2;
    double on_arc = ks_clamp(y, -half, half);
    double turned = sleeve->angle * (on_arc + half) / sleeve->bend_length;
    ks_vec3 forward = ks_add_scaled(ks_scale(axes[1], cos(turned)), axes[2], sin(turned));
    ks_vec3 centre = ks_add_scaled(sleeve->stage->settings->centre, axes[1],
                                   sleeve->bend_radius * sin(turned) - half);
    centre = ks_add_scaled(centre, axes[2], 2 * sleeve->bend_radius * pow(sin(turned / 2), 2));
    return (ring){ks_add_scaled(centre, forward, y - on_arc), ks_cross(axes[0], forward)};
}

ks_vec3 ks_sleeve_axis(const ks_sleeve *sleeve, double y) {
    return ring_at(sleeve, y).centre;
}

static double shrinkage_at(const ks_sleeve *sleeve, double around) {
    return sleeve->shrinkage * (1 + cos(around)) / 2;
}

/* From trough to crest, of a zigzag that keeps the length which the cloth cannot take up. */
static double fold_depth(const ks_sleeve *sleeve, double around) {
    double kept = ks_min((1 - shrinkage_at(sleeve, around)) / (1 - FIRST_THRESHOLD), 1);
    return FOLD_PITCH * sleeve->radius / 2 * sqrt(1 - kept * kept);
}

/* A fold goes in as far as it goes out, until it meets the arm. */
static double trough_radius(const ks_sleeve *sleeve, double around) {
    return ks_max(sleeve->radius - fold_depth(sleeve, around) / 2,
                  sleeve->arm_radius + sleeve->stage->clearance);
}

static double crest_radius(const ks_sleeve *sleeve, double around) {
    around = fabs(remainder(around, 2 * KS_PI));
    double angles[CORNERS + 1];
    double radii[CORNERS + 1];
    for (int k = 0; k < CORNERS; k++) {
        double threshold =
            FIRST_THRESHOLD + THRESHOLD_SHARES[k] * (sleeve->shrinkage - FIRST_THRESHOLD);
        angles[k] = acos(2 * threshold / sleeve->shrinkage - 1);
        radii[k] = trough_radius(sleeve, angles[k]) + fold_depth(sleeve, angles[k]);
    }
    angles[CORNERS] = -angles[CORNERS - 1];
    radii[CORNERS] = radii[CORNERS - 1];
    if (around >= angles[0]) {
        return sleeve->radius;
    }
    int k = 0;
    while (k + 1 < CORNERS && around < angles[k + 1]) {
        k++;
    }
    /* The straight side between two corners, in polar form. */
    return radii[k] * radii[k + 1] * sin(angles[k] - angles[k + 1]) /
           (radii[k] * sin(angles[k] - around) + radii[k + 1] * sin(around - angles[k + 1]));
}

static double folded_radius(const ks_sleeve *sleeve, double y, double around) {
    const double pitch = FOLD_PITCH * sleeve->radius;
    double inside = ks_clamp((sleeve->bend_length / 2 - fabs(y)) / pitch + 0.5, 0, 1);
    if (sleeve->shrinkage <= FIRST_THRESHOLD || inside == 0) {
        return sleeve->radius;
    }
    double crest = (1 + cos(2 * KS_PI * y / pitch)) / 2;
    double total = 0;
    for (int k = -SMOOTHING_SAMPLES; k <= SMOOTHING_SAMPLES; k++) {
        double angle = around + SMOOTHING * k / SMOOTHING_SAMPLES;
        double trough = trough_radius(sleeve, angle);
        total += trough + crest * ks_max(crest_radius(sleeve, angle) - trough, 0);
    }
    double folded = total / (2 * SMOOTHING_SAMPLES + 1);
    return sleeve->radius + (folded - sleeve->radius) * inside * inside * (3 - 2 * inside);
}

ks_vec3 ks_sleeve_point(const ks_sleeve *sleeve, ks_site site) {
    const ks_cloth *cloth = sleeve->stage->cloth;
    const double around = cloth->x[site.column] / sleeve->radius;
    const double radius = folded_radius(sleeve, cloth->y[site.row], around);
    const ring at = ring_at(sleeve, cloth->y[site.row]);
    return ks_add_scaled(ks_add_scaled(at.centre, at.inward, radius * cos(around)),
                         sleeve->stage->axes[0], radius * sin(around));
}
