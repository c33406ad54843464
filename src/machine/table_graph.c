/* A loop table as a loop graph. */
#include <stdlib.h>

#include "machine/table_draft.h"

/* In thicknesses of the fabric: what is added to it by legs that cross, and by a cable's, which
 * also squeeze the wales round them into a rope. */
static const double CROSSING_DEPTH = 0.5, CABLE_DEPTH = 2;

static const ks_loop_table *table_of(const ks_graph *graph) {
    return ((const ks_chart *)graph->design)->loops;
}

static const int32_t *cell_at(const ks_loop_table *table, ks_place place) {
    const int32_t *cells = (const void *)((const char *)table + table->cells);
    return &cells[(size_t)place.course * (size_t)table->wales + (size_t)place.wale];
}

static const ks_loop_row *row_of(const ks_graph *graph, ks_loop_id id) {
    return &ks_table_rows(table_of(graph))[*cell_at(table_of(graph), ks_place_of(id)) + id.index];
}

static ks_loop_id id_of(const ks_loop_table *table, int32_t row, ks_loop_id if_none) {
    if (row == KS_NO_LOOP) {
        return if_none;
    }
    const ks_place place = ks_table_rows(table)[row].place;
    return (ks_loop_id){place.wale, place.course, row - *cell_at(table, place)};
}

static int count_at(const ks_graph *graph, ks_place place) {
    if (place.wale < 0 || place.wale >= graph->wales || place.course < 0 ||
        place.course >= graph->courses) {
        return 0;
    }
    const int32_t *cell = cell_at(table_of(graph), place);
    return cell[1] - cell[0];
}

static ks_stitch_type type_of(const ks_graph *graph, ks_loop_id id) {
    return (ks_stitch_type)row_of(graph, id)->type;
}

static double stitch_length(const ks_graph *graph, ks_loop_id id) {
    return row_of(graph, id)->stitch_length;
}

static bool slants(const ks_loop_row *row) {
    return row->in_cable && row->moved;
}

static ks_loop loop_at(const ks_graph *graph, ks_loop_id id) {
    const ks_loop_table *table = table_of(graph);
    const ks_loop_row *rows = ks_table_rows(table);
    const ks_loop_row *row = row_of(graph, id);
    const ks_loop_row *holder = row->holder != KS_NO_LOOP ? &rows[row->holder] : row;
    const int32_t *parents =
        (const int32_t *)((const char *)table + table->parents) + row->first_parent;
    ks_loop loop = {.id = id,
                    .type = (ks_stitch_type)row->type,
                    .zone = row->zone,
                    .number = row->number,
                    .surface = row->surface,
                    .knitted_at = row->knitted_at,
                    .wrapped = row->wrapped,
                    .split = row->split,
                    .in_cable = row->in_cable,
                    .slants = slants(row),
                    .direction = row->direction,
                    .face = row->face,
                    .stitch_length = row->stitch_length,
                    .length =
                        (row->length + row->moved * graph->transfer_stretch) * row->stitch_length +
                        row->crossings * graph->bed_gap / 2,
                    .robbed = row->robbed,
                    .entry = (ks_join)row->entry,
                    .exit = (ks_join)row->exit_join,
                    .previous = id_of(table, row->previous, id),
                    .next = id_of(table, row->next, id),
                    .turn_wales = row->turn,
                    .parent_count = row->parent_count,
                    .held = row->held,
                    .head = (ks_head)row->head,
                    .holder = id_of(table, row->holder, id),
                    .to_holder = {0, row->rise},
                    .drawn_out = row->drawn_out,
                    .holder_face = holder->face,
                    .layer = row->layer};
    for (int i = 0; i < row->parent_count; i++) {
        loop.parents[i] = id_of(table, parents[i], id);
    }
    if (loop.exit == KS_TURN) {
        loop.turn_step = rows[row->next].knitted_at.wale - row->knitted_at.wale;
        loop.turn_step = (int)ks_clamp(loop.turn_step, -floorf(row->turn), floorf(row->turn));
    }
    if (loop.head == KS_PASSED_OVER) {
        loop.to_holder = (ks_place){holder->neck[0] > row->neck[0] ? 1 : -1, 0};
        loop.loose = graph->bind_off == KS_LOOSE_BIND_OFF && holder->head != KS_KNITTED;
    }
    loop.in_rib = row->crossings > 0 &&
                  (ks_is_cast_on(&loop) ? holder : &rows[parents[row->held]])->type == row->type;
    if (loop.in_rib && row->crossings == 2 && holder->face == row->face) {
        const int wales =
            abs(rows[row->next].knitted_at.wale - rows[row->previous].knitted_at.wale);
        loop.fine_rib = wales < 2 ? KS_ALL_NEEDLE_RIB : KS_ALTERNATE_RIB;
    }
    return loop;
}

static ks_lay lay_of(const ks_graph *graph, ks_loop_id id) {
    const ks_loop_table *table = table_of(graph);
    const ks_loop_row *rows = ks_table_rows(table);
    const ks_loop_row *row = row_of(graph, id);
    const ks_table_via *vias =
        (const ks_table_via *)((const char *)table + table->vias) + row->first_via;
    const ks_vec3 neck = ks_unpack(row->neck);
    ks_lay lay = {.shift = ks_sub(neck, (ks_vec3){id.wale, id.course, 0}),
                  .head = {0, 1, 0},
                  .exit = ks_sub(ks_unpack(row->exit), neck),
                  .via_count = row->via_count};
    if (row->holder != KS_NO_LOOP) {
        lay.head = ks_sub(ks_unpack(rows[row->holder].neck), neck);
    }
    for (int side = 0; side < 2; side++) {
        lay.tilts[0][side] = row->tilt[side];
        lay.tilts[1][side] = (row->holder != KS_NO_LOOP ? &rows[row->holder] : row)->tilt[side];
    }
    if (row->previous != KS_NO_LOOP) {
        lay.entry = ks_sub(ks_unpack(rows[row->previous].exit), neck);
    }
    if (row->next != KS_NO_LOOP) {
        lay.climb = rows[row->next].neck[1] - neck.y;
    }
    for (int i = 0; i < row->via_count; i++) {
        lay.vias[i] = (ks_via){ks_sub(ks_unpack(vias[i].at), neck), vias[i].half_width};
    }
    return lay;
}

static double layers_at(const ks_graph *graph, ks_place place) {
    int layers = 0;
    double added = 0;
    for (int index = count_at(graph, place) - 1; index >= 0; index--) {
        const ks_loop_row *row = row_of(graph, (ks_loop_id){place.wale, place.course, index});
        layers += ks_forms_loop((ks_stitch_type)row->type);
        added = ks_max(added, slants(row) ? CABLE_DEPTH : CROSSING_DEPTH * row->in_cable);
    }
    return (layers > 0 ? layers : 1) * (graph->form == KS_TUBE ? 2 : 1) + added;
}

static double narrowest_opening(const ks_graph *graph) {
    return table_of(graph)->is_whole_sheet ? INFINITY : 0;
}

ks_graph ks_table_graph(const ks_graph *of_chart) {
    static const ks_graph_source source = {count_at,          loop_at, type_of,  stitch_length,
                                           narrowest_opening, lay_of,  layers_at};
    ks_graph graph = *of_chart;
    const ks_loop_table *table = table_of(&graph);
    graph.source = &source;
    graph.is_layered = table->surface_count > 1;
    if (graph.form == KS_PANEL) {
        graph.directions = (const void *)((const char *)table + table->directions);
    }
    return graph;
}
