/* The chart as the fabric sees it: which zone each stitch belongs to. */
#ifndef KS_INPUT_CHART_H
#define KS_INPUT_CHART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ks_stitch_type { KS_KNIT, KS_PURL, KS_TUCK, KS_MISS, KS_NONE } ks_stitch_type;

enum { KS_MAX_ZONES = 256, KS_NAME_SIZE = 256 };

/* In wales, either way. */
enum { KS_MAX_MOVE = 8 };

/* Of a chart in stitches, and of its image in pixels. */
enum { KS_MAX_SIDE = 1000000, KS_MAX_STITCHES = 2000000000 };

/* Of the pixels along a stitch's side. */
enum { KS_MAX_CELL = 1000 };

/* The stitches of one colour. */
typedef struct ks_zone {
    char name[KS_NAME_SIZE]; /* UTF-8 */
    uint32_t colour;         /* 0xrrggbb, or KS_TRANSPARENT */
    ks_stitch_type type;
    double length; /* 0 for KS_NONE, and for a KS_MISS that is as long as the wale is wide */
    int yarn;      /* as ks_find_yarn numbers them */
    char yarn_name[KS_NAME_SIZE]; /* as the case gives it; or empty */
    int move;                     /* wales by which its loop is transferred after its course */
    bool over;                    /* it lies on the face where it crosses or stacks */
} ks_zone;

#define KS_TRANSPARENT UINT32_C(0x1000000)

/* The tile repeats from the bottom left, and is never expanded in memory. */
typedef struct ks_chart {
    int wales, courses;
    int tile_wales, tile_courses;
    uint8_t *tile; /* zone numbers from the cast-on up, after chart.cell and chart.mirror */
    int zone_count;
    ks_zone *zones;

    /* The loops as a machine knits them, for a fabric whose joins do not follow from the pixels
     * round each stitch; else NULL. A knitout program has these and its zones, and no tile. */
    const struct ks_loop_table *loops;
} ks_chart;

/* Wales and courses count from 0 inside the library, and from 1 for users. */
static inline int ks_chart_zone_at(const ks_chart *chart, int wale, int course) {
    return chart->tile[(size_t)(course % chart->tile_courses) * (size_t)chart->tile_wales +
                       (size_t)(wale % chart->tile_wales)];
}

#endif
