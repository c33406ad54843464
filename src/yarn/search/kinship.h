/* How two loops lie in the fabric, from where they were knitted. */
#ifndef KS_YARN_SEARCH_KINSHIP_H
#define KS_YARN_SEARCH_KINSHIP_H

#include <stdlib.h>

#include "yarn/material.h"
#include "yarn/patch.h"

static inline ks_lineage ks_lineage_of(const ks_graph *graph, const ks_loop *own) {
    const ks_loop holder = ks_graph_loop(graph, own->holder);
    const ks_place second = graph->source->lay != NULL
                                ? ks_graph_loop(graph, holder.holder).knitted_at
                                : ks_place_of(holder.holder);
    const int wale = own->knitted_at.wale;
    const int above = own->head == KS_KNITTED ? holder.knitted_at.wale : wale;
    const int beyond = own->head == KS_KNITTED && holder.head == KS_KNITTED ? second.wale : wale;
    const int courses = holder.knitted_at.course - own->knitted_at.course;
    return (ks_lineage){own->knitted_at.course,
                        holder.knitted_at.course,
                        second.course,
                        (int32_t)ks_min(wale, ks_min(above, beyond)),
                        (int32_t)ks_max(wale, ks_max(above, beyond)),
                        (uint8_t)own->surface,
                        (uint8_t)(above == wale && beyond == wale ? own->fine_rib : KS_NO_FINE_RIB),
                        (int8_t)own->face,
                        ks_is_loose_float(own) ||
                            (own->head == KS_KNITTED && courses > own->to_holder.course)};
}

/* Of two loops in neighbouring wales. `turns` is added to the courses of `b`. */
static inline ks_kinship ks_kinship_up_wale(const ks_lineage *a, const ks_lineage *b, int turns) {
    const int course = b->course + turns;
    const int holder = b->holder_course + turns;
    if (course == a->course) {
        return KS_SIDE_BY_SIDE;
    }
    if (course == a->holder_course || holder == a->course || holder == a->holder_course) {
        return KS_INTERLOCKED;
    }
    const bool passes =
        course <= a->second_holder_course + 1 && a->course <= b->second_holder_course + turns + 1;
    return course == a->second_holder_course || b->second_holder_course + turns == a->course ||
                   (passes && (a->idles || b->idles))
               ? KS_SIDE_BY_SIDE
               : KS_UNRELATED;
}

/* With both beds full, loops on neighbouring needles need not be neighbours in the yarn. The wales
 * of a rib's face have a furrow between them, and interlock is two ribs that only lie together. */
static inline ks_kinship ks_kinship_in_rib(const ks_lineage *a, const ks_lineage *b,
                                           ks_kinship by_needles) {
    if (a->rib == KS_NO_FINE_RIB || a->rib != b->rib) {
        return by_needles;
    }
    const bool same_face = a->face == b->face;
    const bool same_wale = a->first_wale == b->first_wale;
    if (a->rib == KS_ALL_NEEDLE_RIB) {
        return same_face && !same_wale ? KS_UNRELATED : by_needles;
    }
    return same_face != same_wale && by_needles == KS_INTERLOCKED ? KS_SIDE_BY_SIDE : by_needles;
}

static inline ks_kinship ks_kinship_of(const ks_patch *patch, const ks_span *first,
                                       const ks_span *second) {
    const ks_lineage *a = &first->lineage;
    const ks_lineage *b = &second->lineage;
    const int across = b->first_wale - a->first_wale;
    /* Past a tube's seam, the spiral is a course higher. */
    const int turns =
        patch->girth > 0 && 2 * abs(across) > patch->girth ? (across > 0 ? 1 : -1) : 0;
    const int round = turns * patch->girth;
    const bool beside =
        b->first_wale - round <= a->last_wale + 1 && a->first_wale <= b->last_wale - round + 1;
    const ks_kinship kinship =
        beside ? ks_kinship_in_rib(a, b, ks_kinship_up_wale(a, b, turns)) : KS_UNRELATED;
    /* Layers slide over each other, and must meet alike wherever they do. */
    return kinship == KS_UNRELATED && a->surface != b->surface ? KS_SIDE_BY_SIDE : kinship;
}

#endif
