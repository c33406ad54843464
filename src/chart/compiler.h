/* A chart as a loop graph. A loop's joins follow from the pixels around it. */
#ifndef KS_CHART_COMPILER_H
#define KS_CHART_COMPILER_H

#include "graph/graph.h"
#include "input/case/settings.h"

enum {
    KS_MAX_HELD_COURSES = 6, /* tucks and misses in a row on one needle */
    KS_MAX_EDGE_STEP = 3     /* wales that the yarn is carried at a turn; beyond, it is cut */
};

/* It borrows the chart, which must not change. Before asking for a loop, check that the chart can
 * be knitted. */
ks_graph ks_chart_graph(const ks_chart *chart, ks_form form, const ks_model_settings *model);

/* Refuses the graph of a chart that cannot be knitted, naming the wale and course. */
bool ks_chart_check(const ks_graph *graph, ks_error *error);

/* Words such a refusal. Returns false. */
bool ks_chart_refuse(ks_error *error, ks_place place, const char *why);

bool ks_chart_has_type(const ks_chart *chart, ks_stitch_type type);
bool ks_chart_has_moves(const ks_chart *chart);

/* It is shaped, of one yarn, and moves no loops but those at its edges. */
bool ks_chart_is_only_fashioned(const ks_chart *chart);

/* Its joins do not follow from the pixels, so it is knitted as a program: chart_program.h. */
bool ks_chart_needs_machine(const ks_chart *chart, ks_form form);

/* Over the knit and purl zones. */
double ks_shortest_loop(const ks_chart *chart);
double ks_longest_loop(const ks_chart *chart);

#endif
