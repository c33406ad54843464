/* Copies between a rank's points and the workspace. */
#include "yarn/model.h"

/* Fills in the steps and offsets from the positions. */
static void prepare(const ks_patch *patch, ks_workspace *work) {
    const ks_workspace w = *work;
    const int32_t end = patch->slot_count;
    const ks_double_quad origin = w.position[0];
    w.position[end] = w.position[end - 1];
    for (int32_t slot = 0; slot < end; slot += KS_LANES) {
        ks_quad steps[KS_LANES];
        ks_quad offsets[KS_LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++) {
            steps[lane] = ks_narrow(w.position[slot + lane + 1] - w.position[slot + lane]);
            offsets[lane] = ks_narrow(w.position[slot + lane] - origin);
        }
        memcpy(w.step + slot, steps, sizeof steps);
        ks_rows_store(w.difference, slot, ks_from_quads(steps));
        ks_rows_store(w.offsets, slot, ks_from_quads(offsets));
    }
    ks_rows_store(w.difference, end, ks_wide3_zero());
    ks_rows_store(w.difference, end + KS_LANES, ks_wide3_zero());
}

static void shape_bights(const ks_patch *patch, float inverse_reach, ks_workspace *work) {
    for (int32_t i = 0; i < patch->bight_count; i++) {
        const ks_bight bight = patch->bights[i];
        const ks_double_quad *position = work->position + bight.first_slot;
        const ks_double_quad middle = work->position[ks_middle_slot(&bight)];
        const float *rest_length = patch->rest_length + bight.first_slot;
        ks_quad *points = work->shapes[i].points;
        int k = 0;
        for (; k < bight.segments; k++) {
            ks_quad point = ks_narrow(position[k] - middle) * inverse_reach;
            point[3] = rest_length[k];
            points[k] = point;
        }
        for (const int last = k + 2; k < KS_BIGHT_POINTS; k++) {
            points[k] = ks_narrow(position[k < last ? k : last] - middle) * inverse_reach;
        }
    }
}

void ks_gather_patch(ks_yarn *yarn, const ks_patch *patch, const ks_vec3 *position) {
    const ks_index owned = yarn->layout.point_count;
    const ks_vec3 *ghosts = yarn->ghost_position;
    const ks_index *points = patch->point;
    ks_double_quad *gathered = yarn->work.position;
    for (int32_t slot = 0, end = patch->slot_count; slot < end; slot++) {
        const ks_vec3 *p =
            points[slot] < owned ? &position[points[slot]] : &ghosts[points[slot] - owned];
        gathered[slot] = (ks_double_quad){p->x, p->y, p->z, 0};
    }
    for (int32_t slot = 0; patch->lattice != NULL && slot < patch->slot_count; slot++) {
        ks_vec3 p = ks_lattice_point(position[ks_pitch_point(yarn)], patch->lattice[slot].across,
                                     patch->lattice[slot].up);
        gathered[slot] += (ks_double_quad){p.x, p.y, 0, 0};
    }
    prepare(patch, &yarn->work);
    shape_bights(patch, yarn->material.inverse_reach, &yarn->work);
}

void ks_gather_velocities(ks_yarn *yarn, const ks_patch *patch, const ks_vec3 *velocity) {
    const ks_index owned = yarn->layout.point_count;
    for (int32_t slot = 0; slot < patch->slot_count; slot++) {
        ks_index point = patch->point[slot];
        ks_vec3 v = point < owned ? velocity[point] : yarn->ghost_velocity[point - owned];
        yarn->work.velocity[slot] = (ks_quad){(float)v.x, (float)v.y, (float)v.z, 0};
    }
}

/* Quantised forces add exactly, so it does not matter which block or rank adds first. */
void ks_scatter_forces(const ks_yarn *yarn, const ks_patch *patch, ks_vec3 *force) {
    const ks_index owned = yarn->layout.point_count;
    const ks_index *points = patch->point;
    const ks_quad *forces = yarn->work.force;
    const double rounder = ks_rounder(yarn->material.force_scale);
    ks_vec3 *ghosts = yarn->ghost_force;
    for (int32_t slot = 0, end = patch->slot_count; slot < end; slot++) {
        ks_vec3 *to = points[slot] < owned ? &force[points[slot]] : &ghosts[points[slot] - owned];
        ks_double_quad f = (ks_widen(forces[slot]) + rounder) - rounder;
        *to = ks_add(*to, (ks_vec3){f[0], f[1], f[2]});
    }
}
