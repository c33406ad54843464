/* A loop table while it is filled. Row n is loop n, kept or not, and the floats follow. */
#ifndef KS_MACHINE_TABLE_DRAFT_H
#define KS_MACHINE_TABLE_DRAFT_H

#include "machine/arrangement.h"
#include "machine/loop_table.h"

typedef struct ks_table_draft {
    const ks_table_order *order;
    const ks_history *history;
    const ks_arrangement *arrangement;
    KS_LIST(ks_loop_row) rows;
    KS_LIST(int32_t) parents;
    KS_LIST(ks_table_via) vias;
    ks_pool pool; /* a failure is left in it */
} ks_table_draft;

/* table_loops.c: what each kept loop holds and is held by, and the way of its legs. */
void ks_draft_loops(ks_table_draft *draft);

/* table_yarn.c: the yarn from each loop to the next. */
void ks_draft_yarn(ks_table_draft *draft);

/* table_surfaces.c: `sorted` lists the rows by place, and `cells` where each place starts in it.
 * Returns the count of surfaces. */
int ks_draft_surfaces(ks_table_draft *draft, const int32_t *sorted, const int32_t *cells);

static inline ks_vec3 ks_unpack(const float at[3]) {
    return (ks_vec3){at[0], at[1], at[2]};
}

static inline void ks_pack(float at[3], ks_vec3 point) {
    at[0] = (float)point.x;
    at[1] = (float)point.y;
    at[2] = (float)point.z;
}

static inline void ks_draft_via(ks_table_draft *draft, ks_vec3 point, double half_width) {
    ks_table_via via = {.half_width = (float)half_width};
    ks_pack(via.at, point);
    KS_APPEND(&draft->pool, draft->vias, via);
}

/* Thins out the vias from `first` on, evenly, to as many as a route takes. Returns their count. */
static inline uint8_t ks_thin_vias(ks_table_draft *draft, size_t first) {
    const size_t count = draft->vias.count - first;
    for (size_t i = 0; count > KS_MAX_VIAS && i < KS_MAX_VIAS; i++) {
        draft->vias.items[first + i] =
            draft->vias.items[first + i * (count - 1) / (KS_MAX_VIAS - 1)];
    }
    draft->vias.count = first + (count < KS_MAX_VIAS ? count : KS_MAX_VIAS);
    return (uint8_t)(draft->vias.count - first);
}

#endif
