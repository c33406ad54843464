/* Contact works on bights, which are pieces of yarn cut to at most twelve segments. A meeting is a
 * pair of bights that are near. Neighbouring loops touch in nearly the same places, so meetings are
 * sorted by kind and go a batch at a time, one in each lane. Any grouping gives the same forces. */
#ifndef KS_YARN_SEARCH_BIGHTS_H
#define KS_YARN_SEARCH_BIGHTS_H

#include "base/wide.h"

enum {
    KS_BIGHT_SEGMENTS = 12,
    KS_BIGHT_POINTS = KS_BIGHT_SEGMENTS + 3,
    KS_MOST_BREADTH = 16 /* the lanes of a batch */
};

typedef struct ks_bight {
    int32_t first_slot, span;
    float before, onwards; /* the span's yarn, on either side of the bight's start */
    uint8_t segments;
    uint8_t look; /* the same for bights that are likely to have one shape */
} ks_bight;

/* Two bights that may touch, or one that may touch itself. */
typedef struct ks_meeting {
    int32_t first;
    unsigned second : 29;
    unsigned kinship : 2;
    unsigned adjoins : 1; /* the second is in the first's piece, or the next along the yarn */
} ks_meeting;

/* A segment of each side, in every lane of a batch. */
typedef struct ks_bundle {
    uint64_t mask; /* bit 8 i + j: in some lane, sphere i of the first is near j of the second */
    uint8_t segments[2];
    uint16_t near;              /* the lanes in which the two may touch soon */
    uint16_t touching, crowded; /* those that touched when last pressed, and that did so deeply */
} ks_bundle;

/* Its meetings and its bundles follow those of the batch before. */
typedef struct ks_batch {
    uint16_t bundle_count;
    uint16_t segments[2]; /* as bits: those of each side that its bundles use */
    uint8_t spheres[2]
                   [KS_BIGHT_SEGMENTS]; /* of each of those: its rows or columns in their masks */
} ks_batch;

/* What may touch before any two points have moved a skin against each other. */
typedef struct ks_contact_list {
    const struct ks_contact_kernels *kernels; /* which made it, and must press it */
    ks_meeting *meetings;                     /* spare lanes repeat one, and are never near */
    ks_batch *batches;
    ks_bundle *bundles;
    size_t batch_count, bundle_count, near_count;
    size_t meeting_capacity, batch_capacity, bundle_capacity;
} ks_contact_list;

/* A bight in hand, in reaches from its middle. The fourth of a quad is the rest length of the
 * segment that starts there. A short bight repeats its last point, with no rest length. */
typedef struct ks_bight_shape {
    ks_quad points[KS_BIGHT_POINTS + 1];
} ks_bight_shape;

/* Round its spheres' centres, in reaches from the patch's first slot. */
typedef struct ks_bight_bounds {
    ks_quad middle, half;             /* of a box */
    ks_quad balls[KS_BIGHT_SEGMENTS]; /* the fourth is a radius, far below 0 for no segment */
    ks_quad rods[KS_BIGHT_SEGMENTS];  /* from a ball's centre to an end, and a radius about that */
} ks_bight_bounds;

static inline int32_t ks_middle_slot(const ks_bight *bight) {
    return bight->first_slot + bight->segments / 2 + 1;
}

#endif
