/* The loop graph: how the yarn runs, and which loop is drawn through which. A source answers for
 * one loop at a time, so the graph need not be stored, and any rank can ask about any loop. */
#ifndef KS_GRAPH_GRAPH_H
#define KS_GRAPH_GRAPH_H

#include "base/error.h"
#include "graph/lay.h"
#include "input/case/settings.h"
#include "parallel/layout.h"

typedef enum ks_form {
    KS_PANEL,  /* knitted to and fro */
    KS_TUBE,   /* knitted in a spiral */
    KS_ENDLESS /* the lattice repeats for ever, and places beyond it are images of places in it */
} ks_form;

typedef struct ks_graph ks_graph;

/* What a compiler supplies. */
typedef struct ks_graph_source {
    int (*count_at)(const ks_graph *graph, ks_place place); /* 0 outside the fabric */
    ks_loop (*loop)(const ks_graph *graph, ks_loop_id id);

    /* Two of a loop's members, for those who ask of many loops. */
    ks_stitch_type (*type_of)(const ks_graph *graph, ks_loop_id id);
    double (*stitch_length)(const ks_graph *graph, ks_loop_id id);

    /* The fewest empty places between two loops of a course or of a wale; or INFINITY. */
    double (*narrowest_opening)(const ks_graph *graph);

    /* Both are NULL if every loop starts in its own cell, in one layer. */
    ks_lay (*lay)(const ks_graph *graph, ks_loop_id id);
    double (*layers_at)(const ks_graph *graph, ks_place place);
} ks_graph_source;

struct ks_graph {
    const ks_graph_source *source;
    const void *design; /* the source's own, borrowed */
    ks_form form;
    const int32_t *directions; /* whose signs are those of each course's yarn; or NULL */
    int wales, courses;
    double shortest_loop, longest_loop; /* stitch lengths */
    int segments;                       /* of a plain loop */
    bool is_layered;                    /* it has several surfaces, as a flat tube does */
    ks_bind_off bind_off;
    double bed_gap;          /* the extra yarn where a course crosses between knit and purl */
    double transfer_stretch; /* stitch lengths that a loop gains when it is moved */
};

static inline int ks_graph_count_at(const ks_graph *graph, ks_place place) {
    return graph->source->count_at(graph, place);
}

static inline ks_loop ks_graph_loop(const ks_graph *graph, ks_loop_id id) {
    return graph->source->loop(graph, id);
}

static inline ks_stitch_type ks_graph_type_of(const ks_graph *graph, ks_loop_id id) {
    return graph->source->type_of(graph, id);
}

/* Of the first loop at a place; KS_NONE if it has none. */
ks_stitch_type ks_graph_type_at(const ks_graph *graph, ks_place place);

/* The loop within the lattice of which this one is an image. */
ks_loop_id ks_graph_home(const ks_graph *graph, ks_loop_id id);

/* The way in which a course's loops are numbered: +1 towards higher wales, else -1. */
static inline int ks_course_direction(const ks_graph *graph, int course) {
    if (graph->directions != NULL) {
        return graph->directions[course] < 0 ? -1 : 1;
    }
    return graph->form == KS_PANEL && course % 2 != 0 ? -1 : 1;
}

/* `for (ks_walk w = ks_walk_over(graph, cells); ks_walk_on(&w);)` visits each loop there as `w.id`:
 * course by course, each in its own direction. */
typedef struct ks_walk {
    const ks_graph *graph;
    ks_cell_range cells;
    int places_done, count_here;
    ks_loop_id id;
} ks_walk;

static inline ks_walk ks_walk_over(const ks_graph *graph, ks_cell_range cells) {
    return (ks_walk){.graph = graph, .cells = cells};
}

bool ks_walk_on(ks_walk *walk);

#endif
