#include "solve/float_vectors.h"

#include "base/wide.h"

/* Floats handled at a time: long enough to stream, and short enough to stay in the first cache. */
enum { STRIP = 1024, UNROLL = 4 };

static size_t length_of(const ks_layout *layout) {
    return 3 * (size_t)layout->point_count;
}

static void narrow(const double *restrict from, size_t count, float *restrict to) {
    for (size_t i = 0; i < count; i++) {
        to[i] = (float)from[i];
    }
}

void ks_floats_from(const ks_vec3 *source, ks_index first, ks_index end, float *vector) {
    narrow((const double *)(source + first), 3 * (size_t)(end - first), vector + 3 * (size_t)first);
}

void ks_floats_add(const ks_vec3 *source, ks_index first, ks_index end, float weight, float kept,
                   float *vector) {
    const double *coordinates = (const double *)source;
    for (size_t i = 3 * (size_t)first; i < 3 * (size_t)end; i++) {
        vector[i] = kept * vector[i] + weight * (float)coordinates[i];
    }
}

/* All the vectors advance together, which lets memory stream them side by side. */
static void dot_strip(const float *strip, const float *const *vectors, int count, size_t at,
                      size_t length, ks_sum *sums) {
    const size_t stride = (size_t)UNROLL * KS_LANES;
    const size_t whole = length - length % stride;
    ks_wide totals[KS_MAX_FLOAT_VECTORS];
    memset(totals, 0, (size_t)count * sizeof *totals);
    for (size_t i = 0; i < whole; i += stride) {
        for (int v = 0; v < count; v++) {
            ks_wide part = totals[v];
            for (size_t k = i; k < i + stride; k += KS_LANES) {
                part = ks_fma(ks_load(strip + k), ks_load(vectors[v] + at + k), part);
            }
            totals[v] = part;
        }
    }
    for (int v = 0; v < count; v++) {
        float sum = ks_lane_sum(totals[v]);
        for (size_t i = whole; i < length; i++) {
            sum += strip[i] * vectors[v][at + i];
        }
        ks_sum_add(&sums[v], sum);
    }
}

void ks_floats_dot(const ks_layout *layout, const ks_vec3 *source, const float *const *vectors,
                   int count, double *dots) {
    ks_sum sums[KS_MAX_FLOAT_VECTORS];
    memset(sums, 0, (size_t)count * sizeof *sums);
    /* Strips start afresh with each block, so that their rounding does not depend on the ranks. */
    for (int block = 0; block < layout->owned_count; block++) {
        size_t end = 3 * (size_t)layout->first_index[block + 1];
        for (size_t at = 3 * (size_t)layout->first_index[block]; at < end; at += STRIP) {
            size_t length = end - at < STRIP ? end - at : STRIP;
            float strip[STRIP];
            narrow((const double *)source + at, length, strip);
            dot_strip(strip, vectors, count, at, length, sums);
        }
    }
    ks_team_reduce(layout->team, sums, count, NULL, 0);
    for (int v = 0; v < count; v++) {
        dots[v] = ks_sum_value(&sums[v]);
    }
}

void ks_floats_combine(const ks_layout *layout, const float *const *vectors, const double *weights,
                       int count, float *sum) {
    ks_wide wide_weights[KS_MAX_FLOAT_VECTORS];
    for (int v = 0; v < count; v++) {
        wide_weights[v] = ks_splat((float)weights[v]);
    }
    for (size_t i = 0; i < length_of(layout); i += KS_LANES) {
        ks_wide total = ks_splat(0);
        for (int v = 0; v < count; v++) {
            total = ks_fma(wide_weights[v], ks_load(vectors[v] + i), total);
        }
        ks_store(sum + i, total);
    }
}

void ks_floats_advance(const ks_layout *layout, ks_vec3 *position, const float *direction,
                       double step) {
    double *coordinates = (double *)position;
    size_t length = length_of(layout);
    for (size_t i = 0; i < length; i++) {
        coordinates[i] += step * direction[i];
    }
}
