/* Contact between the spheres of two segments, eight against eight. A pair that does not touch adds
 * nothing at all, so the result does not depend on how generous the list is. */
#include "yarn/kernels.h"

enum { BATCH = 32 }; /* touching pairs handled together */

void ks_place_spheres(const ks_material *material, const ks_patch *patch, ks_workspace *work) {
    size_t groups = (size_t)material->group_count;
    ks_rows difference = work->difference;
    for (size_t g = 0; g < groups; g++) {
        ks_wide weights[3];
        for (int k = 0; k < 3; k++) {
            weights[k] = ks_load(material->groups[g].of_difference[k]) / (float)material->reach;
        }
        ks_wide3 *spheres = work->spheres + g;
        for (int32_t slot = 0, end = patch->slot_count; slot < end; slot++, spheres += groups) {
            ks_wide3 at = ks_wide3_scale(ks_rows_splat(difference, slot), weights[0]);
            at = ks_wide3_fma(ks_rows_splat(difference, slot + 1), weights[1], at);
            *spheres = ks_wide3_fma(ks_rows_splat(difference, slot + 2), weights[2], at);
        }
    }
}

/* From the second segment's point to the first's, in reaches. */
KS_KERNEL void find_offsets(const ks_material *m, const ks_workspace *work, const ks_pair *pairs,
                            size_t count, ks_quad *offsets) {
    const float inverse_reach = (float)(1 / m->reach);
    const ks_double_quad *position = work->position;
    for (size_t i = 0; i < count; i++) {
        offsets[i] =
            ks_narrow(position[pairs[i].first] - position[pairs[i].second]) * inverse_reach;
    }
}

KS_KERNEL ks_wide3 moved(ks_wide3 spheres, const ks_quad *offset) {
    const float *by = (const float *)offset; /* a lane splats fastest from memory */
    return ks_wide3_add(spheres, (ks_wide3){ks_splat(by[0]), ks_splat(by[1]), ks_splat(by[2])});
}

/* By lane, over all the spheres of both segments. */
KS_KERNEL ks_wide least_square_distance(const ks_wide3 *spheres, int groups, ks_pair pair,
                                        const ks_quad *offset) {
    ks_wide least = ks_splat(INFINITY);
    for (int g = 0; g < groups * groups; g++) {
        ks_wide3 a = moved(spheres[pair.first * groups + g / groups], offset);
        const ks_wide3 *b = &spheres[pair.second * groups + g % groups];
#pragma GCC unroll 8
        for (int j = 0; j < KS_LANES; j++) {
            ks_wide3 apart = ks_wide3_sub(a, ks_wide3_lane(b, j));
            least = g + j == 0 ? ks_wide3_dot(apart, apart)
                               : ks_wide_min(least, ks_wide3_dot(apart, apart));
        }
    }
    return least;
}

double ks_closest_spheres(const ks_material *material, const ks_workspace *work, ks_pair pair) {
    ks_quad offset;
    find_offsets(material, work, &pair, 1, &offset);
    ks_wide least = least_square_distance(work->spheres, material->group_count, pair, &offset);
    return material->reach * sqrt((double)-ks_lane_max(-least));
}

/* A bit for each of up to a batch. Closeness is too erratic to predict, so nothing in the loop
 * waits on it: neither a branch nor the address of a store. */
KS_KERNEL uint32_t find_close_pairs(const ks_material *m, int groups, const ks_workspace *work,
                                    const ks_pair *pairs, size_t count, ks_wide limit) {
    ks_quad offsets[BATCH];
    find_offsets(m, work, pairs, count, offsets);
    uint32_t close = 0;
    for (size_t i = 0; i < count; i++) {
        ks_wide least = least_square_distance(work->spheres, groups, pairs[i], &offsets[i]);
        close |= (uint32_t)(ks_lanes_greater(limit, least) != 0) << i;
    }
    return close;
}

size_t ks_keep_close_pairs(const ks_material *material, const ks_workspace *work,
                           const ks_pair *pairs, size_t count, double distance, ks_pair *kept) {
    const ks_wide limit =
        ks_splat((float)(distance * distance / (material->reach * material->reach)));
    size_t found = 0;
    for (size_t done = 0; done < count; done += BATCH) {
        size_t size = count - done < BATCH ? count - done : BATCH;
        uint32_t close = material->group_count == 1
                             ? find_close_pairs(material, 1, work, pairs + done, size, limit)
                             : find_close_pairs(material, material->group_count, work, pairs + done,
                                                size, limit);
        for (; close != 0; close &= close - 1) {
            kept[found++] = pairs[done + (size_t)__builtin_ctz(close)];
        }
    }
    return found;
}

/* The smooth law: a pair at distance d holds (1 - d^2)^3, and a core adds a stiffer one inside. */
typedef struct smooth_law {
    ks_wide core_narrowing, core_stiffness;
} smooth_law;

static smooth_law smooth_law_of(const ks_material *m) {
    double ratio = m->core_reach > 0 ? m->reach / m->core_reach : 1;
    return (smooth_law){ks_splat((float)(ratio * ratio)),
                        ks_splat((float)(m->core_stiffness / m->contact_stiffness))};
}

/* Returns a sixth of the force over the distance. */
KS_KERNEL ks_wide smooth_push(smooth_law law, bool cored, ks_wide3 apart, ks_wide *energy) {
    ks_wide inside = ks_fma(-apart.x, apart.x,
                            ks_fma(-apart.y, apart.y, ks_fma(-apart.z, apart.z, ks_splat(1))));
    ks_wide depth = ks_wide_max(inside, ks_splat(0));
    ks_wide push = depth * depth;
    *energy = ks_fma(push, depth, *energy);
    if (cored) {
        depth = ks_wide_max(ks_fma(inside - 1.0F, law.core_narrowing, ks_splat(1)), ks_splat(0));
        ks_wide core_push = law.core_stiffness * depth * depth;
        *energy = ks_fma(core_push, depth, *energy);
        push = ks_fma(core_push, law.core_narrowing, push);
    }
    return push;
}

/* The sum over j of push_j (own - other_j), where only the sums of push_j and of push_j other_j
 * are kept. */
typedef struct net_push {
    ks_wide total;
    ks_wide3 moment;
} net_push;

KS_KERNEL void add_push(net_push *net, int j, ks_wide push, ks_wide3 other) {
    net->total = j == 0 ? push : net->total + push;
    net->moment = j == 0 ? ks_wide3_scale(other, push) : ks_wide3_fma(other, push, net->moment);
}

KS_KERNEL void apply_push(net_push net, ks_wide3 own, ks_wide scale, ks_wide3 *force) {
    ks_wide3 sum = {ks_fma(own.x, net.total, -net.moment.x),
                    ks_fma(own.y, net.total, -net.moment.y),
                    ks_fma(own.z, net.total, -net.moment.z)};
    *force = ks_wide3_fma(sum, scale, *force);
}

/* The default model: one full group of spheres, the smooth law, and no use for velocities. The
 * first segments are done in one sweep and the second in another, which keeps each within the
 * registers. */
KS_KERNEL double add_plain_contacts(const ks_material *m, bool cored, const float *rest,
                                    const ks_pair *pairs, size_t count, const ks_workspace *work) {
    const smooth_law law = smooth_law_of(m);
    const float to_force = (float)(6 * m->contact_stiffness / (KS_LANES * KS_LANES * m->reach));
    const ks_wide3 *spheres = work->spheres;
    ks_wide3 *forces = work->sphere_force;
    ks_wide pushes[BATCH][KS_LANES];
    ks_wide3 firsts[BATCH];
    ks_quad offsets[BATCH];
    find_offsets(m, work, pairs, count, offsets);
    ks_wide total = ks_splat(0);
    for (size_t i = 0; i < count; i++) {
        const ks_pair pair = pairs[i];
        const ks_wide3 a = firsts[i] = moved(spheres[pair.first], &offsets[i]);
        ks_wide held = ks_splat(0);
        net_push net;
#pragma GCC unroll 8
        for (int j = 0; j < KS_LANES; j++) {
            ks_wide3 b = ks_wide3_lane(&spheres[pair.second], j);
            pushes[i][j] = smooth_push(law, cored, ks_wide3_sub(a, b), &held);
            add_push(&net, j, pushes[i][j], b);
        }
        ks_wide scale = ks_splat(rest[pair.first] * rest[pair.second] * to_force);
        total = ks_fma(held, scale, total);
        apply_push(net, a, scale, &forces[pair.first]);
    }
    for (size_t i = 0; i < count; i++) {
        const ks_pair pair = pairs[i];
        ks_wide columns[KS_LANES];
        ks_load_transposed(pushes[i], 1, columns);
        net_push net;
#pragma GCC unroll 8
        for (int j = 0; j < KS_LANES; j++) {
            add_push(&net, j, columns[j], ks_wide3_lane(&firsts[i], j));
        }
        apply_push(net, spheres[pair.second],
                   ks_splat(rest[pair.first] * rest[pair.second] * to_force), &forces[pair.second]);
    }
    return ks_lane_sum(total) * m->reach / 6;
}

/* The spheres of one group, for the general kernel. */
typedef struct beads {
    ks_wide3 position, velocity;
    const float *presence;
    ks_wide3 *force;
} beads;

static beads beads_of(const ks_material *m, ks_workspace *work, int32_t slot, int g, bool moving) {
    const ks_sphere_group *group = &m->groups[g];
    int index = slot * m->group_count + g;
    beads made = {work->spheres[index], ks_wide3_zero(), group->presence,
                  &work->sphere_force[index]};
    if (moving) {
        const ks_quad *v = &work->velocity[slot];
        made.velocity = ks_wide3_splat(v[0]);
        for (int k = 0; k < 3; k++) {
            made.velocity = ks_wide3_fma(ks_wide3_splat(v[k + 1] - v[k]),
                                         ks_load(group->of_difference[k]), made.velocity);
        }
    }
    return made;
}

/* Viscosity along the line of centres, and Coulomb friction across it, which turns viscous below
 * the sticking speed. Both only ever oppose the motion. */
KS_KERNEL ks_wide3 resistance(const ks_material *m, ks_wide3 normal, ks_wide3 velocity,
                              ks_wide normal_force) {
    ks_wide parting = ks_wide3_dot(velocity, normal);
    ks_wide3 sliding = ks_wide3_fma(normal, -parting, velocity);
    ks_wide speed = ks_wide_max(ks_wide_sqrt(ks_wide3_dot(sliding, sliding)),
                                ks_splat((float)m->sticking_speed));
    return ks_wide3_fma(sliding, normal_force * (float)-m->friction / speed,
                        ks_wide3_scale(normal, parting * (float)-m->contact_damping));
}

KS_KERNEL ks_wide sum_each(const ks_wide each[KS_LANES]) {
    ks_wide rows[KS_LANES];
    ks_load_transposed(each, 1, rows);
    return ((rows[0] + rows[1]) + (rows[2] + rows[3])) +
           ((rows[4] + rows[5]) + (rows[6] + rows[7]));
}

/* `lengths` is the product of the lengths of yarn that two spheres stand for. */
static float add_bead_contacts(const ks_material *m, const beads *a, const beads *b, float lengths,
                               bool moving) {
    const float reach = (float)m->reach;
    const float stiffness = (float)m->contact_stiffness;
    ks_wide on_b[3][KS_LANES];
    ks_wide energy = ks_splat(0);
    for (int j = 0; j < KS_LANES; j++) {
        ks_wide3 apart = ks_wide3_sub(a->position, ks_wide3_lane(&b->position, j));
        ks_wide square = ks_wide3_dot(apart, apart);
        ks_wide weight = ks_where_greater(ks_splat(1), square,
                                          ks_load(a->presence) * (b->presence[j] * lengths));
        ks_wide distance = ks_wide_sqrt(ks_wide_max(square, ks_splat(1e-12F)));
        ks_wide held = ks_splat(0);
        ks_wide push;
        if (m->model.contact == KS_SPHERE_CONTACT) {
            push = (1.0F - distance) * (stiffness * reach);
            held = push * (1.0F - distance) * (reach / 2);
        } else {
            push = smooth_push(smooth_law_of(m), true, apart, &held) * distance *
                   (6 * stiffness / reach);
            held *= stiffness;
        }
        ks_wide3 normal = ks_wide3_scale(apart, 1.0F / distance);
        ks_wide3 force = ks_wide3_scale(normal, push);
        if (moving) {
            ks_wide3 velocity = ks_wide3_sub(a->velocity, ks_wide3_lane(&b->velocity, j));
            force = ks_wide3_add(force, resistance(m, normal, velocity, push));
        }
        force = ks_wide3_scale(force, weight);
        energy = ks_fma(held, weight, energy);
        *a->force = ks_wide3_add(*a->force, force);
        on_b[0][j] = force.x;
        on_b[1][j] = force.y;
        on_b[2][j] = force.z;
    }
    *b->force = ks_wide3_sub(*b->force,
                             (ks_wide3){sum_each(on_b[0]), sum_each(on_b[1]), sum_each(on_b[2])});
    return ks_lane_sum(energy);
}

static double add_general_contacts(const ks_material *m, const float *rest, const ks_pair *pairs,
                                   size_t count, bool moving, ks_workspace *work) {
    double energy = 0;
    for (size_t i = 0; i < count; i++) {
        ks_pair pair = pairs[i];
        ks_quad offset;
        find_offsets(m, work, &pair, 1, &offset);
        float lengths =
            rest[pair.first] * rest[pair.second] / (float)(m->model.spheres * m->model.spheres);
        for (int g = 0; g < m->group_count; g++) {
            beads a = beads_of(m, work, pair.first, g, moving);
            a.position = moved(a.position, &offset);
            for (int h = 0; h < m->group_count; h++) {
                beads b = beads_of(m, work, pair.second, h, moving);
                energy += add_bead_contacts(m, &a, &b, lengths, moving);
            }
        }
    }
    return energy;
}

static double add_batch(const ks_material *m, const ks_patch *patch, const ks_pair *pairs,
                        size_t count, bool moving, ks_workspace *work) {
    if (moving || m->model.spheres != KS_LANES || m->model.contact != KS_SMOOTH_CONTACT) {
        return add_general_contacts(m, patch->rest_length, pairs, count, moving, work);
    }
    return m->core_reach > 0 ? add_plain_contacts(m, true, patch->rest_length, pairs, count, work)
                             : add_plain_contacts(m, false, patch->rest_length, pairs, count, work);
}

/* A batch is a fixed number of touching pairs, however many idle ones the list has among them. */
void ks_add_contacts(const ks_material *material, const ks_patch *patch, bool moving,
                     ks_workspace *work, double *energy) {
    ks_pair touching[2 * BATCH];
    size_t count = 0;
    for (size_t done = 0; done < patch->pair_count; done += BATCH) {
        size_t left = patch->pair_count - done;
        count +=
            ks_keep_close_pairs(material, work, patch->pairs + done, left < BATCH ? left : BATCH,
                                material->reach, touching + count);
        if (count >= BATCH) {
            energy[KS_CONTACT_ENERGY] += add_batch(material, patch, touching, BATCH, moving, work);
            memcpy(touching, touching + BATCH, BATCH * sizeof *touching);
            count -= BATCH;
        }
    }
    energy[KS_CONTACT_ENERGY] += add_batch(material, patch, touching, count, moving, work);
}
