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

void ks_floats_from(const ks_layout *layout, const ks_vec3 *source, float *vector) {
    narrow((const double *)source, length_of(layout), vector);
}

static float dot_strip(const float *a, const float *b, size_t count) {
    const size_t stride = (size_t)UNROLL * KS_LANES;
    ks_wide sums[UNROLL] = {{0}};
    size_t i = 0;
    for (; i + stride <= count; i += stride) {
        for (size_t k = 0; k < UNROLL; k++) {
            sums[k] = ks_fma(ks_load(a + i + k * KS_LANES), ks_load(b + i + k * KS_LANES), sums[k]);
        }
    }
    float sum = ks_lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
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
            for (int v = 0; v < count; v++) {
                ks_sum_add(&sums[v], dot_strip(strip, vectors[v] + at, length));
            }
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
