/* A block's view of the yarn. The block computes its own terms of the energy from its patch alone,
 * in an order fixed by global ids, so the result does not depend on the rank that does it.
 *
 * A patch is a row of slots, each standing for a control point. The segment at a slot feels that
 * slot and the next three. First come the block's own pieces, then parents from below for their
 * grip, then the fringe: pieces of later blocks that are near enough to touch. */
#ifndef KS_YARN_PATCH_H
#define KS_YARN_PATCH_H

#include "base/wide.h"
#include "contact/box_pairs.h"
#include "graph/graph.h"
#include "solve/multilevel.h"
#include "yarn/search/bights.h"

/* Where a loop was knitted, and where the next two up its wale were. */
typedef struct ks_lineage {
    int32_t course, holder_course, second_holder_course;
    int32_t first_wale, last_wale; /* of those three */
    uint8_t surface;
    uint8_t rib; /* a ks_fine_rib, if its wale runs straight */
    int8_t face;
    bool idles; /* it is held through short rows, or is a float that no loop holds */
} ks_lineage;

/* The segments of one piece. */
typedef struct ks_span {
    int32_t first_slot, segments;
    ks_loop_id id, next; /* `next` is the loop itself where the yarn ends */
    ks_lineage lineage;
    float gap_share, shell;
    bool bound_off;
} ks_span;

/* The slots at a stitch's two interlocks: its own necks and its parent's shoulders. */
typedef struct ks_grip {
    int32_t slots[2][2];   /* [own, parent][left, right] */
    float half_inverse[2]; /* turns the chord across a slot into that strand's tangent */
    float play;            /* the distance to which a neck and a shoulder may part freely */
} ks_grip;

/* A loop's own necks and shoulders, each left then right. */
typedef struct ks_posture {
    int32_t neck[2], shoulder[2];
    int32_t
        course[2]; /* two slots that should be level: its sinkers, or at an edge its shoulders */
} ks_posture;

/* A loop and its parent, in a straight wale of one face. */
typedef struct ks_wale_hinge {
    int32_t necks[2][2], shoulders[2][2]; /* [own, parent][left, right] */
    float stiffness;
} ks_wale_hinge;

/* A spring between two slots, which knots an end of the yarn. */
typedef struct ks_tie {
    int32_t slots[2];
    float length, share; /* the latter of the stiffness of ties */
} ks_tie;

/* The turn of the set yarn at a loop's nodes, as weights to integrate the present turn by. */
typedef struct ks_rest_shape {
    int groups;
    float square; /* its integral against itself */
    ks_wide3 weights[];
} ks_rest_shape;

typedef struct ks_set_loop {
    const ks_rest_shape *shape;
    float stiffness;
} ks_set_loop;

/* A meeting on its way to the list. */
typedef struct ks_candidate {
    ks_meeting meeting;
    uint16_t kind;
} ks_candidate;

/* Where eight slots were, on a snapshot's grid. */
typedef struct ks_grid_points {
    ks_wide_shorts x, y, z;
} ks_grid_points;

/* Where a patch's slots were. */
typedef struct ks_snapshot {
    ks_vec3 origin;       /* the first slot */
    ks_quad centre, tick; /* of a grid of offsets from there */
    ks_grid_points *offsets;
    ks_vec3 middle;            /* of the offsets */
    ks_vec3 normal;            /* the direction in which they spread the least */
    ks_vec3 inverse_spread[3]; /* of the sums of their products about the middle */
    double slack;              /* how far they can move before the fringe may be wrong */
} ks_snapshot;

typedef struct ks_patch {
    int32_t slot_count, own_slots; /* both whole numbers of lanes */
    ks_index *point;               /* own, or a ghost beyond the layout's count */
    float *rest_length;            /* of the segment at each slot, or 0 */
    uint8_t *yarn;                 /* of the same, if the material is mixed; else NULL */
    ks_cell_position *lattice;     /* of each slot, in an endless fabric; else NULL */
    int32_t girth;                 /* the wales of a tube; else 0 */
    bool has_ghosts;
    bool meets_barrier; /* it did when its forces were last found */

    int32_t span_count, own_spans, grip_count, posture_count, tie_count;
    ks_span *spans;
    ks_grip *grips;
    ks_posture *postures;
    ks_tie *ties;
    ks_wale_hinge *hinges;
    int32_t hinge_count;

    int32_t bight_count, own_bights;
    ks_bight *bights;
    bool listed;
    ks_contact_list list;
    ks_pair *pairs; /* the list's, spelled out for friction, in an endless fabric; else NULL */
    size_t pair_count, pair_capacity;
    ks_snapshot at_listing;
    double skin, next_skin; /* in length scales */
    int64_t since_listing;  /* force evaluations */
    double drift_weight;
    ks_pool pool;
} ks_patch;

/* Rows of floats, to be loaded from any slot. */
typedef struct ks_rows {
    float *x, *y, *z;
} ks_rows;

KS_KERNEL ks_wide3 ks_rows_load(ks_rows rows, int32_t slot) {
    return (ks_wide3){ks_load(rows.x + slot), ks_load(rows.y + slot), ks_load(rows.z + slot)};
}

KS_KERNEL void ks_rows_store(ks_rows rows, int32_t slot, ks_wide3 value) {
    ks_store(rows.x + slot, value.x);
    ks_store(rows.y + slot, value.y);
    ks_store(rows.z + slot, value.z);
}

typedef struct ks_wide_box {
    ks_wide3 middle, half;
} ks_wide_box;

/* Room for the patch in hand, reused from block to block so that it stays in cache. */
typedef struct ks_workspace {
    int32_t capacity, bight_capacity;
    double clearance; /* the least that the barrier has met in this evaluation */
    ks_double_quad *position;
    ks_quad *velocity, *force;
    ks_quad *step;                       /* to the next slot */
    ks_rows difference;                  /* the same, a coordinate at a time */
    ks_rows offsets;                     /* from the first slot */
    float *speed, *inverse_square_speed; /* of the spline, where each segment starts */
    ks_rows turn, rest_turn;
    ks_bight_shape *shapes;

    /* For contact search. */
    ks_bight_bounds *bounds;
    ks_wide_box *boxes, *outer_boxes; /* of the bights, and of their groups of eight */
    int32_t *near_groups;
    ks_box *span_boxes; /* of the own spans, in space */
    ks_candidate *candidates;
    const struct ks_contact_kernels *fastest; /* on large patches; or NULL, before a trial */
    ks_contact_list list;
    ks_pair *pairs; /* room for those of any patch's list */
    size_t candidate_capacity, pair_capacity;
    ks_pool pool;
} ks_workspace;

bool ks_workspace_reserve(ks_workspace *work, const ks_patch *patch, ks_error *error);
void ks_workspace_release(ks_workspace *work);

#endif
