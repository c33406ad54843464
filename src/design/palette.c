#include "design/palette.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Bytes of a zone's name that a variant keeps, so that its own words fit. */
enum { LONGEST_STEM = KS_NAME_SIZE - 48 };

ks_palette ks_palette_copy(const ks_zone *zones, int count, ks_pool *pool) {
    ks_palette palette = {KS_NEW(pool, ks_zone, KS_MAX_ZONES), count, false};
    if (palette.zones != NULL) {
        memcpy(palette.zones, zones, (size_t)count * sizeof *zones);
    }
    return palette;
}

static bool is_knitted_alike(const ks_zone *a, const ks_zone *b) {
    return a->type == b->type && a->length == b->length && a->yarn == b->yarn &&
           a->move == b->move && a->over == b->over;
}

static void make_unique(const ks_palette *palette, ks_zone *zone) {
    const size_t stem = strlen(zone->name);
    int number = 1;
    for (int other = 0; other < palette->count; other++) {
        if (palette->zones[other].colour == zone->colour) {
            zone->colour = (zone->colour + 0xffffff) & 0xffffff;
            other = -1;
        } else if (strcmp(palette->zones[other].name, zone->name) == 0) {
            zone->name[stem] = '\0';
            ks_append(zone->name, KS_NAME_SIZE, " %d", ++number);
            other = -1;
        }
    }
}

uint8_t ks_palette_find(ks_palette *palette, ks_zone wanted) {
    for (int zone = 0; zone < palette->count; zone++) {
        if (is_knitted_alike(&palette->zones[zone], &wanted) &&
            strncmp(palette->zones[zone].name, wanted.name, strlen(wanted.name)) == 0) {
            return (uint8_t)zone;
        }
    }
    if (palette->count == KS_MAX_ZONES) {
        palette->overflowed = true;
        return 0;
    }
    make_unique(palette, &wanted);
    palette->zones[palette->count] = wanted;
    return (uint8_t)palette->count++;
}

/* A quarter of the way to another colour. */
static uint32_t tinted(uint32_t colour, uint32_t towards) {
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        mixed |= (3 * (colour >> shift & 0xff) + (towards >> shift & 0xff)) / 4 << shift;
    }
    return mixed;
}

uint8_t ks_palette_vary(ks_palette *palette, int zone, ks_stitch_type type, int move) {
    ks_zone variant = palette->zones[zone];
    if (variant.type == type && variant.move == move) {
        return (uint8_t)zone;
    }
    if (strlen(variant.name) > LONGEST_STEM) {
        (void)snprintf(variant.name, KS_NAME_SIZE, "zone %d", zone + 1);
    }
    if (move != 0) {
        ks_append(variant.name, KS_NAME_SIZE, ", moved %d %s", abs(move),
                  move > 0 ? "right" : "left");
    } else {
        ks_append(variant.name, KS_NAME_SIZE, ", %s", type == KS_PURL ? "purl" : "plain");
    }
    variant.colour = tinted(variant.colour, move > 0 ? 0xff8000 : move < 0 ? 0x0080ff : 0x202020);
    variant.type = type;
    variant.move = move;
    variant.over = move != 0;
    return ks_palette_find(palette, variant);
}

bool ks_palette_check(const ks_palette *palette, ks_error *error) {
    return !palette->overflowed ||
           ks_fail(error, KS_BAD_INPUT,
                   "the design needs more than %d zones. Use fewer colours or stitch lengths",
                   KS_MAX_ZONES);
}
