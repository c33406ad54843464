/* A system with known answers: unit masses on a taut string with fixed ends, over a floor. */
#ifndef KS_TESTS_CHAIN_H
#define KS_TESTS_CHAIN_H

#include <string.h>

#include "parallel/halo.h"
#include "solve/dynamics.h"
#include "unit/team_test.h"

enum { CHAIN_POINTS = 11 };

typedef struct chain {
    double stiffness, damping, gravity;
    double floor_stiffness; /* below z = -1 */
    double shaking;         /* a force along y, times the first mode and sin(time) */
    int block;              /* points; 4 unless given */
    ks_team team;
    ks_layout layout;
    ks_halo *halo;
    ks_system system;
    ks_solver solver;
    ks_vec3 position[CHAIN_POINTS]; /* displacement, of this rank's points */
    double mass[CHAIN_POINTS];
} chain;

static inline double mode_shape(int mode, ks_id id) {
    return sin(KS_PI * mode * (double)(id + 1) / (CHAIN_POINTS + 1));
}

static inline double mode_frequency(const chain *self, int mode) {
    return 2 * sqrt(self->stiffness) * sin(KS_PI * mode / (2 * (CHAIN_POINTS + 1)));
}

static inline bool chain_forces(void *model, double time, const ks_vec3 *position,
                                const ks_vec3 *velocity, ks_vec3 *force, ks_evaluation *evaluation,
                                ks_error *error) {
    (void)error;
    chain *self = model;
    ks_index count = self->layout.point_count;
    ks_vec3 padded[1 + CHAIN_POINTS] = {0}; /* index -1 is a fixed end */
    ks_vec3 *p = memcpy(padded + 1, position, (size_t)count * sizeof *p);
    ks_halo_fetch(self->halo, (double *)p, (double *)(p + count), 3);
    ks_sum sums[2] = {0};
    for (ks_index i = 0; i < count; i++) {
        ks_id id = id_of_index(&self->layout, i);
        ks_vec3 pull = ks_add(ks_sub(p[ks_halo_index_of(self->halo, id - 1)], p[i]),
                              ks_sub(p[ks_halo_index_of(self->halo, id + 1)], p[i]));
        force[i] = ks_add_scaled(ks_scale(pull, self->stiffness), velocity[i], -self->damping);
        force[i].y += self->shaking * mode_shape(1, id) * sin(time);
        force[i].z += self->floor_stiffness * ks_max(-1 - p[i].z, 0) - self->gravity;
        ks_sum_add(&sums[0], -self->stiffness * ks_dot(pull, p[i]) / 2);
        ks_sum_add(&sums[1], ks_dot(force[i], force[i]) / CHAIN_POINTS);
    }
    if (evaluation != NULL) {
        ks_team_reduce(&self->team, sums, 2, NULL, 0);
        *evaluation = (ks_evaluation){.total_energy = ks_sum_value(&sums[0]),
                                      .residual = sqrt(ks_sum_value(&sums[1]))};
    }
    return true;
}

static inline void chain_divide_by_mass(void *model, ks_vec3 *force) {
    (void)model;
    (void)force;
}

/* Plucks the first mode along x by `pluck`, and the last along z by a hundredth of that. */
static inline void chain_start(chain *self, ks_team team, double pluck,
                               ks_dynamics_options options) {
    ks_error error;
    self->team = team;
    ks_grid grid = {CHAIN_POINTS, 1, self->block > 0 ? self->block : 4, 1, false};
    assert_true(ks_layout_create(&self->layout, &self->team, grid, one_point_a_cell, NULL, &error));
    ks_id all[CHAIN_POINTS];
    for (int i = 0; i < CHAIN_POINTS; i++) {
        all[i] = i;
        self->mass[i] = 1;
    }
    for (ks_index i = 0; i < self->layout.point_count; i++) {
        ks_id id = id_of_index(&self->layout, i);
        self->position[i] =
            ks_scale((ks_vec3){mode_shape(1, id), 0, mode_shape(CHAIN_POINTS, id) / 100}, pluck);
    }
    assert_true(ks_halo_create(&self->halo, &self->layout, all, CHAIN_POINTS, 3, &error));
    self->system.layout = &self->layout;
    self->system.model = self;
    self->system.force_scale = self->system.length_scale = 1;
    self->system.forces = chain_forces;
    self->system.divide_by_mass = chain_divide_by_mass;
    self->system.mass = self->mass;
    assert_true(ks_dynamics_create(&self->solver, &self->system, self->position, &options, &error));
    assert_true(self->solver.start(self->solver.self, &error));
}

static inline ks_progress chain_progress(const chain *self) {
    return self->solver.progress(self->solver.self);
}

/* A part of the solver's state, by the name that a checkpoint gives it. */
static inline void *chain_field(const chain *self, const char *name) {
    ks_field fields[KS_MAX_FIELDS];
    int i = self->solver.fields(self->solver.self, fields) - 1;
    while (i > 0 && strcmp(fields[i].name, name) != 0) {
        i--;
    }
    assert_string_equal(fields[i].name, name);
    return fields[i].data;
}

static inline bool chain_run(chain *self, int64_t until_step, ks_error *error) {
    bool ok = true;
    while (ok && !chain_progress(self).converged && chain_progress(self).iterations < until_step) {
        ok = self->solver.step(self->solver.self, error);
    }
    return ok;
}

static inline ks_progress chain_finish(chain *self) {
    ks_error error;
    assert_true(chain_run(self, 1000000, &error));
    assert_true(chain_progress(self).converged);
    return chain_progress(self);
}

static inline void chain_release(chain *self) {
    self->solver.destroy(self->solver.self);
    ks_halo_destroy(self->halo);
    ks_layout_release(&self->layout);
}

#endif
