/* Follows the yarn of a loop and its neighbours, on whichever ranks they are, at the start and now.
 */
#ifndef KS_YARN_TRACE_H
#define KS_YARN_TRACE_H

#include "base/list.h"
#include "yarn/model.h"

enum { KS_AT_START, KS_AT_PRESENT, KS_TRACED_STATES };

/* Yarn slides freely along tucks and floats, so a trace passes up to this many at each side. It
 * then goes on to the apex of the loop that it has reached. */
enum { KS_MOST_PASSED = 6, KS_MOST_TRACED = (2 * KS_MOST_PASSED + 2) * KS_MAX_PIECE_POINTS };

typedef struct ks_trace {
    ks_loop loop;
    int segments; /* of a plain loop */
    ks_vec3 nodes[KS_TRACED_STATES][KS_MOST_TRACED];
    int ends[2];           /* its first and last node */
    bool is_cut[2];        /* the yarn ends there */
    int sinkers[2];        /* of its own loop */
    ks_loop_id reached[2]; /* before and after; its own loop if it reaches no other */
    int entered[2];        /* the nodes at which it leaves the one and enters the other */
} ks_trace;

typedef struct ks_trace_memory ks_trace_memory;

typedef struct ks_tracer {
    ks_yarn *yarn;
    ks_trace_memory *memory; /* of the loops and traces last asked for */
    const ks_vec3 *positions[KS_TRACED_STATES];
    ks_vec3 *ghosts[KS_TRACED_STATES];
    ks_halo *halo;
    KS_LIST(ks_id) wanted;
    ks_pool pool;
} ks_tracer;

/* Collective. Release the tracer whether or not it succeeds. */
bool ks_tracer_create(ks_tracer *tracer, ks_yarn *yarn, ks_error *error);

/* The graph's loop, which lasts until the tracer is next used. */
const ks_loop *ks_tracer_loop(ks_tracer *tracer, ks_loop_id id);

/* Name each loop that will be traced, unless the rank is alone. Then fetch, which is collective. */
void ks_tracer_want(ks_tracer *tracer, ks_loop_id id);
bool ks_tracer_fetch(ks_tracer *tracer, const ks_vec3 *position, ks_error *error);

/* A trace lasts until the next call, and through any that name it as `kept`, which may be NULL. */
const ks_trace *ks_trace_loop(ks_tracer *tracer, ks_loop_id id, const ks_trace *kept);

void ks_tracer_release(ks_tracer *tracer);

#endif
