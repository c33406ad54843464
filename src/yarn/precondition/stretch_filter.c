/* If J gives the stretch of each segment, the exact filter is 1 - J'(J J')^-1 J. J J' is a narrow
 * band along the yarn, and well conditioned wherever the yarn is bent, so a few Chebyshev steps
 * stand in for its inverse. They reach no further than a strand's margins, so blocks leave no
 * seams. */
#include "yarn/precondition/stretch_filter.h"

#include "solve/float_vectors.h"

enum { POINTS = 4, BANDS = POINTS - 1, STEPS = KS_STRAND_MARGIN / BANDS };

/* The eigenvalues that are filtered, with the band's diagonal as 1. Lesser ones are soft anyway. */
static const double LEAST = 0.25, GREATEST = 2.1;

static const float TINY = 1e-12F;

/* A row has a float for each point or segment of a strand, and zeros for a few before and after. */
enum {
    PACKED = 0, /* three rows, for points that lie one after another */
    POSITION = 3,
    VECTOR = 6,
    GRADIENT = 9, /* of a segment's length, at each of its points */
    BAND = GRADIENT + 3 * POINTS,
    INVERSE_DIAGONAL = BAND + BANDS,
    STRETCH,
    TENSION, /* two rows, which take turns */
    ROWS = TENSION + 2
};

/* Passed by value, so that a store to a row cannot seem to move the others. */
typedef struct table {
    float *first;
    size_t row_length;
} table;

KS_KERNEL table table_of(const ks_stretch_filter *f) {
    return (table){f->rows + KS_LANES, f->row_length};
}

KS_KERNEL float *row(table t, int number) {
    return t.first + (size_t)number * t.row_length;
}

KS_KERNEL ks_rows rows(table t, int first) {
    return (ks_rows){row(t, first), row(t, first + 1), row(t, first + 2)};
}

/* Lays a strand's points in rows, from `vector` or else from the yarn's position. */
static void unpack(const ks_stretch_filter *f, const ks_strand *strand, const float *vector,
                   const float *margins, ks_rows to) {
    const table t = table_of(f);
    float *end = row(t, PACKED);
    margins += 3 * strand->first_margin;
    memcpy(end, margins, (size_t)strand->margins[0] * sizeof(float[3]));
    end += 3 * (size_t)strand->margins[0];
    const ks_point_run *run = f->strands.runs.items + strand->first_run;
    for (const ks_point_run *last = run + strand->run_count; run < last; run++) {
        if (vector != NULL) {
            memcpy(end, vector + 3 * (size_t)run->first, (size_t)run->count * sizeof(float[3]));
        } else {
            ks_floats_from(f->yarn->position + run->first, 0, run->count, end);
        }
        end += 3 * (size_t)run->count;
    }
    memcpy(end, margins + 3 * (size_t)strand->margins[0],
           (size_t)strand->margins[1] * sizeof(float[3]));
    end += 3 * (size_t)strand->margins[1];
    memset(end, 0, 2 * (size_t)KS_LANES * sizeof(float[3]));
    int32_t at = 0;
    for (const float *from = row(t, PACKED); from < end + 3 * (size_t)KS_LANES; at += KS_LANES) {
        ks_quad points[KS_LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++, from += 3) {
            memcpy(&points[lane], from, sizeof *points);
        }
        ks_rows_store(to, at, ks_from_quads(points));
    }
}

/* By Simpson's rule, as the rod kernel has it. Lanes beyond `segments` get zeros. */
static void find_gradients(table t, const ks_material *m, int32_t segments) {
    static const float WEIGHTS[3] = {1.0F / 6, 4.0F / 6, 1.0F / 6};
    const ks_rows position = rows(t, POSITION);
    const ks_rows vector = rows(t, VECTOR);
    for (int32_t at = 0; at < segments + BANDS; at += KS_LANES) {
        ks_wide3 step[3];
        ks_wide3 on_step[3] = {0};
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            step[k] =
                ks_wide3_sub(ks_rows_load(position, at + k + 1), ks_rows_load(position, at + k));
        }
        const ks_wide exists =
            ks_where_greater(ks_splat((float)(segments - at)), KS_LANE_NUMBERS, ks_splat(1));
#pragma GCC unroll 3
        for (int node = 0; node < 3; node++) {
            const ks_wide *of = m->velocity[node * (m->quadrature_count / 2)];
            ks_wide3 v = ks_wide3_fma(step[1], of[1], ks_wide3_scale(step[0], of[0]));
            v = ks_wide3_fma(step[2], of[2], v);
            v = ks_wide3_scale(v, exists * WEIGHTS[node] / ks_wide_sqrt(ks_wide3_dot(v, v) + TINY));
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) {
                on_step[k] = ks_wide3_fma(v, of[k], on_step[k]);
            }
        }
        ks_wide diagonal = ks_splat(TINY);
        ks_wide stretch = ks_splat(0);
#pragma GCC unroll 4
        for (int k = 0; k < POINTS; k++) {
            const ks_wide3 gradient = ks_wide3_sub(k > 0 ? on_step[k - 1] : ks_wide3_zero(),
                                                   k < 3 ? on_step[k] : ks_wide3_zero());
            ks_rows_store(rows(t, GRADIENT + 3 * k), at, gradient);
            diagonal += ks_wide3_dot(gradient, gradient);
            stretch += ks_wide3_dot(gradient, ks_rows_load(vector, at + k));
        }
        ks_store(row(t, INVERSE_DIAGONAL) + at, exists / diagonal);
        ks_store(row(t, STRETCH) + at, stretch);
    }
}

/* Band b couples a segment to the one b + 1 further on. Also takes the first step, from zero. */
static void find_bands(table t, int32_t segments, float pace) {
    for (int32_t at = 0; at < segments + BANDS; at += KS_LANES) {
#pragma GCC unroll 3
        for (int apart = 1; apart <= BANDS; apart++) {
            ks_wide sum = ks_splat(0);
#pragma GCC unroll 3
            for (int k = apart; k < POINTS; k++) {
                sum += ks_wide3_dot(ks_rows_load(rows(t, GRADIENT + 3 * k), at),
                                    ks_rows_load(rows(t, GRADIENT + 3 * (k - apart)), at + apart));
            }
            ks_store(row(t, BAND + apart - 1) + at, sum);
        }
        ks_store(row(t, TENSION) + at,
                 ks_load(row(t, STRETCH) + at) * ks_load(row(t, INVERSE_DIAGONAL) + at) * pace);
    }
}

static void improve(table t, int32_t segments, float pace, const float *tension, float *better) {
    for (int32_t at = 0; at < segments + BANDS; at += KS_LANES) {
        ks_wide left = ks_load(row(t, STRETCH) + at);
#pragma GCC unroll 3
        for (int apart = 1; apart <= BANDS; apart++) {
            const float *band = row(t, BAND + apart - 1) + at;
            left = ks_fma(-ks_load(band), ks_load(tension + at + apart), left);
            left = ks_fma(-ks_load(band - apart), ks_load(tension + at - apart), left);
        }
        ks_store(better + at, ks_fma(left, ks_load(row(t, INVERSE_DIAGONAL) + at) * pace,
                                     ks_load(tension + at) * (1 - pace)));
    }
}

static void apply_tensions(const ks_stretch_filter *f, const ks_strand *strand,
                           const float *tension, float *vector) {
    const table t = table_of(f);
    float *to = row(t, PACKED);
    for (int32_t at = strand->margins[0], end = at + strand->point_count; at < end;
         at += KS_LANES) {
        ks_wide3 sum = ks_rows_load(rows(t, VECTOR), at);
#pragma GCC unroll 4
        for (int k = 0; k < POINTS; k++) {
            sum = ks_wide3_fma(ks_rows_load(rows(t, GRADIENT + 3 * k), at - k),
                               -ks_load(tension + at - k), sum);
        }
        ks_quad points[KS_LANES];
        ks_to_quads(sum, points);
#pragma GCC unroll 8
        for (int lane = 0; lane < KS_LANES; lane++, to += 3) {
            memcpy(to, &points[lane], sizeof *points);
        }
    }
    const float *from = row(t, PACKED);
    const ks_point_run *run = f->strands.runs.items + strand->first_run;
    for (const ks_point_run *last = run + strand->run_count; run < last; run++) {
        memcpy(vector + 3 * (size_t)run->first, from, (size_t)run->count * sizeof(float[3]));
        from += 3 * (size_t)run->count;
    }
}

void ks_filter_block(const ks_stretch_filter *f, int owned, float *vector) {
    const table t = table_of(f);
    float paces[STEPS];
    for (int i = 0; i < STEPS; i++) { /* the inverses of a Chebyshev polynomial's roots */
        paces[i] =
            (float)(2 / (GREATEST + LEAST + (GREATEST - LEAST) * cos(KS_PI * (i + 0.5) / STEPS)));
    }
    for (size_t s = f->strands.first[owned]; s < f->strands.first[owned + 1]; s++) {
        const ks_strand *strand = &f->strands.all.items[s];
        const int32_t segments =
            strand->margins[0] + strand->point_count + strand->margins[1] - BANDS;
        unpack(f, strand, NULL, f->margin_position, rows(t, POSITION));
        unpack(f, strand, vector, f->margin_vector, rows(t, VECTOR));
        find_gradients(t, &f->yarn->material, segments);
        find_bands(t, segments, paces[0]);
        for (int i = 1; i < STEPS; i++) {
            improve(t, segments, paces[i], row(t, TENSION + (i + 1) % 2), row(t, TENSION + i % 2));
        }
        apply_tensions(f, strand, row(t, TENSION + (STEPS + 1) % 2), vector);
    }
}

static void fetch_doubles(const ks_stretch_filter *f, const ks_vec3 *own, float *margins) {
    const ks_index owned = f->yarn->layout.point_count;
    const ks_vec3 *ghosts = f->ghosts;
    ks_halo_fetch(f->strands.halo, (const double *)own, f->ghosts, 3);
    for (size_t i = 0; i < f->strands.margin_count; i++) {
        const ks_index point = f->strands.margin_points[i];
        ks_floats_from(point < owned ? own + point : ghosts + (point - owned), 0, 1,
                       margins + 3 * i);
    }
}

void ks_filter_fetch_forces(ks_stretch_filter *f, const ks_vec3 *force) {
    fetch_doubles(f, f->yarn->position, f->margin_position);
    fetch_doubles(f, force, f->margin_vector);
}

void ks_filter_fetch_motions(ks_stretch_filter *f, const float *motion) {
    const size_t owned = (size_t)f->yarn->layout.point_count;
    const float *ghosts = f->ghosts;
    ks_halo_fetch_floats(f->strands.halo, motion, f->ghosts, 3);
    for (size_t i = 0; i < f->strands.margin_count; i++) {
        const size_t point = (size_t)f->strands.margin_points[i];
        memcpy(f->margin_vector + 3 * i,
               point < owned ? motion + 3 * point : ghosts + 3 * (point - owned), sizeof(float[3]));
    }
}

bool ks_stretch_filter_create(ks_stretch_filter *f, ks_yarn *yarn, ks_error *error) {
    *f = (ks_stretch_filter){.yarn = yarn};
    if (!ks_find_strands(&f->strands, yarn, error)) {
        return false;
    }
    ks_pool *pool = &yarn->pool;
    f->row_length = ((size_t)f->strands.longest / KS_LANES + 5) * KS_LANES;
    f->rows = KS_NEW(pool, float, ROWS * f->row_length);
    f->margin_position = KS_NEW(pool, float, 3 * f->strands.margin_count);
    f->margin_vector = KS_NEW(pool, float, 3 * f->strands.margin_count);
    f->ghosts = KS_NEW(pool, ks_vec3, ks_halo_ghost_count(f->strands.halo));
    return ks_team_agree(yarn->layout.team, ks_pool_check(pool, error), error);
}

void ks_stretch_filter_release(ks_stretch_filter *filter) {
    ks_halo_destroy(filter->strands.halo);
}
