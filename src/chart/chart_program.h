/* A chart as a knitout program for a V-bed machine. docs/charts.md says how each part is knitted.
 * No call here is collective. */
#ifndef KS_CHART_CHART_PROGRAM_H
#define KS_CHART_CHART_PROGRAM_H

#include "input/case/settings.h"
#include "machine/loop_table.h"

/* Of each loop that the program makes, in that order. */
typedef struct ks_origin_list {
    KS_LIST(ks_loop_origin) made;
    int needles_a_wale;
    ks_pool *pool;
} ks_origin_list;

/* Refuses a chart that cannot be knitted before it writes anything. `origins` may be NULL. */
bool ks_chart_write_program(FILE *stream, const ks_chart *chart, const ks_settings *settings,
                            ks_origin_list *origins, ks_error *error);

/* Follows that program on the needles. `history` is zeroed; release its pool even after a failure.
 */
bool ks_chart_history(ks_history *history, const ks_chart *chart, const ks_settings *settings,
                      ks_error *error);

/* Sets chart->loops, in `pool`. */
bool ks_chart_knit(ks_chart *chart, const ks_settings *settings, ks_pool *pool, ks_error *error);

#endif
