#include "case/chart_load.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "chart/chart_program.h"
#include "chart/compiler.h"
#include "input/image/picture.h"

static uint8_t *row_of(const ks_picture *picture, int row) {
    return picture->pixels + (size_t)row * (size_t)picture->width;
}

/* Keeps the middle pixel of each cell, so that grid lines do no harm, and counts the colours anew.
 * Their `first` stays a place in the image. Returns the number of pixels unlike their cell. */
static int64_t sample_cells(ks_picture *picture, int wide, int high) {
    const ks_picture image = *picture;
    picture->width /= wide;
    picture->height /= high;
    for (int i = 0; i < picture->colour_count; i++) {
        picture->colours[i] = (ks_colour_use){picture->colours[i].colour, 0, INT64_MAX};
    }
    int64_t unlike = 0;
    for (int row = high / 2; row < image.height; row += high) {
        for (int x = wide / 2; x < image.width; x += wide) {
            uint8_t index = row_of(&image, row)[x];
            for (int i = 0; i < wide * high; i++) {
                unlike +=
                    row_of(&image, row - high / 2 + i / wide)[x - wide / 2 + i % wide] != index;
            }
            ks_colour_use *use = &picture->colours[index];
            int64_t place = (int64_t)(image.height - 1 - row) * image.width + x;
            use->first = place < use->first ? place : use->first;
            use->count++;
            row_of(picture, row / high)[x / wide] = index;
        }
    }
    return unlike;
}

static bool reduce_to_stitches(ks_case *loaded, ks_picture *picture, ks_error *error) {
    int *cell = loaded->settings.chart.cell;
    if (cell[0] == 0) {
        ks_picture_warn_if_enlarged(picture, loaded->design_path, loaded->warning);
        cell[0] = cell[1] = 1;
    }
    char given[32] = "";
    if (cell[0] == cell[1]) {
        ks_append(given, sizeof given, "%d", cell[0]);
    } else {
        ks_append(given, sizeof given, "[%d, %d]", cell[0], cell[1]);
    }
    if (picture->width % cell[0] != 0 || picture->height % cell[1] != 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is %d x %d pixels, which `chart.cell: %s` does not divide. Crop the "
                       "image or correct the cell",
                       loaded->design_path, picture->width, picture->height, given);
    }
    int64_t unlike = cell[0] * cell[1] > 1 ? sample_cells(picture, cell[0], cell[1]) : 0;
    if (unlike > 0) {
        ks_append(loaded->warning, sizeof loaded->warning,
                  "%s: %" PRId64 " pixels differ from the middle of their cell, which is what "
                  "counts. Unless they are grid lines, check `chart.cell: %s`",
                  loaded->design_path, unlike, given);
    }
    return true;
}

static int find_zone(const ks_chart *chart, uint32_t colour) {
    int zone = chart->zone_count - 1;
    while (zone >= 0 && chart->zones[zone].colour != colour) {
        zone--;
    }
    return zone;
}

static bool check_declared(const ks_case *loaded, const ks_picture *picture, ks_error *error) {
    enum { MOST_LISTED = 8 };
    const int wide = loaded->settings.chart.cell[0];
    const int high = loaded->settings.chart.cell[1];
    char list[KS_MESSAGE_SIZE / 2] = "";
    int missing = 0;
    for (int i = 0; i < picture->colour_count; i++) {
        const ks_colour_use *use = &picture->colours[i];
        if (use->count == 0 || find_zone(&loaded->chart, use->colour) >= 0 ||
            missing++ >= MOST_LISTED) {
            continue;
        }
        int x = (int)(use->first % ((int64_t)picture->width * wide));
        int y = (int)(use->first / ((int64_t)picture->width * wide));
        ks_append(list, sizeof list,
                  "\n  %s: %" PRId64 " %s%s, first at pixel x=%d, y=%d from the top left (wale %d, "
                  "course %d)",
                  ks_colour_name_of(use->colour).text, use->count,
                  wide * high > 1 ? "cell" : "pixel", use->count == 1 ? "" : "s", x, y,
                  loaded->settings.chart.mirror ? picture->width - x / wide : x / wide + 1,
                  picture->height - y / high);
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
            if (picture->colours[i].count > 0 &&
                picture->colours[i].colour == chart->zones[zone].colour) {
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
    if (!ks_picture_read(loaded->design_path, &loaded->pool, &picture, error) ||
        !ks_picture_check_colours(&picture, loaded->design_path, error) ||
        !reduce_to_stitches(loaded, &picture, error) || !check_declared(loaded, &picture, error)) {
        return false;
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
