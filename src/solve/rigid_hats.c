/* Hats that carry their points as a rigid body. A roll of fabric then turns about its own axis
 * as freely as it slides, where hats that only slide would have to shear it. */
#include "solve/hats.h"

/* Of a hat at an edge, against a whole one. Its cast-on, chain or knots stiffen it. */
static const double LEAST_STIFFNESS = 0.5;

/* An entry's quads. Positions are taken from the block's first point, to keep their precision. */
enum {
    FORCE,    /* and the hold along z */
    TORQUE,   /* and the hold every way */
    POSITION, /* and the count of points */
    SQUARES,  /* xx, yy, zz */
    PRODUCTS, /* yz, zx, xy */
    QUADS = KS_RIGID_HAT_QUADS
};

/* A hat's sums, with positions from the origin. */
typedef struct body {
    ks_vec3 force, torque;
    double along_z, every_way, count;
    ks_vec3 position, squares, products;
} body;

_Static_assert(sizeof(body) == KS_RIGID_HAT_SUMS * sizeof(double), "hats.c plans these sums");

KS_KERNEL ks_quad yzx(ks_quad a) {
    return (ks_quad){a[1], a[2], a[0], a[3]};
}

KS_KERNEL ks_quad cross(ks_quad a, ks_quad b) {
    return yzx(a * yzx(b) - yzx(a) * b);
}

KS_KERNEL ks_quad arm_of(ks_vec3 point, ks_vec3 origin) {
    return ks_narrow((ks_double_quad){point.x, point.y, point.z, 1} -
                     (ks_double_quad){origin.x, origin.y, origin.z, 0});
}

static ks_vec3 vec3_of(ks_quad a) {
    return (ks_vec3){a[0], a[1], a[2]};
}

static ks_vec3 times(ks_vec3 a, ks_vec3 b) {
    return (ks_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static ks_vec3 mixed(ks_vec3 a, ks_vec3 b) {
    return (ks_vec3){a.y * b.z, a.z * b.x, a.x * b.y};
}

static void restrict_points(ks_multilevel *m, int owned, const ks_window *w,
                            const ks_vec3 *position, const ks_hold *holds, const float *force) {
    const ks_lattice *lattice = &m->lattice;
    const ks_vec3 origin = position[lattice->layout->first_index[owned]];
    const size_t up = QUADS * (size_t)w->count[0];
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++, holds++) {
        const ks_cell_points cell = lattice->cells[c];
        ks_bilinear loads[2] = {0};
        ks_quad shape[QUADS] = {{0, 0, 0, holds->along_z}, {0, 0, 0, holds->every_way}};
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            const ks_quad arm = arm_of(position[p], origin);
            const ks_quad f = ks_load_point(force, p) * (ks_quad){1, 1, 1, 0};
            ks_bilinear_add(&loads[FORCE], lattice->positions[p], f);
            ks_bilinear_add(&loads[TORQUE], lattice->positions[p], cross(arm, f));
            shape[POSITION] += arm;
            shape[SQUARES] += arm * arm;
            shape[PRODUCTS] += yzx(arm * yzx(arm));
        }
        ks_quad *corner = m->entries + QUADS * ks_entry_of(w, cell.column, cell.row);
        ks_share_to_corners(&loads[FORCE], corner + FORCE, QUADS, up);
        ks_share_to_corners(&loads[TORQUE], corner + TORQUE, QUADS, up);
        for (size_t k = 0; k < 2 * (size_t)QUADS; k++) {
            corner[k] += shape[k % QUADS] / 4;
            corner[up + k] += shape[k % QUADS] / 4;
        }
    }
}

static body body_of(const ks_quad *entry, ks_vec3 origin) {
    const ks_vec3 force = vec3_of(entry[FORCE]);
    const ks_vec3 near = vec3_of(entry[POSITION]);
    const ks_vec3 far = ks_add_scaled(near, origin, entry[POSITION][3]);
    return (body){
        force,
        ks_add(vec3_of(entry[TORQUE]), ks_cross(origin, force)),
        entry[FORCE][3],
        entry[TORQUE][3],
        entry[POSITION][3],
        far,
        ks_add(vec3_of(entry[SQUARES]), times(ks_add(near, far), origin)),
        ks_add(vec3_of(entry[PRODUCTS]), ks_add(mixed(near, origin), mixed(origin, far)))};
}

void ks_multilevel_restrict_rigid(ks_multilevel *m, int owned, const ks_vec3 *position,
                                  const ks_hold *holds, const float *force) {
    ks_window windows[KS_MAX_LEVELS];
    const size_t count = ks_open_windows(m, owned, windows);
    memset(m->entries, 0, count * QUADS * sizeof *m->entries);
    restrict_points(m, owned, windows, position, holds, force);
    for (int level = 0; level + 1 < m->levels; level++) {
        ks_transfer(m, windows, level, QUADS, QUADS, false);
    }
    const ks_vec3 origin = position[m->lattice.layout->first_index[owned]];
    for (size_t e = 0; e < count; e++) {
        const body share = body_of(m->entries + QUADS * e, origin);
        double terms[KS_RIGID_HAT_SUMS];
        memcpy(terms, &share, sizeof terms);
        double *sums = ks_sums_of_entry(m, owned, e);
        for (int k = 0; k < KS_RIGID_HAT_SUMS; k++) {
            sums[k] += ks_quantise(terms[k], m->rounders[k]);
        }
    }
}

/* The torque about the body's centre, over the tensor of inertia of one of its points. */
static ks_vec3 spin_of(const body *b, ks_vec3 centre) {
    const ks_vec3 spread = ks_sub(ks_scale(b->squares, 1 / b->count), times(centre, centre));
    const ks_vec3 skew = ks_sub(mixed(centre, centre), ks_scale(b->products, 1 / b->count));
    /* A straight float has no inertia about itself. */
    const double all = 1.01 * (spread.x + spread.y + spread.z);
    const ks_vec3 rows[3] = {{all - spread.x, skew.z, skew.y},
                             {skew.z, all - spread.y, skew.x},
                             {skew.y, skew.x, all - spread.z}};
    const ks_vec3 torque = ks_sub(b->torque, ks_cross(centre, b->force));
    ks_vec3 cofactors[3];
    const double determinant = ks_cofactors(rows, cofactors);
    const ks_vec3 spin = {ks_dot(cofactors[0], torque), ks_dot(cofactors[1], torque),
                          ks_dot(cofactors[2], torque)};
    return determinant > 0 ? ks_scale(spin, 1 / determinant) : (ks_vec3){0};
}

/* Sets an entry's first two quads: the motion at the block's origin, and the spin. `own` is the
 * hat's stiffness against a whole one's. */
static void respond(const ks_multilevel *m, const double *sums, double compliance, double own,
                    ks_vec3 origin, ks_quad *entry) {
    body b;
    memcpy(&b, sums, sizeof b);
    if (b.count < 1 || compliance == 0) {
        entry[0] = entry[1] = (ks_quad){0};
        return;
    }
    const ks_vec3 centre = ks_scale(b.position, 1 / b.count);
    const double level = compliance / (own + b.every_way);
    const double upright = compliance / (own + b.every_way + b.along_z);
    const ks_vec3 spin =
        ks_scale(spin_of(&b, centre),
                 compliance / (own / m->lattice.rigid.turning + b.every_way + b.along_z));
    const ks_vec3 slide = ks_add(times(b.force, (ks_vec3){level, level, upright}),
                                 ks_cross(spin, ks_sub(origin, centre)));
    entry[0] = (ks_quad){(float)slide.x, (float)slide.y, (float)slide.z, 0};
    entry[1] = (ks_quad){(float)spin.x, (float)spin.y, (float)spin.z, 0};
}

static void prolong_points(ks_multilevel *m, int owned, const ks_window *w, const ks_vec3 *position,
                           float *motion) {
    const ks_lattice *lattice = &m->lattice;
    const ks_vec3 origin = position[lattice->layout->first_index[owned]];
    const size_t up = QUADS * (size_t)w->count[0];
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++) {
        const ks_cell_points cell = lattice->cells[c];
        const ks_quad *corner = m->entries + QUADS * ks_entry_of(w, cell.column, cell.row);
        const ks_bilinear slide = ks_bilinear_of_corners(corner, QUADS, up);
        const ks_bilinear spin = ks_bilinear_of_corners(corner + 1, QUADS, up);
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            const ks_cell_position at = lattice->positions[p];
            const ks_quad sum = ks_load_point(motion, p) + ks_bilinear_at(&slide, at) +
                                cross(ks_bilinear_at(&spin, at), arm_of(position[p], origin));
            memcpy(motion + 3 * (size_t)p, &sum, 3 * sizeof(float));
        }
    }
}

void ks_multilevel_prolong_rigid(ks_multilevel *m, int owned, const ks_vec3 *position,
                                 float *motion) {
    ks_window windows[KS_MAX_LEVELS];
    ks_open_windows(m, owned, windows);
    const ks_vec3 origin = position[m->lattice.layout->first_index[owned]];
    for (int level = m->levels - 1; level >= 0; level--) {
        for (size_t e = windows[level].offset; e < ks_window_end(&windows[level]); e++) {
            respond(m, ks_sums_of_entry(m, owned, e), m->lattice.compliance[level].x,
                    ks_max(LEAST_STIFFNESS, 1 / m->boost_of_entry[m->first_entry[owned] + e]),
                    origin, m->entries + QUADS * e);
        }
        if (level + 1 < m->levels) {
            ks_transfer(m, windows, level, QUADS, 2, true);
        }
    }
    prolong_points(m, owned, windows, position, motion);
}
