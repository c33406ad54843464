/* Each particle follows the splitting down through the triangles that hold it, and only those. So
 * no rank needs another's particles, or the whole tree. */
#include "sheet/catenary.h"

#include "sheet/sweeps.h"

enum {
    MOST_NEWTON_STEPS = 60,
    SPREADING_ROUNDS = 60,
    SWEEPS_A_ROUND = 4,
    MOST_KNOTS = 2 * KS_MAX_PINS
};

static const double LONG_SIDE = 0.7;   /* of the longest: splitting shorter ones makes slivers */
static const double CONE_SPREAD = 0.3; /* of cloth that hangs from one point */

static const double WAVE = 0.05;
static const double DIAGONAL_SHARE = 0.1;

/* A point of the cloth: where it is in the flat pattern (z = 0), and where it hangs. */
typedef struct knot {
    ks_vec3 flat, hung;
} knot;

typedef struct hanging {
    const ks_stage *stage;
    ks_vec3 up;
    double preference; /* 1 to keep the higher of two threads that cross, -1 the lower */
    knot pins[MOST_KNOTS];
    int pin_count;
} hanging;

/* Solves sinh(z) / z = ratio from above, where Newton's method cannot overshoot. */
static double half_span_over_scale(double ratio) {
    double z = sqrt(6 * (ratio - 1));
    for (int i = 0; i < MOST_NEWTON_STEPS; i++) {
        double step = (z - asinh(ratio * z)) / (1 - ratio / sqrt(1 + ratio * ratio * z * z));
        z -= step;
        if (step < 1e-10 * z) {
            break;
        }
    }
    return z;
}

/* The point `share` of the way along a thread that hangs from a to b; `up` is a unit vector. A
 * thread that is too short is straight.
 *
 * With s the arc length from its lowest point, a catenary of scale c has x = c asinh(s / c) and
 * y = sqrt(c^2 + s^2). Its ends then give sqrt(length^2 - rise^2) = 2 c sinh(span / 2 c). */
static ks_vec3 catenary_point(ks_vec3 a, ks_vec3 b, double length, ks_vec3 up, double share) {
    if (length <= ks_distance(a, b) * (1 + 1e-9)) {
        return ks_lerp(a, b, share);
    }
    double rise = ks_dot(ks_sub(b, a), up);
    ks_vec3 level = ks_add_scaled(ks_sub(b, a), up, -rise);
    double span = ks_max(ks_norm(level), 1e-9 * length);
    double z = half_span_over_scale(sqrt(length * length - rise * rise) / span);
    double scale = span / (2 * z);
    double start = atanh(rise / length) - z;
    double from = scale * sinh(start);
    double to = from + share * length;
    ks_vec3 p = ks_add_scaled(a, level, scale * (asinh(to / scale) - start) / span);
    return ks_add_scaled(p, up, hypot(scale, to) - hypot(scale, from));
}

static knot along_thread(const hanging *cloth, knot a, knot b, double share) {
    return (knot){ks_lerp(a.flat, b.flat, share),
                  catenary_point(a.hung, b.hung, ks_distance(a.flat, b.flat), cloth->up, share)};
}

static double merit(const hanging *cloth, ks_vec3 hung) {
    return cloth->preference * ks_dot(hung, cloth->up);
}

/* False if the triangle has no area. */
static bool barycentric(const knot corner[3], ks_vec3 flat, double weights[3]) {
    double area = 0;
    for (int k = 0; k < 3; k++) {
        weights[k] =
            ks_cross(ks_sub(corner[(k + 1) % 3].flat, flat), ks_sub(corner[(k + 2) % 3].flat, flat))
                .z;
        area += weights[k];
    }
    if (fabs(area) < 1e-9) {
        return false;
    }
    for (int k = 0; k < 3; k++) {
        weights[k] /= area;
    }
    return true;
}

static double side_opposite(const knot corner[3], int k) {
    return ks_distance(corner[(k + 1) % 3].flat, corner[(k + 2) % 3].flat);
}

/* The threads from each corner to the middle of the opposite side cross two thirds of the way
 * along. Returns the corner of the one to keep. */
static int choose_split(const hanging *cloth, const knot corner[3], double longest, knot *middle) {
    int chosen = 0;
    double best = -INFINITY;
    for (int k = 0; k < 3; k++) {
        if (side_opposite(corner, k) >= LONG_SIDE * longest) {
            knot foot = along_thread(cloth, corner[(k + 1) % 3], corner[(k + 2) % 3], 0.5);
            double height = merit(cloth, along_thread(cloth, corner[k], foot, 2.0 / 3).hung);
            if (height > best) {
                best = height;
                chosen = k;
                *middle = foot;
            }
        }
    }
    return chosen;
}

static ks_vec3 hang_within(const hanging *cloth, knot corner[3], double weights[3]) {
    for (;;) {
        double longest = ks_max(side_opposite(corner, 0),
                                ks_max(side_opposite(corner, 1), side_opposite(corner, 2)));
        if (longest < cloth->stage->cloth->spacing) {
            break;
        }
        knot middle = {0};
        int apex = choose_split(cloth, corner, longest, &middle);
        int a = (apex + 1) % 3;
        int b = (apex + 2) % 3;
        int dropped = weights[a] < weights[b] ? a : b;
        corner[dropped] = middle;
        weights[a + b - dropped] -= weights[dropped];
        weights[dropped] *= 2;
    }
    ks_vec3 hung = ks_scale(corner[0].hung, weights[0]);
    return ks_add_scaled(ks_add_scaled(hung, corner[1].hung, weights[1]), corner[2].hung,
                         weights[2]);
}

/* Which way cloth hangs that is `out` from a thread in the flat pattern. Beside a thread it drops,
 * in slight waves from which folds can grow. Round a pin it spreads as a cone. */
static ks_vec3 drop_direction(const hanging *cloth, ks_vec3 out, double share) {
    const ks_vec3 *axes = cloth->stage->axes;
    const ks_vec3 outward = ks_unit(ks_add_scaled(ks_scale(axes[0], out.x), axes[1], out.y));
    const double spread = share > 0 && share < 1 ? WAVE * cos(6 * KS_PI * share) : CONE_SPREAD;
    return ks_unit(ks_sub(ks_scale(outward, spread), cloth->up));
}

/* Cloth outside the pins hangs from the nearest thread between two of them, or from one pin. */
static ks_vec3 hang_outside(const hanging *cloth, ks_vec3 flat) {
    double least = INFINITY;
    ks_vec3 hung = {0};
    for (const knot *a = cloth->pins; a < cloth->pins + cloth->pin_count; a++) {
        for (const knot *b = cloth->pins; b <= a; b++) {
            ks_vec3 span = ks_sub(b->flat, a->flat);
            double along = a == b ? 0 : ks_dot(ks_sub(flat, a->flat), span) / ks_dot(span, span);
            double share = ks_clamp(along, 0, 1);
            ks_vec3 out = ks_sub(flat, ks_lerp(a->flat, b->flat, share));
            if (ks_norm(out) < least) {
                least = ks_norm(out);
                hung = ks_add_scaled(along_thread(cloth, *a, *b, share).hung,
                                     drop_direction(cloth, out, share), least);
            }
        }
    }
    return hung;
}

/* Triangles of pins overlap, and there too the better thread is kept. */
static ks_vec3 hang_point(const hanging *cloth, ks_vec3 flat) {
    double best = -INFINITY;
    ks_vec3 hung = {0};
    for (int a = 0; a < cloth->pin_count; a++) {
        for (int b = 0; b < a; b++) {
            for (int c = 0; c < b; c++) {
                knot corner[3] = {cloth->pins[a], cloth->pins[b], cloth->pins[c]};
                double weights[3];
                if (barycentric(corner, flat, weights) &&
                    ks_min(weights[0], ks_min(weights[1], weights[2])) > -1e-9) {
                    ks_vec3 p = hang_within(cloth, corner, weights);
                    hung = merit(cloth, p) > best ? p : hung;
                    best = merit(cloth, hung);
                }
            }
        }
    }
    return isfinite(best) ? hung : hang_outside(cloth, flat);
}

static ks_vec3 flat_position(const ks_cloth *cloth, ks_site site) {
    return (ks_vec3){cloth->x[site.column], cloth->y[site.row], 0};
}

/* A course or wale that is pinned on both sides of a particle is a thread of its own. */
static bool hang_on_line(const hanging *cloth, ks_site site, int axis, ks_vec3 *hung) {
    const ks_stage *stage = cloth->stage;
    const ks_vec3 flat = flat_position(stage->cloth, site);
    knot ends[2] = {0};
    double away[2] = {INFINITY, INFINITY};
    for (const ks_pinned *pin = stage->pinned; pin < stage->pinned + stage->pinned_count; pin++) {
        const knot end = {flat_position(stage->cloth, pin->site), pin->to};
        const int side = pin->site.column + pin->site.row > site.column + site.row;
        if ((axis == KS_ACROSS ? pin->site.row == site.row : pin->site.column == site.column) &&
            ks_distance(end.flat, flat) < away[side]) {
            away[side] = ks_distance(end.flat, flat);
            ends[side] = end;
        }
    }
    if (isinf(away[0] + away[1])) {
        return false;
    }
    *hung = along_thread(cloth, ends[0], ends[1], away[0] / (away[0] + away[1])).hung;
    return true;
}

static ks_vec3 hang_particle(const hanging *cloth, ks_site site) {
    ks_vec3 course = {0};
    ks_vec3 wale = {0};
    const bool on_course = hang_on_line(cloth, site, KS_ACROSS, &course);
    const bool on_wale = hang_on_line(cloth, site, KS_UP, &wale);
    if (on_course && (!on_wale || merit(cloth, course) >= merit(cloth, wale))) {
        return course;
    }
    return on_wale ? wale : hang_point(cloth, flat_position(cloth->stage->cloth, site));
}

void ks_catenary_hang(ks_sheet *sheet) {
    const ks_stage *stage = sheet->stage;
    hanging cloth = {.stage = stage,
                     .up = ks_scale(ks_unit(sheet->settings->gravity), -1),
                     .preference = sheet->settings->crossing == KS_KEEP_HIGHER ? 1 : -1};
    for (int i = 0; i < stage->pinned_count; i++) {
        const ks_pinned *pinned = &stage->pinned[i];
        if (pinned->is_end) {
            cloth.pins[cloth.pin_count++] =
                (knot){flat_position(sheet->cloth, pinned->site), pinned->to};
        }
    }
    for (ks_index i = 0; i < sheet->owned; i++) {
        sheet->points[i] = hang_particle(&cloth, sheet->sites[i]);
    }
    ks_sheet_share(sheet, NULL);
    ks_sheet_hold_pins(sheet, INFINITY);
    ks_sheet_clear_obstacles(sheet, NULL);
}

/* Spreading out crowded particles creases the cloth, so it is smoothed meanwhile. After that only
 * stretched edges move, which must come to an end. */
double ks_catenary_relax(ks_sheet *sheet, int64_t round) {
    const bool spreading = round < SPREADING_ROUNDS;
    if (spreading) {
        ks_sheet_smooth(sheet);
    }
    for (int sweep = 0; sweep < SWEEPS_A_ROUND; sweep++) {
        if (spreading) {
            ks_sheet_restore_lengths(sheet, DIAGONAL_SHARE);
        } else {
            ks_sheet_limit_strain(sheet, KS_EDGE_COLOURS, 0);
        }
        ks_sheet_clear_obstacles(sheet, NULL);
    }
    return ks_sheet_greatest_strain(sheet, KS_EDGE_COLOURS);
}
