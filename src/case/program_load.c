#include "case/program_load.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/vec3.h"
#include "machine/diagram.h"
#include "machine/loop_table.h"

static const char WASTE[] = "waste";

/* For carriers that the program gives no colour, in the order that they first knit. */
static const uint32_t PALETTE[] = {0xe8dfc8, 0x2f5d8a, 0xb5443c, 0x4f7f52, 0xd9a431,
                                   0x6b4a82, 0x3d9ca3, 0xd9793a, 0x5a5a5a, 0xd98ca6};

/* What the case says of the program's carriers and stitch numbers. */
typedef struct threading {
    ks_case *loaded;
    ks_history history;
    bool is_waste[KS_MAX_CARRIERS];
    int yarn_of[KS_MAX_CARRIERS];
    double length_of[KS_MAX_STITCH_NUMBERS];
    int tinted;
    struct {
        uint8_t feed, stitch;
    } zone_keys[KS_MAX_ZONES];
} threading;

bool ks_program_read(const char *path, ks_history *history, ks_error *error) {
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        return ks_fail(error, KS_BAD_INPUT, "%s: cannot read the program: %s. Name a knitout file",
                       path, strerror(errno));
    }
    const bool ok = ks_history_read(history, stream, path, error);
    (void)fclose(stream);
    return ok;
}

static bool thread_carriers(threading *t, ks_error *error) {
    const ks_settings *settings = &t->loaded->settings;
    const ks_knitout *names = &t->history.names;
    for (int i = 0; i < settings->program.carrier_count; i++) {
        const ks_threading *given = &settings->program.carriers[i];
        const int carrier = ks_find_carrier(names, given->carrier);
        const int yarn = ks_find_yarn(settings, given->yarn);
        if (yarn < 0 && strcmp(given->yarn, WASTE) != 0) {
            return ks_fail(error, KS_BAD_INPUT,
                           "program.carriers.%s: there is no yarn `%s`. Describe it under `yarns`, "
                           "or write `yarn` or `waste`",
                           given->carrier, given->yarn);
        }
        if (carrier < 0 && yarn == 0) { /* it changes nothing, so the case suits other programs */
            continue;
        }
        if (carrier < 0) {
            return ks_fail(error, KS_BAD_INPUT,
                           "program.carriers.%s: %s has no such carrier. `knitsim init` lists them",
                           given->carrier, t->history.file);
        }
        t->is_waste[carrier] = yarn < 0;
        t->yarn_of[carrier] = yarn < 0 ? 0 : yarn;
    }
    return true;
}

static void set_lengths(threading *t) {
    const ks_program_settings *program = &t->loaded->settings.program;
    ks_knitout *names = &t->history.names;
    for (int stitch = 0; stitch < names->stitch_count; stitch++) {
        t->length_of[stitch] = program->length;
    }
    for (int i = 0; i < program->length_count; i++) {
        char label[KS_LABEL_SIZE];
        ks_spell_stitch_number(label, program->lengths[i].number);
        const int stitch = ks_find_stitch_number(names, label);
        if (stitch < names->stitch_count) {
            t->length_of[stitch] = program->lengths[i].length;
        } else {
            ks_knitout_warn(names, "program.lengths.%s: %s sets no such stitch number", label,
                            t->history.file);
        }
    }
}

static uint32_t colour_of(threading *t, int carrier) {
    ks_carrier *own = &t->history.names.carriers[carrier];
    if (!own->has_colour) {
        own->colour = PALETTE[(size_t)t->tinted++ % (sizeof PALETTE / sizeof *PALETTE)];
        own->has_colour = true;
    }
    return own->colour;
}

/* Plated yarns knit as their first. */
static bool add_zone(threading *t, const ks_operation *op, ks_stitch_type type, ks_error *error) {
    static const char *const sides[] = {"front", "back", "tuck"};
    const ks_knitout *names = &t->history.names;
    const char *stitch = names->stitches[op->stitch];
    ks_chart *chart = &t->loaded->chart;
    if (chart->zone_count == KS_MAX_ZONES) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s:%d: that is past the limit of %d kinds of stitch, by carrier, stitch "
                       "number and bed. Use fewer stitch numbers",
                       t->history.file, op->line, KS_MAX_ZONES);
    }
    if (t->length_of[op->stitch] == 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s:%d: the case gives no length for this stitch%s%s. Add program.length, "
                       "such as 7 mm",
                       t->history.file, op->line, *stitch != '\0' ? ", at number " : "", stitch);
    }
    const uint8_t *carrier = names->feeds[op->feed].carriers;
    while (t->is_waste[*carrier]) {
        carrier++;
    }
    t->zone_keys[chart->zone_count].feed = op->feed;
    t->zone_keys[chart->zone_count].stitch = op->stitch;
    ks_zone *zone = &chart->zones[chart->zone_count++];
    *zone = (ks_zone){.colour = colour_of(t, *carrier),
                      .type = type,
                      .length = t->length_of[op->stitch],
                      .yarn = t->yarn_of[*carrier]};
    char feed[KS_FEED_NAME_SIZE];
    ks_name_feed(names, op->feed, feed);
    ks_append(zone->name, sizeof zone->name, "carrier %.150s %s%s%s", feed, sides[type],
              *stitch != '\0' ? " at " : "", stitch);
    return true;
}

static bool find_zone(threading *t, int32_t loop, int *zone, ks_error *error) {
    const ks_chart *chart = &t->loaded->chart;
    const ks_operation *op = ks_making_of(&t->history, loop);
    const ks_stitch_type type = ks_made_type(&t->history, loop);
    for (*zone = 0; *zone < chart->zone_count; ++*zone) {
        if (t->zone_keys[*zone].feed == op->feed && t->zone_keys[*zone].stitch == op->stitch &&
            chart->zones[*zone].type == type) {
            return true;
        }
    }
    return add_zone(t, op, type, error);
}

static bool place_loops(threading *t, ks_table_order *order, ks_loop_origin *origins,
                        ks_error *error) {
    const ks_history *history = &t->history;
    int lowest = INT_MAX;
    int highest = INT_MIN;
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        ks_loop_origin *origin = &origins[loop];
        if (history->loops.items[loop].fate != KS_KEPT) {
            continue;
        }
        if (!find_zone(t, loop, &origin->zone, error)) {
            return false;
        }
        origin->stitch_length = t->loaded->chart.zones[origin->zone].length;
        origin->place = ks_made_place(history, loop, order->needles_a_wale);
        lowest = (int)ks_min(lowest, origin->place.wale);
        highest = (int)ks_max(highest, origin->place.wale);
    }
    for (size_t loop = 0; loop < history->loops.count; loop++) {
        origins[loop].place.wale -= lowest;
    }
    order->wales = highest - lowest + 1;
    return true;
}

static bool knit(threading *t, ks_error *error) {
    ks_case *loaded = t->loaded;
    ks_history *history = &t->history;
    ks_loop_origin *origins = KS_NEW(&history->pool, ks_loop_origin, history->loops.count);
    loaded->chart.zones = KS_NEW(&loaded->pool, ks_zone, KS_MAX_ZONES);
    ks_table_order order = {history, origins, .courses = ks_number_courses(history),
                            .needles_a_wale = ks_find_needles_a_wale(history)};
    ks_loop_table *table = NULL;
    if (!ks_pool_check(&history->pool, error) || !ks_pool_check(&loaded->pool, error) ||
        !place_loops(t, &order, origins, error) ||
        !ks_loop_table_build(&table, &order, &loaded->loop_pool, error)) {
        return false;
    }
    loaded->chart.wales = table->wales;
    loaded->chart.courses = table->courses;
    loaded->chart.loops = table;
    return true;
}

bool ks_program_load(ks_case *loaded, ks_error *error) {
    threading t = {.loaded = loaded};
    bool ok = ks_program_read(loaded->design_path, &t.history, error) && thread_carriers(&t, error);
    if (ok) {
        set_lengths(&t);
        ok = ks_take_out_waste(&t.history, t.is_waste, error);
    }
    if (ok) {
        ks_take_out_tags(&t.history);
        ok = knit(&t, error);
    }
    ks_append(loaded->warning, sizeof loaded->warning, "%s", t.history.names.warning);
    ks_pool_release(&t.history.pool);
    return ok;
}

bool ks_share_loops(ks_team *team, ks_case *loaded, ks_error *error) {
    if (team->size == 1) {
        return true;
    }
    const ks_loop_table *table = team->rank == 0 ? loaded->chart.loops : NULL;
    const bool ok = ks_node_copy_create(&loaded->shared_loops, team, table,
                                        table != NULL ? table->size : 0, error);
    ks_pool_release(&loaded->loop_pool);
    loaded->chart.loops = loaded->shared_loops.bytes;
    return ok;
}
