#include "case/chart_load.h"

#include <inttypes.h>

#include "base/text.h"
#include "case/chart_cells.h"
#include "chart/chart_program.h"
#include "chart/compiler.h"

static uint8_t *row_of(const ks_picture *picture, int row) {
    return picture->pixels + (size_t)row * (size_t)picture->width;
}

static int find_zone(const ks_chart *chart, uint32_t colour) {
    int zone = chart->zone_count - 1;
    while (zone >= 0 && chart->zones[zone].colour != colour) {
        zone--;
    }
    return zone;
}

static bool check_declared(const ks_case *loaded, const ks_picture *picture, const ks_cells *cells,
                           ks_error *error) {
    enum { MOST_LISTED = 8 };
    const ks_chart_settings *settings = &loaded->settings.chart;
    char list[KS_MESSAGE_SIZE / 2] = "";
    int missing = 0;
    for (int i = 0; i < picture->colour_count; i++) {
        const ks_colour_use *use = &picture->colours[i];
        if (find_zone(&loaded->chart, use->colour) >= 0 || missing++ >= MOST_LISTED) {
            continue;
        }
        int x = (int)(use->first % picture->width);
        int y = (int)(use->first / picture->width);
        ks_append(list, sizeof list,
                  "\n  %s: %" PRId64 " %s%s, first at pixel x=%d, y=%d from the top left (wale %d, "
                  "course %d)",
                  ks_colour_name_of(use->colour).text, use->count,
                  settings->cell[0] * settings->cell[1] > 1 ? "cell" : "pixel",
                  use->count == 1 ? "" : "s", ks_cell_middle(cells, 0, x),
                  ks_cell_middle(cells, 1, y), settings->mirror ? picture->width - x : x + 1,
                  picture->height - y);
    }
    return missing == 0 ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s has %d colour%s that `stitches` does not declare:%s%s\nDeclare each, with "
                   "{type: none} where nothing is knitted, or repaint those pixels",
                   loaded->design_path, missing, missing == 1 ? "" : "s", list,
                   missing > MOST_LISTED ? "\n  ..." : "");
}

/* Drops the zones that the picture lacks, and gives the zone of each of its colours. */
static void keep_used_zones(ks_chart *chart, const ks_picture *picture, uint8_t *zone_of) {
    int kept = 0;
    for (int zone = 0; zone < chart->zone_count; zone++) {
        for (int i = 0; i < picture->colour_count; i++) {
            if (picture->colours[i].colour == chart->zones[zone].colour) {
                zone_of[i] = (uint8_t)kept;
                chart->zones[kept++] = chart->zones[zone];
                break;
            }
        }
    }
    chart->zone_count = kept;
}

static void reverse(uint8_t *row, int width) {
    for (int left = 0, right = width - 1; left < right; left++, right--) {
        uint8_t held = row[left];
        row[left] = row[right];
        row[right] = held;
    }
}

/* The tile takes the picture's memory, since a roll's chart can be large. */
static void make_tile(ks_chart *chart, const ks_picture *picture, bool mirror) {
    uint8_t zone_of[KS_MAX_ZONES] = {0};
    keep_used_zones(chart, picture, zone_of);
    chart->tile_wales = picture->width < chart->wales ? picture->width : chart->wales;
    chart->tile_courses = picture->height < chart->courses ? picture->height : chart->courses;
    chart->tile = picture->pixels;
    uint8_t *stitch = chart->tile;
    for (int course = 0; course < chart->tile_courses; course++) {
        uint8_t *row = row_of(picture, course);
        if (mirror) {
            reverse(row, picture->width);
        }
        for (const uint8_t *end = row + chart->tile_wales; row < end; row++) {
            *stitch++ = zone_of[*row];
        }
    }
}

bool ks_chart_load(ks_case *loaded, ks_error *error) {
    ks_picture picture;
    ks_cells cells;
    if (!ks_read_stitches(loaded, &picture, &cells, error) ||
        !ks_picture_check_colours(&picture, loaded->design_path, error) ||
        !check_declared(loaded, &picture, &cells, error)) {
        /* A wrong cell is the likely cause, and a case that fails shows no warning. */
        return loaded->warning[0] != '\0' &&
               ks_fail(error, error->status, "%s\n%s", error->message, loaded->warning);
    }
    ks_chart_settings *settings = &loaded->settings.chart;
    if (settings->size[0] == 0) {
        settings->size[0] = picture.width;
        settings->size[1] = picture.height;
    }
    loaded->chart.wales = settings->size[0];
    loaded->chart.courses = settings->size[1];
    make_tile(&loaded->chart, &picture, settings->mirror);
    return loaded->unknitted ||
           !ks_chart_needs_machine(&loaded->chart, loaded->settings.tube ? KS_TUBE : KS_PANEL) ||
           ks_chart_knit(&loaded->chart, &loaded->settings, &loaded->loop_pool, error);
}

uint64_t ks_chart_hash(const ks_chart *chart) {
    uint64_t hash = (uint64_t)chart->tile_wales;
    const size_t count = (size_t)chart->tile_wales * (size_t)chart->tile_courses;
    for (size_t i = 0; i < count; i++) {
        hash = (hash + chart->zones[chart->tile[i]].colour + 1) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}
