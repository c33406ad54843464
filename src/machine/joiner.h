/* What table_yarn.c and table_floats.c share while loops are joined. */
#ifndef KS_MACHINE_JOINER_H
#define KS_MACHINE_JOINER_H

#include "machine/table_draft.h"

typedef struct waypoint {
    ks_vec3 at;
    double along;   /* in wales */
    int32_t passed; /* the loop whose legs it passes there; or KS_NO_LOOP */
} waypoint;

typedef struct joiner {
    ks_table_draft *draft;
    int32_t *passed_at; /* for each node, a loop's number plus 1 */
    KS_LIST(waypoint) way;
} joiner;

/* The yarn between two loops. */
typedef struct run {
    int32_t from, to;
    ks_vec3 start, end; /* their feet */
    double wales;       /* that the carrier travels, climbs and lets go */
    int via_count;
    bool reverses;
} run;

static inline void link_rows(ks_table_draft *d, int32_t from, int32_t to, ks_join join,
                             ks_vec3 at) {
    ks_loop_row *rows = d->rows.items;
    rows[from].next = to;
    rows[to].previous = from;
    rows[from].exit_join = rows[to].entry = (uint8_t)join;
    ks_pack(rows[from].exit, at);
}

/* Fills `way`, from the one foot to the other. */
void ks_trace_way(joiner *j, const run *r);

void ks_join_by_float(joiner *j, const run *r, double wales);

#endif
