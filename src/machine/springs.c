#include "machine/springs.h"

#include <math.h>

#include "base/vec3.h"

enum { MOST_SWEEPS = 600, FEWEST_SWEEPS = 20 };
static const double MOST_WORK = 3e8; /* sweeps times springs */
static const float OVER_RELAXATION = 1.7F, SETTLED = 0.002F;

/* The springs at each value. */
typedef struct incidence {
    size_t *first;
    int32_t *springs;
} incidence;

static incidence find_incidence(const ks_springs *springs, int32_t count, ks_pool *pool) {
    incidence at = {KS_NEW(pool, size_t, count + 2),
                    KS_NEW(pool, int32_t, 2 * springs->list.count)};
    if (pool->refused_bytes > 0) {
        return at;
    }
    const ks_spring *list = springs->list.items;
    for (size_t i = 0; i < springs->list.count; i++) {
        at.first[list[i].from + 2]++;
        at.first[list[i].to + 2]++;
    }
    for (int32_t value = 0; value < count; value++) {
        at.first[value + 2] += at.first[value + 1];
    }
    for (size_t i = 0; i < springs->list.count; i++) {
        at.springs[at.first[list[i].from + 1]++] = (int32_t)i;
        at.springs[at.first[list[i].to + 1]++] = (int32_t)i;
    }
    return at;
}

void ks_springs_stack(const ks_springs *springs, float *values, int32_t count, ks_pool *scratch) {
    const incidence at = find_incidence(springs, count, scratch);
    for (int32_t value = 0; scratch->refused_bytes == 0 && value < count; value++) {
        for (size_t i = at.first[value]; i < at.first[value + 1]; i++) {
            const ks_spring *s = &springs->list.items[at.springs[i]];
            if (s->to == value && isfinite(s->least)) {
                values[value] = fmaxf(values[value], values[s->from] + fmaxf(s->least, s->rest));
            }
        }
    }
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

/* Returns how far it moved. */
static float ease_value(const ks_springs *springs, incidence at, float *values, int32_t value) {
    const float own = values[value];
    float pull = 0;
    float stiffness = 0;
    float low = -INFINITY;
    float high = INFINITY;
    for (size_t i = at.first[value]; i < at.first[value + 1]; i++) {
        const ks_spring *s = &springs->list.items[at.springs[i]];
        const float span = values[s->to] - values[s->from];
        const float room = span - s->least;
        stiffness += s->stiffness;
        if (s->to == value) {
            pull += s->stiffness * (s->rest - span);
            low = -room > low ? -room : low;
        } else {
            pull -= s->stiffness * (s->rest - span);
            high = room < high ? room : high;
        }
    }
    const float wish = stiffness > 0 ? OVER_RELAXATION * pull / stiffness : 0;
    const float move = low > high ? (low + high) / 2 : (float)ks_clamp(wish, low, high);
    values[value] = own + move;
    return fabsf(move);
}

bool ks_springs_ease(ks_springs *springs, float *values, int32_t count, ks_error *error) {
    const incidence at = find_incidence(springs, count, &springs->pool);
    const bool ok = ks_pool_check(&springs->pool, error);
    const int sweeps =
        (int)ks_clamp(MOST_WORK / (double)(springs->list.count + 1), FEWEST_SWEEPS, MOST_SWEEPS);
    for (int sweep = 0; ok && sweep < sweeps && clear_stops(springs, values) > SETTLED;) {
        sweep++;
    }
    float moved = INFINITY;
    for (int sweep = 0; ok && sweep < sweeps && moved > SETTLED; sweep++) {
        moved = 0;
        for (int32_t i = 0; i < count; i++) {
            moved = fmaxf(moved, ease_value(springs, at, values, sweep % 2 ? count - 1 - i : i));
        }
    }
    ks_pool_release(&springs->pool);
    *springs = (ks_springs){0};
    return ok;
}
