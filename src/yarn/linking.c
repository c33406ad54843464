/* The directions from one chord to another fill a spherical quadrangle, and it is from just those
 * that the two are seen to cross. So the linking number is a sum of signed areas over 4 pi. */
#include "yarn/linking.h"

#include "base/wide.h"

static const float TINY = 1e-20F;

/* Within 0.002. */
KS_KERNEL ks_wide angle_of(ks_wide sine, ks_wide cosine) {
    ks_wide s = ks_wide_abs(sine);
    ks_wide c = ks_wide_abs(cosine);
    ks_wide ratio = ks_wide_min(s, c) / (ks_wide_max(s, c) + TINY);
    ks_wide angle = ratio * ((float)KS_PI / 4 + (1.0F - ratio) * (0.2146F + 0.1F * ratio));
    angle += ks_where_greater(s, c, (float)KS_PI / 2 - 2 * angle);
    angle += ks_where_greater(ks_splat(0), cosine, (float)KS_PI - 2 * angle);
    return angle - ks_where_greater(ks_splat(0), sine, 2 * angle);
}

/* Half the signed area of a spherical triangle, by Van Oosterom and Strackee's formula. */
KS_KERNEL ks_wide half_area(ks_wide3 a, ks_wide3 b, ks_wide3 c) {
    ks_wide3 normal = {b.y * c.z - b.z * c.y, b.z * c.x - b.x * c.z, b.x * c.y - b.y * c.x};
    return angle_of(ks_wide3_dot(a, normal),
                    1.0F + ks_wide3_dot(a, b) + ks_wide3_dot(b, c) + ks_wide3_dot(c, a));
}

static ks_quad offset_of(ks_vec3 point, ks_vec3 origin) {
    ks_vec3 d = ks_sub(point, origin);
    return (ks_quad){(float)d.x, (float)d.y, (float)d.z, 0};
}

/* Eight points from `first`. Spare lanes repeat the last, so their chords have no length. */
static ks_wide3 load_points(ks_polyline strand, int first, ks_vec3 origin) {
    ks_quad quads[KS_LANES];
    for (int lane = 0; lane < KS_LANES; lane++) {
        int i = first + lane < strand.chords ? first + lane : strand.chords;
        quads[lane] = offset_of(strand.points[i], origin);
    }
    return ks_from_quads(quads);
}

KS_KERNEL ks_wide3 direction_to(ks_wide3 points, ks_quad from) {
    ks_wide3 d = ks_wide3_sub(points, ks_wide3_splat(from));
    return ks_wide3_scale(d, 1.0F / ks_wide_sqrt(ks_wide3_dot(d, d) + TINY));
}

double ks_linking_number(ks_polyline a, ks_polyline b) {
    const ks_vec3 origin = a.points[0];
    ks_wide sum = ks_splat(0);
    for (int first = 0; first < b.chords; first += KS_LANES) {
        const ks_wide3 ends[2] = {load_points(b, first, origin), load_points(b, first + 1, origin)};
        ks_wide3 before[2] = {direction_to(ends[0], (ks_quad){0}),
                              direction_to(ends[1], (ks_quad){0})};
        for (int i = 1; i <= a.chords; i++) {
            ks_quad from = offset_of(a.points[i], origin);
            const ks_wide3 after[2] = {direction_to(ends[0], from), direction_to(ends[1], from)};
            sum += half_area(before[0], before[1], after[1]) +
                   half_area(before[0], after[1], after[0]);
            memcpy(before, after, sizeof before);
        }
    }
    return ks_lane_sum(sum) / (2 * KS_PI);
}
