/* Contact, with a pair of segments in each lane. Spheres that do not touch add nothing at all, and
 * pairs are added in the order of the list, so the result does not depend on how generous the list
 * is or on how it falls into bundles. */
#include "base/sum.h"
#include "yarn/kernels.h"
#include "yarn/lanes.h"
#include "yarn/search/bundles.h"

/* Eight segments: the first control point of each, and the steps to its other three. */
typedef struct curves {
    ks_wide3 start, step[3];
} curves;

/* One side of a bundle. */
typedef struct side {
    curves position, velocity;
    ks_wide3 on_sphere[KS_LANES];
    ks_wide on_points[KS_LANES][2]; /* by lane: a quad for each control point */
} side;

KS_KERNEL ks_wide3 gather(const ks_quad *const from[KS_LANES], int k) {
    ks_quad quads[KS_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        quads[lane] = from[lane][k];
    }
    return ks_from_quads(quads);
}

KS_STAGE void gather_three(const ks_quad *quads, const int32_t slots[KS_LANES], ks_wide3 three[3]) {
    const ks_quad *from[KS_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < KS_LANES; lane++) {
        from[lane] = quads + slots[lane];
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        three[k] = gather(from, k);
    }
}

static void gather_velocities(const ks_workspace *work, const int32_t slots[KS_LANES], curves *c) {
    ks_wide3 before[3];
    gather_three(work->velocity, slots, before);
    gather_three(work->velocity + 1, slots, c->step);
    c->start = before[0];
    for (int k = 0; k < 3; k++) {
        c->step[k] = ks_wide3_sub(c->step[k], before[k]);
    }
}

KS_STAGE void gather_positions(const ks_material *m, const ks_workspace *work,
                               const ks_bundle *bundle, side sides[2]) {
    sides[0].position.start =
        ks_wide3_scale(ks_gather_between(work->position, bundle->slots[1], bundle->slots[0]),
                       ks_splat(m->inverse_reach));
    sides[1].position.start = ks_wide3_zero();
    gather_three(work->step, bundle->slots[0], sides[0].position.step);
    gather_three(work->step, bundle->slots[1], sides[1].position.step);
}

KS_KERNEL ks_wide3 point_on(const curves *c, const ks_wide of_step[3]) {
    ks_wide3 at = ks_wide3_fma(c->step[0], of_step[0], c->start);
    return ks_wide3_fma(c->step[2], of_step[2], ks_wide3_fma(c->step[1], of_step[1], at));
}

/* From the chosen spheres to the control points. */
KS_STAGE void spread(const ks_sphere *spheres, unsigned chosen, ks_wide weight, side *s) {
    ks_wide3 sums[4] = {ks_wide3_zero(), ks_wide3_zero(), ks_wide3_zero(), ks_wide3_zero()};
    for (; chosen != 0; chosen &= chosen - 1) {
        unsigned i = (unsigned)__builtin_ctz(chosen);
        ks_wide3 force = ks_wide3_scale(s->on_sphere[i], weight);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            sums[k] = ks_wide3_fma(force, spheres[i].of_point[k], sums[k]);
        }
    }
    ks_to_quad_pairs(sums[0], sums[1], &s->on_points[0][0], 2);
    ks_to_quad_pairs(sums[2], sums[3], &s->on_points[0][1], 2);
}

/* What pressing a bundle has found, in each lane. */
typedef struct finding {
    ks_wide energy;
    ks_wide nearest; /* the squared distance of the nearest spheres, in reaches */
} finding;

/* Up to eight spheres of one side against up to eight of the other. Returns whether any touch. */
KS_KERNEL bool press_groups(const ks_sphere_law *law, const ks_sphere *of_a, const ks_sphere *of_b,
                            uint64_t near, ks_wide weight, side *a, side *b, finding *found) {
    uint64_t folded = near | near >> 32;
    folded |= folded >> 16;
    const unsigned columns = (uint8_t)(folded | folded >> 8);
    ks_wide3 positions[KS_LANES];
    ks_wide3 velocities[KS_LANES];
    for (unsigned left = columns; left != 0; left &= left - 1) {
        unsigned j = (unsigned)__builtin_ctz(left);
        positions[j] = point_on(&b->position, of_b[j].of_step_in_reaches);
        if (law->moving) {
            velocities[j] = point_on(&b->velocity, of_b[j].of_step);
        }
        b->on_sphere[j] = ks_wide3_zero();
    }
    ks_wide held = ks_splat(0);
    ks_wide nearest = found->nearest;
    unsigned rows = 0;
    while (near != 0) {
        unsigned i = (unsigned)__builtin_ctzll(near) / KS_LANES;
        unsigned row = (uint8_t)(near >> i * KS_LANES);
        near ^= (uint64_t)row << i * KS_LANES;
        rows |= 1U << i;
        ks_wide3 position = point_on(&a->position, of_a[i].of_step_in_reaches);
        ks_wide3 velocity = law->moving ? point_on(&a->velocity, of_a[i].of_step) : ks_wide3_zero();
        ks_wide3 total = ks_wide3_zero();
        do {
            unsigned j = (unsigned)__builtin_ctz(row);
            ks_wide3 apart = ks_wide3_sub(position, positions[j]);
            ks_wide push = ks_contact_push(law, apart, &held);
            nearest = ks_wide_min(nearest, ks_wide3_dot(apart, apart));
            total = ks_wide3_fma(apart, push, total);
            b->on_sphere[j] = ks_wide3_fma(apart, push, b->on_sphere[j]);
            if (law->moving) {
                ks_wide3 rub =
                    ks_resistance(law, apart, ks_wide3_sub(velocity, velocities[j]), push);
                total = ks_wide3_add(total, rub);
                b->on_sphere[j] = ks_wide3_add(b->on_sphere[j], rub);
            }
        } while ((row &= row - 1) != 0);
        a->on_sphere[i] = total;
    }
    if (ks_lanes_greater(held, ks_splat(0)) == 0) {
        return false;
    }
    found->nearest = nearest;
    found->energy = ks_fma(held, law->cored ? weight * law->energy_unit : weight, found->energy);
    weight = law->cored ? weight * law->force_unit : weight;
    spread(of_a, rows, weight, a);
    spread(of_b, columns, -weight, b);
    return true;
}

KS_STAGE void scatter(const ks_bundle *bundle, const side sides[2], ks_quad *force) {
    for (int lane = 0; lane < KS_LANES; lane++) {
#pragma GCC unroll 2
        for (int s = 0; s < 2; s++) {
            float *to = (float *)(force + bundle->slots[s][lane]);
            ks_store(to, ks_load(to) + sides[s].on_points[lane][0]);
            ks_store(to + KS_LANES, ks_load(to + KS_LANES) + sides[s].on_points[lane][1]);
        }
    }
}

/* Two shells press on each other in series, so their softnesses average. */
KS_KERNEL void fit_law(const ks_material *m, const ks_patch *patch, const ks_bundle *bundle,
                       ks_sphere_law *law) {
    const ks_wide shell = ks_load(bundle->shell);
    ks_wide core = ks_wide_max(shell * (float)m->core_share, ks_splat((float)m->core_reach));
    ks_wide yielding = ks_splat(1);
    for (int lane = 0; law->mixed && lane < KS_LANES; lane++) {
        const ks_own_yarn *a = &m->yarns[patch->yarn[bundle->slots[0][lane]]];
        const ks_own_yarn *b = &m->yarns[patch->yarn[bundle->slots[1][lane]]];
        core[lane] = ks_core_between(a, b, bundle->shell[lane]);
        yielding[lane] = (a->softness + b->softness) / 2;
    }
    ks_fit_law(m, shell, ks_load(bundle->reach), core, yielding, law);
}

/* Leaves the forces in `sides` and fills in `found`, or returns false if there are none. */
KS_KERNEL bool press(const ks_material *m, ks_sphere_law fitted, int groups, const ks_patch *patch,
                     const ks_bundle *bundle, const ks_workspace *work, side sides[2],
                     finding *found) {
    *found = (finding){.nearest = ks_splat(INFINITY)};
    const ks_wide weight = ks_load(bundle->weight) * ks_sphere_weight(m);
    const ks_sphere_law *law = &fitted;
    if (law->cored) {
        fit_law(m, patch, bundle, &fitted);
    } else if (law->mixed) {
        fitted.linear_reach = ks_load(bundle->shell) * m->inverse_reach;
    }
    gather_positions(m, work, bundle, sides);
    for (int s = 0; law->moving && s < 2; s++) {
        gather_velocities(work, bundle->slots[s], &sides[s].velocity);
    }
    if (groups == 1) {
        return press_groups(law, m->spheres, m->spheres, bundle->mask & m->sphere_pairs[0][0],
                            weight, &sides[0], &sides[1], found);
    }
    ks_wide sums[2][KS_LANES][2] = {0};
    for (int n = 0; n < groups * groups; n++) {
        size_t g = (size_t)(n / groups);
        size_t h = (size_t)(n % groups);
        bool touch =
            press_groups(law, m->spheres + g * KS_LANES, m->spheres + h * KS_LANES,
                         bundle->mask & m->sphere_pairs[g][h], weight, &sides[0], &sides[1], found);
        for (int i = 0; touch && i < 2 * KS_LANES; i++) {
            sums[0][i / 2][i % 2] += sides[0].on_points[i / 2][i % 2];
            sums[1][i / 2][i % 2] += sides[1].on_points[i / 2][i % 2];
        }
    }
    memcpy(sides[0].on_points, sums[0], sizeof sums[0]);
    memcpy(sides[1].on_points, sums[1], sizeof sums[1]);
    return true;
}

/* The lanes whose centre lines may be within the clearance, between their spheres. */
KS_KERNEL unsigned crowded_lanes(const ks_material *m, const side sides[2], ks_wide nearest) {
    ks_wide spacings = ks_splat(0);
    for (int s = 0; s < 2; s++) {
        const ks_wide3 *step = sides[s].position.step;
        spacings +=
            ks_wide_max(ks_wide_max(ks_wide3_dot(step[0], step[0]), ks_wide3_dot(step[1], step[1])),
                        ks_wide3_dot(step[2], step[2]));
    }
    ks_wide limit = ks_fma(spacings, ks_splat(0.3F / (float)(m->model.spheres * m->model.spheres)),
                           ks_splat((float)(1.2 * m->clearance * m->clearance)));
    return ks_lanes_greater(limit * (m->inverse_reach * m->inverse_reach), nearest);
}

/* After all the other contacts, so that the order of the sums does not depend on the bundles. */
static double add_barriers(const ks_material *m, const ks_patch *patch, ks_workspace *work) {
    double energy = 0;
    for (const ks_bundle *b = patch->bundles; b < patch->bundles + patch->bundle_count; b++) {
        for (unsigned lanes = b->crowded; lanes != 0; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            energy += ks_add_barrier(m, (ks_pair){b->slots[0][lane], b->slots[1][lane]}, work);
        }
    }
    return energy;
}

KS_KERNEL double add_bundles(const ks_material *m, const ks_sphere_law *law, int groups,
                             const ks_patch *patch, ks_workspace *work) {
    const double rounder = ks_rounder(m->force_scale);
    ks_double_quad total = {0};
    unsigned any_crowded = 0;
    for (ks_bundle *b = patch->bundles; b < patch->bundles + patch->bundle_count; b++) {
        side sides[2];
        finding found;
        b->touching = b->crowded = 0;
        if (!press(m, *law, groups, patch, b, work, sides, &found)) {
            continue;
        }
        scatter(b, sides, work->force);
        total += ((ks_widen(ks_half(found.energy, 0)) + rounder) - rounder) +
                 ((ks_widen(ks_half(found.energy, 1)) + rounder) - rounder);
        b->touching = (uint8_t)ks_lanes_greater(found.energy, ks_splat(0));
        b->crowded = b->touching & crowded_lanes(m, sides, found.nearest);
        any_crowded |= b->crowded;
    }
    return (total[0] + total[1] + total[2] + total[3]) * m->reach / 6 +
           (any_crowded != 0 && m->barrier_stiffness > 0 ? add_barriers(m, patch, work) : 0);
}

void ks_add_contacts(const ks_material *material, const ks_patch *patch, bool moving,
                     ks_workspace *work, double *energy) {
    const ks_sphere_law law = ks_sphere_law_of(material, moving);
    if (law.moving || law.linear || material->group_count > 1) {
        energy[KS_CONTACT_ENERGY] +=
            add_bundles(material, &law, material->group_count, patch, work);
    } else if (law.mixed) {
        ks_sphere_law mixed = {.cored = true, .mixed = true};
        energy[KS_CONTACT_ENERGY] += add_bundles(material, &mixed, 1, patch, work);
    } else if (law.cored) {
        ks_sphere_law cored = {.cored = true};
        energy[KS_CONTACT_ENERGY] += add_bundles(material, &cored, 1, patch, work);
    } else {
        energy[KS_CONTACT_ENERGY] += add_bundles(material, &(ks_sphere_law){0}, 1, patch, work);
    }
}

void ks_press_pair(const ks_material *material, const ks_patch *patch, size_t index,
                   const ks_workspace *work, ks_vec3 on_point[2][4]) {
    const ks_sphere_law law = ks_sphere_law_of(material, false);
    ks_bundle alone = {.mask = UINT64_MAX};
    ks_fill_lane(material, patch, index, &alone, 0);
    side sides[2];
    bool touch =
        press(material, law, material->group_count, patch, &alone, work, sides, &(finding){0});
    for (int n = 0; n < 8; n++) {
        ks_quad push = touch ? ks_half(sides[n / 4].on_points[0][n % 4 / 2], n % 2) : (ks_quad){0};
        on_point[n / 4][n % 4] = (ks_vec3){push[0], push[1], push[2]};
    }
}
