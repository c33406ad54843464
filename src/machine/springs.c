/* Nesterov's accelerated descent. A stop is a one-sided spring, whose preload is raised until it
 * holds: the augmented Lagrangian method. */
#include "machine/springs.h"

#include <math.h>

#include "base/vec3.h"

enum { MOST_STEPS = 6000, FEWEST_STEPS = 40, STEPS_A_PRELOAD = 40, MOST_CLEARINGS = 200 };
static const double MOST_WORK = 1.2e9; /* steps times springs */
static const float STOP_STIFFNESS = 10, SETTLED = 3e-4F, CLEAR = 0.01F;

typedef struct descent {
    const ks_springs *springs;
    int32_t count;
    float *values, *ahead, *force, *compliance;
    float *preload; /* of each spring's stop, as a length */
} descent;

void ks_springs_stack(const ks_springs *springs, float *values, int32_t count, bool to_rest,
                      ks_pool *scratch) {
    size_t *latest = KS_NEW(scratch, size_t, count); /* spring to each value, from 1 */
    size_t *earlier = KS_NEW(scratch, size_t, springs->list.count);
    for (size_t i = 0; scratch->refused_bytes == 0 && i < springs->list.count; i++) {
        earlier[i] = latest[springs->list.items[i].to];
        latest[springs->list.items[i].to] = i + 1;
    }
    for (int32_t value = 0; scratch->refused_bytes == 0 && value < count; value++) {
        for (size_t i = latest[value]; i > 0; i = earlier[i - 1]) {
            const ks_spring *s = &springs->list.items[i - 1];
            if (isfinite(s->least)) {
                values[value] =
                    fmaxf(values[value],
                          values[s->from] + (to_rest ? fmaxf(s->least, s->rest) : s->least));
            }
        }
    }
}

static float positive_part(float value) {
    return value > 0 ? value : 0;
}

static void add_forces(const descent *d) {
    for (size_t i = 0; i < d->springs->list.count; i++) {
        const ks_spring *s = &d->springs->list.items[i];
        const float span = d->ahead[s->to] - d->ahead[s->from];
        const float push = s->stiffness * (s->rest - span) +
                           STOP_STIFFNESS * positive_part(s->least + d->preload[i] - span);
        d->force[s->to] += push;
        d->force[s->from] -= push;
    }
}

/* Returns the greatest move. `power` is negative if the momentum has overshot. */
static float step(const descent *d, float momentum, double *power) {
    float greatest = 0;
    *power = 0;
    add_forces(d);
    for (int32_t i = 0; i < d->count; i++) {
        const float force = d->force[i] - d->springs->grounding * d->ahead[i];
        const float move = d->ahead[i] + d->compliance[i] * force - d->values[i];
        *power += move * force;
        greatest = fabsf(move) > greatest ? fabsf(move) : greatest;
        d->values[i] += move;
        d->ahead[i] = d->values[i] + momentum * move;
        d->force[i] = 0;
    }
    return greatest;
}

/* Returns how far the worst stop is passed. */
static float raise_preloads(const descent *d) {
    float worst = 0;
    for (size_t i = 0; i < d->springs->list.count; i++) {
        const ks_spring *s = &d->springs->list.items[i];
        const float lack = s->least - (d->values[s->to] - d->values[s->from]);
        d->preload[i] = positive_part(d->preload[i] + lack / 2);
        worst = lack > worst ? lack : worst;
    }
    return worst;
}

static float clear_stops(const ks_springs *springs, float *values) {
    float worst = 0;
    for (size_t i = 0; i < springs->list.count; i++) {
        const ks_spring *s = &springs->list.items[i];
        const float lack = s->least - (values[s->to] - values[s->from]);
        if (lack > 0) {
            values[s->to] += lack / 2;
            values[s->from] -= lack / 2;
            worst = lack > worst ? lack : worst;
        }
    }
    return worst;
}

static void descend(const descent *d, int steps) {
    for (size_t i = 0; i < d->springs->list.count; i++) {
        const ks_spring *s = &d->springs->list.items[i];
        const float stiffness = s->stiffness + (isfinite(s->least) ? STOP_STIFFNESS : 0);
        d->compliance[s->from] += stiffness;
        d->compliance[s->to] += stiffness;
    }
    for (int32_t i = 0; i < d->count; i++) {
        d->compliance[i] =
            d->compliance[i] > 0 ? 1 / (2 * d->compliance[i] + d->springs->grounding) : 0;
        d->ahead[i] = d->values[i];
    }
    float run = 0;
    for (int taken = 1; taken <= steps; taken++) {
        double power;
        const float move = step(d, run / (run + 3), &power);
        run = power < 0 ? 0 : run + 1;
        if (taken % STEPS_A_PRELOAD == 0 && raise_preloads(d) < CLEAR && move < SETTLED) {
            return;
        }
    }
}

static int steps_for(const ks_springs *springs) {
    return (int)ks_clamp(MOST_WORK / (double)(springs->list.count + 1), FEWEST_STEPS, MOST_STEPS);
}

bool ks_springs_ease(ks_springs *springs, float *values, int32_t count, ks_error *error) {
    ks_pool scratch = {0};
    const descent d = {springs,
                       count,
                       values,
                       KS_NEW(&scratch, float, count),
                       KS_NEW(&scratch, float, count),
                       KS_NEW(&scratch, float, count),
                       KS_NEW(&scratch, float, springs->list.count)};
    const bool ok = ks_pool_check(&springs->pool, error) && ks_pool_check(&scratch, error);
    const int steps = steps_for(springs);
    if (ok) {
        descend(&d, steps);
    }
    for (int pass = 0; ok && pass < ks_min(steps, MOST_CLEARINGS); pass++) {
        if (clear_stops(springs, values) < CLEAR) {
            break;
        }
    }
    ks_pool_release(&scratch);
    return ok;
}

/* Each end of a spring may take half of the room that its stop leaves. */
static void find_room(const descent *d, float *below, float *above) {
    for (int32_t i = 0; i < d->count; i++) {
        below[i] = above[i] = INFINITY;
    }
    for (size_t i = 0; i < d->springs->list.count; i++) {
        const ks_spring *s = &d->springs->list.items[i];
        const float span = d->values[s->to] - d->values[s->from];
        const float room = positive_part(span - s->least) / 2;
        below[s->to] = room < below[s->to] ? room : below[s->to];
        above[s->from] = room < above[s->from] ? room : above[s->from];
        d->force[s->to] += s->stiffness * (s->rest - span);
        d->force[s->from] -= s->stiffness * (s->rest - span);
    }
}

void ks_springs_smooth(const ks_springs *springs, float *values, int32_t count, ks_pool *scratch) {
    const descent d = {springs, count, values, .force = KS_NEW(scratch, float, count)};
    float *stiffness = KS_NEW(scratch, float, count);
    float *below = KS_NEW(scratch, float, count);
    float *above = KS_NEW(scratch, float, count);
    if (scratch->refused_bytes > 0) {
        return;
    }
    for (size_t i = 0; i < springs->list.count; i++) {
        stiffness[springs->list.items[i].from] += springs->list.items[i].stiffness;
        stiffness[springs->list.items[i].to] += springs->list.items[i].stiffness;
    }
    float greatest = INFINITY;
    for (int pass = 0; pass < steps_for(springs) / 4 && greatest > 3 * SETTLED; pass++) {
        find_room(&d, below, above);
        greatest = 0;
        for (int32_t i = 0; i < count; i++) {
            const float wish = stiffness[i] > 0 ? 0.8F * d.force[i] / stiffness[i] : 0;
            const float move = (float)ks_clamp(wish, -below[i], above[i]);
            greatest = fabsf(move) > greatest ? fabsf(move) : greatest;
            values[i] += move;
            d.force[i] = 0;
        }
    }
}
