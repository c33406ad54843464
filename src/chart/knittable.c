/* The rules that a chart must keep to be knitted. */
#include "chart/compiler.h"

#include "base/pool.h"

enum { MIN_TUBE_WALES = 4 };

bool ks_chart_refuse(ks_error *error, ks_place place, const char *why) {
    return ks_fail(error, KS_BAD_INPUT, "wale %d, course %d cannot be knitted: %s", place.wale + 1,
                   place.course + 1, why);
}

static bool check_stitch(const ks_graph *graph, ks_place place, ks_error *error) {
    const ks_chart *chart = graph->design;
    ks_stitch_type type = ks_graph_type_at(graph, place);
    ks_stitch_type drawn = chart->zones[ks_chart_zone_at(chart, place.wale, place.course)].type;
    if (type == KS_NONE && graph->form == KS_ENDLESS) {
        return ks_chart_refuse(error, place,
                               "an endless repeat has no edge to shape. Replace `none` with a "
                               "stitch, or knit a flat panel");
    }
    if (drawn != KS_TUCK && drawn != KS_MISS) {
        return true;
    }
    if (graph->source->stitch_length(graph, (ks_loop_id){place.wale, place.course, 0}) == 0) {
        return ks_chart_refuse(
            error, place, "its needle only tucks and misses. Draw a knit or a purl in that wale");
    }
    if (ks_forms_loop(type) && place.course == 0) {
        return true;
    }
    for (int held = 1; held <= KS_MAX_HELD_COURSES; held++) {
        ks_stitch_type below = ks_graph_type_at(graph, (ks_place){place.wale, place.course - held});
        if (below == KS_NONE) {
            return ks_chart_refuse(
                error, place,
                "a tuck or a miss needs a loop on its needle, and this one is empty. "
                "Start the wale with a knit or a purl");
        }
        if (ks_forms_loop(below)) {
            return true;
        }
    }
    return ks_fail(error, KS_BAD_INPUT,
                   "wale %d, course %d cannot be knitted: its needle would hold one loop through "
                   "more than %d tucks or misses. Draw a knit or a purl among them",
                   place.wale + 1, place.course + 1, KS_MAX_HELD_COURSES);
}

/* Runs are unbroken rows of stitches, or the rounds of a tube. Those that share a wale are joined
 * into one set. */
typedef struct run {
    ks_place start;
    size_t leader;
} run;

static size_t leader_of(run *runs, size_t index) {
    while (runs[index].leader != index) {
        runs[index].leader = runs[runs[index].leader].leader;
        index = runs[index].leader;
    }
    return index;
}

static void unite(run *runs, size_t a, size_t b) {
    a = leader_of(runs, a);
    b = leader_of(runs, b);
    runs[a > b ? a : b].leader = a > b ? b : a;
}

static bool check_one_piece(const ks_graph *graph, ks_pool *pool, ks_error *error) {
    const ks_chart *chart = graph->design;
    size_t *run_below = KS_NEW(pool, size_t, chart->wales); /* its number plus one, or 0 */
    run *runs = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (int course = 0; run_below != NULL && course < chart->courses; course++) {
        const size_t earlier = count;
        for (int wale = 0; wale < chart->wales; wale++) {
            if (chart->zones[ks_chart_zone_at(chart, wale, course)].type == KS_NONE) {
                run_below[wale] = 0;
                continue;
            }
            if (graph->form == KS_TUBE ? count == earlier : wale == 0 || run_below[wale - 1] == 0) {
                runs = ks_pool_reserve(pool, runs, &capacity, count + 1, sizeof *runs);
                if (runs == NULL) {
                    return ks_pool_check(pool, error);
                }
                runs[count] = (run){{wale, course}, count};
                count++;
            }
            if (runs != NULL && run_below[wale] != 0) {
                unite(runs, run_below[wale] - 1, count - 1);
            }
            run_below[wale] = count;
        }
    }
    for (size_t i = 1; i < count; i++) {
        if (leader_of(runs, i) != 0) {
            return ks_chart_refuse(
                error, runs[i].start,
                "no wale joins it to the fabric that starts lowest in the chart. Join "
                "the pieces, or knit each from a chart of its own");
        }
    }
    return ks_pool_check(pool, error) &&
           (count > 0 || ks_chart_refuse(error, (ks_place){0, 0},
                                         "every stitch is `none`. Give some colour another type"));
}

static bool check_rounds(const ks_chart *chart, ks_error *error) {
    for (int course = 0; course < chart->tile_courses; course++) {
        int count = 0;
        int last = 0;
        for (int wale = 0; wale < chart->wales && count < MIN_TUBE_WALES; wale++) {
            if (chart->zones[ks_chart_zone_at(chart, wale, course)].type != KS_NONE) {
                count++;
                last = wale;
            }
        }
        if (count > 0 && count < MIN_TUBE_WALES) {
            return ks_chart_refuse(error, (ks_place){last, course},
                                   "a round of a tube needs four stitches. Draw more, or end the "
                                   "tube a course lower");
        }
    }
    return true;
}

bool ks_chart_check(const ks_graph *graph, ks_error *error) {
    const ks_chart *chart = graph->design;
    if (graph->form == KS_ENDLESS && ks_chart_needs_machine(chart, KS_ENDLESS)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "an endless repeat has one yarn, and no `move`. Use `knitsim gauge` or "
                       "`knitsim run`, which knit a swatch of it");
    }
    if (graph->form != KS_ENDLESS && chart->loops != NULL) {
        return true; /* it has been knitted */
    }
    if (graph->form == KS_TUBE && chart->wales < MIN_TUBE_WALES) {
        return ks_fail(error, KS_BAD_INPUT,
                       "a tube of %d wales cannot be knitted. Widen the chart to at least %d",
                       chart->wales, MIN_TUBE_WALES);
    }
    bool shaped = ks_chart_has_type(chart, KS_NONE);
    if (!shaped && !ks_chart_has_type(chart, KS_TUCK) && !ks_chart_has_type(chart, KS_MISS)) {
        return true;
    }
    if (shaped && graph->form == KS_TUBE && !check_rounds(chart, error)) {
        return false;
    }
    /* Above this, a tiled chart only repeats what has been seen. */
    int courses = chart->tile_courses + KS_MAX_HELD_COURSES + 1;
    for (int course = 0; course < courses && course < chart->courses; course++) {
        for (int wale = 0; wale < chart->tile_wales && wale < chart->wales; wale++) {
            if (!check_stitch(graph, (ks_place){wale, course}, error)) {
                return false;
            }
        }
    }
    ks_pool pool = {0};
    bool ok = !shaped || check_one_piece(graph, &pool, error);
    ks_pool_release(&pool);
    return ok;
}
