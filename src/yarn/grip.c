/* Springs that keep yarn where it was knitted.
 *
 * At each of a stitch's two interlocks, the touching material points may slip along a strand. A
 * loop that changes shape symmetrically slips by opposite amounts on its two sides, so a spring on
 * the sum resists only the transport of yarn through the stitch. */
#include "yarn/kernels.h"

static const float TINY = 1e-12F;

static float dot(ks_quad a, ks_quad b) {
    ks_quad product = a * b;
    return product[0] + product[1] + product[2];
}

static ks_quad between(const ks_workspace *work, int32_t from, int32_t to) {
    return ks_narrow(work->position[to] - work->position[from]);
}

static float add_grip(const ks_grip *grip, float stiffness, ks_workspace *work) {
    const int32_t *own = grip->slots[0];
    const int32_t *parent = grip->slots[1];
    ks_quad gap[2] = {between(work, parent[0], own[0]), between(work, parent[1], own[1])};
    ks_quad on_gap[2] = {{0}, {0}};
    float energy = 0;
    for (int strand = 0; strand < 2; strand++) {
        const int32_t *at = grip->slots[strand];
        ks_quad chord[2] = {between(work, at[0] - 1, at[0] + 1),
                            between(work, at[1] - 1, at[1] + 1)};
        float slip = (dot(gap[0], chord[0]) + dot(gap[1], chord[1])) * grip->half_inverse[strand];
        float pull = stiffness * slip * grip->half_inverse[strand];
        energy += 0.5F * stiffness * slip * slip;
        for (int side = 0; side < 2; side++) {
            on_gap[side] += chord[side] * pull;
            work->force[at[side] + 1] -= gap[side] * pull;
            work->force[at[side] - 1] += gap[side] * pull;
        }
    }
    for (int side = 0; side < 2; side++) {
        work->force[own[side]] -= on_gap[side];
        work->force[parent[side]] += on_gap[side];
    }
    return energy;
}

/* A set loop resists twisting its head against its feet, and leaning sideways. Both vanish in a
 * symmetric loop, so they steady a fabric without moving its gauge. */
static float add_posture(const ks_posture *p, float stiffness, ks_workspace *work) {
    ks_quad feet = between(work, p->neck[0], p->neck[1]);
    ks_quad head = between(work, p->shoulder[0], p->shoulder[1]);
    ks_quad rise = 2 * between(work, p->neck[0], p->shoulder[0]) + (head - feet);
    ks_quad inverse =
        1 / ks_quad_sqrt((ks_quad){dot(feet, feet), dot(head, head), dot(rise, rise), 1} + TINY);
    feet *= inverse[0];
    head *= inverse[1];
    rise *= inverse[2];
    float aligned = dot(feet, head);
    float lean = dot(rise, head);
    inverse *= stiffness;
    ks_quad on_feet = (head - feet * aligned) * inverse[0];
    ks_quad on_head = ((feet - head * aligned) - (rise - head * lean) * lean) * inverse[1];
    ks_quad on_rise = (rise * lean - head) * (lean * inverse[2]);
    work->force[p->neck[1]] += on_feet - on_rise;
    work->force[p->neck[0]] -= on_feet + on_rise;
    work->force[p->shoulder[1]] += on_head + on_rise;
    work->force[p->shoulder[0]] -= on_head - on_rise;
    return 0.5F * stiffness * (dot(feet - head, feet - head) + lean * lean);
}

static float add_tie(const ks_tie *tie, float stiffness, ks_workspace *work) {
    ks_quad apart = between(work, tie->slots[0], tie->slots[1]);
    float distance = sqrtf(dot(apart, apart) + TINY);
    float extension = distance - (float)tie->length;
    ks_quad pull = apart * (stiffness * extension / distance);
    work->force[tie->slots[0]] += pull;
    work->force[tie->slots[1]] -= pull;
    return 0.5F * stiffness * extension * extension;
}

void ks_add_grips_and_ties(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                           double *energy) {
    double total = 0;
    for (int32_t i = 0; i < patch->grip_count && material->grip_stiffness > 0; i++) {
        total += add_grip(&patch->grips[i], (float)material->grip_stiffness, work);
    }
    for (int32_t i = 0; i < patch->posture_count && material->posture_stiffness > 0; i++) {
        total += add_posture(&patch->postures[i], (float)material->posture_stiffness, work);
    }
    for (int32_t i = 0; i < patch->tie_count; i++) {
        total += add_tie(&patch->ties[i], (float)material->tie_stiffness, work);
    }
    energy[KS_GRIP_ENERGY] += total;
}
