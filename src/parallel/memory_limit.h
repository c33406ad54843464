/* Whether a job fits in the memory that its ranks may use. */
#ifndef KS_PARALLEL_MEMORY_LIMIT_H
#define KS_PARALLEL_MEMORY_LIMIT_H

#include "parallel/team.h"

/* Collective, and a failure is agreed. Refuses, with the figures, a job whose estimated peak of
 * `total_bytes`, or `rank_bytes` on its fullest rank, passes a node's memory, the limit of a
 * control group, or a limit of the process. `to_shrink` is the advice for a smaller job. */
bool ks_memory_check(ks_team *team, double total_bytes, double rank_bytes, const char *to_shrink,
                     ks_error *error);

/* The least limit on the control groups that `membership` (as /proc/self/cgroup) names under
 * `mount`, and on their ancestors. Infinite if there is none. */
double ks_cgroup_memory_limit(const char *membership, const char *mount);

typedef struct ks_bytes_text {
    char text[24];
} ks_bytes_text;

/* As `1.25 GB`. */
ks_bytes_text ks_bytes_text_of(double bytes);

#endif
