#include "export/canvas.h"

#include <string.h>

#include "export/lanes.h"

void ks_canvas_make_room(ks_canvas *canvas, int most_rows, int reach, ks_pool *pool) {
    canvas->margin = (reach / KS_LANES + 2) * KS_LANES;
    canvas->stride = (canvas->columns / KS_LANES + 1) * KS_LANES + 2 * canvas->margin;
    /* A load waits for any store that is a whole number of pages from it, so the planes are not. */
    enum { PAGE = 4096 / sizeof(float), STAGGER = 16 };
    const size_t plane = ((size_t)most_rows * (size_t)canvas->stride / PAGE + 1) * PAGE + STAGGER;
    float *room = KS_NEW(pool, float, 4 * plane);
    if (room != NULL) {
        canvas->samples =
            (ks_samples){room, room + plane, room + 2 * plane, (uint32_t *)(room + 3 * plane)};
    }
}

void ks_canvas_clear(ks_canvas *canvas, int first_row, int end_row) {
    canvas->first_row = first_row;
    canvas->end_row = end_row;
    float *depth = canvas->samples.depth;
    for (size_t i = 0, end = (size_t)(end_row - first_row) * (size_t)canvas->stride; i < end; i++) {
        depth[i] = -INFINITY;
    }
}

bool ks_canvas_misses(const ks_canvas *canvas, double top, double bottom) {
    return !ks_canvas_is_surveyed(canvas) &&
           ((top - canvas->origin.y) * canvas->scale > canvas->end_row + 1 ||
            (bottom - canvas->origin.y) * canvas->scale < canvas->first_row - 2);
}

static int32_t bits_of(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool wins_tie(ks_sample sample, const ks_samples *over, ptrdiff_t at) {
    const int32_t right = bits_of(over->right[at]);
    const int32_t down = bits_of(over->down[at]);
    return bits_of(sample.right) != right ? bits_of(sample.right) > right
           : bits_of(sample.down) != down ? bits_of(sample.down) > down
                                          : sample.colour > over->colour[at];
}

void ks_canvas_put(ks_canvas *canvas, ptrdiff_t at, ks_sample sample) {
    const ks_samples *to = &canvas->samples;
    if (sample.depth > to->depth[at] ||
        (sample.depth == to->depth[at] && wins_tie(sample, to, at))) {
        to->depth[at] = sample.depth;
        to->right[at] = sample.right;
        to->down[at] = sample.down;
        to->colour[at] = sample.colour;
    }
}

static ks_vec3 turned(const ks_canvas *canvas, ks_vec3 v) {
    return (ks_vec3){ks_dot(v, canvas->right), ks_dot(v, canvas->down),
                     ks_dot(v, canvas->towards_eye)};
}

static ks_vec3 projected(const ks_canvas *canvas, ks_vec3 point) {
    return ks_scale(ks_sub(turned(canvas, point), canvas->origin), canvas->scale);
}

static ks_box box_around(const ks_vec3 *points, int count, double margin) {
    ks_box box = ks_box_empty();
    for (int i = 0; i < count; i++) {
        box = ks_box_include(box, points[i]);
    }
    ks_vec3 grown = {margin, margin, margin};
    return (ks_box){ks_sub(box.low, grown), ks_add(box.high, grown)};
}

typedef struct patch {
    int left, right, top, bottom; /* inclusive */
} patch;

/* The samples to visit for a solid within `box`: none on the first pass. */
static inline patch patch_under(ks_canvas *canvas, ks_box box) {
    if (ks_canvas_is_surveyed(canvas)) {
        canvas->extent = ks_box_include(ks_box_include(canvas->extent, box.low), box.high);
        return (patch){0, -1, 0, -1};
    }
    return (patch){(int)ks_clamp(ceil(box.low.x), 0, canvas->columns),
                   (int)ks_clamp(floor(box.high.x), -1, canvas->columns - 1),
                   (int)ks_clamp(ceil(box.low.y), canvas->first_row, canvas->end_row),
                   (int)ks_clamp(floor(box.high.y), canvas->first_row - 1, canvas->end_row - 1)};
}

/* In samples, from its first end. */
typedef struct capsule {
    float axis[3];
    float along[2];   /* the axis as it is seen, as a unit vector */
    float per_length; /* one over its length as it is seen */
    float rise;       /* the sine of its angle to the picture */
    float radius, per_radius, depth;
    uint32_t colour;
} capsule;

/* Where eight lines of sight meet a capsule. They miss where `bulge` is not above zero. */
typedef struct meeting {
    ks_wide right, down, bulge, depth;
} meeting;

KS_KERNEL meeting meet(const capsule *c, ks_wide x, ks_wide y) {
    const ks_wide zero = ks_splat(0);
    const ks_wide square = ks_splat(c->radius * c->radius);
    const ks_wide aside = ks_fma(x, ks_splat(c->along[1]), y * -c->along[0]);
    const ks_wide room = ks_wide_max(ks_fma(-aside, aside, square), zero);
    /* Of the spheres along the axis, the one that is met first. */
    ks_wide share =
        ks_fma(x, ks_splat(c->along[0] * c->per_length), y * (c->along[1] * c->per_length));
    share = ks_fma(ks_wide_sqrt(room), ks_splat(c->rise * c->per_length), share);
    share = ks_wide_min(ks_wide_max(share, zero), ks_splat(1));
    meeting m = {.right = ks_fma(share, ks_splat(-c->axis[0]), x),
                 .down = ks_fma(share, ks_splat(-c->axis[1]), y)};
    m.bulge = ks_fma(-m.right, m.right, ks_fma(-m.down, m.down, square));
    m.depth = ks_fma(share, ks_splat(c->axis[2]), ks_splat(c->depth)) +
              ks_wide_sqrt(ks_wide_max(m.bulge, zero));
    return m;
}

/* Where `own` is greater than `other`, or is equal to it in a lane that `tied` gives it. */
KS_KERNEL ks_wide_bits outranks(ks_wide own, const void *other, ks_wide_bits tied) {
    const ks_wide_bits mine = (ks_wide_bits)own;
    const ks_wide_bits theirs = (ks_wide_bits)ks_load(other);
    return (mine > theirs) | ((mine == theirs) & tied);
}

/* As ks_canvas_put. Only the first `count` of the eight are wanted. */
KS_KERNEL void paint(const capsule *c, meeting m, int count, ks_samples to, ptrdiff_t at) {
    const ks_wide right = m.right * c->per_radius;
    const ks_wide down = m.down * c->per_radius;
    const ks_wide colour = (ks_wide)((ks_wide_bits){0} + (int)c->colour);
    const ks_wide_bits wins =
        outranks(right, to.right + at,
                 outranks(down, to.down + at, outranks(colour, to.colour + at, (ks_wide_bits){0})));
    const ks_wide depth = ks_load(to.depth + at);
    const ks_wide_bits shows = (m.bulge > ks_splat(0)) &
                               ((m.depth > depth) | ((m.depth == depth) & wins)) &
                               (ks_splat((float)count) > KS_LANE_NUMBERS);
    ks_store_where(to.depth + at, shows, m.depth);
    ks_store_where(to.right + at, shows, right);
    ks_store_where(to.down + at, shows, down);
    ks_store_where(to.colour + at, shows, colour);
}

static capsule capsule_between(const ks_vec3 ends[2], double radius, uint32_t colour) {
    const ks_vec3 axis = ks_sub(ends[1], ends[0]);
    const float seen = sqrtf((float)(axis.x * axis.x + axis.y * axis.y));
    const float length = sqrtf((float)ks_dot(axis, axis));
    const float least = 1e-6F;
    const float per_length = 1 / (seen > least ? seen : least);
    return (capsule){
        .axis = {(float)axis.x, (float)axis.y, (float)axis.z},
        .along = {seen > least ? (float)axis.x * per_length : 1,
                  seen > least ? (float)axis.y * per_length : 0},
        .per_length = per_length,
        .rise = (float)axis.z / (length > least ? length : least),
        .radius = (float)radius,
        .per_radius = 1 / (float)radius,
        .depth = (float)ends[0].z,
        .colour = colour,
    };
}

void ks_canvas_capsule(ks_canvas *canvas, ks_vec3 a, ks_vec3 b, double radius, uint32_t colour) {
    const ks_vec3 ends[2] = {projected(canvas, a), projected(canvas, b)};
    radius =
        ks_canvas_is_surveyed(canvas) ? radius : ks_max(radius * canvas->scale, KS_THINNEST_RADIUS);
    const patch area = patch_under(canvas, box_around(ends, 2, radius));
    if (area.top > area.bottom || area.left > area.right) {
        return;
    }
    const capsule c = capsule_between(ends, radius, colour);
    const ks_samples samples = canvas->samples;
    const ptrdiff_t origin = ks_sample_at(canvas, 0, 0);
    const ptrdiff_t stride = canvas->stride;
    /* Only the columns within a radius of the axis: as many in each row, to spare the branches. */
    const double steepness = ks_max(fabsf(c.along[1]), 1e-9);
    const double half_width = radius / steepness;
    const double run = c.along[0] / copysign(steepness, c.along[1]);
    const int width = (int)ks_min(2 * half_width + 1.01, area.right - area.left + 1);
    const double latest = area.right + 1 - width;
    /* Two rows at once, since each waits on its square roots. An odd last row is drawn twice. */
    for (int top = area.top; top <= area.bottom; top += 2) {
        const int rows[2] = {top, top + (top < area.bottom)};
        int first[2];
        ptrdiff_t at[2];
        ks_wide x[2];
        ks_wide y[2];
        for (int i = 0; i < 2; i++) {
            const double down = rows[i] - ends[0].y;
            first[i] = (int)ks_clamp(ends[0].x - half_width + 1 + down * run, area.left, latest);
            at[i] = origin + rows[i] * stride + first[i];
            x[i] = (float)(first[i] - ends[0].x) + KS_LANE_NUMBERS;
            y[i] = ks_splat((float)down);
        }
        for (int done = 0; done < width; done += KS_LANES) {
            const meeting upper = meet(&c, x[0] + (float)done, y[0]);
            const meeting lower = meet(&c, x[1] + (float)done, y[1]);
            paint(&c, upper, width - done, samples, at[0] + done);
            paint(&c, lower, width - done, samples, at[1] + done);
        }
    }
}

/* Twice the signed area. Swapping a and b negates it exactly, so triangles leave no cracks. */
static double area_to(ks_vec3 a, ks_vec3 b, double x, double y) {
    return (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);
}

void ks_canvas_triangle(ks_canvas *canvas, const ks_vec3 corners[3], const ks_vec3 normals[3],
                        uint32_t face_colour, uint32_t back_colour) {
    ks_vec3 p[3];
    ks_vec3 n[3];
    for (int i = 0; i < 3; i++) {
        p[i] = projected(canvas, corners[i]);
        n[i] = turned(canvas, normals[i]);
    }
    patch area = patch_under(canvas, box_around(p, 3, 0));
    ks_vec3 plane = ks_cross(ks_sub(p[1], p[0]), ks_sub(p[2], p[0]));
    bool face = ks_dot(plane, ks_add(ks_add(n[0], n[1]), n[2])) * plane.z >= 0;
    for (int row = area.top; plane.z != 0 && row <= area.bottom; row++) {
        for (int column = area.left; column <= area.right; column++) {
            const ptrdiff_t at = ks_sample_at(canvas, column, row);
            double depth = 0;
            ks_vec3 normal = {0, 0, 0};
            bool inside = true;
            for (int i = 0; inside && i < 3; i++) {
                double weight = area_to(p[(i + 1) % 3], p[(i + 2) % 3], column, row) / plane.z;
                inside = weight >= 0;
                depth += weight * p[i].z;
                normal = ks_add_scaled(normal, n[i], face ? weight : -weight);
            }
            if (inside && (float)depth >= canvas->samples.depth[at]) {
                normal = ks_unit(normal);
                ks_canvas_put(canvas, at,
                              (ks_sample){(float)depth, (float)normal.x, (float)normal.y,
                                          face ? face_colour : back_colour});
            }
        }
    }
}
