/* Read-only bytes that the ranks of a node share. Each rank touches only the pages that it needs.
 */
#ifndef KS_PARALLEL_NODE_COPY_H
#define KS_PARALLEL_NODE_COPY_H

#include "parallel/team.h"

typedef struct ks_node_copy {
    void *bytes;
    size_t size;
} ks_node_copy;

/* Collective, on a team of several. Copies rank 0's bytes to each node. */
bool ks_node_copy_create(ks_node_copy *copy, ks_team *team, const void *bytes, size_t size,
                         ks_error *error);

/* Not collective. Takes a zeroed copy. */
void ks_node_copy_release(ks_node_copy *copy);

#endif
