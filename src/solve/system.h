/* A distributed set of points with forces on them: all that the solvers know of yarn or sheet.
 * Arrays hold this rank's points only. Every call is collective, and a failure is agreed. */
#ifndef KS_SOLVE_SYSTEM_H
#define KS_SOLVE_SYSTEM_H

#include "base/vec3.h"
#include "parallel/layout.h"

typedef enum ks_energy_term {
    KS_STRETCH_ENERGY,
    KS_BEND_ENERGY,
    KS_CONTACT_ENERGY,
    KS_GRIP_ENERGY,     /* with postures, hinges and ties */
    KS_EXTERNAL_ENERGY, /* supports, pins, weight and loads */
    KS_ENERGY_TERMS
} ks_energy_term;

/* Of the whole system; the same bits on every rank. */
typedef struct ks_evaluation {
    double energy[KS_ENERGY_TERMS];
    double total_energy;
    double residual;      /* root-mean-square force on a point, over force_scale */
    double width, length; /* a cheap measure of the outline */
    double clearance;     /* that all strands keep between them. It is not stored */
} ks_evaluation;

typedef struct ks_system {
    const ks_layout *layout;
    void *model;
    double force_scale;  /* a typical force on a point */
    double length_scale; /* the yarn's diameter or the particles' spacing */

    /* With `velocity` NULL, only the conservative forces. `evaluation` may be NULL. */
    bool (*forces)(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                   ks_vec3 *force, ks_evaluation *evaluation, ks_error *error);

    /* For time stepping: replaces forces with accelerations. */
    void (*divide_by_mass)(void *model, ks_vec3 *force);

    /* For time stepping: each point's lumped mass, from which kinetic energy is found. */
    const double *mass;

    /* For time stepping, or NULL: enforces hard limits after a step from `before`. */
    bool (*constrain)(void *model, double step, const ks_vec3 *before, ks_vec3 *position,
                      ks_vec3 *velocity, ks_error *error);

    /* For minimising: applies a symmetric, positive guess at the inverse Hessian, which changes
     * only slowly with the position. `pull` gets three floats a point. */
    void (*precondition)(void *model, const ks_vec3 *force, float *pull);

    /* The most that `direction` moves two points that could meet against each other, on this rank's
     * blocks, from where the forces were last found. If that is under `enough`, it may return that
     * instead. Time stepping takes NULL. */
    double (*relative_motion)(void *model, const float *direction, double enough);

    /* For minimising, or NULL. Strands nearer than `room` are few, and are followed one by one:
     * this is the greatest share of its gap by which `direction` closes such a pair on this rank.
     */
    double (*closing_share)(void *model, const float *direction);
    double room;
} ks_system;

#endif
