/* Contact, with a meeting in each lane. Spheres that do not touch add nothing at all, and meetings
 * are added in the order of the list, so the result does not depend on how generous the list is or
 * on how it falls into batches. */
#include "base/sum.h"
#include "yarn/contact_law.h"
#include "yarn/search/contact_kernels.h"
#include "yarn/search/sides.h"

typedef struct sphere {
    ks_broad3 at, force;
} sphere;

/* What one side of a batch needs while it is pressed. */
typedef struct pressed_side {
    ks_broad spacing[KS_BIGHT_SEGMENTS]; /* the square of each segment's longest step */
    ks_broad3 on_points[KS_BIGHT_POINTS + 1];
    sphere spheres[KS_BIGHT_SPHERES];
    ks_broad3 velocities[KS_BIGHT_SPHERES];
} pressed_side;

/* As bits, the spheres of a segment that share these places in a mask. */
KS_KERNEL unsigned spheres_at(uint8_t places, int count) {
    return count <= KS_LANES ? places : places * 0x01010101U & UINT32_MAX >> (32 - count);
}

KS_STAGE void place_spheres(const ks_material *m, int count, const ks_side *side, unsigned segments,
                            const uint8_t *places, pressed_side *pressed) {
    KS_EACH_BIT(i, segments) {
        const ks_broad_segment segment = ks_segment_through(&side->points[i]);
        const ks_broad3 *step = segment.step;
        pressed->spacing[i] = ks_broad_max(
            ks_broad_max(ks_broad3_dot(step[0], step[0]), ks_broad3_dot(step[1], step[1])),
            ks_broad3_dot(step[2], step[2]));
        KS_EACH_BIT(p, spheres_at(places[i], count)) {
            sphere *placed = &pressed->spheres[i * count + p];
            placed->at = ks_sphere_on(&segment, &m->spheres[p]);
            placed->force = ks_broad3_zero();
        }
    }
}

static void place_velocities(const ks_material *m, const ks_patch *patch, const ks_workspace *work,
                             const ks_meeting *meetings, int side, unsigned segments,
                             ks_broad3 *velocities) {
    const ks_quad *rows[KS_BREADTH];
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        rows[lane] = work->velocity + patch->bights[ks_bight_on(meetings[lane], side)].first_slot;
    }
    ks_broad3 points[KS_BIGHT_POINTS];
    KS_EACH_BIT(k, ks_points_of(segments)) {
        points[k] = ks_broad_gather(rows, k, &(ks_broad){0});
    }
    KS_EACH_BIT(i, segments) {
        const ks_broad_segment segment = ks_segment_through(&points[i]);
        for (int p = 0; p < m->model.spheres; p++) {
            velocities[i * m->model.spheres + p] = ks_sphere_on(&segment, &m->spheres[p]);
        }
    }
}

/* Two shells press on each other in series, so their softnesses average. */
KS_KERNEL void fit_law(const ks_material *m, const ks_patch *patch, const ks_meeting *meetings,
                       ks_sphere_law *law) {
    float shells[KS_BREADTH];
    float reaches[KS_BREADTH];
#pragma GCC unroll 16
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        shells[lane] = ks_meeting_shell(m, patch, meetings[lane]);
        reaches[lane] = m->reach_of_kin[meetings[lane].kinship];
    }
    const ks_broad shell = ks_broad_load(shells);
    ks_broad core =
        ks_broad_max(shell * (float)m->core_share, ks_broad_splat((float)m->core_reach));
    ks_broad yielding = ks_broad_splat(1);
    for (int lane = 0; m->mixed && lane < KS_BREADTH; lane++) {
        const ks_own_yarn *a = ks_yarn_of_bight(m, patch, meetings[lane].first);
        const ks_own_yarn *b = ks_yarn_of_bight(m, patch, meetings[lane].second);
        reaches[lane] = ks_reach_between(a, b, meetings[lane].kinship);
        core[lane] = ks_core_between(a, b, shells[lane]);
        yielding[lane] = (a->softness + b->softness) / 2;
    }
    if (law->cored) {
        ks_fit_law(m, shell, ks_broad_load(reaches), core, yielding, law);
    } else {
        law->shell.reach = shell * m->inverse_reach;
    }
}

/* What pressing a layer has found, in each lane. */
typedef struct finding {
    ks_broad held;    /* the energy, for a unit weight */
    ks_broad nearest; /* the squared distance of the nearest spheres */
} finding;

/* Up to eight spheres of each side, from those numbered `first` and `second`. */
KS_KERNEL void press_groups(const ks_sphere_law *law, const ks_layer *layer, pressed_side sides[2],
                            size_t first, size_t second, uint64_t near, ks_broad weight,
                            finding *found) {
    for (; near != 0; near &= near - 1) {
        const size_t bit = (unsigned)__builtin_ctzll(near);
        const size_t i = first + bit / KS_LANES;
        const size_t j = second + bit % KS_LANES;
        sphere *a = &sides[0].spheres[i];
        sphere *b = &sides[1].spheres[j];
        const ks_broad3 apart = ks_broad3_sub(a->at, b->at);
        const ks_broad square = ks_broad3_dot(apart, apart);
        const ks_broad push = ks_contact_push(law, layer, square, &found->held);
        found->nearest = ks_broad_min(found->nearest, square);
        ks_broad3 force = ks_broad3_scale(apart, push * weight);
        if (law->moving) {
            const ks_broad3 velocity =
                ks_broad3_sub(sides[0].velocities[i], sides[1].velocities[j]);
            force = ks_broad3_fma(ks_resistance(law, layer, apart, velocity, push), weight, force);
        }
        a->force = ks_broad3_add(a->force, force);
        b->force = ks_broad3_sub(b->force, force);
    }
}

KS_KERNEL finding press_layer(const ks_material *m, const ks_sphere_law *law, const ks_layer *layer,
                              size_t spheres, const ks_bundle *bundle, ks_broad weight,
                              pressed_side sides[2]) {
    finding found = {.nearest = ks_broad_splat(INFINITY)};
    for (size_t g = 0; g * KS_LANES < spheres; g++) {
        for (size_t h = 0; h * KS_LANES < spheres; h++) {
            press_groups(law, layer, sides, bundle->segments[0] * spheres + g * KS_LANES,
                         bundle->segments[1] * spheres + h * KS_LANES,
                         bundle->mask & m->sphere_pairs[g][h], weight * layer->force_unit, &found);
        }
    }
    return found;
}

/* The lanes whose centre lines may be within the clearance, between their spheres. */
KS_KERNEL unsigned crowded_lanes(const ks_material *m, int spheres, ks_broad spacings,
                                 ks_broad nearest) {
    const float clearance = (float)m->clearance * m->inverse_reach;
    return ks_broad_greater(ks_broad_fma(spacings,
                                         ks_broad_splat(0.3F / (float)(spheres * spheres)),
                                         ks_broad_splat(1.2F * clearance * clearance)),
                            nearest);
}

/* Returns the energy, and leaves the forces on the spheres. */
KS_KERNEL ks_broad press_bundle(const ks_material *m, const ks_sphere_law *law, int spheres,
                                float unit, const ks_side sides[2], ks_bundle *bundle,
                                pressed_side pressed[2]) {
    const size_t i = bundle->segments[0];
    const size_t j = bundle->segments[1];
    const ks_broad weight =
        ks_broad_where(bundle->near, sides[0].rest_length[i] * sides[1].rest_length[j] * unit);
    const ks_broad zero = ks_broad_splat(0);
    const finding shell =
        press_layer(m, law, &law->shell, (size_t)spheres, bundle, weight, pressed);
    ks_broad held = shell.held * law->shell.energy_unit;
    if (law->cored &&
        (ks_broad_greater(ks_smooth_depth(&law->core, shell.nearest), zero) & bundle->near) != 0) {
        const finding core =
            press_layer(m, law, &law->core, (size_t)spheres, bundle, weight, pressed);
        held = ks_broad_fma(core.held, law->core.energy_unit, held);
    }
    bundle->touching = ks_broad_greater(held, zero) & bundle->near;
    bundle->crowded =
        bundle->touching &
        crowded_lanes(m, spheres, pressed[0].spacing[i] + pressed[1].spacing[j], shell.nearest);
    return held * weight;
}

/* Points are scattered two at a time. As bits, the first of each two that `segments` feel. */
KS_KERNEL unsigned twos_of(unsigned segments) {
    const unsigned points = ks_points_of(segments);
    return (points | points >> 1) & 0x5555;
}

/* From the spheres to the control points. */
KS_STAGE void spread(const ks_material *m, int count, unsigned segments, const uint8_t *places,
                     pressed_side *side) {
    KS_EACH_BIT(k, twos_of(segments)) {
        side->on_points[k] = side->on_points[k + 1] = ks_broad3_zero();
    }
    KS_EACH_BIT(i, segments) {
        ks_broad3 *on = &side->on_points[i];
        ks_broad3 sums[4] = {on[0], on[1], on[2], on[3]};
        KS_EACH_BIT(p, spheres_at(places[i], count)) {
            const ks_broad3 force = side->spheres[i * count + p].force;
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                sums[k] =
                    ks_broad3_fma(force, ks_broad_repeat(&m->spheres[p].of_point[k]), sums[k]);
            }
        }
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            on[k] = sums[k];
        }
    }
}

/* Lane by lane, so that each slot takes its shares in the order of the list. */
KS_STAGE void scatter(const ks_patch *patch, const ks_meeting *meetings, const unsigned segments[2],
                      const pressed_side sides[2], ks_quad *const forces[2]) {
    ks_wide twos[KS_BIGHT_POINTS + 1][KS_BREADTH];
    size_t points[KS_BIGHT_POINTS + 1];
    size_t ends[2];
    size_t count = 0;
    for (int s = 0; s < 2; s++) {
        KS_EACH_BIT(k, twos_of(segments[s])) {
            ks_broad_to_quad_pairs(sides[s].on_points[k], sides[s].on_points[k + 1], twos[count]);
            points[count++] = k;
        }
        ends[s] = count;
    }
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        size_t n = 0;
#pragma GCC unroll 2
        for (int s = 0; s < 2; s++) {
            ks_quad *row = forces[s] + patch->bights[ks_bight_on(meetings[lane], s)].first_slot;
            for (; n < ends[s]; n++) {
                float *to = (float *)(row + points[n]);
                ks_store(to, ks_load(to) + twos[n][lane]);
            }
        }
    }
}

/* Quantised energies add exactly. */
KS_KERNEL ks_double_quad quantised(ks_broad energy, double rounder) {
    ks_double_quad sum = {0};
#pragma GCC unroll 4
    for (int n = 0; n < 2 * KS_WIDES; n++) {
        sum += (ks_widen(ks_half(ks_wide_of(energy, n / 2), n % 2)) + rounder) - rounder;
    }
    return sum;
}

KS_KERNEL double press(const ks_material *m, ks_sphere_law unfitted, int spheres,
                       const ks_patch *patch, const ks_workspace *work, const ks_contact_list *list,
                       ks_quad *const forces[2]) {
    const double rounder = ks_rounder(m->force_scale);
    const float unit = ks_sphere_weight(m);
    ks_double_quad total = {0};
    ks_side sides[2];
    pressed_side pressed[2];
    ks_bundle *bundle = list->bundles;
    for (size_t n = 0; n < list->batch_count; n++) {
        const ks_batch *batch = &list->batches[n];
        const ks_meeting *meetings = &list->meetings[n * KS_BREADTH];
        ks_sphere_law law = unfitted;
        if (law.cored || (law.linear && m->mixed)) {
            fit_law(m, patch, meetings, &law);
        }
        ks_gather_sides(m, patch, work, meetings, batch->segments, sides);
        for (int s = 0; s < 2; s++) {
            place_spheres(m, spheres, &sides[s], batch->segments[s], batch->spheres[s],
                          &pressed[s]);
            if (law.moving) {
                place_velocities(m, patch, work, meetings, s, batch->segments[s],
                                 pressed[s].velocities);
            }
        }
        unsigned touched[2] = {0};
        ks_broad energy = ks_broad_splat(0);
        for (const ks_bundle *end = bundle + batch->bundle_count; bundle < end; bundle++) {
            energy += press_bundle(m, &law, spheres, unit, sides, bundle, pressed);
            touched[0] |= (unsigned)(bundle->touching != 0) << bundle->segments[0];
            touched[1] |= (unsigned)(bundle->touching != 0) << bundle->segments[1];
        }
        if (touched[0] != 0) {
            for (int s = 0; s < 2; s++) {
                spread(m, spheres, touched[s], batch->spheres[s], &pressed[s]);
            }
            scatter(patch, meetings, touched, pressed, forces);
            total += quantised(energy, rounder);
        }
    }
    return (total[0] + total[1] + total[2] + total[3]) * m->reach / 6;
}

/* The usual yarns have their own copies of the kernel. */
double KS_OF_VARIANT(ks_press_list)(const ks_material *m, const ks_patch *patch,
                                    const ks_workspace *work, const ks_contact_list *list,
                                    bool moving, ks_quad *const forces[2]) {
    const ks_sphere_law law = ks_sphere_law_of(m, moving);
    if (!law.moving && !law.linear && law.cored && m->model.spheres == KS_SOFT_SPHERES) {
        return press(m, law, KS_SOFT_SPHERES, patch, work, list, forces);
    }
    if (!law.moving && !law.linear && !law.cored && m->model.spheres == KS_LANES) {
        return press(m, law, KS_LANES, patch, work, list, forces);
    }
    return press(m, law, m->model.spheres, patch, work, list, forces);
}
