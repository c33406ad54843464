/* Follows a result's yarn from end to end, holding only the blocks that a course passes through. */
#ifndef KS_EXPORT_STRANDS_H
#define KS_EXPORT_STRANDS_H

#include "store/result.h"

typedef struct ks_yarn_look {
    uint32_t colour; /* 0xrrggbb */
    double radius;
} ks_yarn_look;

/* A strand is a length of yarn, or as much of one as stays within a range of stitches. */
typedef struct ks_strand_visitor {
    void (*node)(void *context, ks_vec3 position, ks_yarn_look look);
    void (*end)(void *context); /* after each strand, and idly between strands */
    void *context;
} ks_strand_visitor;

/* Not collective. Fails if the range holds no stitch. */
bool ks_strands_follow(const ks_result *result, ks_cell_range range,
                       const ks_strand_visitor *visitor, ks_error *error);

bool ks_range_holds(ks_cell_range range, const ks_stitch_record *stitch);

/* Among the part's stitches, the one that begins at `node`; or NULL. */
const ks_stitch_record *ks_stitch_from(const ks_result_part *part, ks_id node);

static inline const ks_vec3 *ks_nodes_of(const ks_result_part *part,
                                         const ks_stitch_record *stitch) {
    return part->nodes + (stitch->first_node - part->first_node);
}

ks_yarn_look ks_look_of(const ks_result *result, const ks_stitch_record *stitch);

#endif
