/* Weight, plates and obstacles act at the node where each segment starts. */
#include "yarn/kernels.h"

/* An obstacle bears a fabric's weight on a few loops, where a plate only flattens its curl. */
static const double OBSTACLE_FIRMNESS = 10;

static void push_node(ks_workspace *work, const ks_weights *node, int32_t slot, ks_vec3 force) {
    ks_quad quad = {(float)force.x, (float)force.y, (float)force.z, 0};
    for (int k = 0; k < 3; k++) {
        work->force[slot + k] += quad * (float)node->of[k];
    }
}

static double add_plates(const ks_material *m, const ks_scene *scene, const ks_patch *patch,
                         ks_workspace *work) {
    const ks_weights node = ks_basis_weights(m->model.basis, 0, 0);
    const ks_double_quad *p = work->position;
    double energy = 0;
    for (const ks_span *span = patch->spans; span < patch->spans + patch->own_spans; span++) {
        double limit = (scene->gap * span->gap_share - m->diameter) / 2;
        int32_t pressed = span->bound_off && scene->spares_bind_off ? 0 : span->segments;
        for (int32_t slot = span->first_slot; slot < span->first_slot + pressed; slot++) {
            double z =
                node.of[0] * p[slot][2] + node.of[1] * p[slot + 1][2] + node.of[2] * p[slot + 2][2];
            double depth = fabs(z) - limit;
            if (depth > 0) {
                double push = m->support_stiffness * patch->rest_length[slot] * depth;
                energy += 0.5 * push * depth;
                push_node(work, &node, slot, (ks_vec3){0, 0, -copysign(push, z)});
            }
        }
    }
    return energy;
}

static double add_weight_and_obstacles(const ks_material *m, const ks_scene *scene,
                                       const ks_patch *patch, ks_workspace *work) {
    const ks_weights node = ks_basis_weights(m->model.basis, 0, 0);
    const ks_double_quad *p = work->position;
    double energy = 0;
    for (int32_t slot = 0; slot < patch->own_slots; slot++) {
        double rest = patch->rest_length[slot];
        if (rest == 0) {
            continue;
        }
        ks_double_quad sum =
            p[slot] * node.of[0] + p[slot + 1] * node.of[1] + p[slot + 2] * node.of[2];
        ks_vec3 at = {sum[0], sum[1], sum[2]};
        ks_vec3 force = ks_scale(scene->gravity, m->linear_density * rest);
        energy -= ks_dot(force, at);
        for (int i = 0; i < scene->obstacle_count; i++) {
            ks_vec3 normal;
            double depth =
                m->diameter / 2 - ks_obstacle_distance(&scene->obstacles[i], at, &normal);
            if (depth > 0) {
                double push = OBSTACLE_FIRMNESS * m->support_stiffness * rest * depth;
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
    if (scene->gap > 0) {
        energy[KS_EXTERNAL_ENERGY] += add_plates(material, scene, patch, work);
    }
    if (scene->obstacle_count > 0 || ks_norm(scene->gravity) > 0) {
        energy[KS_EXTERNAL_ENERGY] += add_weight_and_obstacles(material, scene, patch, work);
    }
}
