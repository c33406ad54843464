/* The contact law is soft, so enough force would press one strand through another. Centre lines
 * that come within the clearance meet a barrier, which grows without limit as they close. Few pairs
 * ever do, so it works on one at a time, and on chords, which leave no gaps as spheres do. */
#include "yarn/kernels.h"

enum { CHORDS = 3 }; /* of a segment */

/* Of the clearance. Strands that start through each other must still be able to part. */
static const double LEAST_DISTANCE = 0.02;

/* Two segments as chords, from the first one's first control point. */
typedef struct chords {
    ks_vec3 corners[2][CHORDS + 1];
    ks_weights weights[CHORDS + 1]; /* of the control points, at each corner */
} chords;

static void cut_chords(const ks_material *m, const ks_workspace *work, ks_pair pair, chords *cut) {
    const ks_double_quad origin = work->position[pair.first];
    for (int i = 0; i <= CHORDS; i++) {
        cut->weights[i] = ks_basis_weights(m->model.basis, (double)i / CHORDS, 0);
        for (int side = 0; side < 2; side++) {
            const ks_double_quad *points = work->position + (side == 0 ? pair.first : pair.second);
            ks_double_quad sum = {0};
            for (int k = 0; k < 4; k++) {
                sum += (points[k] - origin) * cut->weights[i].of[k];
            }
            cut->corners[side][i] = (ks_vec3){sum[0], sum[1], sum[2]};
        }
    }
}

/* The shortest vector from chord b to chord a. `shares` says how far along each it ends. */
static ks_vec3 find_nearest(const ks_vec3 a[2], const ks_vec3 b[2], double shares[2]) {
    const double tiny = 1e-30;
    ks_vec3 u = ks_sub(a[1], a[0]);
    ks_vec3 v = ks_sub(b[1], b[0]);
    ks_vec3 w = ks_sub(b[0], a[0]);
    ks_vec3 normal = ks_cross(u, v);
    double on_a = ks_clamp(ks_dot(ks_cross(w, v), normal) / (ks_dot(normal, normal) + tiny), 0, 1);
    shares[1] = ks_clamp((on_a * ks_dot(u, v) - ks_dot(w, v)) / (ks_dot(v, v) + tiny), 0, 1);
    shares[0] = ks_clamp((shares[1] * ks_dot(u, v) + ks_dot(w, u)) / (ks_dot(u, u) + tiny), 0, 1);
    return ks_sub(ks_lerp(a[0], a[1], shares[0]), ks_lerp(b[0], b[1], shares[1]));
}

static void push(ks_workspace *work, int32_t slot, const ks_weights ends[2], double share,
                 ks_vec3 force) {
    for (int k = 0; k < 4; k++) {
        ks_vec3 f = ks_scale(force, ends[0].of[k] + share * (ends[1].of[k] - ends[0].of[k]));
        work->force[slot + k] += (ks_quad){(float)f.x, (float)f.y, (float)f.z, 0};
    }
}

double ks_add_barrier(const ks_material *material, ks_pair pair, ks_workspace *work) {
    const double clearance = material->clearance;
    const double least = LEAST_DISTANCE * clearance;
    chords cut;
    cut_chords(material, work, pair, &cut);
    double energy = 0;
    for (int n = 0; n < CHORDS * CHORDS; n++) {
        const ks_vec3 *a = &cut.corners[0][n / CHORDS];
        const ks_vec3 *b = &cut.corners[1][n % CHORDS];
        double shares[2];
        ks_vec3 apart = find_nearest(a, b, shares);
        double distance = ks_norm(apart);
        double depth = clearance - distance;
        if (depth > 0) {
            double ratio = depth / (distance + least);
            double force = material->barrier_stiffness * depth * ratio * (3 + ratio);
            energy += material->barrier_stiffness * depth * depth * ratio;
            apart = ks_scale(apart, force / (distance + 1e-9 * least));
            push(work, pair.first, &cut.weights[n / CHORDS], shares[0], apart);
            push(work, pair.second, &cut.weights[n % CHORDS], shares[1], ks_scale(apart, -1));
            work->clearance = ks_min(work->clearance, ks_max(distance, least));
        }
    }
    return energy;
}

static ks_vec3 motion_at(const ks_workspace *work, int32_t slot, const ks_weights *weights) {
    ks_quad sum = {0};
    for (int k = 0; k < 4; k++) {
        sum += work->velocity[slot + k] * (float)weights->of[k];
    }
    return (ks_vec3){sum[0], sum[1], sum[2]};
}

/* Two chords cannot meet while their ends stay on either side of the plane that parts them now. */
double ks_barrier_closing(const ks_material *material, ks_pair pair, const ks_workspace *work) {
    const double least = LEAST_DISTANCE * material->clearance;
    chords cut;
    cut_chords(material, work, pair, &cut);
    double greatest = 0;
    for (int n = 0; n < CHORDS * CHORDS; n++) {
        const ks_vec3 *a = &cut.corners[0][n / CHORDS];
        const ks_vec3 *b = &cut.corners[1][n % CHORDS];
        double shares[2];
        const ks_vec3 apart = find_nearest(a, b, shares);
        const double distance = ks_norm(apart);
        for (int ends = 0; distance < material->clearance && ends < 4; ends++) {
            const int i = ends / 2;
            const int j = ends % 2;
            const ks_vec3 normal = ks_scale(apart, 1 / (distance + 1e-9 * least));
            const ks_vec3 approach =
                ks_sub(motion_at(work, pair.second, &cut.weights[n % CHORDS + j]),
                       motion_at(work, pair.first, &cut.weights[n / CHORDS + i]));
            greatest = ks_max(greatest, ks_dot(approach, normal) /
                                            ks_max(ks_dot(ks_sub(a[i], b[j]), normal), least));
        }
    }
    return greatest;
}
