/* The parts of a result that a rank draws. It keeps those it has read, within a bound. */
#ifndef KS_EXPORT_YARN_PARTS_H
#define KS_EXPORT_YARN_PARTS_H

#include "base/list.h"
#include "store/result.h"

/* The parts, as the blocks of a coarser grid. Each is one run of the file's blocks. */
ks_grid ks_yarn_parts_of(const ks_grid *grid);

/* Where the yarn comes from before a stitch's nodes, and where it goes after them. */
typedef struct ks_yarn_leads {
    ks_vec3 before, after[2];
} ks_yarn_leads;

typedef struct ks_yarn_part {
    int number; /* plus one, so that zero is none */
    ks_result_part rows;
    bool has_nodes;
    KS_LIST(ks_vec3) exits; /* the first node beyond, wherever the yarn leaves the part */
} ks_yarn_part;

/* Zeroed but for its first two members, it is empty. */
typedef struct ks_yarn_parts {
    const ks_result *result;
    ks_grid grid;
    KS_LIST(ks_yarn_part) kept;
    size_t kept_stitches;
    ks_yarn_part spare;
    ks_yarn_leads *leads; /* for each stitch of the part last fetched with its nodes */
    size_t lead_capacity;
    ks_pool pool;
} ks_yarn_parts;

/* It lasts until the next call. NULL on failure. */
const ks_result_part *ks_yarn_parts_fetch(ks_yarn_parts *parts, int number, bool with_nodes,
                                          ks_error *error);

void ks_yarn_parts_release(ks_yarn_parts *parts);

#endif
