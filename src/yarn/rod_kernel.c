/* Stretching and bending, with a segment in each lane. */
#include "yarn/kernels.h"

/* The force on a segment's three differences, and on the segment as a whole. */
typedef struct segment_force {
    ks_wide3 on_difference[3], total;
} segment_force;

/* Keeps a slot with no segment from dividing by zero. */
static const float LEAST_SPEED_SQUARED = 1e-8F;

void ks_prepare_patch(const ks_patch *patch, ks_workspace *work) {
    ks_double_quad *position = work->position;
    position[patch->slot_count] = position[patch->slot_count - 1];
    for (int32_t slot = 0; slot < patch->slot_count; slot += KS_LANES) {
        ks_quad differences[KS_LANES];
        ks_quad offsets[KS_LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++) {
            differences[lane] = ks_narrow(position[slot + lane + 1] - position[slot + lane]);
            offsets[lane] = ks_narrow(position[slot + lane] - position[0]);
        }
        ks_rows_store(work->difference, slot, ks_from_quads(differences));
        work->offsets[slot / KS_LANES] = ks_from_quads(offsets);
    }
    ks_rows_store(work->difference, patch->slot_count, ks_wide3_zero());
    ks_rows_store(work->difference, patch->slot_count + KS_LANES, ks_wide3_zero());
    memset(work->force, 0, (size_t)patch->slot_count * sizeof *work->force);
}

KS_KERNEL ks_wide3 combine(const ks_wide3 differences[3], const ks_wide weights[3]) {
    ks_wide3 sum = ks_wide3_scale(differences[0], weights[0]);
    sum = ks_wide3_fma(differences[1], weights[1], sum);
    return ks_wide3_fma(differences[2], weights[2], sum);
}

KS_KERNEL void spread(ks_wide3 force, const ks_wide weights[3], segment_force *onto) {
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        onto->on_difference[k] = ks_wide3_fma(force, weights[k], onto->on_difference[k]);
    }
}

/* Returns the tension, and adds `share` of the energy. */
KS_KERNEL ks_wide tension_of(const ks_material *m, ks_wide length, ks_wide rest, ks_wide share,
                             ks_wide *energy) {
    ks_wide limit = ks_splat((float)m->yield_strain);
    ks_wide strain = ks_where_greater(rest, ks_splat(0), (length - rest) / rest);
    ks_wide elastic = ks_wide_max(ks_wide_min(strain, limit), -limit);
    ks_wide tension = elastic * (float)m->stretching;
    *energy += share * tension * rest * (strain - 0.5F * elastic);
    return tension;
}

KS_KERNEL void add_elasticity(const ks_material *m, int count, const ks_wide3 differences[3],
                              ks_wide rest, segment_force *force, ks_wide energy[2]) {
    ks_wide3 velocity[KS_MAX_QUADRATURE];
    ks_wide speed[KS_MAX_QUADRATURE];
    ks_wide length = ks_splat(0);
#pragma GCC unroll 5
    for (int i = 0; i < count; i++) {
        velocity[i] = combine(differences, m->velocity[i]);
        speed[i] = ks_wide_sqrt(
            ks_wide_max(ks_wide3_dot(velocity[i], velocity[i]), ks_splat(LEAST_SPEED_SQUARED)));
        length = ks_fma(speed[i], ks_splat(m->quadrature_weight[i]), length);
    }
    ks_wide rigidity = ks_where_greater(rest, ks_splat(0), (float)m->bending / rest);
    bool pointwise = m->model.stretch == KS_STRETCH_SPEED;
    ks_wide tension =
        pointwise ? ks_splat(0) : tension_of(m, length, rest, ks_splat(1), &energy[0]);

#pragma GCC unroll 5
    for (int i = 0; i < count; i++) {
        ks_wide weight = ks_splat(m->quadrature_weight[i]);
        if (pointwise) {
            tension = tension_of(m, speed[i], rest, weight, &energy[0]);
        }
        /* With derivatives v and a, the tangent turns at the part of a across v, over |v|. */
        ks_wide3 v = velocity[i];
        ks_wide3 a = combine(differences, m->acceleration[i]);
        ks_wide inverse = 1.0F / speed[i];
        ks_wide inverse_square = inverse * inverse;
        ks_wide along = ks_wide3_dot(v, a) * inverse_square;
        ks_wide3 across = ks_wide3_fma(v, -along, a);
        ks_wide stiffness = rigidity * weight * inverse_square;
        ks_wide twice_energy = stiffness * ks_wide3_dot(across, across);
        energy[1] = ks_fma(twice_energy, ks_splat(0.5F), energy[1]);

        ks_wide3 on_a = ks_wide3_scale(across, -stiffness);
        ks_wide lengthening = (twice_energy * inverse - tension * weight) * inverse;
        spread(on_a, m->acceleration[i], force);
        spread(ks_wide3_fma(v, lengthening, ks_wide3_scale(on_a, -along)), m->velocity[i], force);
    }
}

/* `first` is one coordinate of the first segment's spheres, and `stride` leads to the next's. */
KS_KERNEL void collect_coordinate(const ks_sphere_group *group, ks_wide *first, size_t stride,
                                  ks_wide *const onto[4]) {
    ks_wide forces[KS_LANES];
    ks_load_transposed(first, stride, forces);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < KS_LANES; lane++) {
        first[lane * stride] = ks_splat(0);
    }
    ks_wide sums[4] = {*onto[0], *onto[1], *onto[2], *onto[3]};
#pragma GCC unroll 8
    for (int sphere = 0; sphere < KS_LANES; sphere++) {
        sums[0] = ks_fma(forces[sphere], group->splatted[sphere][0], sums[0]);
        sums[1] = ks_fma(forces[sphere], group->splatted[sphere][1], sums[1]);
        sums[2] = ks_fma(forces[sphere], group->splatted[sphere][2], sums[2]);
        sums[3] += forces[sphere];
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        *onto[k] = sums[k];
    }
}

KS_KERNEL void collect_sphere_forces(const ks_material *m, ks_workspace *work, int32_t slot,
                                     segment_force *f) {
    size_t stride = 3 * (size_t)m->group_count;
    ks_wide3 *d = f->on_difference;
    for (int g = 0; g < m->group_count; g++) {
        ks_wide3 *first = &work->sphere_force[(size_t)slot * (size_t)m->group_count + (size_t)g];
        const ks_sphere_group *group = &m->groups[g];
        collect_coordinate(group, &first->x, stride,
                           (ks_wide *[]){&d[0].x, &d[1].x, &d[2].x, &f->total.x});
        collect_coordinate(group, &first->y, stride,
                           (ks_wide *[]){&d[0].y, &d[1].y, &d[2].y, &f->total.y});
        collect_coordinate(group, &first->z, stride,
                           (ks_wide *[]){&d[0].z, &d[1].z, &d[2].z, &f->total.z});
    }
}

KS_KERNEL void add_rods(const ks_material *m, int quadrature_count, const ks_patch *patch,
                        ks_workspace *work, double *energy) {
    ks_wide3 carry[3] = {ks_wide3_zero(), ks_wide3_zero(), ks_wide3_zero()};
    for (int32_t slot = 0; slot < patch->slot_count; slot += KS_LANES) {
        segment_force f = {{ks_wide3_zero(), ks_wide3_zero(), ks_wide3_zero()}, ks_wide3_zero()};
        if (slot < patch->own_slots) {
            ks_wide3 differences[3] = {ks_rows_load(work->difference, slot),
                                       ks_rows_load(work->difference, slot + 1),
                                       ks_rows_load(work->difference, slot + 2)};
            ks_wide energies[2] = {ks_splat(0), ks_splat(0)};
            add_elasticity(m, quadrature_count, differences, ks_load(patch->rest_length + slot), &f,
                           energies);
            energy[KS_STRETCH_ENERGY] += ks_lane_sum(energies[0]);
            energy[KS_BEND_ENERGY] += ks_lane_sum(energies[1]);
        }
        collect_sphere_forces(m, work, slot, &f);

        /* Each difference pulls its far point and pushes its near one. */
        ks_wide3 on_step =
            ks_wide3_add(f.on_difference[1], ks_to_next_slot(f.on_difference[2], &carry[2]));
        on_step = ks_wide3_add(f.on_difference[0], ks_to_next_slot(on_step, &carry[1]));
        ks_wide3 on_point =
            ks_wide3_add(f.total, ks_wide3_sub(ks_to_next_slot(on_step, &carry[0]), on_step));
        ks_add_to_slots(work, slot, on_point);
    }
}

void ks_add_rods(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                 double *energy) {
    if (material->quadrature_count == 3) {
        add_rods(material, 3, patch, work, energy);
    } else {
        add_rods(material, KS_MAX_QUADRATURE, patch, work, energy);
    }
}
