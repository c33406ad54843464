#include "input/case/zones.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/case/keys.h"
#include "input/image/image.h"

static const char *const TYPE_NAMES[] = {"knit", "purl", "tuck", "miss", "none", NULL};

static const ks_key zone_keys[] = {
    {"name", KS_KEY_TEXT, KS_KEY_NOT_PHYSICS, offsetof(ks_zone, name), .size = KS_NAME_SIZE},
    {"length", KS_KEY_QUANTITY, 0, offsetof(ks_zone, length), .dimension = KS_LENGTH, .low = 0.01,
     .high = 1e4},
    {"type", KS_KEY_WORD, 0, offsetof(ks_zone, type), .words = TYPE_NAMES},
    {"yarn", KS_KEY_TEXT, KS_KEY_QUIET, offsetof(ks_zone, yarn_name), .size = KS_NAME_SIZE},
    {"move", KS_KEY_INTEGER, KS_KEY_QUIET, offsetof(ks_zone, move), .low = -KS_MAX_MOVE,
     .high = KS_MAX_MOVE},
    {"over", KS_KEY_BOOLEAN, KS_KEY_QUIET, .offset = offsetof(ks_zone, over)},
    {0},
};

static bool finish_zone(const ks_section *section, ks_error *error) {
    ks_zone *zone = section->values;
    if (zone->name[0] == '\0') {
        ks_append(zone->name, sizeof zone->name, "%s", ks_colour_name_of(zone->colour).text);
    }
    if (zone->type == KS_NONE) {
        zone->length = 0;
    }
    if (zone->type == KS_NONE && zone->move != 0) {
        return ks_section_fail(section, "move", error,
                               "`none` has no loop to move. Give the move to the stitch below it");
    }
    return zone->length > 0 || zone->type == KS_NONE || zone->type == KS_MISS ||
           ks_section_fail(section, "length", error,
                           "a %s stitch needs the length of yarn in its loop, such as 20 mm",
                           TYPE_NAMES[zone->type]);
}

static bool read_zone(const ks_node *entry, ks_chart *chart, ks_error *error) {
    static const ks_key zone_key = {.members = zone_keys, .finish = finish_zone};
    ks_zone *zone = &chart->zones[chart->zone_count];
    bool is_colour = ks_colour_parse(entry->key, &zone->colour);
    if (!is_colour && entry->line == 0) {
        return ks_node_fail(entry, error,
                            "`%s` is neither a colour nor the name of just one zone. `knitsim "
                            "check CASE` lists the zones",
                            entry->key);
    }
    if (!is_colour) {
        return ks_node_fail(entry, error,
                            "stitches: `%s` is not a colour. Write \"#rrggbb\" in quotes, or "
                            "transparent; `knitsim chart IMAGE` lists them",
                            entry->key);
    }
    for (int i = 0; i < chart->zone_count; i++) {
        if (chart->zones[i].colour == zone->colour) {
            return ks_node_fail(entry, error, "stitches: duplicate colour `%s`. Keep one",
                                entry->key);
        }
    }
    char path[32] = "stitches.";
    ks_append(path, sizeof path, "%s", entry->key);
    if (entry->kind == KS_SCALAR) {
        return ks_node_fail(entry, error, "%s must hold keys, as in {length: 20 mm, type: knit}",
                            path);
    }
    chart->zone_count++;
    return ks_keys_read(&zone_key, entry, path, zone, error);
}

bool ks_zones_read(const ks_node *stitches, ks_pool *pool, ks_chart *chart, ks_error *error) {
    int count = ks_node_count(stitches);
    if (stitches->kind != KS_MAPPING || count < 1 || count > KS_MAX_ZONES) {
        return ks_node_fail(stitches, error,
                            "stitches must hold 1 to %d colours, each as in "
                            "\"#8b5a2b\": {length: 20 mm}",
                            KS_MAX_ZONES);
    }
    chart->zones = KS_NEW(pool, ks_zone, count);
    bool ok = ks_pool_check(pool, error);
    for (const ks_node *entry = stitches->first; ok && entry != NULL; entry = entry->next) {
        ok = read_zone(entry, chart, error);
    }
    return ok;
}

static bool refuse_yarn(const ks_node *entry, const ks_zone *zone, const ks_settings *settings,
                        ks_error *error) {
    char known[KS_MESSAGE_SIZE / 4] = "";
    for (int yarn = 0; yarn <= settings->further_yarn_count; yarn++) {
        ks_append(known, sizeof known, "%s`%s`", yarn > 0 ? ", " : "",
                  ks_yarn_name(settings, yarn));
    }
    return ks_node_fail(ks_node_member(entry, "yarn"), error,
                        "stitches.%s.yarn: there is no yarn `%s`. Describe it under `yarns`, or "
                        "name one of %s",
                        entry->key, zone->yarn_name, known);
}

bool ks_zones_find_yarns(const ks_node *stitches, const ks_settings *settings, ks_chart *chart,
                         ks_error *error) {
    ks_zone *zone = chart->zones;
    for (const ks_node *entry = stitches->first; entry != NULL; entry = entry->next, zone++) {
        zone->yarn = zone->yarn_name[0] != '\0' ? ks_find_yarn(settings, zone->yarn_name) : 0;
        if (zone->yarn < 0) {
            return refuse_yarn(entry, zone, settings, error);
        }
    }
    return true;
}

bool ks_zones_assume_length(ks_node *stitches, const char *length, ks_pool *pool) {
    bool absent = stitches != NULL && stitches->kind == KS_MAPPING;
    for (const ks_node *entry = absent ? stitches->first : NULL; entry; entry = entry->next) {
        absent = absent && ks_node_member(entry, "length") == NULL;
    }
    for (ks_node *entry = absent ? stitches->first : NULL; entry; entry = entry->next) {
        const ks_node *type = ks_node_member(entry, "type");
        if (type == NULL || type->text == NULL ||
            strcasecmp(type->text, TYPE_NAMES[KS_MISS]) != 0) {
            const ks_node value = {KS_SCALAR, .text = length, .source = entry->source};
            ks_error left_to_the_reader;
            (void)ks_document_set(pool, entry, "length", &value, &left_to_the_reader);
        }
    }
    return absent;
}

void ks_zones_write(FILE *stream, const ks_chart *chart) {
    (void)fputs(chart->zone_count > 0 ? "stitches:\n" : "", stream);
    for (int i = 0; i < chart->zone_count; i++) {
        (void)fprintf(stream, "  \"%s\": ", ks_colour_name_of(chart->zones[i].colour).text);
        ks_keys_write_inline(stream, zone_keys, &chart->zones[i]);
        (void)fputc('\n', stream);
    }
}

void ks_zones_list_physics(FILE *stream, const ks_chart *chart) {
    for (int i = 0; i < chart->zone_count; i++) {
        char path[32] = "stitches.";
        ks_append(path, sizeof path, "%s", ks_colour_name_of(chart->zones[i].colour).text);
        for (const ks_key *key = zone_keys; key->name != NULL; key++) {
            ks_key_list_physics(stream, key, &chart->zones[i], path);
        }
    }
}

const char *ks_zones_find_key(const ks_node *stitches, const char *colour_or_name) {
    if (stitches == NULL || stitches->kind != KS_MAPPING) {
        return NULL;
    }
    const char *key = NULL;
    int matches = 0;
    for (const ks_node *entry = stitches->first; entry != NULL; entry = entry->next) {
        uint32_t wanted, colour;
        if (ks_colour_parse(colour_or_name, &wanted) && ks_colour_parse(entry->key, &colour) &&
            wanted == colour) {
            return entry->key;
        }
        const ks_node *name = ks_node_member(entry, "name");
        if (name != NULL && name->text != NULL && strcmp(name->text, colour_or_name) == 0) {
            key = entry->key;
            matches++;
        }
    }
    return matches == 1 ? key : NULL;
}
