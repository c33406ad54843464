/* Weight, plates and obstacles act at the node where each segment starts. */
#include "yarn/kernels.h"
#include "yarn/model.h"
#include "yarn/search/reach.h"

/* An obstacle bears a fabric's weight on a few loops, where a plate only flattens its curl. */
static const double OBSTACLE_FIRMNESS = 10;

/* A table is only as firm as its load needs, since each loop that lands on it or leaves it upsets
 * the minimiser. Yarn that lay wholly on it would sink by at most this many length scales. */
static const double SINKING = 0.002, LEAST_TABLE_FIRMNESS = 0.1;

double ks_obstacle_stiffness(const ks_material *m, const ks_scene *scene) {
    const double weight = m->linear_density * ks_norm(scene->gravity);
    return scene->on_table ? ks_max(LEAST_TABLE_FIRMNESS * m->support_stiffness,
                                    weight / (SINKING * m->length_scale))
                           : OBSTACLE_FIRMNESS * m->support_stiffness;
}

static void push_node(ks_workspace *work, const ks_weights *node, int32_t slot, ks_vec3 force) {
    ks_quad quad = {(float)force.x, (float)force.y, (float)force.z, 0};
    for (int k = 0; k < 3; k++) {
        work->force[slot + k] += quad * (float)node->of[k];
    }
}

/* For a piece's centre line. A gap that the case leaves open is fitted to the first yarn's fabric,
 * and a yarn with a thicker core makes a thicker one. */
static double room_of(const ks_material *m, const ks_scene *scene, const ks_patch *patch,
                      const ks_span *span) {
    const double gap = scene->gap * span->gap_share;
    const ks_own_yarn *own = ks_yarn_at(m, patch, span->first_slot);
    if (!m->mixed || m->model.gap > 0) {
        return gap - own->diameter;
    }
    const float shell = span->shell;
    const double thicker =
        ks_yarn_reach(own, shell, KS_INTERLOCKED) /
        ks_yarn_reach(m->yarns, own->fill > 0 ? shell : (float)m->yarns->diameter, KS_INTERLOCKED);
    return (gap - m->yarns->diameter) * ks_max(thicker, 1);
}

/* Few nodes reach the plates, so eight at a time are only looked over. */
static double add_plates(const ks_material *m, const ks_scene *scene, const ks_patch *patch,
                         ks_workspace *work) {
    const ks_weights node = ks_basis_weights(m->model.basis, 0, 0);
    float of_step[3];
    ks_difference_weights(node, of_step);
    const ks_wide origin = ks_splat((float)work->position[0][2]);
    double energy = 0;
    for (const ks_span *span = patch->spans; span < patch->spans + patch->own_spans; span++) {
        float limit = (float)room_of(m, scene, patch, span) / 2;
        int32_t end =
            span->first_slot + (span->bound_off && scene->spares_bind_off ? 0 : span->segments);
        for (int32_t first = span->first_slot; first < end; first += KS_LANES) {
            ks_wide z = ks_load(work->offsets.z + first) + origin;
            z = ks_fma(ks_load(work->difference.z + first), ks_splat(of_step[0]), z);
            z = ks_fma(ks_load(work->difference.z + first + 1), ks_splat(of_step[1]), z);
            unsigned lanes =
                ks_lanes_greater(ks_wide_abs(z), ks_splat(limit)) & ks_first_lanes(end - first);
            for (; lanes != 0; lanes &= lanes - 1) {
                int lane = __builtin_ctz(lanes);
                double depth = fabsf(z[lane]) - limit;
                double push = m->support_stiffness * patch->rest_length[first + lane] * depth;
                energy += 0.5 * push * depth;
                push_node(work, &node, first + lane, (ks_vec3){0, 0, -copysign(push, z[lane])});
            }
        }
    }
    return energy;
}

static double add_weight_and_obstacles(const ks_material *m, const ks_scene *scene,
                                       const ks_patch *patch, ks_workspace *work) {
    const ks_weights node = ks_basis_weights(m->model.basis, 0, 0);
    const ks_double_quad *p = work->position;
    const double stiffness = ks_obstacle_stiffness(m, scene);
    double energy = 0;
    for (int32_t slot = 0; slot < patch->own_slots; slot++) {
        double rest = patch->rest_length[slot];
        if (rest == 0) {
            continue;
        }
        ks_double_quad sum =
            p[slot] * node.of[0] + p[slot + 1] * node.of[1] + p[slot + 2] * node.of[2];
        ks_vec3 at = {sum[0], sum[1], sum[2]};
        const ks_own_yarn *own = ks_yarn_at(m, patch, slot);
        ks_vec3 force = ks_scale(scene->gravity, m->linear_density * own->weight * rest);
        energy -= ks_dot(force, at);
        for (int i = 0; i < scene->obstacle_count; i++) {
            ks_vec3 normal;
            double depth =
                own->diameter / 2 - ks_obstacle_distance(&scene->obstacles[i], at, &normal);
            if (depth > 0) {
                double push = stiffness * rest * depth;
                energy += 0.5 * push * depth;
                force = ks_add_scaled(force, normal, push);
            }
        }
        push_node(work, &node, slot, force);
    }
    return energy;
}

void ks_add_supports(const ks_material *material, const ks_scene *scene, const ks_patch *patch,
                     ks_workspace *work, double *energy) {
    if (ks_has_plates(scene)) {
        energy[KS_EXTERNAL_ENERGY] += add_plates(material, scene, patch, work);
    }
    if (scene->obstacle_count > 0 || ks_norm(scene->gravity) > 0) {
        energy[KS_EXTERNAL_ENERGY] += add_weight_and_obstacles(material, scene, patch, work);
    }
}
