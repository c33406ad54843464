/* The last stage of contact search, with a meeting in each lane: which segments' balls are near,
 * and then which of their spheres. Lengths are in reaches. */
#include "yarn/search/contact_kernels.h"
#include "yarn/search/sides.h"

enum { SEGMENTS = KS_BIGHT_SEGMENTS, ALL_SEGMENTS = (1 << SEGMENTS) - 1 };

static const float FAR = 1e15F, TINY = 1e-12F;

typedef struct sphere {
    ks_broad3 at;
    ks_broad half_square; /* of its distance from the origin */
} sphere;

typedef struct marking {
    ks_broad range; /* a reach and a skin */
    /* Segment j of the second is another strand than i of the first if along[j] > beyond[i]. */
    ks_broad beyond[SEGMENTS], along[SEGMENTS];
    unsigned near[SEGMENTS]; /* of each first segment, the second ones, as bits */
    uint8_t pairs[SEGMENTS * SEGMENTS][2];
    int pair_count;
    const ks_quad *bounds[2][KS_BREADTH];
    ks_broad3 centres[2][SEGMENTS];
    ks_side sides[2];
    sphere spheres[2][KS_BIGHT_SPHERES];
} marking;

KS_KERNEL void find_bounds(const ks_workspace *work, const ks_meeting *meetings, int side,
                           const ks_quad *rows[KS_BREADTH]) {
#pragma GCC unroll 16
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        rows[lane] = (const ks_quad *)&work->bounds[ks_bight_on(meetings[lane], side)];
    }
}

enum {
    MIDDLE = offsetof(ks_bight_bounds, middle) / sizeof(ks_quad),
    HALF = offsetof(ks_bight_bounds, half) / sizeof(ks_quad),
    BALLS = offsetof(ks_bight_bounds, balls) / sizeof(ks_quad),
    RODS = offsetof(ks_bight_bounds, rods) / sizeof(ks_quad)
};

/* Shifts each lane's answer into its bits. */
KS_KERNEL ks_broad_bits note_greater(ks_broad_bits bits, ks_broad a, ks_broad b) {
    return bits + bits - ks_broad_exceeds(a, b);
}

/* A negative range holds nothing. */
KS_KERNEL ks_broad_bits note_within(ks_broad_bits bits, ks_broad3 apart, ks_broad range) {
    return note_greater(bits, range * ks_broad_abs(range), ks_broad3_dot(apart, apart));
}

KS_KERNEL ks_broad outside(ks_broad apart, ks_broad half) {
    return ks_broad_max(ks_broad_abs(apart) - half, ks_broad_splat(0));
}

/* Fills in `near`, and returns the first segments that have any. */
KS_STAGE unsigned compare_balls(const ks_workspace *work, const ks_meeting *meetings, marking *k) {
    find_bounds(work, meetings, 0, k->bounds[0]);
    find_bounds(work, meetings, 1, k->bounds[1]);
    const ks_broad3 middle = ks_broad_gather(k->bounds[1], MIDDLE, &(ks_broad){0});
    const ks_broad3 half = ks_broad_gather(k->bounds[1], HALF, &(ks_broad){0});
    ks_broad radii[2][SEGMENTS];
    ks_broad_bits bits = {0};
    for (size_t i = SEGMENTS; i-- > 0;) {
        k->centres[0][i] = ks_broad_gather(k->bounds[0], BALLS + i, &radii[0][i]);
        radii[0][i] += k->range;
        const ks_broad3 apart = ks_broad3_sub(k->centres[0][i], middle);
        const ks_broad3 gap = {outside(apart.x, half.x), outside(apart.y, half.y),
                               outside(apart.z, half.z)};
        bits = note_within(bits, gap, radii[0][i]);
    }
    const unsigned near_box = ks_broad_union(bits);
    for (size_t j = 0; near_box != 0 && j < SEGMENTS; j++) {
        k->centres[1][j] = ks_broad_gather(k->bounds[1], BALLS + j, &radii[1][j]);
    }
    unsigned firsts = 0;
    KS_EACH_BIT(i, near_box) {
        ks_broad_bits near = {0};
#pragma GCC unroll 3
        for (int j = SEGMENTS - 1; j >= 0; j--) {
            near = note_within(near, ks_broad3_sub(k->centres[0][i], k->centres[1][j]),
                               radii[0][i] + radii[1][j]);
        }
        k->near[i] = ks_broad_union(near);
        firsts |= (unsigned)(k->near[i] != 0) << i;
    }
    return firsts;
}

/* Segments with less yarn between them than half a turn round it are one strand, and do not touch.
 * Needs all the rest lengths. */
KS_STAGE void part_strands(const ks_material *m, const ks_patch *patch, const ks_meeting *meetings,
                           unsigned firsts, marking *k) {
    ks_broad beyond = {0};
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        const ks_meeting meeting = meetings[lane];
        const ks_bight *a = &patch->bights[meeting.first];
        const ks_bight *b = &patch->bights[meeting.second];
        const float lead = b->before + (a->span == b->span ? -a->before : a->onwards);
        const float thickness =
            m->fill > 0 || m->mixed ? ks_meeting_shell(m, patch, meeting) : (float)m->diameter;
        beyond[lane] = meeting.adjoins ? (float)(KS_PI / 2) * thickness - lead : -FAR;
    }
    ks_broad along = ks_broad_splat(0);
    for (int i = 0; i < SEGMENTS; i++) {
        k->beyond[i] = beyond += k->sides[0].rest_length[i];
        k->along[i] = along;
        along += k->sides[1].rest_length[i];
    }
    KS_EACH_BIT(i, firsts) {
        ks_broad_bits apart = {0};
#pragma GCC unroll 12
        for (int j = SEGMENTS - 1; j >= 0; j--) {
            apart = note_greater(apart, k->along[j], k->beyond[i]);
        }
        k->near[i] &= ks_broad_union(apart);
    }
}

KS_STAGE void place_spheres(const ks_material *m, int count, const ks_side *side, unsigned segments,
                            sphere *spheres) {
    KS_EACH_BIT(i, segments) {
        const ks_broad_segment segment = ks_segment_through(&side->points[i]);
        for (int p = 0; p < count; p++) {
            const ks_broad3 at = ks_sphere_on(&segment, &m->spheres[p]);
            spheres[i * count + p] = (sphere){at, ks_broad3_dot(at, at) * 0.5F};
        }
    }
}

/* With more than eight spheres to a segment, each bit stands for all that share its place. The
 * distances are expanded into products, which is precise enough so near the origin. */
KS_KERNEL void compare_spheres(const sphere *a, const sphere *b, int count, ks_broad range,
                               unsigned lanes, ks_bundle *bundle) {
    enum { ROWS = 4 }; /* of the mask, in one lane's bits */
    const ks_broad half_limit = range * range * 0.5F;
    ks_broad_bits halves[2] = {{0}, {0}};
#pragma GCC unroll 1
    for (int p = 0; p < count; p++) {
        const ks_broad room = half_limit - a[p].half_square;
        ks_broad_bits row = {0};
#pragma GCC unroll 5
        for (int q = count - 1; q >= 0; q--) {
            const ks_broad sum = ks_broad_fma(
                a[p].at.x, b[q].at.x,
                ks_broad_fma(a[p].at.y, b[q].at.y, ks_broad_fma(a[p].at.z, b[q].at.z, room)));
            row = note_greater(row, sum, b[q].half_square);
        }
        row = count > KS_LANES ? (row | row >> 8 | row >> 16 | row >> 24) & 0xff : row;
        if (p / ROWS % 2 == 0) {
            halves[0] |= row << p % ROWS * KS_LANES;
        } else {
            halves[1] |= row << p % ROWS * KS_LANES;
        }
    }
    halves[0] &= ks_broad_lanes(lanes);
    halves[1] &= ks_broad_lanes(lanes);
    bundle->near = (uint16_t)ks_broad_nonzero(halves[0] | halves[1]);
    bundle->mask = ks_broad_union(halves[0]) | (uint64_t)ks_broad_union(halves[1]) << 32;
}

KS_KERNEL void note_use(const ks_bundle *bundle, ks_batch *batch) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t rows = bundle->mask;
    uint64_t columns = bundle->mask;
    for (int shift = 4; shift > 0; shift /= 2) {
        rows |= rows >> shift;
        columns |= columns >> shift * KS_LANES;
    }
    /* The product gathers the lowest bit of each byte into the highest byte. */
    batch->spheres[0][bundle->segments[0]] |= (rows & ones) * UINT64_C(0x0102040810204080) >> 56;
    batch->spheres[1][bundle->segments[1]] |= (uint8_t)columns;
    for (int s = 0; s < 2; s++) {
        batch->segments[s] |= (bundle->near != 0) << bundle->segments[s];
    }
}

KS_KERNEL ks_batch bundle_segments(const ks_material *m, int spheres, unsigned occupied,
                                   bool adjoins, const uint16_t segments[2], marking *k,
                                   ks_bundle *bundles) {
    place_spheres(m, spheres, &k->sides[0], segments[0], k->spheres[0]);
    place_spheres(m, spheres, &k->sides[1], segments[1], k->spheres[1]);
    ks_batch batch = {0};
    for (int n = 0; n < k->pair_count; n++) {
        const size_t i = k->pairs[n][0];
        const size_t j = k->pairs[n][1];
        const unsigned lanes =
            ks_broad_greater(k->sides[0].rest_length[i] * k->sides[1].rest_length[j],
                             ks_broad_splat(0)) &
            (adjoins ? ks_broad_greater(k->along[j], k->beyond[i]) & occupied : occupied);
        ks_bundle bundle = {.segments = {(uint8_t)i, (uint8_t)j}};
        compare_spheres(&k->spheres[0][i * spheres], &k->spheres[1][j * spheres], spheres, k->range,
                        lanes, &bundle);
        bundles[n] = bundle;
        note_use(&bundle, &batch);
    }
    for (int n = 0; n < k->pair_count; n++) {
        bundles[batch.bundle_count] = bundles[n];
        batch.bundle_count += bundles[n].near != 0;
    }
    return batch;
}

static void choose_segments(const marking *k, unsigned firsts, uint16_t segments[2]) {
    segments[0] = segments[1] = 0;
    KS_EACH_BIT(i, firsts) {
        segments[0] |= (k->near[i] != 0) << i;
        segments[1] |= k->near[i];
    }
}

/* Spells out the pairs of `near` whose rods are near along the line between their centres, and
 * narrows `segments` to theirs. */
KS_STAGE void compare_rods(uint16_t segments[2], marking *k) {
    ks_broad3 axes[2][SEGMENTS];
    ks_broad radii[2][SEGMENTS];
    for (int s = 0; s < 2; s++) {
        KS_EACH_BIT(i, segments[s]) {
            axes[s][i] = ks_broad_gather(k->bounds[s], RODS + i, &radii[s][i]);
        }
    }
    struct {
        uint8_t i, j;
        uint16_t lanes;
    } tried[SEGMENTS * SEGMENTS], *end = tried;
    KS_EACH_BIT(i, segments[0]) {
        KS_EACH_BIT(j, k->near[i]) {
            const ks_broad3 apart = ks_broad3_sub(k->centres[0][i], k->centres[1][j]);
            const ks_broad square = ks_broad3_dot(apart, apart);
            const ks_broad ends = ks_broad_abs(ks_broad3_dot(apart, axes[0][i])) +
                                  ks_broad_abs(ks_broad3_dot(apart, axes[1][j])) + TINY;
            const ks_broad range = k->range + radii[0][i] + radii[1][j];
            end->i = (uint8_t)i;
            end->j = (uint8_t)j;
            end++->lanes = (uint16_t)ks_broad_greater(
                ks_broad_fma(ks_broad_sqrt(square), range, ends), square);
        }
    }
    int count = 0;
    unsigned used[2] = {0};
    for (int n = 0; n < end - tried; n++) {
        const unsigned kept = tried[n].lanes != 0;
        k->pairs[count][0] = tried[n].i;
        k->pairs[count][1] = tried[n].j;
        count += (int)kept;
        used[0] |= kept << tried[n].i;
        used[1] |= kept << tried[n].j;
    }
    k->pair_count = count;
    segments[0] = (uint16_t)used[0];
    segments[1] = (uint16_t)used[1];
}

ks_batch KS_OF_VARIANT(ks_mark_batch)(const ks_material *m, const ks_patch *patch,
                                      const ks_workspace *work, const ks_meeting *meetings,
                                      unsigned occupied, float skin, ks_bundle *bundles) {
    marking k;
    bool adjoins = false;
    for (int lane = 0; lane < KS_BREADTH; lane++) {
        k.range[lane] = ks_meeting_reach(m, patch, meetings[lane]) * m->inverse_reach + skin;
        adjoins |= meetings[lane].adjoins;
    }
    const unsigned firsts = compare_balls(work, meetings, &k);
    if (firsts == 0) {
        return (ks_batch){0};
    }
    uint16_t segments[2] = {ALL_SEGMENTS, ALL_SEGMENTS};
    if (adjoins) {
        ks_gather_sides(m, patch, work, meetings, segments, k.sides);
        part_strands(m, patch, meetings, firsts, &k);
    }
    choose_segments(&k, firsts, segments);
    compare_rods(segments, &k);
    if (segments[0] == 0) {
        return (ks_batch){0};
    }
    if (!adjoins) {
        ks_gather_sides(m, patch, work, meetings, segments, k.sides);
    }
    /* The default for a compressible yarn has its own copy of the inner loop. */
    return m->model.spheres == KS_SOFT_SPHERES
               ? bundle_segments(m, KS_SOFT_SPHERES, occupied, adjoins, segments, &k, bundles)
               : bundle_segments(m, m->model.spheres, occupied, adjoins, segments, &k, bundles);
}
