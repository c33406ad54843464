#include "chart/chart_program.h"

#include <stdlib.h>

#include "base/text.h"
#include "chart/knitter.h"

/* The header lists at least those of a common machine. */
enum { USUAL_CARRIERS = 10 };

/* Beside the widest tube, for its layers to be racked and turned. */
enum { SPARE_NEEDLES = 24 };

/* A control character in a name would end the comment, and begin an operation. */
static void write_name(FILE *stream, const char *name) {
    for (; *name != '\0'; name++) {
        (void)fputc((unsigned char)*name < ' ' || *name == '\x7f' ? ' ' : *name, stream);
    }
    (void)fputc('\n', stream);
}

static void write_headers(FILE *stream, const ks_knitter *rehearsed) {
    (void)fputs(";!knitout-2\n;;Carriers:", stream);
    for (int i = 0; i < USUAL_CARRIERS || i < rehearsed->carrier_count; i++) {
        (void)fprintf(stream, " %d", i + 1);
    }
    (void)fputs("\n;;Position: Center\n", stream);
    for (int i = 0; i < rehearsed->length_count; i++) {
        char length[KS_NUMBER_SIZE];
        ks_format_number(length, rehearsed->lengths[i]);
        (void)fprintf(stream, ";;X-Stitch-Length-%d: %s mm\n", i + 1, length);
    }
    bool several_yarns = false;
    for (int i = 0; i < rehearsed->carrier_count; i++) {
        (void)fprintf(stream, ";;X-Carrier-Yarn-%d: ", i + 1);
        write_name(stream, ks_yarn_name(rehearsed->settings, rehearsed->carriers[i].yarn));
        several_yarns |= rehearsed->carriers[i].yarn != rehearsed->carriers[0].yarn;
    }
    for (int i = 0; several_yarns && i < rehearsed->carrier_count; i++) {
        (void)fprintf(stream, "x-vis-color #%06x %d\n",
                      (unsigned)(rehearsed->carriers[i].colour & ~KS_TRANSPARENT), i + 1);
    }
}

static void knit_course(ks_knitter *k) {
    ks_plan_course(k);
    if (k->failed || k->count == 0) {
        return;
    }
    ks_emit(k, "; course %d\n", k->course + 1);
    ks_assign_carriers(k);
    if (k->failed) {
        return;
    }
    if (ks_is_tube(k)) {
        ks_seat_round(k);
        ks_knit_course(k);
        ks_move_round(k);
    } else {
        ks_knit_course(k);
        ks_move_loops(k, false);
    }
}

static bool knit(ks_knitter *k) {
    const int wales = k->chart->wales;
    ks_pool pool = {0};
    k->cells = KS_NEW(&pool, ks_chart_cell, wales);
    k->order = KS_NEW(&pool, int, wales);
    k->ring = KS_NEW(&pool, int, wales);
    k->areas = KS_NEW(&pool, ks_area, wales);
    k->stations = KS_NEW(&pool, ks_station, wales);
    k->failed = !ks_pool_check(&pool, k->error);
    for (int wale = 0; wale < wales && !k->failed; wale++) {
        k->stations[wale] = (ks_station){.column = wale, .is_ready = true};
    }
    for (; k->course < k->chart->courses && !k->failed; k->course++) {
        knit_course(k);
    }
    for (int carrier = 0; carrier < k->carrier_count; carrier++) {
        ks_cut(k, carrier);
    }
    ks_pool_release(&pool);
    return !k->failed;
}

static bool check_size(const ks_chart *chart, ks_error *error) {
    if (chart->wales > KS_MAX_NEEDLE - SPARE_NEEDLES) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%d wales are past the limit of %d for a chart that a machine knits. Narrow "
                       "the chart",
                       chart->wales, KS_MAX_NEEDLE - SPARE_NEEDLES);
    }
    return (int64_t)chart->wales * chart->courses <= KS_MAX_PROGRAM_LOOPS ||
           ks_fail(error, KS_BAD_INPUT,
                   "%d x %d is past the limit of %d stitches for a chart that a machine knits. "
                   "Knit a shorter piece",
                   chart->wales, chart->courses, KS_MAX_PROGRAM_LOOPS);
}

static bool needs_half_gauge(const ks_chart *chart) {
    return ks_chart_has_type(chart, KS_PURL) || ks_chart_has_type(chart, KS_NONE) ||
           ks_chart_has_moves(chart);
}

/* The headers name what only the knitting finds out, so it is rehearsed first. */
bool ks_chart_write_program(FILE *stream, const ks_chart *chart, const ks_settings *settings,
                            ks_origin_list *origins, ks_error *error) {
    ks_chart drawn = *chart;
    drawn.loops = NULL;
    ks_knitter k = {
        .chart = &drawn,
        .settings = settings,
        .graph = ks_chart_graph(&drawn, settings->tube ? KS_TUBE : KS_PANEL, &settings->model),
        .needles_a_wale = settings->tube && needs_half_gauge(chart) ? 2 : 1,
        .front_span = (chart->wales + 1) / 2,
        .error = error};
    ks_knitter rehearsal = k;
    if (!check_size(chart, error) || !ks_chart_check(&k.graph, error) || !knit(&rehearsal)) {
        return false;
    }
    write_headers(stream, &rehearsal);
    k.stream = stream;
    k.origins = origins;
    if (origins != NULL) {
        origins->needles_a_wale = k.needles_a_wale;
    }
    return knit(&k) && (origins == NULL || ks_pool_check(origins->pool, error));
}

static bool out_of_memory(ks_error *error) {
    return ks_fail(error, KS_BAD_INPUT,
                   "there is no memory for the chart's program. Knit a smaller piece");
}

static bool read_back(ks_history *history, char *text, size_t size, ks_error *error) {
    FILE *stream = fmemopen(text, size, "r");
    if (stream == NULL) {
        return out_of_memory(error);
    }
    const bool ok = ks_history_read(history, stream, "the chart's program", error);
    (void)fclose(stream);
    return ok;
}

static bool follow(ks_history *history, const ks_chart *chart, const ks_settings *settings,
                   ks_origin_list *origins, ks_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream == NULL) {
        return out_of_memory(error);
    }
    bool ok = ks_chart_write_program(stream, chart, settings, origins, error);
    bool whole = !ferror(stream);
    whole = fclose(stream) == 0 && whole;
    ok = ok && (whole || out_of_memory(error)) && read_back(history, text, size, error);
    free(text);
    return ok;
}

bool ks_chart_history(ks_history *history, const ks_chart *chart, const ks_settings *settings,
                      ks_error *error) {
    return follow(history, chart, settings, NULL, error);
}

bool ks_chart_knit(ks_chart *chart, const ks_settings *settings, ks_pool *pool, ks_error *error) {
    static const bool no_waste[KS_MAX_CARRIERS];
    ks_history history = {0};
    ks_origin_list origins = {.pool = &history.pool};
    ks_loop_table *table = NULL;
    bool ok = follow(&history, chart, settings, &origins, error) &&
              ks_take_out_waste(&history, no_waste, error);
    if (ok) {
        (void)ks_number_courses(&history);
        const ks_table_order order = {&history, origins.made.items, chart->wales, chart->courses,
                                      origins.needles_a_wale};
        ok =
            ks_pool_check(&history.pool, error) && ks_loop_table_build(&table, &order, pool, error);
    }
    chart->loops = table;
    ks_pool_release(&history.pool);
    return ok;
}
