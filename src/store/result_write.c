#include <stdio.h>
#include <string.h>

#include "machine/loop_table.h"
#include "store/result_format.h"

static const double TEX = 1e-12; /* tonne/mm */

static const char *const SUPPORT_NAMES[] = {
    [KS_FLAT] = "flat", [KS_TABLE] = "table", [KS_FREE] = "free", [KS_HANGING] = "hanging"};

#define COLUMN(member, type, width, optional)                                                      \
    {                                                                                              \
        "stitches/" #member, type, width, offsetof(ks_stitch_record, member),                      \
            sizeof((ks_stitch_record){0}.member), optional                                         \
    }

const ks_stitch_column ks_stitch_columns[] = {
    COLUMN(wale, KS_INT32, 1, false),        COLUMN(course, KS_INT32, 1, false),
    COLUMN(zone, KS_INT32, 1, false),        COLUMN(first_node, KS_INT64, 1, false),
    COLUMN(node_count, KS_INT32, 1, false),  COLUMN(next_node, KS_INT64, 1, false),
    COLUMN(starts_yarn, KS_INT32, 1, false), COLUMN(yarn_length, KS_FLOAT64, 1, false),
    COLUMN(centre, KS_FLOAT64, 3, false),    COLUMN(loop, KS_INT32, 1, true),
    COLUMN(surface, KS_INT32, 1, true),      {0},
};

static void write_name(ks_slab_writer *file, const char *kind, int number, const char *name) {
    char attribute[32];
    snprintf(attribute, sizeof attribute, "%s_name_%d", kind, number);
    ks_slab_set_text(file, attribute, name);
}

static void write_description(ks_slab_writer *file, const ks_grid *grid,
                              const ks_settings *settings) {
    ks_slab_set_integer(file, "wales", grid->columns);
    ks_slab_set_integer(file, "courses", grid->rows);
    ks_slab_set_integer(file, "block_wales", grid->block_columns);
    ks_slab_set_integer(file, "block_courses", grid->block_rows);
    ks_slab_set_integer(file, "tube", settings->tube);
    ks_slab_set_text(file, "support", SUPPORT_NAMES[settings->support]);
    ks_slab_set_text(file, "relaxation", ks_relaxation_name(settings->relaxation));
    ks_slab_set_text(file, "basis",
                     settings->model.basis == KS_B_SPLINE ? "b-spline" : "catmull-rom");
    ks_slab_set_real(file, "diameter_mm", settings->yarn.diameter);
    ks_slab_set_real(file, "linear_density_tex", settings->yarn.linear_density / TEX);
}

static void write_condition(ks_slab_writer *file, const ks_condition *condition) {
    ks_slab_set_text(file, "status", condition->status);
    ks_slab_set_integer(file, "links_broken", condition->links_broken);
    ks_slab_set_integer(file, "broken_wale", condition->wale - 1);
    ks_slab_set_integer(file, "broken_course", condition->course - 1);
}

static void write_zones(ks_slab_writer *file, const ks_chart *chart) {
    int32_t colours[KS_MAX_ZONES];
    int32_t types[KS_MAX_ZONES];
    int32_t yarns[KS_MAX_ZONES];
    double lengths[KS_MAX_ZONES];
    for (int i = 0; i < chart->zone_count; i++) {
        write_name(file, "zone", i, chart->zones[i].name);
        yarns[i] = chart->zones[i].yarn;
        colours[i] = (int32_t)chart->zones[i].colour;
        types[i] = (int32_t)chart->zones[i].type;
        lengths[i] = chart->zones[i].length;
    }
    ks_slab_write_shared(file, "zones/colour", KS_INT32, chart->zone_count, 1, colours);
    ks_slab_write_shared(file, "zones/type", KS_INT32, chart->zone_count, 1, types);
    ks_slab_write_shared(file, "zones/length", KS_FLOAT64, chart->zone_count, 1, lengths);
    ks_slab_write_shared(file, "zones/yarn", KS_INT32, chart->zone_count, 1, yarns);
}

static void write_yarns(ks_slab_writer *file, const ks_settings *settings) {
    const int count = 1 + settings->further_yarn_count;
    int32_t colours[KS_MAX_YARNS];
    double diameters[KS_MAX_YARNS];
    double texes[KS_MAX_YARNS];
    for (int i = 0; i < count; i++) {
        const ks_yarn_settings *yarn = ks_yarn_numbered(settings, i);
        write_name(file, "yarn", i, ks_yarn_name(settings, i));
        colours[i] = (int32_t)ks_colour_of_yarn(yarn, KS_TRANSPARENT);
        diameters[i] = yarn->diameter;
        texes[i] = yarn->linear_density / TEX;
    }
    ks_slab_write_shared(file, "yarns/colour", KS_INT32, count, 1, colours);
    ks_slab_write_shared(file, "yarns/diameter", KS_FLOAT64, count, 1, diameters);
    ks_slab_write_shared(file, "yarns/tex", KS_FLOAT64, count, 1, texes);
}

static void write_surfaces(ks_slab_writer *file, const ks_knitting *knitting) {
    double last = 0;
    for (size_t i = 0; i < knitting->stitch_count; i++) {
        last = ks_max(last, knitting->stitches[i].surface);
    }
    ks_team_reduce(knitting->layout->team, NULL, 0, &last, 1);
    ks_slab_set_integer(file, "surfaces", (int64_t)last + 1);
}

/* A bit for each loop number below `count`, set if the loop was left on its needle. */
typedef struct live_loops {
    uint8_t *bits;
    int32_t count;
} live_loops;

static live_loops find_live_loops(const ks_loop_table *table, ks_pool *pool) {
    live_loops live = {NULL, 0};
    const ks_loop_row *rows = ks_table_rows(table);
    for (int32_t i = 0; i < table->row_count; i++) {
        live.count = rows[i].number >= live.count ? rows[i].number + 1 : live.count;
    }
    live.bits = KS_NEW(pool, uint8_t, live.count / 8 + 1);
    for (int32_t i = 0; live.bits != NULL && i < table->row_count; i++) {
        if (rows[i].number >= 0 && rows[i].head == KS_LIVE) {
            live.bits[rows[i].number / 8] |= (uint8_t)(1 << rows[i].number % 8);
        }
    }
    return live;
}

static void write_live(ks_slab_writer *file, const ks_knitting *knitting, live_loops live,
                       const int64_t *first_stitch, int32_t *values) {
    for (size_t i = 0; i < knitting->stitch_count; i++) {
        const int32_t loop = knitting->stitches[i].loop;
        values[i] = loop >= 0 && loop < live.count && (live.bits[loop / 8] >> loop % 8 & 1);
    }
    ks_slab_write_blocks(file, "stitches/live", knitting->layout, first_stitch, KS_INT32, 1,
                         values);
}

static void write_stitches(ks_slab_writer *file, const ks_knitting *knitting, int64_t *first_stitch,
                           char *values) {
    const ks_layout *layout = knitting->layout;
    for (size_t i = 0; i < knitting->stitch_count; i++) {
        const ks_stitch_record *stitch = &knitting->stitches[i];
        first_stitch[ks_grid_block_at(&layout->grid, stitch->wale, stitch->course) + 1]++;
    }
    ks_slab_number_rows(layout, first_stitch);
    int rows = layout->block_count + 1;
    ks_slab_write_shared(file, "blocks/first_stitch", KS_INT64, rows, 1, first_stitch);
    ks_slab_write_shared(file, "blocks/first_node", KS_INT64, rows, 1, layout->first_id);
    for (const ks_stitch_column *column = ks_stitch_columns; column->name != NULL; column++) {
        for (size_t i = 0; i < knitting->stitch_count; i++) {
            memcpy(values + i * column->size, (const char *)&knitting->stitches[i] + column->offset,
                   column->size);
        }
        ks_slab_write_blocks(file, column->name, layout, first_stitch, column->type, column->width,
                             values);
    }
}

static void write_nodes(ks_slab_writer *file, const ks_knitting *knitting) {
    const ks_layout *layout = knitting->layout;
    ks_slab_write_points(file, "nodes/position", layout, KS_FLOAT64, 3, knitting->nodes);
    ks_slab_write_points(file, "nodes/control_point", layout, KS_FLOAT64, 3,
                         knitting->control_points);
    ks_slab_write_points(file, "nodes/tension", layout, KS_FLOAT32, 1, knitting->tension);
    ks_slab_write_points(file, "nodes/curvature", layout, KS_FLOAT32, 1, knitting->curvature);
    ks_slab_write_points(file, "nodes/contact_force", layout, KS_FLOAT32, 1,
                         knitting->contact_force);
}

bool ks_result_write(const char *path, const ks_knitting *knitting, const ks_chart *chart,
                     const ks_settings *settings, const ks_condition *condition, ks_error *error) {
    const ks_layout *layout = knitting->layout;
    ks_pool pool = {0};
    int64_t *first_stitch = KS_NEW(&pool, int64_t, layout->block_count + 1);
    void *values = ks_pool_alloc(&pool, knitting->stitch_count, KS_WIDEST_COLUMN);
    live_loops live = chart->loops != NULL ? find_live_loops(chart->loops, &pool) : (live_loops){0};
    ks_slab_writer *file = NULL;
    bool ok = ks_team_agree(layout->team, ks_pool_check(&pool, error), error) &&
              ks_slab_create(&file, layout->team, path, KS_RESULT_KIND, KS_RESULT_VERSION, error);
    if (ok) {
        write_description(file, &layout->grid, settings);
        write_condition(file, condition);
        ks_slab_set_integer(file, "machine_knitted", chart->loops != NULL);
        ks_slab_set_integer(file, "moves_loops", chart->loops != NULL && chart->loops->moves_loops);
        write_surfaces(file, knitting);
        write_zones(file, chart);
        write_yarns(file, settings);
        write_stitches(file, knitting, first_stitch, values);
        if (live.bits != NULL) {
            write_live(file, knitting, live, first_stitch, values);
        }
        write_nodes(file, knitting);
        ok = ks_slab_commit(file, error);
    }
    ks_pool_release(&pool);
    return ok;
}
